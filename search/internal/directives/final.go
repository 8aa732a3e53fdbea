package directives

import (
	"cmp"
	"math"
	"slices"

	"hone/search/internal/directives/effects"
	"hone/search/internal/directives/form"
	"hone/search/internal/step"
)

// finalRace chooses, on whole scores, the very text that is handed over. The reference is the guards' baseline.
type finalRace struct {
	population
	// Leader is the member that the model thinks best, and From how much of the allowance was used before the race.
	Leader int     `json:"leader"`
	From   float64 `json:"from"`
	// Since is the number of its first step.
	Since int `json:"since"`
	// Generations counts the times that it has bred.
	Generations int `json:"generations"`
}

// finalShare is the part of the allowance that the final race takes. It is larger once the form has proved to matter.
func (a *algorithm) finalShare() float64 {
	if a.Forms.Winner > 0 {
		return extendedFinalShare
	}
	return finalShare
}

func (a *algorithm) finalPriors() priors {
	if a.Forms.Winner > 0 {
		return priors{form: 2 * formSD, count: 2 * layoutSD, order: 2 * layoutSD, own: 2 * variantSD}
	}
	return priors{form: formSD, count: layoutSD, order: layoutSD, own: variantSD}
}

// beginFinal enters the leading seed or two, the leader, and a mutation of it in each of its traits.
func (a *algorithm) beginFinal() {
	s := a.search
	if a.Forms.Stage == racingForms {
		a.endForms()
	}
	p := a.sample(finalDraws)
	best, _ := a.review(p)
	a.Final = finalRace{Until: 1, Since: s.Issued, From: s.Used()}
	f := &a.Final
	if f.Race.Variance = answerVariance; s.Round.Converged != "" {
		f.Until = min(1, s.Used()*(1+a.finalShare()))
	}

	seeds := a.seedsToBeat()
	if s.SkipConfirmation {
		seeds = seeds[:1] // only confirmation needs a runner-up
	}
	for _, i := range append([]int{a.baseline()}, seeds[:min(2, len(seeds))]...) {
		m := a.seedMember(i)
		f.join(m, a.expect(p, m), priors{own: seedSD})
	}
	leader := member{Draft: best, Layout: a.Pool.Layout, Operator: recombination, Parents: []string{a.Review.Leader}}
	a.admitFinalist(p, leader)
	f.Leader = max(0, f.index(a.Review.Leader))
	leader.ID = a.Review.Leader

	a.admitFinalist(p, a.resized(p, leader, -1))
	a.admitFinalist(p, a.resized(p, leader, 1))
	a.admitFinalist(p, a.reordered(p, leader))
	for _, kind := range a.Pool.forms(s, best.Base) {
		if kind != leader.Layout.Form && kind != form.Example {
			a.admitFinalist(p, a.reformed(p, leader, kind))
		}
	}
	if a.Forms.Winner > 0 {
		// Both give the race a way back, should the form cost more elsewhere than it earns on linked criteria.
		for _, m := range []member{a.Forms.Members[0], a.Forms.Members[a.Forms.Winner]} {
			m.Guards = step.GuardRecord{}
			f.join(m, a.expect(p, m), a.finalPriors())
		}
	}
	if a.Pool.Bases == nil {
		for range compositions {
			a.admitFinalist(p, a.reformed(p, leader, form.Composed))
		}
	}
}

// expect returns a member's score by the model, which knows the trials' layout, and by the race of forms.
func (a *algorithm) expect(p posterior, m member) float64 {
	f, space := &a.Forms, a.currentSpace()
	merit := func(choice effects.Choice) float64 { return p.mean.Merit(space, choice.Padded(len(space.Directives))) }
	expected, kind := merit(m.Draft.Choice), m.Layout.Form
	if m.Operator != step.SeedOperator {
		// A larger penalty would be taken for a surprise in the race, and lift the member's relatives.
		expected -= min(seedSD, max(0, p.mean.Excess(m.Draft.Choice)-chanceExcess))
	}
	if kind == form.Composed || kind == form.Branches {
		kind = form.List // which they are most like
	}
	// Of the members that raced in this form, the nearest has a limit on its directives if this one has.
	like := none
	for i, other := range f.Members {
		if other.Layout.Form == kind && (like == none || (other.Layout.Most > 0) == (m.Layout.Most > 0)) {
			like = i
		}
	}
	if like != none {
		// A lead that was too unsure to take over with must be shown again.
		expected += min(0, f.surprise(like)-f.surprise(f.Winner))
	}
	if f.Forgotten > 0 && like == 0 {
		// The model now values directives as the form has them followed. A long list was seen to do far less.
		lead, _ := f.Race.Posterior().Lead(f.Winner, 0)
		expected = min(merit(m.Draft.Choice), merit(f.Members[f.Winner].Draft.Choice)-lead)
	}
	return expected
}

