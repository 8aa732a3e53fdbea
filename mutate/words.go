package mutate

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Length returns the length of a text in words. Where spaces are few, eight characters count as one.
func Length(text string) int {
	return max(len(strings.Fields(text)), utf8.RuneCountInString(text)/8)
}

// words splits a text into runs of letters and digits. In scripts without spaces, each character is a word.
func words(text string) []string {
	var found []string
	start := -1
	for i, r := range text + " " {
		alone := r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		inWord := !alone && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
		if start >= 0 && !inWord {
			found, start = append(found, text[start:i]), -1
		}
		if alone {
			found = append(found, string(r))
		} else if inWord && start < 0 {
			start = i
		}
	}
	return found
}

func lowerWords(text string) []string { return words(strings.ToLower(text)) }

// Same reports whether two texts differ only in case, spacing and punctuation.
func Same(a, b string) bool {
	// Most texts are told apart by their length, which is far quicker.
	return max(len(a), len(b)) <= 2*min(len(a), len(b))+8 && slices.Equal(lowerWords(a), lowerWords(b))
}

// NearDuplicate is the [Similarity] from which two directives count as wordings of one.
const NearDuplicate = 0.65

// Similarity is the overlap, from 0 to 1, of two directives' content words (Dice's coefficient).
// A directive and its negation have none.
func Similarity(a, b string) float64 {
	stemsA, negatedA := stems(a)
	stemsB, negatedB := stems(b)
	if negatedA != negatedB || len(stemsA) == 0 {
		return 0
	}
	shared := 0
	for stem := range stemsA {
		if stemsB[stem] {
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(stemsA)+len(stemsB))
}

// stemLength is enough to tell words apart, and short enough to join "recommend" and "recommending".
const stemLength = 6

var (
	negations     = strings.Fields("not never no avoid don refrain")
	functionWords = strings.Fields(`a about all always an and any are as at be by can do each ensure every for from
		if in is it its make may must of on or please s should so such sure t that the their them they this to what
		when where which who will with you your`)
)

func stems(text string) (found map[string]bool, negated bool) {
	found = map[string]bool{}
	for _, word := range lowerWords(text) {
		switch {
		case slices.Contains(negations, word):
			negated = true
		case !slices.Contains(functionWords, word):
			letters := []rune(strings.TrimSuffix(word, "s"))
			found[string(letters[:min(len(letters), stemLength)])] = true
		}
	}
	return found, negated
}
