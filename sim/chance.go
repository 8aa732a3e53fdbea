package sim

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"hone/llm"
)

// chance is a random value that is fixed by the keys that led to it.
type chance uint64

func (w *World) chance(keys ...string) chance { return chance(w.seed).of(keys...) }

// sampling is the chance of one reply: it changes with anything in the request.
func (m model) sampling(req llm.Request) chance {
	c := m.chance("sampling", m.name, req.System, strconv.Itoa(req.Repeat))
	for _, message := range req.Messages {
		c = c.of(message.Text)
	}
	return c
}

// of returns a chance that is independent of c and of those with other keys.
func (c chance) of(keys ...string) chance {
	for _, key := range keys {
		var mixer rand.PCG
		mixer.Seed(uint64(c), xxhash.Sum64String(key))
		c = chance(mixer.Uint64())
	}
	return c
}

// uniform is strictly between 0 and 1.
func (c chance) uniform() float64 { return (float64(c>>12) + 0.5) / (1 << 52) }

func (c chance) between(low, high float64) float64 { return low + (high-low)*c.uniform() }

func (c chance) normal() float64 { return math.Sqrt2 * math.Erfinv(2*c.uniform()-1) }

// stream is for a series of draws.
func (c chance) stream() *rand.Rand { return rand.New(rand.NewPCG(uint64(c), 0)) }

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

// probability is Φ, the standard normal distribution function.
func probability(probits float64) float64 { return math.Erfc(-probits/math.Sqrt2) / 2 }
