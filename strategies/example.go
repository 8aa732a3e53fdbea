package strategies

import (
	"bytes"
	"slices"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/jsonl"
)

// exampleResult is everything that was asked about one example.
type exampleResult struct {
	example     *dataset.Example
	evaluations [][]evaluator.Evaluation // by entrant, then repeat
	lines       []byte                   // the same as JSON Lines, or nil once they have changed
}

// blank returns an example's result with what is known before any job is done.
// Each evaluation has a place for every judge's grade.
func (g *grid) blank(example *dataset.Example) (exampleResult, error) {
	s := exampleResult{example: example, evaluations: make([][]evaluator.Evaluation, len(g.entrants))}
	for e := range g.questions {
		s.evaluations[e] = make([]evaluator.Evaluation, g.repeats)
	}
	if g.stored != nil {
		if err := g.stored.load(&s); err != nil {
			return s, err
		}
	}
	if g.ideal {
		answer := evaluator.Answer{
			ExampleID: example.ID, Prompt: Ideal.Prompt, Target: Ideal.Target, Text: example.Ideal,
		}
		s.evaluations[len(g.entrants)-1] = []evaluator.Evaluation{{Answer: answer}}
	}
	for _, repeats := range s.evaluations {
		for i, evaluation := range repeats {
			repeats[i].Grades = make([]evaluator.Grade, len(g.judges))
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
