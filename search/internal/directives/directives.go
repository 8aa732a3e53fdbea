// Package directives is the default search algorithm. It treats a prompt as a choice among short
// instructions, and learns about all of them at once from answers to many recombinations.
// See docs/how-it-works.md.
package directives

import (
	"slices"

	"hone/budget"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

type algorithm struct {
	search *step.Search
	// Round is the number of the last round that it searched in.
	Round int `json:"round"`

	Stage   stage `json:"stage"`
	Planned int   `json:"planned"` // evaluations in this round

	Pool    pool       `json:"pool"`
	Links   links      `json:"links"`
	Editor  editor     `json:"editor"`
	Repeats poolChecks `json:"repeats"`
	// Model explains the criteria, and Rest what they leave of the objective, such as a penalty for length.
	Model effects.Model `json:"model"`
	Rest  effects.Model `json:"rest"`
	// Figures explain the answers' length and cost, and each guarded score.
	Figures []*effects.Figure `json:"figures"`
	Design  design            `json:"design"`
	// Opening chooses among seeds that the pool cannot express, Forms the trials' form, and Final the winner.
	Opening population `json:"opening"`
	Forms   formRace   `json:"forms"`
	Final   finalRace  `json:"final"`
	Review  review     `json:"review"`
	Earlier earlier    `json:"earlier"`

	// Both are derived from the rest.
	derived *rubrics
	space   *effects.Space
}

// New returns the algorithm at its start.
func New(s *step.Search) step.Algorithm { return &algorithm{search: s, Stage: unopened} }

func init() {
	step.Register[directiveEdit]()
	step.Register[linking]()
	step.Register[placing]()
	step.Register[writing]()
	step.Register[repeatCheck]()
}

type stage string

const (
	unopened  stage = "unopened"
	opening   stage = "opening race"
	exploring stage = "exploring"
	finishing stage = "final race"
	decided   stage = "decided"

	// The race of forms runs beside the exploring, and ends as decided.
	notBegun     stage = ""
	linkingAhead stage = "linking"
	racingForms  stage = "racing"
)

func (a *algorithm) rubrics() *rubrics {
	if a.derived == nil {
		a.derived = readRubrics(a.search)
	}
	return a.derived
}

// currentSpace describes the pool to the model. Whatever changes the pool or its links clears a.space.
func (a *algorithm) currentSpace() effects.Space {
	if a.space == nil {
		a.space = new(a.Pool.space(a.search))
		a.Links.setReach(a.rubrics(), &a.Pool, a.space)
	}
	return *a.space
}

// lag is set by the size of the run, never by its concurrency. It is smaller at the start, while
// the pool takes shape, and towards the final race, whose entrants are chosen without the steps pending.
func (a *algorithm) lag() int {
	steps := float64(a.Planned) / trialSize
	lag := min(steps/lagsPerRound, mostLag)
	lag = min(lag, max(2*leastLag, lag/6)+float64(a.search.Told))
	if a.Stage == exploring {
		lag = min(lag, max(lag/2, steps*(1-a.finalShare()-a.search.Used())/2))
	}
	return max(leastLag, int(lag))
}

func (a *algorithm) reopen() {
	if a.Stage == finishing || a.Stage == decided {
		a.Stage = exploring
	}
	a.Final, a.Review.Due, a.Design.Wave.Raced, a.Design.Shortlist = finalRace{}, 0, "", nil
	if a.Forms.Winner == 0 {
		a.Forms = formRace{Following: a.Forms.Following}
	}
	a.Editor.Spent, a.Editor.EmptyReflections = budget.Amount{}, 0
}

func (a *algorithm) Ask() (step.Step, bool) {
	if a.Round != a.search.Round.Number {
		a.Round = a.search.Round.Number
		a.reopen()
	}
	if a.mustWait() || a.search.Round.CannotLearn {
		return step.Step{}, false
	}
	a.Planned = a.search.Planned()
	for {
		var s step.Step
		var ok bool
		switch a.Stage {
		case unopened:
			a.open()
			continue
		case a.Design.Wave.Raced:
		case opening:
			s, ok = a.nextOpeningHeat()
		case exploring:
			s, ok = a.explore()
		case finishing:
			s, ok = a.nextFinalStep()
		case decided:
			return step.Step{}, false
		}
		if ok || !a.advance() {
			return s, ok
		}
	}
}

// advance leaves a stage that has nothing to ask, unless it must hear of pending steps first.
func (a *algorithm) advance() bool {
	s := a.search
	switch {
	case a.Stage == exploring && (len(s.Pending) == 0 || s.Round.Converged != "" ||
		s.Used() > 1-a.finalShare()-finalSlack):
		a.beginFinal()
		a.Stage = finishing
	case len(s.Pending) > 0:
		return false
	case a.Stage == opening:
		scores := a.Opening.scores()
		a.Review.Seeds = rankBy(s, func(i int) float64 { return scores[s.Seeds[i].Name] })
		frame := s.LeadingSeeds(a.Review.Seeds)[0]
		a.Review.Leader = s.Seeds[frame].Name
		a.frame(frame)
	default:
		a.decide()
		a.Stage = decided
	}
	return true
}

// open chooses the seed whose outline frames the trials. Seeds of a few plain sentences dissolve into the
// pool, so the shortest will do, and the model compares them. Longer ones must race, unless one is the baseline.
func (a *algorithm) open() {
	s := a.search
	a.Links, a.Review.Standing = newLinks(a.rubrics()), s.FirstStanding()
	frames := s.LeadingSeeds(a.Review.Seeds)
	switch {
	case canDissolve(s):
		a.frame(slices.MinFunc(frames, func(i, j int) int { return len(s.Seeds[i].Text) - len(s.Seeds[j].Text) }))
	case len(s.Seeds) == 1 || s.Baseline != "" || s.Earlier != nil:
		a.frame(frames[0])
	default:
		a.Stage, a.Opening.Until, a.Opening.Race.Variance = opening, openingShare, answerVariance
		for i := range s.Seeds {
			a.Opening.join(a.seedMember(i), 0, priors{own: 1})
		}
	}
}

// nextOpeningHeat puts an example to all seeds.
func (a *algorithm) nextOpeningHeat() (step.Step, bool) {
	example, ok := a.Opening.nextExample(a.search, len(a.Opening.Members))
	if !ok {
		return step.Step{}, false
	}
	return a.Opening.heat(a.search, example, indexes(a.Opening.Members)), true
}

func (a *algorithm) frame(seed int) {
	a.Stage, a.Pool = exploring, newPool(a.search, seed)
	if a.search.Earlier != nil {
		a.recall(a.search.Earlier.Directives)
	}
}

// explore returns an edit, a request for links or a trial, whichever is most due.
func (a *algorithm) explore() (step.Step, bool) {
	s := a.search
	trial, limit := s.CostPerHundred(s.Trials()).Scale(trialSize/100.0), s.ShareAt(1-a.finalShare())
	if s.Round.Converged != "" || s.UsableExample() < 0 || !s.Spending.Affords(s.Trials(), trial, limit) {
		return step.Step{}, false
	}
	if edit, ok := a.nextEdit(); ok {
		category, nominal := step.Category{Operator: string(edit.Operator)}, edit.nominal(s)
		a.Editor.Spent = a.Editor.Spent.Add(s.Spending.Expect(category, nominal))
		return step.Step{Work: edit, Category: category, Nominal: nominal}, true
	}
	if a.writerInDoubt() && a.Editor.Reflecting > 0 {
		return step.Step{}, false
	}
	if check, ok := a.nextRepeatCheck(); ok {
		return step.Step{Work: check, Nominal: check.nominal(s)}, true
	}
	if next, ok := a.nextPlacing(); ok {
		return next, true
	}
	if s.Batched && !a.inWave() {
		if request, asks, begins := a.prepareWave(); !begins {
			return step.Step{Work: request, Nominal: request.nominal(s)}, asks
		}
	}
	if next, ok := a.nextFormStep(); ok {
		return next, true
	}
	if request, ok := a.nextLinks(0); ok {
		return step.Step{Work: request, Nominal: request.nominal(s)}, true
	}
	// Lists that are ignored teach nothing, so no more are tried until the form is chosen.
	if a.Forms.Ignored && a.Forms.Stage != decided && len(s.Pending) > 0 {
		return step.Step{}, false
	}
	// With nothing to vary, one trial at a time gives the writer failures to work from.
	if len(a.Pool.Directives) == 0 && len(s.Pending) > 1 {
		return step.Step{}, false
	}
	example := a.nextExample()
	return s.Trial(example, a.recombine(example)), true
}

func (a *algorithm) Tell(w step.Work, o step.Outcome) {
	switch w := w.(type) {
	case directiveEdit:
		a.tellEdit(w, o)
	case repeatCheck:
		a.tellRepeatCheck(w, o.Links)
	case linking:
		a.Links.record(a.search, &a.Pool, w, o.Links)
		a.space = nil
	case placing:
		a.tellPlacing(w, o.Links)
	case writing:
		a.tellWriting(w, o)
	case step.Trial:
		if s := a.search; s.Batched && (a.Stage == opening || a.Stage == finishing && s.Told > a.Final.Since) {
			a.Design.Wave.Raced = a.Stage
		}
		a.tellTrial(w, o.Scores)
	}
	if a.Stage == exploring {
		a.advanceForms()
	}
	s, r := a.search, &a.Review
	if a.Stage == exploring && s.Used() >= r.Due && s.Evaluations >= r.Evaluations+step.LeastEvaluations {
		a.review(a.sample(reviewDraws))
		r.Due = s.Used() + reviewShare
	}
}

func (a *algorithm) tellTrial(t step.Trial, scores []step.Score) {
	switch isHeat := t.Entrants[0].Name != ""; {
	case a.Stage == opening:
		a.Opening.addScores(a.Opening.record(a.search, t, scores))
	case isHeat && a.toldOfFinal():
		a.tellFinal(t, scores)
	case isHeat:
		a.tellForms(t, scores)
	case a.search.Told > a.Forms.Forgotten:
		a.noteTrial(t, scores)
		a.learn(t, scores)
	}
}

func (a *algorithm) tellWriting(w writing, o step.Outcome) {
	if !a.toldOfFinal() {
		if m, ok := a.written(&a.Forms.population, w, o); ok {
			a.Forms.join(m, a.sample(reviewDraws).mean.Merit(a.currentSpace(), m.Draft.Choice), a.Forms.priors())
		}
	} else if m, ok := a.written(&a.Final.population, w, o); ok {
		a.Final.join(m, a.expect(a.sample(reviewDraws), m), a.finalPriors())
	}
}

// toldOfFinal reports whether the step just told was the final race's.
func (a *algorithm) toldOfFinal() bool { return a.Stage == finishing && a.search.Told > a.Final.Since }

func (a *algorithm) Standing() step.Standing {
	if a.Stage == unopened {
		return a.search.FirstStanding()
	}
	return a.Review.Standing
}

func (a *algorithm) WriterCost(evaluations int) budget.Amount {
	var request linking
	for _, seed := range a.search.Seeds {
		request.Directives.Texts = append(request.Directives.Texts, seed.Text)
	}
	sample, criteria := a.search.Training[:min(len(a.search.Training), 50)], 0
	for i, example := range sample {
		for k, criterion := range example.Rubric {
			if a.rubrics().sharedAs[i][k] < 0 {
				if criteria++; criteria <= linkBatch {
					request.Criteria = append(request.Criteria, criterion.Text)
				}
			}
		}
	}
	linked := min(float64(len(a.search.Training)), linkAhead*float64(evaluations)/trialSize)
	edits := min(30, 2+float64(evaluations)/50)
	return request.nominal(a.search).Scale(edits + linked*float64(criteria)/float64(len(sample)*linkBatch))
}
