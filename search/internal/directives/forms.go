package directives

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"hone/internal/stats"
	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/directives/form"
	"hone/search/internal/step"
)

// formRace asks early in a round whether the target does more of what it is told in another form than a list.
// All its members share a few directives of wide reach, and are compared on the criteria linked to those,
// which are far less noisy than a whole score. The reference is the list that leads when it begins.
type formRace struct {
	population
	Stage stage `json:"stage"`
	// Following is how well the target follows a list.
	Following following `json:"following"`
	// Ignored says that it hardly does, so that the race comes sooner and has more money.
	Ignored bool `json:"ignored"`

	// Shared are the directives that all members have, and Worth is what their criteria add to the score.
	Shared []int   `json:"shared"`
	Worth  float64 `json:"worth"`
	// Examples lists those with criteria linked to them. With too few, members are compared on whole scores.
	Examples []int `json:"examples"`

	// Winner is the member whose layout the trials have taken, or 0.
	Winner int `json:"winner"`
	// Forgotten is the number of the first step that the model has learned from, if it began afresh for the winner.
	Forgotten int `json:"forgotten"`
}

// following sums, over criteria, how much better the answers with the linked directive did than those without.
type following struct {
	N       float64 `json:"n"`
	Sum     float64 `json:"sum"`
	Squares float64 `json:"squares"`
	// Missed sums how often those without it missed the criterion, which is the most that it could have mended.
	Missed float64 `json:"missed"`
}

func (f following) estimate() (mean, se float64) {
	variance := (f.Squares - f.Sum*f.Sum/f.N + verdictVariance*leastContrasts/4) / (f.N + leastContrasts/4)
	return f.Sum / f.N, math.Sqrt(variance / f.N)
}

func (f following) isPoor() bool {
	mean, se := f.estimate()
	return f.N >= leastContrasts && mean+hopeful*se < leastFollowing*f.Missed/f.N
}

// noteTrial counts a trial of directives as evidence on each that it varied, and on whether lists are followed.
func (a *algorithm) noteTrial(t step.Trial, scores []step.Score) {
	var choices []effects.Choice
	var counted []step.Score
	for i, score := range scores {
		if score.Counts() {
			choices, counted = append(choices, t.Entrants[i].Choice), append(counted, score)
		}
	}
	varied := func(j int) bool {
		return slices.ContainsFunc(choices, func(c effects.Choice) bool { return c.Has(j) != choices[0].Has(j) })
	}
	for j := range a.Pool.Directives {
		if varied(j) {
			a.Pool.Directives[j].Trials++
		}
	}
	// Later trials vary the directives that are in doubt, which would understate it.
	f := &a.Forms.Following
	if len(counted) < 2 || f.N >= mostContrasts || a.Pool.Layout.Form != form.List {
		return
	}
	rows, _ := a.rows(t.Example, counted)
	for _, row := range rows {
		if row.Directive == mutate.Unlinked || !varied(row.Directive) {
			continue
		}
		var sides [2][]float64
		for i, choice := range choices {
			side := min(1, choice.Wording(row.Directive))
			sides[side] = append(sides[side], row.Good[i])
		}
		contrast := stat.Mean(sides[1], nil) - stat.Mean(sides[0], nil)
		f.N, f.Sum, f.Squares = f.N+1, f.Sum+contrast, f.Squares+contrast*contrast
		f.Missed += 1 - stat.Mean(sides[0], nil)
	}
}

// advanceForms moves the race of forms on, after an outcome.
func (a *algorithm) advanceForms() {
	s, f := a.search, &a.Forms
	switch f.Stage {
	case notBegun:
		f.Ignored = f.Following.isPoor()
		early := f.Ignored && (s.Used() >= settledBy || a.Design.Trials >= settledTrials)
		if !early && s.Used() < formsDue {
			return
		}
		if f.Stage = linkingAhead; f.Ignored {
			// The trials have taught nothing, so reach alone must choose the few directives that fit.
			a.Design.LeastLinked = min(len(s.Training), mostLinkedAhead, a.Planned/3)
		}
	case linkingAhead:
		isLinking := func(pending step.Step) bool { return pending.Work.Kind() == linking{}.Kind() }
		if !f.Ignored || a.Design.Linked >= a.Design.LeastLinked && !slices.ContainsFunc(s.Pending, isLinking) {
			a.beginForms()
		}
	case racingForms:
		if f.Writing == 0 && (f.Told == f.Asked && !a.formsMayAsk() || a.formsAreSettled()) {
			a.endForms()
		}
	default:
	}
}

