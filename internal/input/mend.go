package input

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

var pythonWords = [][2]string{{"True", "true"}, {"False", "false"}, {"None", "null"}, {"NaN", "null"}, {"nan", "null"}}

// mend rewrites near-JSON whose meaning is plain: the NaN that Python writes for a missing value,
// Python's own literals as pandas leaves them in a CSV cell, trailing commas and line comments.
// It keeps every line where it is.
func mend(text string) string {
	var mended strings.Builder
	mended.Grow(len(text))
	for text != "" {
		token, size := mendToken(text)
		mended.WriteString(token)
		text = text[size:]
	}
	return mended.String()
}

// mendToken returns what replaces the first size bytes of text.
func mendToken(text string) (token string, size int) {
	switch text[0] {
	case '"', '\'':
		for size = 1; size < len(text); size++ {
			switch text[size] {
			case '\\':
				size++
			case text[0]:
				return mendString(text[:size+1]), size + 1
			}
		}
		return text, len(text)
	case ',':
		if next := strings.TrimLeft(text[1:], " \t\r\n"); strings.HasPrefix(next, "]") || strings.HasPrefix(next, "}") {
			return "", 1
		}
	case '/':
		if strings.HasPrefix(text, "//") {
			comment, _, _ := strings.Cut(text, "\n")
			return "", len(comment)
		}
	}
	for _, word := range pythonWords {
		if strings.HasPrefix(text, word[0]) {
			return word[1], len(word[0])
		}
	}
	return text[:1], 1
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
