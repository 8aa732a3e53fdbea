package strategies

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"slices"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/jsonl"
	"hone/llm"
	"hone/run"
)

// job is one answer or one grade that an example needs. The plan and the run work from the same list of them.
type job struct {
	run.Job
	entrant, repeat int  // repeat counts the entrant's answers to this example
	judge           int  // or noJudge, to answer
	reused          bool // another run has finished it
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

	storedTokens := 0 // also the best guess for a new answer
	if g.stored != nil {
		storedTokens = llm.LikelyTokens(g.stored.meanBytes(example))
	}
	for e, q := range g.questions {
		q.Example, q.AnswerTokens = example, storedTokens
		answer, _ := using.Estimate(q, evaluator.Judge{})
		for repeat := range g.repeats {
			jobs = append(jobs, g.newJob(e, repeat, noJudge, q.Target, answer))
			grade(e, repeat, q, 0)
		}
	}
	if g.stored != nil {
		q := evaluator.Question{Example: example, AnswerTokens: storedTokens}
		for e, repeats := range g.stored.index[example.ID] {
			for repeat, entry := range repeats {
				if entry.textBytes >= 0 {
					grade(len(g.questions)+e, repeat, q, entry.gradedBy)
				}
			}
		}
	}
	if g.ideal {
		q := evaluator.Question{Example: example, AnswerTokens: llm.LikelyTokens(len(example.Ideal))}
		grade(len(g.entrants)-1, 0, q, 0)
	}
	for _, j := range jobs {
		if j.reused = g.reusable[exampleJob{example.ID, j.ID}]; j.reused {
			j.Estimate = budget.Amount{Evaluations: j.Estimate.Evaluations}
		}
	}
	return jobs
}

// newJob gives a job an ID that does not depend on what else the grid holds.
func (g *grid) newJob(entrant, repeat, judge int, model *llm.Model, estimate budget.Amount) *job {
	j := &job{Model: model, Estimate: estimate, entrant: entrant, repeat: repeat, judge: judge}
	if judge != noJudge {
		j.Use = g.judges[judge].name
	}
	hash, of := fnv.New64a(), g.entrants[entrant]
	fmt.Fprintf(hash, "{%q %q} %d %q%s", of.Prompt, of.Target, repeat, j.Use, of.Run)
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
			j.Do = func(ctx context.Context) (*budget.Amount, error) {
				cost, err := g.do(ctx, using, &s, j)
				if j.reused {
					cost = nil // it would be set against an estimate of nothing
				}
				return cost, err
			}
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
	if g.kind == KindCheck {
		ctx = llm.LimitReuse(ctx, reusableInCheck(using.Client, g.judges[0].Model))
	}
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

// exampleResult is everything that was asked about one example.
type exampleResult struct {
	example     *dataset.Example
	evaluations [][]evaluator.Evaluation // by entrant, then repeat
	lines       []byte                   // the same as JSON Lines, or nil once they have changed
	weight      float64                  // see [evaluator.Evaluation.Weight]
}

// blank returns an example's result with what is known before any job is done.
// Each evaluation has a place for every judge's grade.
func (g *grid) blank(example *dataset.Example) (exampleResult, error) {
	s := exampleResult{example: example, evaluations: make([][]evaluator.Evaluation, len(g.entrants))}
	for e := range g.questions {
		s.evaluations[e] = make([]evaluator.Evaluation, g.repeats)
	}
	if g.stored != nil {
		var err error
		if s.lines, err = g.stored.load(example, s.evaluations[len(g.questions):]); err != nil {
			return s, err
		}
	}
	if g.ideal {
		answer := evaluator.Answer{
			ExampleID: example.ID, Prompt: Ideal.Prompt, Target: Ideal.Target, Text: example.Ideal,
		}
		s.evaluations[len(g.entrants)-1] = []evaluator.Evaluation{{Answer: answer}}
	}
	for _, evaluation := range slices.Concat(s.evaluations...) {
		s.weight = cmp.Or(s.weight, evaluation.Weight)
	}
	for _, repeats := range s.evaluations {
		for i, evaluation := range repeats {
			repeats[i].Weight, repeats[i].Grades = s.weight, make([]evaluator.Grade, len(g.judges))
			for _, grade := range evaluation.Grades {
				j := g.stored.judgeNumbers[grade.Judge]
				if grade.Judge != g.judges[j].name {
					grade.Judge, s.lines = g.judges[j].name, nil
				}
				repeats[i].Grades[j] = grade
			}
		}
	}
	return s, nil
}

// finish removes the places that no grade has taken, and brings the lines up to date.
func (s *exampleResult) finish() (err error) {
	changed := s.lines == nil
	for _, repeats := range s.evaluations {
		for i := range repeats {
			repeats[i].Grades = slices.DeleteFunc(repeats[i].Grades,
				func(g evaluator.Grade) bool { return g.Judge == "" })
			if changed && err == nil {
				s.lines, err = appendLine(s.lines, repeats[i])
			}
		}
	}
	return err
}

// appendLine uses the standard encoder, since the faster one spells a duration as no other reader expects.
func appendLine(lines []byte, evaluation evaluator.Evaluation) ([]byte, error) {
	buffer := bytes.NewBuffer(lines)
	err := jsonl.NewEncoder(buffer).Encode(evaluation)
	return buffer.Bytes(), err
}

// tooLong reports whether any model's context overflowed, which fails the example for all.
func (s *exampleResult) tooLong() bool {
	for _, repeats := range s.evaluations {
		for _, e := range repeats {
			if e.TooLong || slices.ContainsFunc(e.Grades, func(g evaluator.Grade) bool { return g.TooLong }) {
				return true
			}
		}
	}
	return false
}

// failureGrade returns what a failure to answer scores under a judge: no criterion is met, and no answer does worse.
// It is nil when the judge has scored no answer. If all of them failed, the example is to blame and not a prompt.
func (s *exampleResult) failureGrade(judge string) (failure *evaluator.Grade) {
	for _, repeats := range s.evaluations {
		for _, evaluation := range repeats {
			grade := gradeBy(evaluation, judge)
			if grade == nil || grade.Missing != "" {
				continue
			}
			if failure == nil {
				failure = &evaluator.Grade{Verdicts: make([]evaluator.Verdict, len(grade.Verdicts))}
			}
			failure.Score = min(failure.Score, grade.Score)
		}
	}
	return failure
}

// gradeBy returns the judge's grade of an answer, or nil.
func gradeBy(e evaluator.Evaluation, judge string) *evaluator.Grade {
	for i := range e.Grades {
		if e.Grades[i].Judge == judge {
			return &e.Grades[i]
		}
	}
	return nil
}
