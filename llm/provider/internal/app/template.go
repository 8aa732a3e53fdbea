package app

import (
	"encoding/xml"
	"net/url"
	"os"
	"regexp"
	"strings"

	"hone/internal/placeholder"
	"hone/internal/secret"
	"hone/llm"
)

// template is an address, a header or a body, cut at its slots once, so that nothing put in is read as one.
type template []part

// part is a piece of literal text, and the slot that follows it, if any.
type part struct {
	text    string
	name    string
	fromEnv bool
	escape  func(value any) string
}

var slot = regexp.MustCompile(`\{\{\s*[\pL_][^{}":\n]*\}\}|` + secret.Reference.String())

func parse(text string, escape func(any) string) (t template) {
	done := 0
	for _, at := range slot.FindAllStringIndex(text, -1) {
		name := strings.TrimSpace(strings.Trim(text[at[0]:at[1]], "${}"))
		t, done = append(t, part{text[done:at[0]], name, text[at[0]] == '$', escape}), at[1]
	}
	return append(t, part{text: text[done:]})
}

// parseURL leaves the environment's values as they are before the query, since one may be the host.
func parseURL(text string) template {
	t, inQuery := parse(text, inURL), false
	for i, p := range t {
		if inQuery = inQuery || strings.Contains(p.text, "?"); p.fromEnv && !inQuery {
			t[i].escape = asText
		}
	}
	return t
}

// parseJSON escapes a value that stands inside a string, and writes any other as JSON.
// A list or an object that is all of a string takes its place, since YAML needs the quotes.
func parseJSON(text string) template {
	t := parse(text, encode)
	inString, escaped := false, false
	for i := range t {
		for _, char := range []byte(t[i].text) {
			inString, escaped = inString != (char == '"' && !escaped), char == '\\' && !escaped
		}
		if !inString || t[i].name == "" {
			continue
		}
		before, opens := strings.CutSuffix(t[i].text, `"`)
		after, closes := strings.CutPrefix(t[i+1].text, `"`)
		if opens && closes && !strings.HasSuffix(before, `\`) && t[i].isStructured() {
			t[i].text, t[i+1].text, inString = before, after, false
		} else {
			t[i].escape = inJSONString
		}
	}
	return t
}

func asText(value any) string {
	if text, isText := value.(string); isText {
		return text
	}
	return encode(value)
}

func inJSONString(value any) string {
	quoted := encode(asText(value))
	return quoted[1 : len(quoted)-1]
}

func inURL(value any) string { return strings.ReplaceAll(url.QueryEscape(asText(value)), "+", "%20") }

// inHeader keeps a value on its line.
func inHeader(value any) string {
	return strings.Join(strings.FieldsFunc(asText(value), func(r rune) bool { return r <= ' ' || r == 0x7f }), " ")
}

func inXML(value any) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(asText(value))) // a Builder takes everything
	return escaped.String()
}

// builtins are the names that stand for parts of the request. Any other is a variable's.
var builtins = map[string]func(request) any{
	"system":    func(r request) any { return r.System },
	"messages":  func(r request) any { return r.Messages },
	"variables": func(r request) any { return r.Variables },
	"chat": func(r request) any {
		if r.System == "" {
			return r.Messages
		}
		return append([]llm.Message{{Role: llm.System, Text: r.System}}, r.Messages...)
	},
	"input": func(r request) any {
		if turns := (llm.Request{Messages: r.Messages}).Turns(); len(turns) > 0 {
			return turns[len(turns)-1].Text()
		}
		return ""
	},
	"transcript": func(r request) any {
		turns := make([]string, len(r.Messages))
		for i, message := range r.Messages {
			turns[i] = message.Role + ": " + message.Text
		}
		return strings.Join(turns, "\n\n")
	},
}

func (p part) value(r request) any {
	if p.fromEnv {
		return strings.TrimSpace(os.Getenv(p.name))
	}
	if builtin := builtins[p.name]; builtin != nil {
		return builtin(r)
	}
	value, _ := placeholder.Value(r.Variables, p.name) // a run checks that every example has one
	return value
}

func (p part) isStructured() bool {
	_, isText := p.value(request{}).(string)
	return !isText
}

func (t template) fill(r request) string {
	var filled strings.Builder
	for _, p := range t {
		filled.WriteString(p.text)
		if p.name != "" {
			filled.WriteString(p.escape(p.value(r)))
		}
	}
	return filled.String()
}

// names returns those of the slots that the environment fills, or else of those that the request does.
func (t template) names(fromEnv bool) (names []string) {
	for _, p := range t {
		if p.name != "" && p.fromEnv == fromEnv {
			names = append(names, p.name)
		}
	}
	return names
}
