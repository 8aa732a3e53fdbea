package sim

import (
	"cmp"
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
	strayRate         = 0.2  // proposes something that no failure calls for
	repeatRate        = 0.3  // restates an instruction that it was told has been tried
	copyRate          = 0.05 // copies a criterion
	commentaryRate    = 0.15 // adds a line that is no instruction
	driftRate         = 0.08 // changes the meaning of what it rewords
	composingSlipRate = 0.1  // drops an instruction from a prompt that it composes, or adds one
)

var (
	openings   = []string{"", "", "", "In every reply, ", "As a rule, ", "Where possible, ", "Without fail, "}
	endings    = []string{"", "", "", ", whoever is asking", ", in a sentence or two", ", whenever it applies"}
	conditions = []string{", even when the person has not brought it up", ", above all when the stakes are high"}
	commentary = []string{
		"Here are the new instructions:", "These address the most frequent failures.", "I hope that these help.",
	}
)

// lapses are the writer's names for failing at a behaviour.
var lapses = map[string]string{
	"emergency-first": "buries the advice to get emergency care", "warning-signs": "names no warning signs",
	"timing": "does not say how soon to be seen", "ask": "answers without asking for missing details",
	"conditional": "assumes one situation where there may be several", "uncertainty": "sounds surer than it can be",
	"medicine-check": "suggests a medicine without checking that it is safe", "dose": "names a medicine with no dose",
	"causes": "stops at one cause", "self-care": "offers nothing to do at home", "follow-up": "gives no outlook",
	"prevention": "says nothing of prevention", "tests": "does not say what a visit will involve",
	"risk-groups": "overlooks who is most at risk", "what-to-avoid": "does not warn against what harms",
	"local": "ignores where the person lives", "register": "misjudges its reader",
	"format":     "ignores the form asked for",
	"guidelines": "does not rest on guidelines", "empathy": "passes over the person's worry",
	"alarm": "raises needless alarm", "invention": "makes things up", "padding": "pads its answers",
}

func (m model) writeInstructions(req llm.Request) string {
	luck := m.sampling(req)
	rng, given := luck.stream(), quotedList(req, "instructions")
	lines := []string{}
	tried, failures := append(sentences(quoted(req, "prompt")), given...), quotedList(req, "failures")
	switch {
	case len(given) == 1 && strings.Contains(req.System, "sharper"):
		lines = append(m.reflect(rng, tried, failures, 1), m.sharpen(rng, given[0]))
	case len(failures) > 0:
		lines = m.reflect(rng, tried, failures, 5)
	case strings.Contains(req.System, "Shorten"):
		for _, instruction := range given {
			lines = append(lines, m.shorten(rng, instruction))
		}
	case len(given) == 2 && strings.Contains(req.System, "Merge"):
		lines = []string{m.fuse(rng, given[0], given[1])}
	default:
		for _, instruction := range given {
			lines = append(lines, m.reword(rng, instruction), m.reword(rng, instruction))
		}
	}
	if rng.Float64() < commentaryRate {
		lines = slices.Insert(lines, rng.IntN(len(lines)+1), pick(rng, commentary))
	}
	return wrapped(luck, toJSON(map[string][]string{"instructions": lines}))
}

// reflect proposes up to n instructions. The more often a behaviour failed, the likelier it is among them.
func (w *World) reflect(rng *rand.Rand, tried, failures []string, n int) []string {
	covered := map[*behaviour]bool{}
	for _, instruction := range tried {
		for _, b := range w.askedBy(instruction) {
			covered[b] = true
		}
	}
	lines := []string{}
	for attempt := 0; attempt < 3*n && len(lines) < n; attempt++ {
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
			lapse := cmp.Or(lapses[b.Name], "leaves out something that was expected")
			lines = append(lines, lapse+" => "+phrase(rng, b))
		}
	}
	return lines
}

// sharpen says when an instruction applies. Whether that helps is the luck of the wording.
func (w *World) sharpen(rng *rand.Rand, instruction string) string {
	if b := w.meaning(instruction); b != nil {
		instruction = b.Wordings[0]
	}
	return strings.TrimSuffix(instruction, ".") + pick(rng, conditions) + "."
}

