// Package export turns a run of any kind into files for other tools: a search's prompt as text,
// answers with their verdicts as JSON Lines, tables as CSV, and the reference harness's result format.
//
// It reads only the run's plain files, so it calls no model and works while the run is live.
package export

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"hone/audit"
	"hone/evaluator"
	"hone/run"
	"hone/search"
	"hone/strategies"
)

// Format is a kind of exported file.
type Format string

// The formats.
const (
	Prompt     Format = "prompt"
	JSONL      Format = "jsonl"
	CSV        Format = "csv"
	AllResults Format = "allresults" // the reference harness's
)

// File is one thing that a run can export. Of the fields that say which, only those that apply are set.
type File struct {
	Name   string `json:"name"` // safe to use as a file's name, and distinct within the run
	Format Format `json:"format"`
	Table  string `json:"table,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	Target string `json:"target,omitempty"`
	Judge  string `json:"judge,omitempty"`

	write func(io.Writer) error
}

// Write writes the file's content. The [Run] that offered it must still be open.
func (f File) Write(w io.Writer) error { return f.write(w) }

// Run is a run's folder, opened for export.
type Run struct {
	// Files are all that it can export. The first of a format is the main one.
	Files []File

	stored *strategies.Stored
}

// Open finds what the run in dir can export in the given format, or in any for "".
func Open(dir string, format Format) (*Run, error) {
	var raw json.RawMessage
	if err := run.ReadResult(dir, &raw); err != nil {
		return nil, err
	}
	result := gjson.ParseBytes(raw)
	kind := result.Get("kind").String()
	r := &Run{}
	offer := func(files ...File) {
		for _, file := range files {
			if format == "" || format == file.Format {
				r.Files = append(r.Files, file)
			}
		}
	}

	if kind == search.Kind {
		offer(prompts(result)...)
	}
	offer(tables(kind, result)...)
	if path := filepath.Join(dir, audit.VerdictsFile); kind == audit.Kind && exists(path) {
		offer(File{Name: audit.VerdictsFile, Format: JSONL, write: func(w io.Writer) error { return copyFile(w, path) }})
	}
	if format == Prompt || !exists(filepath.Join(dir, evaluator.EvaluationsFile)) {
		return r, nil
	}

	var comparison *strategies.Result
	if strategies.IsKind(kind) {
		if err := json.Unmarshal(raw, &comparison); err != nil {
			return nil, err
		}
	}
	var err error
	if r.stored, err = strategies.ReadStored(nil, dir); err != nil {
		return nil, err
	}
	offer(evaluations(r.stored)...)
	if r.stored.Task() == (evaluator.Rubric{}).Name() {
		offer(allResults(r.stored, comparison)...)
	}
	return r, nil
}

// Close releases the run's files.
func (r *Run) Close() error {
	if r.stored == nil {
		return nil
	}
	return r.stored.Close()
}

func prompts(searched gjson.Result) []File {
	var files []File
	results := searched.Get("results").Array()
	for _, result := range results {
		file := File{Name: "prompt.txt", Format: Prompt, Target: result.Get("target").String(), write: func(w io.Writer) error {
			_, err := io.WriteString(w, result.Get("prompt").String()+"\n")
			return err
		}}
		if len(results) > 1 {
			file.Name = "prompt_" + run.FileName(file.Target) + ".txt"
		}
		if file.Target != "" { // a live search fills in its targets one by one
			files = append(files, file)
		}
	}
	return files
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}
