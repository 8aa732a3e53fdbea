package directives

import (
	"cmp"
	"slices"

	"hone/evaluator"
	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/directives/form"
	"hone/search/internal/step"
)

// seed is a seed prompt in the pool's terms.
type seed struct {
	// Choice holds those of its sentences that are in the pool.
	Choice effects.Choice `json:"choice"`
	// Parts gives each part of its outline the directive that stands for it, or none.
	Parts []int `json:"parts"`

	outline *mutate.Outline
}

const none = -1

// canDissolve reports whether the pool can hold all of every seed, so that the model can compare them:
// each is a few sentences that stand alone. Only a built-in one may have headings too.
func canDissolve(s *step.Search) bool {
	sentences := 0
	for _, seed := range s.Seeds {
		outline := mutate.Parse(seed.Text, s.Pinned, poolSize)
		bound := slices.ContainsFunc(outline.Parts(), func(part mutate.Part) bool { return !part.Portable })
		if bound || seed.Users && outline.Structured() || len(outline.Parts()) > fewSentences {
			return false
		}
		sentences += len(outline.Parts())
	}
	return sentences <= seedsRoom
}

// newPool starts from the parts of the frame, and the sentences of the other seeds that can stand in it.
func newPool(s *step.Search, frame int) pool {
	p := pool{Frame: frame, Bases: s.Bases(), Dissolved: canDissolve(s), Seeds: make([]seed, len(s.Seeds))}
	if p.Layout.Form = form.List; !p.Dissolved && p.Bases != nil {
		p.Bases = []int{frame}
	}
	role := ""
	for _, part := range p.outline(s, frame).Parts() {
		j := none
		if part.Role {
			role = part.Text
		} else {
			j = p.add(part.Text, seedOrigin(s, frame))
			p.Directives[j].InFrame = true
		}
		p.Seeds[frame].add(j, 1)
	}
	if traits := evaluator.TraitsOf(s.Task); p.Bases == nil {
		p.Role = traits.Role
		p.fix(traits.SafetyRule)
	}

	// The others take turns, so that each gets its share of a pool that fills.
	parts := make([][]mutate.Part, len(s.Seeds))
	for i := range s.Seeds {
		if i != frame {
			parts[i] = p.outline(s, i).Parts()
		}
	}
	for place := range seedsRoom {
		for i, own := range parts {
			if place < len(own) {
				p.Seeds[i].add(p.take(own[place], seedOrigin(s, i), role))
			}
		}
	}
	return p
}

// fix adds a rule that always stays, unless it is empty.
func (p *pool) fix(rule string) {
	if rule == "" {
		return
	}
	j, _ := p.find(rule)
	if j == none {
		j = p.add(rule, "the task's safety rule")
	}
	p.Directives[j].Fixed = true
}

func seedOrigin(s *step.Search, i int) string { return step.SeedOperator + " " + s.Seeds[i].Name }

// take returns the directive and the wording for a part of a seed that is not the frame, or none.
func (p *pool) take(part mutate.Part, origin, frameRole string) (int, uint8) {
	j, w := p.find(part.Text)
	switch {
	case !part.Portable, j == none && len(p.Directives) >= seedsRoom:
		return none, 0
	case part.Role && (frameRole == "" || p.keepsFrame() || mutate.Same(part.Text, frameRole)):
		return none, 0
	case j != none:
		return j, w
	case !part.Role:
		j, w = p.propose(part.Text, origin)
		return j, max(w, 1)
	}
	j = p.add(part.Text, origin)
	for other, d := range p.Directives {
		if d.Role {
			p.exclude(j, other)
		}
	}
	p.Directives[j].Role = true
	return j, 1
}

func (s *seed) add(j int, wording uint8) {
	if s.Parts = append(s.Parts, j); j != none {
		s.Choice = s.Choice.Padded(j + 1)
		s.Choice[j] = wording
	}
}

// keep makes one of the user's prompts the only base. Trials in a form cannot compare seeds, which are lists.
func (p *pool) keep(base int) {
	if len(p.Bases) < 2 {
		return
	}
	p.Frame, p.Bases = base, []int{base}
	for j := range p.Directives {
		p.Directives[j].InFrame = p.Seeds[base].Choice.Has(j)
	}
}

// keepsFrame reports whether every leader is built on the frame, as the user's own prompt.
func (p *pool) keepsFrame() bool { return len(p.Bases) == 1 }

func (p *pool) outline(s *step.Search, i int) *mutate.Outline {
	if p.Seeds[i].outline == nil {
		p.Seeds[i].outline = new(mutate.Parse(s.Seeds[i].Text, s.Pinned, seedsRoom))
	}
	return p.Seeds[i].outline
}

// rankSeeds returns the seeds' names, the strongest first. Seeds that raced at the opening go by that race.
// Others go by the model, which learns of them from every trial, and by the final race if they were in it,
// unless guards have been steered against the model's first. Trials in another form say nothing of a seed.
func (a *algorithm) rankSeeds(belief effects.Belief) []string {
	s := a.search
	if !a.Pool.Dissolved && (s.Earlier != nil || len(a.Opening.Members) > 0) || a.Forms.Winner > 0 ||
		a.Design.Shortlist != nil {
		return a.Review.Seeds
	}
	space, final := a.currentSpace(), a.Final.scores()
	return rankBy(s, func(i int) float64 {
		if score, raced := final[s.Seeds[i].Name]; raced {
			return score
		}
		return belief.Merit(space, a.Pool.Seeds[i].Choice)
	})
}

// rankBy returns the seeds' names by falling score.
func rankBy(s *step.Search, score func(seed int) float64) (names []string) {
	scores := map[string]float64{}
	for i, seed := range s.Seeds {
		names, scores[seed.Name] = append(names, seed.Name), score(i)
	}
	slices.SortStableFunc(names, func(x, y string) int { return cmp.Compare(scores[y], scores[x]) })
	return names
}

// sourcesOf returns a draft's base, and the other seeds that it has sentences of.
func (a *algorithm) sourcesOf(d draft) (names []string) {
	for i, own := range a.Pool.Seeds {
		shares := i == d.Base
		for j := range own.Choice {
			shares = shares || own.Choice.Has(j) && d.Choice.Has(j)
		}
		if shares {
			names = append(names, a.search.Seeds[i].Name)
		}
	}
	return names
}
