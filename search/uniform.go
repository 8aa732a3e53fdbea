package search

import (
	"fmt"

	"hone/search/internal/step"
)

// uniformity notices a judge that tells no answers apart.
type uniformity struct {
	Answers int     `json:"answers"`
	First   float64 `json:"first"` // the first verdict or, for a task without verdicts, the first score
	Varied  bool    `json:"varied"`
}

// watchJudge stops a search whose verdicts have all been the same, since it has nothing to learn from.
func (c *core) watchJudge(scores []step.Score) {
	u := &c.Uniform
	if u.Varied {
		return
	}
	for _, score := range scores {
		if !score.Graded() || score.Cause != "" {
			continue
		}
		verdicts := score.Credit
		if !c.traits.PerCriterion || len(verdicts) == 0 {
			verdicts = []float64{score.Value}
		}
		if u.Answers++; u.Answers == 1 {
			u.First = verdicts[0]
		}
		for _, verdict := range verdicts {
			u.Varied = u.Varied || verdict != u.First
		}
	}
	patience := min(max(c.Planned()/10, leastUniformAnswers), mostUniformAnswers)
	what := "the judge gave every criterion of %d answers the same verdict"
	if !c.traits.PerCriterion || !c.traits.NeedsJudgeFor(c.config.Examples) {
		// An exact match can score 0 until the writer finds what is asked.
		patience, what = 3*patience, "all of %d answers got the same score"
	}
	if !u.Varied && u.Answers >= patience && !c.Round.CannotLearn {
		c.Round.CannotLearn = true
		c.Round.Converged = fmt.Sprintf(what, u.Answers) + ", so no prompt can be told from another: " +
			"check the grading, or choose examples that the target finds harder or easier"
	}
}
