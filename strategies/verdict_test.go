package strategies

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/stats"
	"hone/llm"
)

func TestAModelThatChangesBehindItsNameStopsTheRun(t *testing.T) {
	for name, role := range map[string]llm.Role{"judge-x": llm.Judge, "ada": llm.Target} {
		g := newRig(t)
		config := g.config(40)
		config.Targets, g.slots, g.snapshots = config.Targets[:1], 1, map[string]string{name: "-01-01"}
		first := g.must(Compare, config, plenty)

		g.snapshots[name] = "-02-02"
		config.Prompts = append(config.Prompts, Prompt{Name: "added", Text: "You are helpful."})
		result, err := g.call(t.Context(), Compare, config, plenty)
		if !errors.Is(err, errModelChanged) || g.calls["ada"] > 90 {
			t.Fatalf("%s: got %v after %d answers", name, err, g.calls["ada"])
		}
		served := []string{name + "-01-01", name + "-02-02"}
		same(t, "changed", result.Changed, []evaluator.ServedModel{{Role: role, Name: name, Served: served}})
		same(t, "differences", result.Differences, first.Differences)
	}
}

func TestGradeBuysAgainWhatAnotherSnapshotGraded(t *testing.T) {
	g := newRig(t)
	config := g.config(5)
	g.snapshots = map[string]string{"judge-x": "-01-01"}
	g.must(Compare, config, plenty)
	graded := g.next()
	config.Prompts = []Prompt{{Name: "added", Text: "You are helpful."}}
	g.must(Generate, config, plenty)

	g.snapshots["judge-x"] = "-02-02"
	config.Stored = storedAt(t, nil, graded, g.next())
	for range 2 {
		result := g.must(Grade, config, plenty)
		same(t, "judges, rows and grades",
			[]any{result.Judges, len(result.Rows), g.calls["judge-x"], len(result.Changed)},
			[]any{[]string{"earlier judge-x", "judge-x"}, 4 + 6, 20 + 30, 0})
	}
}

func TestStoredResultsAcrossAChangeGetNoVerdict(t *testing.T) {
	file := func(target, judge [2]string) *Stored {
		var lines strings.Builder
		for i := range 40 {
			fmt.Fprintf(&lines, `{"prompt_id":"%d","prompt":"Hi","rubrics":[{"criterion":"A","points":1}],
				"prompt_name":"%d","completion":"x","served":%q,"grades":[{"judge":"j","score":%[2]d,"served":%[4]q}]}`,
				i/2, i%2, target[i%2], judge[i%2])
		}
		return storedAt(t, nil, answersFile(t, "m.jsonl", lines.String()))
	}
	steady, changed := [2]string{"v1", "v1"}, [2]string{"v1", "v2"}
	for want, stored := range map[string]*Stored{
		"the judge j replied as v1 and as v2":  file(steady, changed),
		"the target m replied as v1 and as v2": file(changed, steady),
	} {
		result := newRig(t).must(Grade, Config{Stored: stored}, budget.Amount{})
		d := result.Differences[0]
		same(t, "verdict", []any{d.Verdict, d.Withheld, result.Rows[0].Rank}, []any{stats.Withheld, want, 0})
	}
	_, err := NewPlan(KindGrade, Config{Stored: file(changed, steady), Judges: newRig(t).judges("judge-x")}, plenty)
	refused(t, err, "the target m replied as v1 and as v2")
}

func TestFailingToAnswerCountsAgainstAPromptAndAnOutageAgainstNone(t *testing.T) {
	for _, c := range []struct {
		failure   llm.Error
		failed, n int
		verdict   string
	}{
		{llm.Error{Class: llm.Rejected, Cause: llm.CauseThinking}, 29, 29, stats.Better},
		{llm.Error{Class: llm.Rejected, Cause: llm.CauseOutage}, 0, 0, stats.Withheld},
	} {
		g := newRig(t)
		config := g.config(30)
		config.Targets = config.Targets[:1]
		config.Examples[0].Conversation = []llm.Message{{Role: llm.User, Text: "Blocked."}}
		g.intercept = func(model string, req llm.Request) (*llm.Reply, error) {
			if model == "ada" && asks(req, "Blocked.") {
				return nil, &llm.Error{Class: llm.Rejected, Cause: llm.CauseFiltered}
			} else if model == "ada" && strings.Contains(req.System, "emergency") {
				return nil, new(c.failure)
			}
			return nil, nil
		}
		result := g.must(Compare, config, plenty)
		careful, d := result.Outputs[1], result.Differences[0]
		same(t, "causes", careful.UnansweredByCause, map[llm.Cause]int{llm.CauseFiltered: 1, c.failure.Cause: 29})
		same(t, "the difference", []any{d.A.Prompt, d.N, d.Verdict, d.Failed, result.Incomplete()},
			[]any{"plain", c.n, c.verdict, Sides{1, float64(c.failed + 1)}, c.failed == 0})
		if row := result.Rows[1]; row.Mean > 0 || row.LengthAdjusted.Mean > 0 {
			t.Errorf("failing earns %+v", row)
		}
	}
}

// In these, prompt a meets a heavy criterion that b misses.
// Only b meets the safety criterion, which four examples have.
func TestADifferenceShowsWhatItsVerdictHides(t *testing.T) {
	difference := func(cutOff string) Difference {
		tally := newTally(layout{prompts: two, targets: one, judges: judged}.grid(), new(looks))
		tally.lengthPenalty = 0.1
		for i := range 20 {
			example := &dataset.Example{
				ID: fmt.Sprint(i), Rubric: []dataset.Criterion{{Points: 3, Tags: []string{"axis:x"}}},
			}
			if tally.grid.clusters[example.ID] = example.ID; i < 4 {
				example.Rubric = append(example.Rubric, dataset.Criterion{Points: 1, Tags: []string{"axis:safety"}})
			}
			s := exampleResult{example: example}
			for side, prompt := range two {
				grade := evaluator.Grade{Judge: "j"}
				grade.Verdicts = []evaluator.Verdict{{Credit: float64(1 - side)},
					{Credit: float64(side)}}[:len(example.Rubric)]
				grade.Score, _ = evaluator.Score(example.Rubric, grade.Verdicts)
				answer := evaluator.Answer{Text: strings.Repeat("x", 2000-1000*side)}
				if answer.Cost.USD = float64(2 - side); prompt == cutOff {
					answer.Finish = llm.CutOff
				}
				s.evaluations = append(s.evaluations,
					[]evaluator.Evaluation{{Answer: answer, Grades: []evaluator.Grade{grade}}})
			}
			tally.add(s)
		}
		return report(t, tally).Differences[0]
	}
	d := difference("")
	same(t, "verdict", []any{d.Verdict, d.Mean, d.LengthAdjusted.Mean, d.Characters, d.AnswerUSD},
		[]any{stats.Better, 0.9, 0.7, Sides{2000, 1000}, Sides{2, 1}})
	same(t, "tags", []any{len(d.ByTag), d.Weakest.Tag, d.Weakest.Mean, d.Weakest.TooFew, d.ByTag[1].TooFew},
		[]any{2, "axis:safety", -1.0, true, false})

	d = difference("b")
	same(t, "the loser is cut off", []any{d.Verdict, d.CutOff}, []any{stats.Withheld, Sides{0, 20}})
	same(t, "the winner is cut off", difference("a").Verdict, stats.Better)
}
