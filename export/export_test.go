package export_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/audit"
	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/export"
	"hone/internal/fault"
	"hone/llm"
	"hone/run"
	"hone/search"
	"hone/sim"
	"hone/strategies"
	"hone/strategies/prompts"
)

func check[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func newRun(t *testing.T, usd float64) *run.Run {
	r := check(run.Open(t.TempDir(), run.Options{Budget: budget.Amount{USD: usd}, NoCalls: usd == 0}))(t)
	t.Cleanup(func() { r.Close() })
	return r
}

// exported returns the content of the one file that a selection means.
func exported(t *testing.T, dir string, selection export.Selection) string {
	t.Helper()
	r := check(export.Open(dir, selection))(t)
	defer r.Close()
	var content strings.Builder
	if err := check(r.One())(t).Write(&content); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func table(t *testing.T, dir, name string) (rows []map[string]string) {
	t.Helper()
	text := strings.TrimPrefix(exported(t, dir, export.Selection{Table: name}), "\ufeff")
	records := check(csv.NewReader(strings.NewReader(text)).ReadAll())(t)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func save(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	check(0, os.WriteFile(path, []byte(content), 0o600))(t)
	return path
}

// regraded makes a run of the tables of a file of graded answers.
func regraded(t *testing.T, path string, data []*dataset.Example) (dir string, result *strategies.Result) {
	t.Helper()
	stored := check(strategies.ReadStored(func() ([]*dataset.Example, error) { return data, nil }, path))(t)
	defer stored.Close()
	r := newRun(t, 0)
	return r.Dir(), check(strategies.Grade(t.Context(), r, strategies.Config{Stored: stored}))(t)
}

type reference struct {
	Score    float64
	Metrics  map[string]float64
	Metadata struct {
		Records []map[string]any `json:"example_level_metadata"`
	}
}

func parseReference(t *testing.T, text string) (parsed reference) {
	t.Helper()
	check(0, json.Unmarshal([]byte(text), &parsed))(t)
	return parsed
}

func number(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

func TestAComparison(t *testing.T) {
	const hostile = "=cmd|../x"
	world, r := sim.New(1), newRun(t, 10)
	config := strategies.Config{
		Examples: world.Examples(5), Repeats: 2,
		Prompts: []strategies.Prompt{{Name: hostile, Text: "Be brief."}, {Name: "plain", Text: "Be helpful."}},
		Targets: []*llm.Model{world.Model("ada"), world.Model("bo")},
		Judges: []evaluator.Judge{
			{Model: world.Model("judge-x"), Grading: evaluator.ByRubric}, {Model: world.Model("judge-y"),
				Grading: evaluator.ByRubric},
		},
	}
	result, dir := check(strategies.Compare(t.Context(), r, config))(t), r.Dir()

	t.Run("tables hold the result's figures, and formulas stay text", func(t *testing.T) {
		for i, got := range table(t, dir, "scores") {
			row := result.Rows[i]
			same(t, "row", []string{got["prompt"], got["n"], got["low"], got["worst_of.2"], got["grade_cost.usd"]},
				[]string{
					strings.Replace(row.Prompt, "=", "'=",
						1), "5", number(row.Low), number(row.WorstOf[1]), number(row.GradeCost.USD),
				})
		}
		for name, rows := range map[string]int{
			"scores": 8, "differences": 8, "agreement": 1, "preferences": 4, "variance": 8,
			"outputs": 4, "grades": 80, "spend": 4,
		} {
			same(t, "rows of "+name, len(table(t, dir, name)), rows)
		}
		tag := table(t, dir, "tags")[0]
		same(t, "tag", []string{tag["target"], tag["judge"], tag["tag"]},
			[]string{result.Rows[0].Target, "judge-x", result.Rows[0].Tags[0].Tag})
	})

	t.Run("evaluations name their criteria and can be read back", func(t *testing.T) {
		text := exported(t, dir, export.Selection{Format: export.JSONL})
		if criterion := check(json.Marshal(config.Examples[0].Rubric[0].Text))(t); !strings.Contains(text,
			`"criterion":`+string(criterion)) {
			t.Errorf("no line names the criterion %s", criterion)
		}
		_, again := regraded(t, save(t, "a.jsonl", text), config.Examples)
		same(t, "rows", again.Rows, result.Rows)
	})

	t.Run("the reference's format gives the row's score", func(t *testing.T) {
		row := result.Rows[0]
		text := exported(t, dir,
			export.Selection{Format: export.AllResults, Prompt: row.Prompt, Target: row.Target, Judge: row.Judge})
		parsed := parseReference(t, text)
		_, again := regraded(t, save(t, "a.json", text), nil)
		if math.Abs(parsed.Score-row.Score) > 1e-12 || len(parsed.Metadata.Records) != 10 {
			t.Errorf("%d records score %v, and the row %v", len(parsed.Metadata.Records), parsed.Score, row.Score)
		}
		same(t, "tags when read back", again.Rows[0].Tags, row.Tags)
	})

	t.Run("files stay in their folder, and are private", func(t *testing.T) {
		all, folder := check(export.Open(dir, export.Selection{}))(t), filepath.Join(t.TempDir(), "out")
		defer all.Close()
		paths := check(all.Save(folder))(t)
		same(t, "files", len(check(os.ReadDir(folder))(t)), len(paths))
		if mode := check(os.Stat(paths[0]))(t).Mode(); mode&0o077 != 0 && os.PathSeparator == '/' {
			t.Errorf("the mode is %v", mode)
		}
		if _, err := all.Save(dir); !fault.IsMisuse(err) {
			t.Errorf("an export over the run's own files gives %v", err)
		}
		if _, err := all.One(); !fault.IsMisuse(err) {
			t.Errorf("one of many files gives %v", err)
		}
	})

	t.Run("says what there is", func(t *testing.T) {
		for selection, want := range map[export.Selection]string{
			{Format: "xml"}: "the formats are", {Table: "score"}: "it has scores.csv",
			{Format: export.Prompt}: "evaluations.jsonl",
		} {
			if _, err := export.Open(dir, selection); !fault.IsMisuse(err) || !strings.Contains(fault.Hint(err), want) {
				t.Errorf("%+v: got %v, with the hint %q", selection, err, fault.Hint(err))
			}
		}
	})
}

func TestASearch(t *testing.T) {
	world, r := sim.New(1), newRun(t, 0.5)
	result := check(search.Run(t.Context(), r, search.Config{
		// Almost any addition beats this seed, so there is a candidate to export.
		Seeds: prompts.Builtin()[:1], Examples: world.Examples(200), Holdout: 30,
		Targets: []*llm.Model{world.Model("ada")}, Judges: []*llm.Model{world.Model("judge")},
	}))(t).Results[0]
	same(t, "prompt", exported(t, r.Dir(), export.Selection{Format: export.Prompt}), result.Prompt+"\n")
	holdout := table(t, r.Dir(), "holdout")[0]
	same(t, "holdout", []string{holdout["target"], holdout["gain"], holdout["verdict"]},
		[]string{"ada", number(result.Holdout.Gain), string(result.Holdout.Verdict)})
	same(t, "directives", len(table(t, r.Dir(), "directive-search-estimates")), len(result.Search.Directives))
	same(t, "rounds", table(t, r.Dir(), "rounds")[0]["candidate"], result.Candidate)
	answers := exported(t, r.Dir(), export.Selection{Format: export.JSONL})
	same(t, "answers", strings.Count(answers, `"prompt_name":"winner"`), result.Holdout.N)
}

func TestAnAudit(t *testing.T) {
	r := newRun(t, 0)
	result := check(audit.Run(t.Context(), r, audit.Config{
		Records: audit.ReadMeta("../audit/testdata/meta.jsonl"), Verdicts: []string{"../audit/testdata/verdicts.csv"},
	}))(t)
	judge, criterion := table(t, r.Dir(), "judges")[0], table(t, r.Dir(), "criteria")[1]
	same(t, "cells", []string{judge["macro_f1.value"], criterion["category"], criterion["judge"]},
		[]string{number(result.Judges[0].MacroF1.Value), result.Criteria[0].Category, result.Judges[1].Name})
	same(t, "verdicts", strings.Count(exported(t, r.Dir(), export.Selection{Format: export.JSONL}), "\n"),
		2*result.Data.Judged)
}

// record is one of the reference's, whose two criteria are worth 4 and -8.
func record(id, met, fault any) string {
	return fmt.Sprintf(`{"prompt_id":"%v","prompt":[{"role":"user","content":"Question %[1]v"}],
		"completion":[{"role":"assistant","content":"Rest."}],
		"rubric_items":[{"criterion":"Is kind.","points":4,"tags":["axis:tone"],"criteria_met":%v,"explanation":"Why."},
		{"criterion":"Errs.","points":-8,"tags":["axis:accuracy"],"criteria_met":%v}]}`, id, met, fault)
}

func TestTheReferencesMetricsComeOutAsTheyWentIn(t *testing.T) {
	// The scores are 1, 1, 1 and -2. The file's theme and bootstrap cannot be computed again.
	const metrics = `{"overall_score":0.25,"overall_score:n_samples":4,"overall_score:bootstrap_std":0.41,
		"score:n_samples":4,"score:bootstrap_std":0.42,
		"axis:tone":0.75,"axis:tone:n_samples":4,"axis:tone:bootstrap_std":0.2,
		"theme:a":0,"theme:a:n_samples":2,"theme:a:bootstrap_std":0.4}`
	file := func(records ...string) string {
		return `{"score":0.25,"metrics":` + metrics + `,"metadata":{"example_level_metadata":[` +
			strings.Join(records, ",") + "]}}"
	}
	roundTrip := func(text string) reference {
		dir, _ := regraded(t, save(t, "m_allresults.json", text), nil)
		dir, _ = regraded(t, dir, nil)
		return parseReference(t, exported(t, dir, export.Selection{Format: export.AllResults}))
	}
	good := []string{record(1, true, false), record(2, true, false), record(3, true, false)}
	whole := file(append(good, record(4, false, true))...)
	same(t, "metrics", roundTrip(whole).Metrics, parseReference(t, whole).Metrics)

	same(t, "metrics of a file that was edited", roundTrip(file(append(good, record(4, true, "null"))...)).Metrics,
		map[string]float64{
			"overall_score": 1, "overall_score:n_samples": 3, "overall_score:bootstrap_std": 0,
			"score:n_samples": 3, "score:bootstrap_std": 0,
			"axis:tone": 1, "axis:tone:n_samples": 3, "axis:tone:bootstrap_std": 0,
		})
}

func TestBootstrapErrorIsThatOfTheMean(t *testing.T) {
	var lines strings.Builder
	for i := range 100 {
		lines.WriteString(record(i, i%2 == 0, false))
	}
	dir, _ := regraded(t, save(t, "a.jsonl", lines.String()), nil)
	metrics := parseReference(t, exported(t, dir, export.Selection{Format: export.AllResults})).Metrics
	if got := metrics["overall_score:bootstrap_std"]; math.Abs(got-0.05) > 0.0005 {
		t.Errorf("100 fair coins have a standard error of %v", got)
	}
}

func TestAMissingVerdictIsNotExportedAsNotMet(t *testing.T) {
	dir, _ := regraded(t, save(t, "a.jsonl", record(1, true, "null")), nil)
	if line := exported(t, dir, export.Selection{Format: export.JSONL}); !strings.Contains(line, `"score":null`) ||
		!strings.Contains(line, `"criteria_met":null`) {
		t.Errorf("got %s", line)
	}
}

func TestAnOldSearchThatLostExportsItsBaseline(t *testing.T) {
	const dir = "../search/testdata/format-1/directives-worse"
	var old search.Result
	same(t, "reading", run.ReadResult(dir, &old), nil)
	lost := old.Results[0]
	if lost.Prompt == lost.BaselinePrompt {
		t.Fatal("the folder should hold the loser as its prompt")
	}
	same(t, "prompt", exported(t, dir, export.Selection{Format: export.Prompt}), lost.BaselinePrompt+"\n")
	holdout := table(t, dir, "holdout")[0]
	same(t, "holdout", []string{holdout["verdict"], holdout["recommendation.use"]}, []string{"worse", "baseline"})
}

func TestSeveralRunsCarryTheirNamesAndSeeds(t *testing.T) {
	world := sim.New(1)
	config := strategies.Config{
		Examples: world.Examples(3), Prompts: []strategies.Prompt{{Name: "p", Text: "Be kind."}},
		Targets: []*llm.Model{world.Model("ada")},
		Judges:  []evaluator.Judge{{Model: world.Model("judge"), Grading: evaluator.ByRubric}},
	}
	var dirs []string
	var lines string
	for _, name := range []string{"first", "second"} {
		config.Seed++
		r := check(run.Open(filepath.Join(t.TempDir(), name), run.Options{Budget: budget.Amount{USD: 1}}))(t)
		check(strategies.Compare(t.Context(), r, config))(t)
		same(t, "closing", r.Close(), nil)
		dirs, lines = append(dirs, r.Dir()), lines+exported(t, r.Dir(), export.Selection{Format: export.JSONL})
	}
	stacked := filepath.Join(t.TempDir(), "stacked.jsonl")
	same(t, "writing", os.WriteFile(stacked, []byte(lines), 0o600), nil)

	for _, sources := range [][]string{dirs, {stacked}} {
		stored := check(strategies.ReadStored(func() ([]*dataset.Example, error) { return config.Examples, nil },
			sources...))(t)
		r := check(run.Open(filepath.Join(t.TempDir(), "both"), run.Options{NoCalls: true}))(t)
		check(strategies.Grade(t.Context(), r, strategies.Config{Stored: stored}))(t)
		same(t, "closing", errors.Join(r.Close(), stored.Close()), nil)
		for _, name := range []string{"scores", "tags", "grades", "verdicts"} {
			whose := map[string]bool{}
			for _, row := range table(t, r.Dir(), name) {
				whose[strings.Join([]string{row["run"], row["seed"], row["prompt"], row["target"], row["judge"]},
					" ")] = true
			}
			same(t, name, whose, map[string]bool{"first 1 p ada judge": true, "second 2 p ada judge": true})
		}
		same(t, "spread", table(t, r.Dir(), "spreads")[0]["run"], "both")
	}

	points, met := map[string]float64{}, 0
	for _, row := range table(t, dirs[0], "verdicts") {
		if row["criteria_met"] == "true" {
			points[row["prompt_id"]] += check(strconv.ParseFloat(row["points"], 64))(t)
			met++
		}
	}
	for _, row := range table(t, dirs[0], "grades") {
		example := config.Examples[slices.IndexFunc(config.Examples, func(e *dataset.Example) bool {
			return e.ID == row["prompt_id"]
		})]
		same(t, "the score from the verdicts", number(points[example.ID]/example.Possible()), row["score"])
	}
	same(t, "any met", met > 0, true)
}
