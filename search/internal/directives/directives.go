// Package directives is the default search algorithm. It treats a prompt as a choice among short
// instructions, and learns about all of them at once from answers to many recombinations.
// See docs/how-it-works.md.
package directives

import (
	"cmp"
	"slices"

	"hone/budget"
	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// Shares of a round's allowance.
const (
	openingShare = 0.12
	finalShare   = 0.04
	reviewShare  = 0.08 // between two reviews
)

type algorithm struct {
	search *step.Search
	// Round is the number of the last round that it searched in.
	Round int `json:"round"`

	Stage   stage `json:"stage"`
	Planned int   `json:"planned"` // evaluations in this round

	Pool    pool         `json:"pool"`
	Links   links        `json:"links"`
	Editor  editor       `json:"editor"`
	Repeats repeatFinder `json:"repeats"`
	// Model explains the criteria, and Rest what they leave of the objective, such as a penalty for length.
	Model  effects.Model `json:"model"`
	Rest   effects.Model `json:"rest"`
	Design design        `json:"design"`
	// Opening chooses among seeds that the pool cannot express, and Final among whole prompts.
	Opening race   `json:"opening"`
	Final   race   `json:"final"`
	Review  review `json:"review"`

	// Both are derived from the rest.
	derived *rubrics
	space   *effects.Space
}

// New returns the algorithm at its start.
func New(s *step.Search) step.Algorithm { return &algorithm{search: s} }

func init() {
	step.Register[directiveEdit]()
	step.Register[linking]()
	step.Register[repeatCheck]()
}

type stage int

const (
	unopened stage = iota
	opening
	exploring
	finishing
	decided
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
		a.Links.setReach(a.rubrics(), a.space)
	}
	return *a.space
}

// lag is set by the size of the run, never by its concurrency. It is smaller at the start, while
// the pool takes shape, and towards the final race, whose entrants are chosen without the steps pending.
func (a *algorithm) lag() int {
	const least, most, lagsPerRound = 6, 400, 10
	steps := float64(a.Planned) / trialSize
	lag := min(steps/lagsPerRound, most)
	lag = min(lag, max(2*least, lag/6)+float64(a.search.Told))
	if a.Stage == exploring {
		lag = min(lag, max(lag/2, steps*(1-finalShare-a.search.Used())/2))
	}
	return max(least, int(lag))
}

func (a *algorithm) reopen() {
	a.Stage, a.Final, a.Review.Due = min(a.Stage, exploring), race{}, 0
	a.Editor.Spent, a.Editor.EmptyReflections = budget.Amount{}, 0
}

func (a *algorithm) Ask() (step.Step, bool) {
	if a.Round != a.search.Round.Number {
		a.Round = a.search.Round.Number
		a.reopen()
	}
	if len(a.search.Pending) >= a.lag() {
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
		case opening:
			s, ok = a.Opening.ask(a.search)
		case exploring:
			s, ok = a.explore()
		case finishing:
			s, ok = a.Final.ask(a.search)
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
	switch {
	case a.Stage == exploring && (len(a.search.Pending) == 0 || a.search.Round.Converged != "" || a.search.Used() > 1-2*finalShare):
		a.beginFinal()
		a.Stage = finishing
	case len(a.search.Pending) > 0:
		return false
	case a.Stage == opening:
		a.frame(a.Opening.winner())
	default:
		a.decide()
		a.Stage = decided
	}
	return true
}

// open chooses the seed whose outline frames every prompt. Seeds of a few plain sentences dissolve
// into the pool, and the model compares them. Longer ones must race.
func (a *algorithm) open() {
	n, r := len(a.search.Training), a.rubrics()
	a.Links = links{Own: make([][]int8, n), OwnAsked: make([]int, n), Shared: slices.Repeat([]int8{mutate.Unlinked}, len(r.shared))}
	sentences, shortest := 0, 0
	for i, seed := range a.search.Seeds {
		sentences += len(mutate.Parse(seed.Text, a.search.Pinned, poolSize).Parts())
		if len(seed.Text) < len(a.search.Seeds[shortest].Text) {
			shortest = i
		}
	}
	if len(a.search.Seeds) == 1 || sentences <= seedsRoom && !slices.ContainsFunc(a.search.Seeds, isDocument) {
		a.frame(shortest)
		return
	}
	a.Stage, a.Opening.Until = opening, openingShare
	for _, seed := range a.search.Seeds {
		a.Opening.enter(step.Entrant{Name: seed.Name, Prompt: seed.Text}, 0, 1)
	}
}

func (a *algorithm) frame(seed int) {
	a.Stage, a.Pool = exploring, newPool(a.search, seed)
	a.Review.Baseline = a.search.Seeds[seed].Name
	a.Review.Leader = a.Review.Baseline
}

// explore returns an edit, a request for links or a trial, whichever is most due.
func (a *algorithm) explore() (step.Step, bool) {
	limit := a.search.ShareAt(1 - finalShare)
	room := a.search.CostPerHundred(a.search.Trials()).Scale(trialSize / 100.0)
	if a.search.Round.Converged != "" || a.search.UsableExample() < 0 || !a.search.Spending.Affords(a.search.Trials(), room, limit) {
		return step.Step{}, false
	}
	if edit, ok := a.nextEdit(a.search.Used()); ok {
		nominal := edit.nominal(a.search)
		a.Editor.Spent = a.Editor.Spent.Add(a.search.Spending.Expect(step.Category{Operator: string(edit.Operator)}, nominal))
		return step.Step{Work: edit, Category: step.Category{Operator: string(edit.Operator)}, Nominal: nominal}, true
	}
	if check, ok := a.nextRepeatCheck(); ok {
		return step.Step{Work: check, Nominal: a.search.EditCost(4*len(check.Texts), check.Texts...)}, true
	}
	if request, ok := a.nextLinks(); ok {
		return step.Step{Work: request, Nominal: request.nominal(a.search)}, true
	}
	// With nothing to vary, one trial at a time gives the writer failures to work from.
	if len(a.Pool.Directives) == 0 && len(a.search.Pending) > 1 {
		return step.Step{}, false
	}
	example := a.nextExample()
	return a.search.Trial(example, a.recombine(example)), true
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
	case step.Trial:
		switch {
		case a.Stage == opening:
			a.Opening.tell(a.search, w, o.Scores)
		case w.Entrants[0].Name != "":
			a.Final.tell(a.search, w, o.Scores)
		default:
			a.learn(w, o.Scores)
		}
	}
	if a.Stage == exploring && a.search.Used() >= a.Review.Due && a.search.Evaluations >= a.Review.Evaluations+step.LeastEvaluations {
		a.review(reviewDraws)
		a.Review.Due = a.search.Used() + reviewShare
	}
}

func (a *algorithm) Standing() step.Standing {
	first := a.search.Seeds[0].Name
	return step.Standing{
		Leader: cmp.Or(a.Review.Leader, first), Seeds: a.search.SeedsAfter(cmp.Or(a.Review.Baseline, first)),
		Directives: a.Review.Directives, Clashes: a.Review.Clashes,
	}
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
