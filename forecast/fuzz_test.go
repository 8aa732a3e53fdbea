package forecast

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/llm"
)

// Whatever the file, Load refuses it as bad input or returns sound examples that hold no later line.
func FuzzLoad(f *testing.F) {
	f.Add(cleanCase)
	f.Add(withoutCutoff("a"))
	f.Add(bundle(smallRecord...))
	f.Add(ndjson(smallRecord[5], smallRecord[10], smallRecord[12]))
	path := filepath.Join(f.TempDir(), "data.json")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		examples, _, err := Load(t.Context(), path, Selection{})
		if err != nil {
			if !fault.IsMisuse(err) {
				t.Fatalf("not reported as bad input: %v", err)
			}
			return
		}
		if err := dataset.Check(examples); err != nil {
			t.Fatal(err)
		}
		for _, example := range examples {
			c := example.Case.(*sealedCase)
			for line := range strings.Lines(c.record) {
				on, _ := splitLine(line)
				if d, err := ParseDate(on); err != nil ||
					len(c.Cutoff.String()) <= len("2024-03-10T09:30:00") && d.at.After(c.Cutoff.at) {
					t.Fatalf("with the cutoff %s the record holds %q", c.Cutoff, line)
				}
			}
		}
	})
}

func FuzzParseDate(f *testing.F) {
	for _, text := range []string{"2024", "2024-03", "2024/3/1", "2024-03-10 09:30", "2024-03-10T09:30:00.123-05:00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := ParseDate(text); err == nil {
			if again, err := ParseDate(d.String()); err != nil || again != d || d.at.After(d.at) {
				t.Fatalf("%q is read as %s, and that as %s (%v)", text, d, again, err)
			}
		}
	})
}

// Whatever a target and a judge write, the score is from 0 to 1 or there is none.
func FuzzReplies(f *testing.F) {
	f.Add(reply(guess(Lab, "CBC", 5), guess(Imaging, "CT", 2)), `{"1": [{"actual": 1, "agreement": 4}], "2": []}`)
	f.Add(`[{"name": "CT", "timing": "1-2 weeks"}]`, `[[{"actual": "2", "agreement": "3"}]]`)
	truth := []action{{Lab, "Blood count", 3}, {Imaging, "CT chest", 9}}
	f.Fuzz(func(t *testing.T, forecast, ratings string) {
		predicted, _ := readForecast(evaluator.Answer{Text: forecast}, dated("2024-03-10"))
		if agreement, err := readRatings(said(ratings), len(truth), len(predicted)); err == nil {
			if score := Defaults().Weights.score(truth, predicted, agreement).score; !(score >= 0 && score <= 1) {
				t.Fatalf("the score is %v", score)
			}
		}
	})
}

func FuzzToolArguments(f *testing.F) {
	f.Add(`{"type": "lab", "from": "2024", "to": "2024-03-01", "page": 2, "words": "cea"}`)
	record := strings.Repeat("2024-03-01 lab: CEA | 4.2\n", 500)
	f.Fuzz(func(t *testing.T, arguments string) {
		if got := readRecord(record, llm.ToolCall{Name: listEvents, Arguments: arguments}); !got.Failed &&
			len(got.Text) > pageBytes+100 {
			t.Fatalf("a result of %d bytes", len(got.Text))
		}
	})
}
