package evaluator

import (
	"context"
	"errors"
	"slices"

	"hone/dataset"
	"hone/llm"
)

func isJudged(c dataset.Criterion) bool { return c.Check == nil }

// judgedPart returns the example as a judge is shown it: without the criteria that a check decides.
func judgedPart(example *dataset.Example) *dataset.Example {
	isChecked := func(c dataset.Criterion) bool { return !isJudged(c) }
	if !slices.ContainsFunc(example.Rubric, isChecked) {
		return example
	}
	part := *example
	part.Rubric = slices.DeleteFunc(slices.Clone(part.Rubric), isChecked)
	return &part
}

// runChecks returns a grade with the verdicts of the example's checks. The others are missing.
func (r Rubric) runChecks(
	ctx context.Context, client *llm.Client, example *dataset.Example, answer string,
) (grade Grade, err error) {
	grade.Verdicts = slices.Repeat([]Verdict{{Missing: true}}, len(example.Rubric))
	for i, criterion := range example.Rubric {
		var verdict Verdict
		switch {
		case isJudged(criterion):
			continue
		case len(criterion.Check.Command) > 0:
			verdict, err = r.Commands.score(ctx, client, example, criterion, answer)
		default:
			var met bool
			met, verdict.Explanation, err = criterion.Check.Decide(answer)
			verdict.Credit = creditOf(met)
		}
		if errors.Is(err, errNoScore) {
			verdict, grade.Failure = Verdict{Missing: true}, Failure{Missing: err.Error(), Cause: causeCommand}
		} else if err != nil {
			return Grade{}, err
		}
		verdict.Checked = true
		grade.Verdicts[i] = verdict
	}
	return grade, nil
}

func creditOf(met bool) float64 {
	if met {
		return 1
	}
	return 0
}
