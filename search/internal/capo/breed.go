package capo

import (
	"context"
	"slices"
	"strings"

	"hone/budget"
	"hone/llm"
	"hone/mutate"
	"hone/search/internal/step"
)

// populate starts with the seeds, and fills any places left with an earlier search's best prompts,
// and then with seeds that carry few-shot examples.
func (a *algorithm) populate() {
	s := a.search
	for _, seed := range s.Seeds {
		a.Members = append(a.Members, &member{ID: seed.Name, Instruction: seed.Text, Words: mutate.Length(seed.Text)})
		a.Seeds = append(a.Seeds, &member{ID: seed.Name})
	}
	size := min(populationSize, s.Planned()/blockSize)
	if s.Earlier != nil {
		a.recall(size)
	}
	parents := s.LeadingSeeds(s.SeedsAfter(s.Seeds[0].Name))
	for i, places := 0, size-len(a.Members); i < places && len(a.Shots) > 0; i++ {
		seed := s.Seeds[parents[i%len(parents)]]
		shots := s.Rand.Perm(len(a.Shots))[:1+s.Rand.IntN(min(maxShots, len(a.Shots)))]
		a.join(seed.Text, shots, "few-shot", seed.Name)
	}
	for _, m := range a.Members {
		a.Longest = max(a.Longest, m.Words, 1)
	}
}

// join adds a candidate, and reports false for a duplicate.
func (a *algorithm) join(instruction string, shots []int, operator string, parents ...string) bool {
	texts := make([]string, len(shots))
	for i, shot := range shots {
		texts[i] = a.Shots[shot]
	}
	prompt := mutate.WithShots(instruction, texts)
	if slices.ContainsFunc(a.search.Candidates, func(other step.Candidate) bool {
		return mutate.Same(other.Prompt, prompt)
	}) {
		return a.search.Admit(mutate.Child{Rejected: mutate.Duplicate})
	}
	a.ChildlessSteps = 0
	a.Members = append(a.Members, &member{
		ID: a.search.Enrol(prompt, operator, parents...), Instruction: instruction, Shots: shots,
		Words: mutate.Length(prompt),
	})
	return true
}

// breed queues a step's children, if the money left can also give them a race.
func (a *algorithm) breed() bool {
	s := a.search
	if a.ChildlessSteps >= maxChildlessSteps {
		s.Round.Converged = "the writer's last children were all rejected"
		return false
	}
	firstBlock := s.CostPerHundred(s.Trials()).Scale(float64(childrenPerStep*min(blockSize, len(a.Examples))) / 100)
	if a.Leader != "" && !s.Spending.Affords(s.Trials(), firstBlock, s.Allowance()) {
		return false
	}
	a.ChildlessSteps++
	for range childrenPerStep {
		order := s.Rand.Perm(len(a.Members))
		mother, father := a.Members[order[0]], a.Members[order[len(order)-1]]
		reply := (len(mother.Instruction) + len(father.Instruction)) / llm.BytesPerToken
		a.Queue = append(a.Queue, step.Step{
			Work: breeding{
				MotherID: mother.ID, FatherID: father.ID, Mother: mother.Instruction, Father: father.Instruction,
				Base:  a.baseFor(mother, father),
				Shots: varyShots(s.Rand, crossShots(s.Rand, mother.Shots, father.Shots), len(a.Shots)),
			},
			Nominal: s.EditCost(reply, mother.Instruction, father.Instruction).Scale(2),
		})
	}
	return true
}

// baseFor returns the user's prompt that a child must keep whole, if any. A child inherits it, so
// the races choose among bases as they do among all else.
func (a *algorithm) baseFor(parents ...*member) string {
	s, bases := a.search, a.search.Bases()
	if s.EditAny || bases == nil {
		return ""
	}
	for _, parent := range parents {
		longest := ""
		for _, i := range bases {
			if text := s.Seeds[i].Text; len(text) > len(longest) && strings.HasPrefix(parent.Instruction, text) {
				longest = text
			}
		}
		if longest != "" {
			return longest
		}
	}
	return s.Seeds[bases[0]].Text
}

// breeding is CAPO's crossover and mutation: it merges two parents' instructions and rewords the result.
type breeding struct {
	MotherID string `json:"mother_id"`
	FatherID string `json:"father_id"`
	Mother   string `json:"mother"`
	Father   string `json:"father"`
	Base     string `json:"base"` // see mutate.Writer
	Shots    []int  `json:"shots"`
}

func (breeding) Kind() string { return "breeding" }

func (b breeding) Do(ctx context.Context, w step.Worker) (step.Outcome, error) {
	writer := w.Editor()
	writer.Base = b.Base
	child, err := writer.Merge(ctx, b.Mother, b.Father)
	if err == nil && child.Rejected == "" {
		child, err = writer.Reword(ctx, child.Text)
	}
	if err != nil {
		return step.Outcome{}, step.UnlessMissing(err)
	}
	return step.Outcome{Children: []mutate.Child{child}}, nil
}

func (a *algorithm) tellChild(b breeding, child mutate.Child) {
	parents := slices.Compact([]string{b.MotherID, b.FatherID})
	a.search.NoteEdit(a.search.Admit(child) && a.join(child.Text, b.Shots, "merge and reword", parents...))
}

func (a *algorithm) WriterCost(evaluations int) budget.Amount {
	parent := a.search.Seeds[len(a.search.Seeds)-1].Text
	children := max(childrenPerStep, float64(evaluations)/(blocksPerChild*blockSize))
	return a.search.EditCost(len(parent)/2, parent, parent).Scale(2 * children)
}
