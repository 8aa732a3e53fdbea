package configs

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"hone/internal/fault"
)

// Suggest returns a hint for a word that is none of the known ones: the one that was probably meant, or them all.
func Suggest(word string, known []string) string {
	if meant := nearest(word, known); meant != "" {
		return "did you mean " + strings.Join(strings.Fields(meant), " ") + "?" // a line break would start another hint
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

func unknownKey(written, key string, known []string) error {
	// What follows the colon is a value, and may be a secret.
	if i := strings.IndexAny(written, ":="); i >= 0 {
		hint := "write key: value, with a space after the colon"
		if strings.HasSuffix(written[:i], "key") {
			hint = hintForKey(written[:i], known)
		}
		return fault.WithHint(fmt.Errorf("%q runs on into its value", written[:i+1]), hint)
	}
	return fault.WithHint(fmt.Errorf("unknown key %q", written), hintForKey(key, known))
}

func hintForKey(key string, known []string) string {
	_, notNumber := parseDecimal(key)
	switch {
	case strings.HasSuffix(key, "key"):
		return "keys stay out of files: put it in a variable, and name that in the model's api_key_env"
	case notNumber == nil:
		return "inside { }, a comma starts a new key: write numbers as 1500 or 2.5"
	}
	if nearest(key, known) == "" {
		for _, full := range Keys() {
			if section, found := strings.CutSuffix(full, "."+key); found {
				return fmt.Sprintf("%s belongs under %s: check its indentation", key, section)
			} else if full == key {
				return key + " belongs at the top level: check its indentation"
			}
		}
	}
	return Suggest(key, known)
}
