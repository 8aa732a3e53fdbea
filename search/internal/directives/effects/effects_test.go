package effects

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func evenSpace(n int) Space {
	space := Space{Weight: 1, Room: 1000, Directives: make([]Directive, n)}
	for j := range n {
		space.Directives[j] = Directive{Words: []int{2}, Reach: 0.1}
	}
	return space
}

// posterior shows the model random pairs of prompts, on examples with one criterion for each topic,
// and returns its mean belief. chance gives a prompt's chance on a topic.
func posterior(space Space, examples int, linked bool, chance func(choice Choice, topic int) float64) Belief {
	rng := rand.New(rand.NewPCG(1, 2))
	var model Model
	for range examples {
		prompts := make([]Choice, 2)
		for p := range prompts {
			for _, d := range space.Directives {
				prompts[p] = append(prompts[p], uint8(rng.IntN(2)*(1+rng.IntN(len(d.Words)))))
			}
		}
		rows := make([]Row, 10)
		for topic := range rows {
			rows[topic].Directive = -1
			if linked && topic < len(space.Directives) {
				rows[topic].Directive = topic
			}
			luck := rng.Float64() // the same criterion tends to go the same way
			for _, prompt := range prompts {
				good := 0.0
				if 0.9*luck+0.1*rng.Float64() < chance(prompt, topic) {
					good = 1
				}
				rows[topic].Good = append(rows[topic].Good, good)
			}
		}
		model.Observe(space, prompts, rows)
	}
	draws := make([]Belief, 600)
	for i := range draws {
		draws[i] = model.Draw(rng, space)
	}
	return Mean(draws[200:])
}

func TestTheModelFindsEffectsWordingsAndClashes(t *testing.T) {
	space := evenSpace(5)
	space.Directives[1].Words = []int{2, 2}
	belief := posterior(space, 4000, true, func(c Choice, topic int) float64 {
		chance := 0.3
		switch {
		case topic == 0 && c.Has(0) && !c.Has(2): // directive 2 undoes directive 0
			chance += 0.36
		case topic == 1:
			chance += []float64{0, 0.18, 0.27}[c[1]]
		case topic == 2 && c.Has(2), topic == 4 && c.Has(4):
			chance += 0.09
		}
		if c.Has(3) { // harms everything
			chance -= 0.045
		}
		return chance
	})
	best := belief.Best(space)
	if want := (Choice{1, 2, 0, 0, 1}); !slices.Equal(best, want) {
		t.Errorf("the best prompt is %v, want %v", best, want)
	}
	// A chance moves the outcome by 1/0.9 of itself, and a topic is a tenth of the score.
	for j, want := range []float64{0.04, 0.03, 0.01 - 0.04, -0.05, 0.01} {
		if got := belief.Effect(space, best, j, max(best[j], 1)); math.Abs(got-want) > 0.008 {
			t.Errorf("directive %d adds %.3f, want %.3f", j, got, want)
		}
	}
	if hindrance := belief.Hindrance[2][0]; hindrance > -0.03 {
		t.Errorf("directive 2 costs directive 0 only %.3f", hindrance)
	}
}

func TestTheModelWorksWithoutLinks(t *testing.T) {
	space := evenSpace(4)
	for j := range space.Directives {
		space.Directives[j].Reach = 0
	}
	belief := posterior(space, 2000, false, func(c Choice, topic int) float64 {
		if topic < 4 && c.Has(topic) {
			return []float64{0.8, 0.2, 0.7, 0.3}[topic]
		}
		return 0.5
	})
	if best, want := belief.Best(space), (Choice{1, 0, 1, 0}); !slices.Equal(best, want) {
		t.Errorf("the best prompt is %v, want %v", best, want)
	}
}

func TestBestRespectsRoomExclusionsAndWhatIsRequired(t *testing.T) {
	space := evenSpace(6)
	space.Room = 6
	space.Directives[0].Excludes, space.Directives[1].Excludes = []int{1}, []int{0}
	space.Directives[2].Barred = true
	space.Required = Choice{5: 1}
	belief := newBelief(6)
	belief.Alone = []float64{0.05, 0.04, 0.09, 0.01, 0.03, -0.01}
	if best, want := belief.Best(space), (Choice{1, 0, 0, 0, 1, 1}); !slices.Equal(best, want) {
		t.Errorf("got %v, want %v", best, want)
	}
}

func TestTheClimbAgreesWithMerit(t *testing.T) {
	rng, space := rand.New(rand.NewPCG(3, 4)), evenSpace(12)
	for j := range space.Directives {
		space.Directives[j].Words = []int{10 + rng.IntN(30), 10 + rng.IntN(30)}
	}
	var model Model
	for range 50 {
		belief := model.Draw(rng, space)
		best := belief.Best(space)
		for j := range best {
			for wording := range uint8(3) {
				changed := slices.Clone(best)
				changed[j] = wording
				if belief.Merit(space, changed) > belief.Merit(space, best)+1e-8 {
					t.Fatalf("%v is better than %v", changed, best)
				}
			}
		}
	}
}
