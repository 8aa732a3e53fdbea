package mutate

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// No list holds every name, and a name need not have a capital. So the burden of proof is turned round:
// a word may pass from an example into a prompt only when it is known to be ordinary.

// commonText lists ordinary English words of advice and instruction. It is model-written.
//
//go:embed common.txt
var commonText string

var commonWords = sync.OnceValue(func() map[string]bool { return set(strings.Fields(commonText)) })

// isCommon reports whether a word in lower case is on that list, or is a regular form of one that is.
func isCommon(word string) bool {
	for _, ending := range [][2]string{
		{"", ""}, {"s", ""}, {"es", ""}, {"ies", "y"}, {"ied", "y"}, {"ed", ""}, {"ed", "e"}, {"ing", ""}, {"ing", "e"},
		{"ly", ""}, {"ly", "le"}, {"ily", "y"}, {"ally", ""}, {"er", ""}, {"est", ""},
	} {
		const shortestStem = 3 // or Ted, Ming and Ally would pass
		stem, ok := strings.CutSuffix(word, ending[0])
		if stem += ending[1]; ok && commonWords()[stem] && (stem == word || len(stem) >= shortestStem) {
			return true
		}
	}
	return false
}

// baseForm is the same for the ways in which a name gets written: in any case, with or without accents or a last s.
func baseForm(word string) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(word))
	return strings.TrimSuffix(plain, "s")
}

func baseForms(text string) map[string]bool {
	forms := map[string]bool{}
	for _, word := range words(text) {
		forms[baseForm(word)] = true
	}
	return forms
}

func set(items []string) map[string]bool {
	members := make(map[string]bool, len(items))
	for _, item := range items {
		members[item] = true
	}
	return members
}

// usage is how the examples use a word.
type usage struct {
	// patients counts the clusters of examples that use it, and introduced those in which it follows a title.
	patients, introduced int
	// lastPatient and lastIntroduced number the last cluster that was counted, from 1.
	lastPatient, lastIntroduced int
	// capitals is how many more times it is written with a capital than without.
	capitals int
}

// vocabulary holds the usage of every word of the examples, by its base form.
type vocabulary struct {
	usages   map[string]*usage
	patients int // added so far
}

// add counts a text of the latest patient.
func (v *vocabulary) add(text string) {
	textWords := words(text)
	for i, word := range textWords {
		form := baseForm(word)
		u := v.usages[form]
		if u == nil {
			u = &usage{}
			v.usages[strings.Clone(form)] = u
		}
		if u.lastPatient != v.patients {
			u.patients, u.lastPatient = u.patients+1, v.patients
		}
		if u.lastIntroduced != v.patients && introducesName(textWords[:i]) {
			u.introduced, u.lastIntroduced = u.introduced+1, v.patients
		}
		if isCapitalised(word) {
			u.capitals++
		} else {
			u.capitals--
		}
	}
}

var titles = strings.Fields("mr mrs ms mx dr name named")

// introducesName reports whether the word after these may be a first or second name, as after "Mrs" or "name is".
func introducesName(before []string) bool {
	return slices.ContainsFunc(before[max(0, len(before)-3):], func(word string) bool {
		return slices.ContainsFunc(titles, func(title string) bool { return strings.EqualFold(title, word) })
	})
}

// isCapitalised reports whether a word starts with a capital, and is no short acronym.
func isCapitalised(word string) bool {
	const longestAcronym = 4
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first) && (len(word) > longestAcronym || word != strings.ToUpper(word))
}

// isName reports whether the examples introduce a word as someone's name.
func (v *vocabulary) isName(word string) bool {
	u := v.usages[baseForm(word)]
	return u != nil && u.introduced > 0 && 3*u.introduced >= u.patients && !isCommon(strings.ToLower(word))
}

// isOrdinary reports whether a word is common, or is used without a capital in the examples of many patients.
func (v *vocabulary) isOrdinary(word string) bool {
	u := v.usages[baseForm(word)]
	return isCommon(strings.ToLower(word)) || len(word) == 1 ||
		u != nil && u.capitals < 0 && u.patients >= max(leastPatients, v.patients/patientsPerUse)
}

// particulars returns the words of a text that may be names, numbers or terms of one case:
// the names in any example, and the words that it shares with the text shown and that are not ordinary.
func (v *vocabulary) particulars(text, shown string) (found []string) {
	shownWords, shownForms := set(words(shown)), baseForms(shown)
	for _, sentence := range sentenceEnd.Split(text, -1) {
		for i, word := range words(sentence) {
			writtenAsName := i > 0 && isCapitalised(word) && shownWords[word]
			if writtenAsName || v.isName(word) || shownForms[baseForm(word)] && !v.isOrdinary(word) {
				found = append(found, word)
			}
		}
	}
	return found
}
