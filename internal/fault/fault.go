// Package fault marks errors with what the command needs to report them:
// whether the user's input is to blame, and what to do next. A mark leaves the message unchanged.
package fault

import (
	"errors"
	"fmt"
)

type misuse struct{ error }

func (m misuse) Unwrap() error { return m.error }

// Misuse marks err as caused by bad input or settings. It returns nil for nil.
func Misuse(err error) error {
	if err == nil {
		return nil
	}
	return misuse{err}
}

// Misusef is [fmt.Errorf] marked with [Misuse].
func Misusef(format string, args ...any) error {
	return misuse{fmt.Errorf(format, args...)}
}

// IsMisuse reports whether err, or an error that it wraps, is marked with [Misuse].
func IsMisuse(err error) bool {
	_, marked := errors.AsType[misuse](err)
	return marked
}

type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

// WithHint attaches to err what the user can do about it. It returns nil for nil.
func WithHint(err error, hint string) error {
	if err == nil {
		return nil
	}
	return hinted{err, hint}
}

// Hint returns the outermost hint attached to err, or "".
func Hint(err error) string {
	found, _ := errors.AsType[hinted](err)
	return found.hint
}
