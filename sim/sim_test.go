package sim_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
	"hone/mutate"
	"hone/run"
	"hone/sim"
	"hone/strategies/prompts"
)

func newClient(t *testing.T) *llm.Client {
	t.Helper()
	r, err := run.Open(t.TempDir(), run.Options{Budget: budget.Amount{USD: 1000}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r.Client()
}

// trial is one way to answer and grade every example.
type trial struct {
	target, prompt string
	judge          evaluator.Judge
	answerRepeat   int
	gradeRepeat    int
}

func (tr trial) grade(t *testing.T, w *sim.World, client *llm.Client, examples []*dataset.Example) []evaluator.Grade {
	t.Helper()
	e, target := evaluator.Evaluator{Client: client}, w.Model(tr.target)
	grades := make([]evaluator.Grade, len(examples))
	var group errgroup.Group
	for i, example := range examples {
		group.Go(func() error {
			answer, err := e.Answer(t.Context(), evaluator.Question{
				Example: example, Target: target, Prompt: tr.prompt, Repeat: tr.answerRepeat,
			})
			if err == nil {
				answer.Repeat = tr.gradeRepeat
				grades[i], err = e.Grade(t.Context(), tr.judge, example, answer)
			}
			if grades[i].Missing != "" {
				t.Errorf("%s: %s", example.ID, grades[i].Missing)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	return grades
}

func scores(grades []evaluator.Grade) []float64 {
	all := make([]float64, len(grades))
	for i, g := range grades {
		all[i] = g.Score
	}
	return all
}

// disagreement returns the share of verdicts that differ, and the differences in score.
func disagreement(a, b []evaluator.Grade) (changed float64, differences []float64) {
	verdicts := 0.0
	for i := range a {
		differences = append(differences, a[i].Score-b[i].Score)
		for j, v := range a[i].Verdicts {
			if verdicts++; v.Met() != b[i].Verdicts[j].Met() {
				changed++
			}
		}
	}
	return changed / verdicts, differences
}

func within(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if !(got >= low && got <= high) {
		t.Errorf("%s is %.3f, want %.3f to %.3f", what, got, low, high)
	}
}

func meanIs(t *testing.T, what string, values []float64, want float64) {
	t.Helper()
	mean, sd := stat.MeanStdDev(values, nil)
	margin := 3.5 * sd / math.Sqrt(float64(len(values)))
	within(t, what, mean, want-margin, want+margin)
}

func TestScoresHaveTheKnownMeanAndRealisticNoise(t *testing.T) {
	w, client := sim.New(1), newClient(t)
	examples, plain := w.Examples(800), prompts.Builtin()[0].Text
	good := prompts.Builtin()[3].Text +
		" Warn against common mistakes. Explain which tests are likely. Note the risk factors that matter."
	judge := evaluator.Judge{Model: w.Model("judge"), Grading: evaluator.ByRubric}
	first := trial{"a", plain, judge, 0, 0}.grade(t, w, client, examples)
	meanIs(t, "the mean score", scores(first), w.Judged("a", "judge", plain))
	within(t, "the SD of scores", stat.StdDev(scores(first), nil), 0.27, 0.36)

	changed, differences := disagreement(first, trial{"a", plain, judge, 0, 1}.grade(t, w, client, examples))
	within(t, "the share of verdicts that change on regrading", changed, 0.04, 0.09)
	within(t, "the SD of the difference on regrading", stat.StdDev(differences, nil), 0.09, 0.16)

	changed, differences = disagreement(first, trial{"a", plain, judge, 1, 1}.grade(t, w, client, examples))
	within(t, "the share of verdicts that change with a new answer", changed, 0.10, 0.17)
	within(t, "the SD of the difference with a new answer", stat.StdDev(differences, nil), 0.19, 0.25)

	_, differences = disagreement(trial{"a", good, judge, 0, 0}.grade(t, w, client, examples), first)
	meanIs(t, "the gain", differences, w.Judged("a", "judge", good)-w.Judged("a", "judge", plain))
	within(t, "the SD of the difference with another prompt", stat.StdDev(differences, nil), 0.20, 0.35)
}

func TestAPartialJudgeFavoursOneTarget(t *testing.T) {
	w, client := sim.New(2).Favouring("partial", "a"), newClient(t)
	examples := w.Examples(300)
	for target, want := range map[string][2]float64{"a": {0.05, 0.15}, "b": {-0.04, 0.04}} {
		graded := func(judge string) []evaluator.Grade {
			byRubric := evaluator.Judge{Model: w.Model(judge), Grading: evaluator.ByRubric}
			return trial{target: target, judge: byRubric}.grade(t, w, client, examples)
		}
		_, differences := disagreement(graded("partial"), graded("fair"))
		within(t, "the favour shown to "+target, stat.Mean(differences, nil), want[0], want[1])
		favour := w.Judged(target, "partial", "") - w.Judged(target, "fair", "")
		meanIs(t, "the favour shown to "+target, differences, favour)
	}
}

func TestGradingByCriterionAgreesAndCostsAsEstimated(t *testing.T) {
	w, client := sim.New(1), newClient(t)
	examples := w.Examples(100)
	judge := evaluator.Judge{Model: w.Model("judge"), Confidence: true}
	byCriterion := trial{target: "a", judge: judge}.grade(t, w, client, examples)
	atOnce := evaluator.Judge{Model: judge.Model, Grading: evaluator.ByRubric}
	byRubric := trial{target: "a", judge: atOnce}.grade(t, w, client, examples)
	changed, _ := disagreement(byCriterion, byRubric)
	within(t, "the share of verdicts that differ", changed, 0.03, 0.10)

	var billed, estimated float64
	for i, grade := range byCriterion {
		question := evaluator.Question{Example: examples[i], Target: w.Model("a")}
		_, estimate := evaluator.Rubric{}.Estimate(question, judge)
		billed, estimated = billed+grade.Cost.USD, estimated+estimate.USD
		for _, v := range grade.Verdicts {
			if v.Confidence == nil || (*v.Confidence > 0.5) != v.Met() || v.Explanation == "" {
				t.Fatalf("got %+v", v)
			}
		}
	}
	within(t, "the bill over its estimate", billed/estimated, 0.85, 1.15)
}

func TestAReplyDependsOnlyOnSeedNameAndRequest(t *testing.T) {
	request := llm.Request{Role: llm.Target, Messages: sim.New(1).Examples(1)[0].Conversation}
	reply := func(seed uint64, name string, repeat int) string {
		request.Repeat = repeat
		got, err := sim.New(seed).Model(name).Provider.Complete(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		return got.Message.Text
	}
	first := reply(1, "a", 0)
	if again := reply(1, "a", 0); again != first || !strings.Contains(first, "simulated") {
		t.Errorf("got %q, then %q", first, again)
	}
	if slices.Contains([]string{reply(2, "a", 0), reply(1, "b", 0), reply(1, "a", 1)}, first) {
		t.Error("another seed, model or repeat gave the same reply")
	}
}

func newWriter(t *testing.T, w *sim.World, examples []*dataset.Example) mutate.Writer {
	t.Helper()
	return mutate.Writer{
		Client: newClient(t), Model: w.Model("writer"), Filter: mutate.NewFilter(examples, nil), MaxWords: 150,
	}
}

func TestTheWriterIsUsefulButMessy(t *testing.T) {
	w := sim.New(1)
	examples := w.Examples(300)
	writer := newWriter(t, w, examples)
	outcomes := map[string]int{}
	for _, example := range examples[:100] {
		failed := make([]mutate.Case, 1)
		for _, c := range example.Rubric {
			failed[0].Failures = append(failed[0].Failures, mutate.Failure{Text: c.Text, Points: c.Points})
		}
		children, err := writer.Reflect(t.Context(), "Name the red flags.", nil, failed)
		if err != nil {
			t.Fatal(err)
		}
		for _, child := range children {
			switch gain := w.Truth("a", child.Text) - w.Truth("a", ""); {
			case child.Rejected != "":
				outcomes[string(child.Rejected)]++
			case gain > 0:
				outcomes["helps"]++
			case gain < 0:
				outcomes["harms"]++
			}
		}
	}
	t.Log(outcomes)
	if outcomes["helps"] < 200 || outcomes["harms"] < 10 ||
		outcomes[string(mutate.Copied)] < 5 || outcomes[string(mutate.Commentary)] < 5 {
		t.Errorf("got %v", outcomes)
	}
}

func TestTheWriterEditsAsAsked(t *testing.T) {
	const causes = "Go through the possible causes, from the common to the serious."
	const ask = "Ask for the missing facts that matter."
	w := sim.New(1)
	writer := newWriter(t, w, nil)
	texts := func(children []mutate.Child, _ []int, err error) (all []string) {
		if err != nil {
			t.Fatal(err)
		}
		for _, child := range children {
			all = append(all, child.Text)
		}
		return all
	}
	const wordy = "Whoever is asking, go through all of the possible causes for them, from the common to the serious."
	if got := texts(writer.Shorten(t.Context(), slices.Repeat([]string{wordy}, 8))); !slices.Contains(got, causes) {
		t.Errorf("shortened to %q", got)
	}
	fused, err := writer.Fuse(t.Context(), causes, ask)
	if err != nil || fused.Text != "Rank the likely causes, and ask clarifying questions." {
		t.Errorf("fused to %q, %v", fused, err)
	}
	reworded := strings.Join(texts(writer.Rephrase(t.Context(), []string{ask})), " ")
	if !strings.Contains(reworded, "advice") && !strings.Contains(reworded, "clarifying") {
		t.Errorf("rephrased to %q", reworded)
	}
	mother, father := prompts.Builtin()[1].Text, prompts.Builtin()[3].Text
	child, err := writer.Merge(t.Context(), mother, father)
	inherits := func(parent string) bool {
		return slices.ContainsFunc(strings.Split(parent, "\n"), func(line string) bool {
			return strings.Contains(child.Text, line)
		})
	}
	if err != nil || !inherits(mother) || !inherits(father) || strings.Count(child.Text, "You are") != 1 {
		t.Errorf("merged to %+v, %v", child, err)
	}
}

func TestLinksAreOftenWrong(t *testing.T) {
	writer := newWriter(t, sim.New(1), nil)
	const n = 200
	links, err := writer.Link(t.Context(), []string{"Be brief.", "Say what to avoid.", "Show empathy."},
		slices.Repeat([]string{"Advises against salt.", "States that salt is salty."}, n))
	if err != nil {
		t.Fatal(err)
	}
	var right, spurious float64
	for pair := range slices.Chunk(links, 2) {
		if pair[0] == 1 {
			right++
		}
		if pair[1] != mutate.Unlinked {
			spurious++
		}
	}
	within(t, "the share of right links", right/n, 0.6, 0.85)
	within(t, "the share of spurious links", spurious/n, 0.15, 0.35)
}

func BenchmarkAnswer(b *testing.B) {
	w := sim.New(1)
	target := w.Model("a").Provider
	request := llm.Request{Role: llm.Target, System: prompts.Builtin()[3].Text, Messages: w.Examples(1)[0].Conversation}
	for b.Loop() {
		request.Repeat++
		if _, err := target.Complete(b.Context(), request); err != nil {
			b.Fatal(err)
		}
	}
}
