package fault_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"hone/internal/fault"
)

func TestMarksSurviveWrapping(t *testing.T) {
	err := fmt.Errorf("read: %w", fault.WithHint(fault.Misusef("line 3: %w", io.EOF), "finish the file"))
	if !fault.IsMisuse(err) || fault.Hint(err) != "finish the file" || !errors.Is(err, io.EOF) {
		t.Errorf("misuse %v, hint %q, wraps EOF %v", fault.IsMisuse(err), fault.Hint(err), errors.Is(err, io.EOF))
	}
	if got, want := err.Error(), "read: line 3: EOF"; got != want {
		t.Errorf("message %q, want %q", got, want)
	}
}

func TestOutermostHintWins(t *testing.T) {
	if got := fault.Hint(fault.WithHint(fault.WithHint(io.EOF, "inner"), "outer")); got != "outer" {
		t.Errorf("hint %q, want outer", got)
	}
}

func TestPlainErrorsAndNilCarryNoMark(t *testing.T) {
	if fault.IsMisuse(io.EOF) || fault.Hint(io.EOF) != "" {
		t.Error("a plain error has a mark")
	}
	if fault.Misuse(nil) != nil || fault.WithHint(nil, "hint") != nil {
		t.Error("marking nil made an error")
	}
}
