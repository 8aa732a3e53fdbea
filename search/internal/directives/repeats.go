package directives

import (
	"context"
	"slices"
	"strings"

	"hone/budget"
	"hone/mutate"
	"hone/search/internal/step"
)

// The writer finds the directives that repeat others in different words, which would split their evidence,
// and those that contradict others or the user's text. No prompt has both of either pair.

// poolChecks schedules the two checks. Neither waits for the other, which a growing pool would keep due.
type poolChecks struct {
	Repeats   checkState `json:"repeats"`
	Opposites checkState `json:"opposites"`
	// Contenders were found at the review after ReviewedAt evaluations.
	Contenders []int `json:"contenders"`
	ReviewedAt int   `json:"reviewed_at"`
}

type checkState struct {
	CheckedAt int  `json:"checked_at"` // the pool's size when it last was
	Pending   bool `json:"pending"`
	// Believed counts the writer's replies that passed their test, and Failures those in a row that did not.
	Believed int `json:"believed"`
	Failures int `json:"failures"`
	// Vetted lists the directives that have been in a check of the contenders alone.
	Vetted []int `json:"vetted"`
}

// next returns the part of a listing that is due for the check, if any. That is all of it when the pool has
// grown, and otherwise the contenders if one is new: a pair that was missed in a long list shows in a short one.
func (c *checkState) next(all listing, size int, settled bool, contenders []int) (due listing) {
	isNew := func(j int) bool { return !slices.Contains(c.Vetted, j) }
	switch {
	case c.Pending, c.Failures >= poolCheckAttempts+min(c.Believed, poolCheckAttempts):
	case size >= c.CheckedAt+poolCheckEvery || settled && size > c.CheckedAt:
		c.CheckedAt = size
		return all
	case c.Believed > 0 && slices.ContainsFunc(contenders, isNew):
		c.Vetted = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Vetted, contenders))))
		for i, j := range all.Indexes {
			if slices.Contains(contenders, j) {
				due.Indexes, due.Texts = append(due.Indexes, j), append(due.Texts, all.Texts[i])
			}
		}
	}
	return due
}

func (c *checkState) note(believed bool) {
	if believed {
		c.Believed, c.Failures = c.Believed+1, 0
	} else {
		c.Failures, c.CheckedAt = c.Failures+1, c.CheckedAt-1 // so that it is asked again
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

func (c repeatCheck) nominal(s *step.Search) budget.Amount {
	const tokensPerNumber = 4
	return s.EditCost(tokensPerNumber*len(c.Texts), append(slices.Clip(c.Texts), c.Base)...)
}

func (a *algorithm) nextRepeatCheck() (repeatCheck, bool) {
	c, size, settled := &a.Repeats, len(a.Pool.Directives), a.Editor.Reflecting == 0
	contenders := a.contenders()
	if due := c.Repeats.next(a.Pool.listing(), size, settled, contenders); len(due.Texts) > 1 {
		c.Repeats.Pending = true
		return repeatCheck{listing: due}, true
	}
	// A sharper wording asks for more than the first, so it can contradict what the first does not.
	for _, d := range a.Pool.Directives {
		size += len(d.sharpened())
	}
	check := a.oppositesCheck()
	check.listing = c.Opposites.next(check.listing, size, settled, contenders)
	due := len(check.Texts) > 1 || len(check.Texts) == 1 && check.Base != ""
	c.Opposites.Pending = c.Opposites.Pending || due
	return check, due
}

// contenders returns the directives that may end in the winner, as of the last review. Early on it returns none.
func (a *algorithm) contenders() (found []int) {
	c, evaluations := &a.Repeats, a.Review.Evaluations
	if evaluations == c.ReviewedAt || evaluations < leastEvidence && a.search.Used() < vetFrom {
		return c.Contenders
	}
	for j, chance := range a.Design.Chance {
		if chance > contenderChance && !a.Pool.Directives[j].Retired {
			found = append(found, j)
		}
	}
	c.ReviewedAt, c.Contenders = evaluations, found
	return found
}

// oppositesCheck shows the user's prompt whole, since a sentence taken out of it may lose its sense.
func (a *algorithm) oppositesCheck() repeatCheck {
	check := repeatCheck{Opposites: true, Base: strings.Join(a.search.Pinned, "\n\n")}
	if a.Pool.keepsFrame() {
		check.Base = a.search.Seeds[a.Pool.Frame].Text
	}
	for j, d := range a.Pool.Directives {
		if d.Retired || d.Contradicts || a.isUsers(j) {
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
	state.Pending, a.space = false, nil
	for i, other := range others {
		if other == mutate.Unlinked {
			continue
		}
		switch j, k := check.Indexes[i], p.current(check.Indexes[other]); {
		case check.Opposites && other == i:
			p.Directives[j].Contradicts = true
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
