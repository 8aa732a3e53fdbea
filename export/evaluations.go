package export

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/jsonl"
	"hone/internal/sheet"
	"hone/strategies"
)

// answers are a run's stored answers, with where they come from.
type answers struct {
	*strategies.Stored
	from origins
}

// evaluations offers every answer with its verdicts, and tables of every grade and every verdict.
func evaluations(a answers) []File {
	files := []File{{Name: evaluator.EvaluationsFile, Format: JSONL, write: a.writeEvaluations}}
	if !slices.ContainsFunc(a.Entrants(), func(e strategies.Entrant) bool { return len(a.Judges(e)) > 0 }) {
		return files
	}
	return append(files,
		File{Name: "grades.csv", Format: CSV, Table: "grades", write: a.writeGrades},
		File{Name: "verdicts.csv", Format: CSV, Table: "verdicts", write: a.writeVerdicts})
}

// spelledEvaluation is an evaluation whose verdicts name their criteria, so that a line can be read alone.
type spelledEvaluation struct {
	evaluator.Answer
	Seed   *uint64        `json:"seed"`
	Weight float64        `json:"weight,omitempty"`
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

func (a answers) writeEvaluations(w io.Writer) error {
	buffered := bufio.NewWriter(w)
	lines := jsonl.NewEncoder(buffered)
	err := a.Each(func(example *dataset.Example, e evaluator.Evaluation) error {
		from := a.from[e.Run]
		line := spelledEvaluation{e.Answer, from.Seed, e.Weight, make([]spelledGrade, len(e.Grades))}
		line.Run = from.Run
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
	}, a.Entrants()...)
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

// gradeColumns say whose a grade is, and begin the tables of grades and of verdicts alike.
var gradeColumns = slices.Concat(originColumns, []string{"prompt_id", "theme", "prompt", "target", "repeat", "judge"})

// eachGrade writes a table with these further columns, to which rows adds what it has of each grade.
func (a answers) eachGrade(
	w io.Writer, columns []string,
	rows func(add func(cells ...any), example *dataset.Example, e evaluator.Evaluation, grade evaluator.Grade),
) error {
	out := sheet.NewWriter(w, slices.Concat(gradeColumns, columns)...)
	err := a.Each(func(example *dataset.Example, e evaluator.Evaluation) error {
		for _, grade := range e.Grades {
			whose := append(a.from[e.Run].cells(), e.ExampleID, example.Theme(), e.Prompt, e.Target, e.Repeat,
				grade.Judge)
			rows(func(cells ...any) { out.Row(slices.Concat(whose, cells)...) }, example, e, grade)
		}
		return nil
	}, a.Entrants()...)
	if err != nil {
		return err
	}
	return out.Flush()
}

func (a answers) writeGrades(w io.Writer) error {
	columns := []string{"score", "characters", "finish", "tool_calls", "missing", "weight", "reused_from"}
	return a.eachGrade(w, columns,
		func(add func(...any), _ *dataset.Example, e evaluator.Evaluation, g evaluator.Grade) {
			add(scoreOf(g), utf8.RuneCountInString(e.Text), e.Finish, e.ToolCalls, g.Why(), cmp.Or(e.Weight, 1),
				e.ReusedFrom)
		})
}

func (a answers) writeVerdicts(w io.Writer) error {
	columns := []string{"number", "criterion", "points", "tags", "criteria_met", "credit", "confidence", "explanation"}
	return a.eachGrade(w, columns,
		func(add func(...any), x *dataset.Example, _ evaluator.Evaluation, g evaluator.Grade) {
			for i, verdict := range g.Verdicts {
				var met, credit any // blank where the verdict is missing
				if !verdict.Missing {
					met, credit = verdict.Met(), verdict.Credit
				}
				c := x.Rubric[i]
				add(i+1, c.Text, c.Points, strings.Join(c.Tags, "; "), met, credit, verdict.Confidence,
					verdict.Explanation)
			}
		})
}
