package directives

import (
	"math"

	"hone/mutate"
	"hone/search/internal/directives/effects"
)

// adopt puts a child in the pool, and reports whether it added anything.
// Writers stray, so a child is taken for what was asked only if it resembles its parents.
func (a *algorithm) adopt(edit directiveEdit, text string) bool {
	origin, parent, closest, resembled := string(edit.Operator), none, childSimilarity, 0
	for i, j := range edit.Parents {
		similarity := mutate.Similarity(text, edit.Texts[i])
		if similarity >= childSimilarity {
			resembled++
		}
		if similarity >= closest {
			parent, closest = j, similarity
		}
	}
	shorter := parent != none && mutate.Length(text) < a.Pool.Directives[parent].shortest().Words
	switch {
	case edit.Operator == merging && resembled == len(edit.Parents):
		j := a.Pool.add(text, origin)
		a.Pool.exclude(j, edit.Parents[0])
		a.Pool.exclude(j, edit.Parents[1])
		return true
	case edit.Operator != shortening || shorter:
		if _, w := a.Pool.propose(text, origin, parent); w > 0 {
			return true
		}
	}
	return a.search.Admit(mutate.Child{Rejected: mutate.Duplicate})
}

// isUsers reports whether directive j is a sentence of the one prompt that every leader is built on.
func (a *algorithm) isUsers(j int) bool { return a.Pool.keepsFrame() && a.Pool.Directives[j].InFrame }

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
		if w == 0 || a.Pool.Directives[j].Role || a.isUsers(j) && !a.search.EditAny {
			continue
		}
		d, effect := a.Pool.Directives[j], belief.Effect(space, leader, j, w)
		matters := effect*math.Sqrt(float64(a.Planned)) > worthRewording
		for missing := effects.MaxWordings - 1 - len(d.Wordings); matters && missing > 0; missing -= 2 {
			queue(rewording, rewordingAttempts, j)
		}
		for k := range j {
			other := a.Pool.Directives[k]
			if leader.Has(k) && !d.InFrame && !other.InFrame && !other.Role &&
				mutate.Similarity(d.Wordings[0].Text, other.Wordings[0].Text) >= overlapSimilarity {
				queue(merging, 1, k, j)
			}
		}
	}
}

// queueShortening asks, in one call, for the directives that may be kept in fewer words.
// Every word dilutes the others, so this pays even where wordings cannot be told apart.
func (a *algorithm) queueShortening() {
	edit := directiveEdit{Operator: shortening}
	for j, chance := range a.Design.Chance {
		d := &a.Pool.Directives[j]
		if chance > worthShortening && !d.Retired && !d.Barred && !d.Role && !a.isUsers(j) &&
			len(d.Wordings) < effects.MaxWordings && count(d.Edits, shortening) < shorteningAttempts {
			edit.Parents, edit.Texts = append(edit.Parents, j), append(edit.Texts, d.shortest().Text)
			d.Edits = append(d.Edits, shortening)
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
