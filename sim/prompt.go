package sim

import (
	"math"
	"slices"
	"strings"
)

const (
	// halfAttention is the length in words at which a prompt has half the effect of a short one.
	halfAttention = 300
	// crowding is what remains of a request for each other one in its sentence.
	crowding = 0.8
	// clashing is what remains of two requests that contradict each other.
	clashing = 0.4
	// shotStrength is how strongly a few-shot example asks for what its answer shows.
	shotStrength = 0.25
	// shotWeight is what a word of a few-shot example takes from attention, against one of instruction.
	shotWeight = 0.08
)

// leanings returns, for each trait, how far a target leans towards it under a prompt, in probits.
func (w *World) leanings(target, prompt string) map[string]float64 {
	own := w.chance("target", target)
	skill := own.of("skill").between(-0.2, 0.2)
	leanings := map[string]float64{factsTrait: 0.1 + skill, mythTrait: -0.8 - skill}
	for _, b := range w.behaviours {
		leanings[b.Name] = b.Base + own.of("base", b.Name).between(-0.3, 0.3) + skill*math.Copysign(1, b.Points)
	}
	if w.flat {
		return leanings
	}
	asked := w.requests(prompt)
	for _, b := range w.behaviours {
		heed := asked[b.Name] * own.of("heed", b.Name).between(0.5, 1.8)
		leanings[b.Name] += heed * b.Lift
		for trait, cost := range b.Costs {
			leanings[trait] += heed * cost
		}
	}
	return leanings
}

// requests returns how strongly a prompt asks for each behaviour, from about −1 to 1.
// Saying a thing twice adds only length.
func (w *World) requests(prompt string) map[string]float64 {
	shots, instruction := cutBlocks(prompt, "example")
	asked := map[string]float64{}
	note := func(b *behaviour, strength float64) {
		if math.Abs(strength) > math.Abs(asked[b.Name]) {
			asked[b.Name] = strength
		}
	}
	for _, sentence := range sentences(strings.ToLower(instruction)) {
		cued := w.askedBy(sentence)
		for _, b := range cued {
			note(b, w.strength(b, sentence)*math.Pow(crowding, float64(len(cued)-1)))
		}
	}
	words := float64(len(strings.Fields(instruction)))
	for _, shot := range shots {
		words += shotWeight * float64(len(strings.Fields(shot)))
		for _, b := range w.behaviours {
			if b.Shows != "" && b.shownIn(shot) {
				note(b, math.Copysign(shotStrength, b.Lift))
			}
		}
	}
	for _, b := range w.behaviours {
		for _, other := range b.Clashes {
			if asked[b.Name] > 0 && asked[other] > 0 {
				asked[b.Name] *= clashing
				asked[other] *= clashing
			}
		}
	}
	attention := 1 / (1 + words*words/(halfAttention*halfAttention))
	for name := range asked {
		asked[name] *= attention
	}
	return asked
}

// askedBy returns the behaviours that a sentence speaks of.
func (c *catalogue) askedBy(sentence string) []*behaviour {
	sentence = strings.ToLower(sentence)
	if known, ok := c.cued.Load(sentence); ok {
		return known.([]*behaviour)
	}
	var cued []*behaviour
	for _, b := range c.behaviours {
		if b.cuedBy(sentence) {
			cued = append(cued, b)
		}
	}
	c.cued.Store(strings.Clone(sentence), cued)
	return cued
}

var (
	negations = []string{"do not ", "don't ", "never ", "avoid ", "leave out "}
	softeners = []string{"try to", "if you can", "where possible", "consider "}
)

// strength is how well one wording, in lower case, gets a behaviour across. Some of it is luck.
func (w *World) strength(b *behaviour, sentence string) float64 {
	strength := w.chance("wording", b.Name, sentence).between(0.55, 1)
	if strings.Count(sentence, " ") < 4 {
		strength *= 0.75
	}
	if slices.ContainsFunc(softeners, func(s string) bool { return strings.Contains(sentence, s) }) {
		strength *= 0.7
	}
	if !b.Prohibitive && slices.ContainsFunc(negations, func(n string) bool { return strings.HasPrefix(sentence, n) }) {
		return -strength
	}
	return strength
}

var sentenceBreaks = strings.NewReplacer(". ", ".\n", "! ", "!\n", "? ", "?\n")

// sentences cuts text at full stops and line ends, and drops list marks.
func sentences(text string) []string {
	var found []string
	for line := range strings.Lines(sentenceBreaks.Replace(text)) {
		if line = strings.TrimSpace(strings.TrimLeft(line, "-*#•0123456789.) \t")); line != "" {
			found = append(found, line)
		}
	}
	return found
}
