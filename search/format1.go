package search

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/stats"
	"hone/mutate"
	"hone/run"
	"hone/search/internal/sample"
	"hone/search/internal/step"
)

// format1State is the engine's part of a format-1 checkpoint. That is a gob, so these names must not change.
// The algorithm's part is not read: what it had learned comes from the result's estimates.
type format1State struct {
	Purse struct {
		Caps, Spent, Overhead budget.Amount
		Books                 []struct {
			Account       step.Category
			Real, Nominal budget.Amount
			Steps         int
		}
	}
	Phase int
	Told  int
	Round struct {
		From, Caps budget.Amount
		Retry      bool
		Converged  string
	}
	Confirmation, Confirmed format1Confirmation
	Unsealed                int
}

const format1Finished = 3

type format1Confirmation struct {
	Entrants []struct{ Name, Prompt string }
	Pairs    []gradedPair
}

// format1Lag is more than the steps that a format-1 search can have had pending.
const format1Lag = 1000

// migrate fills a new core from a format-1 run, if that is what the folder holds.
//
// Its confirmations are kept whole, and one that was under way goes on: the calls that it had finished
// are in the journal. An unfinished search goes on from its estimates, with steps of new numbers.
func (d *driver) migrate() error {
	saved, found, err := d.run.Load(fmt.Sprintf("search/%d/checkpoint", d.index))
	if err != nil || !found {
		return err
	}
	var old format1State
	if err := gob.NewDecoder(bytes.NewReader(saved)).Decode(&old); err != nil {
		return fmt.Errorf("read the checkpoint of format 1: %w", err)
	}
	var result Result
	if err := run.ReadResult(d.run.Dir(), &result); errors.Is(err, fs.ErrNotExist) {
		return nil // it stopped before its first step
	} else if err != nil {
		return err
	}
	checkpointed := old.Told
	later, err := d.readFormat1Outcomes(&old)
	if err != nil {
		return err
	}

	target := result.Results[d.index]
	d.resumeFrom(target)
	d.Told, d.Issued = old.Told+format1Lag, old.Told+format1Lag
	d.fund(d.targetCaps(result.Budget), old.Purse.Overhead)
	d.Spending.Spent = old.Purse.Spent
	for _, b := range old.Purse.Books {
		if b.Account.Grading != "" {
			total := d.Spending.Total(b.Account)
			total.Real, total.Nominal, total.Steps = b.Real, b.Nominal, b.Steps
		}
	}
	for _, example := range d.splitOrder[:old.Unsealed] {
		d.Unsealed += count(slices.Contains(d.heldOut[:d.confirmable], example))
	}
	if f := old.Confirmed; len(f.Pairs) > 0 {
		d.Confirmation = d.confirmationOf(f)
		d.endConfirmation()
	}

	d.Round = step.Round{From: old.Round.From, Caps: d.Caps, Retry: old.Round.Retry, Converged: old.Round.Converged}
	d.Phase = finished
	if old.Phase == format1Finished {
		extending := old.Round.Caps != old.Purse.Caps && !result.Stopped.Finished()
		if old.Told == checkpointed && !extending {
			return d.checkpoint()
		}
		d.Round = step.Round{From: later.from, Caps: d.Caps} // an extension had begun
	}
	d.resumeRound(target, append(old.Confirmation.Pairs, later.pairs...))
	return d.checkpoint()
}

// format1Outcomes is what the outcomes since a format-1 checkpoint add to it.
type format1Outcomes struct {
	from  budget.Amount // what was spent before them
	pairs []gradedPair
}

func (d *driver) readFormat1Outcomes(old *format1State) (later format1Outcomes, err error) {
	later.from = old.Purse.Spent.Add(old.Purse.Overhead)
	for ; ; old.Told++ {
		saved, found, err := d.run.Load(fmt.Sprintf("search/%d/outcome/%d", d.index, old.Told))
		if err != nil || !found {
			return later, err
		}
		var o step.Outcome
		if err := json.Unmarshal(saved, &o); err != nil {
			return later, fmt.Errorf("read the outcome of step %d: %w", old.Told, err)
		}
		old.Purse.Spent, old.Purse.Overhead = old.Purse.Spent.Add(o.Cost), o.Overhead
		if len(o.Evaluations) > 0 && d.placeOf(o.Evaluations[0].ExampleID) >= 0 {
			later.pairs = append(later.pairs, gradedPair{Evaluations: o.Evaluations})
		}
	}
}

