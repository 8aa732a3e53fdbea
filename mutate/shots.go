package mutate

import (
	"math/rand/v2"
	"slices"
	"strings"

	"hone/llm"
)

// MaxShots is the most few-shot examples that a prompt carries.
const MaxShots = 5

// Shot sets out a conversation and a good answer as a few-shot example.
func Shot(conversation []llm.Message, answer string) string {
	var b strings.Builder
	for _, message := range conversation {
		b.WriteString(message.Role + ": " + message.Text + "\n")
	}
	return llm.Quote("example", b.String()+llm.Assistant+": "+answer)
}

// WithShots returns an instruction followed by few-shot examples.
func WithShots(instruction string, shots []string) string {
	if len(shots) == 0 {
		return instruction
	}
	return instruction + "\n\nExamples of good answers:\n\n" + strings.Join(shots, "\n\n")
}

// CrossShots draws as many of the parents' shots as they have on average. Shots are indexes into a pool.
func CrossShots(rng *rand.Rand, mother, father []int) []int {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(mother, father))))
	rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:(len(mother)+len(father))/2]
}

// VaryShots adds a shot from a pool of that size, drops one or keeps them, with equal chance, and shuffles them.
func VaryShots(rng *rand.Rand, shots []int, pool int) []int {
	shots = slices.Clone(shots)
	switch rng.IntN(3) {
	case 0:
		unused := slices.DeleteFunc(rng.Perm(pool), func(shot int) bool { return slices.Contains(shots, shot) })
		if len(shots) < MaxShots && len(unused) > 0 {
			shots = append(shots, unused[0])
		}
	case 1:
		if len(shots) > 0 {
			drop := rng.IntN(len(shots))
			shots = slices.Delete(shots, drop, drop+1)
		}
	}
	rng.Shuffle(len(shots), func(i, j int) { shots[i], shots[j] = shots[j], shots[i] })
	return shots
}
