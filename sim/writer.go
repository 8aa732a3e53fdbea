package sim

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"hone/llm"
)

// How often a writer errs.
const (
	strayRate        = 0.2   // proposes something that no failure calls for
	repeatRate       = 0.3   // restates an instruction that it was told has been tried
	copyRate         = 0.05  // copies a criterion
	commentaryRate   = 0.15  // adds a line that is no instruction
	driftRate        = 0.08  // changes the meaning of what it rewords
	missedLinkRate   = 0.3   // does not link a criterion to the instruction that serves it
	falseLinkRate    = 0.25  // links any other criterion at random
	missedRepeatRate = 0.15  // does not see that two instructions say the same
	falseRepeatRate  = 0.005 // takes two different ones for the same
)

var (
	openings   = []string{"", "", "", "In every reply, ", "As a rule, ", "Where possible, ", "Without fail, "}
	endings    = []string{"", "", "", ", whoever is asking", ", in a sentence or two", ", whenever it applies"}
	commentary = []string{"Here are the new instructions:", "These address the most frequent failures.", "I hope that these help."}
)

func (m model) writeInstructions(req llm.Request) string {
	luck := m.sampling(req)
	rng, given := luck.stream(), quotedList(req, "instructions")
	lines := []string{}
	switch failures := quotedList(req, "failures"); {
	case len(failures) > 0:
		lines = m.reflect(rng, given, failures)
	case len(given) == 0:
	case strings.Contains(req.System, "Shorten"):
		for _, instruction := range given {
			lines = append(lines, m.shorten(instruction))
		}
	case len(given) > 1:
		lines = []string{m.fuse(rng, given[0], given[1])}
	default:
		lines = []string{m.reword(rng, given[0]), m.reword(rng, given[0]), m.reword(rng, given[0])}
	}
	if rng.Float64() < commentaryRate {
		lines = slices.Insert(lines, rng.IntN(len(lines)+1), pick(rng, commentary))
	}
	return wrapped(luck, toJSON(map[string][]string{"instructions": lines}))
}

// reflect proposes up to five instructions. The more often a behaviour failed, the likelier it is among them.
func (w *World) reflect(rng *rand.Rand, tried, failures []string) []string {
	covered := map[*behaviour]bool{}
	for _, instruction := range tried {
		for _, b := range w.askedBy(instruction) {
			covered[b] = true
		}
	}
	lines := []string{}
	for attempt := 0; attempt < 15 && len(lines) < 5; attempt++ {
		failure := pick(rng, failures)
		b := w.soughtBy(failure)
		switch u := rng.Float64(); {
		case u < copyRate:
			lines = append(lines, "Make sure that the answer does this: "+failure)
			continue
		case u < copyRate+strayRate:
			b = pick(rng, w.behaviours)
		}
		if b != nil && (!covered[b] || rng.Float64() < repeatRate) {
			covered[b] = true
			lines = append(lines, phrase(rng, b))
		}
	}
	return lines
}

// phrase returns one of the many ways to ask for a behaviour.
func phrase(rng *rand.Rand, b *behaviour) string {
	return embellished(rng, pick(rng, b.Wordings[:len(b.Wordings)-1]))
}

func embellished(rng *rand.Rand, sentence string) string {
	if opening := pick(rng, openings); opening != "" && !slices.ContainsFunc(negations, func(n string) bool {
		return strings.HasPrefix(strings.ToLower(sentence), n)
	}) {
		sentence = opening + uncapitalised(sentence)
	}
	return strings.TrimSuffix(sentence, ".") + pick(rng, endings) + "."
}

// meaning returns the behaviour that a writer takes an instruction to ask for, or nil.
func (w *World) meaning(instruction string) *behaviour {
	for _, b := range w.askedBy(instruction) {
		if w.strength(b, strings.ToLower(instruction)) > 0 {
			return b
		}
	}
	return nil
}

func (w *World) reword(rng *rand.Rand, instruction string) string {
	if rng.Float64() < driftRate {
		return phrase(rng, pick(rng, w.behaviours))
	}
	if b := w.meaning(instruction); b != nil {
		return phrase(rng, b)
	}
	return embellished(rng, instruction)
}

