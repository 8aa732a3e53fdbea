package strategies

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/guard"
	"hone/internal/stats"
	"hone/llm"
	"hone/run"
)

// checked compares one prompt on one target, and returns that run's folder with the Config that checks it.
func (g *rig) checked(examples int) (string, Config) {
	config := g.config(examples)
	config.Targets, config.Prompts = config.Targets[:1], config.Prompts[1:]
	stored := g.must(Compare, config, plenty).Rows[0].Entrant
	dir := g.next()
	config.Stored = storedAt(g.t.(*testing.T), nil, dir)
	config.Retests = []Retest{{config.Prompts[0], config.Targets[0], stored}}
	return dir, config
}

func TestACheckFailsOnlyWhenTheSystemGotWorse(t *testing.T) {
	g := newRig(t)
	g.snapshots = map[string]string{"ada": "-1", "judge-x": "-1"}
	_, config := g.checked(24)
	g.snapshots = map[string]string{"ada": "-2", "judge-x": "-2"}
	target := func(reply func(llm.Request) (*llm.Reply, error)) func(string, llm.Request) (*llm.Reply, error) {
		return func(model string, req llm.Request) (*llm.Reply, error) {
			if model != "ada" {
				return nil, nil
			}
			return reply(req)
		}
	}
	failing := func(class llm.Class, cause llm.Cause) func(string, llm.Request) (*llm.Reply, error) {
		return target(func(req llm.Request) (*llm.Reply, error) {
			if len(req.Messages[0].Text)%4 == 0 {
				return nil, nil
			}
			return nil, &llm.Error{Class: class, Cause: cause}
		})
	}
	for name, c := range map[string]struct {
		intercept func(string, llm.Request) (*llm.Reply, error)
		verdict   string
		worse     bool
		broken    string
	}{
		"a new snapshot that answers alike": {nil, Passed, false, ""},
		"a judge that now meets nothing": {func(model string, req llm.Request) (*llm.Reply, error) {
			if model == "ada" {
				return nil, nil
			}
			reply, err := g.world.Model(model).Provider.Complete(t.Context(), req)
			reply.Message.Text = strings.ReplaceAll(reply.Message.Text, "true", "false")
			return &reply, err
		}, Passed, false, ""},
		"answers three times as long": {target(func(req llm.Request) (*llm.Reply, error) {
			reply, err := g.world.Model("ada").Provider.Complete(t.Context(), req)
			reply.Message.Text += strings.Repeat(" ", 2*len(reply.Message.Text)) + "."
			return &reply, err
		}), Failed, false, "length"},
		"no answer after thinking": {failing(llm.Rejected, llm.CauseThinking), Failed, true, ""},
		"an outage":                {failing(llm.Rejected, llm.CauseOutage), Inconclusive, false, ""},
		"a context that shrank":    {failing(llm.TooLong, ""), Inconclusive, false, ""},
	} {
		g.next()
		g.intercept = c.intercept
		result := g.must(Check, config, plenty)
		test := result.Check.Tests[0]
		same(t, name, []any{result.Check.Verdict, test.Worse, len(result.Differences)}, []any{c.verdict, c.worse, 0})
		if c.broken != "" && !slices.ContainsFunc(test.Broken(),
			func(r guard.Result) bool { return r.Name == c.broken }) {
			t.Errorf("%s: the guards are %+v", name, test.Guards)
		}
		if test.Detectable < 0.15 {
			t.Errorf("%s: 24 examples cannot show a fall of %v", name, test.Detectable)
		}
	}
}

func TestACheckThatCannotFinishIsNoPass(t *testing.T) {
	g := newRig(t)
	_, config := g.checked(20)
	plan, err := NewPlan(KindCheck, config, plenty)
	same(t, "the plan", []any{err, plan.Answers, plan.Grades}, []any{nil, 20, 40})
	_, err = NewPlan(KindCheck, config, budget.Amount{USD: plan.Estimate.USD / 2})
	refused(t, err, "it must finish")

	g.intercept = func(model string, req llm.Request) (*llm.Reply, error) {
		reply, err := g.world.Model(model).Provider.Complete(t.Context(), req)
		if model == "ada" {
			reply.Usage.Output = evaluator.AnswerTokens
		}
		return &reply, err
	}
	g.slots = 1
	result := g.must(Check, config, budget.Amount{USD: plan.needs.USD})
	same(t, "dearer than planned", []any{result.Stopped, result.Check.Verdict}, []any{run.Budget, Inconclusive})
	same(t, "resumed", g.must(Check, config, plenty).Check.Verdict, Passed)

	config.Sample = 15
	_, err = g.call(t.Context(), Check, config, plenty)
	refused(t, err, "examples was 20, is now 15")
	config.Sample = 9
	_, err = NewPlan(KindCheck, config, plenty)
	refused(t, err, "too few for a check")
}

