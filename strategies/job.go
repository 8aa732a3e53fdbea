package strategies

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"

	"golang.org/x/sync/errgroup"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
)

// job is one answer or one grade that an example needs. The plan and the run work from the same list of them.
type job struct {
	entrant, repeat int // repeat counts the entrant's answers to this example
	judge           int // or noJudge, to answer
	model           *llm.Model
	estimate        budget.Amount
}

const noJudge = -1

// jobs lists what an example needs and the stored answers do not hold.
func (g *grid) jobs(example *dataset.Example) []job {
	var jobs []job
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
				_, estimates[key] = g.task.Estimate(q, judge.Judge)
			}
			jobs = append(jobs, job{entrant, repeat, j, judge.Model, estimates[key]})
		}
	}

	for e, q := range g.questions {
		q.Example = example
		answer, _ := g.task.Estimate(q, evaluator.Judge{})
		for repeat := range g.repeats {
			jobs = append(jobs, job{e, repeat, noJudge, q.Target, answer})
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
		grade(len(g.entrants)-1, 0, evaluator.Question{Example: example, AnswerTokens: llm.LikelyTokens(len(example.Ideal))}, 0)
	}
	return jobs
}

// id names a job among those of its example, whatever else the grid holds.
func (g *grid) id(j job) uint64 {
	judge := ""
	if j.judge != noJudge {
		judge = g.judges[j.judge].name
	}
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%q %d %q", g.entrants[j.entrant], j.repeat, judge)
	return hash.Sum64()
}

// fill does an example's jobs, and tells the gate of each. It buys all answers before any grade,
// since grades cost far more and one overflowing context makes them all useless.
func (g *grid) fill(ctx context.Context, using evaluator.Evaluator, gate *gate, example *dataset.Example, jobs []job) (slate, error) {
	var answers, grades []job
	for _, j := range jobs {
		if j.judge == noJudge {
			answers = append(answers, j)
		} else {
			grades = append(grades, j)
		}
	}
	s, err := g.blank(example)
	doAll := func(jobs []job) {
		pointless := err != nil || s.tooLong()
		var group errgroup.Group
		for _, j := range jobs {
			if pointless {
				gate.finish(j, nil)
				continue
			}
			group.Go(func() error {
				cost, err := g.do(ctx, using, s, j)
				if err != nil {
					gate.close()
				}
				gate.finish(j, cost)
				return err
			})
		}
		err = cmp.Or(err, group.Wait())
	}
	if len(answers) > 0 {
		gate.whileWaiting(len(grades), func() { doAll(answers) })
	}
	doAll(grades)
	if len(jobs) > 0 {
		s.lines = nil
	}
	if err == nil {
		err = s.finish()
	}
	return s, err
}

// do puts a job's result in its place on the slate. It returns the cost, if the result is whole.
func (g *grid) do(ctx context.Context, using evaluator.Evaluator, s slate, j job) (*budget.Amount, error) {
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
