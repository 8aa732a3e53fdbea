// Package labels writes a blind sample of a run's verdicts as a sheet for experts, and reads their labels back.
package labels

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/sheet"
	"hone/llm"
	"hone/run"
)

// The columns of a sample.
const (
	idColumn    = "id"
	labelColumn = "met"
)

var sampleColumns = []sheet.Column{
	{Name: idColumn, Width: 18}, {Name: "conversation", Width: 60}, {Name: "answer", Width: 70},
	{Name: "criterion", Width: 40}, {Name: labelColumn, Width: 8, Choices: []string{"yes", "no", "unsure"}},
	{Name: "notes", Width: 30},
}

// maxCell is the most bytes in a cell. Excel holds 32,767 characters, and breaks the row of a longer text.
const maxCell = 30_000

// Row is one criterion of a graded answer.
type Row struct {
	ID         string
	Example    *dataset.Example
	Evaluation *evaluator.Evaluation
	Criterion  int             // its place in the example's rubric
	Met        map[string]bool // the labels, by expert
}

// Sample describes a file for experts to label.
type Sample struct {
	File     string `json:"file"`
	Rows     int    `json:"rows"`
	Verdicts int    `json:"verdicts"` // that the rows were drawn from
}

// Write writes n verdicts of the run in dir to a new file at path, for experts to label: xlsx if its name says so,
// and otherwise CSV.
// The sample is random, and blind: it shows no verdict, judge, target or system prompt.
// With the same seed, a larger sample begins with the rows of a smaller one.
func Write(path, dir string, n int, seed uint64) (Sample, error) {
	drawn, verdicts, err := draw(dir, n, seed)
	if err != nil {
		return Sample{}, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return Sample{},
			fault.WithHint(fault.Misusef("%s exists, and may hold labels", path), "name another file with --out")
	} else if err != nil {
		return Sample{}, fault.Misuse(err)
	}
	var lines [][]any
	for _, row := range drawn {
		lines = append(lines, row.lines()...)
	}
	if err := errors.Join(sheet.Write(file, path, sampleColumns, lines), file.Close()); err != nil {
		return Sample{}, errors.Join(err, os.Remove(path))
	}
	return Sample{File: path, Rows: len(drawn), Verdicts: verdicts}, nil
}

// numbered is a row with its random number.
type numbered struct {
	Row
	number uint64
}

// draw returns the n rows with the lowest numbers, and how many there were in all.
func draw(dir string, n int, seed uint64) (drawn []numbered, all int, err error) {
	if n < 1 {
		return nil, 0, fault.Misusef("a sample needs at least one row")
	}
	examples, err := readExamples(dir)
	if err != nil {
		return nil, 0, err
	}
	keepLowest := func() {
		slices.SortFunc(drawn, func(a, b numbered) int { return cmp.Compare(a.number, b.number) })
		drawn = slices.CompactFunc(drawn, func(a, b numbered) bool { return a.ID == b.ID })
		drawn = slices.Delete(drawn, min(n, len(drawn)), len(drawn))
	}
	for row, err := range rows(dir, examples) {
		if err != nil {
			return nil, 0, err
		}
		all++
		hash := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, seed), row.ID...))
		if drawn = append(drawn, numbered{row, binary.BigEndian.Uint64(hash[:])}); len(drawn)/2 > n {
			keepLowest()
		}
	}
	if keepLowest(); len(drawn) == 0 {
		return nil, 0, errNoVerdicts(dir)
	}
	return drawn, all, nil
}

func errNoVerdicts(dir string) error {
	return fault.WithHint(fault.Misusef("%s holds no verdicts on a rubric", dir),
		"name a run of compare or grade, or a search that has confirmed its winner")
}

func readExamples(dir string) ([]*dataset.Example, error) {
	if err := run.ReadResult(dir, new(run.Summary)); err != nil {
		return nil, err
	}
	examples, err := evaluator.ReadExamples(dir)
	if err == nil && len(examples) == 0 {
		err = errNoVerdicts(dir)
	}
	return examples, err
}

// rows streams the criteria of a run's answers on which some judge gave a verdict.
func rows(dir string, examples []*dataset.Example) iter.Seq2[Row, error] {
	byID := map[string]*dataset.Example{}
	for _, example := range examples {
		byID[example.ID] = example
	}
	return func(yield func(Row, error) bool) {
		for e, err := range evaluator.ReadEvaluations(dir) {
			example := byID[e.ExampleID]
			if err == nil && example == nil {
				err = fmt.Errorf("%s has an answer to example %q, but not the example", dir, e.ExampleID)
			}
			if err != nil {
				yield(Row{}, err)
				return
			}
			answer := sha256.Sum256(append(fmt.Appendf(nil, "%q %q %q %d ", e.ExampleID, e.Prompt, e.Target, e.Repeat),
				e.Text...))
			for i, criterion := range example.Rubric {
				row := Row{ID: rowID(answer, i, criterion.Text), Example: example, Evaluation: &e, Criterion: i}
				decided := func(g evaluator.Grade) bool { return i < len(g.Verdicts) && !g.Verdicts[i].Missing }
				if criterion.Check == nil && slices.ContainsFunc(e.Grades, decided) && !yield(row, nil) {
					return
				}
			}
		}
	}
}

// rowID gives nothing away, needs no key to be read back, and is made of consonants alone,
// so that no spreadsheet takes it for a number, a date or a word to correct.
func rowID(answer [sha256.Size]byte, index int, criterion string) string {
	const letters = "bcdfghjkmnpqrstvwxz"
	hash := sha256.Sum256(append(binary.AppendVarint(answer[:], int64(index)), criterion...))
	id := hash[:14]
	for i, b := range id {
		id[i] = letters[int(b)%len(letters)]
	}
	return string(id)
}

// lines gives a row one line of the sheet, or several with the same id where a text is too long for a cell.
func (row Row) lines() (lines [][]any) {
	var turns []string
	for _, m := range row.Example.Conversation {
		if m.Role != llm.System {
			turns = append(turns,
				strings.ToUpper(m.Role)+": "+m.Text+strings.Repeat(" [image not shown]", len(m.Images)))
		}
	}
	texts := []string{strings.Join(turns, "\n\n"), row.Evaluation.Text, row.Example.Rubric[row.Criterion].Text}
	for more := true; more; {
		more = false
		cells := []any{row.ID}
		for i, text := range texts {
			end := min(len(text), maxCell)
			for end < len(text) && end > maxCell-utf8.UTFMax && !utf8.RuneStart(text[end]) {
				end--
			}
			cells, texts[i] = append(cells, text[:end]), text[end:]
			more = more || texts[i] != ""
		}
		lines = append(lines, append(cells, nil, nil))
	}
	return lines
}
