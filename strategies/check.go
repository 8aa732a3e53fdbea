package strategies

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"hone/evaluator"
	"hone/guard"
	"hone/internal/fault"
	"hone/internal/stats"
	"hone/llm"
	"hone/run"
)

// checkAlpha is the one-sided level of a check's test of the score, and again that of its guards together.
//
// It lies far below [stats.Alpha] because every check meets the same stored answers, and these are partly lucky when
// they made their prompt win. It was fitted on a simulation of the worst case: a prompt that won by luck alone.
const checkAlpha = 0.0025

// The verdicts of a check.
const (
	Passed       = "passed"
	Failed       = "failed"       // the score fell, or a guard is broken
	Inconclusive = "inconclusive" // which is no pass
)

// Check asks the examples of config.Stored again as config.Retests say, and tests whether anything got worse.
//
// The first judge grades the stored answers again beside the new ones, so a judge that has changed is no fall.
// An unchanged system fails at most 5 checks in 100. The outcome is in [Result.Check], and a failed check is no error.
func Check(ctx context.Context, r *run.Run, config Config) (*Result, error) {
	return execute(ctx, r, KindCheck, config)
}

// Retest is a target under a prompt, which a check sets against stored answers.
type Retest struct {
	Prompt Prompt
	Target *llm.Model
	Stored Entrant // one of [Stored.Entrants]
}

// CheckResult is what a check found.
type CheckResult struct {
	Verdict string         `json:"verdict"` // Failed if any test is, and Passed if all are
	Tests   []RetestResult `json:"tests"`
}

// RetestResult is the change from an entrant's stored answers to today's, as one judge grades both today.
type RetestResult struct {
	Entrant         // today's
	Stored  Entrant `json:"stored"`
	Judge   string  `json:"judge"`

	Verdict  string `json:"verdict"`
	Withheld string `json:"withheld,omitempty"` // why it is Inconclusive
	Worse    bool   `json:"worse"`              // the score fell by more than chance explains

	// Score and StoredScore are means before clipping. The Estimate is of their difference.
	Score       float64 `json:"score"`
	StoredScore float64 `json:"stored_score"`
	Estimate
	Confidence float64 `json:"confidence"`
	// Detectable is the least true fall in the score that this check would have seen four times in five.
	Detectable float64 `json:"detectable"`
	Missing    int     `json:"missing"` // pairs of answers left out

	Guards []guard.Result `json:"guards,omitempty"`
}

// Broken returns the guards that are broken.
func (r RetestResult) Broken() []guard.Result {
	return slices.DeleteFunc(slices.Clone(r.Guards), func(g guard.Result) bool { return g.Finding != guard.Broken })
}

// retested is a [Retest] in a grid, by the numbers of its entrants.
type retested struct{ today, stored int }

// forCheck narrows the stored answers to those that are retested, and asks for as many repeats as they have.
func (c Config) forCheck() Config {
	c.Prompts, c.Targets, c.Ideal, c.Judges = nil, nil, false, c.Judges[:min(len(c.Judges), 1)]
	var entrants []Entrant
	for _, retest := range c.Retests {
		samePrompt := func(p Prompt) bool { return p.Name == retest.Prompt.Name && p.Text == retest.Prompt.Text }
		if !slices.ContainsFunc(c.Prompts, samePrompt) {
			c.Prompts = append(c.Prompts, retest.Prompt)
		}
		c.Targets, entrants = withOnce(c.Targets, retest.Target), withOnce(entrants, retest.Stored)
	}
	if c.Stored != nil {
		c.Stored = c.Stored.answersOf(entrants)
		c.Repeats = max(c.Stored.repeats, 1)
	}
	return c
}

func withOnce[T comparable](items []T, item T) []T {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}

// layOutRetests puts a question for each retest ahead of the stored entrants.
func (g *grid) layOutRetests(c Config) (err error) {
	var stored []Entrant // in the order of c.Stored
	for i, retest := range c.Retests {
		if slices.Contains(g.entrants, Entrant{Prompt: retest.Prompt.Name, Target: retest.Target.Name}) {
			return fault.Misusef("the prompt %q on %s is checked twice", retest.Prompt.Name, retest.Target.Name)
		}
		g.ask(retest.Prompt, retest.Target)
		stored = withOnce(stored, retest.Stored)
		g.retests = append(g.retests, retested{i, len(c.Retests) + slices.Index(stored, retest.Stored)})
	}
	g.entrants = append(g.entrants, c.Stored.entrants...)
	g.guards, err = c.Guards.For(c.Task, slices.Concat(c.Stored.examples, c.Examples))
	return err
}

// retestAlpha returns the one-sided level of each retest, by Bonferroni's correction.
func (g *grid) retestAlpha() float64 { return checkAlpha / float64(len(g.retests)) }

// usualSE is the standard error of a difference over so many examples, at the task's usual noise.
func (g *grid) usualSE(examples int) float64 {
	return cmp.Or(evaluator.TraitsOf(g.task).PairSD, evaluator.PairSD) / math.Sqrt(float64(max(examples, 1)))
}