// admitFinalist enters a member, or first has the writer compose it.
func (a *algorithm) admitFinalist(p posterior, m member) {
	if m.Layout.Form == form.Composed {
		a.order(&a.Final.population, m)
	} else if a.enrol(&m, "") {
		a.Final.join(m, a.expect(p, m), a.finalPriors())
	}
}

// child returns a copy of a member, to be changed by an operator.
func (m member) child(operator string) member {
	return member{Draft: m.Draft, Layout: m.Layout, Operator: operator, Parents: []string{m.ID}}
}

// refill gives a member the best directives for its layout, at a price per word that is higher by this much.
func (a *algorithm) refill(p posterior, m member, surcharge float64) member {
	space := a.currentSpace()
	if a.Pool.Bases != nil {
		space = a.spaceOn(m.Draft.Base)
	}
	space.Required, space.Price = a.Review.Required, space.Price+surcharge
	space.Most, space.Room = m.Layout.Most, a.Pool.as(m.Layout).room(a.search, space, m.Draft.Base)
	m.Draft.Choice = a.supported(p, space)
	return m
}

// resized returns a leaner version of a member for the direction -1, and a fuller one for 1.
func (a *algorithm) resized(p posterior, parent member, direction int) member {
	m := parent.child("fuller recombination")
	if direction < 0 {
		m.Operator = "leaner recombination"
	}
	if m.Layout.Most > 0 {
		m.Layout.Most = max(2, m.Layout.Most+direction*countStep)
		return a.refill(p, m, 0)
	}
	return a.refill(p, m, -priceStep*float64(direction))
}

// reordered puts a member's directives in the order of their effects or, if they are so already, a random one first.
func (a *algorithm) reordered(p posterior, parent member) member {
	m, space := parent.child("reordering"), a.currentSpace()
	choice := m.Draft.Choice.Padded(len(space.Directives))
	before := m.Layout.inOrder(choice)
	m.Layout.Order = slices.SortedStableFunc(slices.Values(before), func(j, k int) int {
		return cmp.Compare(p.mean.Effect(space, choice, k, choice[k]), p.mean.Effect(space, choice, j, choice[j]))
	})
	if order := m.Layout.Order; len(order) > 1 && slices.Equal(order, before) {
		i := 1 + a.search.Rand.IntN(len(order)-1)
		m.Layout.Order = slices.Concat(order[i:i+1], order[:i], order[i+1:])
	}
	return m
}

func (a *algorithm) reformed(p posterior, parent member, kind form.Form) member {
	m := parent.child(string(kind))
	if m.Layout.Form = kind; kind == form.Composed {
		return m
	}
	return a.refill(p, m, 0)
}

// breed adds a crossover of the two best members, and mutations of the best.
func (a *algorithm) breed() {
	f, p := &a.Final, a.sample(reviewDraws)
	f.Generations++
	parents := slices.DeleteFunc(a.ranking(), func(i int) bool {
		return f.Members[i].Operator == step.SeedOperator || !f.Race.Ran(i)
	})
	if len(parents) < 2 {
		return
	}
	first, second := f.Members[parents[0]], f.Members[parents[1]]
	cross := first.child("crossover")
	cross.Draft, cross.Layout.Most, cross.Layout.Order = second.Draft, second.Layout.Most, second.Layout.Order
	cross.Parents = append(cross.Parents, second.ID)
	a.admitFinalist(p, cross)
	a.admitFinalist(p, a.reordered(p, first))
	a.admitFinalist(p, a.resized(p, first, 2*a.search.Rand.IntN(2)-1))
}

