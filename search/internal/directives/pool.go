package directives

import (
	"slices"

	"hone/evaluator"
	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// pool holds the directives, and the seeds that they came from.
type pool struct {
	Directives []directive `json:"directives"`
	Seeds      []seed      `json:"seeds"`
	// Frame is the seed into whose outline trials set their directives.
	Frame int `json:"frame"`
	// Bases are the seeds of which a leader must keep one whole. Without any, the frame may be taken apart.
	Bases []int `json:"bases"`
	// Dissolved says that the pool holds all of every seed.
	Dissolved bool `json:"dissolved"`
	// Role, if set, takes the place of the frame's own.
	Role string `json:"role"`
	// Layout is that of the trials. Placed counts the directives that have been given a heading.
	Layout layout `json:"layout"`
	Placed int    `json:"placed"`
}

// directive is one instruction, in one or more wordings.
type directive struct {
	Wordings []wording `json:"wordings"`
	InFrame  bool      `json:"in_frame"`
	Role     bool      `json:"role"` // an opening "You are …", which the writer is not asked to change
	Excludes []int     `json:"excludes"`
	// Fixed marks the task's safety rule, which every leader has in its first wording.
	Fixed bool `json:"fixed"`
	// Heading is that of the frame's section where it belongs, if any.
	Heading string `json:"heading"`
	// Trials counts those that had answers with it and without.
	Trials int `json:"trials"`
	// Retired marks one that turned out to repeat another, Successor, and became a wording of it.
	Retired   bool `json:"retired"`
	Successor int  `json:"successor"`
	// Barred marks one that makes the target fail to answer.
	Barred   bool          `json:"barred"`
	Failures failureRecord `json:"failures"`
	// Contradicts marks one that goes against the user's text, and so is in no prompt.
	Contradicts bool `json:"contradicts"`
	// Edits lists what the writer has been asked to do to it.
	Edits []operator `json:"edits"`
}

type wording struct {
	Text   string `json:"text"`
	Origin string `json:"origin"`
	Words  int    `json:"words"`
}

func newWording(text, origin string) wording { return wording{text, origin, mutate.Length(text)} }

// add appends a directive, and returns its index.
func (p *pool) add(text, origin string) int {
	p.Directives = append(p.Directives, directive{Wordings: []wording{newWording(text, origin)}})
	return len(p.Directives) - 1
}

// text returns a wording of directive j, or "" for the wording 0.
func (p *pool) text(j int, wording uint8) string {
	if wording == 0 {
		return ""
	}
	return p.Directives[j].Wordings[wording-1].Text
}

func (p *pool) exclude(j, k int) {
	p.Directives[j].Excludes = append(p.Directives[j].Excludes, k)
	p.Directives[k].Excludes = append(p.Directives[k].Excludes, j)
}

// isUnsound reports whether a draft adds a directive that has since been barred, or found to repeat or oppose another.
func (p *pool) isUnsound(d draft) bool {
	for j, directive := range p.Directives {
		added := d.Choice.Has(j) && !p.Seeds[d.Base].Choice.Has(j) && !directive.Fixed
		repeats := directive.Retired && d.Choice.Has(p.current(j))
		if added && (directive.Barred || directive.Contradicts || repeats ||
			slices.ContainsFunc(directive.Excludes, d.Choice.Has)) {
			return true
		}
	}
	return false
}

// find returns the directive and the wording that say the same as text, or none.
func (p *pool) find(text string) (int, uint8) {
	for j, d := range p.Directives {
		for w, wording := range d.Wordings {
			if mutate.Same(wording.Text, text) {
				return j, uint8(w + 1)
			}
		}
	}
	return none, 0
}

// propose takes in a text that is not yet in the pool. It becomes a wording of the directive that it
// nearly repeats, or else a new directive. The wording is 0 when the directive has no room for it.
func (p *pool) propose(text, origin string) (j int, w uint8) {
	j, closest := none, mutate.NearDuplicate
	for k, d := range p.Directives {
		for _, wording := range d.Wordings {
			if similarity := mutate.Similarity(text, wording.Text); similarity >= closest && !d.Role {
				j, closest = k, similarity
			}
		}
	}
	if j == none {
		return p.add(text, origin), 1
	}
	j = p.current(j)
	return j, p.Directives[j].add(newWording(text, origin))
}

// add returns the number of a new wording, or 0 when there is no room for it.
func (d *directive) add(w wording) uint8 {
	if len(d.Wordings) == effects.MaxWordings {
		return 0
	}
	d.Wordings = append(d.Wordings, w)
	return uint8(len(d.Wordings))
}

// current returns the directive that stands for j: itself, unless it has retired.
func (p *pool) current(j int) int {
	for j != none && p.Directives[j].Retired {
		j = p.Directives[j].Successor
	}
	return j
}

// fold makes directive j a wording of an earlier one. It reports false for a pair that must stay apart:
// the frame's own sentences, roles, those that are barred, and those that exclude others.
func (p *pool) fold(j, into int) bool {
	d := &p.Directives[j]
	if j == into || d.Retired || d.InFrame || d.Role || d.Fixed || len(d.Excludes) > 0 || d.Contradicts ||
		p.Directives[into].Role || d.Barred || p.Directives[into].Barred {
		return false
	}
	d.Retired, d.Successor = true, into
	w := max(1, p.Directives[into].add(d.Wordings[0]))
	for _, seed := range p.Seeds {
		if seed.Choice.Has(j) {
			seed.Choice[j], seed.Choice[into] = 0, w
		}
	}
	return true
}

// listing is the directives that have not retired, as the writer is shown them.
type listing struct {
	Indexes []int    `json:"indexes"`
	Texts   []string `json:"texts"`
}

func (p *pool) listing() (l listing) {
	for j, d := range p.Directives {
		if !d.Retired {
			l.Indexes, l.Texts = append(l.Indexes, j), append(l.Texts, d.Wordings[0].Text)
		}
	}
	return l
}

// space describes the pool to the model, but for reach and weight.
func (p *pool) space(s *step.Search) effects.Space {
	space := effects.Space{Price: wordPrice, Whole: !evaluator.TraitsOf(s.Task).PerCriterion}
	for j, d := range p.Directives {
		if d.Fixed {
			space.Required = append(make(effects.Choice, j), 1)
		}
		described := effects.Directive{
			Excludes: slices.Clone(d.Excludes), Barred: d.Retired || d.Barred || d.Contradicts,
		}
		for _, w := range d.Wordings {
			described.Words = append(described.Words, w.Words)
		}
		space.Directives = append(space.Directives, described)
	}
	if p.keepsFrame() || !p.Dissolved {
		space.Free = space.Words(p.Seeds[p.Frame].Choice)
	}
	space.Room, space.Most = p.room(s, space, p.Frame), p.Layout.Most
	return space
}
