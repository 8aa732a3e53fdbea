package evaluator

import (
	"cmp"
	"context"
	"slices"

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
