package strategies

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/input"
)

var (
	idNames         = []string{"prompt_id", "example_id", "id"}
	promptNames     = []string{"prompt", "messages", "conversation", "question"}
	completionNames = []string{"completion", "response", "answer"}
)

// readFile copies answers made elsewhere to a temporary file, in the form of a run's, and indexes them.
func (s *Stored) readFile(from *source, path string) error {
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

	asked := slices.Concat(idNames, promptNames) // what says which example a row answers
	if mapped := s.reader.Fields.Prompt; mapped != "" {
		asked = append(asked, mapped)
	}
	var metrics input.Record
	layout := input.Layout{
		Columns:  []string{strings.Join(asked, "|")},
		Optional: []string{strings.Join(completionNames, "|")},
		Lists:    []string{"metadata.example_level_metadata", "answers", "data", "results"},
		Skip:     []string{"htmls", "convos"},
		Wrapper:  func(r input.Record) { metrics = r.Get("metrics") },
	}
	spool, names := bufio.NewWriter(file), spellings{}
	var line []byte
	for record, err := range layout.Records(path) {
		if err != nil {
			return err
		}
		evaluation, err := s.readRecord(from, record, targetOf(path))
		if err != nil {
			return err
		}
		if err := names.check(evaluation); err != nil {
			return record.Errorf("%w", err)
		}
		if line, err = appendLine(line[:0], evaluation); err == nil {
			err = s.add(from, line[:len(line)-1], at, !record.Get("repeat").Blank())
		}
		if err != nil {
			return record.Errorf("%w", err)
		}
		if _, err := spool.Write(line); err != nil {
			return err
		}
		at.offset += int64(len(line))
	}
	if metrics.IsObject() && len(from.entrants) == 1 {
		for _, e := range from.entrants {
			for judge := range from.met {
				s.about[e].stated[judge] = numbers(metrics)
			}
		}
	}
	return spool.Flush()
}

// spellings holds how the names in each role were written.
type spellings struct{ prompts, targets, judges input.Spellings }

// check refuses a name that is nearly an earlier one. It would split a row in two, and shrink what all rows share.
func (s *spellings) check(e evaluator.Evaluation) error {
	check := func(role string, known *input.Spellings, name string) error {
		if earlier, clash := known.Add(name); clash {
			return fault.WithHint(fmt.Errorf("spells the %s %+q, and an earlier record %+q", role, name, earlier),
				"spell it in one way")
		}
		return nil
	}
	err := cmp.Or(check("prompt", &s.prompts, e.Prompt), check("target", &s.targets, e.Target))
	for _, grade := range e.Grades {
		err = cmp.Or(err, check("judge", &s.judges, grade.Judge))
	}
	return err
}

func targetOf(path string) string {
	if path == "-" {
		return "stdin"
	}
	return cmp.Or(strings.TrimSuffix(input.Stem(path), "_allresults"), strings.TrimSuffix(filepath.Base(path), ".gz"))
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
