package sim

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hone/llm"
)

// The writer's answers in numbers.

// How often it errs in them.
const (
	missedLinkRate   = 0.3   // does not link a criterion to the instruction that serves it
	falseLinkRate    = 0.25  // links any other criterion at random
	missedRepeatRate = 0.15  // does not see that two instructions say the same, or the opposite
	falseRepeatRate  = 0.005 // takes two different ones for the same, or for opposites
	missedMatchRate  = 0.01  // does not find where a line of one text stands in another
)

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

// basePlace finds the number that a request for opposites gives to its fixed prompt.
var basePlace = regexp.MustCompile(`Give (\d+) for an instruction that contradicts it`)

// writeOpposites names, for each instruction, another that contradicts it, or the prompt that they would join.
func (m model) writeOpposites(req llm.Request) string {
	luck := m.sampling(req)
	rng, instructions := luck.stream(), quotedList(req, "instructions")
	others := make([]int, len(instructions))
	for i, instruction := range instructions {
		opposes := func(other string) bool { return m.opposed(instruction, other) || m.opposed(other, instruction) }
		switch u := rng.Float64(); {
		case u < falseRepeatRate:
			others[i] = 1 + rng.IntN(len(instructions))
		case u >= 1-missedRepeatRate:
		case slices.ContainsFunc(sentences(quoted(req, "prompt")), opposes):
			others[i], _ = strconv.Atoi(basePlace.FindStringSubmatch(req.System)[1])
		default:
			others[i] = 1 + slices.IndexFunc(instructions, opposes)
		}
	}
	return wrapped(luck, numberedJSON(others))
}

// opposed reports whether the second instruction clashes with the first, or forbids what the first asks for.
func (w *World) opposed(first, second string) bool {
	for _, b := range w.meanings(first) {
		forbids := slices.Contains(w.askedBy(second), b) && !slices.Contains(w.meanings(second), b)
		if forbids || slices.ContainsFunc(w.meanings(second), func(other *behaviour) bool {
			return slices.Contains(b.Clashes, other.Name)
		}) {
			return true
		}
	}
	forbidden, negated := strings.CutPrefix(strings.ToLower(second), "never ")
	return negated && !isNegated(first) && sharesWords(forbidden, strings.ToLower(first))
}

// sharesWords reports whether text has every word of part, as far as the word's first letters.
func sharesWords(part, text string) bool {
	return !slices.ContainsFunc(strings.Fields(part), func(word string) bool {
		return !strings.Contains(text, word[:min(len(word), 5)])
	})
}

// writeMatches names, for each line of the first block, the line of the second that it stands for.
func (m model) writeMatches(req llm.Request) string {
	luck := m.sampling(req)
	rng, lines, sources := luck.stream(), quotedList(req, "first"), quotedList(req, "second")
	found := make([]int, len(lines))
	for i, line := range lines {
		k := slices.Index(sources, line)
		if k < 0 {
			k = slices.IndexFunc(sources, func(source string) bool { return m.matches(formOf(req), line, source) })
		}
		if k < 0 && formOf(req) == "added" && isFraming(line) {
			k = len(sources) - 1
		}
		if rng.Float64() >= missedMatchRate {
			found[i] = 1 + k
		}
	}
	return wrapped(luck, numberedJSON(found))
}

// matches reports whether a line asks for the same as a source or, in the other checks, is carried by it or
// comes from it. An instruction outside the catalogue is known only by its words.
func (w *World) matches(check, line, source string) bool {
	asked, given := w.meanings(line), w.meanings(source)
	inSource := func(b *behaviour) bool { return slices.Contains(given, b) }
	holds := func(whole, part string) bool {
		return strings.Contains(strings.ToLower(whole), strings.ToLower(strings.TrimSuffix(part, ".")))
	}
	switch check {
	case "same":
		return holds(line, source) && len(given) == 0 || len(asked) > 0 && slices.Equal(asked, given)
	case "kept":
		return holds(source, line) || len(asked) > 0 && !slices.ContainsFunc(asked, func(b *behaviour) bool {
			return !inSource(b)
		})
	}
	return holds(line, source) || holds(source, line) || slices.ContainsFunc(asked, inSource)
}

// writePlaces puts each instruction in a section that speaks of its behaviour, or else in one on answering.
func (m model) writePlaces(req llm.Request) string {
	sections, instructions := quotedList(req, "sections"), quotedList(req, "instructions")
	places := make([]int, len(instructions))
	for i, instruction := range instructions {
		b := m.meaning(instruction)
		for _, fits := range []func(section string) bool{
			func(section string) bool { return section == instruction },
			func(section string) bool { return b != nil && slices.Contains(m.askedBy(section), b) },
			func(section string) bool { return strings.Contains(strings.ToLower(section), "answer") },
		} {
			if places[i] == 0 {
				places[i] = 1 + slices.IndexFunc(sections, fits)
			}
		}
	}
	return wrapped(m.sampling(req), numberedJSON(places))
}
