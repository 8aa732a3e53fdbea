package dataset

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"hone/llm"
)

// themed returns examples of which 60% have theme a, 30% theme b and 10% none.
func themed(n int) []*Example {
	examples := make([]*Example, n)
	for i := range examples {
		examples[i] = &Example{
			ID: fmt.Sprint(i), Conversation: []llm.Message{{Role: llm.User, Text: fmt.Sprint("question ", i)}},
			Rubric: knee.Rubric,
		}
		if theme := "aaaaaabbb "[i%10]; theme != ' ' {
			examples[i].Tags = []string{"other", "theme:" + string(theme)}
		}
	}
	return examples
}

func ids(examples []*Example) []string {
	all := make([]string, len(examples))
	for i, e := range examples {
		all[i] = e.ID
	}
	return all
}

func TestEveryPrefixOfAShuffleAndOfASplitIsStratified(t *testing.T) {
	for seed := range uint64(10) {
		training, held := Split(themed(500), 120, seed)
		if len(held) != 120 {
			t.Fatalf("seed %d: %d held out", seed, len(held))
		}
		for _, examples := range [][]*Example{Shuffle(themed(500), seed), training, held} {
			counts := map[string]float64{}
			for i, e := range examples {
				counts[e.Theme()]++
				for theme, share := range map[string]float64{"a": 0.6, "b": 0.3, "": 0.1} {
					if math.Abs(counts[theme]-share*float64(i+1)) > 2 {
						t.Fatalf("seed %d: the first %d hold %v", seed, i+1, counts)
					}
				}
			}
		}
	}
}

func TestEachExampleIsEquallyLikelyToBeHeldOut(t *testing.T) {
	examples, times := themed(20), map[string]float64{}
	const seeds = 2000
	for seed := range uint64(seeds) {
		_, held := Split(examples, 10, seed)
		for _, e := range held {
			times[e.ID]++
		}
	}
	for _, e := range examples {
		if share := times[e.ID] / seeds; math.Abs(share-0.5) > 0.05 {
			t.Errorf("example %s is held out %.0f%% of the time", e.ID, 100*share)
		}
	}
}

func TestSplitKeepsClustersWholeWhateverTheOrder(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		examples := themed(rapid.IntRange(0, 60).Draw(t, "n"))
		for _, e := range examples {
			e.Group = rapid.SampledFrom([]string{"", "", "", "ann", "bo"}).Draw(t, "group")
			e.Conversation[0].Text = rapid.SampledFrom([]string{e.ID, "It hurts", " it  HURTS\n"}).Draw(t, "text")
		}
		heldOut, seed := rapid.IntRange(0, 70).Draw(t, "heldOut"), rapid.Uint64().Draw(t, "seed")
		training, held := Split(examples, heldOut, seed)
		if len(held) > heldOut || Hash(slices.Concat(training, held)) != Hash(examples) {
			t.Fatalf("split %d into %d and %d", len(examples), len(training), len(held))
		}
		for _, a := range training {
			for _, b := range held {
				repeated := a.Conversation[0].Text != a.ID && b.Conversation[0].Text != b.ID
				if a.Group == b.Group && a.Group != "" || repeated {
					t.Fatalf("%s and %s straddle the split", a.ID, b.ID)
				}
			}
		}
		training2, held2 := Split(rapid.Permutation(examples).Draw(t, "order"), heldOut, seed)
		if !slices.Equal(training, training2) || !slices.Equal(held, held2) {
			t.Fatalf("the order given changed the split: %v, then %v", ids(held), ids(held2))
		}
	})
}

func TestHashCoversEverythingThatCanChangeAScore(t *testing.T) {
	seen := map[string]bool{}
	for i, change := range []func(*Example){
		func(*Example) {},
		func(e *Example) { e.ID = "other" },
		func(e *Example) { e.Conversation[0].Images = []string{"https://example.com/a.png"} },
		func(e *Example) { e.Rubric = e.Rubric[:1] },
		func(e *Example) { e.Tags = nil },
		func(e *Example) { e.Group = "ann" },
		func(e *Example) { e.Case = []int{1} },
	} {
		examples := themed(3)
		change(examples[1])
		if seen[Hash(examples)] {
			t.Errorf("change %d left the hash as it was", i)
		}
		seen[Hash(examples)] = true
	}
}
