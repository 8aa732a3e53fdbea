package calibration

import (
	"context"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// sweep estimates the policies again with fewer and fewer of the labels.
func (t *table) sweep(ctx context.Context, full *fit, policies []Policy, opts Options) error {
	fits := make([]*fit, len(sweepShares))
	err := parallel(ctx, len(fits), func(i int) {
		switch keep := int(math.Round(sweepShares[i] * float64(full.labelled))); {
		case keep == full.labelled:
			fits[i] = full
		case keep >= MinLabels:
			fits[i] = t.fit(keepLabels(t.conversations, keep), opts.resamples(keep))
		}
	})
	if err != nil {
		return err
	}
	for i := range policies {
		policy := &policies[i]
		if policy.Withheld != "" {
			continue
		}
		p := t.policyIndex[policy.Policy]
		for j, f := range fits {
			// A policy that has lost its own labels would borrow a map that nothing has checked.
			if f == nil || f.objection(p) != "" || f.figures[p].ownLabels() != (policy.Basis == OwnLabels) {
				break
			}
			point := SweepPoint{Share: sweepShares[j], Labels: f.labels}
			point.Estimate, point.Low, point.High = f.interval(p)
			policy.Sweep = append(policy.Sweep, point)
		}
		if policy.Basis == OwnLabels && opts.Splits > 0 {
			last := len(policy.Sweep) - 1
			if policy.Sweep[last].Coverage, err = t.coverage(ctx, p, fits[last].figures[p].count, opts); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepLabels returns the conversations with the labels of all but the first few hidden.
func keepLabels(conversations []conversation, keep int) []conversation {
	kept := slices.Clone(conversations)
	for i := range kept {
		if kept[i].labelled {
			kept[i].labelled = keep > 0
			keep--
		}
	}
	return kept
}

// coverage treats a policy's labelled rows as the population, and calibrates many data sets of the given size
// drawn from it. Merely hiding labels would flatter the intervals, which also allow for the draw of conversations.
func (t *table) coverage(ctx context.Context, policy int, size count, opts Options) (*Coverage, error) {
	var population [][]cell
	var truth sum
	for _, conv := range t.conversations {
		cells := slices.DeleteFunc(slices.Clone(conv.cells), func(c cell) bool {
			return int(c.estimand) != policy || !c.labelled
		})
		for _, c := range cells {
			truth.add(1, c.label)
		}
		if len(cells) > 0 {
			population = append(population, cells)
		}
	}
	var resamples [][]uint8 // the same for every data set of this size, so they are drawn once
	for weights := range opts.resamples(size.labelledConversations) {
		resamples = append(resamples, slices.Clone(weights))
	}
	type trial struct{ estimate, low, high float64 }
	trials := make([]trial, opts.Splits)
	err := parallel(ctx, opts.Splits, func(split int) {
		rng := newRand(opts.Seed, uint64(2+split))
		drawn := make([]conversation, size.conversations)
		for i := range drawn {
			drawn[i] = conversation{population[rng.IntN(len(population))], i < size.labelledConversations}
		}
		o := &trials[split]
		o.estimate, o.low, o.high = t.fit(drawn, slices.Values(resamples)).interval(policy)
	})
	if err != nil {
		return nil, err
	}
	var covered, width, squares float64
	for _, o := range trials {
		if o.low <= truth.mean() && truth.mean() <= o.high {
			covered++
		}
		width += o.high - o.low
		squares += square(o.estimate - truth.mean())
	}
	n := float64(opts.Splits)
	return &Coverage{
		Splits: opts.Splits, Covered: covered / n, HalfWidth: width / n / 2, Error: math.Sqrt(squares / n),
	}, nil
}

// parallel calls do for 0 to n−1, on every processor, until ctx is cancelled.
func parallel(ctx context.Context, n int, do func(i int)) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			if ctx.Err() == nil {
				do(i)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
