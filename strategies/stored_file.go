package strategies

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"
	"golang.org/x/text/unicode/norm"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/input"
	"hone/llm"
)

// The names of what a file of answers leaves unnamed. Its target is named after the file.
const (
	unnamedPrompt = "unknown"
	unnamedJudge  = "original"
)

var (
	idNames         = []string{"prompt_id", "example_id", "id"}
	completionNames = []string{"completion", "response", "answer"}
)

// readFile copies answers made elsewhere to a temporary file, in the form of a run's, and indexes them.
func (s *Stored) readFile(path string) error {
	file, err := os.CreateTemp("", "hone-answers-")
	if err != nil {
		return err
	}
	// Unlinked at once where the system allows it, so that no crash leaves answers behind.
	if os.Remove(file.Name()) != nil {
		s.temporary = append(s.temporary, file.Name())
	}
	at := entry{file: int32(len(s.files))}
	s.files = append(s.files, file)

	from, first := &origin{name: input.Name(path), met: map[string]bool{}}, len(s.entrants)
	var metrics input.Record
	layout := input.Layout{
		Columns: []string{strings.Join(idNames, "|"), strings.Join(completionNames, "|")},
		Lists:   []string{"metadata.example_level_metadata", "answers", "data", "results"},
		Skip:    []string{"htmls", "convos"},
		Wrapper: func(r input.Record) { metrics = r.Get("metrics") },
	}
	spool, names := bufio.NewWriter(file), spellings{}
	var line []byte
	for record, err := range layout.Records(path) {
		if err != nil {
			return err
		}
		evaluation, err := s.readRecord(record, targetOf(path))
		if err != nil {
			return err
		}
		if err := names.check(evaluation); err != nil {
			return record.Errorf("%w", err)
		}
		if line, err = appendLine(line[:0], evaluation); err == nil {
			err = s.add(from, line[:len(line)-1], at)
		}
		if err != nil {
			return record.Errorf("%w", err)
		}
		if _, err := spool.Write(line); err != nil {
			return err
		}
		at.offset += int64(len(line))
	}
	if metrics.IsObject() && len(s.entrants) == first+1 {
		for judge := range from.met {
			s.stated[statedKey{s.entrants[first], judge}] = numbers(metrics)
		}
	}
	return spool.Flush()
}

// spellings holds how each name was first written, by its role and its plainest form.
type spellings map[[2]string]string

// check refuses a name that is nearly an earlier one. It would split a row in two, and shrink what all rows share.
func (s spellings) check(e evaluator.Evaluation) error {
	names := [][2]string{{"prompt", e.Prompt}, {"target", e.Target}}
	for _, grade := range e.Grades {
		names = append(names, [2]string{"judge", grade.Judge})
	}
	for _, named := range names {
		role, name := named[0], named[1]
		key := [2]string{role, strings.TrimRight(strings.ToLower(norm.NFKC.String(name)), ".")}
		if s[key] = cmp.Or(s[key], name); s[key] != name {
			return fault.WithHint(fmt.Errorf("spells the %s %+q, and an earlier record %+q", role, name, s[key]), "spell it in one way")
		}
	}
	return nil
}

func targetOf(path string) string {
	if path == "-" {
		return "stdin"
	}
	name := strings.TrimSuffix(filepath.Base(path), ".gz")
	return cmp.Or(strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), "_allresults"), name)
}

func numbers(object input.Record) map[string]float64 {
	values := map[string]float64{}
	for name, field := range object.Fields() {
		if value, err := field.Number(); err == nil {
			values[strings.Clone(name)] = value
		}
	}
	return values
}

func (s *Stored) readRecord(r input.Record, defaultTarget string) (evaluator.Evaluation, error) {
	var e evaluator.Evaluation
	example, err := s.exampleOf(r)
	if err != nil {
		return e, err
	}
	if grades := r.Get("grades"); grades.IsList() && !grades.IsText() { // hone's own form
		if err := json.Unmarshal(r.Raw(), &e); err != nil {
			return e, r.Errorf("is not an evaluation: %w", err)
		}
	} else if e, err = foreignEvaluation(r, example); err != nil {
		return e, err
	}
	e.ExampleID = example.ID
	e.Prompt = cmp.Or(r.Get("prompt_name", "strategy").String(), unnamedPrompt)
	e.Target = cmp.Or(r.Get("target", "model").String(), defaultTarget)
	e.Repeat = len(s.entries(Entrant{e.Prompt, e.Target}, example.ID))
	if repeat := r.Get("repeat"); !repeat.Blank() {
		number, err := repeat.Number()
		if e.Repeat = int(number); err != nil || float64(int32(e.Repeat)) != number || number < 0 {
			return e, repeat.Errorf("must be a whole number from 0")
		}
	}
	return e, nil
}