// ranking returns the members that may lead and that keep the guards, the best first. A variant must be ahead of
// the model's leader, and further if it would be the first to leave the list.
// A composed prompt reads best, so it need only not be behind.
func (a *algorithm) ranking() (members []int) {
	s, f := a.search, &a.Final
	p, standing := f.Race.Posterior(), map[int]float64{}
	for i, m := range f.Members {
		if !a.mayLead(s.Candidate(m.ID).Prompt) || f.breaksGuards(s, m) || a.Pool.isUnsound(m.Draft) {
			continue
		}
		mean, sd := p.Lead(i, f.Leader)
		switch {
		case m.Layout.Form == form.Composed:
			mean += ahead * sd
		case m.Operator == step.SeedOperator:
		case a.Forms.Winner == 0 && m.Layout.Form != form.List:
			mean -= hopeful * sd
		default:
			mean -= ahead * sd
		}
		members, standing[i] = append(members, i), mean
	}
	slices.SortStableFunc(members, func(i, j int) int { return cmp.Compare(standing[j], standing[i]) })
	return members
}

// nextFinalStep returns a request to the writer or a heat. The first heat waits for the writer.
func (a *algorithm) nextFinalStep() (step.Step, bool) {
	s, f := a.search, &a.Final
	if next, ok := f.nextWriting(s); ok {
		return next, true
	}
	if f.Asked == 0 && f.Writing > 0 {
		return step.Step{}, false
	}
	heat, ranking := []int{0}, a.ranking()
	for _, i := range ranking {
		if !slices.Contains(heat, i) && (i == ranking[0] || i == f.Leader) {
			heat = append(heat, i)
		}
	}
	others := len(ranking) - count(ranking, 0)
	example, ok := f.nextExample(s, min(trialSize, 1+others))
	if !ok {
		return step.Step{}, false
	}
	return f.heat(s, example, f.fillHeat(s, heat, ranking, ranking[0])), true
}

// tellFinal counts a heat, and breeds at even steps through the race while there is money to try the children.
func (a *algorithm) tellFinal(t step.Trial, scores []step.Score) {
	f := &a.Final
	f.addScores(f.record(a.search, t, scores))
	done, next := (a.search.Used()-f.From)/(f.Until-f.From), float64(f.Generations+1)/(generations+1)
	if f.Generations < generations && f.Told >= leastHeats*(f.Generations+1) && done >= next && done < lastBreeding {
		a.breed()
	}
}

// decide ends the final race, with the model's last word on each member. One that never ran cannot win.
func (a *algorithm) decide() {
	s, f, p := a.search, &a.Final, a.sample(finalDraws)
	for i, m := range f.Members {
		f.Race.Expected[i] = a.expect(p, m)
	}
	// The model has no term for a form, so it vouches for the guards only in a list. Any other must
	// have been seen to keep them.
	unproven := func(i int) bool {
		m := f.Members[i]
		vouched := a.Forms.Winner == 0 && (m.Layout.Form == form.List || m.Layout.Form == form.Composed)
		return !f.Race.Ran(i) || !vouched && (s.Candidate(m.ID).N < leastHeats || !m.Guards.Holds(s))
	}
	winner := slices.Concat(slices.DeleteFunc(a.ranking(), unproven), a.ranking(), []int{0})[0]
	scores, bestSeed := f.Race.Posterior().Scores, math.Inf(-1)
	for i, m := range f.Members {
		if m.Operator == step.SeedOperator {
			bestSeed = max(bestSeed, scores[i])
		}
	}
	m := f.Members[winner]
	m.Draft.Choice = m.Draft.Choice.Padded(len(a.Pool.Directives))
	isPast := func(m member) bool {
		return m.Operator != step.SeedOperator && p.mean.Excess(m.Draft.Choice) > chanceExcess
	}
	if isPast(m) || m.Operator == step.SeedOperator && isPast(f.Members[f.Leader]) {
		// What the finalists share is now seen to break a guard, so the model chooses again.
		seeds := a.Review.Seeds
		a.review(p)
		a.Review.Seeds = seeds
		return
	}
	// The finalists were fitted to one baseline's guards, so a close runner-up must not take its place now.
	if a.Review.Leader = m.ID; len(s.Guards) == 0 {
		a.Review.Seeds = a.rankSeeds(p.mean)
	}
	a.explain(p, m.Draft)
	a.explainForms(m.Layout.Form)
	s.NoteProgress(scores[winner] - bestSeed)
}
