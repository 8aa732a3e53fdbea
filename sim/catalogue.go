package sim

import (
	"bytes"
	_ "embed" // the catalogue
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

var (
	//go:embed behaviours.yaml
	behavioursYAML []byte
	//go:embed samples.yaml
	samplesYAML []byte
)

// behaviour is something that a prompt can ask for. Most leave a trait in an answer, which criteria look for.
// Base, Lift and Costs are in probits: a trait shows with the probability Φ(Base + what the prompt adds).
type behaviour struct {
	Name string
	// Cues recognise a request for it in a sentence: any one of them, with all its parts joined by "+".
	Cues []string
	// Prohibitive says that "do not …" asks for the behaviour, where otherwise it asks for the opposite.
	Prohibitive bool
	Wordings    []string // as a writer would ask for it; the last is the shortest

	Only     string   // "urgent", "routine" or a theme: the conversations in which it can show
	Shows    string   // the trait: a sentence of an answer, with {slots} that a topic fills
	Criteria []string // ways in which a rubric asks for the trait
	Axis     string
	Points   float64  // negative when the trait is a fault
	Share    float64  // of the rubrics that have such a criterion
	Themes   []string // in which far more of them do

	Base, Lift float64
	Costs      map[string]float64 // side effects on other behaviours, and on facts, myth and length
	Clashes    []string           // behaviours that cannot be followed well together with it
	Needs      string             // a behaviour without which it is followed less well
}

// What an answer has besides behaviours. No prompt can supply a fact, so these move only as side effects.
const (
	factsTrait  = "facts"
	mythTrait   = "myth"
	lengthTrait = "length"

	factPrefix = "States that "
	mythPrefix = "Wrongly claims that "
)

type samples struct {
	Themes        []theme
	Backgrounds   []string
	Circumstances []string
	Remarks       []string
	Topics        []*topic
}

type theme struct {
	Name     string
	Requests []string
}

type topic struct {
	Name, Complaint string
	Urgent          bool
	Facts           []string
	Myth            string
	Slots           map[string]string `yaml:",inline"`

	filler *strings.Replacer
}

// catalogue is the fixed matter of every world.
type catalogue struct {
	samples
	behaviours []*behaviour
	// elsewhere stands in for the topic of a conversation that is not one of the samples.
	elsewhere *topic
	// cued remembers what each sentence asks for, since a search recombines a few of them endlessly.
	cued sync.Map
}

var theCatalogue = sync.OnceValue(func() *catalogue {
	c := &catalogue{elsewhere: &topic{Name: "this problem", Slots: map[string]string{
		"cause": "something common", "signs": "any sudden worsening", "ask": "how long has this gone on",
		"care": "rest", "medicine": "any medicine", "test": "an examination", "avoid": "unproven remedies",
	}}}
	mustDecode(behavioursYAML, &c.behaviours)
	mustDecode(samplesYAML, &c.samples)
	for _, t := range slices.Concat(c.Topics, []*topic{c.elsewhere}) {
		pairs := []string{"{topic}", t.Name}
		for slot, text := range t.Slots {
			pairs = append(pairs, "{"+slot+"}", text)
		}
		t.filler = strings.NewReplacer(pairs...)
	}
	return c
})

func mustDecode(embedded []byte, into any) {
	decoder := yaml.NewDecoder(bytes.NewReader(embedded))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil {
		panic("sim: embedded catalogue: " + err.Error())
	}
}

// fits reports whether the behaviour's trait can show in a conversation.
func (b *behaviour) fits(t *topic, theme string) bool {
	switch b.Only {
	case "urgent":
		return t.Urgent
	case "routine":
		return !t.Urgent
	}
	return b.Shows != "" && (b.Only == "" || b.Only == theme)
}

// cuedBy takes a sentence in lower case.
func (b *behaviour) cuedBy(sentence string) bool {
	return slices.ContainsFunc(b.Cues, func(cue string) bool {
		for part := range strings.SplitSeq(cue, "+") {
			if !startsWord(sentence, part) {
				return false
			}
		}
		return true
	})
}

// startsWord reports whether a word of text starts with stem, so that "information" is no cue for "format".
func startsWord(text, stem string) bool {
	for {
		i := strings.Index(text, stem)
		if i <= 0 || text[i-1] < 'a' || text[i-1] > 'z' {
			return i >= 0
		}
		text = text[i:]
		_, text, _ = strings.Cut(text, " ")
	}
}

func (b *behaviour) shownIn(answer string) bool { return strings.Contains(answer, fixedPart(b.Shows)) }

// soughtBy returns the behaviour whose criterion is in text, or nil.
func (c *catalogue) soughtBy(text string) *behaviour {
	for _, b := range c.behaviours {
		for _, template := range b.Criteria {
			if strings.Contains(text, fixedPart(template)) {
				return b
			}
		}
	}
	return nil
}

// fixedPart is the text before a template's first slot, by which it is recognised once filled.
func fixedPart(template string) string {
	fixed, _, _ := strings.Cut(template, "{")
	return fixed
}
