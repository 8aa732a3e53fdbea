package evaluator

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"path/filepath"

	"hone/dataset"
	"hone/internal/jsonl"
	"hone/run"
)

// The plain files in which a run keeps its graded answers, and the examples that they answer.
const (
	EvaluationsFile = "evaluations.jsonl"
	ExamplesFile    = "examples.jsonl"
)

// WriteEvaluations replaces a run's plain files of examples and evaluations.
func WriteEvaluations(r *run.Run, examples []*dataset.Example, evaluations iter.Seq[Evaluation]) error {
	if err := r.WriteFile(ExamplesFile, func(w io.Writer) error { return dataset.Write(w, examples) }); err != nil {
		return err
	}
	return r.WriteFile(EvaluationsFile, func(w io.Writer) error { return jsonl.Write(w, evaluations) })
}

// ReadEvaluations streams the evaluations of the run in dir, which may be live or have none yet.
func ReadEvaluations(dir string) iter.Seq2[Evaluation, error] {
	return readLines[Evaluation](filepath.Join(dir, EvaluationsFile))
}

// ReadExamples returns the examples that the evaluations of the run in dir refer to.
func ReadExamples(dir string) ([]*dataset.Example, error) {
	var examples []*dataset.Example
	for example, err := range readLines[*dataset.Example](filepath.Join(dir, ExamplesFile)) {
		if err != nil {
			return nil, err
		}
		examples = append(examples, example)
	}
	return examples, nil
}

// readLines takes a file that a run has yet to write for an empty one.
func readLines[T any](path string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for value, err := range jsonl.Read[T](path) {
			if errors.Is(err, fs.ErrNotExist) || !yield(value, err) {
				return
			}
		}
	}
}
