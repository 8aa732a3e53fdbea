package directives

import (
	"context"

	"hone/mutate"
	"hone/search/internal/step"
)

// repeatFinder has the writer find directives that repeat others in different words, which no count of
// shared words can. Left apart they would split their evidence, and both end up in the prompt.
type repeatFinder struct {
	CheckedAt int  `json:"checked_at"` // the pool's size when it last was
	Pending   bool `json:"pending"`
	Failures  int  `json:"failures"`
}

// repeatCheck asks which directives repeat earlier ones.
type repeatCheck listing

func (repeatCheck) Kind() string { return "repeats" }

func (s repeatCheck) Do(ctx context.Context, w step.Worker) (step.Outcome, error) {
	earlier, err := w.Editor().Repeats(ctx, s.Texts)
	return step.Outcome{Links: earlier}, step.UnlessMissing(err)
}

func (a *algorithm) nextRepeatCheck() (repeatCheck, bool) {
	s, size := &a.Repeats, len(a.Pool.Directives)
	settled := a.Editor.Reflecting == 0 && size > s.CheckedAt && size > 1
	if s.Pending || s.Failures >= repeatCheckAttempts || size < s.CheckedAt+repeatCheckEvery && !settled {
		return repeatCheck{}, false
	}
	s.CheckedAt, s.Pending = size, true
	return repeatCheck(a.Pool.listing()), true
}

func (a *algorithm) tellRepeatCheck(s repeatCheck, earlier []int) {
	a.Repeats.Pending = false
	if a.Repeats.Failures++; earlier != nil {
		a.Repeats.Failures = 0
	}
	for i, k := range earlier {
		if j := s.Indexes[i]; k != mutate.Unlinked && a.Pool.fold(j, a.Pool.current(s.Indexes[k])) {
			a.Links.fold(&a.Pool, j)
			a.space = nil
		}
	}
}
