package launch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hone/configs"
	"hone/internal/fault"
	"hone/internal/input"
	"hone/run"
)

// maxPipedBytes stops an endless pipe before it fills the disk.
const maxPipedBytes = 512 << 20

// pipedInputs holds copies of the inputs that can be read only once, such as standard input,
// from before they are checked until a run can keep them for its resume.
type pipedInputs struct {
	config *configs.Config
	dir    string // temporary and private; "" when nothing is piped
}

// copyPiped copies each piped input, and points its setting at the copy. Remove the result, even with an error.
func copyPiped(c *configs.Config) (piped *pipedInputs, err error) {
	piped = &pipedInputs{config: c}
	for key, value := range c.Paths() {
		if !input.IsStream(*value) {
			continue
		}
		if piped.dir == "" {
			if piped.dir, err = os.MkdirTemp("", "hone-piped-"); err != nil {
				return piped, fmt.Errorf("keep the piped %s: %w", key, err)
			}
		}
		path := filepath.Join(piped.dir, filepath.Base(input.Name(*value)))
		if err := copyStream(*value, path); errors.Is(err, fs.ErrExist) {
			return piped, fault.WithHint(fault.Misusef("two settings read %s", filepath.Base(path)),
				"name a file for one of them")
		} else if err != nil {
			return piped, fmt.Errorf("keep the piped %s: %w", key, err)
		}
		*value = path
	}
	return piped, nil
}

func (p *pipedInputs) isEmpty() bool { return p.dir == "" }

// moveTo puts the copies in a run's folder, and points the settings there.
func (p *pipedInputs) moveTo(r *run.Run) error {
	for _, value := range p.config.Paths() {
		if filepath.Dir(*value) != p.dir {
			continue
		}
		// The folder's name is new, so a resume that is refused does not replace the run's own input.
		name := filepath.Join(strings.TrimPrefix(filepath.Base(p.dir), "hone-"), filepath.Base(*value))
		err := r.WriteFile(name, func(w io.Writer) error {
			file, err := os.Open(*value)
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
		if *value, err = filepath.Abs(filepath.Join(r.Dir(), name)); err != nil {
			return err
		}
	}
	p.remove()
	return nil
}

// remove deletes the temporary copies.
func (p *pipedInputs) remove() { _ = os.RemoveAll(p.dir) } // the system clears away what is left

// explain makes an error in reading a copy name the input as the user knows it. It returns nil for nil.
func (p *pipedInputs) explain(err error) error {
	if err == nil || p.isEmpty() {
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
