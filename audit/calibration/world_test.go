package calibration_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"hone/audit/calibration"
)

// world draws a judge's score and the true label of one row. Rows of one conversation share its mood.
type world struct {
	name string
	rows int // in a conversation, at most
	draw func(rng *rand.Rand, mood float64) (score, label float64)
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func coin(rng *rand.Rand, p float64) float64 {
	if rng.Float64() < p {
		return 1
	}
	return 0
}

var (
	lenientJudge = world{"yes-or-no verdicts from a lenient judge", 4,
		func(rng *rand.Rand, mood float64) (float64, float64) {
			label := coin(rng, logistic(0.8+mood))
			return coin(rng, 0.55+0.35*label), label
		}}
	overconfidentJudge = world{"overconfident probabilities", 3, func(rng *rand.Rand, mood float64) (float64, float64) {
		quality := 0.7*mood + rng.NormFloat64()
		return math.Round(20*logistic(2+1.5*quality)) / 20, coin(rng, logistic(0.6+quality+0.5*mood))
	}}
	skewedRatings = world{"skewed ratings", 1, func(rng *rand.Rand, mood float64) (float64, float64) {
		return logistic(1.5 + mood + 0.5*rng.NormFloat64()), logistic(1.6 + 1.2*mood + rng.NormFloat64())
	}}
)

// sample returns rows of a policy whose moods are moved by shift. The first conversations are labelled.
func (w world) sample(rng *rand.Rand, policy string, conversations, labelled int, shift float64) []calibration.Row {
	var rows []calibration.Row
	for i := range conversations {
		mood, name := rng.NormFloat64()+shift, fmt.Sprint(i)
		for range 1 + rng.IntN(w.rows) {
			score, label := w.draw(rng, mood)
			row := calibration.Row{Policy: policy, Conversation: name, Score: score}
			if i < labelled {
				row.Label = &label
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func (w world) truth(shift float64) float64 {
	const n = 400_000
	rng, sum := seeded(999), 0.0
	for range n {
		_, label := w.draw(rng, rng.NormFloat64()+shift)
		sum += label
	}
	return sum / n
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 7)) }

func calibrate(t testing.TB, rows []calibration.Row, opts calibration.Options) *calibration.Result {
	t.Helper()
	result, err := calibration.Calibrate(t.Context(), rows, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// asProbes turns the labels of rows into probes.
func asProbes(rows []calibration.Row) []calibration.Row {
	for i := range rows {
		rows[i].Label, rows[i].Probe = nil, rows[i].Label
	}
	return rows
}
