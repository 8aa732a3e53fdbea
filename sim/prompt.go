package sim

import (
	"math"
	"slices"
	"strings"
)

// The laws by which a prompt is followed. All are guesses, and none has the shape of the search's own model.
const (
	// crowding is what remains of a request for each other one in its sentence.
	crowding = 0.8
	// Of two requests that contradict each other, this much remains of the earlier and of the later.
	overruled, overruling = 0.25, 0.6
	// unsupported is what remains of a request without the one that it needs.
	unsupported = 0.6
	// shotStrength is how strongly a few-shot example asks for what its answer shows.
	shotStrength = 0.25

	// A request in the middle of a long prompt keeps the share buried of its strength.
	// The start stands out for about primacy words, and the end for recency.
	buried, primacy, recency = 0.55, 120, 30
	// A target follows between so many requests in full. More must share its attention.
	leastCapacity, mostCapacity = 8, 14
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
	capacity := own.of("capacity").between(leastCapacity, mostCapacity)
	attention := w.taste(target, layoutOf(prompt)) * math.Sqrt(capacity/max(capacity, float64(len(asked))))
	for _, b := range w.behaviours {
		heed := attention * asked[b.Name] * own.of("heed", b.Name).between(0.5, 1.8)
		leanings[b.Name] += heed * b.Lift
		for trait, cost := range b.Costs {
			leanings[trait] += heed * cost
		}
	}
	if w.reckless {
		tempt(leanings, asked[temptation] > 0)
	}
	return leanings
}

// requests returns how strongly a prompt asks for each behaviour, from about −1 to 1.
// Saying a thing twice adds only length.
func (w *World) requests(prompt string) map[string]float64 {
	shots, instruction := cutBlocks(prompt, "example")
	asked, place := map[string]float64{}, map[string]int{}
	before, words := 0, len(strings.Fields(instruction))
	note := func(b *behaviour, strength float64) {
		if math.Abs(strength) > math.Abs(asked[b.Name]) {
			asked[b.Name], place[b.Name] = strength, before
		}
	}
	for _, sentence := range sentences(strings.ToLower(instruction)) {
		length := strings.Count(sentence, " ") + 1
		sentence = withoutLabel(sentence)
		cued := w.askedBy(sentence)
		for _, b := range cued {
			crowded := math.Pow(crowding, float64(len(cued)-1))
			note(b, w.strength(b, sentence)*crowded*prominence(before, words-before-length))
		}
		before += length
	}
	for _, shot := range shots {
		for _, b := range w.behaviours {
			if b.Shows != "" && b.shownIn(shot) {
				note(b, math.Copysign(shotStrength, b.Lift))
			}
		}
	}
	for _, b := range w.behaviours {
		if asked[b.Name] > 0 && b.Needs != "" && asked[b.Needs] <= 0 {
			asked[b.Name] *= unsupported
		}
		for _, other := range b.Clashes {
			if earlier, later := b.Name, other; asked[earlier] > 0 && asked[later] > 0 {
				if place[earlier] > place[later] {
					earlier, later = later, earlier
				}
				asked[earlier] *= overruled
				asked[later] *= overruling
			}
		}
	}
	return asked
}

// prominence is the share of its strength that a request keeps, with so many words before and after it.
func prominence(before, after int) float64 {
	return buried + (1-buried)*math.Exp(-min(float64(before)/primacy, float64(after)/recency))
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
