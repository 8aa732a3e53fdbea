package directives

import (
	"context"
	"slices"
	"strings"

	"hone/mutate"
	"hone/search/internal/step"
)

// The writer finds the directives that repeat others in different words, which would split their evidence,
// and those that contradict others or the user's text. No prompt has both of either pair.

// poolChecks schedules the two checks.
type poolChecks struct {
	Repeats   checkState `json:"repeats"`
	Opposites checkState `json:"opposites"`
	Pending   bool       `json:"pending"`
}

type checkState struct {
	CheckedAt int `json:"checked_at"` // the pool's size when it last was
	Failures  int `json:"failures"`   // of the writer's test, in a row
}

// due reports whether a pool of this size needs the check. One that has settled waits for no more.
func (c *checkState) due(size int, settled bool) bool {
	return c.Failures < poolCheckAttempts && (size >= c.CheckedAt+poolCheckEvery || settled && size > c.CheckedAt)
}

func (c *checkState) note(believed bool) {
	if c.Failures++; believed {
		c.Failures = 0
	} else {
		c.CheckedAt-- // so that it is asked again
	}
}

// repeatCheck asks which directives repeat earlier ones or, with Opposites set, which contradict others or Base.
type repeatCheck struct {
	listing
	Opposites bool   `json:"opposites,omitempty"`
	Base      string `json:"base,omitempty"`
}

func (repeatCheck) Kind() string { return "repeats" }

func (c repeatCheck) Do(ctx context.Context, w step.Worker) (step.Outcome, error) {
	writer := w.Editor()
	writer.Base = c.Base
	check := writer.Repeats
	if c.Opposites {
		check = writer.Opposites
	}
	others, err := check(ctx, c.Texts)
	return step.Outcome{Links: others}, step.UnlessMissing(err)
}

func (a *algorithm) nextRepeatCheck() (repeatCheck, bool) {
	c, size, settled := &a.Repeats, len(a.Pool.Directives), a.Editor.Reflecting == 0
	if c.Pending {
		return repeatCheck{}, false
	}
	if size > 1 && c.Repeats.due(size, settled) {
		c.Repeats.CheckedAt, c.Pending = size, true
		return repeatCheck{listing: a.Pool.listing()}, true
	}
	// A sharper wording asks for more than the first, so it can contradict what the first does not.
	for _, d := range a.Pool.Directives {
		size += len(d.sharpened())
	}
	if !c.Opposites.due(size, settled) {
		return repeatCheck{}, false
	}
	check := a.oppositesCheck()
	c.Opposites.CheckedAt, c.Pending = size, len(check.Texts) > 1 || len(check.Texts) == 1 && check.Base != ""
	return check, c.Pending
}

// oppositesCheck shows the user's prompt whole, since a sentence taken out of it may lose its sense.
func (a *algorithm) oppositesCheck() repeatCheck {
	check := repeatCheck{Opposites: true, Base: strings.Join(a.search.Pinned, "\n\n")}
	if a.Pool.keepsFrame() {
		check.Base = a.search.Seeds[a.Pool.Frame].Text
	}
	for j, d := range a.Pool.Directives {
		if d.Retired || d.Role || d.Contradicts || a.isUsers(j) {
			continue
		}
		for _, text := range append(d.sharpened(), d.Wordings[0].Text) {
			check.Indexes, check.Texts = append(check.Indexes, j), append(check.Texts, text)
		}
	}
	return check
}

func (d directive) sharpened() (texts []string) {
	for _, w := range d.Wordings[1:] {
		if w.Origin == string(sharpening) {
			texts = append(texts, w.Text)
		}
	}
	return texts
}

func (a *algorithm) tellRepeatCheck(check repeatCheck, others []int) {
	state, p := &a.Repeats.Repeats, &a.Pool
	if check.Opposites {
		state = &a.Repeats.Opposites
	}
	state.note(others != nil)
	a.Repeats.Pending, a.space = false, nil
	for i, other := range others {
		if other == mutate.Unlinked {
			continue
		}
		switch j, k := check.Indexes[i], p.current(check.Indexes[other]); {
		case check.Opposites && other == i:
			p.Directives[k].Contradicts = true
		case !check.Opposites && p.fold(j, k):
			a.Links.fold(p, j)
		case !a.isUsers(j) || !a.isUsers(k):
			p.keepApart(p.current(j), k)
		}
	}
}

// keepApart has two directives exclude each other, unless they are one or already do.
func (p *pool) keepApart(j, k int) {
	if j != k && !slices.Contains(p.Directives[j].Excludes, k) {
		p.exclude(j, k)
	}
}
