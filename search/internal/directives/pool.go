package directives

import (
	"slices"

	"hone/evaluator"
	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// The model's memory grows with the cube of the pool's size.
const (
	poolSize  = 96
	seedsRoom = 64 // the most places that the seeds' sentences take
)

// What a word must earn, and what it takes to drop or reword a sentence of the user's own prompt, in score.
const (
	wordPrice          = 0.00001
	usersSentenceBonus = 0.003
)

// pool holds the directives, and the outline of the seed into which a choice of them is set.
type pool struct {
	Frame      int         `json:"frame"` // the index of that seed
	Authored   bool        `json:"authored"`
	Directives []directive `json:"directives"`
	// Seeds holds each seed as a choice of directives, or nil for one that the pool cannot express.
	Seeds []effects.Choice `json:"seeds"`

	outline *mutate.Outline
}

// directive is one instruction, in one or more wordings.
type directive struct {
	Wordings []wording `json:"wordings"`
	// Place is the part of the outline that it fills, or appended.
	Place    int   `json:"place"`
	Role     bool  `json:"role"` // an opening "You are …", which the writer is not asked to change
	Excludes []int `json:"excludes"`
	// Retired marks one that turned out to repeat another, Successor, and became a wording of it.
	Retired   bool `json:"retired"`
	Successor int  `json:"successor"`
	// Edits lists what the writer has been asked to do to it.
	Edits []operator `json:"edits"`
}

type wording struct {
	Text   string `json:"text"`
	Origin string `json:"origin"`
	Words  int    `json:"words"`
}

const appended = -1

// isDocument reports whether a seed is more than a few sentences that each stand alone.
func isDocument(seed step.Seed) bool {
	const fewSentences = 16
	outline := mutate.Parse(seed.Text, nil, poolSize)
	return outline.Structured() || len(outline.Parts()) > fewSentences
}

// newPool starts from the parts of the frame, and the sentences of the other seeds that can stand in it.
func newPool(s *step.Search, frame int) pool {
	p := pool{Frame: frame, Authored: len(s.Seeds) == 1 || isDocument(s.Seeds[frame]), Seeds: make([]effects.Choice, len(s.Seeds))}
	origin := func(seed int) string { return step.SeedOperator + " " + s.Seeds[seed].Name }
	rolePlace := appended
	for place, part := range p.frame(s).Parts() {
		if part.Role {
			rolePlace = place
			continue
		}
		p.add(part.Text, origin(frame), place)
		p.Seeds[frame] = append(p.Seeds[frame], 1)
	}

	for seed := range s.Seeds {
		if seed == frame {
			continue
		}
		for _, part := range mutate.Parse(s.Seeds[seed].Text, s.Pinned, seedsRoom).Parts() {
			j, w := p.find(part.Text)
			switch {
			case !part.Portable, j < 0 && len(p.Directives) >= seedsRoom:
				continue
			case part.Role && (rolePlace == appended || p.Authored || mutate.Same(part.Text, p.outline.Parts()[rolePlace].Text)):
				continue
			case j < 0 && part.Role:
				j, w = p.add(part.Text, origin(seed), rolePlace), 1
				p.Directives[j].Role = true
			case j < 0:
				j, w = p.propose(part.Text, origin(seed), -1)
			}
			p.Seeds[seed] = append(p.Seeds[seed], make(effects.Choice, max(0, j+1-len(p.Seeds[seed])))...)
			p.Seeds[seed][j] = max(w, 1)
		}
	}
	return p
}

func (p *pool) frame(s *step.Search) *mutate.Outline {
	if p.outline == nil {
		p.outline = new(mutate.Parse(s.Seeds[p.Frame].Text, s.Pinned, seedsRoom))
	}
	return p.outline
}

// add appends a directive, which excludes any other for the same place.
func (p *pool) add(text, origin string, place int) int {
	j := len(p.Directives)
	p.Directives = append(p.Directives, directive{Wordings: []wording{{text, origin, mutate.Length(text)}}, Place: place})
	for other, d := range p.Directives[:j] {
		if place != appended && d.Place == place {
			p.exclude(j, other)
		}
	}
	return j
}

func (p *pool) exclude(j, k int) {
	p.Directives[j].Excludes = append(p.Directives[j].Excludes, k)
	p.Directives[k].Excludes = append(p.Directives[k].Excludes, j)
}

// find returns the directive and the wording that say the same as text, or -1.
func (p *pool) find(text string) (int, uint8) {
	for j, d := range p.Directives {
		for w, wording := range d.Wordings {
			if max(len(wording.Text)-len(text), len(text)-len(wording.Text)) <= len(text)/4 && mutate.Same(wording.Text, text) {
				return j, uint8(w + 1)
			}
		}
	}
	return -1, 0
}

// propose takes in a text that is not yet in the pool. It becomes a wording of the directive that it
// nearly repeats, or of parent if that is not negative, and else a new directive. The wording is 0
// when the directive has no room for it.
func (p *pool) propose(text, origin string, parent int) (j int, w uint8) {
	j, closest := parent, mutate.NearDuplicate
	for k, d := range p.Directives {
		if similarity := mutate.Similarity(text, d.Wordings[0].Text); similarity >= closest && !d.Role {
			j, closest = k, similarity
		}
	}
	if j < 0 {
		return p.add(text, origin, appended), 1
	}
	j = p.current(j)
	return j, p.Directives[j].add(wording{text, origin, mutate.Length(text)})
}

// add returns the number of a new wording, or 0 when there is no room for it.
func (d *directive) add(w wording) uint8 {
	if len(d.Wordings) == effects.MaxWordings {
		return 0
	}
	d.Wordings = append(d.Wordings, w)
	return uint8(len(d.Wordings))
}

func (d *directive) shortest() wording {
	return slices.MinFunc(d.Wordings, func(x, y wording) int { return x.Words - y.Words })
}

// current returns the directive that stands for j: itself, unless it has retired.
func (p *pool) current(j int) int {
	for j >= 0 && p.Directives[j].Retired {
		j = p.Directives[j].Successor
	}
	return j
}

// fold makes directive j a wording of an earlier one. It reports false for a pair that must stay apart:
// the frame's own sentences, roles, and a merged directive and its parents.
func (p *pool) fold(j, into int) bool {
	d := &p.Directives[j]
	if j == into || d.Retired || d.Place != appended || len(d.Excludes) > 0 || p.Directives[into].Role {
		return false
	}
	d.Retired, d.Successor = true, into
	w := max(1, p.Directives[into].add(d.Wordings[0]))
	for seed, choice := range p.Seeds {
		if choice.Has(j) {
			p.Seeds[seed][j], p.Seeds[seed][into] = 0, w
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

// render sets a choice of directives into the frame.
func (p *pool) render(s *step.Search, choice effects.Choice) string {
	parts := p.frame(s).Parts()
	texts := make([]string, len(parts))
	for place, part := range parts {
		if part.Role {
			texts[place] = part.Text
		}
	}
	var added []string
	for j, w := range choice {
		switch d := p.Directives[j]; {
		case w == 0:
		case d.Place == appended:
			added = append(added, d.Wordings[w-1].Text)
		default:
			texts[d.Place] = d.Wordings[w-1].Text
		}
	}
	return p.outline.Render(texts, added)
}

// space describes the pool to the model, but for reach and weight.
func (p *pool) space(s *step.Search) effects.Space {
	_, scored := s.Task.(evaluator.Scorer)
	space := effects.Space{Directives: make([]effects.Directive, len(p.Directives)), Price: wordPrice, Whole: scored}
	for j, d := range p.Directives {
		space.Directives[j] = effects.Directive{Excludes: slices.Clone(d.Excludes), Retired: d.Retired}
		for _, w := range d.Wordings {
			space.Directives[j].Words = append(space.Directives[j].Words, w.Words)
		}
		if p.Authored && d.Place != appended {
			space.Directives[j].KeepBonus = usersSentenceBonus
		}
	}
	own := space.Words(p.Seeds[p.Frame])
	if p.Authored {
		space.Free = own
	}
	// Bullets and a heading for the added directives count as words too.
	space.Room = own + max(0, s.MaxWords-mutate.Length(s.Seeds[p.Frame].Text)-2)*5/6
	return space
}