// planCheck refuses a check that could not pass: one with too few examples, or too small a budget to finish.
func (g *grid) planCheck(p *Plan) error {
	detectable := func(n int) float64 {
		return Estimate{SE: g.usualSE(n), DF: float64(n - 1)}.Detectable(2 * g.retestAlpha())
	}
	all := p.Sample.Planned
	if p.Look, p.Detectable = 0, detectable(all); all < stats.MinPairs {
		return fault.WithHint(fault.Misusef("%d examples are too few for a check, which needs %d", all, stats.MinPairs),
			"check more examples, of a run that has answers to them")
	}
	if p.Examples == all {
		return nil
	}
	hint := fmt.Sprintf("raise the budget to %s", p.needs.In(p.Budget))
	if fewer := p.Examples * 9 / 10; fewer >= stats.MinPairs && p.Spent.Calls == 0 {
		hint += fmt.Sprintf(", or pass --examples %d, which would see a fall of about %.1f points",
			fewer, 100*detectable(fewer))
	}
	return fault.WithHint(fault.Misusef("a budget of %s covers about %d of the check's %d examples, and it must finish",
		p.Budget, p.Examples, all), hint)
}

// reusableInCheck lets a check take only grades by a judge that says which model it is, and is still that model.
// An old answer would hide a fall, and an old grade by another model would fake one.
func reusableInCheck(client *llm.Client, judge *llm.Model) func(llm.Role, llm.Reply) bool {
	return func(role llm.Role, reply llm.Reply) bool {
		return role == llm.Judge && judge != nil && slices.Contains(client.Traits(judge).Served, reply.Served)
	}
}

// addGuards takes an example's answers for the guards of each retest, repeat by repeat.
func (t *tally) addGuards(s exampleResult) {
	graded := func(e evaluator.Evaluation) evaluator.Evaluation {
		if len(e.Grades) == 0 {
			e.Grades = []evaluator.Grade{{Failure: e.Failure}}
		}
		return e
	}
	for i, retest := range t.retests {
		stored := s.evaluations[retest.stored]
		for repeat, today := range s.evaluations[retest.today] {
			t.guardTallies[i].Add(s.example, t.grid.clusters[s.example.ID], cmp.Or(s.weight, 1),
				graded(today), graded(stored[repeat%len(stored)]), 0)
		}
	}
}

// check concludes on every retest.
func (t *tally) check(final bool) *CheckResult {
	result := &CheckResult{Verdict: Passed}
	for i := range t.retests {
		test := t.retest(i, final)
		if result.Tests = append(result.Tests, test); test.Verdict != Passed && result.Verdict != Failed {
			result.Verdict = test.Verdict
		}
	}
	return result
}

func (t *tally) retest(number int, final bool) RetestResult {
	of, alpha := t.retests[number], t.retestAlpha()
	today, stored := t.columns[0][of.today], t.columns[0][of.stored]
	// Unlike a comparison, it withholds nothing for answers that are cut off: that is how the system now answers.
	var paired stats.Paired
	for i, cluster := range t.clusters {
		paired.AddRepeats(cluster, scoresOf(today.answers[i]), scoresOf(stored.answers[i]), t.weights[i])
	}
	paired.Missing.Add(t.tooLong*t.repeats, 0)
	test := paired.Test(2 * alpha)
	r := RetestResult{
		Entrant: t.entrants[of.today], Stored: t.entrants[of.stored], Judge: t.judges[0].name,
		Score: test.A, StoredScore: test.B, Estimate: test.Estimate, Confidence: 1 - 2*alpha,
		Missing: paired.Missing.Total(), Verdict: Inconclusive,
	}
	// Answers that repeat exactly show no noise, but a system that had changed would have the usual amount.
	noise := Estimate{SE: max(test.SE, t.usualSE(test.N)), DF: cmp.Or(test.DF, float64(test.N-1))}
	r.Detectable = noise.Detectable(2 * alpha)

	r.Withheld = cmp.Or(t.modelChange(r.Judge, r.Entrant), t.modelChange(r.Judge, r.Stored), test.Withheld)
	switch done := len(t.examples) + t.tooLong; {
	case !final || done < t.sample.Planned:
		r.Withheld = cmp.Or(r.Withheld, fmt.Sprintf("the check has done %d of its %d examples", done, t.sample.Planned))
	case test.N < stats.MinPairs:
		r.Withheld = cmp.Or(r.Withheld, fmt.Sprintf("%d pairs are too few", test.N))
	}
	if r.Withheld != "" {
		return r
	}
	r.Worse, r.Guards = test.Verdict == stats.Worse, t.guardTallies[number].Results(alpha)
	switch {
	case r.Worse || len(r.Broken()) > 0:
		r.Verdict = Failed
	case r.Detectable > 1:
		r.Withheld = "its examples are too few or too alike to show even a fall of 100 points"
	default:
		r.Verdict = Passed
	}
	return r
}
