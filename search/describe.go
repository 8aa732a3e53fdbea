package search

import (
	"cmp"
	"fmt"
	"slices"

	"hone/evaluator"
	"hone/llm"
	"hone/run"
	"hone/search/internal/step"
)

// result describes the core's present state. It shares no memory that the core will change.
func (c *core) result() TargetResult {
	winner, baseline := c.standing()
	r := TargetResult{
		Target: c.Target.Name, Prompt: c.Candidate(winner).Prompt, Pinned: c.pinned, PromptFile: "best-prompt.md",
		Baseline: baseline, BaselinePrompt: c.Candidate(baseline).Prompt, Search: c.estimates(winner),
	}
	if len(c.Targets) > 1 {
		r.PromptFile = "best-prompt-" + run.FileName(c.Target.Name) + ".md"
	}
	for _, relation := range evaluator.Relations([]*llm.Model{c.Target}, c.Judges) {
		r.Notes = append(r.Notes, relation.String())
	}
	if c.Phase != finished {
		return r
	}
	r.Stopped = cmp.Or(c.Round.Converged, "the search's part of the budget was spent")
	if f := c.Confirmed; len(f.Pairs) > 0 && f.Winner == winner && f.Baseline == baseline {
		c.addHoldouts(&r)
	}
	r.Notes = append(r.Notes, c.notes(r, winner == baseline)...)
	return r
}

func (c *core) addHoldouts(r *TargetResult) {
	r.Holdout = new(c.holdout(0))
	holds := r.Holdout.Verdict == Better
	for judge := 1; judge < len(c.Judges); judge++ {
		h := c.holdout(judge)
		r.OtherJudges, holds = append(r.OtherJudges, h), holds && h.Verdict == Better
		r.HoldsUnderAll = &holds
	}
}

func (c *core) notes(r TargetResult, seedWon bool) (notes []string) {
	note := func(when bool, format string, args ...any) {
		if when {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	h, unconfirmed := r.Holdout, r.Holdout == nil && !c.SkipConfirmation
	note(seedWon, "No prompt that the search made beat the seed %s, so that is the prompt returned.", r.Baseline)
	note(c.SkipConfirmation, "Confirmation was skipped, so nothing shows that this prompt is better than the seeds.")
	note(unconfirmed && c.fresh() == 0, "The prompt could not be confirmed: no fresh held-out examples were left.")
	note(unconfirmed && c.fresh() > 0, "The prompt could not be confirmed: the budget ran out first. Resume with a larger one.")
	note(h != nil && c.Confirmed.First < c.Confirmation.First,
		"The extended search kept its winner and could not confirm it on fresh examples: the result is the earlier confirmation's.")
	note(h != nil && h.Verdict == Worse, "The prompt did worse than the seed %s on held-out examples: use the seed.", r.Baseline)
	note(c.Config.Grading == "" && c.Search.Grading == evaluator.ByCriterion,
		"The judge graded whole rubrics unreliably, so the search graded one criterion at a time, which buys fewer answers.")
	return notes
}

func (c *core) estimates(winner string) Estimates {
	e := Estimates{
		Grading: c.named(c.Search.Grading), Evaluations: c.Evaluations, Missing: c.Missing, Rejected: map[string]int{},
		Winner: winner,
	}
	if c.Agreement.Answers > 0 {
		e.GradingCheck = new(c.Agreement)
	}
	for reason, n := range c.Rejected {
		e.Rejected[string(reason)] = n
	}
	for i, example := range c.training {
		if c.Visits[i] != 0 || c.Shown[i] {
			e.ExampleIDs = append(e.ExampleIDs, example.ID)
		}
	}
	// A seed that an earlier search found brings what that search saw.
	for _, seed := range c.Seeds {
		e.ExampleIDs = append(e.ExampleIDs, seed.Seen...)
	}
	slices.Sort(e.ExampleIDs)
	e.ExampleIDs = slices.Compact(e.ExampleIDs)
	standing := c.Algorithm.Standing()
	e.Directives = convert(standing.Directives, directiveEstimate)
	e.Clashes = convert(standing.Clashes, func(clash step.Clash) Clash {
		return Clash{clash.Directive, clash.Hinders, Interval(clash.Effect)}
	})
	e.Progress = convert(c.Progress, func(p step.Progress) Progress { return Progress(p) })
	e.Candidates = convert(c.Candidates, func(candidate step.Candidate) Candidate { return Candidate(candidate) })
	return e
}

func directiveEstimate(d step.DirectiveEstimate) DirectiveEstimate {
	return DirectiveEstimate{
		Text: d.Text, Kept: d.Kept, Effect: Interval(d.Effect), Reach: d.Reach, Origin: d.Origin,
		OtherWordings: d.OtherWordings,
	}
}

func convert[From, To any](items []From, one func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, one(item))
	}
	return converted
}
