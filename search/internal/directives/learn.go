package directives

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// learn gives the models those of a trial's answers that count.
func (a *algorithm) learn(t step.Trial, scores []step.Score) {
	var answers []answer
	for i, score := range scores {
		if score.Counts() {
			answers = append(answers, answer{score, t.Entrants[i].Choice})
		}
	}
	var counted, graded []step.Score
	var choices []effects.Choice
	answers = a.barFailing(answers)
	a.learnFigures(t.Example, answers)
	for _, answer := range answers {
		counted, choices = append(counted, answer.Score), append(choices, answer.choice)
		if answer.Graded() {
			graded = append(graded, answer.Score)
		}
	}
	if len(graded) == 0 {
		return
	}
	a.noteFailures(t.Example, answers)
	if len(counted) < 2 {
		return
	}
	space := a.currentSpace()
	rows, rest := a.rows(t.Example, counted)
	if rows == nil {
		floats.Scale(1/space.Weight, rest.Good)
		a.Model.Observe(space, choices, []effects.Row{rest})
		return
	}
	a.Model.Observe(space, choices, rows)
	// The rest has a model of its own because it is often far less noisy than a verdict.
	if a.Rest.Freedom > 0 || floats.Max(rest.Good)-floats.Min(rest.Good) > step.Tolerance {
		a.Rest.Observe(unlinked(space), choices, []effects.Row{rest})
	}
}

// forget drops all that trials have shown, as when they go on in another form.
func (a *algorithm) forget() {
	a.Model, a.Rest, a.Figures = effects.Model{}, effects.Model{}, nil
	a.Design.Chance, a.Design.Harm, a.Design.Suspicion = nil, nil, nil
}

// rows turns scores into an outcome for each criterion, and one for what those leave of the objective.
func (a *algorithm) rows(example int, scores []step.Score) (rows []effects.Row, rest effects.Row) {
	r := a.rubrics()
	rest.Directive = mutate.Unlinked
	for _, score := range scores {
		rest.Good = append(rest.Good, score.Value)
	}
	criteria := len(r.weights[example])
	for _, score := range scores {
		criteria = min(criteria, len(score.Credit))
	}
	for i, weight := range r.weights[example][:criteria] {
		if weight == 0 {
			continue
		}
		row := effects.Row{Directive: a.Links.of(r, example, i), Good: make([]float64, len(scores))}
		for p, score := range scores {
			row.Good[p] = score.Credit[i] * math.Copysign(1, weight)
			rest.Good[p] -= score.Credit[i] * weight
		}
		rows = append(rows, row)
	}
	return rows, rest
}

// unlinked returns the space as the model of the rest sees it: one outcome, linked to nothing.
func unlinked(space effects.Space) effects.Space {
	space.Whole, space.Weight, space.Directives = true, 1, slices.Clone(space.Directives)
	for j := range space.Directives {
		space.Directives[j].Reach = 0
	}
	return space
}

// believe draws every effect on the objective from the posterior.
func (a *algorithm) believe() effects.Belief {
	space := a.currentSpace()
	length := a.drawLength()
	belief := a.Model.Draw(a.search.Rand, space)
	if a.Rest.Freedom > 0 {
		rest := a.Rest.Draw(a.search.Rand, unlinked(space))
		floats.Add(belief.Alone, rest.Alone)
		belief.Length += rest.Length
	}
	a.Earlier.blend(a.search.Rand, belief, space, a.search.Evaluations)
	for j, d := range a.Pool.Directives {
		if d.Barred {
			belief.Alone[j] = d.Failures.drawEffect(a.search.Rand)
		}
	}
	a.drawFigures(&belief, length)
	return belief
}