// resumeFrom takes over what a result says that the search had learned.
func (c *core) resumeFrom(r TargetResult) {
	e := r.Search
	c.Candidates = convert(e.Candidates, func(candidate Candidate) step.Candidate { return step.Candidate(candidate) })
	c.Progress = convert(e.Progress, func(p Progress) step.Progress { return step.Progress(p) })
	c.Evaluations, c.Missing = e.Evaluations, e.Missing
	if e.GradingCheck != nil {
		c.Agreement = *e.GradingCheck
	}
	c.Grading = cmp.Or(c.Grading, e.Grading, c.Agreement.Grading())
	for reason, n := range e.Rejected {
		c.Rejected[mutate.Reason(reason)] = n
	}
	for i, example := range c.training {
		_, used := slices.BinarySearch(e.ExampleIDs, example.ID)
		c.Visits[i] = count(used)
	}
	c.Earlier = &step.Standing{
		Leader: e.Winner, Seeds: c.SeedsAfter(r.Baseline),
		Directives: convert(e.Directives, func(d DirectiveEstimate) step.DirectiveEstimate {
			return step.DirectiveEstimate{
				Text: d.Text, Kept: d.Kept, Effect: step.Interval(d.Effect), Reach: d.Reach, Origin: d.Origin,
				OtherWordings: d.OtherWordings,
			}
		}),
		Clashes: convert(e.Clashes, func(clash Clash) step.Clash {
			return step.Clash{Directive: clash.Directive, Hinders: clash.Hinders, Effect: step.Interval(clash.Effect)}
		}),
	}
}

// resumeRound goes on with a round that had confirmed on these pairs so far.
func (d *driver) resumeRound(r TargetResult, pairs []gradedPair) {
	if len(pairs) == 0 || len(pairs[0].Evaluations) < 2 {
		// Steps that were pending are not asked for again, so what their calls cost is counted here.
		paid := d.run.Spent().Sub(d.Spending.Overhead.Scale(float64(len(d.config.Targets))))
		if paid = paid.Scale(1 / float64(len(d.config.Targets))); paid.Calls > d.Spending.Spent.Calls {
			paid.Time = 0
			d.Spending.Spent = paid
		}
		d.Phase = searching
		return
	}
	winner, baseline := pairs[0].Evaluations[0].Prompt, pairs[0].Evaluations[1].Prompt
	d.Phase, d.Confirmation = confirming, d.confirmationOf(format1Confirmation{
		Entrants: []struct{ Name, Prompt string }{{winner, r.Prompt}, {baseline, d.Candidate(baseline).Prompt}},
		Pairs:    pairs,
	})
	f := &d.Confirmation
	f.First, f.Most, f.Limit, f.Lag = d.Unsealed, d.fresh(), 1, max(4, len(pairs)/3)
	for i := range f.Most {
		f.Order = append(f.Order, sample.Draw{Index: i, Size: 1, Priority: 1})
	}
	for _, p := range f.Pairs {
		if p.Example < d.confirmable {
			f.Issued = p.Example + 1 - f.First
		}
	}
}

func (c *core) confirmationOf(old format1Confirmation) confirmation {
	winner, baseline := old.Entrants[0], old.Entrants[len(old.Entrants)-1]
	f := confirmation{
		Candidate:  step.Entrant{Name: winner.Name, Prompt: winner.Prompt},
		References: []reference{{Name: baseline.Name, Prompt: baseline.Prompt}},
		Grading:    cmp.Or(old.Pairs[0].Evaluations[0].Grades[0].Grading, evaluator.ByCriterion), Alpha: c.nextAlpha(),
		Untested: c.SeedsAfter(baseline.Name)[1:],
	}
	for _, p := range old.Pairs {
		p.Example = c.placeOf(p.Evaluations[0].ExampleID)
		f.Pairs = append(f.Pairs, p)
	}
	return f
}

// placeOf returns an example's index among the held-out ones, or -1.
func (s *setup) placeOf(id string) int {
	return slices.IndexFunc(s.heldOut, func(e *dataset.Example) bool { return e.ID == id })
}

// upgrade gives a result of format 1, whose prompt was always the search's winner, its recommendation.
func (r *TargetResult) upgrade() {
	if r.Recommendation.Use != "" {
		return
	}
	r.Candidate = r.Prompt
	switch {
	case r.Holdout != nil:
		r.Holdout.Confidence, r.Holdout.Repeats, r.Holdout.Weakest = 1-stats.Alpha, 1, weakest(r.Holdout.ByTag)
		for _, c := range r.Search.Candidates {
			if c.Operator == step.SeedOperator && c.ID != r.Baseline {
				r.Holdout.Untested = append(r.Holdout.Untested, c.ID)
			}
		}
		for i := range r.OtherJudges {
			r.OtherJudges[i].Confidence = 1 - stats.Alpha
		}
		r.recommend()
	case sameText(r.Candidate, r.BaselinePrompt):
		r.Candidate = ""
		r.keepBaseline(nothingNew)
	default:
		r.useCandidate(unconfirmedLeader, r.Baseline)
	}
	if r.Recommendation.Use == UseBaseline && r.Candidate != "" {
		r.CandidateFile, r.PromptFile = r.PromptFile, "" // until a resume rewrites the files
	}
}

// upgrade replaces the untested ranks of format 1 with those that its intervals bear out.
func (a *Across) upgrade() {
	if a == nil || a.Look > 0 {
		return
	}
	a.Look = 1
	for i := range a.Leaderboard {
		s := &a.Leaderboard[i]
		s.BaselineRank, s.OwnRank = 1, 1
		for _, other := range a.Leaderboard {
			s.BaselineRank += count(other.Baseline.Low > s.Baseline.High)
			s.OwnRank += count(other.Own.Low > s.Own.High)
		}
	}
}
