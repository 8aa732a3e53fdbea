package launch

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

// RunsFolder holds the runs that were given no folder.
const RunsFolder = "runs"

// folder is a run's folder, with what it takes to put things back as they were before it.
type folder struct {
	dir     string
	missing []string      // it and those of its parents that were not there, innermost first
	held    []fs.DirEntry // what was in it
}

// claimFolder takes dir, or when that is "" makes a new folder that no other process can also get.
func claimFolder(dir, command string) (folder, error) {
	if dir != "" {
		held, _ := os.ReadDir(dir) // opening the run reports what is wrong with it
		return folder{dir, missingFolders(dir), held}, nil
	}
	parents := missingFolders(RunsFolder)
	name := filepath.Join(RunsFolder, command+time.Now().Format("-20060102-150405"))
	dir = name
	err := os.MkdirAll(RunsFolder, 0o700)
	for n := 2; err == nil; n++ {
		if err = os.Mkdir(dir, 0o700); err == nil {
			return folder{dir: dir, missing: append([]string{dir}, parents...)}, nil
		} else if errors.Is(err, fs.ErrExist) {
			dir, err = fmt.Sprintf("%s-%d", name, n), nil
		}
	}
	return folder{}, fault.WithHint(fmt.Errorf("create the run's folder: %w", err),
		"name a folder that you can write to with --run")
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

// undo removes what a run has put in the folder, and the folders that were made for it.
func (f folder) undo() error {
	entries, err := os.ReadDir(f.dir)
	for _, entry := range entries {
		if !slices.ContainsFunc(f.held, func(held fs.DirEntry) bool { return held.Name() == entry.Name() }) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(f.dir, entry.Name())))
		}
	}
	f.removeIfEmpty()
	return err
}

// removeIfEmpty removes the folders that were made for the run, as far as they hold nothing.
func (f folder) removeIfEmpty() {
	for _, dir := range f.missing {
		_ = os.Remove(dir) // fails, as it should, on one that another process is using
	}
}
