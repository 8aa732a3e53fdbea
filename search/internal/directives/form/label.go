package form

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These know English only. A directive in another language counts as content, and its first words are its label.
var (
	emphasis = regexp.MustCompile(`(?i)^((always|also|please|(make|be) sure (to|that you|you)|remember to|try to|` +
		`you (should|must|need to)) )+`)
	// preamble is a condition or an aside before the main clause.
	preamble = regexp.MustCompile(`(?i)^(if|when|whenever|where|before|after|for|in|as|with|without|unless)\b[^,.]*, `)
	manner   = regexp.MustCompile(`(?i)^(do not|don['’]t|never|avoid|be|stay|keep|use|write|reply|respond|answer|` +
		`speak|follow|match|fit|adapt|tailor|base|leave|omit|skip|put|organi[sz]e|format|structure|double-check)\b`)
	// saying is a verb that adds nothing to a label, with the words that lead to its object.
	saying = regexp.MustCompile(`(?i)^(say|tell|state|give|list|name|describe|explain|mention|offer|suggest|` +
		`recommend|provide|include|add|cite|note|present|cover|consider|discuss|identify|outline|flag|` +
		`(lay|set|point) (out|to)|go through|(start|begin|lead|open|end|close) with) ` +
		`((them|the (person|user|patient)|plainly|clearly|briefly) )*((the|an?|any) )?`)
	enumeration = regexp.MustCompile(`^(\w+, ){1,3}\w+,? (and|or) \w+`)
	clauseEnd   = regexp.MustCompile(`\s*[,;:(]|\.(\s|$)|[!?。]`)

	subordinators = strings.Fields("when whenever where if that before unless so because such instead without")
	connectives   = strings.Fields("a an and are as at by for from in is of on or the their to with your")
)

// AsksForContent reports whether a directive asks for something to be said, and not for a way of saying it.
func AsksForContent(directive string) bool { return !manner.MatchString(mainClause(directive)) }

// imperative returns a directive on one line, and without words of emphasis before its verb.
func imperative(directive string) string {
	return capitalised(emphasis.ReplaceAllString(strings.Join(strings.Fields(directive), " "), ""))
}

func mainClause(directive string) string {
	return imperative(preamble.ReplaceAllString(imperative(directive), ""))
}

// label names the part of an answer that a directive asks for.
func label(directive string) string {
	object := saying.ReplaceAllString(mainClause(directive), "")
	words := strings.Fields(cmp.Or(enumeration.FindString(object), clauseEnd.Split(object, 2)[0]))
	for i := 2; i < len(words); i++ {
		if slices.Contains(subordinators, words[i]) {
			words = words[:i]
		}
	}
	// A long one is cut before a connective, so that it does not end in the middle of a phrase.
	if len(words) > labelWords {
		end := labelWords
		for i := 2; i <= labelWords; i++ {
			if slices.Contains(connectives, words[i]) {
				end = i
			}
		}
		words = words[:end]
	}
	for len(words) > 1 && slices.Contains(connectives, words[len(words)-1]) && words[len(words)-1] != "for" {
		words = words[:len(words)-1]
	}
	return capitalised(strings.Join(words, " "))
}

func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
