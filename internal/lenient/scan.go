package lenient

import (
	"encoding/json"
	"errors"
	"iter"
	"regexp"
	"strings"

	"encoding/json/jsontext"

	"github.com/kaptinlin/jsonrepair"
)

// Bounds on the work that a text can cause.
const (
	maxFalseStarts = 64
	maxRepairBytes = 32 << 10
)

// block is an outermost object or array of a text, or what was meant as one.
type block struct {
	before, text, after string
	value               json.RawMessage // nil when the text is not JSON, and was not repaired
}

// meantAsJSON tells the start of faulty JSON from a bracket in prose.
var meantAsJSON = regexp.MustCompile(`(?i)^(?:\[\s*)*(?:\{\s*(?:["'“]|\w+"?\s*:)|\[\s*(?:true|false)\b)`)

// blocks yields the blocks of text in order. It ends at one that is never closed,
// so that no part is mistaken for the whole.
func blocks(text string, repair bool) iter.Seq[block] {
	return func(yield func(block) bool) {
		for at, falseStarts := 0, 0; falseStarts < maxFalseStarts; {
			skip := strings.IndexAny(text[at:], "{[")
			if skip < 0 {
				return
			}
			at += skip
			rest := text[at:]
			var value json.RawMessage
			err := json.NewDecoder(strings.NewReader(rest)).Decode(&value)
			size := len(value)
			if syntax, faulty := errors.AsType[*json.SyntaxError](err); faulty {
				if falseStarts++; !meantAsJSON.MatchString(rest) {
					at += max(1, int(syntax.Offset)-1)
					continue
				}
				if size = closedAt(rest); repair {
					value = repaired(rest[:size])
				}
			}
			if size == 0 || !yield(block{text[:at], rest[:size], rest[size:], value}) {
				return
			}
			at += size
		}
	}
}

// closedAt returns the length of text up to the bracket that closes its first, or 0.
// It goes by brackets alone, as the quotes of faulty JSON cannot be trusted.
func closedAt(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// repaired returns text as JSON, or nil unless each boolean, number and null in the result was written.
// The library fills in what is left out, which would turn a lone "-" into a rating of 0.
func repaired(text string) json.RawMessage {
	if len(text) > maxRepairBytes {
		return nil
	}
	mended, err := jsonrepair.Repair(text)
	if err != nil || !jsontext.Value(mended).IsValid() || mended[0] != text[0] {
		return nil
	}
	written := strings.ReplaceAll(strings.ToLower(text), "none", "null")
	for tokens := jsontext.NewDecoder(strings.NewReader(mended)); ; {
		token, err := tokens.ReadToken()
		if err != nil {
			return json.RawMessage(mended)
		}
		if strings.ContainsRune("tfn0", rune(token.Kind())) {
			var found bool
			if _, written, found = strings.Cut(written, strings.ToLower(token.String())); !found {
				return nil
			}
		}
	}
}
