// Package export turns a run of any kind into files for other tools: the prompt that a search recommends,
// answers with their verdicts as JSON Lines, tables as CSV, and the reference harness's result format.
//
// It reads only the run's plain files, so it calls no model and works while the run is live.
package export

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"hone/audit"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/jsonl"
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
	JUnit      Format = "junit"      // of a check
)

// File is one thing that a run can export. Of the fields that say which, only those that apply are set.
type File struct {
	Name   string `json:"name"` // safe to use as a file's name, and distinct within the run
	Format Format `json:"format"`
	Table  string `json:"table,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	Target string `json:"target,omitempty"`
	Judge  string `json:"judge,omitempty"`
	Run    string `json:"run,omitempty"`

	write func(io.Writer) error
}

// Write writes the file's content. The [Run] that offered it must still be open.
func (f File) Write(w io.Writer) error { return f.write(w) }

// Run is a run's folder, opened for export.
type Run struct {
	// Files are those that were selected, of which there is at least one.
	Files []File

	selection Selection
	stored    *strategies.Stored
}

// Open finds the selected files of the run in dir.
func Open(dir string, selection Selection) (*Run, error) {
	if err := selection.check(); err != nil {
		return nil, err
	}
	r := &Run{selection: selection}
	offered, err := r.offer(dir)
	if err != nil {
		return nil, err
	}
	r.Files = slices.DeleteFunc(slices.Clone(offered), func(f File) bool { return !selection.matches(f) })
	if len(r.Files) == 0 {
		return nil, errors.Join(selection.nothingAmong(dir, offered), r.Close())
	}
	return r, nil
}

func (r *Run) offer(dir string) (files []File, err error) {
	raw, err := readResult(dir)
	if err != nil {
		return nil, err
	}
	result := gjson.ParseBytes(raw)
	kind, from := result.Get("kind").String(), readOrigins(dir, result)
	if kind == search.Kind {
		files = prompts(result)
	}
	files = append(files, tables(kind, result, from)...)
	if path := filepath.Join(dir, audit.VerdictsFile); kind == audit.Kind && exists(path) {
		files = append(files, File{
			Name: audit.VerdictsFile, Format: JSONL,
			write: func(w io.Writer) error { return copyLines(w, path, from[""]) },
		})
	}
	var comparison *strategies.Result
	if strategies.IsKind(kind) {
		if err := json.Unmarshal(raw, &comparison); err != nil {
			return nil, err
		}
		if check := comparison.Check; check != nil {
			write := func(w io.Writer) error { return writeJUnit(w, check) }
			files = append(files, File{Name: JUnitFile, Format: JUnit, write: write})
		}
	}
	// What follows reads every answer, which a prompt or a table of results need not wait for.
	narrow := r.selection.Format != "" && r.selection != Selection{Format: CSV}
	if narrow && slices.ContainsFunc(files, r.selection.matches) ||
		!exists(filepath.Join(dir, evaluator.EvaluationsFile)) {
		return files, nil
	}

	if r.stored, err = strategies.ReadStored(nil, dir); err != nil {
		return nil, err
	}
	files = append(files, evaluations(answers{r.stored, from})...)
	if traits := evaluator.TraitsNamed(r.stored.Task()); traits.IgnoresCase && traits.PerCriterion {
		files = append(files, allResults(answers{r.stored, from}, comparison)...)
	}
	return files, nil
}

// readResult returns a run's result as JSON. That of a search is in today's form, with its recommendation.
func readResult(dir string) (raw json.RawMessage, err error) {
	if err := run.ReadResult(dir, &raw); err != nil || gjson.GetBytes(raw, "kind").String() != search.Kind {
		return raw, err
	}
	result, err := search.ReadResult(dir)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

// Save writes the selected files into a folder, privately since they may hold conversations.
// It replaces files of the same names, and returns their paths.
func (r *Run) Save(folder string) (paths []string, err error) {
	if run.Exists(folder) {
		return nil, fault.WithHint(fault.Misusef("%s holds a run, whose own files an export could replace", folder),
			"name another folder")
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range r.Files {
		paths = append(paths, filepath.Join(folder, file.Name))
		group.Go(func() error { return run.WriteFile(folder, file.Name, file.write) })
	}
	return paths, group.Wait()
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
		file := File{Name: "prompt.txt", Format: Prompt, Target: result.Get("target").String()}
		file.write = func(w io.Writer) error {
			_, err := io.WriteString(w, result.Get("prompt").String()+"\n")
			return err
		}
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

// copyLines copies JSON Lines, with the origin at the head of each object.
func copyLines(w io.Writer, path string, from origin) error {
	head, err := json.Marshal(from)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	for line, err := range jsonl.Read[json.RawMessage](path) {
		if err != nil {
			return err
		}
		fmt.Fprintf(buffered, "%s,%s\n", head[:len(head)-1], line[1:])
	}
	return buffered.Flush()
}
