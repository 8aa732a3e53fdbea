package search

import (
	"cmp"
	"context"
	"slices"

	"hone/budget"
	"hone/evaluator"
	"hone/llm"
	"hone/mutate"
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
	// barrenSteps without one child that passes the guards end the search.
	barrenSteps = 10
)

// capo breeds whole prompts, and races children against the population on blocks of examples.
type capo struct {
	Members []*member // the population, and the children while they race
	// Seeds keeps every seed's results after it has left the population.
	Seeds   []member
	Shots   []string
	Course  []int // the examples of a race, in order
	Longest int   // the length of the longest first prompt

	Stage  stage
	Queue  []step // made but not yet asked for
	Length int    // how much of the course the race at hand has covered
	Barren int
	Leader string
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

// member is a candidate with its results along the course.
type member struct {
	ID          string
	Instruction string
	Shots       []int
	Words       int
	Marks       []mark
}

func (*capo) lag(*core) int { return 2 * blockSize }

func (a *capo) reopen() { a.Stage, a.Barren = breedingChildren, 0 }

func (a *capo) describe(*Estimates) {}

func (a *capo) ask(c *core) (step, bool) {
	for len(a.Queue) == 0 {
		if len(c.Pending) > 0 || !a.plan(c) {
			return step{}, false
		}
	}
	s := a.Queue[0]
	a.Queue = a.Queue[1:]
	if t, ok := s.Work.(trial); ok {
		s = c.trialOf(t.Example, t.Entrants)
	}
	return s, true
}

// plan moves the algorithm on once all its steps are told, and reports false when it cannot.
func (a *capo) plan(c *core) bool {
	switch a.Stage {
	case preparing:
		a.prepare(c)
		a.Stage = populating
	case populating:
		a.populate(c)
		a.Stage = breedingChildren
	case breedingChildren:
		a.Stage, a.Length = racing, 0
		if !a.breed(c) {
			a.Stage = lastRace
		}
	case racing:
		a.eliminate()
		if len(a.Members) <= populationSize && a.Length >= blockSize || !a.extendRace(c) {
			a.endRace(c)
			a.Stage = breedingChildren
		}
	case lastRace:
		if !a.extendRace(c) {
			a.endRace(c)
			a.Stage = ended
		}
	case ended:
		return false
	}
	return true
}

// prepare sets apart the shortest conversations as few-shot examples, and races on the others.
// Where an example has no ideal answer, the target writes one.
func (a *capo) prepare(c *core) {
	size := func(i int) int { return len(mutate.Shot(c.training[i].Conversation, "")) }
	var shots []int
	for i, example := range c.training[:min(len(c.training), 10*shotPool)] {
		if example.Case == nil && !slices.ContainsFunc(example.Conversation, hasImages) {
			shots = append(shots, i)
		}
	}
	slices.SortStableFunc(shots, func(i, j int) int { return cmp.Compare(size(i), size(j)) })
	shots = shots[:min(len(shots), shotPool, len(c.training)/5, max(1, c.planned()/25))]
	shown := map[string]bool{}
	for _, i := range shots {
		example := c.training[i]
		shown[example.Cluster()] = true
		c.Visits[i]++
		if example.Ideal != "" {
			a.Shots = append(a.Shots, mutate.Shot(example.Conversation, example.Ideal))
		} else {
			nominal, _ := c.Task.Estimate(evaluator.Question{Example: example, Target: c.target}, evaluator.Judge{})
			a.Queue = append(a.Queue, step{Work: demonstration{i}, Nominal: nominal})
		}
	}
	for i, example := range c.training {
		if len(a.Course) < maxBlocks*blockSize && !shown[example.Cluster()] {
			a.Course = append(a.Course, i)
		}
	}
}

func hasImages(m llm.Message) bool { return len(m.Images) > 0 }

// populate starts with the seeds, and fills any places left with seeds that carry few-shot examples.
func (a *capo) populate(c *core) {
	for _, seed := range c.Seeds {
		a.Members = append(a.Members, &member{ID: seed.Name, Instruction: seed.Text, Words: mutate.Length(seed.Text)})
		a.Seeds = append(a.Seeds, member{ID: seed.Name})
	}
	places := min(populationSize, c.planned()/blockSize) - len(c.Seeds)
	for i := 0; i < places && len(a.Shots) > 0; i++ {
		seed := c.Seeds[i%len(c.Seeds)]
		a.join(c, seed.Text, c.rng.Perm(len(a.Shots))[:1+c.rng.IntN(min(mutate.MaxShots, len(a.Shots)))], "few-shot", seed.Name)
	}
	for _, m := range a.Members {
		a.Longest = max(a.Longest, m.Words, 1)
	}
}

// join adds a candidate unless it is a duplicate.
func (a *capo) join(c *core, instruction string, shots []int, operator string, parents ...string) {
	texts := make([]string, len(shots))
	for i, shot := range shots {
		texts[i] = a.Shots[shot]
	}
	prompt := mutate.WithShots(instruction, texts)
	words := mutate.Length(prompt)
	if slices.ContainsFunc(c.Candidates, func(other Candidate) bool {
		return 10*abs(len(other.Prompt)-len(prompt)) <= len(prompt) && mutate.Same(other.Prompt, prompt)
	}) {
		c.admit(mutate.Child{Rejected: mutate.Duplicate})
		return
	}
	a.Barren = 0
	a.Members = append(a.Members, &member{ID: c.enrol(prompt, operator, parents...), Instruction: instruction, Shots: shots, Words: words})
}

func abs(n int) int { return max(n, -n) }

// breed queues a step's children, if the money left can also give them a race.
func (a *capo) breed(c *core) bool {
	if a.Barren >= barrenSteps {
		c.Round.Converged = "the writer's last children were all rejected"
		return false
	}
	firstBlock := c.hundred(c.trials()).Scale(float64(childrenPerStep*min(blockSize, len(a.Course))) / 100)
	if a.Leader != "" && !c.Purse.affords(c.trials(), firstBlock, c.allowance()) {
		return false
	}
	a.Barren++
	for range childrenPerStep {
		order := c.rng.Perm(len(a.Members))
		mother, father := a.Members[order[0]], a.Members[order[len(order)-1]]
		shots := mutate.VaryShots(c.rng, mutate.CrossShots(c.rng, mother.Shots, father.Shots), len(a.Shots))
		reply := (len(mother.Instruction) + len(father.Instruction)) / llm.BytesPerToken
		a.Queue = append(a.Queue, step{
			Work:    breeding{mother.ID, father.ID, mother.Instruction, father.Instruction, shots},
			Nominal: c.edit(reply, mother.Instruction, father.Instruction).Scale(2),
		})
	}
	return true
}

func (a *capo) tell(c *core, w work, o outcome) {
	switch w := w.(type) {
	case demonstration:
		for _, e := range o.Evaluations {
			a.Shots = append(a.Shots, mutate.Shot(c.training[w.Example].Conversation, e.Text))
		}
	case breeding:
		for _, child := range o.Children {
			if c.admit(child) {
				a.join(c, child.Text, w.Shots, "merge and reword", slices.Compact([]string{w.MotherID, w.FatherID})...)
			}
		}
	case trial:
		a.record(c, w, o)
	}
}

// demonstration has the target answer a few-shot example.
type demonstration struct{ Example int }

func (d demonstration) do(ctx context.Context, w worker) (outcome, error) {
	seed := w.Seeds[d.Example%len(w.Seeds)]
	answer, err := w.evaluator().Answer(ctx, w.question(w.training[d.Example], entrant{Name: seed.Name, Prompt: seed.Text}))
	if err != nil || answer.Finish != llm.Complete {
		return outcome{}, err
	}
	return outcome{Evaluations: []evaluator.Evaluation{{Answer: answer}}}, nil
}

// breeding merges two parents' instructions and rewords the result.
type breeding struct {
	MotherID, FatherID string
	Mother, Father     string
	Shots              []int
}

func (b breeding) do(ctx context.Context, w worker) (outcome, error) {
	child, err := w.writer().Merge(ctx, b.Mother, b.Father)
	if err == nil && child.Rejected == "" {
		child, err = w.writer().Reword(ctx, child.Text)
	}
	if err != nil {
		return outcome{}, unlessMissing(err)
	}
	return outcome{Children: []mutate.Child{child}}, nil
}

func (*capo) writerEstimate(c *core, evaluations int) budget.Amount {
	const blocksPerChild = 3
	parent := c.Seeds[len(c.Seeds)-1].Text
	return c.edit(len(parent)/2, parent, parent).Scale(2 * max(childrenPerStep, float64(evaluations)/(blocksPerChild*blockSize)))
}
