package directives

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"hone/mutate"
	"hone/search/internal/directives/form"
	"hone/search/internal/directives/race"
	"hone/search/internal/step"
)

// population is whole prompts that race in heats, each of which puts one example to a few of them.
// The first member is the reference: it is in every heat, and the guards hold the others against it.
type population struct {
	Members []member  `json:"members"`
	Race    race.Race `json:"race"`
	// Asked and Told count heats.
	Asked int `json:"asked"`
	Told  int `json:"told"`
	// Next counts the examples that it has gone through, and Until is how much of the allowance is used at its end.
	Next  int     `json:"next"`
	Until float64 `json:"until"`
	// Queue holds the members that the writer must first be asked for, and Writing counts those pending.
	Queue   []writing `json:"queue"`
	Writing int       `json:"writing"`
}

// member is a whole prompt, with the directives and the layout that it was made from.
type member struct {
	ID       string           `json:"id"`
	Draft    draft            `json:"draft"`
	Layout   layout           `json:"layout"`
	Operator string           `json:"operator"`
	Parents  []string         `json:"parents"`
	Guards   step.GuardRecord `json:"guards"`
}

// priors holds the standard deviation of what each trait of a member adds to the score that the model expects.
type priors struct{ form, count, order, own float64 }

func (m member) traits(sd priors) []race.Trait {
	if m.Operator == step.SeedOperator {
		return []race.Trait{{Name: m.ID, SD: sd.own}}
	}
	return []race.Trait{
		{Name: m.ID, SD: sd.own}, {Name: string(m.Layout.Form), SD: sd.form},
		{Name: fmt.Sprint("count ", m.Layout.Most), SD: sd.count},
		{Name: fmt.Sprint("order ", m.Layout.Order), SD: sd.order},
	}
}

// join enters a member, unless its prompt is in already.
func (p *population) join(m member, expected float64, sd priors) {
	if p.index(m.ID) == none {
		p.Members = append(p.Members, m)
		p.Race.Enter(expected, m.traits(sd)...)
	}
}

func (p *population) index(id string) int {
	return slices.IndexFunc(p.Members, func(m member) bool { return m.ID == id })
}

func (a *algorithm) seedMember(i int) member {
	m := member{ID: a.search.Seeds[i].Name, Layout: layout{Form: form.List}, Operator: step.SeedOperator}
	if a.Pool.Seeds != nil {
		m.Draft = a.seedDraft(i)
	}
	return m
}

// enrol gives a member its prompt's id, and reports false for a prompt that could not be handed over.
// Unless the writer gave the prompt, it is rendered from the member's directives.
func (a *algorithm) enrol(m *member, written string) bool {
	s, prompt := a.search, written
	if m.Layout.Form != form.Composed {
		prompt = a.Pool.as(m.Layout).render(s, m.Draft.Base, m.Draft.Choice)
	}
	if !a.mayLead(prompt) || mutate.Length(prompt) > s.MaxWords {
		return false
	}
	m.ID = s.Identify(prompt, m.Operator, m.Parents...)
	return true
}

// heat returns the trial of some members on an example.
func (p *population) heat(s *step.Search, example int, members []int) step.Step {
	var entrants []step.Entrant
	for _, i := range members {
		entrants = append(entrants, step.Entrant{Name: p.Members[i].ID, Prompt: s.Candidate(p.Members[i].ID).Prompt})
	}
	p.Asked++
	return s.Trial(example, entrants)
}

// nextExample returns an example for a heat of this size, if the race can afford one.
// It goes through them from the last, which the search has used least.
func (p *population) nextExample(s *step.Search, size int) (int, bool) {
	n := len(s.Training)
	for skipped := 0; skipped < n && size > 1; skipped++ {
		example := n - 1 - (p.Next+skipped)%n
		if s.Visits[example] < 0 {
			continue
		}
		if !s.Spending.Affords(s.Trials(), s.TrialCost(example, size), s.ShareAt(p.Until)) {
			break
		}
		p.Next += skipped + 1
		return example, true
	}
	return none, false
}

