package search

import (
	"slices"

	"hone/budget"
	"hone/internal/effects"
	"hone/mutate"
)

// Shares of a round's allowance.
const (
	openingShare = 0.12
	finalShare   = 0.04
	reviewShare  = 0.08 // between two reviews
)

// directives treats a prompt as a choice among short instructions, and learns about all of them at
// once from answers to many recombinations. See docs/how-it-works.md.
type directives struct {
	Stage   directivesStage
	Planned int // evaluations in this round

	Pool   pool
	Links  links
	Editor editor
	Sieve  sieve
	// Model explains the criteria, and Rest what they leave of the objective, such as a penalty for length.
	Model, Rest effects.Model
	Design      design
	// Opening chooses among seeds that the pool cannot express, and Final among whole prompts.
	Opening, Final race
	Review         review

	// Both are derived from the rest.
	derived *rubrics
	space   *effects.Space
}

type directivesStage int

const (
	unopened directivesStage = iota
	opening
	exploring
	finishing
	decided
)

func (a *directives) rubrics(c *core) *rubrics {
	if a.derived == nil {
		a.derived = readRubrics(c.setup)
	}
	return a.derived
}

// currentSpace describes the pool to the model. Whatever changes the pool or its links clears a.space.
func (a *directives) currentSpace(c *core) effects.Space {
	if a.space == nil {
		a.space = new(a.Pool.space(c.setup))
		a.Links.setReach(a.rubrics(c), a.space)
	}
	return *a.space
}

// lag is set by the size of the run, never by its concurrency. It is smaller at the start, while
// the pool takes shape, and towards the final race, whose entrants are chosen without the steps pending.
func (a *directives) lag(c *core) int {
	const least, most, lagsPerRound = 6, 400, 10
	steps := float64(a.Planned) / trialSize
	lag := min(steps/lagsPerRound, most)
	lag = min(lag, max(2*least, lag/6)+float64(c.Told))
	if a.Stage == exploring {
		lag = min(lag, max(lag/2, steps*(1-finalShare-c.progress())/2))
	}
	return max(least, int(lag))
}

func (a *directives) reopen() {
	a.Stage, a.Final, a.Review.Due = min(a.Stage, exploring), race{}, 0
	a.Editor.Spent, a.Editor.Fruitless = budget.Amount{}, 0
}

func (a *directives) ask(c *core) (step, bool) {
	a.Planned = c.planned()
	for {
		var s step
		var ok bool
		switch a.Stage {
		case unopened:
			a.open(c)
			continue
		case opening:
			s, ok = a.Opening.ask(c)
		case exploring:
			s, ok = a.explore(c)
		case finishing:
			s, ok = a.Final.ask(c)
		case decided:
			return step{}, false
		}
		if ok || !a.advance(c) {
			return s, ok
		}
	}
}

// advance leaves a stage that has nothing to ask, unless it must hear of pending steps first.
func (a *directives) advance(c *core) bool {
	switch {
	case a.Stage == exploring && (len(c.Pending) == 0 || c.Round.Converged != "" || c.progress() > 1-2*finalShare):
		a.beginFinal(c)
		a.Stage = finishing
	case len(c.Pending) > 0:
		return false
	case a.Stage == opening:
		a.frame(c, a.Opening.winner())
	default:
		a.decide(c)
		a.Stage = decided
	}
	return true
}

// open chooses the seed whose outline frames every prompt. Seeds of a few plain sentences dissolve
// into the pool, and the model compares them. Longer ones must race.
func (a *directives) open(c *core) {
	n, r := len(c.training), a.rubrics(c)
	a.Links = links{Own: make([][]int8, n), OwnAsked: make([]int, n), Shared: slices.Repeat([]int8{mutate.Unlinked}, len(r.shared))}
	sentences, shortest := 0, 0
	for i, seed := range c.Seeds {
		sentences += len(mutate.Parse(seed.Text, c.pinned, poolSize).Parts())
		if len(seed.Text) < len(c.Seeds[shortest].Text) {
			shortest = i
		}
	}
	if len(c.Seeds) == 1 || sentences <= seedsRoom && !slices.ContainsFunc(c.Seeds, isDocument) {
		a.frame(c, shortest)
		return
	}
	a.Stage, a.Opening.Until = opening, openingShare
	for _, seed := range c.Seeds {
		a.Opening.enter(entrant{Name: seed.Name, Prompt: seed.Text}, 0, 1)
	}
}

