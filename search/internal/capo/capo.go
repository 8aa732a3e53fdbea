// Package capo is the published baseline: it breeds whole prompts, and races children against the
// population on blocks of examples.
package capo

import (
	"cmp"
	"context"
	"slices"

	"hone/budget"
	"hone/evaluator"
	"hone/llm"
	"hone/mutate"
	"hone/search/internal/step"
)

// The settings of Zehle et al., "CAPO: Cost-Aware Prompt Optimization" (2025).
const (
	populationSize  = 10
	childrenPerStep = 4
	blockSize       = 30
	maxBlocks       = 10
	raceLevel       = 0.2
	lengthPenalty   = 0.05
)

const (
	shotPool = 20
	// maxChildlessSteps without one child that passes the guards end the search.
	maxChildlessSteps = 10
)

type algorithm struct {
	search *step.Search
	// Round is the number of the last round that it searched in.
	Round int `json:"round"`

	Members []*member `json:"members"` // the population, and the children while they race
	// Seeds keeps every seed's results after it has left the population.
	Seeds    []member `json:"seeds"`
	Shots    []string `json:"shots"`
	Examples []int    `json:"examples"` // the examples of a race, in order
	Longest  int      `json:"longest"`  // the length of the longest first prompt

	Stage          stage       `json:"stage"`
	Queue          []step.Step `json:"queue"`  // made but not yet asked for
	Length         int         `json:"length"` // how much of Examples the race at hand has covered
	ChildlessSteps int         `json:"childless_steps"`
	Leader         string      `json:"leader"`
}

// New returns the algorithm at its start.
func New(s *step.Search) step.Algorithm { return &algorithm{search: s} }

func init() {
	step.Register[demonstration]()
	step.Register[breeding]()
}

type stage int

const (
	preparing stage = iota
	populating
	breedingChildren
	racing
	lastRace // of the population alone, on money too little for more children
	ended
)

// member is a candidate with its results on Examples.
type member struct {
	ID          string       `json:"id"`
	Instruction string       `json:"instruction"`
	Shots       []int        `json:"shots"`
	Words       int          `json:"words"`
	Scores      []step.Score `json:"scores"`
}

func (a *algorithm) reopen() { a.Stage, a.ChildlessSteps = breedingChildren, 0 }

func (a *algorithm) Ask() (step.Step, bool) {
	if a.Round != a.search.Round.Number {
		a.Round = a.search.Round.Number
		a.reopen()
	}
	if len(a.search.Pending) >= 2*blockSize {
		return step.Step{}, false
	}
	for len(a.Queue) == 0 {
		if len(a.search.Pending) > 0 || !a.plan() {
			return step.Step{}, false
		}
	}
	s := a.Queue[0]
	a.Queue = a.Queue[1:]
	if t, ok := s.Work.(step.Trial); ok {
		s = a.search.Trial(t.Example, t.Entrants)
	}
	return s, true
}

// plan moves the algorithm on once all its steps are told, and reports false when it cannot.
func (a *algorithm) plan() bool {
	switch a.Stage {
	case preparing:
		a.prepare()
		a.Stage = populating
	case populating:
		a.populate()
		a.Stage = breedingChildren
	case breedingChildren:
		a.Stage, a.Length = racing, 0
		if !a.breed() {
			a.Stage = lastRace
		}
	case racing:
		a.eliminate()
		if len(a.Members) <= populationSize && a.Length >= blockSize || !a.extendRace() {
			a.endRace()
			a.Stage = breedingChildren
		}
	case lastRace:
		if !a.extendRace() {
			a.endRace()
			a.Stage = ended
		}
	case ended:
		return false
	}
	return true
}

// prepare sets apart the shortest conversations as few-shot examples, and races on the others.
// Where an example has no ideal answer, the target writes one.
func (a *algorithm) prepare() {
	size := func(i int) int { return len(mutate.Shot(a.search.Training[i].Conversation, "")) }
	var shots []int
	for i, example := range a.search.Training[:min(len(a.search.Training), 10*shotPool)] {
		if example.Case == nil && !slices.ContainsFunc(example.Conversation, hasImages) {
			shots = append(shots, i)
		}
	}
	slices.SortStableFunc(shots, func(i, j int) int { return cmp.Compare(size(i), size(j)) })
	shots = shots[:min(len(shots), shotPool, len(a.search.Training)/5, max(1, a.search.Planned()/25))]
	shown := map[string]bool{}
	for _, i := range shots {
		example := a.search.Training[i]
		shown[example.Cluster()] = true
		a.search.Visits[i]++
		if example.Ideal != "" {
			a.Shots = append(a.Shots, mutate.Shot(example.Conversation, example.Ideal))
		} else {
			nominal, _ := a.search.Task.Estimate(evaluator.Question{Example: example, Target: a.search.Target}, evaluator.Judge{})
			a.Queue = append(a.Queue, step.Step{Work: demonstration{i}, Nominal: nominal})
		}
	}
	for i, example := range a.search.Training {
		if len(a.Examples) < maxBlocks*blockSize && !shown[example.Cluster()] {
			a.Examples = append(a.Examples, i)
		}
	}
}

func hasImages(m llm.Message) bool { return len(m.Images) > 0 }

