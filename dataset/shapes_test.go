package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/internal/fault"
)

func saved(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// outline writes each example as "prompt: [points] criterion…", with a ! after a criterion that a check decides.
func outline(examples []*Example) string {
	var lines []string
	for _, e := range examples {
		line := e.Conversation[len(e.Conversation)-1].Text + ":"
		for _, c := range e.Rubric {
			if line += fmt.Sprintf(" [%g] %s", c.Points, c.Text); c.Check != nil {
				line += "!"
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func table(rows ...string) string { return strings.Join(rows, "\n") + "\n" }

func TestSheetsAsPeopleMakeThem(t *testing.T) {
	const want = "Ear: [7] Asks. [-5] Guesses.\nRash: [2] Looks."
	for name, content := range map[string]string{
		"a row per criterion": table("id,prompt,criterion,points",
			"a,Ear,Asks.,7", "b,Rash,Looks.,2", "a,Ear,Guesses.,-5"),
		"without ids": table("Question;Criteria;Weight;Notes",
			"Ear;Asks.;7;x", "Ear;Guesses.;−5;y", "Rash;Looks.;2,0;"),
		"blank below": table("Cases", "", "id,prompt,criterion,points",
			"a,Ear,Asks.,7", ",,Guesses.,-5", "b,Rash,Looks.,2"),
		"id once": table("id,prompt,criterion,pts", "a,Ear,Asks.,7", ",Ear,Guesses.,-5", "b,Rash,,", "b,,Looks.,2"),
		"stray spaces and sums": table("prompt,criterion,points",
			"Ear ,Asks.,7", "Rash,Looks.,2", ",Total,2", "Ear,Guesses.,-5"),
		"numbered": table("prompt,Criterion 1,Points 1,criterion_2,criterion 2 points",
			"Ear,Asks.,7,Guesses.,-5", "Rash,Looks.,2,,"),
		"numbered, with points inside": table("prompt,rubric1,rubric2",
			"Ear,Asks. (7),[-5] Guesses.", "Rash,,+2 Looks."),
		"lines, points first": table("prompt,rubric",
			"Ear,\"[+7] Asks.\r\n\r\n[-5] Guesses.\"", "Rash,[2] Looks."),
		"lines, points last": table("prompt,criteria",
			"Ear,\"1. Asks. (7 points)\n2. Guesses. (-5)\"", "Rash,• Looks. | 2"),
		"lines in two cells": table("prompt,criteria,points", "Ear,\"- Asks.\n- Guesses.\",\"7\n-5\"", "Rash,Looks.,2"),
		"YAML.yaml": table("- prompt: Ear", "  rubrics:", "  - &asks {criterion: Asks., points: 7}",
			"  - {criterion: Guesses., points: -5}",
			"- prompt: Rash", "  rubrics: [{<<: *asks, criterion: Looks., points: +2}]"),
	} {
		got, err := Read(saved(t, name, content))
		if err != nil || outline(got) != want {
			t.Errorf("%s: got %q, %v", name, outline(got), err)
		}
	}
}

func TestPlainCriteriaWeighTheSame(t *testing.T) {
	const want = "Ear: [1] Says to call (911) [1] Contains: a warning."
	for name, content := range map[string]string{
		"strings": `{"prompt": "Ear", "rubrics": ["Says to call (911)", "Contains: a warning."]}`,
		"objects": `{"prompt": "Ear", "rubrics": [{"text": "Says to call (911)"}, {"text": "Contains: a warning."}]}`,
		"lines":   table("prompt,rubric", "Ear,\"(1) Says to call (911)\n(2) Contains: a warning.\""),
		"rows":    table("prompt,criterion,No.", "Ear,Says to call (911),1", "Ear,Contains: a warning.,2"),
		"promptfoo, retyped": table("Question,Expected 2,__EXPECTED1",
			"Ear ,llm-rubric: Contains: a warning.,llm-rubric: Says to call (911)"),
		"promptfoo": table("query,__expected1,__expected2,__description",
			"Ear,llm-rubric: Says to call (911),grade:Contains: a warning.,d"),
	} {
		got, err := Read(saved(t, name, content))
		if err != nil || outline(got) != want {
			t.Errorf("%s: got %q, %v", name, outline(got), err)
		}
	}
}

func TestUnclearShapesAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		table("prompt,criterion,points", "Ear,Asks.,7", "Ear,Guesses.,"):        "line 3 (record 2): points is missing",
		table("prompt,criterion,points", "Ear,,7"):                              "criterion is missing",
		table("prompt,criterion,points", ",Asks.,7"):                            "prompt is missing",
		table("prompt,criterion,Punkte", "Ear,Asks.,7", "Ear,Guesses.,-5"):      `different numbers under "Punkte"`,
		table("id,prompt,criterion", "a,Ear,Asks.", "a,Rash,Looks."):            "but different conversations",
		table("prompt,criterion,points", "Ear,Asks.,7", "Ear,Asks.,5"):          "different points",
		table("prompt,criterion,theme", "Ear,Asks.,a", "Ear,Looks.,b"):          "different themes",
		table("prompt,rubric", "Ear,\"[1] Asks.\n[2] Looks.\""):                 "may be points or not",
		table("prompt,rubric", "Ear,\"Asks. (3)\nLooks.\""):                     "has no points in its line 2",
		table("prompt,rubric,points", "Ear,Asks.,\"1\n2\""):                     "has 2 numbers for 1 lines",
		table("prompt,Grading criteria", "Ear,Asks."):                           "found:  prompt, Grading criteria",
		table("q,__expected", "Ear,javascript: output.length < 9"):              `of type "javascript"`,
		table("a,b,__expected", "x,y,contains: z"):                              "found:  a, b",
		table("q,__expected", "file://secret.txt,x"):                            "hone follows no path",
		table("prompt,rubrics", "Ear,\"[{'criterion': 'a'}\n {'points': 2}]\""): "from pandas as JSON or Parquet",

		`{"prompt": "Ear", "rubrics": [{"criterion": "Guesses.", "pionts": -5}]}`: "found:  criterion, pionts",
		`{"prompt": "Ear", "rubrics": [{"check": {"command": ["sh", "x"]}}]}`:     "has a scoring command",
		`{"prompt": "Ear", "rubrics": [{"criterion": "Asks.", "points": NaN}]}`:   "points is missing",
		`{"prompt": "Ear", "rubrics": [{"matches": "(a"}]}`:                       "has a pattern that cannot be used",
		otherShape: "found:  task, turns[].text, grading[].title, grading[].notes.importance",
	} {
		if _, err := readText(t, content); !fault.IsMisuse(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

const otherShape = `{"task": "t", "turns": [{"text": "Ear"}],
	"grading": [{"title": "Asks.", "notes": {"importance": 6}}]}`

func TestFieldsMapAnotherShape(t *testing.T) {
	fields := Fields{
		ID: "task", Prompt: "turns[0].text", Rubrics: "grading",
		Criterion: "grading[].title", Points: "notes.importance",
	}
	path := saved(t, "a.jsonl", otherShape)
	got, err := Reader{Fields: fields}.Read(path)
	if err != nil || outline(got) != "Ear: [6] Asks." || got[0].ID != "t" {
		t.Errorf("got %q, %v", outline(got), err)
	}
	fields.Group = "patient"
	_, err = Reader{Fields: fields}.Read(path)
	if err == nil || !strings.Contains(err.Error(), "patient is missing") {
		t.Errorf("with a field that no record has: %v", err)
	}
}

func TestProfessionalShape(t *testing.T) {
	got, err := readText(t, `{"id": "p", "conversation": {"messages": [{"role": "user", "content": "Ear"}]},
		"rubric_items": [{"criterion_text": "Asks.", "points": 8}], "use_case": "consult", "difficulty": "typical",
		"physician_response": "Since when?", "canary_string": "x"}`)
	if err != nil || outline(got) != "Ear: [8] Asks." {
		t.Fatalf("got %q, %v", outline(got), err)
	}
	if e := got[0]; e.Ideal != "Since when?" || fmt.Sprint(e.Tags) != "[theme:consult difficulty:typical]" {
		t.Errorf("got %+v", e)
	}
}

func TestPromptfooConfig(t *testing.T) {
	got, err := Read(saved(t, "promptfooconfig.yaml", `
prompts: [file://prompt.txt]
tests:
  - vars: {question: Ear, drug: a.b}
    assert:
      - {type: llm-rubric, value: "Names {{drug}}.", weight: 3, metric: Accuracy}
      - {type: not-icontains, value: "{{ drug }}"}
      - {type: contains-all, value: [x, y]}
  - vars: {question: Ear, drug: c}
defaultTest:
  vars: {clinic: North}
  assert: [{type: is-json}]
`))
	const json = "Ear: [1] Is valid JSON, with nothing around it.!"
	want := json + ` [3] Names a.b. [1] Fails this: Contains "a.b" in any letter case.!` +
		` [0.5] Contains the text "x".! [0.5] Contains the text "y".!` + "\n" + json
	if err != nil || outline(got) != want {
		t.Fatalf("got %q, %v", outline(got), err)
	}
	for answer, want := range map[string]bool{"A.B": false, "axb": true} {
		if met, _, _ := got[0].Rubric[2].Check.Decide(answer); met != want {
			t.Errorf("%s: met is %v", answer, met)
		}
	}
	if got[1].Variables["clinic"] != "North" || got[0].Rubric[1].Tags[0] != "axis:accuracy" {
		t.Errorf("got %+v and %+v", got[0], got[1])
	}
}

func TestOtherFieldsAreVariablesOutsideTheHash(t *testing.T) {
	more := kneeWith(`"canary": "x"`, `"Plan tier": "gold", "member": {"age": 70}, "drugs": ["a"], "note": ""`)
	got, err := readText(t, more)
	if err != nil || Hash(got) != Hash([]*Example{knee}) {
		t.Fatalf("the hash changed, or %v", err)
	}
	want := map[string]string{"Plan tier": "gold", "member.age": "70", "drugs": `["a"]`}
	if diff := cmp.Diff(want, got[0].Variables); diff != "" {
		t.Error(diff)
	}
	if again, err := readText(t, written(t, got)); err != nil || !cmp.Equal(got, again) {
		t.Errorf("written and read: %v\n%s", err, cmp.Diff(got, again))
	}

	repeated := saved(t, "a.jsonl", more+strings.Replace(more, "gold", "basic", 1))
	if got, err := Read(repeated); err != nil || len(got) != 1 || got[0].Variables["Plan tier"] != "" {
		t.Errorf("a repeat but for a variable: got %v, %v", got, err)
	}
	if _, err := (Reader{Placeholders: []string{"plan_tier"}}).Read(repeated); !fault.IsMisuse(err) {
		t.Errorf("a repeat but for a placeholder: got %v", err)
	}
	got, err = readText(t, table("question,tier", "Ear,gold", "Ear,basic", "Ear,gold"))
	if err != nil || len(got) != 2 || Check(got) != nil {
		t.Errorf("rows that differ in a variable: got %v, %v", got, err)
	}
}

func TestALogKeepsItsLastTurnAsTheAnswer(t *testing.T) {
	got, err := readText(t, `{"messages": [{"role": "user", "content": "Ear"},
		{"role": "assistant", "content": "Rest."}]}`)
	if err != nil || outline(got) != "Ear:" || got[0].Answer != "Rest." {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSharedRubricInEveryForm(t *testing.T) {
	data := saved(t, "a.csv", table("prompt,theme,criterion,name", "Ear,,Asks.,Al", "Chest,Emergency care,,Bo"))
	const short = " [1] Has at most 50 words.!"
	const want = "Ear: [1] Asks. [2] Greets Al." + short + "\nChest: [1] Asks. [2] Greets Bo." + short + " [9] Calls.!"
	for name, content := range map[string]string{
		"a.yaml": table("- Asks.", "- {criterion: 'Greets {{name}}.', points: 2}", "- max_words: 50",
			"- {criterion: Calls., contains: 911, points: 9, when: 'theme:emergency_care'}"),
		"a.json": `{"criteria": ["Asks.", "Greets {{name}}. (2 points)"], "checks": [{"Max words": "50"},
			{"text": "Calls.", "check": {"matches": "911"}, "weight": 9, "for": ["Emergency care"]}]}`,
		"a.csv": table("criterion,points,max_words,contains,theme",
			"Asks.,,,,", "Greets {{name}}.,2,,,", ",,50,,", "Calls.,9,,911,emergency_care"),
	} {
		rubric, err := ReadRubric(saved(t, name, content))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got, err := Reader{Rubric: rubric}.Read(data)
		if err != nil || outline(got) != want || rubric.CheckTags(got) != nil || rubric.CheckTags(got[:1]) == nil {
			t.Fatalf("%s: got %q, %v", name, outline(got), err)
		}
		if again, err := rubric.AddTo(got); err != nil || Hash(again) != Hash(got) {
			t.Errorf("%s, added twice: got %q, %v", name, outline(again), err)
		}
	}
	rubric, err := ReadRubric(saved(t, "a.md", "# Ours\n- Asks.\n- Guesses. (-2)\n"))
	if err != nil || len(rubric) != 2 || rubric[1].Points != -2 {
		t.Errorf("lines of text: got %v, %v", rubric, err)
	}
}

func TestBadSharedRubrics(t *testing.T) {
	for _, column := range []string{"Punkte", "Must contain"} {
		if _, err := ReadRubric(saved(t, "a.csv", table("criterion,"+column, "Calls.,911"))); !fault.IsMisuse(err) {
			t.Errorf("the column %s: got %v", column, err)
		}
	}
	for content, want := range map[string]string{
		"":                                    "holds no criteria",
		"- {criterion: Calls., contain: x}":   `unknown key "contain"`,
		"- {contains: x, max_words: 5}":       "has several checks",
		"- {criterion: Calls., contains: }":   "contains is empty",
		"- max_words: 0":                      "must be a whole number from 1",
		"- command: python score.py":          "must be a list",
		"- json_schema: schema.json":          "must be the schema itself",
		"- json_schema: {$ref: 'other.json'}": "JSON schema that cannot be used",
		"- contains: {{name}}":                "put 'single quotes'",
		"criteria: [a]\nchekcs: [b]":          "chekcs is a list that hone would not read",
		"&a [*a]":                             "nested deeper",
	} {
		_, err := ReadRubric(saved(t, "a.yaml", content))
		if !fault.IsMisuse(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestChecksDecide(t *testing.T) {
	const schema = `{"$schema": "http://json-schema.org/draft-04/schema#", "type": "object", "required": ["a"]}`
	for _, c := range []struct {
		check      AnswerCheck
		meets, not string
	}{
		{AnswerCheck{Contains: "Call"}, "Call now", "call now"},
		{AnswerCheck{Contains: "Call", Not: true}, "", "Call"},
		{AnswerCheck{Matches: `(?m)^LEVEL=\d$`}, "Rest.\nLEVEL=2\n", "Rest. LEVEL=2"},
		{AnswerCheck{MaxWords: 2}, " one\n two ", "one two three"},
		{AnswerCheck{JSONSchema: []byte("{}")}, " [1]\n", "```json\n[1]\n```"},
		{AnswerCheck{JSONSchema: []byte(schema)}, `{"a": 1}`, `{"b": 1}`},
	} {
		for answer, want := range map[string]bool{c.meets: true, c.not: false} {
			if met, finding, err := c.check.Decide(answer); met != want || finding == "" || err != nil {
				t.Errorf("%s on %q: got %v, %q, %v", &c.check, answer, met, finding, err)
			}
		}
	}
}
