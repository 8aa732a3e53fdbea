package search

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"hone/guard"
	"hone/internal/stats"
)

// conclude returns what a confirmation shows, and which of its prompts to use.
func (c *core) conclude(f *confirmation) TargetResult {
	closest := f.References[c.closest(f, 0)]
	r := TargetResult{Candidate: f.Candidate.Prompt, Baseline: closest.Name, BaselinePrompt: closest.Prompt}
	r.Holdout = new(c.holdout(f, closest, 0))
	r.Holdout.Untested = f.Untested
	if len(f.References)+len(f.Untested) > 1 {
		r.Holdout.Seeds = convert(f.References, func(seed reference) SeedGain {
			t := c.tally(f, seed, 0).test(f.level())
			beaten := seed.Beaten || !seed.Left && t.Verdict == stats.Better
			return SeedGain{seed.Name, t.N, intervalOf(t.Estimate), beaten}
		})
	}
	if len(f.Guards) > 0 {
		r.Holdout.Guards, r.Holdout.GuardedAgainst = c.testGuards(f), f.References[0].Name
	}
	holds := r.Holdout.Verdict == Better
	for judge := 1; judge < len(c.config.Judges); judge++ {
		h := c.holdout(f, f.References[c.closest(f, judge)], judge)
		r.OtherJudges, holds = append(r.OtherJudges, h), holds && h.Verdict == Better
		r.HoldsUnderAll = &holds
	}
	r.recommend()
	return r
}

func (c *core) testGuards(f *confirmation) []guard.Result {
	tally, weights := guard.NewTally(f.Guards), f.weights(f.Pairs)
	for i, p := range f.Pairs {
		example := c.heldOut[p.Example]
		tally.Add(example, c.clusters[example.ID], weights[i], p.Evaluations[0], p.Evaluations[1], 0)
	}
	return tally.Results(stats.Alpha)
}

// recommend chooses between the two prompts of a confirmed result.
func (r *TargetResult) recommend() {
	h := r.Holdout
	points := fmt.Sprintf("%.1f points", 100*math.Abs(h.Gain))
	dissent := slices.IndexFunc(r.OtherJudges, func(other Holdout) bool { return other.Verdict == Worse })
	broken := slices.IndexFunc(h.Guards, func(g guard.Result) bool { return g.Finding == guard.Broken })
	doubtful := slices.IndexFunc(h.Guards, guard.Result.Doubtful)
	switch {
	case sameText(r.Candidate, r.BaselinePrompt):
		r.Candidate, h.Withheld, h.Untested, h.ByTag, h.Weakest = "", "there is no new prompt to test", nil, nil, nil
		r.keepBaseline(nothingNew)
	case sameText(r.Candidate, ""):
		r.keepBaseline(nothingNew)
	case h.FailsMore:
		r.keepBaseline("the new prompt gave no answer to %.0f held-out examples, against %.0f",
			h.Failed.Winner+h.Refusals.Winner, h.Failed.Baseline+h.Refusals.Baseline)
	case h.Withheld != "":
		r.keepBaseline("no verdict can be given on the new prompt, as %s", h.Withheld)
	case h.Verdict == Worse:
		r.keepBaseline("the new prompt is worse, by %s on held-out examples", points)
	case broken >= 0:
		r.keepBaseline("the new prompt breaks a guard: %s", h.Guards[broken].Breach())
	case doubtful >= 0:
		r.keepBaseline("the new prompt seems to break a guard, on too few examples to be sure: %s",
			h.Guards[doubtful].Breach())
	case h.Gain <= 0:
		r.keepBaseline("the new prompt did not score above it on held-out examples (%+.1f points)", 100*h.Gain)
	case dissent >= 0:
		r.keepBaseline("the judge %s finds the new prompt worse", r.OtherJudges[dissent].Judge)
	case h.Verdict == Better:
		r.useCandidate("it beat %s by %s on held-out examples", r.Baseline, points)
	default:
		r.useCandidate("it scored %s above %s on held-out examples, so it is the likelier of the two to be better, "+
			"though that may be noise", points, r.Baseline)
	}
}

const (
	nothingNew        = "no prompt that the search made did better"
	unconfirmedLeader = "it leads in the search's estimates, though nothing has confirmed that it beats %s"
)

func (r *TargetResult) keepBaseline(format string, args ...any) {
	r.Prompt = r.BaselinePrompt
	reason := fmt.Sprintf("Use %s: %s.", r.Baseline, fmt.Sprintf(format, args...))
	r.Recommendation = Recommendation{Use: UseBaseline, Reason: reason}
}

func (r *TargetResult) useCandidate(format string, args ...any) {
	r.Prompt = r.Candidate
	reason := fmt.Sprintf("Use the new prompt: %s.", fmt.Sprintf(format, args...))
	r.Recommendation = Recommendation{Use: UseCandidate, Reason: reason}
}

// unconfirmed returns the result of a search that has no confirmation to show.
func (c *core) unconfirmed() TargetResult {
	leader, isNew := c.candidate()
	baseline := c.leadingSeed()
	r := TargetResult{Baseline: baseline.Name, BaselinePrompt: baseline.Prompt}
	if isNew {
		r.Candidate = leader.Prompt
	}
	switch {
	case c.Round.CannotLearn:
		r.keepBaseline("the search stopped early, as it could learn nothing")
	case isNew && c.config.SkipConfirmation:
		r.useCandidate(unconfirmedLeader, r.Baseline)
	case c.Phase != finished:
		r.keepBaseline("no new prompt has been confirmed yet")
	case !isNew:
		r.keepBaseline(nothingNew)
	case c.fresh() <= 0:
		r.keepBaseline("no held-out example was left to confirm the new prompt on")
	default:
		r.keepBaseline("the budget ran out before the new prompt could be confirmed")
		r.Recommendation.Settle = c.settle(nil)
	}
	return r
}

// settle says what it would take to get a verdict on a gain like the one in h, which may be nil.
func (c *core) settle(h *Holdout) string {
	gain, sd := leastGainToSettle, c.traits.PairSD
	if h != nil {
		gain = max(gain, math.Abs(h.Gain))
	}
	if h != nil && h.N >= stats.MinPairs && h.High > h.Low {
		// The interval's half-width is about that of a normal one at its level.
		se := (h.High - h.Low) / 2 / distuv.UnitNormal.Quantile((1+h.Confidence)/2)
		sd = se * math.Sqrt(float64(h.N*max(h.Repeats, 1)))
	}
	if sd == 0 {
		return ""
	}
	pairs := max(stats.MinPairs, stats.PairsFor(stats.Alpha, gain, sd))
	cost := c.confirmationCost(c.Grading, 2*pairs).In(c.Spending.Caps)
	sentence := fmt.Sprintf("Showing a difference of %.1f points takes about %d new examples: "+
		"hone compare on the two prompts, with a budget of about %s", 100*gain, pairs, cost)
	inRun := max(stats.PairsFor(c.nextAlpha(), gain, sd), c.pairsToExtend())
	if inRun <= c.fresh() {
		sentence += fmt.Sprintf(", or hone resume with %s in all, which also searches further", c.budgetFor(inRun))
	}
	return sentence + "."
}

// needsSettling reports whether more examples, and nothing else, stand between a result and a verdict.
func needsSettling(h *Holdout) bool {
	return h.Verdict == NoEvidence && !h.FailsMore && !slices.ContainsFunc(h.Guards, guard.Result.Doubtful) &&
		(h.Withheld == "" || h.N+h.Missing.total() < stats.MinPairs)
}

func (m MissingPairs) total() int { return m.Winner + m.Baseline + m.Both }
