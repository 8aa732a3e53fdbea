package effects

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomPair returns two prompts of which each has any of n directives with an even chance.
func randomPair(rng *rand.Rand, n int) []Choice {
	pair := make([]Choice, 2)
	for i := range 2 * n {
		pair[i%2] = append(pair[i%2], uint8(rng.IntN(2)))
	}
	return pair
}

// observed returns a figure that has seen pairs of answers, on examples whose own levels differ.
func observed(rng *rand.Rand, truth Linear, noise float64, examples int) *Figure {
	var f Figure
	for range examples {
		pair, level := randomPair(rng, len(truth.Each)), 3*noise*rng.NormFloat64()
		value := func(p int) float64 { return truth.At(pair[p]) + level + noise*rng.NormFloat64() }
		f.Observe(len(truth.Each), pair, []float64{value(0), value(1)}, 1)
	}
	return &f
}

func meanOf(draw func() Linear) Linear {
	var mean []Linear
	for range 200 {
		mean = addScaled(mean, 1.0/200, []Linear{draw()})
	}
	return mean[0]
}

func TestAFigureFindsWhatEachDirectiveAddsToTheLength(t *testing.T) {
	rng, truth := rand.New(rand.NewPCG(1, 2)), Linear{1000, []float64{0, 50, 700, -200, 50, 100}}
	f := observed(rng, truth, 150, 600)
	got := meanOf(func() Linear { return f.DrawAmount(rng, 6) })
	for j, want := range truth.Each {
		if math.Abs(got.Each[j]-want) > 35 || math.Abs(got.Constant-truth.Constant) > 70 {
			t.Fatalf("got %.0f, want %.0f", got, truth)
		}
	}
}

func TestAFigureLaysAHarmToTheOneDirectiveThatDoesIt(t *testing.T) {
	rng, alone := rand.New(rand.NewPCG(1, 2)), slices.Repeat([]float64{0.01}, 20)
	truth := Linear{0.5, slices.Clone(alone)}
	truth.Each[7] = -0.15
	f := observed(rng, truth, 0.15, 120)
	for j, effect := range meanOf(func() Linear { return f.DrawScore(rng, evenSpace(20), alone) }).Each {
		if (effect < -0.03) != (j == 7) {
			t.Errorf("directive %d adds %.3f", j, effect)
		}
	}
}

func TestBestSpendsWhatIsAllowedOnWhatEarnsMost(t *testing.T) {
	length := Linear{-10, []float64{10, 3, 3, 4, 1, 0}}
	for name, c := range map[string]struct {
		limits   []Linear
		required Choice
		most     int
		want     Choice
	}{
		"no limit":       {want: Choice{1, 1, 1, 1, 0, 1}},
		"three beat one": {limits: []Linear{length}, want: Choice{0, 1, 1, 1, 0, 1}},
		"two limits":     {limits: []Linear{length, {-1, []float64{0, 2, 2, 0, 0, 0}}}, want: Choice{1, 5: 1}},
		"a loss that buys room": {
			limits: []Linear{{-10, []float64{10, 3, 3, 4, -10, 0}}}, want: Choice{1, 1, 1, 1, 1, 1},
		},
		"too long already": {limits: []Linear{length.Over(-5, 1)}, required: Choice{1}, want: Choice{1, 5: 1}},
		"few places":       {required: Choice{4: 1}, most: 2, want: Choice{1, 0, 0, 1, 1, 0}},
	} {
		space, belief := evenSpace(6), newBelief(6)
		space.Required, space.Most = c.required, c.most
		belief.Alone, belief.Limits = []float64{0.05, 0.02, 0.02, 0.03, -0.005, 0.001}, c.limits
		if got := belief.Best(space); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// Drawn in turn with its scale, a general effect this far out in the prior's tail stayed near zero.
func TestALargeGeneralEffectIsFoundInAFewSweeps(t *testing.T) {
	rng, space := rand.New(rand.NewPCG(1, 2)), evenSpace(20)
	var model Model
	for range 400 {
		pair := randomPair(rng, 20)
		rows := make([]Row, 10)
		for i := range rows {
			rows[i].Directive = -1
			for _, prompt := range pair {
				rows[i].Good = append(rows[i].Good, 0.25*rng.NormFloat64()-0.04*float64(prompt[3]))
			}
		}
		model.Observe(space, pair, rows)
	}
	for range 5 {
		model.Draw(rng, space)
	}
	if got := model.General[3]; math.Abs(got+0.04) > 0.02 {
		t.Errorf("got %.3f, want -0.04", got)
	}
}
