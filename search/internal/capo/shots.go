package capo

import (
	"context"
	"math/rand/v2"
	"slices"

	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
	"hone/mutate"
	"hone/search/internal/step"
)

// prepare sets apart the shortest conversations as few-shot examples, and races on the others.
// Where an example has no ideal answer, the target writes one.
func (a *algorithm) prepare() {
	s := a.search
	var shots []int
	for i, example := range s.Training[:min(len(s.Training), shotsConsidered)] {
		if a.mayShow(example) {
			shots = append(shots, i)
		}
	}
	size := func(i int) int { return len(mutate.Shot(s.Training[i].Conversation, "")) }
	slices.SortStableFunc(shots, func(i, j int) int { return size(i) - size(j) })
	shots = shots[:min(len(shots), shotPool, len(s.Training)/examplesPerShot, max(1, s.Planned()/evaluationsPerShot))]
	var shown []*dataset.Example
	for _, i := range shots {
		example := s.Training[i]
		shown = append(shown, example)
		s.Visits[i]++
		if example.Ideal != "" {
			a.Shots = append(a.Shots, mutate.Shot(example.Conversation, example.Ideal))
			continue
		}
		question := evaluator.Question{Example: example, Target: s.Target}
		nominal, _ := evaluator.Evaluator{Task: s.Task}.Estimate(question, evaluator.Judge{})
		a.Queue = append(a.Queue, step.Step{Work: demonstration{i}, Nominal: nominal})
	}
	isShown := dataset.FindClusters(s.Training).Near(shown)
	for i, example := range s.Training {
		if len(a.Examples) < maxBlocks*blockSize && !isShown(example) {
			a.Examples = append(a.Examples, i)
		}
	}
}

// mayShow reports whether an example can stand in a prompt: it is all text, and nothing in it may name a patient.
func (a *algorithm) mayShow(example *dataset.Example) bool {
	filter := a.search.Filter
	return example.Case == nil && !filter.TakesParticulars(example.Ideal, "") &&
		!slices.ContainsFunc(example.Conversation, func(m llm.Message) bool {
			return len(m.Images) > 0 || filter.TakesParticulars(m.Text, m.Text)
		})
}

// demonstration has the target answer a few-shot example.
type demonstration struct {
	Example int `json:"example"`
}

func (demonstration) Kind() string { return "demonstration" }

func (d demonstration) Do(ctx context.Context, w step.Worker) (step.Outcome, error) {
	seed := w.Seeds[d.Example%len(w.Seeds)]
	question := w.Question(w.Training[d.Example], step.Entrant{Name: seed.Name, Prompt: seed.Text})
	answer, err := w.Evaluator().Answer(ctx, question)
	if err != nil || answer.Finish != llm.Complete {
		return step.Outcome{}, err
	}
	return step.Outcome{Evaluations: []evaluator.Evaluation{{Answer: answer}}}, nil
}

// crossShots draws as many of the parents' shots as they have on average. Shots are indexes into a pool.
func crossShots(rng *rand.Rand, mother, father []int) []int {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(mother, father))))
	rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:(len(mother)+len(father))/2]
}

// varyShots adds a shot from a pool of that size, drops one or keeps them, with equal chance, and shuffles them.
func varyShots(rng *rand.Rand, shots []int, pool int) []int {
	shots = slices.Clone(shots)
	switch rng.IntN(3) {
	case 0:
		unused := slices.DeleteFunc(rng.Perm(pool), func(shot int) bool { return slices.Contains(shots, shot) })
		if len(shots) < maxShots && len(unused) > 0 {
			shots = append(shots, unused[0])
		}
	case 1:
		if len(shots) > 0 {
			drop := rng.IntN(len(shots))
			shots = slices.Delete(shots, drop, drop+1)
		}
	}
	rng.Shuffle(len(shots), func(i, j int) { shots[i], shots[j] = shots[j], shots[i] })
	return shots
}
