package strategies

import (
	"context"
	"fmt"
	"hash/fnv"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
)

// job is one answer or one grade that an example needs. The plan and the run work from the same list of them.
type job struct {
	run.Job
	entrant, repeat int // repeat counts the entrant's answers to this example
	judge           int // or noJudge, to answer
}

const noJudge = -1

// jobs lists what an example needs and the stored answers do not hold.
func (g *grid) jobs(example *dataset.Example) []*job {
	var jobs []*job
	using := evaluator.Evaluator{Task: g.task}
	type shape struct {
		judge    int
		target   *llm.Model
		tokens   int
		regraded bool
	}
	estimates := map[shape]budget.Amount{} // a grade costs the same under every prompt
	asked := make([]bool, len(g.judges))
	grade := func(entrant, repeat int, q evaluator.Question, gradedBy judgeSet) {
		for j, judge := range g.judges {
			if !judge.callable || gradedBy.has(j) {
				continue
			}
			q.Regraded, asked[j] = asked[j], true
			key := shape{j, q.Target, q.AnswerTokens, q.Regraded}
			if _, known := estimates[key]; !known {
				_, estimates[key] = using.Estimate(q, judge.Judge)
			}
			jobs = append(jobs, g.newJob(entrant, repeat, j, judge.Model, estimates[key]))
		}
	}

	for e, q := range g.questions {
		q.Example = example
		answer, _ := using.Estimate(q, evaluator.Judge{})
		for repeat := range g.repeats {
			jobs = append(jobs, g.newJob(e, repeat, noJudge, q.Target, answer))
			grade(e, repeat, q, 0)
		}
	}
	if g.stored != nil {
		q := evaluator.Question{Example: example, AnswerTokens: llm.LikelyTokens(g.stored.meanBytes(example))}
		for e, repeats := range g.stored.index[example.ID] {
			for repeat, entry := range repeats {
				if entry.textBytes >= 0 {
					grade(e, repeat, q, entry.gradedBy)
				}
			}
		}
	}
	if g.ideal {
		q := evaluator.Question{Example: example, AnswerTokens: llm.LikelyTokens(len(example.Ideal))}
		grade(len(g.entrants)-1, 0, q, 0)
	}
	return jobs
}

// newJob gives a job an ID that does not depend on what else the grid holds.
func (g *grid) newJob(entrant, repeat, judge int, model *llm.Model, estimate budget.Amount) *job {
	j := &job{run.Job{Model: model, Estimate: estimate}, entrant, repeat, judge}
	if judge != noJudge {
		j.Use = g.judges[judge].name
	}
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%q %d %q", g.entrants[entrant], repeat, j.Use)
	j.ID = hash.Sum64()
	return j
}

func (j *job) role() llm.Role {
	if j.judge == noJudge {
		return llm.Target
	}
	return llm.Judge
}

func (j *job) kind() jobKind {
	if j.judge == noJudge {
		return jobKind{target: j.Model.Name}
	}
	return jobKind{judge: j.Use}
}

func runJobs(jobs []*job) []*run.Job {
	inner := make([]*run.Job, len(jobs))
	for i, j := range jobs {
		inner[i] = &j.Job
	}
	return inner
}

// itemKey is where the runner saves which of an example's jobs it has admitted.
func itemKey(example *dataset.Example) string { return "compare/admitted/" + example.ID }

// item returns an example as work for the runner. It buys all answers before any grade,
// since grades cost far more and one overflowing context makes them all useless.
func (g *grid) item(client *llm.Client, example *dataset.Example) run.Item[exampleResult] {
	jobs, using := g.jobs(example), evaluator.Evaluator{Client: client, Task: g.task}
	work := func(do func([]*run.Job) error) (exampleResult, error) {
		s, err := g.blank(example)
		batches := map[llm.Role][]*run.Job{}
		for _, j := range jobs {
			j.Do = func(ctx context.Context) (*budget.Amount, error) { return g.do(ctx, using, &s, j) }
			batches[j.role()], s.lines = append(batches[j.role()], &j.Job), nil
		}
		for _, role := range []llm.Role{llm.Target, llm.Judge} {
			if err == nil && !s.tooLong() {
				err = do(batches[role])
			}
		}
		if err == nil {
			err = s.finish()
		}
		return s, err
	}
	return run.Item[exampleResult]{
		Key: itemKey(example), Jobs: runJobs(jobs), Answers: len(g.entrants) * g.repeats, Do: work,
	}
}

// do puts a job's result in its place. It returns the cost, if the result is whole.
func (g *grid) do(ctx context.Context, using evaluator.Evaluator, s *exampleResult, j *job) (*budget.Amount, error) {
	evaluation := &s.evaluations[j.entrant][j.repeat]
	if j.judge == noJudge {
		q := g.questions[j.entrant]
		q.Example, q.Repeat = s.example, j.repeat
		answer, err := using.Answer(ctx, q)
		if evaluation.Answer = answer; err != nil || answer.Missing != "" {
			return nil, err
		}
		return &answer.Cost, nil
	}
	grade, err := using.Grade(ctx, g.judges[j.judge].Judge, s.example, evaluation.Answer)
	if evaluation.Grades[j.judge] = grade; err != nil || grade.Missing != "" {
		return nil, err
	}
	return &grade.Cost, nil
}
