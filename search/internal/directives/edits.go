package directives

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"hone/budget"
	"hone/mutate"
	"hone/search/internal/step"
)

// operator is something that the writer does to the pool.
type operator string

const (
	reflection operator = "reflection"
	rewording  operator = "rewording"
	shortening operator = "shortening"
	merging    operator = "merging"
)

// directiveEdit asks the writer for directives.
type directiveEdit struct {
	Operator operator `json:"operator"`
	Parents  []int    `json:"parents"`
	// Texts are the parents' wordings or, for a reflection, all the pool's.
	Texts    []string `json:"texts"`
	Failures []string `json:"failures"`
}

func (directiveEdit) Kind() string { return "directive edit" }

func (e directiveEdit) Do(ctx context.Context, w step.Worker) (step.Outcome, error) {
	var children []mutate.Child
	var err error
	switch e.Operator {
	case reflection:
		children, err = w.Editor().Reflect(ctx, e.Texts, e.Failures)
	case rewording:
		children, err = w.Editor().Rephrase(ctx, e.Texts[0])
	case shortening:
		children, err = w.Editor().Shorten(ctx, e.Texts)
	case merging:
		children, err = w.Editor().Fuse(ctx, e.Texts[0], e.Texts[1])
	}
	return step.Outcome{Children: children}, step.UnlessMissing(err)
}

func (e directiveEdit) nominal(s *step.Search) budget.Amount {
	replyTokens := 150
	if e.Operator == shortening {
		replyTokens = mutate.Length(strings.Join(e.Texts, " "))
	}
	return s.EditCost(replyTokens, slices.Concat(e.Texts, e.Failures)...)
}

// editor decides when the writer is called, and on what.
type editor struct {
	Failures         []string        `json:"failures"` // not yet shown
	Queue            []directiveEdit `json:"queue"`
	Reflecting       int             `json:"reflecting"` // calls pending
	EmptyReflections int             `json:"empty_reflections"`
	// PausedAt is how much of the allowance was used at the last reflection.
	PausedAt float64       `json:"paused_at"`
	Spent    budget.Amount `json:"spent"` // in this round
}

// noteFailures keeps, for reflection, the criteria that an answer failed and that no directive is linked to.
func (a *algorithm) noteFailures(example int, scores []step.Score) {
	e := &a.Editor
	rubric, weights := a.search.Training[example].Rubric, a.rubrics().weights[example]
	for i, weight := range weights {
		failed := func(m step.Score) bool { return len(m.Credit) > i && (m.Credit[i] > 0.5) != (weight > 0) }
		linked := a.Links.of(a.rubrics(), example, i) != mutate.Unlinked
		if weight == 0 || linked || !slices.ContainsFunc(scores, failed) {
			continue
		}
		kind := "Not done: "
		if weight < 0 {
			kind = "Fault: "
		}
		e.note(kind + mutate.Excerpt(rubric[i].Text, failureLength))
	}
	worst := slices.MinFunc(scores, func(x, y step.Score) int { return cmp.Compare(x.Value, y.Value) })
	if worst.Remark != "" {
		e.note(worst.Remark)
	}
}

func (e *editor) note(failure string) {
	if !slices.Contains(e.Failures, failure) {
		e.Failures = append(e.Failures[max(0, len(e.Failures)-8*failuresShown):], failure)
	}
}

// nextEdit returns the edit that is due, if any.
func (a *algorithm) nextEdit() (directiveEdit, bool) {
	s, e := a.search, &a.Editor
	if a.writerInDoubt() && len(e.Failures) > 0 {
		if e.Reflecting > 0 {
			return directiveEdit{}, false
		}
		return a.reflect(), true
	}
	spent := s.Spending.Share(e.Spent) / max(s.Allowance()-s.Spending.Share(s.Round.From), step.Tolerance)
	switch {
	case s.Used() > lastEdit || spent > 2*editShare:
		return directiveEdit{}, false
	case len(e.Queue) > 0:
		next := e.Queue[0]
		e.Queue = e.Queue[1:]
		return next, true
	case spent > editShare && e.Spent.Calls > 1 || !a.reflectionIsDue():
		return directiveEdit{}, false
	}
	return a.reflect(), true
}

// writerInDoubt reports whether the writer has been tried and has made nothing usable. It is then asked
// again while the trials wait, so that a search which cannot learn has spent little when it stops.
func (a *algorithm) writerInDoubt() bool {
	s := a.search
	return !s.WriterUsable && s.Round.UnusableEdits > 0 && a.Editor.EmptyReflections < maxRetriedReflections
}

// reflect returns a reflection on a sample of the failures.
func (a *algorithm) reflect() directiveEdit {
	e := &a.Editor
	a.search.Rand.Shuffle(len(e.Failures), func(i, j int) {
		e.Failures[i], e.Failures[j] = e.Failures[j], e.Failures[i]
	})
	shown := slices.Clone(e.Failures[:min(failuresShown, len(e.Failures))])
	e.Failures = e.Failures[len(shown):]
	e.Reflecting++
	return directiveEdit{Operator: reflection, Texts: a.Pool.listing().Texts, Failures: shown}
}

func (a *algorithm) reflectionIsDue() bool {
	e := &a.Editor
	resumed := e.EmptyReflections < maxEmptyReflections || e.Reflecting == 0 && a.search.Used() > 2*e.PausedAt+0.1
	// A pool too small to vary, or examples with few criteria, cannot wait for a full batch.
	enough := len(e.Failures) >= failuresShown ||
		len(e.Failures) > 0 && e.Reflecting == 0 && (len(a.Pool.Directives) < 4 || a.search.Told%16 == 0)
	// Reflections side by side find the same things, which a large budget can afford for the sake of an early pool.
	parallel := 1 + int(math.Log2(1+float64(a.Planned)/100)/2)
	return resumed && enough && e.Reflecting < parallel && a.poolHasRoom()
}

// poolHasRoom reports whether the round can hope to tell apart more directives than it has.
func (a *algorithm) poolHasRoom() bool {
	p := &a.Pool
	return len(p.Directives) < poolSize &&
		len(p.listing().Indexes) < len(p.Seeds[p.Frame].Choice)+seedsRoom/2+a.Planned/10
}

func (a *algorithm) tellEdit(edit directiveEdit, o step.Outcome) {
	s, e, size, usable := a.search, &a.Editor, len(a.Pool.Directives), false
	for _, child := range o.Children {
		if j, _ := a.Pool.find(child.Text); j != none && child.Rejected == "" {
			child.Rejected = mutate.Duplicate
		}
		if s.Admit(child) && (len(a.Pool.Directives) == poolSize || a.adopt(edit, child.Text)) {
			usable = true
		}
	}
	// Several seeds are worth recombining even when the writer has nothing to add.
	declined := len(o.Children) == 1 && o.Children[0].Rejected == mutate.Empty && len(s.Seeds) > 1
	if len(o.Children) > 0 && !declined {
		s.NoteEdit(usable)
	}
	a.space = nil
	if edit.Operator != reflection {
		return
	}
	e.Reflecting--
	if e.EmptyReflections++; len(a.Pool.Directives) > size {
		e.EmptyReflections = 0
	}
	e.PausedAt = s.Used()
	if a.writerInDoubt() && len(e.Failures) == 0 {
		e.Failures = slices.Clone(edit.Failures)
	}
}
