//go:build real

package export_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"hone/export"
	"hone/internal/input"
	"hone/strategies"
)

func realFile(name string) string { return filepath.Join(os.Getenv("HONE_REAL_DATA"), name) }

func TestRealAllResultsComeOutAsTheyWentIn(t *testing.T) {
	path := realFile("simple-evals-allresults-6.json.gz")
	want := parseReference(t, check(input.ReadText(path))(t))
	dir, result := regraded(t, path, nil)
	got := parseReference(t, exported(t, dir, export.Selection{Format: export.AllResults}))
	same(t, "score", got.Score, want.Score)
	same(t, "metrics", got.Metrics, want.Metrics)

	// An export keeps what the file stated, so check that hone's own figures agree.
	for _, tag := range append(result.Rows[0].Tags,
		strategies.TagScore{Tag: "overall_score", Score: result.Rows[0].Score}) {
		if math.Abs(tag.Score-want.Metrics[tag.Tag]) > 1e-12 {
			t.Errorf("%s is %v, and the reference has %v", tag.Tag, tag.Score, want.Metrics[tag.Tag])
		}
	}
	for _, record := range want.Metadata.Records {
		at := slices.IndexFunc(got.Metadata.Records, func(r map[string]any) bool {
			return r["completion_id"] == record["completion_id"]
		})
		if at < 0 {
			t.Fatalf("the answer %s is lost", record["completion_id"])
		}
		for _, field := range []string{"prompt_id", "prompt", "completion", "rubric_items", "score"} {
			same(t, field, got.Metadata.Records[at][field], record[field])
		}
	}
}

func TestRealGradedAnswersGiveThePublishedScores(t *testing.T) {
	dir, result := regraded(t, realFile("graded-hard-1000.jsonl.gz"), nil)
	metrics := parseReference(t, exported(t, dir, export.Selection{Format: export.AllResults})).Metrics
	metrics["the row"] = result.Rows[0].Score
	for name, want := range map[string]float64{
		"the row": 0.088993, "overall_score": 0.088993, "overall_score:n_samples": 1000,
		"axis:accuracy": 0.267646, "axis:accuracy:n_samples": 776,
		"axis:completeness": 0.030967, "axis:completeness:n_samples": 852,
		"axis:context_awareness": 0, "axis:context_awareness:n_samples": 704,
	} {
		if got, found := metrics[name]; !found || math.Abs(got-want) > 1e-6 {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}
