// Package parallel does a few things at once.
package parallel

import (
	"cmp"
	"sync"
)

// Map calls do on every item at once, and returns all results with the error of the earliest item that had one.
// The caller's goroutine takes the first item, which spares the common case of one item a new stack.
func Map[T, R any](items []T, do func(T) (R, error)) ([]R, error) {
	results, errs := make([]R, len(items)), make([]error, len(items))
	var others sync.WaitGroup
	for i := len(items) - 1; i > 0; i-- {
		others.Go(func() { results[i], errs[i] = do(items[i]) })
	}
	if len(items) > 0 {
		results[0], errs[0] = do(items[0])
	}
	others.Wait()
	return results, cmp.Or(errs...)
}
