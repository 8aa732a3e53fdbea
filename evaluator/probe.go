package evaluator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"hone/llm"
)

// Probe makes a tiny call to each model, in its first role, so that a bad key or name shows before any real
// spending. It then does what [CheckJudges] does, with the models that really answered.
func Probe(ctx context.Context, client *llm.Client, models map[llm.Role][]*llm.Model, allowSelf bool) error {
	var group errgroup.Group
	probed := map[*llm.Model]bool{}
	for _, role := range []llm.Role{llm.Target, llm.Judge, llm.Writer} {
		for _, model := range models[role] {
			if model != nil && !probed[model] {
				probed[model] = true
				group.Go(func() error { return client.Probe(ctx, role, model) })
			}
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return refuseSelfJudge(relations(models[llm.Target], models[llm.Judge], client.Same), allowSelf)
}

// Observed returns p with what the run has learned about its models, for a result.
// It changes as the run goes on, so it is not for freezing.
func (p Provenance) Observed(client *llm.Client) Provenance {
	judges := Models(p.Judges)
	p.Related, p.Traits = relations(p.Targets, judges, client.Same), nil
	for _, model := range slices.Concat(p.Targets, judges) {
		p.Traits = append(p.Traits, client.Traits(model))
	}
	slices.SortFunc(p.Traits, func(a, b llm.Traits) int { return cmp.Compare(a.Model, b.Model) })
	p.Traits = slices.CompactFunc(p.Traits, func(a, b llm.Traits) bool { return a.Model == b.Model })
	return p
}

// servedSeparator joins the models that replied, when the calls of one answer or grade met several.
const servedSeparator = ", "

// ServedModel lists the models that replied under the name of one target or judge.
type ServedModel struct {
	Role   llm.Role `json:"role"`
	Name   string   `json:"name"`   // an [Answer]'s Target or a [Grade]'s Judge
	Served []string `json:"served"` // sorted
}

func (m ServedModel) String() string {
	return fmt.Sprintf("the %s %s replied as %s", m.Role, m.Name, strings.Join(m.Served, " and as "))
}

// ServedModels finds a model that changes behind its name. Scores from either side of such a change
// cannot be compared. The zero value is ready to use.
type ServedModels []ServedModel

// Add notes the models behind an answer and its grades. A reply that names no model says nothing.
func (s *ServedModels) Add(e Evaluation) {
	s.add(llm.Target, e.Target, e.Served)
	for _, grade := range e.Grades {
		s.add(llm.Judge, grade.Judge, grade.Served)
	}
}

func (s *ServedModels) add(role llm.Role, name, served string) {
	if served == "" {
		return
	}
	i := slices.IndexFunc(*s, func(m ServedModel) bool { return m.Role == role && m.Name == name })
	if i < 0 {
		i, *s = len(*s), append(*s, ServedModel{Role: role, Name: name})
	}
	model := &(*s)[i]
	for id := range strings.SplitSeq(served, servedSeparator) {
		if at, known := slices.BinarySearch(model.Served, id); !known {
			model.Served = slices.Insert(model.Served, at, id)
		}
	}
}

// Changed returns the targets and judges behind which more than one model replied.
func (s ServedModels) Changed() []ServedModel {
	return slices.DeleteFunc(slices.Clone(s), func(m ServedModel) bool { return len(m.Served) < 2 })
}