// beginForms enters the leading list, and against it each form with a few directives
// and, unless the target ignores them in any case, with all.
func (a *algorithm) beginForms() {
	s, f, p := a.search, &a.Forms, a.sample(reviewDraws)
	leader, space := a.review(p)
	base := leader.Base
	if f.Ignored && len(a.Pool.Bases) > 1 {
		// A seed's own sentences are a list too, so the shortest seed is the least in the way.
		base, space = a.Pool.Frame, a.spaceOn(a.Pool.Frame)
	}
	few := a.chooseShared(p, space)
	f.Stage, f.Race.Variance = decided, answerVariance
	forms := a.Pool.forms(s, base)
	if len(f.Shared) < 2 || a.Planned < leastForForms || f.Examples == nil && len(forms) == 1 {
		return
	}
	if f.Stage = racingForms; f.Examples != nil {
		f.Race.Variance = verdictVariance * f.Worth * f.Worth
	}
	space.Required = few
	all := a.supported(p, space)
	enter := func(choice effects.Choice, kind form.Form, most int) {
		m := member{Draft: draft{base, choice}, Layout: layout{Form: kind, Most: most, Order: a.Pool.Layout.Order}}
		m.Operator, m.Parents = m.Layout.String(), []string{a.Review.Leader}
		if kind == form.Example {
			a.order(&f.population, m)
		} else if a.enrol(&m, "") {
			f.join(m, p.mean.Merit(space, choice), f.priors())
		}
	}
	if enter(all, form.List, 0); len(f.Members) == 0 {
		f.Stage = decided
		return
	}
	for _, kind := range forms {
		if kind != form.Branches {
			enter(few, kind, fewDirectives)
		}
		if kind.Template() && !f.Ignored {
			enter(all, kind, 0)
		}
	}
}

// chooseShared finds the directives of widest reach that could be parts of an answer, and the examples that
// bear on them. It returns the prompt that has them, and what the space requires.
func (a *algorithm) chooseShared(p posterior, space effects.Space) effects.Choice {
	f, choice := &a.Forms, space.Required.Padded(len(space.Directives))
	f.Shared, f.Worth, f.Examples = nil, 0, nil
	for _, j := range a.Pool.Layout.Order {
		w := p.mean.BestWording(space, j)
		if len(f.Shared) < fewDirectives && !choice.Has(j) && !a.Pool.Directives[j].Role &&
			space.Admits(choice, j, w) && form.AsksForContent(a.Pool.text(j, w)) &&
			p.effect(space, choice, j, w).High > 0 {
			choice[j], f.Shared, f.Worth = w, append(f.Shared, j), f.Worth+space.Directives[j].Reach*space.Weight
		}
	}
	for example := range a.search.Training {
		if !space.Whole && a.bearing(example) > 0 {
			f.Examples = append(f.Examples, example)
		}
	}
	if len(f.Examples) < leastHeats {
		f.Examples, f.Worth = nil, usualWorth
	}
	return choice
}

// bearing counts an example's criteria that are linked to the shared directives.
func (a *algorithm) bearing(example int) (n int) {
	for i, weight := range a.rubrics().weights[example] {
		if weight != 0 && slices.Contains(a.Forms.Shared, a.Links.of(a.rubrics(), example, i)) {
			n++
		}
	}
	return n
}

func (f *formRace) priors() priors {
	sd := f.Worth * followedSD
	if f.Ignored {
		sd = f.Worth * ignoredSD
	}
	return priors{form: sd, count: sd / 2, own: sd / 2}
}