// populate starts with the seeds, and fills any places left with seeds that carry few-shot examples.
func (a *algorithm) populate() {
	for _, seed := range a.search.Seeds {
		a.Members = append(a.Members, &member{ID: seed.Name, Instruction: seed.Text, Words: mutate.Length(seed.Text)})
		a.Seeds = append(a.Seeds, member{ID: seed.Name})
	}
	places := min(populationSize, a.search.Planned()/blockSize) - len(a.search.Seeds)
	for i := 0; i < places && len(a.Shots) > 0; i++ {
		seed := a.search.Seeds[i%len(a.search.Seeds)]
		a.join(seed.Text, a.search.Rand.Perm(len(a.Shots))[:1+a.search.Rand.IntN(min(mutate.MaxShots, len(a.Shots)))], "few-shot", seed.Name)
	}
	for _, m := range a.Members {
		a.Longest = max(a.Longest, m.Words, 1)
	}
}

// join adds a candidate unless it is a duplicate.
func (a *algorithm) join(instruction string, shots []int, operator string, parents ...string) {
	texts := make([]string, len(shots))
	for i, shot := range shots {
		texts[i] = a.Shots[shot]
	}
	prompt := mutate.WithShots(instruction, texts)
	words := mutate.Length(prompt)
	if slices.ContainsFunc(a.search.Candidates, func(other step.Candidate) bool {
		return 10*abs(len(other.Prompt)-len(prompt)) <= len(prompt) && mutate.Same(other.Prompt, prompt)
	}) {
		a.search.Admit(mutate.Child{Rejected: mutate.Duplicate})
		return
	}
	a.ChildlessSteps = 0
	a.Members = append(a.Members, &member{ID: a.search.Enrol(prompt, operator, parents...), Instruction: instruction, Shots: shots, Words: words})
}

func abs(n int) int { return max(n, -n) }

// breed queues a step's children, if the money left can also give them a race.
func (a *algorithm) breed() bool {
	if a.ChildlessSteps >= maxChildlessSteps {
		a.search.Round.Converged = "the writer's last children were all rejected"
		return false
	}
	firstBlock := a.search.CostPerHundred(a.search.Trials()).Scale(float64(childrenPerStep*min(blockSize, len(a.Examples))) / 100)
	if a.Leader != "" && !a.search.Spending.Affords(a.search.Trials(), firstBlock, a.search.Allowance()) {
		return false
	}
	a.ChildlessSteps++
	for range childrenPerStep {
		order := a.search.Rand.Perm(len(a.Members))
		mother, father := a.Members[order[0]], a.Members[order[len(order)-1]]
		shots := mutate.VaryShots(a.search.Rand, mutate.CrossShots(a.search.Rand, mother.Shots, father.Shots), len(a.Shots))
		reply := (len(mother.Instruction) + len(father.Instruction)) / llm.BytesPerToken
		a.Queue = append(a.Queue, step.Step{
			Work:    breeding{mother.ID, father.ID, mother.Instruction, father.Instruction, shots},
			Nominal: a.search.EditCost(reply, mother.Instruction, father.Instruction).Scale(2),
		})
	}
	return true
}

func (a *algorithm) Tell(w step.Work, o step.Outcome) {
	switch w := w.(type) {
	case demonstration:
		for _, e := range o.Evaluations {
			a.Shots = append(a.Shots, mutate.Shot(a.search.Training[w.Example].Conversation, e.Text))
		}
	case breeding:
		for _, child := range o.Children {
			if a.search.Admit(child) {
				a.join(child.Text, w.Shots, "merge and reword", slices.Compact([]string{w.MotherID, w.FatherID})...)
			}
		}
	case step.Trial:
		a.record(w, o)
	}
}

// demonstration has the target answer a few-shot example.
type demonstration struct {
	Example int `json:"example"`
}

func (demonstration) Kind() string { return "demonstration" }

func (d demonstration) Do(ctx context.Context, w step.Worker) (step.Outcome, error) {
	seed := w.Seeds[d.Example%len(w.Seeds)]
	answer, err := w.Evaluator().Answer(ctx, w.Question(w.Training[d.Example], step.Entrant{Name: seed.Name, Prompt: seed.Text}))
	if err != nil || answer.Finish != llm.Complete {
		return step.Outcome{}, err
	}
	return step.Outcome{Evaluations: []evaluator.Evaluation{{Answer: answer}}}, nil
}

// breeding merges two parents' instructions and rewords the result.
type breeding struct {
	MotherID string `json:"mother_id"`
	FatherID string `json:"father_id"`
	Mother   string `json:"mother"`
	Father   string `json:"father"`
	Shots    []int  `json:"shots"`
}

func (breeding) Kind() string { return "breeding" }

func (b breeding) Do(ctx context.Context, w step.Worker) (step.Outcome, error) {
	child, err := w.Editor().Merge(ctx, b.Mother, b.Father)
	if err == nil && child.Rejected == "" {
		child, err = w.Editor().Reword(ctx, child.Text)
	}
	if err != nil {
		return step.Outcome{}, step.UnlessMissing(err)
	}
	return step.Outcome{Children: []mutate.Child{child}}, nil
}

func (a *algorithm) WriterCost(evaluations int) budget.Amount {
	const blocksPerChild = 3
	parent := a.search.Seeds[len(a.search.Seeds)-1].Text
	return a.search.EditCost(len(parent)/2, parent, parent).Scale(2 * max(childrenPerStep, float64(evaluations)/(blocksPerChild*blockSize)))
}
