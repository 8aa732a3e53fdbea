package export

import (
	"bufio"
	"io"
	"unicode/utf8"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/jsonl"
	"hone/internal/sheet"
	"hone/strategies"
)

// evaluations offers every answer with its verdicts, and a table of every grade.
func evaluations(stored *strategies.Stored) []File {
	files := []File{{Name: evaluator.EvaluationsFile, Format: JSONL, write: func(w io.Writer) error {
		return writeEvaluations(w, stored)
	}}}
	for _, entrant := range stored.Entrants() {
		if len(stored.Judges(entrant)) > 0 {
			return append(files, File{Name: "grades.csv", Format: CSV, Table: "grades", write: func(w io.Writer) error {
				return writeGrades(w, stored)
			}})
		}
	}
	return files
}

// spelledEvaluation is an evaluation whose verdicts name their criteria, so that a line can be read alone.
type spelledEvaluation struct {
	evaluator.Answer
	Grades []spelledGrade `json:"grades"`
}

type spelledGrade struct {
	evaluator.Grade
	// These two replace the Grade's, and are null where it is missing: a 0 or a false would pass for a result.
	Score    *float64         `json:"score"`
	Verdicts []spelledVerdict `json:"verdicts,omitempty"`
}

type spelledVerdict struct {
	dataset.Criterion
	Met *bool `json:"criteria_met"`
	evaluator.Verdict
}

func writeEvaluations(w io.Writer, stored *strategies.Stored) error {
	buffered := bufio.NewWriter(w)
	lines := jsonl.NewEncoder(buffered)
	err := stored.Each(func(example *dataset.Example, e evaluator.Evaluation) error {
		line := spelledEvaluation{e.Answer, make([]spelledGrade, len(e.Grades))}
		for i, grade := range e.Grades {
			line.Grades[i] = spelledGrade{Grade: grade, Score: scoreOf(grade)}
			for c, verdict := range grade.Verdicts {
				spelled := spelledVerdict{Criterion: example.Rubric[c], Verdict: verdict}
				if !verdict.Missing {
					spelled.Met = new(verdict.Met())
				}
				line.Grades[i].Verdicts = append(line.Grades[i].Verdicts, spelled)
			}
		}
		return lines.Encode(line)
	}, stored.Entrants()...)
	if err != nil {
		return err
	}
	return buffered.Flush()
}

func scoreOf(grade evaluator.Grade) *float64 {
	if grade.Missing != "" {
		return nil
	}
	return &grade.Score
}

func writeGrades(w io.Writer, stored *strategies.Stored) error {
	out := sheet.NewWriter(w, "prompt_id", "theme", "prompt_name", "target", "repeat", "judge", "score", "characters",
		"finish", "tool_calls", "missing")
	err := stored.Each(func(example *dataset.Example, e evaluator.Evaluation) error {
		for _, grade := range e.Grades {
			out.Row(e.ExampleID, example.Theme(), e.Prompt, e.Target, e.Repeat, grade.Judge, scoreOf(grade),
				utf8.RuneCountInString(e.Text), e.Finish, e.ToolCalls, string(grade.Why()))
		}
		return nil
	}, stored.Entrants()...)
	if err != nil {
		return err
	}
	return out.Flush()
}
