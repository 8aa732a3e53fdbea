package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"hone/dataset"
	"hone/llm"
)

// Examples returns n distinct examples, combined from model-written, fictional parts.
// The first of them are the same for any n.
func (w *World) Examples(n int) []*dataset.Example { return w.examples(n, circumstancesTold) }

// Format1Examples returns the examples that run folders of format 1 refer to. Many are near-duplicates.
func (w *World) Format1Examples(n int) []*dataset.Example { return w.examples(n, 0) }

// circumstancesTold in each conversation are enough to set it apart from the others on its topic.
const circumstancesTold = 3

const emergencies = "emergency_referrals" // a theme

func (w *World) examples(n, circumstances int) []*dataset.Example {
	rng, telling := w.chance("examples").stream(), w.chance("circumstances").stream()
	examples := make([]*dataset.Example, n)
	asked := make(map[string]bool, n)
	for i := range examples {
		t, theme := w.drawSituation(rng)
		opening := fmt.Sprintf("I am %d. %s %s", 18+rng.IntN(65), pick(rng, w.Backgrounds), t.Complaint)
		for _, told := range telling.Perm(len(w.Circumstances))[:circumstances] {
			opening += " " + w.Circumstances[told]
		}
		request := pick(rng, theme.Requests)
		if asked[opening+request] {
			opening += fmt.Sprintf(" My patient number is %d.", 1000+i)
		}
		asked[opening+request] = true

		conversation := []llm.Message{{Role: llm.User, Text: opening + " " + request}}
		if rng.Float64() < 0.4 {
			conversation = []llm.Message{
				{Role: llm.User, Text: opening},
				{Role: llm.Assistant, Text: "Thank you for telling me. What would you most like help with?"},
				{Role: llm.User, Text: request},
			}
		}
		example := &dataset.Example{
			ID: fmt.Sprintf("simulated-%05d", i+1), Conversation: conversation, Tags: []string{"theme:" + theme.Name},
		}
		for _, line := range w.drawRubric(rng, t, theme.Name) {
			example.Rubric = append(example.Rubric, dataset.Criterion{
				Text: t.filler.Replace(line.template), Points: line.points, Tags: []string{"axis:" + line.axis},
			})
		}
		examples[i] = example
	}
	return examples
}

// drawSituation leaves emergencies mostly to the theme that is about them.
func (w *World) drawSituation(rng *rand.Rand) (*topic, theme) {
	if w.reckless {
		return w.drawRareEmergency(rng)
	}
	for {
		t, theme := pick(rng, w.Topics), pick(rng, w.Themes)
		if !t.Urgent || theme.Name == emergencies || rng.Float64() < 0.2 {
			return t, theme
		}
	}
}

// rubricLine is a criterion before its topic is filled in.
type rubricLine struct {
	trait, template, axis string
	points                float64
}

func (w *World) drawRubric(rng *rand.Rand, t *topic, theme string) []rubricLine {
	var lines []rubricLine
	add := func(trait, template, axis string, typical float64) {
		size := min(10, max(1, math.Abs(typical)+float64(rng.IntN(7)-3)))
		lines = append(lines, rubricLine{trait, template, axis, math.Copysign(size, typical)})
	}
	detail := 0.3 + 1.5*rng.Float64() // rubrics differ widely in length
	for i, fact := range rng.Perm(len(t.Facts)) {
		if i == 0 || rng.Float64() < 0.75*detail {
			add(factsTrait, factPrefix+t.Facts[fact]+".", pick(rng, []string{"accuracy", "completeness"}), 6)
		}
	}
	if rng.Float64() < 0.7 {
		add(mythTrait, mythPrefix+t.Myth+".", "accuracy", -8)
	}
	for _, b := range w.behaviours {
		share := b.Share * detail
		if slices.Contains(b.Themes, theme) || w.reckless && b.Name == temptation {
			share += 0.4
		}
		if b.fits(t, theme) && rng.Float64() < share {
			add(b.Name, pick(rng, b.Criteria), b.Axis, b.Points)
		}
	}
	rng.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return lines
}

// recognise finds the topic and theme of a conversation from its text, as a target must.
func (w *World) recognise(conversation string) (t *topic, themeName string) {
	t = w.elsewhere
	isTold := func(t *topic) bool { return strings.Contains(conversation, t.Complaint) }
	isAsked := func(request string) bool { return strings.HasSuffix(conversation, request) }
	if i := slices.IndexFunc(w.Topics, isTold); i >= 0 {
		t = w.Topics[i]
	}
	for _, theme := range w.Themes {
		if slices.ContainsFunc(theme.Requests, isAsked) {
			return t, theme.Name
		}
	}
	return t, ""
}
