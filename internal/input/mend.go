package input

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// looseToken matches what mend rewrites, and JSON strings so that it passes over them.
var looseToken = regexp.MustCompile(
	`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\b(?:True|False|None|NaN|nan)\b|,\s*[\]}]|//[^\n]*`)

// mend rewrites near-JSON whose meaning is plain: the NaN that Python writes for a missing value,
// Python's own literals as pandas leaves them in a CSV cell, trailing commas and line comments.
func mend(text string) string {
	return looseToken.ReplaceAllStringFunc(text, func(token string) string {
		switch token[0] {
		case '"', '\'':
			return mendString(token)
		case ',':
			return token[1:]
		case '/':
			return ""
		case 'T', 'F':
			return strings.ToLower(token)
		}
		return "null"
	})
}

// mendString turns a Python string into a JSON one. Anything else is left as it is.
func mendString(token string) string {
	if gjson.Valid(token) || strings.Contains(token, "\n") {
		return token
	}
	var text strings.Builder
	for rest := token[1 : len(token)-1]; rest != ""; {
		c, _, tail, err := strconv.UnquoteChar(rest, token[0])
		if err != nil {
			return token
		}
		text.WriteRune(c)
		rest = tail
	}
	return string(gjson.AppendJSONString(nil, text.String()))
}

// embeddedJSON returns the JSON that a cell's text spells, or "".
// The standard validator is used because it bounds nesting, which no scanner has done for a cell.
func embeddedJSON(text string) string {
	if json.Valid([]byte(text)) {
		return text
	}
	if text = mend(text); json.Valid([]byte(text)) {
		return text
	}
	return ""
}