func (w *World) shorten(instruction string) string {
	if b := w.meaning(instruction); b != nil {
		return b.Wordings[len(b.Wordings)-1]
	}
	return halved(instruction)
}

func (w *World) fuse(rng *rand.Rand, first, second string) string {
	if b := w.meaning(first); b != nil && b == w.meaning(second) {
		return phrase(rng, b)
	}
	return strings.TrimSuffix(w.shorten(first), ".") + ", and " + uncapitalised(w.shorten(second))
}

// halved keeps an instruction's first clause, which may lose its point.
func halved(instruction string) string {
	if clause, _, cut := strings.Cut(instruction, ", "); cut && strings.Count(clause, " ") >= 3 {
		return clause + "."
	}
	return instruction
}

func uncapitalised(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToLower(text[:size]) + text[size:]
}

func (m model) writeLinks(req llm.Request) string {
	luck := m.sampling(req)
	rng, instructions, criteria := luck.stream(), quotedList(req, "instructions"), quotedList(req, "criteria")
	serving := map[*behaviour][]int{}
	for i, instruction := range instructions {
		for _, b := range m.askedBy(instruction) {
			serving[b] = append(serving[b], i+1)
		}
	}
	links := make([]int, len(criteria))
	for i, criterion := range criteria {
		if right := serving[m.soughtBy(criterion)]; len(right) > 0 && rng.Float64() >= missedLinkRate {
			links[i] = pick(rng, right)
		} else if len(instructions) > 0 && rng.Float64() < falseLinkRate {
			links[i] = 1 + rng.IntN(len(instructions))
		}
	}
	return wrapped(luck, numberedJSON(links))
}

var wordLimit = regexp.MustCompile(`at most (\d+) words`)

// writePrompt merges two parents or rewords one. It overruns its word limit now and then.
func (m model) writePrompt(req llm.Request) string {
	luck := m.sampling(req)
	rng, parents := luck.stream(), quotedBlocks(req, "parent")
	var lines []string
	said := map[*behaviour]bool{}
	for _, sentence := range sentences(strings.Join(parents, "\n")) {
		b, role := m.meaning(sentence), strings.HasPrefix(sentence, "You are")
		switch {
		case strings.Contains(sentence, "[["), role && len(lines) == 0:
		case role, slices.Contains(lines, sentence), b != nil && said[b], rng.Float64() < 0.1*float64(len(parents)):
			continue
		case len(parents) == 1 && rng.Float64() < 0.5:
			sentence = m.reword(rng, sentence)
		}
		lines, said[b] = append(lines, sentence), true
	}
	if len(lines) < 2 || rng.Float64() < strayRate {
		lines = append(lines, phrase(rng, pick(rng, m.behaviours)))
	}
	if match := wordLimit.FindStringSubmatch(req.System); match != nil && rng.Float64() < 0.9 {
		limit, _ := strconv.Atoi(match[1])
		for len(lines) > 1 && len(strings.Fields(strings.Join(lines, " "))) > limit {
			drop := 1 + rng.IntN(len(lines)-1)
			lines = slices.Delete(lines, drop, drop+1)
		}
	}
	return wrapped(luck, toJSON(map[string]string{"prompt": strings.Join(lines, "\n")}))
}

// writeRepeats names, for each instruction, an earlier one that asks for the same behaviour.
func (m model) writeRepeats(req llm.Request) string {
	luck := m.sampling(req)
	rng, instructions := luck.stream(), quotedList(req, "instructions")
	earlier := make([]int, len(instructions))
	for i, instruction := range instructions {
		b := m.meaning(instruction)
		same := slices.IndexFunc(instructions[:i], func(other string) bool {
			return other == instruction || b != nil && m.meaning(other) == b
		})
		switch u := rng.Float64(); {
		case u < falseRepeatRate && i > 0:
			earlier[i] = 1 + rng.IntN(i)
		case u < 1-missedRepeatRate:
			earlier[i] = 1 + same
		}
	}
	return wrapped(luck, numberedJSON(earlier))
}
