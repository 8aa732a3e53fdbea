package directives

import (
	"math"

	"hone/mutate"
	"hone/search/internal/directives/effects"
)

// adopt puts a child in the pool. Writers stray, so a child is taken for what was asked only if it resembles its parents.
func (a *algorithm) adopt(edit directiveEdit, text string) {
	const resemblance = 0.25
	origin, parent, closest, resembled := string(edit.Operator), -1, resemblance, 0
	for i, j := range edit.Parents {
		similarity := mutate.Similarity(text, edit.Texts[i])
		if similarity >= resemblance {
			resembled++
		}
		if similarity >= closest {
			parent, closest = j, similarity
		}
	}
	switch {
	case edit.Operator == merging && resembled == len(edit.Parents):
		j := a.Pool.add(text, origin, appended)
		a.Pool.exclude(j, edit.Parents[0])
		a.Pool.exclude(j, edit.Parents[1])
	case edit.Operator == shortening && (parent < 0 || mutate.Length(text) >= a.Pool.Directives[parent].shortest().Words):
		a.search.Admit(mutate.Child{Rejected: mutate.Duplicate})
	default:
		if _, w := a.Pool.propose(text, origin, parent); w == 0 {
			a.search.Admit(mutate.Child{Rejected: mutate.Duplicate})
		}
	}
}

// queueEdits asks for other wordings of the leader's directives that matter, and for overlapping ones to be merged.
func (a *algorithm) queueEdits(belief effects.Belief, space effects.Space, leader effects.Choice) {
	queue := func(op operator, attempts int, parents ...int) {
		edit := directiveEdit{Operator: op, Parents: parents}
		for _, j := range parents {
			d := a.Pool.Directives[j]
			if count(d.Edits, op) >= attempts {
				return
			}
			edit.Texts = append(edit.Texts, d.Wordings[leader[j]-1].Text)
		}
		for _, j := range parents {
			a.Pool.Directives[j].Edits = append(a.Pool.Directives[j].Edits, op)
		}
		a.Editor.Queue = append(a.Editor.Queue, edit)
	}
	for j, w := range leader {
		if w == 0 || a.Pool.Directives[j].Role {
			continue
		}
		d, effect := a.Pool.Directives[j], belief.Effect(space, leader, j, w)
		// The user's own sentences stay in their words unless they matter a good deal.
		matters := (effect-space.Directives[j].KeepBonus)*math.Sqrt(float64(a.Planned)) > worthRewording
		for missing := effects.MaxWordings - 1 - len(d.Wordings); matters && missing > 0; missing -= 2 {
			queue(rewording, rewordingAttempts, j)
		}
		for k := range j {
			other := a.Pool.Directives[k]
			if leader.Has(k) && d.Place == appended && other.Place == appended &&
				mutate.Similarity(d.Wordings[0].Text, other.Wordings[0].Text) >= overlapSimilarity {
				queue(merging, 1, k, j)
			}
		}
	}
}

// queueShortening asks, in one call, for the directives that may be kept in fewer words.
// Every word dilutes the others, so this pays even where wordings cannot be told apart.
func (a *algorithm) queueShortening(space effects.Space) {
	const contender = 0.25
	edit := directiveEdit{Operator: shortening}
	for j, chance := range a.Design.Chance {
		d := &a.Pool.Directives[j]
		if chance > contender && !d.Retired && !d.Role && space.Directives[j].KeepBonus == 0 &&
			len(d.Wordings) < effects.MaxWordings && count(d.Edits, shortening) < shorteningAttempts {
			edit.Parents, edit.Texts, d.Edits = append(edit.Parents, j), append(edit.Texts, d.shortest().Text), append(d.Edits, shortening)
		}
	}
	if edit.Parents != nil {
		a.Editor.Queue = append(a.Editor.Queue, edit)
	}
}

func count[T comparable](items []T, item T) (n int) {
	for _, other := range items {
		if other == item {
			n++
		}
	}
	return n
}
