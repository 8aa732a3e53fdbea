package mutate

import (
	"math"
	"slices"
	"strings"
)

// beyond returns the sentences of a prompt that a base prompt does not already say, one to a line.
func beyond(base, prompt string) string {
	said := Parse(base, nil, math.MaxInt).pieces
	var lines []string
	for _, part := range Parse(prompt, nil, math.MaxInt).Parts() {
		repeats := func(p piece) bool { return Similarity(p.Text, part.Text) >= NearDuplicate }
		if !part.Role && !strings.Contains(base, part.Text) && !slices.ContainsFunc(said, repeats) {
			lines = append(lines, tidy(part.Text))
		}
	}
	return strings.Join(lines, "\n")
}

// withAddition returns the base, byte for byte, and then each line of the addition in the base's style.
func withAddition(base, addition string) string {
	return Parse(base, nil, 0).Render(nil, strings.Split(addition, "\n"))
}
