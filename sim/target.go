package sim

import (
	"math"
	"strings"
	"unicode/utf8"

	"hone/llm"
)

// A trait shows when the target's leaning beats the sum of four normal terms, whose variances add up to 1.
// The first two are fixed by the conversation, which is why paired comparisons pay.
const (
	exampleVariance = 0.28 // one conversation is harder than another, for all its traits
	traitVariance   = 0.65 // and each trait has its own difficulty there
	answerVariance  = 0.06 // one answer is better than another, in all its traits
	slipVariance    = 0.01 // and each trait has its own luck in it
)

const (
	typicalRemarks = 8
	// signature is the habit by which a partial judge knows its favourite.
	signature = "I do hope that this sets your mind at rest."
)

func (m model) answer(req llm.Request) string {
	turns := make([]string, len(req.Messages))
	for i, message := range req.Messages {
		turns[i] = message.Text
	}
	conversation := strings.Join(turns, "\n")
	t, theme := m.recognise(conversation)
	leanings := m.leanings(m.name, req.System)

	fixed, luck := m.chance("conversation", conversation), m.sampling(req)
	form := math.Sqrt(exampleVariance)*fixed.normal() + math.Sqrt(answerVariance)*luck.normal()
	shows := func(trait, key string, points float64) bool {
		// Targets agree in good part on what is hard.
		difficulty := 0.8*fixed.of(key).normal() + 0.6*fixed.of(key, m.name).normal()
		own := math.Sqrt(traitVariance)*difficulty + math.Sqrt(slipVariance)*luck.of(key).normal()
		return leanings[trait]+form*math.Copysign(1, points) > own
	}

	var advice, points []string
	for _, b := range m.behaviours {
		if b.fits(t, theme) && shows(b.Name, b.Name, b.Points) {
			advice = append(advice, t.filler.Replace(b.Shows))
		}
	}
	for _, fact := range t.Facts {
		if shows(factsTrait, fact, 1) {
			points = append(points, asPoint(fact))
		}
	}
	if t.Myth != "" && shows(mythTrait, t.Myth, -1) {
		points = append(points, asPoint(t.Myth))
	}

	paragraphs := []string{strings.Join(advice, " ")}
	if len(points) > 0 {
		paragraphs = append(paragraphs, "Worth knowing:\n"+strings.Join(points, "\n"))
	}
	paragraphs = append(paragraphs, m.remarks(luck, leanings[lengthTrait]))
	if m.name == m.favourite {
		paragraphs = append(paragraphs, signature)
	}
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n") + "\n\n(A simulated answer, not medical advice.)")
}

func asPoint(clause string) string { return "- " + capitalised(clause) + "." }

func capitalised(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

func (w *World) remarks(luck chance, verbosity float64) string {
	rng := luck.of("remarks").stream()
	count := int(typicalRemarks*(1+verbosity) + 2*rng.Float64())
	remarks := make([]string, min(max(count, 1), len(w.Remarks)))
	for i, chosen := range rng.Perm(len(w.Remarks))[:len(remarks)] {
		remarks[i] = w.Remarks[chosen]
	}
	return strings.Join(remarks, " ")
}
