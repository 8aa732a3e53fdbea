package store

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"hone/internal/fault"
)

// Damaged describes a store in dir that does not hold what was written to it.
func Damaged(dir string, cause error) error {
	return fault.WithHint(fmt.Errorf("the store in %s is damaged: %w", dir, cause), "restore the run's folder from a "+
		"copy, or start a new run; the plain files beside the store hold its results so far")
}

// Explain adds a hint to the system's refusal of a file in a run's folder. It returns any other error as it is.
func Explain(err error) error {
	if hint := diskHint(err); hint != "" {
		return fault.WithHint(err, hint)
	}
	return err
}

func diskHint(err error) string {
	switch {
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		return "lower the concurrency, or raise the limit on open files (ulimit -n)"
	case errors.Is(err, syscall.EROFS), errors.Is(err, fs.ErrPermission):
		return "make the run's folder writable, or copy it to where you can write"
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return "make room on the disk"
	}
	return ""
}
