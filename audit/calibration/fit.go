package calibration

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// figure is a target's mean, with what is known of its error.
type figure struct {
	count
	mean, variance float64
	// floor is the part of the variance that comes from which conversations were judged. No label removes it.
	floor float64
	// outside is the share of rows with a score below or above every labelled one.
	outside float64
}

// fit is the outcome of calibrating one set of conversations.
type fit struct {
	table            *table
	maps             *crossFit
	figures          []figure // by target
	labels           int      // rows
	labelled         int      // conversations
	lowest, highest  float64  // labelled scores
	residualVariance float64
	yesOrNo          bool // every label is 0 or 1
}

// fit needs at least MinLabels labelled conversations.
func (t *table) fit(conversations []conversation, resamples int, rng *rand.Rand) *fit {
	counts := t.count(conversations)
	f := &fit{
		table:    t,
		maps:     newCrossFit(t, conversations, counts),
		figures:  make([]figure, len(counts)),
		labelled: countLabelled(conversations),
		lowest:   math.Inf(1),
		highest:  math.Inf(-1),
	}
	f.bootstrap(resamples, rng)
	f.maps.refit(ones(f.labelled))
	for target := range f.figures {
		f.figures[target].count = counts[target]
		f.figures[target].mean, _ = f.maps.mean(target)
	}
	f.addSamplingVariance(conversations)
	f.measureResiduals()
	f.measureRange(conversations)
	return f
}

// bootstrap finds the variance that is due to the labelled conversations,
// by drawing them with replacement and fitting the maps again each time.
func (f *fit) bootstrap(resamples int, rng *rand.Rand) {
	weights := make([]float64, f.labelled)
	first := make([]float64, len(f.figures)) // squares are taken around it, to keep their precision
	means, squares := make([]sum, len(f.figures)), make([]sum, len(f.figures))
	for range resamples {
		clear(weights)
		for range weights {
			weights[rng.IntN(len(weights))]++
		}
		f.maps.refit(weights)
		for target := range f.figures {
			mean, ok := f.maps.mean(target)
			if !ok {
				continue
			}
			if means[target].weight == 0 {
				first[target] = mean
			}
			means[target].add(1, mean-first[target])
			squares[target].add(1, square(mean-first[target]))
		}
	}
	for target := range f.figures {
		f.figures[target].variance = max(0, squares[target].mean()-square(means[target].mean()))
	}
}

// addSamplingVariance adds the variance that is due to the conversations without labels.
// The mean is linear in those, so a formula gives what resampling them would.
func (f *fit) addSamplingVariance(conversations []conversation) {
	deviations := make([]float64, len(f.figures))
	centres := make([]float64, len(f.figures))
	for target, predicted := range f.maps.predicted {
		centres[target] = predicted.mean()
	}
	number := 0
	for _, conv := range conversations {
		curve := f.maps.curve(folds)
		if conv.labelled {
			curve = f.maps.curve(number % folds)
			number++
		}
		for _, c := range conv.cells {
			deviations[c.target] += curve[c.level] - c.probe - centres[c.target]
		}
		for _, c := range conv.cells {
			figure := &f.figures[c.target]
			part := square(deviations[c.target] / float64(figure.rows))
			deviations[c.target] = 0
			figure.floor += part
			if !conv.labelled {
				figure.variance += part
			}
		}
	}
}

// measureResiduals finds how far the labels lie from the maps.
func (f *fit) measureResiduals() {
	f.labels = len(f.maps.labelled)
	f.yesOrNo = true
	residuals := make([]float64, f.labelled) // each conversation's part of the mean
	for _, e := range f.maps.labelled {
		residual := e.value - f.maps.values[e.slot]
		f.residualVariance += square(residual) / float64(f.labels)
		residuals[e.conversation] += residual / float64(f.labels)
		f.yesOrNo = f.yesOrNo && (e.value == 0 || e.value == 1)
	}
	// A map of few labels follows them too closely, and so do its resamples.
	// Its error is taken to be no less than that of the mean of its errors on labels that it has not seen.
	unseen := floats.Dot(residuals, residuals)
	for target := range f.table.policies() {
		if figure := &f.figures[target]; !figure.ownLabels() {
			figure.variance = max(figure.variance, figure.floor+unseen)
		}
	}
}

// measureRange finds how much of each target's scores the labelled ones span.
func (f *fit) measureRange(conversations []conversation) {
	for _, conv := range conversations {
		for _, c := range conv.cells {
			if conv.labelled && c.labelled {
				f.lowest, f.highest = min(f.lowest, c.score), max(f.highest, c.score)
			}
		}
	}
	for _, conv := range conversations {
		for _, c := range conv.cells {
			if c.score < f.lowest || c.score > f.highest {
				f.figures[c.target].outside += 1 / float64(f.figures[c.target].rows)
			}
		}
	}
}

func (f *fit) knots() []Knot {
	var knots []Knot
	for level, labels := range f.maps.labels(folds) {
		if labels.weight > 0 {
			knots = append(knots, Knot{Score: f.table.centres[level], Value: f.maps.curve(folds)[level], Labels: int(labels.weight)})
		}
	}
	return knots
}

func square(x float64) float64 { return x * x }