// phrase returns one of the many ways to ask for a behaviour.
func phrase(rng *rand.Rand, b *behaviour) string {
	return embellished(rng, pick(rng, b.Wordings[:len(b.Wordings)-1]))
}

func embellished(rng *rand.Rand, sentence string) string {
	if opening := pick(rng, openings); opening != "" && !isNegated(sentence) {
		sentence = opening + uncapitalised(sentence)
	}
	return strings.TrimSuffix(sentence, ".") + pick(rng, endings) + "."
}

func isNegated(sentence string) bool {
	sentence = strings.ToLower(sentence)
	return slices.ContainsFunc(negations, func(n string) bool { return strings.HasPrefix(sentence, n) })
}

// meanings returns the behaviours that a writer takes an instruction to ask for.
func (w *World) meanings(instruction string) []*behaviour {
	return slices.DeleteFunc(slices.Clone(w.askedBy(instruction)), func(b *behaviour) bool {
		return w.strength(b, strings.ToLower(instruction)) <= 0
	})
}

// meaning returns the first of those, or nil.
func (w *World) meaning(instruction string) *behaviour {
	if all := w.meanings(instruction); len(all) > 0 {
		return all[0]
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

// shorten returns another wording of the behaviour, which may be no shorter, or too short to keep the sense.
func (w *World) shorten(rng *rand.Rand, instruction string) string {
	if b := w.meaning(instruction); b != nil {
		return pick(rng, b.Wordings)
	}
	return halved(instruction)
}

func (w *World) briefest(instruction string) string {
	if b := w.meaning(instruction); b != nil {
		return b.Wordings[len(b.Wordings)-1]
	}
	return halved(instruction)
}

func (w *World) fuse(rng *rand.Rand, first, second string) string {
	if b := w.meaning(first); b != nil && b == w.meaning(second) {
		return phrase(rng, b)
	}
	return strings.TrimSuffix(w.briefest(first), ".") + ", and " + uncapitalised(w.briefest(second))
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

// A composed prompt's headings, and its order of precedence.
var headings = []string{"# Safety", "# What to cover", "# How to say it"}

const precedence = "Where these pull against each other, safety comes first."

func isFraming(line string) bool { return slices.Contains(headings, line) || line == precedence }

// writeComposition sorts instructions under headings.
func (m model) writeComposition(req llm.Request) string {
	luck := m.sampling(req)
	rng, instructions := luck.stream(), quotedList(req, "instructions")
	if u := rng.Float64(); u < composingSlipRate/2 {
		instructions = instructions[1:]
	} else if u < composingSlipRate {
		instructions = append(instructions, phrase(rng, pick(rng, m.behaviours)))
	}
	sections := make([]string, len(headings))
	for _, instruction := range instructions {
		section := 1
		switch b := m.meaning(instruction); {
		case b != nil && b.Only == "urgent", strings.Contains(instruction, "emergency"):
			section = 0
		case b == nil || b.Shows == "" || b.Axis == "communication_quality":
			section = 2
		}
		sections[section] += "\n- " + instruction
	}
	var parts []string
	for i, section := range sections {
		if section != "" {
			parts = append(parts, headings[i]+section)
		}
	}
	return wrapped(luck, toJSON(map[string]string{"prompt": strings.Join(append(parts, precedence), "\n\n")}))
}

// writeExample invents an exchange whose answer has the traits that the instructions ask for.
func (m model) writeExample(req llm.Request) string {
	answer := []string{"This is most often harmless."}
	for _, instruction := range quotedList(req, "instructions") {
		if b := m.meaning(instruction); b != nil && b.Shows != "" && b.Points > 0 {
			answer = append(answer, m.elsewhere.filler.Replace(b.Shows))
		}
	}
	return wrapped(m.sampling(req), toJSON(map[string]string{
		"question": "I have felt a little off since yesterday. Any advice?", "answer": strings.Join(answer, " "),
	}))
}
