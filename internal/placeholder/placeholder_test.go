package placeholder

import (
	"slices"
	"strings"
	"testing"
)

func TestFill(t *testing.T) {
	values := map[string]string{
		"Member name": "Ada", "state": "Ohio", "today": "Monday", "answer": "42", "a.b": "nested", "blank": "",
		"sly": "{{state}} $1",
	}
	for text, want := range map[string]string{
		"{{member_name}}, {{ Member name }}, {{{state}}}, {{.state}}": "Ada, Ada, Ohio, Ohio",
		"in {state} on ${today}, for ${{answer}}":                     "in Ohio on Monday, for $42",
		"{{a.b}}[{{blank}}]":  "nested[]",
		"{{sly}}":             "{{state}} $1",
		`{"where":{{state}}}`: `{"where":Ohio}`,
		`\{{state}}, \{{other}}, \{state}, \{other}`: `{{state}}, {{other}}, {state}, \{other}`,
	} {
		if got := Fill(text, values); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{
		"{{other}} {other} ${other}", `TRIAGE={"level": "<level>", "handoff": true|false}`, `{{"state": 1}}`,
		`\boxed{answer}`, "{ state }", "{{}} {} {{state",
	} {
		if got := Fill(text, values); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestNames(t *testing.T) {
	got := Names(`{{a}} {b} ${c} {a} \{{d}} {"e": {"f": 1}} {{ g | upper }} {{#if h}} \text{i}`)
	if want := []string{"a", "b", "c", "g | upper", "#if h"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkFill(b *testing.B) {
	values := map[string]string{"Member name": "Ada", "state": "Ohio"}
	part := "Help {{member_name}} in {state}. " + strings.Repeat("A sentence of the prompt. ", 120) + `{"level": 1}`
	for name, text := range map[string]string{"3kB": part, "300kB": strings.Repeat(part, 100)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Fill(text, values)
			}
		})
	}
}