func (a *directives) frame(c *core, seed int) {
	a.Stage, a.Pool = exploring, newPool(c.setup, seed)
	a.Review.Baseline = c.Seeds[seed].Name
	a.Review.Leader = a.Review.Baseline
}

// explore returns an edit, a request for links or a trial, whichever is most due.
func (a *directives) explore(c *core) (step, bool) {
	limit := c.shareAt(1 - finalShare)
	room := c.hundred(c.trials()).Scale(trialSize / 100.0)
	if c.Round.Converged != "" || c.usableExample() < 0 || !c.Purse.affords(c.trials(), room, limit) {
		return step{}, false
	}
	if edit, ok := a.nextEdit(c, c.progress()); ok {
		nominal := edit.nominal(c)
		a.Editor.Spent = a.Editor.Spent.Add(c.Purse.expect(account{Operator: edit.Operator}, nominal))
		return step{Work: edit, Account: account{Operator: edit.Operator}, Nominal: nominal}, true
	}
	if sift, ok := a.nextSifting(); ok {
		return step{Work: sift, Nominal: c.edit(4*len(sift.Texts), sift.Texts...)}, true
	}
	if request, ok := a.nextLinks(c); ok {
		return step{Work: request, Nominal: request.nominal(c)}, true
	}
	// With nothing to vary, one trial at a time gives the writer failures to work from.
	if len(a.Pool.Directives) == 0 && len(c.Pending) > 1 {
		return step{}, false
	}
	example := a.nextExample(c)
	return c.trialOf(example, a.recombine(c, example)), true
}

func (a *directives) tell(c *core, w work, o outcome) {
	switch w := w.(type) {
	case directiveEdit:
		a.tellEdit(c, w, o)
	case sifting:
		a.tellSifting(w, o.Links)
	case linking:
		a.Links.record(c, &a.Pool, w, o.Links)
		a.space = nil
	case trial:
		switch {
		case a.Stage == opening:
			a.Opening.tell(c, w, o.Marks)
		case w.Entrants[0].Name != "":
			a.Final.tell(c, w, o.Marks)
		default:
			a.learn(c, w, o.Marks)
		}
	}
	if a.Stage == exploring && c.progress() >= a.Review.Due && c.Evaluations >= a.Review.Evaluations+leastEvaluations {
		a.review(c, reviewDraws)
		a.Review.Due = c.progress() + reviewShare
	}
}

func (a *directives) standing(c *core) (winner, baseline string) {
	if a.Review.Leader == "" {
		return c.Seeds[0].Name, c.Seeds[0].Name
	}
	return a.Review.Leader, a.Review.Baseline
}

func (a *directives) describe(e *Estimates) {
	e.Directives, e.Clashes = a.Review.Directives, a.Review.Clashes
}

func (a *directives) writerEstimate(c *core, evaluations int) budget.Amount {
	var request linking
	for _, seed := range c.Seeds {
		request.Directives.Texts = append(request.Directives.Texts, seed.Text)
	}
	sample, criteria := c.training[:min(len(c.training), 50)], 0
	for i, example := range sample {
		for k, criterion := range example.Rubric {
			if a.rubrics(c).sharedAs[i][k] < 0 {
				if criteria++; criteria <= linkBatch {
					request.Criteria = append(request.Criteria, criterion.Text)
				}
			}
		}
	}
	linked := min(float64(len(c.training)), linkAhead*float64(evaluations)/trialSize)
	edits := min(30, 2+float64(evaluations)/50)
	return request.nominal(c).Scale(edits + linked*float64(criteria)/float64(len(sample)*linkBatch))
}
