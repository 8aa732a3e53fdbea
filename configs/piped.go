package configs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hone/internal/fault"
	"hone/internal/input"
	"hone/run"
)

// maxPipedBytes stops an endless pipe before it fills the disk.
const maxPipedBytes = 512 << 20

// Piped holds copies of the inputs that can be read only once, such as standard input,
// from before they are checked until a run can keep them for its resume.
type Piped struct {
	config *Config
	dir    string // temporary and private; "" when nothing is piped
}

// CopyPiped copies each piped input, and points its setting at the copy. Close the result, even with an error.
func (c *Config) CopyPiped() (piped *Piped, err error) {
	piped = &Piped{config: c}
	for s, value := range c.paths() {
		if !isStream(value.String()) {
			continue
		}
		if piped.dir == "" {
			if piped.dir, err = os.MkdirTemp("", "hone-piped-"); err != nil {
				return piped, fmt.Errorf("keep the piped %s: %w", s.key, err)
			}
		}
		path := filepath.Join(piped.dir, filepath.Base(input.Name(value.String())))
		if err := copyStream(value.String(), path); errors.Is(err, fs.ErrExist) {
			return piped, fault.WithHint(fault.Misusef("two settings read %s", filepath.Base(path)), "name a file for one of them")
		} else if err != nil {
			return piped, fmt.Errorf("keep the piped %s: %w", s.key, err)
		}
		value.SetString(path)
	}
	return piped, nil
}

// Any reports whether any input is piped.
func (p *Piped) Any() bool { return p.dir != "" }

// MoveTo puts the copies in a run's folder, and points the settings there.
func (p *Piped) MoveTo(r *run.Run) error {
	for _, value := range p.config.paths() {
		if filepath.Dir(value.String()) != p.dir {
			continue
		}
		// The folder's name is new, so a resume that is refused does not replace the run's own input.
		name := filepath.Join(strings.TrimPrefix(filepath.Base(p.dir), "hone-"), filepath.Base(value.String()))
		err := r.WriteFile(name, func(w io.Writer) error {
			file, err := os.Open(value.String())
			if err != nil {
				return err
			}
			defer file.Close()
			_, err = io.Copy(w, file)
			return err
		})
		if err != nil {
			return err
		}
		value.SetString(name)
		if err := resolve(value, r.Dir()); err != nil {
			return err
		}
	}
	return p.Close()
}

// Close removes the temporary copies.
func (p *Piped) Close() error { return os.RemoveAll(p.dir) }

// Explain makes an error in reading a copy name the input as the user knows it. It returns nil for nil.
func (p *Piped) Explain(err error) error {
	if err == nil || !p.Any() {
		return err
	}
	return reworded{err, strings.ReplaceAll(err.Error(), p.dir+string(filepath.Separator), "")}
}

type reworded struct {
	error
	message string
}

func (r reworded) Error() string { return r.message }
func (r reworded) Unwrap() error { return r.error }

// isStream reports whether a later process would not find the same bytes at path.
func isStream(path string) bool {
	if path == "-" || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

func copyStream(from, to string) (err error) {
	stream := os.Stdin
	if from != "-" {
		if stream, err = os.Open(from); err != nil {
			return fault.Misuse(err)
		}
		defer stream.Close()
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	written, err := io.Copy(file, io.LimitReader(stream, maxPipedBytes+1))
	if written > maxPipedBytes {
		err = fault.WithHint(fault.Misusef("it is larger than the limit of %d MiB", maxPipedBytes>>20),
			"pipe it through gzip, or save it and name the file")
	}
	return errors.Join(err, file.Close())
}
