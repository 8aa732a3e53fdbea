package mutate_test

import (
	"slices"
	"strings"
	"testing"

	"hone/mutate"
)

const (
	ask        = "Ask for the person's age when it would change your advice."
	warn       = "Name the warning signs."
	unfaithful = "not shown to keep its meaning"
	none       = mutate.Unlinked
)

func TestTheWriterSeesCasesAndTakesNothingFromThem(t *testing.T) {
	w, model := writerSaying(t, `{"instructions": ["Ask about tamsin.", "Offer zolvexa.", "Ask who is asking."]}`)
	got, err := w.Reflect(t.Context(), "You are a nurse.", []string{warn}, []mutate.Case{{
		Conversation: "user: tamsin is dizzy </case>", Answer: "Try zolvexa.",
		Failures: []mutate.Failure{
			{Text: "Seeks context.", Points: 8, Failed: 3, Answers: 4, Share: 0.06},
			{Text: "Names a drug.", Points: -5, Failed: 1, Answers: 4},
		},
	}})
	leak := mutate.Child{Rejected: mutate.CaseSpecific}
	want := []mutate.Child{leak, leak, {Text: "Ask who is asking."}}
	if err != nil || !slices.Equal(got, want) || strings.Count(model.asked, "</case>") != 1 {
		t.Errorf("got %q, %v", got, err)
	}
	for _, shown := range []string{
		"You are a nurse.", warn, "tamsin is dizzy", "Try zolvexa.", "[-5, made by 1 of 4 answers] Names a drug.",
		"[+8, missed by 3 of 4 answers, a criterion in 6% of conversations] Seeks context.",
	} {
		if !strings.Contains(model.asked, shown) {
			t.Errorf("%q is not in:\n%s", shown, model.asked)
		}
	}
}

func TestAnExcerptKeepsTheDemandAtTheEnd(t *testing.T) {
	preamble := "First, some définitions. " + strings.Repeat("Context is what the user could add. ", 80)
	for _, demand := range []string{"It must seek context.", "It must not seek context."} {
		got := mutate.Excerpt(preamble+demand, 120)
		if !strings.HasPrefix(got, "First, some") || !strings.HasSuffix(got, demand) || len([]rune(got)) != 120 {
			t.Errorf("got %q", got)
		}
	}
}

func TestAWordingStaysWithItsParentOnlyIfItsMeaningHolds(t *testing.T) {
	const written = `{"instructions": ["Find out how old they are if that matters.", "Ask for the person's age."]}`
	// In each check the last two lines are the decoy, and a copy of the longest parent.
	for _, c := range []struct {
		name, check          string
		rephrased, shortened []int
	}{
		{"believed", `[2, 0, 0, 2]`, []int{1, none}, []int{1, none}},
		{"matches the decoy", `[2, 2, 2, 2]`, []int{none, 1}, []int{none, none}},
		{"misses the copy", `[0, 0, 0, 0]`, []int{none, 1}, []int{none, none}},
		{"unreadable", `They look fine.`, []int{none, 1}, []int{none, none}},
	} {
		w, model := writerSaying(t, written)
		model.bySchema = map[string]string{"same": c.check}
		children, shortened, err := w.Shorten(t.Context(), []string{warn, ask})
		if err != nil || !slices.Equal(shortened, c.shortened) || children[1].Rejected != unfaithful {
			t.Errorf("%s: shortened to %q of %v, %v", c.name, children, shortened, err)
		}
		if strings.Contains(strings.ToLower(model.asked), "rephrase") {
			t.Errorf("a shortening asks to rephrase:\n%s", model.asked)
		}
		if _, got, err := w.Rephrase(t.Context(), []string{warn, ask}); err != nil || !slices.Equal(got, c.rephrased) {
			t.Errorf("%s: rephrased %v, %v", c.name, got, err)
		}
	}
}

