package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"hone/budget"
	"hone/mutate"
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
	fruitlessRun = 2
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
	Operator operator
	Parents  []int
	// Texts are the parents' wordings or, for a reflection, all the pool's.
	Texts, Failures []string
}

func (e directiveEdit) do(ctx context.Context, w worker) (outcome, error) {
	var children []mutate.Child
	var err error
	switch e.Operator {
	case reflection:
		children, err = w.writer().Reflect(ctx, e.Texts, e.Failures)
	case rewording:
		children, err = w.writer().Rephrase(ctx, e.Texts[0])
	case shortening:
		children, err = w.writer().Shorten(ctx, e.Texts)
	case merging:
		children, err = w.writer().Fuse(ctx, e.Texts[0], e.Texts[1])
	}
	return outcome{Children: children}, unlessMissing(err)
}

func (e directiveEdit) nominal(c *core) budget.Amount {
	replyTokens := 150
	if e.Operator == shortening {
		replyTokens = mutate.Length(strings.Join(e.Texts, " "))
	}
	return c.edit(replyTokens, slices.Concat(e.Texts, e.Failures)...)
}

// editor decides when the writer is called, and on what.
type editor struct {
	Failures   []string // not yet shown
	Queue      []directiveEdit
	Reflecting int // calls pending
	Fruitless  int
	// RestedAt is the progress at which reflection last ran dry.
	RestedAt float64
	Spent    budget.Amount // in this round
}

// noteFailures keeps, for reflection, the criteria that an answer failed and that no directive is linked to.
func (a *directives) noteFailures(c *core, example int, marks []mark) {
	e := &a.Editor
	rubric, weights := c.training[example].Rubric, a.rubrics(c).weights[example]
	for i, weight := range weights {
		failed := func(m mark) bool { return len(m.Credit) > i && (m.Credit[i] > 0.5) != (weight > 0) }
		if weight == 0 || !slices.ContainsFunc(marks, failed) || a.Links.of(a.rubrics(c), example, i) != mutate.Unlinked {
			continue
		}
		kind := "Not done: "
		if weight < 0 {
			kind = "Fault: "
		}
		e.note(kind + mutate.Excerpt(rubric[i].Text, failureLength))
	}
	if worst := slices.MinFunc(marks, func(x, y mark) int { return cmp.Compare(x.Value, y.Value) }); worst.Remark != "" {
		e.note(worst.Remark)
	}
}

func (e *editor) note(failure string) {
	if !slices.Contains(e.Failures, failure) {
		e.Failures = append(e.Failures[max(0, len(e.Failures)-8*failuresShown):], failure)
	}
}

// nextEdit returns the edit that is due, if any.
func (a *directives) nextEdit(c *core, progress float64) (directiveEdit, bool) {
	e := &a.Editor
	spent := c.Purse.share(e.Spent) / max(c.allowance()-c.Purse.share(c.Round.From), tolerance)
	if progress > lastEdit || spent > 2*editShare {
		return directiveEdit{}, false
	}
	if len(e.Queue) > 0 {
		next := e.Queue[0]
		e.Queue = e.Queue[1:]
		return next, true
	}
	if spent > editShare && e.Spent.Calls > 1 || !a.reflectionIsDue(c, progress) {
		return directiveEdit{}, false
	}
	c.rng.Shuffle(len(e.Failures), func(i, j int) { e.Failures[i], e.Failures[j] = e.Failures[j], e.Failures[i] })
	n := min(failuresShown, len(e.Failures))
	shown := slices.Clone(e.Failures[:n])
	e.Failures = e.Failures[n:]
	e.Reflecting++
	return directiveEdit{Operator: reflection, Texts: a.Pool.listing().Texts, Failures: shown}, true
}

func (a *directives) reflectionIsDue(c *core, progress float64) bool {
	e := &a.Editor
	rested := e.Fruitless < fruitlessRun || e.Reflecting == 0 && progress > 2*e.RestedAt+0.1
	// A pool too small to vary, or examples with few criteria, cannot wait for a full batch.
	enough := len(e.Failures) >= failuresShown || len(e.Failures) > 0 && e.Reflecting == 0 && (len(a.Pool.Directives) < 4 || c.Told%16 == 0)
	// Reflections side by side find the same things, which a large budget can afford for the sake of an early pool.
	parallel := 1 + int(math.Log2(1+float64(a.Planned)/100)/2)
	return rested && enough && e.Reflecting < parallel && a.poolHasRoom()
}

// poolHasRoom reports whether the round can hope to tell apart more directives than it has.
func (a *directives) poolHasRoom() bool {
	return len(a.Pool.Directives) < poolSize && len(a.Pool.listing().Indexes) < len(a.Pool.Seeds[a.Pool.Frame])+seedsRoom/2+a.Planned/10
}

func (a *directives) tellEdit(c *core, edit directiveEdit, o outcome) {
	e, size := &a.Editor, len(a.Pool.Directives)
	for _, child := range o.Children {
		if j, _ := a.Pool.find(child.Text); j >= 0 && child.Rejected == "" {
			child.Rejected = mutate.Duplicate
		}
		if c.admit(child) && len(a.Pool.Directives) < poolSize {
			a.adopt(c, edit, child.Text)
		}
	}
	a.space = nil
	if edit.Operator != reflection {
		return
	}
	e.Reflecting--
	if e.Fruitless++; len(a.Pool.Directives) > size {
		e.Fruitless = 0
	}
	e.RestedAt = c.progress()
}