// leading returns the members, other than the list, whose lead over it is above a margin once it has been
// moved by z standard deviations. They keep the guards, and the best comes first.
func (f *formRace) leading(s *step.Search, z, margin float64) (members []int) {
	p := f.Race.Posterior()
	for i := 1; i < len(f.Members); i++ {
		if mean, sd := p.Lead(i, 0); mean+z*sd > margin && !f.breaksGuards(s, f.Members[i]) {
			members = append(members, i)
		}
	}
	slices.SortStableFunc(members, func(i, j int) int { return cmp.Compare(p.Scores[j], p.Scores[i]) })
	return members
}

// contenders returns the members that may yet beat the list by enough to matter.
func (f *formRace) contenders(s *step.Search) []int {
	return f.leading(s, hopeful, leastFormGain*f.Worth)
}

// formsMayAsk reports whether another heat is worth its cost. A target that follows lists gets only a few,
// unless another form pulls ahead.
func (a *algorithm) formsMayAsk() bool {
	s, f, share, most := a.search, &a.Forms, formsShare, mostFormHeats/2
	switch {
	case len(f.leading(s, -hopeful, leastFormGain*f.Worth/2)) > 0:
		share, most = extendedFormsShare, mostFormHeats
	case f.Ignored:
		share = 2 * formsShare
	}
	return f.Asked < min(most, int(share*float64(a.Planned)/trialSize)) && len(f.contenders(s)) > 0
}

// formsAreSettled reports whether one member has beaten the list, and is ahead of every other.
func (a *algorithm) formsAreSettled() bool {
	f := &a.Forms
	winners, p := f.leading(a.search, -decisive, 0), f.Race.Posterior()
	isClose := func(i int) bool {
		mean, sd := p.Lead(winners[0], i)
		return i != winners[0] && mean < hopeful*sd
	}
	return f.Told >= 2*leastHeats && len(winners) > 0 && !slices.ContainsFunc(f.leading(a.search, 0, 0), isClose)
}

// nextFormStep returns a step of the race of forms, if one is due. Its heats come in growing waves,
// so that few are wasted once it is decided.
func (a *algorithm) nextFormStep() (step.Step, bool) {
	s, f := a.search, &a.Forms
	if f.Stage != racingForms {
		return step.Step{}, false
	}
	if next, ok := f.nextWriting(s); ok {
		return next, true
	}
	if !s.Batched && f.Asked >= leastHeats+2*f.Told || !a.formsMayAsk() {
		return step.Step{}, false
	}
	example, most := s.UsableExample(), 0.0
	for range examplesCompared {
		other, interest := s.Rand.IntN(len(s.Training)), 1.0
		if f.Examples != nil {
			other = f.Examples[s.Rand.IntN(len(f.Examples))]
			interest = float64(a.bearing(other))
		}
		if interest /= float64(2 + s.Visits[other]); s.Visits[other] >= 0 && interest > most {
			example, most = other, interest
		}
	}
	return f.heat(s, example, f.fillHeat(s, []int{0}, f.contenders(s), 0)), true
}

// tellForms scores each answer as the model expects, plus what it did on the criteria of the shared directives.
func (a *algorithm) tellForms(t step.Trial, scores []step.Score) {
	f := &a.Forms
	members, scores := f.record(a.search, t, scores)
	if f.Examples == nil || len(scores) < 2 {
		f.addScores(members, scores)
		return
	}
	rows, _ := a.rows(t.Example, scores)
	rows = slices.DeleteFunc(rows, func(row effects.Row) bool { return !slices.Contains(f.Shared, row.Directive) })
	values := make([]float64, len(members))
	for place, i := range members {
		values[place] = f.Race.Expected[i]
		for _, row := range rows {
			values[place] += f.Worth * row.Good[place] / float64(len(rows))
		}
	}
	f.Race.Add(members, values, float64(len(rows)))
}

