package directives

import (
	"cmp"
	"math"
	"slices"

	"hone/mutate"
	"hone/search/internal/directives/effects"
)

// adopt puts a child in the pool, and reports whether it was of use. Another wording of a parent stays with it.
func (a *algorithm) adopt(edit directiveEdit, child mutate.Child, parent int) bool {
	p, origin := &a.Pool, string(edit.Operator)
	var w uint8
	switch {
	case parent != none:
		w = p.Directives[p.current(parent)].add(newWording(child.Text, origin))
	case len(p.Directives) == poolSize:
		return true
	case edit.Operator == merging:
		j := p.add(child.Text, origin)
		for _, parent := range edit.Parents {
			p.succeed(j, p.current(parent))
		}
		return true
	default:
		var j int
		j, w = p.propose(child.Text, origin)
		s := a.Editor.shortfall(j)
		s.Failure = cmp.Or(s.Failure, child.Failure)
	}
	return w > 0 || a.search.Admit(mutate.Child{Rejected: mutate.Duplicate})
}

// isSharper tells the sharper wording from the new directives of the same reply, which should name their failures.
// Where several name none, shared words decide.
func isSharper(child mutate.Child, reply []mutate.Child, parent string) bool {
	unnamed := 0
	for _, other := range reply {
		if other.Failure == "" && other.Rejected == "" {
			unnamed++
		}
	}
	return child.Failure == "" && (unnamed == 1 || mutate.Similarity(child.Text, parent) >= childSimilarity)
}

// succeed keeps the merged directive j apart from a parent, and from all that the parent is kept apart from.
func (p *pool) succeed(j, parent int) {
	for _, k := range append(slices.Clone(p.Directives[parent].Excludes), parent) {
		p.keepApart(j, k)
	}
}

// isUsers reports whether directive j is a sentence of the one prompt that every leader is built on.
func (a *algorithm) isUsers(j int) bool { return a.Pool.keepsFrame() && a.Pool.Directives[j].InFrame }

// mayReword reports whether another wording of directive j could stand in a leader.
func (a *algorithm) mayReword(j int) bool {
	d := a.Pool.Directives[j]
	return !d.Role && !d.Fixed && !d.Retired && !d.Barred && !d.Contradicts && (!a.isUsers(j) || a.search.EditAny)
}

// mayEdit reports whether directive j has room for another wording, and has had an edit fewer times than this.
func (a *algorithm) mayEdit(j int, op operator, attempts int) bool {
	d := a.Pool.Directives[j]
	return a.mayReword(j) && len(d.Wordings) < effects.MaxWordings && count(d.Edits, op) < attempts
}

// queue adds an edit, unless it has no parent.
func (a *algorithm) queue(edit directiveEdit) {
	for _, j := range edit.Parents {
		a.Pool.Directives[j].Edits = append(a.Pool.Directives[j].Edits, edit.Operator)
	}
	if len(edit.Parents) > 0 {
		a.Editor.Queue = append(a.Editor.Queue, edit)
	}
}

// queueEdits asks for the leader's directives to be sharpened, reworded and merged.
// While earlier edits wait for money, it adds none.
func (a *algorithm) queueEdits(belief effects.Belief, space effects.Space, leader effects.Choice) {
	if len(a.Editor.Queue) > 0 {
		return
	}
	a.queueSharpening(leader)
	p, rewordings := &a.Pool, directiveEdit{Operator: rewording}
	for j, w := range leader {
		if w == 0 || !a.mayReword(j) {
			continue
		}
		d := p.Directives[j]
		matters := belief.Effect(space, leader, j, w)*math.Sqrt(float64(a.Planned)) > worthRewording
		// One place is left for a sharper wording.
		if matters && len(d.Wordings) < effects.MaxWordings-1 && a.mayEdit(j, rewording, rewordingAttempts) {
			rewordings.Parents, rewordings.Texts = append(rewordings.Parents, j), append(rewordings.Texts, p.text(j, w))
		}
		for k := range j {
			if leader.Has(k) && a.mayMerge(j) && a.mayMerge(k) &&
				mutate.Similarity(d.Wordings[0].Text, p.Directives[k].Wordings[0].Text) >= overlapSimilarity {
				texts := []string{p.text(k, leader[k]), p.text(j, w)}
				a.queue(directiveEdit{Operator: merging, Parents: []int{k, j}, Texts: texts})
			}
		}
	}
	a.queue(rewordings)
}

func (a *algorithm) mayMerge(j int) bool {
	d := a.Pool.Directives[j]
	return a.mayReword(j) && !d.InFrame && !slices.Contains(d.Edits, merging)
}

// queueSharpening asks for a sharper wording of the leader's directive under which its criteria have lost most.
func (a *algorithm) queueSharpening(leader effects.Choice) {
	worst, most := none, 0.0
	for j := range leader {
		s := a.Editor.shortfall(j)
		if leader.Has(j) && len(s.Cases) >= leastCasesSharpened && s.Lost > most &&
			a.mayEdit(j, sharpening, sharpeningAttempts) {
			worst, most = j, s.Lost
		}
	}
	if worst == none {
		return
	}
	s := a.Editor.shortfall(worst)
	a.queue(directiveEdit{
		Operator: sharpening, Parents: []int{worst}, Texts: []string{a.Pool.text(worst, leader[worst])},
		Prompt: a.leaderPrompt(), Cases: a.show(s.Cases),
	})
	s.Cases, s.Lost = nil, 0
}

// queueShortening asks, in one call, for the directives that may be kept in fewer words. Every word dilutes the
// others, so this pays even where wordings cannot be told apart. Each is shortened once, from its first wording:
// a little meaning lost again and again leaves a fragment.
func (a *algorithm) queueShortening() {
	edit := directiveEdit{Operator: shortening}
	for j, chance := range a.Design.Chance {
		first := a.Pool.Directives[j].Wordings[0]
		if chance > contenderChance && first.Words > shortEnough && !a.isUsers(j) && a.mayEdit(j, shortening, 1) {
			edit.Parents, edit.Texts = append(edit.Parents, j), append(edit.Texts, first.Text)
		}
	}
	a.queue(edit)
}

func count[T comparable](items []T, item T) (n int) {
	for _, other := range items {
		if other == item {
			n++
		}
	}
	return n
}
