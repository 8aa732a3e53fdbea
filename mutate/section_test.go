package mutate_test

import (
	"slices"
	"strings"
	"testing"

	"hone/mutate"
)

const service = "# Role\nYou are a nurse.\n\n# Context\nUse this:\n{{notes}}\n\n" +
	"# Emergencies\n* Give the crisis line.\n\n# How to answer\nBe warm. Decide which of three cases applies.\n" +
	"- A lay reader needs plain words.\n- A nurse needs detail.\n- A child needs a parent.\n\nAlways be brief.\n\n" +
	"# Output format\nStart with the level. End with the time.\n\n# Legal\nWe keep no record."

func TestAnAdditionGoesIntoItsSection(t *testing.T) {
	sections, byHeading := mutate.Sections(service, []string{"We keep no record."}), map[string][]string{}
	var headings []string
	for _, section := range sections {
		headings = append(headings, section.Heading)
	}
	if want := []string{"# Role", "# Emergencies", "# How to answer"}; !slices.Equal(headings, want) {
		t.Errorf("open sections: %q", headings)
	}
	for _, directive := range []string{"Name the causes.", "In an emergency, say so first.", "Ask their age."} {
		heading := mutate.HeadingFor(sections, directive)
		byHeading[heading] = append(byHeading[heading], directive)
	}
	byHeading["# Gone"] = []string{"Sum up."}
	want := strings.NewReplacer(
		"crisis line.", "crisis line.\n* In an emergency, say so first.",
		"be brief.", "be brief.\n\nName the causes.\nAsk their age.",
	).Replace(service) + "\n\nSum up."
	if got := mutate.Insert(service, byHeading); got != want || !mutate.Holds(got, service) {
		t.Errorf("got:\n%s", got)
	}
}

func TestAPromptHoldsABaseOnlyWholeAndInOrder(t *testing.T) {
	const base = "# A\nOne. Two.\n\n# B\nThree."
	for prompt, want := range map[string]bool{
		base + " Four.":                     true,
		"# A\nOne. Two.\nNew.\n# B\nThree.": true,
		"# A\nOne.\n\n# B\nThree.":          false,
		"# B\nThree.\n\n# A\nOne. Two.":     false,
		"# A\nNot: One. Two.\n# B\nThree.":  false,
	} {
		if mutate.Holds(prompt, base) != want {
			t.Errorf("%q: want %t", prompt, want)
		}
	}
}

func TestWhatHoldsAPromptTogetherIsNoPart(t *testing.T) {
	want := []string{"You are a nurse.", "Give the crisis line.", "Be warm.", "Always be brief.", "We keep no record."}
	if got := texts(mutate.Parse(service, nil, 100)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	cases := "Sort the question first. Callers fall into the groups below.\n\nIf it is urgent, act. If it is not, ask."
	if got := texts(mutate.Parse(cases, nil, 100)); slices.Contains(got, "Callers fall into the groups below.") {
		t.Errorf("got %q", got)
	}
}

func TestAFormatOfTheUsersIsRecognised(t *testing.T) {
	for text, want := range map[string]bool{
		service:                              true,
		"Reply in JSON.":                     true,
		"Answer with a single word.":         true,
		"Use the following structure: A, B.": true,
		"Write plain text, with no lists.":   true,
		"You are a nurse. Ask one question.": false,
		"# Style\n- Be warm.\n- Be brief.":   false,
	} {
		if mutate.DictatesFormat(text) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}
