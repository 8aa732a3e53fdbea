package strategies

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/run"
)

// readRun indexes the evaluations of a run where they lie.
func (s *Stored) readRun(from *source, dir string) error {
	if err := s.describeRun(from, dir); err != nil {
		return err
	}
	path := filepath.Join(dir, evaluator.EvaluationsFile)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.WithHint(fault.Misusef("%s holds no answers", dir),
			"a run writes them when it stops; a search keeps those of its held-out examples")
	} else if err != nil {
		return err
	}
	at := entry{file: int32(len(s.files))}
	s.files = append(s.files, file)
	if err := s.readRunExamples(dir); err != nil {
		return err
	}

	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 1<<20), math.MaxInt32)
	lines.Split(wholeLines)
	for number := 1; lines.Scan(); number++ {
		if line := bytes.TrimRight(lines.Bytes(), " \r\n"); len(line) > 0 {
			if err := s.add(from, line, at, true); err != nil {
				return fault.Misusef("%s: line %d: %w", path, number, err)
			}
		}
		at.offset += int64(len(lines.Bytes()))
	}
	return lines.Err()
}

// shareWith makes the one stored file a run's evaluations. Where it can it links the file, which may
// run to gigabytes. That is safe, since a run replaces its files and never changes one.
func (s *Stored) shareWith(r *run.Run) error {
	file, path := s.files[0], filepath.Join(r.Dir(), evaluator.EvaluationsFile)
	read, err := file.Stat()
	if err != nil {
		return err
	}
	_ = os.Link(file.Name(), path) // judged by its effect: the name may since have passed to another file
	if linked, err := os.Stat(path); err == nil && os.SameFile(read, linked) {
		return nil
	}
	return r.WriteFile(evaluator.EvaluationsFile, func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(file, 0, read.Size()))
		return err
	})
}

// wholeLines splits after each line end, so that the lengths add up to offsets.
func wholeLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if advance = bytes.IndexByte(data, '\n') + 1; advance == 0 && atEOF {
		advance = len(data)
	}
	if advance == 0 {
		return 0, nil, nil
	}
	return advance, data[:advance], nil
}

func (s *Stored) describeRun(from *source, dir string) error {
	var head struct {
		run.Summary
		Provenance evaluator.Provenance `json:"provenance"`
	}
	if err := run.ReadResult(dir, &head); err != nil {
		return err
	}
	if s.task != "" && s.task != head.Provenance.Task {
		return fault.Misusef("%s holds answers to the task %s, and an earlier source to %s", dir, head.Provenance.Task,
			s.task)
	}
	s.task, s.simulated = head.Provenance.Task, s.simulated || head.Simulated
	from.isRun, from.Seed = true, head.Provenance.Seed
	from.targets, from.judges = head.Provenance.Targets, head.Provenance.Judges
	if !IsKind(head.Kind) {
		return nil
	}
	var result Result
	if err := run.ReadResult(dir, &result); err != nil {
		return err
	}
	from.Prompts, from.runs, from.rows = result.Prompts, result.Runs, result.Rows
	s.lengthPenalty, s.look = &result.LengthPenalty, max(s.look, result.Look)
	return nil
}

// readRunExamples takes a run's examples from its folder. That file has no [dataset.Example.Case],
// so for a task that may need one they come from the data, which must not have changed.
func (s *Stored) readRunExamples(dir string) error {
	examples, err := evaluator.ReadExamples(dir)
	if err != nil {
		return err
	}
	var data map[string]*dataset.Example
	if !evaluator.TraitsNamed(s.task).IgnoresCase {
		if data, err = s.data(); err != nil {
			return err
		}
	}
	for _, example := range examples {
		if data != nil {
			whole := data[example.ID]
			if whole == nil || !sameExample(whole, example) {
				return fault.WithHint(
					fault.Misusef("the data does not hold the example %q as %s answered it", example.ID, dir),
					"use the task and the data of that run")
			}
			example = whole
		}
		if !s.addExample(example) {
			return fault.Misusef("%s means another example by %q than an earlier source does", dir, example.ID)
		}
	}
	return nil
}
