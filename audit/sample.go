package audit

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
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

// WriteSample writes n of a run's verdicts as a CSV file for experts to label, and returns how many it wrote.
// The sample is random, and blind: it shows no verdict, judge, target or system prompt.
// With the same seed, a larger sample begins with the rows of a smaller one.
func WriteSample(w io.Writer, dir string, n int, seed uint64) (int, error) {
	if n < 1 {
		return 0, fault.Misusef("a sample needs at least one row")
	}
	examples, _, err := readGradedRun(dir)
	if err != nil {
		return 0, err
	}
	type ticket struct {
		decision
		number uint64
	}
	var drawn []ticket
	keepLowest := func() {
		slices.SortFunc(drawn, func(a, b ticket) int { return cmp.Compare(a.number, b.number) })
		drawn = slices.CompactFunc(drawn, func(a, b ticket) bool { return a.id == b.id })
		drawn = slices.Delete(drawn, min(n, len(drawn)), len(drawn))
	}
	for d, err := range decisions(dir, examples) {
		if err != nil {
			return 0, err
		}
		hash := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, seed), d.id...))
		if drawn = append(drawn, ticket{d, binary.BigEndian.Uint64(hash[:])}); len(drawn)/2 > n {
			keepLowest()
		}
	}
	if keepLowest(); len(drawn) == 0 {
		return 0, errNoVerdicts(dir)
	}
	out := sheet.NewWriter(w, sampleHeader...)
	for _, t := range drawn {
		t.write(out)
	}
	return len(drawn), out.Flush()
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
