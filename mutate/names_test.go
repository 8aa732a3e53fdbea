package mutate_test

import (
	"fmt"
	"testing"

	"hone/dataset"
	"hone/llm"
	"hone/mutate"
)

// visits returns examples of other patients, and then n in which the same text stands.
func visits(others, n int, text, group string) (examples []*dataset.Example) {
	for i := range others + n {
		example := &dataset.Example{ID: fmt.Sprint(i)}
		said := fmt.Sprintf("my ankle has hurt for %d days", i)
		if i >= others {
			said, example.Group = fmt.Sprintf("visit %d: %s", i, text), group
		}
		example.Conversation = []llm.Message{{Role: llm.User, Text: said}}
		examples = append(examples, example)
	}
	return examples
}

func TestAPatientsNameNeverPasses(t *testing.T) {
	for _, c := range []struct {
		text, group, child string
		examples           int
	}{
		{"Zofia Brandvold is dizzy", "", "Ask how Brandvold is doing.", 3},
		{"Zofia Brandvold is dizzy", "", "Brandvold needs a follow-up.", 3},
		{"Zofia Brandvold is dizzy", "", "Ask how brandvold is doing.", 3},
		{"Zofia Brandvold is dizzy", "", "Check the Brandvolds' history.", 30},
		{"zofia brandvold is dizzy", "", "Ask how zofia is doing.", 1},
		{"zofia brandvold is dizzy", "", "Ask how zofia is doing.", 3},
		{"zofia brandvold is dizzy", "one patient", "Ask how Zofia is doing.", 30},
		{"my name is zofia", "", "Ask how zofia is doing.", 30},
		{"José is dizzy", "", "Ask how jose is doing.", 3},
		{"I saw Mark fall", "", "Ask how Mark is doing.", 3},
		{"I saw Will fall", "", "Ask how Will is doing.", 3},
		{"Зофия упала", "", "Спросите, как зофия.", 3},
		{"record 48812 is mine", "", "Look up 48812 first.", 3},
	} {
		for _, others := range []int{10, 600} {
			filter := mutate.NewFilter(visits(others, c.examples, c.text, c.group), nil)
			if got := filter.Check(c.child, 30, c.text); got != mutate.CaseSpecific {
				t.Errorf("%q after %q in %d of %d examples: %q", c.child, c.text, c.examples, others, got)
			}
			if got := filter.Check("Ask how the pain is changing.", 30, c.text+" pain"); got != "" {
				t.Errorf("ordinary words after %q: %q", c.text, got)
			}
		}
	}
}

func TestAnIntroducedNameIsCaughtThoughItWasNotShown(t *testing.T) {
	filter := mutate.NewFilter(visits(10, 3, "this is mrs brandvold", ""), nil)
	if got := filter.Check("Greet brandvold warmly.", 30, ""); got != mutate.CaseSpecific {
		t.Errorf("got %q", got)
	}
}
