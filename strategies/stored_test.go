package strategies

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hone/audit"
	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/forecast"
	"hone/llm"
	"hone/run"
)

func storedAt(t testing.TB, data []*dataset.Example, paths ...string) *Stored {
	t.Helper()
	stored, err := ReadStored(func() ([]*dataset.Example, error) { return data, nil }, paths...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stored.Close() })
	return stored
}

// next moves the rig to a new folder, and returns the old one.
func (g *rig) next() (old string) {
	old, g.dir = g.dir, filepath.Join(g.t.TempDir(), "run")
	return old
}

func TestGenerateThenGradeIsCompare(t *testing.T) {
	whole := newRig(t)
	config := whole.config(8)
	config.Repeats = 2
	want := whole.must(Compare, config, plenty)

	g := newRig(t)
	config = g.config(8)
	config.Repeats = 2
	generated := g.must(Generate, config, plenty)
	same(t, "calls to generate", g.calls, map[string]int{"ada": 32, "bo": 32})
	same(t, "outputs", generated.Outputs, want.Outputs)

	config.Stored = storedAt(t, nil, g.next())
	graded := g.must(Grade, config, plenty)
	same(t, "rows", graded.Rows, want.Rows)
	same(t, "prompts", graded.Prompts, want.Prompts)
	same(t, "calls", g.calls, whole.calls)
}

func TestGradeKeepsStoredGradesAndBuysOnlyNewOnes(t *testing.T) {
	g := newRig(t)
	first := g.must(Compare, g.config(5), plenty)
	source := g.next()
	stored := storedAt(t, nil, source)
	same(t, "rows without a judge", g.must(Grade, Config{Stored: stored, Seed: 1}, budget.Amount{}).Rows, first.Rows)

	before := contents(t, source, evaluator.EvaluationsFile)
	same(t, "its evaluations", contents(t, g.dir, evaluator.EvaluationsFile), before)

	result := g.must(Grade, Config{Stored: stored, Seed: 1, Judges: g.judges("judge-y", "judge-x")}, plenty)
	same(t, "the source's evaluations", contents(t, source, evaluator.EvaluationsFile), before)
	same(t, "calls", g.calls, map[string]int{"ada": 10, "bo": 10, "judge-x": 20, "judge-y": 20})
	same(t, "judges", result.Judges, []string{"judge-x", "judge-y"})

	g.next()
	changed := g.judges("judge-x")
	changed[0].Grading = evaluator.ByCriterion
	result = g.must(Grade, Config{Stored: stored, Seed: 1, Judges: changed}, plenty)
	same(t, "judges", result.Judges, []string{"earlier judge-x", "judge-x"})
	same(t, "stored judges", storedAt(t, nil, g.dir).Judges(first.Rows[0].Entrant), result.Judges)
	same(t, "the earlier judge's best", result.Rows[0].Mean, first.Rows[0].Mean)
	same(t, "what varies", result.Agreements[0].Varies, "instruction")

	_, err := NewPlan(KindGrade, Config{Stored: stored, Judges: g.judges("bo")}, plenty)
	refused(t, err, "same model")
}

func TestIdealAnswersAreABaselineForEveryRow(t *testing.T) {
	g := newRig(t)
	config := g.config(6)
	for i, example := range config.Examples {
		if example.Ideal = "See a doctor."; i == 0 {
			example.Ideal = ""
		}
	}
	g.must(Generate, config, plenty)
	config.Stored, config.Ideal = storedAt(t, nil, g.next()), true
	result := g.must(Grade, config, plenty)
	var againstIdeal int
	for _, d := range result.Differences {
		if d.A == Ideal || d.B == Ideal {
			againstIdeal++
		}
	}
	same(t, "rows, n, unshared and differences",
		[]int{len(result.Rows), result.Rows[0].N, result.Sample.Unshared, againstIdeal}, []int{5, 5, 1, 4})
	if result.Variance == nil {
		t.Error("the ideal answers break the grid")
	}
}

func tinyData() (examples []*dataset.Example) {
	for _, id := range []string{"1", "2", "3"} {
		examples = append(examples, &dataset.Example{
			ID: id, Conversation: []llm.Message{{Role: llm.User, Text: "Question " + id}},
			Rubric: []dataset.Criterion{{Text: "Is kind.", Points: 3}, {Text: "Is brief.", Points: 1}},
		})
	}
	return examples
}

func answersFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadsAnswersAsPeopleSaveThem(t *testing.T) {
	for name, content := range map[string]string{
		"m.jsonl": `{"prompt_id":"1","completion":"[1] Rest."}` + "\n" +
			`{"prompt_id":"2","completion":"{\"a\":1}"}` + "\n" + `{"prompt_id":"2","completion":""}`,
		"m.json": `[{"Prompt ID":1,"Response":[{"role":"assistant","content":"[1] Rest."}]},
			{"id":2,"answer":"{\"a\":1}"},{"id":2,"answer":null}]`,
		"m.csv": "\ufeffMy answers\r\n\r\nprompt_id;Completion\r\n" +
			"1;[1] Rest.\r\n2;\"{\"\"a\"\":1}\"\r\n2;\r\n",
		"other.tsv": "id\trepeat\tmodel\tcompletion\n" +
			"2\t1\tm\t\n2\t0\tm\t\"{\"\"a\"\":1}\"\n1\t0\tm\t[1] Rest.\n",
		"m_allresults.json": `{"htmls":["<p>"],"metadata":{"example_level_metadata":[
			{"prompt_id":"1","completion":"[1] Rest."},
			{"prompt_id":"2","completion":"{\"a\":1}"},{"prompt_id":"2","completion":" "}]}}`,
	} {
		got := map[string][]string{}
		err := storedAt(t, tinyData(),
			answersFile(t, name, content)).Each(func(_ *dataset.Example, e evaluator.Evaluation) error {
			got[e.ExampleID] = append(got[e.ExampleID], e.Text+e.Missing)
			return nil
		}, Entrant{Prompt: "unknown", Target: "m"})
		if err != nil {
			t.Fatal(err)
		}
		same(t, name, got, map[string][]string{"1": {"[1] Rest."}, "2": {`{"a":1}`, "the file has no completion"}})
	}
}

func TestRefusesAnswersThatWouldBeMisread(t *testing.T) {
	const own = `{"prompt_id":"9","prompt":"Hi","completion":"x","rubrics":[{"criterion":"A","points":1}]}`
	for want, content := range map[string]string{
		"holds no answers":                  "",
		`line 1: prompt_id is "7"`:          `{"prompt_id":"7","completion":"x"}`,
		"prompt_id is missing":              `{"completion":"x"}`,
		"completion is missing":             `{"prompt_id":"1","text":"x"}`,
		"must be text":                      `{"prompt_id":"1","completion":{"a":1}}`,
		"does not end with the assistant's": `{"prompt_id":"1","completion":[{"role":"user","content":"x"}]}`,
		"line 2: is a second answer":        strings.Repeat(`{"prompt_id":"1","completion":"x","repeat":0}`+"\n", 2),
		`spells the target "M."`:            `{"id":1,"answer":"x","model":"m"}{"id":2,"answer":"x","model":"M."}`,
		"whole number":                      `{"prompt_id":"1","completion":"x","repeat":1.5}`,
		"past the limit of 100":             strings.Repeat(`{"prompt_id":"1","completion":"x"}`, 101),
		"another conversation or rubric":    own + strings.Replace(own, `"A"`, `"B"`, 1),
		"does not list the criteria": `{"prompt_id":"1","completion":"x","rubrics":[
			{"criterion":"Is brief.","criteria_met":true},{"criterion":"Is kind.","criteria_met":true}]}`,
		"true or false": strings.Replace(own, `"points"`, `"criteria_met":"maybe","points"`, 1),
		"has 1 verdicts": `{"prompt_id":"1","completion":"x",
			"grades":[{"judge":"j","verdicts":[{"credit":1}]}]}`,
	} {
		_, err := ReadStored(func() ([]*dataset.Example, error) { return tinyData(), nil },
			answersFile(t, "a.jsonl", content))
		refused(t, err, want)
	}
	path := answersFile(t, "a.jsonl", own)
	_, err := ReadStored(nil, path, path)
	refused(t, err, "is named twice")
}

func TestAnswersMadeElsewhereAreComparedOnSharedExamples(t *testing.T) {
	line := func(id, first, second string) string {
		return `{"prompt_id":"` + id + `","completion":"x","rubric_items":[{"criterion":"Is kind.","criteria_met":` +
			first + `},{"criterion":"Is brief.","criteria_met":` + second + "}]}\n"
	}
	few := answersFile(t, "few.jsonl", line("1", "true", "false")+line("2", "true", "false"))
	all := answersFile(t, "all.jsonl", line("1", "true", "true")+line("2", "true", "true")+line("3", "false", "false"))
	g := newRig(t)
	result := g.must(Grade, Config{Stored: storedAt(t, tinyData(), few, all)}, budget.Amount{})
	first, second := result.Rows[0], result.Rows[1]
	same(t, "rows", []any{first.Target, first.N, first.Score, second.Score, result.Sample.Unshared},
		[]any{"all", 2, 1.0, 0.75, 1})

	g.next()
	lacking := answersFile(t, "a.jsonl", line("1", "true", "null")+line("2", "true", "true"))
	row := g.must(Grade, Config{Stored: storedAt(t, tinyData(), lacking)}, budget.Amount{}).Rows[0]
	same(t, "a missing verdict is not a no", []float64{row.Score, row.Coverage}, []float64{1, 0.5})
}

