package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"hone/evaluator"
	"hone/llm"
	"hone/run"
	"hone/search/internal/step"
)

// result describes the core's present state. It shares no memory that the core will change.
func (c *core) result() TargetResult {
	r := c.unconfirmed()
	if c.Current > 0 {
		r = c.conclude(&c.Confirmations[c.Current-1].confirmation)
		if needsSettling(r.Holdout) && r.Candidate != "" {
			r.Recommendation.Settle = c.settle(r.Holdout)
		}
	}
	r.Target, r.Pinned, r.Search = c.Target.Name, c.pinned, c.estimates()
	r.PromptFile, r.BaselineFile = c.fileName("best-prompt", ".md"), c.fileName("baseline-prompt", ".md")
	if r.Candidate != "" {
		r.CandidateFile, r.Edits = c.fileName("candidate-prompt", ".md"), edits(c.usersPrompts(), r.Candidate)
	}
	r.Suggestions = convert(c.Algorithm.Standing().Suggestions, func(d step.DirectiveEstimate) Suggestion {
		return Suggestion{d.Text, Interval(d.Effect)}
	})
	for i := range c.Confirmations {
		round, folder := c.conclude(&c.Confirmations[i].confirmation), fmt.Sprintf("rounds/%d/", i+1)
		r.Rounds = append(r.Rounds, Round{
			Number: i + 1, Current: i+1 == c.Current, Holdout: *round.Holdout, Baseline: round.Baseline,
			Candidate:       c.Confirmations[i].Candidate.Prompt,
			CandidateFile:   folder + c.fileName("candidate-prompt", ".md"),
			EvaluationsFile: folder + c.fileName("evaluations", ".jsonl"),
		})
	}
	if c.Phase == finished {
		r.Stopped = cmp.Or(c.Round.Converged, "the search's part of the budget was spent")
	}
	r.Notes = c.notes()
	return r
}

// fileName names one of the target's files.
func (c *core) fileName(stem, extension string) string {
	if len(c.config.Targets) > 1 {
		stem += "-" + run.FileName(c.Target.Name)
	}
	return stem + extension
}

func (c *core) notes() (notes []string) {
	note := func(when bool, format string, args ...any) {
		if when {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	for _, relation := range evaluator.Relations([]*llm.Model{c.Target}, c.config.Judges) {
		notes = append(notes, relation.String())
	}
	leader, isNew := c.candidate()
	last := len(c.Confirmations)
	if c.Phase == finished && last > 0 {
		confirmed := c.Confirmations[last-1]
		note(c.Current < last, "The prompt of round %d was not shown to be better, so that of round %d stands.",
			last, c.Current)
		note(isNew && leader.Prompt != confirmed.Candidate.Prompt,
			"The search's latest leader was not confirmed, so the result is that of round %d.", c.Current)
	}
	note(c.config.Grading == "" && c.named(c.Grading) == evaluator.ByCriterion, "The judge graded whole rubrics "+
		"unreliably, so the search graded one criterion at a time, which buys fewer answers.")
	return notes
}

func (c *core) estimates() Estimates {
	standing := c.Algorithm.Standing()
	e := Estimates{
		Grading: c.named(c.Grading), Evaluations: c.Evaluations, Missing: c.Missing, Rejected: map[string]int{},
		Winner: standing.Leader,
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
	for _, seed := range c.config.Seeds {
		e.ExampleIDs = append(e.ExampleIDs, seed.Seen...)
	}
	slices.Sort(e.ExampleIDs)
	e.ExampleIDs = slices.Compact(e.ExampleIDs)
	e.Directives = convert(standing.Directives, c.directiveEstimate)
	if slices.ContainsFunc(e.Directives, func(d DirectiveEstimate) bool { return d.Cases != nil }) {
		e.CasesFile = c.fileName("failing-examples", ".jsonl")
	}
	e.Clashes = convert(standing.Clashes, func(clash step.Clash) Clash {
		return Clash{clash.Directive, clash.Hinders, Interval(clash.Effect)}
	})
	e.Trade = convert(standing.Trade, func(o step.Option) Option {
		return Option{o.Name, o.Prompt, o.Words, Interval(o.Gain), Interval(o.Length), o.USDPerAnswer}
	})
	e.GuardCosts = convert(standing.GuardCosts, func(cost step.GuardCost) GuardCost {
		return GuardCost{cost.Guard, Interval(cost.Gain), cost.Value}
	})
	e.Form, e.Followed = standing.Form, (*Interval)(standing.Followed)
	e.Forms = convert(standing.Forms, func(f step.FormEstimate) FormEstimate {
		return FormEstimate{f.Form, f.Directives, f.N, Interval(f.Gain), f.Chosen}
	})
	e.Progress = convert(c.Progress, func(p step.Progress) Progress { return Progress(p) })
	e.Candidates = convert(c.Candidates, func(candidate step.Candidate) Candidate { return Candidate(candidate) })
	return e
}

func (c *core) directiveEstimate(d step.DirectiveEstimate) DirectiveEstimate {
	e := DirectiveEstimate{
		Text: d.Text, Kept: d.Kept, Effect: Interval(d.Effect), Reach: d.Reach, Origin: d.Origin,
		OtherWordings: d.OtherWordings, Failure: d.Failure,
	}
	if !d.Kept {
		return e
	}
	counts := map[string]int{}
	for _, failed := range d.Cases {
		example := c.training[failed.Example]
		e.Cases = append(e.Cases, Case{example.ID, failed.Criterion})
		tags := example.Tags
		if failed.Criterion < len(example.Rubric) {
			tags = slices.Concat(tags, example.Rubric[failed.Criterion].Tags)
		}
		for _, tag := range tags {
			counts[tag]++
		}
	}
	for _, tag := range slices.Sorted(maps.Keys(counts)) {
		if evaluator.IsThemeOrAxis(tag) && 2*counts[tag] > len(d.Cases) {
			e.Tags = append(e.Tags, tag)
		}
	}
	return e
}

func convert[From, To any](items []From, one func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, one(item))
	}
	return converted
}
