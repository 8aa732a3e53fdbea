package budget

import (
	"strings"

	"hone/internal/phrase"
)

// Of writes a spend in each unit that is capped: $4.20 of $10.00, 310 of 500 calls. It adds dollars that are not.
// With no caps it writes the dollars, or the tokens of calls that are free.
func (a Amount) Of(caps Amount) string {
	var parts []string
	add := func(capped bool, spent, limit string) {
		if capped {
			parts = append(parts, spent+" of "+limit)
		}
	}
	add(caps.USD > 0, Dollars(a.USD), Dollars(caps.USD))
	add(caps.Tokens > 0, phrase.Count(a.Tokens), phrase.Counted(caps.Tokens, "token"))
	add(caps.Calls > 0, phrase.Count(a.Calls), phrase.Counted(caps.Calls, "call"))
	add(caps.Evaluations > 0, phrase.Count(a.Evaluations), phrase.Counted(caps.Evaluations, "evaluation"))
	add(caps.Time > 0, phrase.Clock(a.Time), phrase.Clock(caps.Time))
	switch {
	case parts == nil && a.USD == 0 && a.Tokens > 0:
		return phrase.Counted(a.Tokens, "token")
	case caps.USD == 0 && (a.USD > 0 || parts == nil):
		parts = append(parts, Dollars(a.USD))
	}
	return strings.Join(parts, ", ")
}
