package run

import "hone/internal/fault"

// Hint returns what the user can do about an error from any of hone's packages, or "".
// It is what the command prints after "hint:".
func Hint(err error) string { return fault.Hint(err) }

// IsMisuse reports whether bad input or settings caused an error from any of hone's packages,
// so that trying again will not help. The command then exits with code 2.
func IsMisuse(err error) bool { return fault.IsMisuse(err) }
