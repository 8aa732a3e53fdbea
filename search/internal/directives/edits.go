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

const (
	failuresShown = 24
	// Reflection ends when edits have taken editShare of a round's allowance, and the cheaper edits at twice that.
	editShare = 0.04
	// Reflection pauses after this many calls in a row that add nothing.
	maxEmptyReflections = 2
	// No edit is made after this much of the round, since it could not be tested.
	lastEdit = 0.7
	// A directive is worth rewording when it adds more than this over the square root of the evaluations planned,
	// since only then can its wordings be told apart.
	worthRewording = 0.2
)

const (
	failureLength = 280 // characters
	// Two directives overlap when they are this similar.
	overlapSimilarity  = 0.4
	rewordingAttempts  = 6
	shorteningAttempts = 6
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
	// PausedAt is the progress at which reflection last ran dry.
	PausedAt float64       `json:"paused_at"`
	Spent    budget.Amount `json:"spent"` // in this round
}

// noteFailures keeps, for reflection, the criteria that an answer failed and that no directive is linked to.
func (a *algorithm) noteFailures(example int, scores []step.Score) {
	e := &a.Editor
	rubric, weights := a.search.Training[example].Rubric, a.rubrics().weights[example]
	for i, weight := range weights {
		failed := func(m step.Score) bool { return len(m.Credit) > i && (m.Credit[i] > 0.5) != (weight > 0) }
		if weight == 0 || !slices.ContainsFunc(scores, failed) || a.Links.of(a.rubrics(), example, i) != mutate.Unlinked {
			continue
		}
		kind := "Not done: "
		if weight < 0 {
			kind = "Fault: "
		}
		e.note(kind + mutate.Excerpt(rubric[i].Text, failureLength))
	}
	if worst := slices.MinFunc(scores, func(x, y step.Score) int { return cmp.Compare(x.Value, y.Value) }); worst.Remark != "" {
		e.note(worst.Remark)
	}
}

func (e *editor) note(failure string) {
	if !slices.Contains(e.Failures, failure) {
		e.Failures = append(e.Failures[max(0, len(e.Failures)-8*failuresShown):], failure)
	}
}

// nextEdit returns the edit that is due, if any.
func (a *algorithm) nextEdit(progress float64) (directiveEdit, bool) {
	e := &a.Editor
	spent := a.search.Spending.Share(e.Spent) / max(a.search.Allowance()-a.search.Spending.Share(a.search.Round.From), step.Tolerance)
	if progress > lastEdit || spent > 2*editShare {
		return directiveEdit{}, false
	}
	if len(e.Queue) > 0 {
		next := e.Queue[0]
		e.Queue = e.Queue[1:]
		return next, true
	}
	if spent > editShare && e.Spent.Calls > 1 || !a.reflectionIsDue(progress) {
		return directiveEdit{}, false
	}
	a.search.Rand.Shuffle(len(e.Failures), func(i, j int) { e.Failures[i], e.Failures[j] = e.Failures[j], e.Failures[i] })
	n := min(failuresShown, len(e.Failures))
	shown := slices.Clone(e.Failures[:n])
	e.Failures = e.Failures[n:]
	e.Reflecting++
	return directiveEdit{Operator: reflection, Texts: a.Pool.listing().Texts, Failures: shown}, true
}

func (a *algorithm) reflectionIsDue(progress float64) bool {
	e := &a.Editor
	rested := e.EmptyReflections < maxEmptyReflections || e.Reflecting == 0 && progress > 2*e.PausedAt+0.1
	// A pool too small to vary, or examples with few criteria, cannot wait for a full batch.
	enough := len(e.Failures) >= failuresShown || len(e.Failures) > 0 && e.Reflecting == 0 && (len(a.Pool.Directives) < 4 || a.search.Told%16 == 0)
	// Reflections side by side find the same things, which a large budget can afford for the sake of an early pool.
	parallel := 1 + int(math.Log2(1+float64(a.Planned)/100)/2)
	return rested && enough && e.Reflecting < parallel && a.poolHasRoom()
}

// poolHasRoom reports whether the round can hope to tell apart more directives than it has.
func (a *algorithm) poolHasRoom() bool {
	return len(a.Pool.Directives) < poolSize && len(a.Pool.listing().Indexes) < len(a.Pool.Seeds[a.Pool.Frame])+seedsRoom/2+a.Planned/10
}

func (a *algorithm) tellEdit(edit directiveEdit, o step.Outcome) {
	e, size := &a.Editor, len(a.Pool.Directives)
	for _, child := range o.Children {
		if j, _ := a.Pool.find(child.Text); j >= 0 && child.Rejected == "" {
			child.Rejected = mutate.Duplicate
		}
		if a.search.Admit(child) && len(a.Pool.Directives) < poolSize {
			a.adopt(edit, child.Text)
		}
	}
	a.space = nil
	if edit.Operator != reflection {
		return
	}
	e.Reflecting--
	if e.EmptyReflections++; len(a.Pool.Directives) > size {
		e.EmptyReflections = 0
	}
	e.PausedAt = a.search.Used()
}
