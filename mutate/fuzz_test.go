package mutate

import (
	"strings"
	"testing"

	"hone/dataset"
	"hone/internal/lenient"
)

func FuzzWriterReply(f *testing.F) {
	f.Add(`{"instructions": ["1. **Ask:** first", "\"Warn\""]}`)
	f.Add("Here:\n```text\nBe kind.\n```\n- one\n<prompt>two</prompt>")
	f.Add(`{"links": {"1": 2, "2": "0"}}`)
	filter := NewFilter([]*dataset.Example{{Ideal: "Rest the ankle and raise it above the heart."}}, nil)
	f.Fuzz(func(t *testing.T, reply string) {
		lines, _ := readDirectives(reply)
		for _, line := range lines {
			if text := tidy(line); strings.ContainsAny(text, "\r\n") {
				t.Fatalf("the directive %q has more than one line", text)
			}
			filter.Check(line, maxDirectiveWords, reply)
			Similarity(line, reply)
		}
		if numbers, err := lenient.Numbered[*lenient.Number](reply, 2); err == nil && len(numbers) != 2 {
			t.Fatalf("%d links for 2 criteria", len(numbers))
		}
	})
}
