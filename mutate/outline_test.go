package mutate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hone/mutate"
)

const pin = "We never change a prescription.\nCall 555 0100 at night."

const document = "You are the nurse line of a practice. Be warm, e.g. thank the caller. " +
	"Ask first. If so, wait.\n\n" +
	"# Style\n\nUse plain words,\nand short lines. Say \"Hello. How can I help?\" to start.\n\n" +
	"Never:\n- guess a dose\n- name a brand\n\n" +
	"## Steps\n1. Listen.\n2. Advise:\n   - on rest\n   - on fluids\n3. Check back.\n4. Close.\n\n" +
	"# Legal\n" + pin + "\n\n```\nSummary: {{summary}}. Next.\n```\n\nToday is {{date}}."

func texts(outline mutate.Outline) (found []string) {
	for _, part := range outline.Parts() {
		found = append(found, part.Text)
	}
	return found
}

func TestAPromptComesApartWhereItCan(t *testing.T) {
	outline := mutate.Parse(document, []string{pin}, 100)
	var got []string
	for _, part := range outline.Parts() {
		got = append(got, fmt.Sprintf("%s role=%t portable=%t", part.Text, part.Role, part.Portable))
	}
	want := []string{
		"You are the nurse line of a practice. role=true portable=true",
		"Be warm, e.g. thank the caller. role=false portable=true",
		"Ask first. If so, wait. role=false portable=true",
		"Use plain words,\nand short lines. role=false portable=true",
		`Say "Hello. How can I help?" to start. role=false portable=true`,
		"guess a dose role=false portable=false",
		"name a brand role=false portable=false",
		"on rest role=false portable=false",
		"on fluids role=false portable=false",
		"Check back. role=false portable=true",
		"Close. role=false portable=true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
	if !outline.Structured() || mutate.Parse("Be kind. Be brief.\nAsk.", nil, 100).Structured() {
		t.Error("structure was not told from plain sentences")
	}
}

func TestDroppingPartsLeavesAReadablePrompt(t *testing.T) {
	outline := mutate.Parse(document, []string{pin}, 100)
	kept := texts(outline)
	for _, i := range []int{1, 3, 5, 6, 7, 9} {
		kept[i] = ""
	}
	kept[2] = "Ask before you advise."
	want := "You are the nurse line of a practice. Ask before you advise.\n\n" +
		"# Style\n\nSay \"Hello. How can I help?\" to start.\n\n" +
		"## Steps\n1. Listen.\n2. Advise:\n   - on fluids\n3. Close.\n\n" +
		"# Legal\n" + pin + "\n\n```\nSummary: {{summary}}. Next.\n```\n\nToday is {{date}}.\n\n" +
		"## Further guidance\n- Name the warning signs."
	if got := outline.Render(kept, []string{"Name the warning signs."}); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestPinnedTextSurvivesAnyChoice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(document)-1).Draw(t, "from")
		pinned := strings.TrimSpace(document[from:rapid.IntRange(from+1, len(document)).Draw(t, "to")])
		outline := mutate.Parse(document, []string{pinned}, rapid.IntRange(0, 12).Draw(t, "parts"))
		kept := texts(outline)
		for i := range kept {
			if rapid.Bool().Draw(t, "drop") {
				kept[i] = ""
			}
		}
		if got := outline.Render(kept, nil); !strings.Contains(got, pinned) {
			t.Fatalf("%q is not in:\n%s", pinned, got)
		}
	})
}

func FuzzOutline(f *testing.F) {
	f.Add(document)
	f.Add("请先询问症状。然后给出建议！\n\n**RULES**\n* a\n\t+ b\n<x>\n| a | b |")
	f.Fuzz(func(t *testing.T, prompt string) {
		outline := mutate.Parse(prompt, nil, 100)
		if got := outline.Render(texts(outline), nil); got != strings.TrimSpace(prompt) {
			t.Fatalf("%q came back as %q", prompt, got)
		}
		outline.Render(make([]string, len(outline.Parts())), []string{"More."})
	})
}

func ExampleOutline() {
	outline := mutate.Parse("You are a nurse.\n\n1. Greet.\n2. Joke.\n3. Advise.", nil, 10)
	kept := []string{"You are a nurse.", "Greet.", "", "Advise."}
	fmt.Println(outline.Render(kept, []string{"Name the warning signs."}))
	// Output:
	// You are a nurse.
	//
	// 1. Greet.
	// 2. Advise.
	//
	// Further guidance:
	// - Name the warning signs.
}