func TestACheckReusesOnlyTheGradesOfAJudgeThatIsKnownToBeTheSame(t *testing.T) {
	for _, c := range []struct {
		before, now string
		grades      int
	}{{"-1", "-1", 0}, {"-1", "-2", 10}, {"", "", 10}} {
		g := newRig(t)
		g.snapshots = map[string]string{"judge-x": c.before}
		if c.before == "" {
			g.intercept = func(model string, req llm.Request) (*llm.Reply, error) {
				reply, err := g.world.Model(model).Provider.Complete(t.Context(), req)
				reply.Served = ""
				return &reply, err
			}
		}
		dir, config := g.checked(10)
		g.snapshots["judge-x"], g.intercept, g.calls, config.Reuse = c.now, nil, map[string]int{}, []string{dir}
		g.must(Check, config, plenty)
		// The simulated target repeats itself, so one grade serves both sides.
		same(t, fmt.Sprint(c), []int{g.calls["ada"], g.calls["judge-x"]}, []int{10, c.grades})
	}
}

const luckSize, luckCriteria = 60, 6

// luck makes up grades whose verdicts are all chance.
type luck struct{ *rand.Rand }

func (l luck) draw(chance float64) (grades [luckSize]evaluator.Grade) {
	for i := range grades {
		grades[i] = evaluator.Grade{Judge: "j", Verdicts: make([]evaluator.Verdict, luckCriteria)}
		for c := range luckCriteria {
			if l.Float64() < chance {
				grades[i].Verdicts[c].Credit, grades[i].Score = 1, grades[i].Score+1.0/luckCriteria
			}
		}
	}
	return grades
}

// winner returns grades that beat those of an equal prompt in a test.
func (l luck) winner() [luckSize]evaluator.Grade {
	for {
		a, b, gains := l.draw(0.7), l.draw(0.7), make([]float64, luckSize)
		for i := range gains {
			gains[i] = a[i].Score - b[i].Score
		}
		if e := stats.Mean(gains); e.P < stats.Alpha && e.Mean > 0 {
			return a
		} else if e.P < stats.Alpha {
			return b
		}
	}
}

// In the worst case the stored answers won a test against an equal prompt by luck alone, and all of their noise stays
// with them, as it does when no judge is involved.
func TestAnUnchangedSystemSeldomFailsItsCheck(t *testing.T) {
	examples := make([]*dataset.Example, luckSize)
	for i := range examples {
		examples[i] = &dataset.Example{ID: fmt.Sprint(i), Tags: []string{fmt.Sprint("theme:", i%3)}}
		for c := range luckCriteria {
			criterion := dataset.Criterion{Points: 1, Tags: []string{fmt.Sprint("axis:", c%3)}}
			examples[i].Rubric = append(examples[i].Rubric, criterion)
		}
	}
	guards, err := guard.Limits{Fall: new(0.0)}.For(nil, examples)
	same(t, "guards", []any{err, len(guards)}, []any{nil, 7})
	luck := luck{rand.New(rand.NewPCG(1, 2))}
	draw := luck.draw
	check := func(today, stored [luckSize]evaluator.Grade) RetestResult {
		g := layout{prompts: two, targets: one, judges: judged}.grid()
		g.kind, g.retests, g.guards, g.sample.Planned = KindCheck, []retested{{0, 1}}, guards, luckSize
		tally := newTally(g, new(looks))
		for i, example := range examples {
			g.clusters[example.ID] = example.ID
			tally.add(exampleResult{example: example, evaluations: [][]evaluator.Evaluation{
				{{Grades: today[i : i+1]}}, {{Grades: stored[i : i+1]}},
			}})
		}
		return tally.check(true).Tests[0]
	}
	var lucky, plain, seen int
	for range trials {
		stored := draw(0.7)
		unchanged := check(draw(0.7), stored)
		for counter, test := range map[*int]RetestResult{
			&plain: unchanged, &lucky: check(draw(0.7), luck.winner()), &seen: check(draw(0.7-unchanged.Detectable),
				stored),
		} {
			if test.Verdict == Failed {
				*counter++
			}
		}
	}
	t.Logf("of %d checks, %d fail unchanged, %d after a win by luck, and %d at the stated fall", trials, plain, lucky,
		seen)
	if max(plain, lucky) > trials/20 || seen < trials*7/10 {
		t.Fail()
	}
}

func TestWeightsOfStoredAnswersCount(t *testing.T) {
	var lines strings.Builder
	for i, weight := range []int{3, 1} {
		fmt.Fprintf(&lines, `{"prompt_id":"%d","prompt":"Hi %[1]d","rubrics":[{"criterion":"A","points":1}],
			"completion":"x","weight":%d,"grades":[{"judge":"j","score":%[1]d}]}`, i, weight)
	}
	stored := storedAt(t, nil, answersFile(t, "m.jsonl", lines.String()))
	same(t, "mean", newRig(t).must(Grade, Config{Stored: stored}, budget.Amount{}).Rows[0].Mean, 0.25)
}
