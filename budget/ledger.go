package budget

import "errors"

// ErrExhausted means that a call does not fit in what is left of the budget. It is a normal finish.
var ErrExhausted = errors.New("the budget is spent")