// exampleOf returns the example that a record carries, or else the one in the data that it names.
func (s *Stored) exampleOf(r input.Record) (*dataset.Example, error) {
	if rubricOf(r).Present() && r.Get("prompt", "messages", "conversation").Present() {
		example, err := dataset.FromRecord(r)
		if err != nil {
			return nil, err
		}
		if !s.addExample(example) {
			return nil, r.Errorf("has the prompt_id %q, as an earlier answer to another conversation or rubric does", example.ID)
		}
		return s.byID[example.ID], nil
	}
	field := r.Get(idNames...)
	id, err := field.ID()
	if err != nil {
		return nil, err
	}
	if example := s.byID[id]; example != nil {
		return example, nil
	}
	data, err := s.data()
	if err != nil {
		return nil, err
	}
	if data[id] == nil {
		return nil, fault.WithHint(field.Errorf("is %.80q, which is not in the data", id), "name the examples that were answered with --data")
	}
	s.addExample(data[id])
	return data[id], nil
}

func rubricOf(r input.Record) input.Record { return r.Get("rubrics", "rubric_items") }

func foreignEvaluation(r input.Record, example *dataset.Example) (e evaluator.Evaluation, err error) {
	if e.Text, err = completion(r); err != nil {
		return e, err
	}
	switch strings.ToLower(r.Get("finish", "finish_reason").String()) {
	case string(llm.CutOff), "length", "max_tokens":
		e.Finish = llm.CutOff
	case string(llm.Refused), "refusal", "content_filter":
		e.Finish = llm.Refused
	}
	if tokens, err := r.Get("usage").Get("total_tokens").Number(); err == nil {
		e.Cost.Tokens = int64(tokens)
	}
	if e.Grades, err = foreignGrade(r, example); strings.TrimSpace(e.Text) == "" && e.Finish != llm.Refused && e.Grades == nil {
		e.Missing = "the file has no completion"
	}
	return e, err
}

// completion reads text, or a list of messages that ends with the answer.
func completion(r input.Record) (string, error) {
	for _, name := range completionNames {
		field := r.Get(name)
		if !field.Present() {
			continue
		}
		// Text that spells JSON is an answer like any other, unless it spells messages.
		if items, _ := field.List(); len(items) == 0 || !items[0].Get("role").Present() {
			return field.Text()
		}
		messages, err := dataset.Messages(r, name)
		if err != nil {
			return "", err
		}
		if last := messages[len(messages)-1]; last.Role == llm.Assistant {
			return last.Text, nil
		}
		return "", field.Errorf("does not end with the assistant's message")
	}
	for name := range r.Fields() {
		if slices.Contains(completionNames, strings.ToLower(strings.TrimSpace(name))) {
			return "", nil
		}
	}
	return "", r.Get(completionNames...).Errorf("is missing")
}

// foreignGrade reads the criteria_met of each criterion, if the record has any.
func foreignGrade(r input.Record, example *dataset.Example) ([]evaluator.Grade, error) {
	items, err := rubricOf(r).List()
	if err != nil || !slices.ContainsFunc(items, func(item input.Record) bool { return !item.Get("criteria_met").Blank() }) {
		return nil, err
	}
	if !slices.EqualFunc(items, example.Rubric, func(item input.Record, c dataset.Criterion) bool {
		return item.Get("criterion", "text", "description").String() == strings.TrimSpace(c.Text)
	}) {
		return nil, rubricOf(r).Errorf("does not list the criteria of the example %q, in their order", example.ID)
	}
	grade := evaluator.Grade{Judge: cmp.Or(r.Get("judge", "grader").String(), unnamedJudge)}
	for _, item := range items {
		field := item.Get("criteria_met")
		verdict := evaluator.Verdict{Explanation: item.Get("explanation").String(), Missing: field.Blank()}
		if verdict.Missing {
			grade.Missing = "the file lacks a verdict"
		} else if met, err := field.Bool(); err != nil {
			return nil, err
		} else if met {
			verdict.Credit = 1
		}
		grade.Verdicts = append(grade.Verdicts, verdict)
	}
	grade.Score, _ = evaluator.Score(example.Rubric, grade.Verdicts)
	return []evaluator.Grade{grade}, nil
}