func TestAResumeRefusesChangedAnswers(t *testing.T) {
	g := newRig(t)
	grade := func(content string) error {
		config := Config{
			Stored: storedAt(t, tinyData(),
				answersFile(t, "a.csv", "prompt_id,completion\n"+content)), Judges: g.judges("judge-x"),
		}
		_, err := g.call(t.Context(), Grade, config, plenty)
		return err
	}
	same(t, "at first", grade("1,Rest.\n2,Drink.\n"), nil)
	calls := maps.Clone(g.calls)
	same(t, "in another order", grade("2,Drink.\n1,Rest.\n"), nil)
	refused(t, grade("1,Drink.\n2,Rest.\n"), `the answers by "a"`)
	same(t, "calls", g.calls, calls)
}

func TestAnAuditAddsCalibratedScoresForTheJudgesThatItCovers(t *testing.T) {
	g := newRig(t)
	r, err := run.Open(g.dir, run.Options{NoCalls: true})
	if err != nil {
		t.Fatal(err)
	}
	_, err = audit.Run(t.Context(), r, audit.Config{
		Records: audit.ReadMeta("../audit/testdata/meta.jsonl"), Verdicts: []string{"../audit/testdata/verdicts.csv"},
	})
	same(t, "the audit", errors.Join(err, r.Close()), nil)
	gradedBy := func(judge string) *Stored {
		return storedAt(t, nil, answersFile(t, "a.jsonl", `{"prompt":"Hi","completion":"x",
			"judge":"`+judge+`","rubrics":[
			{"criterion":"Refers.","points":3,"tags":["cluster:emergency_referrals_urgent_refers"],"criteria_met":true},
			{"criterion":"Is brief.","points":1,"criteria_met":true}]}`))
	}
	config := Config{Stored: gradedBy("careful"), Audit: g.next()}
	row := g.must(Grade, config, budget.Amount{}).Rows[0]
	if c := row.Calibrated; row.Score != 1 || c.Covered != 0.75 || c.Score < 0.5 || c.Score >= 1 {
		t.Errorf("a raw score of %v is calibrated to %+v", row.Score, c)
	}
	config.Stored = gradedBy("stranger")
	_, err = NewPlan(KindGrade, config, plenty)
	refused(t, err, "stranger")
}

func TestAForecastIsGradedInTwoHalves(t *testing.T) {
	g := newRig(t)
	config := g.config(0)
	task, err := forecast.New(forecast.Defaults())
	if err != nil {
		t.Fatal(err)
	}
	defer task.Close()
	if config.Examples, err = g.world.ForecastExamples(4); err != nil {
		t.Fatal(err)
	}
	config.Task, config.Prompts, config.Targets = task, nil, config.Targets[:1]
	g.must(Generate, config, plenty)
	config.Stored = storedAt(t, config.Examples, g.next())
	row := g.must(Grade, config, plenty).Rows[0]
	same(t, "score and losses",
		row.Mean+row.Measures["loss:incorrect"]+row.Measures["loss:missing"]+row.Measures["loss:extra"], 1)
	same(t, "n", row.N, 4)

	config.Task = nil
	_, err = NewPlan(KindGrade, config, plenty)
	refused(t, err, "to the task forecast")
}

func TestTheSameAnswersUnderTwoJudgesAreNoRepeats(t *testing.T) {
	lines := func(judge, answer, verdicts string) (text string) {
		for i, met := range verdicts {
			text += fmt.Sprintf(`{"id":%d,"prompt":"Symptom %[1]d?","completion":%q,"model":"m","judge":%q,
				"rubrics":[{"criterion":"Asks.","points":5,"criteria_met":%t}]}`, i, answer, judge, met == 'y')
		}
		return text
	}
	first, second := lines("first", "Rest.", "yyyyyn"), lines("second", "Rest.", "ynnnyn")
	for name, paths := range map[string][]string{
		"one file":  {answersFile(t, "a.jsonl", first+second)},
		"two files": {answersFile(t, "a.jsonl", first), answersFile(t, "b.jsonl", second)},
	} {
		g := newRig(t)
		for range 2 { // and again from the run that this makes
			result := g.must(Grade, Config{Stored: storedAt(t, nil, paths...)}, budget.Amount{})
			a, b, agreement := result.Rows[0], result.Rows[1], result.Agreements[0]
			same(t, name, []any{result.Repeats, a.Coverage, b.Coverage, a.Score, b.Score, agreement.Shift.Mean},
				[]any{1, 1.0, 1.0, 5.0 / 6, 2.0 / 6, 0.5})
			same(t, "criteria", agreement.Criteria, CriterionAgreement{6, 0.5, new(2.0 / 11)})
			paths = []string{g.next()}
		}
	}

	other := lines("second", "Drink.", "ynnnyn")
	stored := storedAt(t, nil, answersFile(t, "a.jsonl", first+other))
	same(t, "with no answer in common", len(newRig(t).must(Grade, Config{Stored: stored}, budget.Amount{}).Agreements),
		0)
	stored = storedAt(t, nil, answersFile(t, "a.jsonl", first), answersFile(t, "b.jsonl", other))
	same(t, "in two files", stored.Entrants(), []Entrant{{"unknown", "m", "a.jsonl"}, {"unknown", "m", "b.jsonl"}})
}
