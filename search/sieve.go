package search

import (
	"context"

	"hone/mutate"
)

const (
	// The pool is sifted again when it has gained this many directives.
	siftEvery = 3
	// The writer is not asked again after it has failed its test this often in a row.
	siftAttempts = 2
)

// sieve has the writer find directives that repeat others in different words, which no count of
// shared words can. Left apart they would split their evidence, and both end up in the prompt.
type sieve struct {
	Sifted   int // the pool's size when it last was
	Pending  bool
	Failures int
}

// sifting asks which directives repeat earlier ones.
type sifting listing

func (s sifting) do(ctx context.Context, w worker) (outcome, error) {
	earlier, err := w.writer().Repeats(ctx, s.Texts)
	return outcome{Links: earlier}, unlessMissing(err)
}

func (a *directives) nextSifting() (sifting, bool) {
	s, size := &a.Sieve, len(a.Pool.Directives)
	settled := a.Editor.Reflecting == 0 && size > s.Sifted && size > 1
	if s.Pending || s.Failures >= siftAttempts || size < s.Sifted+siftEvery && !settled {
		return sifting{}, false
	}
	s.Sifted, s.Pending = size, true
	return sifting(a.Pool.listing()), true
}

func (a *directives) tellSifting(s sifting, earlier []int) {
	a.Sieve.Pending = false
	if a.Sieve.Failures++; earlier != nil {
		a.Sieve.Failures = 0
	}
	for i, k := range earlier {
		if j := s.Indexes[i]; k != mutate.Unlinked && a.Pool.fold(j, a.Pool.current(s.Indexes[k])) {
			a.Links.fold(&a.Pool, j)
			a.space = nil
		}
	}
}