// endForms has the trials go on in the form that clearly beat the list, if one did.
func (a *algorithm) endForms() {
	s, f := a.search, &a.Forms
	f.Stage, f.Queue = decided, nil
	winners := f.leading(s, -decisive, 0)
	if len(winners) == 0 || !f.Race.Ran(winners[0]) {
		return
	}
	f.Winner = winners[0]
	winner := f.Members[f.Winner]
	a.Pool.Layout, a.space = winner.Layout, nil
	a.Pool.keep(winner.Draft.Base)
	a.Design.Shortlist = nil
	a.Review.Leader, a.Review.Due = winner.ID, s.Used()+reviewShare
	// Where the form does more than the list did, what was learned under lists says little.
	followed, _ := f.Following.estimate()
	if f.Examples != nil && (f.Ignored || f.surprise(f.Winner) > followed*f.Worth) {
		f.Forgotten = s.Issued
		a.forget()
		a.startFrom(winner.Draft.Choice)
	}
}

// startFrom has the trials go on from one prompt, and not from a random few directives.
func (a *algorithm) startFrom(choice effects.Choice) {
	a.draw(a.trialSpace())
	for j := range a.Design.Chance {
		if a.Design.Chance[j] = leastVaried; choice.Has(j) {
			a.Design.Chance[j] = 1 - 2*leastVaried
		}
	}
}

// surprise is how much further a member is ahead of the list than the model expected.
func (f *formRace) surprise(i int) float64 {
	lead, _ := f.Race.Posterior().Lead(i, 0)
	return lead - f.Race.Expected[i] + f.Race.Expected[0]
}

// estimates describes the leader and the best member of each other form that ran, against the best list.
func (p *population) estimates(s *step.Search, leader string) (found []step.FormEstimate) {
	posterior, list := p.Race.Posterior(), none
	var ran []int
	for i, m := range p.Members {
		if p.Race.Ran(i) && m.Operator != step.SeedOperator {
			ran = append(ran, i)
		}
	}
	slices.SortStableFunc(ran, func(i, j int) int { return cmp.Compare(posterior.Scores[j], posterior.Scores[i]) })
	if i := slices.Index(ran, p.index(leader)); i >= 0 {
		ran = slices.Concat(ran[i:i+1], ran[:i], ran[i+1:])
	}
	for _, i := range slices.Backward(ran) {
		if p.Members[i].Layout.Form == form.List {
			list = i
		}
	}
	for _, i := range ran {
		m := p.Members[i]
		if list == none || slices.ContainsFunc(found, isForm(string(m.Layout.Form))) {
			continue
		}
		mean, sd := posterior.Lead(i, list)
		found = append(found, step.FormEstimate{
			Form: string(m.Layout.Form), Directives: len(m.Draft.Choice) - count(m.Draft.Choice, 0),
			N: s.Candidate(m.ID).N, Gain: step.Interval{Mean: mean, Low: mean - stats.Z*sd, High: mean + stats.Z*sd},
		})
	}
	return found
}

func isForm(name string) func(step.FormEstimate) bool {
	return func(e step.FormEstimate) bool { return e.Form == name }
}

// explainForms says which form leads, and how each has done in the last race that had it.
func (a *algorithm) explainForms(leading form.Form) {
	r := &a.Review
	r.Form, r.Forms = string(leading), a.Final.estimates(a.search, r.Leader)
	for _, e := range a.Forms.estimates(a.search, r.Leader) {
		if !slices.ContainsFunc(r.Forms, isForm(e.Form)) {
			r.Forms = append(r.Forms, e)
		}
	}
	slices.SortStableFunc(r.Forms, func(x, y step.FormEstimate) int { return cmp.Compare(y.Gain.Mean, x.Gain.Mean) })
	if i := slices.IndexFunc(r.Forms, isForm(r.Form)); i >= 0 {
		r.Forms[i].Chosen = true
	}
	if mean, se := a.Forms.Following.estimate(); a.Forms.Following.N >= leastContrasts {
		r.Followed = &step.Interval{Mean: mean, Low: mean - stats.Z*se, High: mean + stats.Z*se}
	}
}
