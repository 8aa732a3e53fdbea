package audit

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

var sampleHeader = []string{idColumn, "conversation", "answer", "criterion", labelColumn, "notes"}

// maxCell is the most bytes in a cell. Excel holds 32,767 characters, and breaks the row of a longer text.
const maxCell = 30_000

// decision is one criterion of a graded answer.
type decision struct {
	id         string
	example    *dataset.Example
	evaluation *evaluator.Evaluation
	criterion  int
}

// Sample describes a file for experts to label.
type Sample struct {
	File     string `json:"file"`
	Rows     int    `json:"rows"`
	Verdicts int    `json:"verdicts"` // that the rows were drawn from
}

// WriteSample writes n verdicts of the run in dir to a new CSV file at path, for experts to label.
// The sample is random, and blind: it shows no verdict, judge, target or system prompt.
// With the same seed, a larger sample begins with the rows of a smaller one.
func WriteSample(path, dir string, n int, seed uint64) (Sample, error) {
	drawn, verdicts, err := draw(dir, n, seed)
	if err != nil {
		return Sample{}, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return Sample{}, fault.WithHint(fault.Misusef("%s exists, and may hold labels", path), "name another file with --out")
	} else if err != nil {
		return Sample{}, fault.Misuse(err)
	}
	out := sheet.NewWriter(file, sampleHeader...)
	for _, t := range drawn {
		t.write(out)
	}
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		return Sample{}, errors.Join(err, os.Remove(path))
	}
	return Sample{File: path, Rows: len(drawn), Verdicts: verdicts}, nil
}

// ticket is a decision with its random number.
type ticket struct {
	decision
	number uint64
}

// draw returns the n decisions with the lowest numbers, and how many there were in all.
func draw(dir string, n int, seed uint64) (drawn []ticket, all int, err error) {
	if n < 1 {
		return nil, 0, fault.Misusef("a sample needs at least one row")
	}
	examples, _, err := readGradedRun(dir)
	if err != nil {
		return nil, 0, err
	}
	keepLowest := func() {
		slices.SortFunc(drawn, func(a, b ticket) int { return cmp.Compare(a.number, b.number) })
		drawn = slices.CompactFunc(drawn, func(a, b ticket) bool { return a.id == b.id })
		drawn = slices.Delete(drawn, min(n, len(drawn)), len(drawn))
	}
	for d, err := range decisions(dir, examples) {
		if err != nil {
			return nil, 0, err
		}
		all++
		hash := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, seed), d.id...))
		if drawn = append(drawn, ticket{d, binary.BigEndian.Uint64(hash[:])}); len(drawn)/2 > n {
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

func readGradedRun(dir string) (examples []*dataset.Example, summary run.Summary, err error) {
	if err := run.ReadResult(dir, &summary); err != nil {
		return nil, summary, err
	}
	examples, err = evaluator.ReadExamples(dir)
	if err == nil && len(examples) == 0 {
		err = errNoVerdicts(dir)
	}
	return examples, summary, err
}

// decisions streams the criteria of a run's answers on which some judge gave a verdict.
func decisions(dir string, examples []*dataset.Example) iter.Seq2[decision, error] {
	byID := map[string]*dataset.Example{}
	for _, example := range examples {
		byID[example.ID] = example
	}
	return func(yield func(decision, error) bool) {
		for e, err := range evaluator.ReadEvaluations(dir) {
			example := byID[e.ExampleID]
			if err == nil && example == nil {
				err = fmt.Errorf("%s has an answer to example %q, but not the example", dir, e.ExampleID)
			}
			if err != nil {
				yield(decision{}, err)
				return
			}
			answer := sha256.Sum256(append(fmt.Appendf(nil, "%q %q %q %d ", e.ExampleID, e.Prompt, e.Target, e.Repeat), e.Text...))
			for i, criterion := range example.Rubric {
				d := decision{decisionID(answer, i, criterion.Text), example, &e, i}
				if slices.ContainsFunc(e.Grades, func(g evaluator.Grade) bool { return !d.verdict(g).Missing }) && !yield(d, nil) {
					return
				}
			}
		}
	}
}

// decisionID gives nothing away, needs no key to be read back, and is made of consonants alone,
// so that no spreadsheet takes it for a number, a date or a word to correct.
func decisionID(answer [sha256.Size]byte, index int, criterion string) string {
	const letters = "bcdfghjkmnpqrstvwxz"
	hash := sha256.Sum256(append(binary.AppendVarint(answer[:], int64(index)), criterion...))
	id := hash[:14]
	for i, b := range id {
		id[i] = letters[int(b)%len(letters)]
	}
	return string(id)
}

func (d decision) verdict(grade evaluator.Grade) evaluator.Verdict {
	if d.criterion >= len(grade.Verdicts) {
		return evaluator.Verdict{Missing: true}
	}
	return grade.Verdicts[d.criterion]
}

// write gives a decision one row, or several with the same id where a text is too long for a cell.
func (d decision) write(out *sheet.Writer) {
	var turns []string
	for _, m := range d.example.Conversation {
		if m.Role != llm.System {
			turns = append(turns, strings.ToUpper(m.Role)+": "+m.Text+strings.Repeat(" [image not shown]", len(m.Images)))
		}
	}
	texts := []string{strings.Join(turns, "\n\n"), d.evaluation.Text, d.example.Rubric[d.criterion].Text}
	for more := true; more; {
		more = false
		row := []any{d.id}
		for i, text := range texts {
			end := min(len(text), maxCell)
			for end < len(text) && end > maxCell-utf8.UTFMax && !utf8.RuneStart(text[end]) {
				end--
			}
			row, texts[i] = append(row, text[:end]), text[end:]
			more = more || texts[i] != ""
		}
		out.Row(append(row, nil, nil)...)
	}
}
