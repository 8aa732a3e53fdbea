// Package calibration turns a judge's cheap scores into estimates on the scale of costly labels,
// such as a physician's, when only a few rows have one.
//
// [Calibrate] fits a rising map from score to label (isotonic regression, which keeps the labels' mean)
// and averages it over each policy's rows. A labelled row is only ever scored by a map fitted without its
// conversation, and what those maps get wrong on a policy's own labels is added back. This is
// cross-fitted prediction-powered inference: a policy with labels of its own is estimated without bias
// however poor the judge is. Any other policy borrows the map, which holds only if the judge errs on it in
// the same way. Probe labels test that, and an estimate that fails the test is withheld.
//
// [Pool] fits a map for each criterion, which leans on the overall one where labels are few.
package calibration

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"hone/internal/fault"
)

// Row is a judge's score of one answer.
type Row struct {
	Policy       string // what produced the answer, such as a prompt or a model
	Conversation string // rows that share one are not independent
	Criterion    string // optional
	Score        float64
	Label        *float64 // fits the map; the labelled conversations must be a random sample
	Probe        *float64 // a label that only checks the map
}

// Options tune [Calibrate]. The zero value is ready to use.
type Options struct {
	Resamples int // of the bootstrap; default DefaultResamples
	// Splits is how often to draw the labels anew, to measure how often the intervals cover. Zero skips that.
	Splits int
	// Precisions are the half-widths for which to count the labels needed.
	// The default is 5, 2 and 1% of the labels' scale.
	Precisions []float64
	Seed       uint64
}

// Check reports options that are out of range.
func (o Options) Check() error {
	switch {
	case o.Resamples != 0 && (o.Resamples < minResamples || o.Resamples > maxRepeats):
		return fault.Misusef("resamples is %d, and must be from %d to %d", o.Resamples, minResamples, maxRepeats)
	case o.Splits < 0 || o.Splits > maxRepeats:
		return fault.Misusef("splits is %d, and must be from 0 to %d", o.Splits, maxRepeats)
	case slices.ContainsFunc(o.Precisions, func(p float64) bool { return p <= 0 || !usable(p) }):
		return fault.Misusef("a precision must be a number above 0, such as 0.02")
	}
	return nil
}

// Calibrate estimates each policy's mean label. The result does not depend on the order of the rows,
// but for the order of its policies.
func Calibrate(ctx context.Context, rows []Row, opts Options) (*Result, error) {
	if err := cmp.Or(opts.Check(), checkRows(rows)); err != nil {
		return nil, err
	}
	opts.Resamples = cmp.Or(opts.Resamples, DefaultResamples)
	t := newTable(rows, opts.Seed)
	result := &Result{Resamples: opts.Resamples, Policies: t.describePolicies()}
	n := countLabelled(t.conversations)
	if n < MinLabels {
		for i := range result.Policies {
			result.Policies[i].Withheld = fmt.Sprintf("%d conversations need an oracle label, and the data has %d",
				MinLabels, n)
		}
		return result, nil
	}

	fit := t.fit(t.conversations, opts.resamples(n))
	result.Map = fit.knots()
	result.Pooling = t.describePooling()
	checks := fit.checkProbes()
	for i := range result.Policies {
		policy := &result.Policies[i]
		policy.Probe = checks[t.policyIndex[policy.Policy]]
		fit.conclude(policy, opts.Precisions)
	}
	if err := t.sweep(ctx, fit, result.Policies, opts); err != nil {
		return nil, err
	}
	return result, nil
}

func checkRows(rows []Row) error {
	labelled := false
	for i, row := range rows {
		if !usable(row.Score) || row.Label != nil && !usable(*row.Label) || row.Probe != nil && !usable(*row.Probe) {
			return fault.Misusef("row %d: a score or label is not a finite number", i+1)
		}
		labelled = labelled || row.Label != nil
	}
	if !labelled {
		return fault.WithHint(fault.Misusef("no row has an oracle label"),
			fmt.Sprintf("fill in oracle_label for a random sample of at least %d conversations", MinLabels))
	}
	return nil
}

// usable reports whether sums of squares of numbers like x stay finite.
func usable(x float64) bool { return math.Abs(x) < 1e100 }

// newRand returns one of a seed's independent streams.
func newRand(seed, stream uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, stream)) }
