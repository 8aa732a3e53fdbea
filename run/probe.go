package run

import (
	"context"

	"golang.org/x/sync/errgroup"

	"hone/llm"
)

// Probe makes one tiny call to every model at once, so that a bad key or name shows before any real spending.
// A model with several roles is probed once, in the first of target, judge and writer.
func (r *Run) Probe(ctx context.Context, models map[llm.Role][]*llm.Model) error {
	r.Announce(Activity{Stage: "checking the models"})
	var group errgroup.Group
	probed := map[*llm.Model]bool{}
	for _, role := range []llm.Role{llm.Target, llm.Judge, llm.Writer} {
		for _, model := range models[role] {
			if !probed[model] {
				probed[model] = true
				group.Go(func() error { return r.client.Probe(ctx, role, model) })
			}
		}
	}
	return group.Wait()
}