// fillHeat adds to a heat the challengers with the best hope of beating one member. Their hope is drawn
// at random, as in Thompson sampling, so that heats which are asked for together differ.
func (p *population) fillHeat(s *step.Search, heat, challengers []int, best int) []int {
	posterior, hope := p.Race.Posterior(), map[int]float64{}
	challengers = slices.DeleteFunc(challengers, func(i int) bool { return slices.Contains(heat, i) })
	for _, i := range challengers {
		mean, sd := posterior.Lead(i, best)
		hope[i] = mean + sd*(1+math.Abs(s.Rand.NormFloat64()))
	}
	slices.SortStableFunc(challengers, func(i, j int) int { return cmp.Compare(hope[j], hope[i]) })
	return append(heat, challengers[:min(len(challengers), trialSize-len(heat))]...)
}

// record counts a heat for its candidates and the guards, and returns the members whose scores count, with these.
func (p *population) record(s *step.Search, t step.Trial, scores []step.Score) (members []int, counted []step.Score) {
	p.Told++
	for place, score := range scores {
		if !score.Counts() {
			continue
		}
		i := p.index(t.Entrants[place].Name)
		members, counted = append(members, i), append(counted, score)
		s.Candidate(p.Members[i].ID).Add(score.Value)
		if place > 0 && scores[0].Counts() {
			p.Members[i].Guards.Add(s, t.Example, score, scores[0])
		}
	}
	return members, counted
}

// breaksGuards reports whether a member is clearly past a guard. One with few answers is taken
// to be when another of its form is, unless that is a list, which the model keeps within them.
func (p *population) breaksGuards(s *step.Search, m member) bool {
	relativeBreaks := func(other member) bool { return other.Layout.Form == m.Layout.Form && other.Guards.Breaks(s) }
	return m.Guards.Breaks(s) || m.Layout.Form != form.List &&
		s.Candidate(m.ID).N < 2*leastHeats && slices.ContainsFunc(p.Members, relativeBreaks)
}

// addScores gives the race the whole scores of a heat.
func (p *population) addScores(members []int, scores []step.Score) {
	values := make([]float64, len(scores))
	for place, score := range scores {
		values[place] = score.Value
	}
	p.Race.Add(members, values, 1)
}

// scores returns each member's posterior mean, by its id.
func (p *population) scores() map[string]float64 {
	scores := map[string]float64{}
	for i, score := range p.Race.Posterior().Scores {
		scores[p.Members[i].ID] = score
	}
	return scores
}

// writing asks the writer for what a member needs: an example, or its whole text.
type writing struct {
	Member member `json:"member"`
	// Opening is what the prompt has before its directives.
	Opening    string   `json:"opening"`
	Directives []string `json:"directives"`
}

func (writing) Kind() string { return "writing" }

func (w writing) Do(ctx context.Context, worker step.Worker) (step.Outcome, error) {
	var child mutate.Child
	var err error
	if editor := worker.Editor(); w.Member.Layout.Form == form.Composed {
		child, err = editor.Compose(ctx, w.Opening, w.Directives)
	} else {
		editor.Base = w.Opening
		child, err = editor.Demonstrate(ctx, w.Directives)
	}
	if err != nil {
		return step.Outcome{}, step.UnlessMissing(err)
	}
	return step.Outcome{Children: []mutate.Child{child}}, nil
}

// order queues a member for the writer.
func (a *algorithm) order(p *population, m member) {
	opening, directives := a.Pool.as(m.Layout).split(a.search, m.Draft.Base, m.Draft.Choice)
	if len(directives) > 1 {
		p.Queue = append(p.Queue, writing{m, opening, directives})
	}
}

// nextWriting returns the first request in the queue, if the round can afford it.
func (p *population) nextWriting(s *step.Search) (step.Step, bool) {
	if len(p.Queue) == 0 {
		return step.Step{}, false
	}
	w := p.Queue[0]
	next := step.Step{Work: w, Category: step.Category{Operator: string(w.Member.Layout.Form)}}
	next.Nominal = s.EditCost(writingTokens, w.Directives...)
	if !s.Spending.Affords(next.Category, next.Nominal, s.Allowance()) {
		return step.Step{}, false
	}
	p.Queue = p.Queue[1:]
	p.Writing++
	return next, true
}

// written returns the member that the writer has completed, if it can race.
func (a *algorithm) written(p *population, w writing, o step.Outcome) (member, bool) {
	p.Writing--
	m := w.Member
	if len(o.Children) == 0 || !a.search.Admit(o.Children[0]) {
		return m, false
	}
	if m.Layout.Form == form.Example {
		m.Layout.Example = o.Children[0].Text
	}
	ok := a.enrol(&m, o.Children[0].Text)
	return m, ok
}
