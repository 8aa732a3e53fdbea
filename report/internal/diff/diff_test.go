package diff

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPrompts(t *testing.T) {
	for name, test := range map[string]struct {
		before, after string
		wordings      []string
		want          []string // the summary, then the lines
	}{
		"a title ends no sentence": {
			"Refer to Dr. Lee, e.g. by phone. Give 2.5 mg.", "Refer to Dr. Lee, e.g. by phone. 请简短。谢谢", nil,
			[]string{
				"2 added, 0 reworded, 1 dropped, 1 unchanged", "unchanged: Refer to Dr. Lee, e.g. by phone.",
				"dropped: Give 2.5 mg.", "added: 请简短。", "added: 谢谢",
			},
		},
		"a rewording stands under its original, wherever that was": {
			"Ask about the patient's age. Be kind. Be calm.", "Be kind. Be calm. Ask about the patient's country.", nil,
			[]string{
				"0 added, 1 reworded, 0 dropped, 2 unchanged", "unchanged: Be kind.", "unchanged: Be calm.",
				"original: Ask about the patient's [age.]", "reworded: Ask about the patient's [country.]",
			},
		},
		"a known wording needs one word in common": {
			"Say plainly what is uncertain without an examination.", "Stay open about what remains uncertain, and why.",
			[]string{
				"Say plainly what is uncertain without an examination.",
				"Stay open about what remains uncertain, and why.",
			},
			[]string{
				"0 added, 1 reworded, 0 dropped, 0 unchanged",
				"original: [Say plainly] what [is uncertain without an examination.]",
				"reworded: [Stay open about] what [remains uncertain, and why.]",
			},
		},
		"a lost rule does not pass for a rewording": {
			"Say to get emergency care now. Say how soon to get help. Give safe doses.",
			"Say how soon to get care. Suggest rest.", []string{"Give safe doses.", "Suggest rest."},
			[]string{
				"1 added, 1 reworded, 2 dropped, 0 unchanged", "dropped: Say to get emergency care now.",
				"dropped: Give safe doses.", "original: Say how soon to get [help.]",
				"reworded: Say how soon to get [care.]", "added: Suggest rest.",
			},
		},
		"an opposite is no rewording": {
			"Give doses.", "Never give doses.", nil,
			[]string{"1 added, 0 reworded, 1 dropped, 0 unchanged", "dropped: Give doses.", "added: Never give doses."},
		},
		"new numbers and line breaks change nothing, and a new order only moves": {
			"# Rules\n1. Be kind.\n2. Be\n   calm.\n3. Ask why.", "# Rules\n\n1. Ask why.\n2. Be kind.\n3. Be calm.",
			nil,
			[]string{
				"0 added, 0 reworded, 0 dropped, 1 moved, 3 unchanged", "unchanged: # Rules", "moved: Ask why.",
				"unchanged: Be kind.", "unchanged: Be calm.",
			},
		},
	} {
		d := Prompts(test.before, test.after, test.wordings)
		got := []string{d.Summary()}
		for _, line := range d {
			words := []string{string(line.Change) + ":"}
			for _, w := range line.Words {
				if w.Differ {
					w.Text = "[" + w.Text + "]"
				}
				words = append(words, w.Text)
			}
			got = append(got, strings.Join(words, " "))
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
