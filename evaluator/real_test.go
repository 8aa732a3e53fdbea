//go:build real

package evaluator_test

import (
	"compress/gzip"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/stats"
)

func openReal(t *testing.T, name string) *json.Decoder {
	file, err := os.Open(filepath.Join(os.Getenv("HONE_REAL_DATA"), name))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	return json.NewDecoder(text)
}

type gradedCriterion struct {
	dataset.Criterion
	Met bool `json:"criteria_met"`
}

// scoreReal scores published verdicts, checks the published score, and adds to the scores by tag.
func scoreReal(t *testing.T, criteria []gradedCriterion, published float64, byTag map[string][]float64) {
	var example dataset.Example
	var grade evaluator.Grade
	for _, c := range criteria {
		example.Rubric = append(example.Rubric, c.Criterion)
		grade.Verdicts = append(grade.Verdicts, evaluator.Verdict{Credit: map[bool]float64{true: 1}[c.Met]})
	}
	if grade.Score, _ = evaluator.Score(example.Rubric, grade.Verdicts); math.Abs(grade.Score-published) > 1e-9 {
		t.Errorf("scored %v, published %v", grade.Score, published)
	}
	byTag["overall_score"] = append(byTag["overall_score"], grade.Score)
	for tag, score := range evaluator.TagScores(&example, grade) {
		byTag[tag] = append(byTag[tag], score)
	}
}

func TestRealScoresOnHard(t *testing.T) {
	byTag := map[string][]float64{}
	for decoder := openReal(t, "graded-hard-1000.jsonl.gz"); decoder.More(); {
		var row struct {
			Score   float64
			Rubrics []gradedCriterion
		}
		if err := decoder.Decode(&row); err != nil {
			t.Fatal(err)
		}
		scoreReal(t, row.Rubrics, row.Score, byTag)
	}
	for tag, want := range map[string]struct {
		n                  int
		unclipped, clipped float64
	}{
		"overall_score":          {1000, 0.088993, 0.088993},
		"axis:accuracy":          {776, 0.267646, 0.267646},
		"axis:completeness":      {852, 0.030967, 0.030967},
		"axis:context_awareness": {704, -0.058125, 0},
	} {
		mean := stats.Average(byTag[tag])
		if len(byTag[tag]) != want.n || math.Abs(mean-want.unclipped) > 1e-6 ||
			math.Abs(evaluator.Clip(mean)-want.clipped) > 1e-6 {
			t.Errorf("%s: %v on %d examples, want %+v", tag, mean, len(byTag[tag]), want)
		}
	}
}

func TestRealMetricsOfTheReference(t *testing.T) {
	var file struct {
		Metrics  map[string]float64
		Metadata struct {
			Examples []struct {
				Score float64
				Items []gradedCriterion `json:"rubric_items"`
			} `json:"example_level_metadata"`
		}
	}
	if err := openReal(t, "simple-evals-allresults-6.json.gz").Decode(&file); err != nil {
		t.Fatal(err)
	}
	byTag := map[string][]float64{}
	for _, example := range file.Metadata.Examples {
		scoreReal(t, example.Items, example.Score, byTag)
	}
	checked := 0
	for name, want := range file.Metrics {
		// The file does not say which example carries which of the other tags.
		tagged := strings.HasPrefix(name, "axis:") || strings.HasPrefix(name, "level:") ||
			strings.HasPrefix(name, "cluster:")
		if n, isMean := file.Metrics[name+":n_samples"]; isMean && (tagged || name == "overall_score") {
			checked++
			if got := evaluator.Clip(stats.Average(byTag[name])); math.Abs(got-want) > 1e-12 ||
				len(byTag[name]) != int(n) {
				t.Errorf("%s: %v on %d examples, want %v on %v", name, got, len(byTag[name]), want, n)
			}
		}
	}
	if checked != len(byTag) {
		t.Errorf("checked %d of %d metrics", checked, len(byTag))
	}
}
