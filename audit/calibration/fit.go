package calibration

import (
	"iter"
	"math"
	"slices"

	"hone/internal/stats"
)

// figure is an estimand's mean, with what is known of its error.
type figure struct {
	count
	mean, variance float64
	// df is the effective degrees of freedom of the variance.
	df float64
	// floor is the part of the variance that comes from which conversations were judged. No label removes it.
	floor float64
	// outside is the number of rows with a score below or above every labelled one.
	outside int
}

// fit is the outcome of calibrating one set of conversations.
type fit struct {
	table            *table
	maps             *crossFit
	figures          []figure // by estimand
	labels           int      // rows
	labelled         int      // conversations
	lowest, highest  float64  // labelled scores
	residualVariance float64
	yesOrNo          bool // every label is 0 or 1
}

// fit needs at least MinLabels labelled conversations.
func (t *table) fit(conversations []conversation, resamples iter.Seq[[]uint8]) *fit {
	counts := t.count(conversations)
	f := &fit{
		table:    t,
		maps:     newCrossFit(t, conversations, counts),
		figures:  make([]figure, len(counts)),
		labelled: countLabelled(conversations),
	}
	f.bootstrap(resamples)
	f.maps.refit(slices.Repeat([]uint8{1}, f.labelled))
	for estimand := range f.figures {
		f.figures[estimand].count = counts[estimand]
		f.figures[estimand].mean, _ = f.maps.mean(estimand)
	}
	least, df := f.measureLabels(conversations)
	f.measureRows(conversations)
	for estimand := range f.figures {
		if figure := &f.figures[estimand]; !figure.ownLabels() {
			figure.df = min(figure.df, df)
		}
	}
	// A map of few labels follows them too closely, and so do its resamples.
	// So a borrowed map is taken to err no less than it does on average on labels that it has not seen.
	for policy := range t.policies() {
		if figure := &f.figures[policy]; !figure.ownLabels() {
			figure.variance = max(figure.variance, figure.floor+least)
		}
	}
	return f
}

// resamples yields how often each of n conversations comes up in n draws with replacement. It reuses the slice.
func (o Options) resamples(n int) iter.Seq[[]uint8] {
	return func(yield func([]uint8) bool) {
		rng, weights := newRand(o.Seed, 0), make([]uint8, n)
		for range o.Resamples {
			clear(weights)
			for range n {
				weights[rng.IntN(n)]++
			}
			if !yield(weights) {
				return
			}
		}
	}
}

// bootstrap finds the variance that is due to the labelled conversations, by fitting the maps to each resample of them.
func (f *fit) bootstrap(resamples iter.Seq[[]uint8]) {
	first := make([]float64, len(f.figures)) // squares are taken around it, to keep their precision
	means, squares := make([]sum, len(f.figures)), make([]sum, len(f.figures))
	for weights := range resamples {
		f.maps.refit(weights)
		for estimand := range f.figures {
			mean, ok := f.maps.mean(estimand)
			if !ok {
				continue
			}
			if means[estimand].weight == 0 {
				first[estimand] = mean
			}
			means[estimand].add(1, mean-first[estimand])
			squares[estimand].add(1, square(mean-first[estimand]))
		}
	}
	for estimand := range f.figures {
		f.figures[estimand].variance = max(0, squares[estimand].mean()-square(means[estimand].mean()))
	}
}

// measureLabels finds the range of the labelled scores, and how far the labels lie from the maps.
// It returns the variance of their mean error, with its degrees of freedom.
func (f *fit) measureLabels(conversations []conversation) (meanErrorVariance, df float64) {
	var sizes, totals []float64
	f.lowest, f.highest, f.yesOrNo = math.Inf(1), math.Inf(-1), true
	number := 0
	for _, conv := range conversations {
		if !conv.labelled {
			continue
		}
		curve, errors := f.maps.curve(number%folds), sum{}
		number++
		for _, c := range conv.cells {
			if c.labelled {
				f.labels++
				f.lowest, f.highest = min(f.lowest, c.score), max(f.highest, c.score)
				f.yesOrNo = f.yesOrNo && (c.label == 0 || c.label == 1)
				f.residualVariance += square(c.label - curve[c.level])
				errors.add(1, c.label-curve[c.level])
			}
		}
		sizes, totals = append(sizes, errors.weight), append(totals, errors.total)
	}
	f.residualVariance /= float64(f.labels)
	for i, total := range totals {
		meanErrorVariance += square(total / float64(f.labels) * leverage(sizes[i], f.labels, f.labelled))
	}
	return meanErrorVariance, stats.EffectiveDF(sizes)
}

// leverage returns how much more a conversation of this size moves a mean by being left out than one of average
// size does. Scaling its error by that makes the variance the jackknife's (CR3), which holds for uneven clusters.
func leverage(size float64, rows, conversations int) float64 {
	if conversations < 2 {
		return 1
	}
	return (1 - 1/float64(conversations)) / (1 - size/float64(rows))
}

// measureRows counts the scores outside the labelled range, and adds the variance that is due to the
// conversations without labels. The mean is linear in those, so a formula gives what resampling them would.
// It also adds what resampling misses when the conversations are of uneven size.
func (f *fit) measureRows(conversations []conversation) {
	rowSizes, labelSizes := make([][]float64, len(f.figures)), make([][]float64, len(f.figures))
	number := 0
	for _, conv := range conversations {
		curve := f.maps.curve(folds)
		if conv.labelled {
			curve = f.maps.curve(number % folds)
			number++
		}
		for estimand, cells := range conv.byEstimand {
			figure := &f.figures[estimand]
			var predicted, errors sum
			for _, c := range cells {
				predicted.add(1, curve[c.level]-c.probe)
				if conv.labelled && c.labelled && figure.ownLabels() {
					errors.add(1, c.label-curve[c.level])
				}
				if c.score < f.lowest || c.score > f.highest {
					figure.outside++
				}
			}
			rowSizes[estimand] = append(rowSizes[estimand], predicted.weight)
			plain := predicted.above(f.maps.predicted[estimand].mean()) / float64(figure.rows)
			scaled := plain * leverage(predicted.weight, figure.rows, figure.conversations)
			figure.floor += square(scaled)
			if errors.weight > 0 {
				labelSizes[estimand] = append(labelSizes[estimand], errors.weight)
				own := errors.above(f.maps.residual[estimand].mean()) / float64(figure.labels)
				plain += own
				scaled += own * leverage(errors.weight, figure.labels, figure.labelledConversations)
			}
			if figure.variance += square(scaled); conv.labelled {
				figure.variance -= square(plain) // which the resamples hold
			}
		}
	}
	for estimand := range f.figures {
		figure := &f.figures[estimand]
		figure.variance = max(figure.variance, 0)
		if figure.conversations > 1 {
			figure.df = stats.EffectiveDF(rowSizes[estimand])
		}
		if figure.ownLabels() {
			figure.df = min(figure.df, stats.EffectiveDF(labelSizes[estimand]))
		}
	}
}

// above returns how far the total lies above that of as many values at the mean.
func (s sum) above(mean float64) float64 { return s.total - s.weight*mean }

func (f *fit) knots() []Knot {
	var knots []Knot
	for level, labels := range f.maps.labels(folds) {
		if labels.weight > 0 {
			knots = append(knots,
				Knot{Score: f.table.centres[level], Value: f.maps.curve(folds)[level], Labels: int(labels.weight)})
		}
	}
	return knots
}

func square(x float64) float64 { return x * x }