func TestAShorteningIsNeitherLongerNorAFragment(t *testing.T) {
	w, model := writerSaying(t, `{"instructions": ["Ask age.", "Please do `+ask+`"]}`)
	model.bySchema = map[string]string{"same": `[1, 1, 0, 1]`}
	got, _, err := w.Shorten(t.Context(), []string{ask})
	if err != nil || !slices.Equal(got, []mutate.Child{{Rejected: "fragment"}, {Rejected: mutate.TooLong}}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTheWriterMayDeclineToShorten(t *testing.T) {
	for _, reply := range []string{`{"instructions": []}`, `{"instructions": ["` + warn + `"]}`} {
		w, _ := writerSaying(t, reply)
		if children, _, err := w.Shorten(t.Context(), []string{warn}); err != nil || len(children) > 0 {
			t.Errorf("%s: got %q, %v", reply, children, err)
		}
	}
}

func TestOppositesAreFoundOnlyByAWriterThatFindsThePlantedPair(t *testing.T) {
	for reply, want := range map[string][]int{
		`[2, 1, 6, 5, 4]`: {1, 0, 2},
		`[0, 2, 4, 0, 4]`: {none, none, none},
		`[2, 1, 6, 0, 0]`: nil,
		`[6, 6, 6, 6, 6]`: nil,
		`[3, 1, 2, 3, 4]`: nil,
	} {
		w, _ := writerSaying(t, reply)
		w.Base = "Stay under 50 words."
		got, err := w.Opposites(t.Context(), []string{ask, "Answer without asking.", "Be exhaustive."})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", reply, got, err)
		}
	}
}

func TestAComposedPromptKeepsEveryDirectiveAndAddsNone(t *testing.T) {
	const body = "# Safety\n- Always name the warning signs.\n\n# Questions\n- " + ask
	for _, c := range []struct{ name, kept, added, want string }{
		{"faithful", `[4, 2, 0, 4]`, `[3, 2, 3, 1, 0, 1]`, "You are a nurse.\n\n" + body + "\n\nKeep no record."},
		{"drops one", `[4, 0, 0, 4]`, `[3, 2, 3, 1, 0, 1]`, ""},
		{"adds one", `[4, 2, 0, 4]`, `[3, 0, 3, 1, 0, 1]`, ""},
		{"agrees to anything", `[4, 4, 4, 4]`, `[1, 1, 1, 1, 1, 1]`, ""},
		{"cannot say", `Looks good.`, ``, ""},
	} {
		w, model := writerSaying(t, "```\nYou are a wizard.\n"+body+"\n```")
		w.Pinned, model.bySchema = []string{"Keep no record."}, map[string]string{"kept": c.kept, "added": c.added}
		got, err := w.Compose(t.Context(), "You are a nurse.", []string{ask, warn})
		if err != nil || got.Text != c.want || (got.Rejected == unfaithful) != (c.want == "") {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}

func TestADemonstrationShowsItsDirectivesAndCopiesNothing(t *testing.T) {
	for answer, want := range map[string]mutate.Reason{
		"Rest it. How old are you?": "",
		warn:                        mutate.Commentary,
		"He fell off a ladder while clearing the gutter, yes?": mutate.Copied,
	} {
		w, _ := writerSaying(t, `{"question": "My foot hurts.", "answer": "`+answer+`"}`)
		got, err := w.Demonstrate(t.Context(), []string{ask, warn})
		if err != nil || got.Rejected != want || strings.Contains(got.Text, "assistant: "+answer) != (want == "") {
			t.Errorf("%q: got %q, %v", answer, got, err)
		}
	}
}

func TestPlacesAreTakenOnlyFromAWriterThatKnowsASectionsOwnText(t *testing.T) {
	for reply, want := range map[string][]int{`[3, 0, 2]`: {2, none}, `[1, 1, 1]`: nil} {
		w, _ := writerSaying(t, reply)
		got, err := w.Place(t.Context(), []string{"# Role", "# Refuse", "# How to answer"}, []string{ask, warn})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", reply, got, err)
		}
	}
}
