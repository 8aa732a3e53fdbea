package configs

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns a hint for a word that is none of the known ones: the one that was probably meant, or them all.
func Suggest(word string, known []string) string {
	if meant := nearest(word, known); meant != "" {
		return fmt.Sprintf("did you mean %s?", meant)
	}
	return "use one of: " + strings.Join(known, ", ")
}

// nearest returns the known word that word is a slip or a shortening of, or "".
func nearest(word string, known []string) string {
	word = strings.ToLower(word)
	best, least := "", max(3, len(word)/3+1)
	for _, candidate := range known {
		distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate))
		if len(word) > 2 && strings.Contains(strings.ToLower(candidate), word) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	return best
}
