package run

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"hone/internal/store"
)

// WriteFile writes a private file inside the run's folder. A reader sees the old content or the
// new, never a part. The name may have folders in it, with forward slashes.
func (r *Run) WriteFile(name string, write func(io.Writer) error) error {
	if r.readOnly {
		return nil
	}
	return WriteFile(r.dir, name, write)
}

// WriteFile is [Run.WriteFile] for a process that has not opened the run in dir.
func WriteFile(dir, name string, write func(io.Writer) error) (err error) {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the file name %q leads out of the run's folder", name)
	}
	path := filepath.Join(dir, name)
	defer func() {
		if err != nil {
			err = store.Explain(fmt.Errorf("write %s: %w", path, err))
		}
	}()
	if folder := filepath.Dir(name); folder != "." {
		if err := os.MkdirAll(filepath.Join(dir, folder), store.DirMode); err != nil {
			return err
		}
	}
	file, err := os.CreateTemp(dir, tempPrefix) // private
	if err != nil {
		return err
	}
	if err = errors.Join(fill(file, write), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

func fill(file *os.File, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return file.Sync()
}

func (r *Run) writeJSON(name string, value any) error {
	return r.WriteFile(name, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	})
}

func readJSON(dir, name string, into any) error {
	path := filepath.Join(dir, name)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

const longestFileName = 64

var (
	unsafeInName = regexp.MustCompile(`[^a-z0-9._-]+`)
	deviceName   = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`) // reserved on Windows
)

// FileName returns a name that is safe on every system, and differs for different texts even where
// file names ignore letter case. A text that is such a name already stays as it is.
func FileName(text string) string {
	name := unsafeInName.ReplaceAllString(strings.ToLower(text), "-")
	name = strings.Trim(name[:min(len(name), longestFileName)], ".-")
	if name == "" || deviceName.MatchString(name) {
		name = "_" + name
	}
	if name == text {
		return name
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s+%x", name, sum[:4]) // no unchanged name has a plus
}
