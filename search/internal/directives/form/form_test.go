package form

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var directives = []string{
	"Always name the warning signs that would need urgent care.",
	"Use plain words.",
	"If it may be an emergency, tell them to call an ambulance.",
	"Suggest practical self-care that they can safely start at home.",
	"Do not send people to emergency care for small things.",
	"Say how soon to see a clinician, and which kind.",
}

func TestEachFormSetsOutTheSameDirectives(t *testing.T) {
	d := directives
	for f, want := range map[Form]struct {
		Listed  []string
		Closing string
	}{
		List: {d, ""},
		Outline: {[]string{d[1], d[4], d[5]}, "Reply in exactly this form:\n" +
			"1. Name the warning signs that would need urgent care.\n2. " + d[2] + "\n3. " + d[3]},
		Sections: {d, "Reply in exactly this form:\n" +
			"1. Warning signs: ...\n2. To call an ambulance: ...\n3. Practical self-care: ..."},
		Branches: {[]string{d[0], d[4], d[5]}, "If it may be an emergency:\n- " + d[2] +
			"\n\nIf it is not urgent:\n- " + d[3] + "\n\nIf you are talking with a layperson:\n- " + d[1]},
	} {
		got := want
		got.Listed, got.Closing = f.Arrange(d, 3, "You are a nurse.")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", f, diff)
		}
		words := func(texts ...string) int { return len(strings.Fields(strings.Join(texts, " "))) }
		if added := words(got.Listed...) + words(got.Closing) - words(d...); added > f.Overhead(3)+len(d) {
			t.Errorf("%s adds %d words, over its overhead and a bullet for each directive", f, added)
		}
	}
}

func TestATemplateGivesWayToAnEmergencyRule(t *testing.T) {
	_, closing := Sections.Arrange(directives, 3, "In an emergency, say so first.")
	if !strings.HasPrefix(closing, "Unless it is an emergency, reply") {
		t.Errorf("got %q", closing)
	}
}

func TestOnePartIsNoTemplate(t *testing.T) {
	if listed, closing := Outline.Arrange(directives[:2], 3, ""); len(listed) != 2 || closing != "" {
		t.Errorf("got %q and %q", listed, closing)
	}
}

func TestLabels(t *testing.T) {
	for directive, want := range map[string]string{
		"Say how soon to see a clinician, and which kind.":               "How soon to see a clinician",
		"You must lay out the reasonable options with their benefits.":   "Reasonable options with their benefits",
		"Before suggesting a medicine, check for allergies, and more.":   "Check for allergies",
		"Ask about their circumstances when the advice depends on them.": "Ask about their circumstances",
		"Give the likely causes of the problem in order of likelihood.":  "Likely causes of the problem in order",
		"Explain briefly the reason for each recommendation.":            "Reason for each recommendation",
		"Cover rest, fluids and food, where they matter.":                "Rest, fluids and food",
		"Nenne die Warnzeichen.":                                         "Nenne die Warnzeichen",
		"请先询问症状。":                                                        "请先询问症状",
	} {
		if got := label(directive); got != want {
			t.Errorf("%q: got %q, want %q", directive, got, want)
		}
	}
}
