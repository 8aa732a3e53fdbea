// Package rundir chooses the folder of a new run, and undoes that for a run that never begins.
package rundir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hone/internal/fault"
)

// Parent holds the runs that were given no folder.
const Parent = "runs"

// Claim is a run's folder, with what it takes to put things back as they were before it.
type Claim struct {
	Dir     string
	missing []string      // it and those of its parents that were not there, innermost first
	held    []fs.DirEntry // what was in it
}

// New takes dir, or when that is "" makes a new folder that no other process can also get.
func New(dir, command string) (Claim, error) {
	if dir != "" {
		held, _ := os.ReadDir(dir) // opening the run reports what is wrong with it
		return Claim{dir, missingFolders(dir), held}, nil
	}
	parents := missingFolders(Parent)
	name := filepath.Join(Parent, command+time.Now().Format("-20060102-150405"))
	dir = name
	err := os.MkdirAll(Parent, 0o700)
	for n := 2; err == nil; n++ {
		if err = os.Mkdir(dir, 0o700); err == nil {
			return Claim{Dir: dir, missing: append([]string{dir}, parents...)}, nil
		} else if errors.Is(err, fs.ErrExist) {
			dir, err = fmt.Sprintf("%s-%d", name, n), nil
		}
	}
	return Claim{}, fault.WithHint(fmt.Errorf("create the run's folder: %w", err), "name a folder that you can write to with --run")
}

func missingFolders(dir string) (missing []string) {
	for dir = filepath.Clean(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

// Undo removes what a run has put in the folder, and the folders that were made for it.
func (c Claim) Undo() error {
	entries, err := os.ReadDir(c.Dir)
	for _, entry := range entries {
		if !slices.ContainsFunc(c.held, func(held fs.DirEntry) bool { return held.Name() == entry.Name() }) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(c.Dir, entry.Name())))
		}
	}
	c.RemoveIfEmpty()
	return err
}

// RemoveIfEmpty removes the folders that were made for the run, as far as they hold nothing.
func (c Claim) RemoveIfEmpty() {
	for _, dir := range c.missing {
		_ = os.Remove(dir) // fails, as it should, on one that another process is using
	}
}
