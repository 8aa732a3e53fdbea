// Package worker runs a user's program as a pool of processes, each of which answers one line with one line.
//
// No shell reads the command or the lines. A process is kept for the next line unless it exits, hangs or writes
// something that was not asked for. Every process dies with this one, however that ends.
package worker

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hone/internal/fault"
	"hone/internal/secret"
	"hone/internal/shell"
)

// DefaultWorkers is a guess: enough to keep a slow program busy, and few enough for one of 200 MB.
const DefaultWorkers = 16

// Command is a program, and how to run it. It inherits the environment.
type Command struct {
	Args    []string
	Dir     string // default: the working directory
	Workers int    // the most processes at once; default: DefaultWorkers
	// Report is told how a process failed, with the end of its standard error. The text is safe for a terminal and
	// holds no secret, but may quote a conversation. It is called from many goroutines. Default: print it.
	Report func(text string)
}

// String writes the command as a shell would take it.
func (c Command) String() string { return shell.Line(c.Args) }

// Validate refuses a command that is empty, or that holds a secret. It looks at no file.
func (c Command) Validate() error {
	switch {
	case len(c.Args) == 0 || c.Args[0] == "":
		return fault.WithHint(errors.New("it needs a command"), "write it as a list, as in command: [python3, app.py]")
	case c.Workers < 0:
		return errors.New("workers cannot be negative")
	case slices.ContainsFunc(c.Args, secret.Written):
		return fault.WithHint(errors.New("its command holds a secret, which would be stored with the run"),
			"have the program read it from an environment variable")
	}
	return nil
}

// Check is [Command.Validate], and also refuses a program or a folder that is not there.
func (c Command) Check() error {
	if err := c.Validate(); err != nil {
		return err
	}
	if info, err := os.Stat(cmp.Or(c.Dir, ".")); err != nil || !info.IsDir() {
		return fmt.Errorf("the folder of its command, %s, is not there", c.Dir)
	}
	program := c.Args[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program, _ = filepath.Abs(filepath.Join(c.Dir, program)) // if it fails, so does LookPath
	}
	_, err := exec.LookPath(program)
	if err == nil {
		return nil
	}
	hint := "name a program on the PATH or the path of an executable file, as in [python3, app.py] or [./app]"
	if strings.ContainsAny(c.Args[0], " \t") {
		hint = "no shell reads the command, so write each word as an item of a list, as in [python3, app.py]"
	}
	return fault.WithHint(fmt.Errorf("%s cannot be run: %w", c.Args[0], errors.Unwrap(err)), hint)
}

// environment has Python, which buffers a pipe and may not read it as UTF-8, do as the protocol needs.
func environment(inherited []string) []string {
	return append([]string{"PYTHONUNBUFFERED=1", "PYTHONIOENCODING=utf-8"}, inherited...) // the last of a name wins
}
