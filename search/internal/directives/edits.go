package directives

import (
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
	sharpening operator = "sharpening"
	rewording  operator = "rewording"
	shortening operator = "shortening"
	merging    operator = "merging"
)

// directiveEdit asks the writer for directives.
type directiveEdit struct {
	Operator operator `json:"operator"`
	Parents  []int    `json:"parents"`
	// Texts are the parents' wordings or, for a reflection, the directives that Prompt lacks.
	Texts []string `json:"texts"`
	// A reflection and a sharpening also show the leader, and failures.
	Prompt string        `json:"prompt,omitempty"`
	Cases  []mutate.Case `json:"cases,omitempty"`
}

func (directiveEdit) Kind() string { return "directive edit" }

// Do gives the children and, for other wordings, the place of each one's parent in Parents.
func (e directiveEdit) Do(ctx context.Context, w step.Worker) (o step.Outcome, err error) {
	switch writer := w.Editor(); e.Operator {
	case reflection:
		o.Children, err = writer.Reflect(ctx, e.Prompt, e.Texts, e.Cases)
	case sharpening:
		o.Children, err = writer.Sharpen(ctx, e.Prompt, e.Texts[0], e.Cases)
	case rewording:
		o.Children, o.Links, err = writer.Rephrase(ctx, e.Texts)
	case shortening:
		o.Children, o.Links, err = writer.Shorten(ctx, e.Texts)
	case merging:
		o.Children = make([]mutate.Child, 1)
		o.Children[0], err = writer.Fuse(ctx, e.Texts[0], e.Texts[1])
	}
	if err != nil {
		return step.Outcome{}, step.UnlessMissing(err)
	}
	return o, nil
}

func (e directiveEdit) nominal(s *step.Search) budget.Amount {
	if e.Cases == nil {
		// The reply is about as long as what was shown, and a second call checks it.
		return s.EditCost(mutate.Length(strings.Join(e.Texts, " ")), e.Texts...).Scale(2)
	}
	shown := append(slices.Clone(e.Texts), e.Prompt)
	for _, c := range e.Cases {
		shown = append(shown, c.String())
	}
	return s.EditCost(reflectionTokens, shown...)
}

// editor decides when the writer is called, and on what.
type editor struct {
	Failures   []failedCase `json:"failures"`   // not yet reflected on
	Shortfalls []shortfall  `json:"shortfalls"` // by directive
	// Shown is what the last reflection took from Failures.
	Shown []failedCase `json:"shown"`

	Queue            []directiveEdit `json:"queue"`
	Reflecting       int             `json:"reflecting"` // calls pending
	EmptyReflections int             `json:"empty_reflections"`
	// PausedAt is how much of the allowance was used at the last reflection.
	PausedAt float64       `json:"paused_at"`
	Spent    budget.Amount `json:"spent"` // in this round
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
	n := 0
	for n < len(e.Failures) && !fillsReflection(e.Failures[:n]) {
		n++
	}
	e.Shown, e.Failures = slices.Clone(e.Failures[:n]), e.Failures[n:]
	e.Reflecting++
	edit := directiveEdit{Operator: reflection, Prompt: a.leaderPrompt(), Cases: a.show(e.Shown)}
	for _, d := range a.Pool.Directives {
		inPrompt := func(w wording) bool { return strings.Contains(edit.Prompt, w.Text) }
		if !d.Retired && !slices.ContainsFunc(d.Wordings, inPrompt) {
			edit.Texts = append(edit.Texts, d.Wordings[0].Text)
		}
	}
	return edit
}

func fillsReflection(cases []failedCase) bool {
	return len(cases) >= casesShown || sizeOf(cases) >= failuresShown
}

func (a *algorithm) leaderPrompt() string { return a.search.Candidate(a.Review.Leader).Prompt }

func (a *algorithm) reflectionIsDue() bool {
	e := &a.Editor
	resumed := e.EmptyReflections < maxEmptyReflections || e.Reflecting == 0 && a.search.Used() > 2*e.PausedAt+0.1
	// A pool too small to vary, or examples with few criteria, cannot wait for a full batch.
	enough := fillsReflection(e.Failures) ||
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
	for i, child := range o.Children {
		if j, _ := a.Pool.find(child.Text); j != none && child.Rejected == "" {
			child.Rejected = mutate.Duplicate
		}
		if !s.Admit(child) {
			continue
		}
		parent := none
		if o.Links != nil {
			parent = edit.Parents[o.Links[i]]
		} else if edit.Operator == sharpening && isSharper(child, o.Children, edit.Texts[0]) {
			parent = edit.Parents[0]
		}
		usable = a.adopt(edit, child, parent) || usable
	}
	// A writer may decline to edit a directive, and several seeds are worth recombining even if it adds none.
	declined := edit.Operator != reflection || len(o.Children) == 0 ||
		len(o.Children) == 1 && o.Children[0].Rejected == mutate.Empty && len(s.Seeds) > 1
	if usable || !declined {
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
		e.Failures = slices.Clone(e.Shown)
	}
}
