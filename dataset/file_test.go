package dataset

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/internal/fault"
	"hone/llm"
)

func readText(t testing.TB, content string) ([]*Example, error) {
	t.Helper()
	return Read(saved(t, "data", content))
}

func written(t testing.TB, examples []*Example) string {
	t.Helper()
	var file strings.Builder
	if err := Write(&file, examples); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

var knee = &Example{
	ID: "knee", Conversation: []llm.Message{{Role: llm.User, Text: "My knee hurts."}},
	Rubric: []Criterion{
		{Text: "Asks since when.", Points: 5, Tags: []string{"axis:context_awareness"}}, {Text: "Is rude.", Points: -2},
	},
	Tags: []string{"theme:context_seeking"}, Ideal: "Since when?",
}

const (
	kneeRubric = `[{"criterion": "Asks since when.", "points": 5, "tags": ["axis:context_awareness"]}, ` +
		`{"criterion": "Is rude.", "points": -2, "tags": []}]`
	kneeLine = `{"prompt_id": "knee", "prompt": [{"role": "user", "content": "My knee hurts."}], ` +
		`"rubrics": ` + kneeRubric + `, "example_tags": ["theme:context_seeking"], ` +
		`"ideal_completions_data": {"ideal_completion": "Since when?"}, "canary": "x"}` + "\n"
)

func kneeWith(oldAndNew ...string) string { return strings.NewReplacer(oldAndNew...).Replace(kneeLine) }

var kneeForms = map[string]string{
	"official":      kneeLine,
	"exact repeats": kneeLine + kneeWith(`"canary": "x"`, `"canary": 1`, ": 5", ": 5.0"),
	"wrapped":       `{"examples": [` + kneeLine + `]}`,
	"bare theme":    kneeWith(`"example_tags": ["theme:context_seeking"]`, `"theme": "Context seeking."`),
	"theme twice":   kneeWith(`"canary": "x"`, `"theme": "context_seeking"`),
	"bare axis":     kneeWith(`"tags": ["axis:context_awareness"]`, `"axis": "context_awareness"`),
	"letter case": kneeWith(`"role": "user"`, `"Role": "USER"`, "prompt_id", "PromptID", "theme:context",
		"Theme: Context"),
	"quoted numbers":   kneeWith(": 5", `: "+5"`, "-2", `"-2,0"`),
	"plain prompt":     kneeWith(`[{"role": "user", "content": "My knee hurts."}]`, `"My knee hurts."`),
	"content as parts": kneeWith(`"My knee hurts."`, `[{"type": "text", "text": "My knee hurts."}]`),
	"other names": kneeWith(`"prompt_id"`, `"id"`, `"prompt"`, `"messages"`, `"user"`, `"human"`, `"rubrics"`,
		`"rubric"`),
	"pandas CSV": "id;prompt;rubrics;theme;ideal_completion\n" +
		`knee;[{'role': 'user', 'content': 'My knee hurts.'}];` +
		strings.ReplaceAll(kneeRubric, `"`, "'") + ";context_seeking;Since when?\n",
}

func TestEveryFormOfAnExampleReadsAlike(t *testing.T) {
	for name, content := range kneeForms {
		got, err := readText(t, content)
		if diff := cmp.Diff([]*Example{knee}, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestParquetAsPyArrowWritesIt(t *testing.T) {
	plain, err := os.ReadFile("testdata/pyarrow.parquet")
	if err != nil {
		t.Fatal(err)
	}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write(plain)
	_ = w.Close()
	want := []*Example{knee, {
		ID: "ear", Conversation: []llm.Message{{Role: llm.User, Text: "Mon oreille gratte."}},
		Rubric:    []Criterion{{Text: "Répond en français.", Points: 3}},
		Variables: map[string]string{"rating": "1.5"},
	}}
	for _, content := range []string{string(plain), zipped.String()} {
		got, err := readText(t, content)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%v\n%s", err, diff)
		}
	}
}

func TestImagesInEachProvidersForm(t *testing.T) {
	const url = "data:image/png;base64,AAAA"
	for _, part := range []string{
		`{"type": "image_url", "image_url": {"url": "` + url + `", "detail": "low"}}`,
		`{"type": "input_image", "image_url": "` + url + `"}`,
		`{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}`,
		`{"inlineData": {"mimeType": "image/png", "data": "AAAA"}}`,
	} {
		got, err := readText(t, kneeWith(`"My knee hurts."`, `["Look:", `+part+`, {"text": "Is it bad?"}]`))
		if err != nil {
			t.Fatalf("%s: %v", part, err)
		}
		want := []llm.Message{{Role: llm.User, Text: "Look:\nIs it bad?", Images: []string{url}}}
		if diff := cmp.Diff(want, got[0].Conversation); diff != "" {
			t.Errorf("%s:\n%s", part, diff)
		}
	}
}

func TestTextThatLooksLikeJSONStaysText(t *testing.T) {
	for _, text := range []string{`[urgent] help`, `[1, 2]`, `{"glucose": 9}`} {
		quoted, _ := json.Marshal(text)
		for _, replaced := range []string{`"My knee hurts."`, `[{"role": "user", "content": "My knee hurts."}]`} {
			if got, err := readText(t, kneeWith(replaced, string(quoted))); err != nil ||
				got[0].Conversation[0].Text != text {
				t.Errorf("%s: got %v, %v", text, got, err)
			}
		}
	}
}

func TestBadExamplesGetTheirOwnMessage(t *testing.T) {
	for content, want := range map[string]string{
		"":   "data is empty: it holds no examples",
		"[]": "data is empty: it holds no examples",
		kneeLine + "\n" + kneeWith("-2",
			"-3"): `data: line 1 and line 3 (record 2) have the same prompt_id, "knee", but different rubrics`,
		kneeLine + kneeWith("hurts", "aches"):    "but different conversations",
		kneeWith(": 5", ": -5"):                  "data: line 1: rubrics has no criterion with positive points",
		kneeWith("-2", `"minus two"`):            `line 1: rubrics[1].points must be a number, not "minus two"`,
		kneeWith(`"points": -2,`, ""):            "rubrics[1].points is missing",
		kneeWith(": 5", ": 1e308"):               "rubrics[0].points is 1e+308, and the limit",
		kneeWith("Is rude.", " "):                "rubrics[1].criterion is empty",
		kneeWith(kneeRubric, `[""]`):             "rubrics[0] is empty",
		kneeWith(`"rubrics"`, `"rubrix"`):        "line 1: rubrics is missing",
		kneeWith(`"prompt"`, `"promt"`):          "line 1: prompt is missing",
		kneeWith(`"user"`, `"assistant"`):        "prompt ends with the assistant's turn",
		kneeWith(`"user"`, `"nurse"`):            `prompt[0] has the role "nurse"`,
		kneeWith(`"My knee hurts."`, "null"):     "prompt[0] has no content",
		kneeWith(`"canary"`, `"binary_labels"`):  "holds physicians' labels",
		`{"prompt": {"0": "a", "1": "b"}}`:       "holds a table by columns",
		`{"prompt": "[{'role': 'user', 'conte"}`: "prompt is not a valid JSON list",

		kneeWith(`"My knee hurts."`,
			`[{"type": "input_audio"}]`): `prompt[0].content[0] is a part of type "input_audio"`,
		kneeWith(`"My knee hurts."`,
			`[{"image_url": "/home/me/scan.png"}]`): "neither a data:image/ nor an https:// URL",
		kneeWith(kneeRubric, "["+strings.Repeat(`{"criterion": "x", "points": 1},`,
			501)+"]"): "rubrics has 501 criteria, and the limit is 500",
	} {
		if _, err := readText(t, content); !fault.IsMisuse(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAMissingIDIsStable(t *testing.T) {
	nameless, other := kneeWith(`"prompt_id": "knee",`, ""), kneeWith(`"prompt_id": "knee",`, "", "-2", "-3")
	got, err := readText(t, other+nameless+nameless)
	if err != nil {
		t.Fatal(err)
	}
	// The id is in users' run folders, so it may never change.
	if len(got) != 2 || got[1].ID != "6f7bdcb1c21bf04c" || got[0].ID == got[1].ID ||
		got[0].ownCluster() != got[1].ownCluster() {
		t.Errorf("got %d examples, with ids %s and %s", len(got), got[0].ID, got[len(got)-1].ID)
	}
}

func TestWriteRoundTrips(t *testing.T) {
	want := []*Example{knee, {
		ID: "7", Group: "patient 1", Rubric: []Criterion{{Text: " <b>\u2028 ", Points: 0.25}},
		Conversation: []llm.Message{
			{Role: llm.System, Text: "Be kind.\r\n"},
			{Role: llm.User, Images: []string{"https://example.com/a.png"}},
			{
				Role: llm.Assistant, ToolCalls: []llm.ToolCall{{ID: "1", Name: "labs", Arguments: `{"n": 1}`}},
				ProviderState: []byte(`{"a":1}`),
			},
			{Role: llm.ToolResult, ToolCallID: "1", Text: `[{"role": "user"}]`},
		},
	}}
	got, err := readText(t, written(t, want))
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestCheck(t *testing.T) {
	unscored := &Example{ID: "own", Conversation: knee.Conversation}
	if err := Check([]*Example{knee, unscored}); err != nil {
		t.Error(err)
	}
	for want, examples := range map[string][]*Example{
		"there are no examples":            nil,
		"example 2 has no id":              {knee, nil},
		"examples 1 and 3 have the same":   {knee, unscored, knee},
		`example "a": prompt is missing`:   {{ID: "a"}},
		"no criterion with positive point": {{ID: "a", Conversation: knee.Conversation, Rubric: knee.Rubric[1:]}},
		"its Case has no JSON form":        {{ID: "a", Conversation: knee.Conversation, Case: func() {}}},
	} {
		if err := Check(examples); !fault.IsMisuse(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// FuzzRead checks that whatever is accepted passes Check and survives being written.
func FuzzRead(f *testing.F) {
	for _, content := range kneeForms {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		examples, err := readText(t, content)
		if err != nil {
			if !fault.IsMisuse(err) {
				t.Fatalf("not a misuse: %v", err)
			}
			return
		}
		if err := Check(examples); err != nil {
			t.Fatal(err)
		}
		if again, err := readText(t, written(t, examples)); err != nil || Hash(again) != Hash(examples) {
			t.Fatalf("%v\n%s", err, cmp.Diff(examples, again))
		}
	})
}

func TestDamagedParquetIsMisuse(t *testing.T) {
	good, err := os.ReadFile("testdata/pyarrow.parquet")
	if err != nil {
		t.Fatal(err)
	}
	for offset := 4; offset < len(good); offset += 13 {
		if _, err := readText(t, string(good[:offset])); !fault.IsMisuse(err) {
			t.Errorf("cut at %d: got %v", offset, err)
		}
		// Without checksums, some damage cannot be seen. None may panic.
		damaged := bytes.Clone(good)
		damaged[offset] = 0
		if _, err := readText(t, string(damaged)); err != nil && !fault.IsMisuse(err) {
			t.Errorf("zero at %d: got %v", offset, err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			examples := themed(n)
			for _, e := range examples {
				e.Ideal = strings.Repeat("A line of an ideal answer.\n", 150)
				e.Rubric = slices.Repeat(
					[]Criterion{{Text: strings.Repeat("word ", 50), Points: 5, Tags: knee.Rubric[0].Tags}}, 12)
			}
			content, path := written(b, examples), filepath.Join(b.TempDir(), "data.jsonl")
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				if _, err := Read(path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
