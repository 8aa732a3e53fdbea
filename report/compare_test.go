package report

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/stats"
	"hone/llm"
	"hone/run"
	"hone/strategies"
)

// ranking returns a result in which prompts rank in the order given.
func ranking(prompts ...string) *strategies.Result {
	r := &strategies.Result{
		Kind: strategies.KindCompare, Stopped: run.Done,
		Targets: []string{"model"}, Judges: []string{"judge"}, Sample: strategies.Sample{IDs: []string{"one"}},
	}
	for i, prompt := range prompts {
		output := strategies.Output{Prompt: prompt, Target: "model"}
		r.Outputs = append(r.Outputs, output)
		r.Rows = append(r.Rows,
			strategies.Row{Output: output, Judge: "judge", N: 50, Coverage: 1, Rank: i + 1, Mean: 0.5 - float64(i)/100})
	}
	return r
}

func TestAComparisonNamesAWinnerOnlyOnEvidence(t *testing.T) {
	for _, test := range []struct{ overB, overC, want string }{
		{stats.Better, stats.Better, "a scores highest It beats b and c by more than chance"},
		{stats.NoEvidence, stats.Better, "but no clear lead There is no evidence that it beats b. It does beat c."},
		{stats.Better, stats.Withheld, "but no clear lead There is no evidence that it beats c."},
	} {
		text := pageText(t, published(t, compareRun, func(r *strategies.Result) {
			*r = *ranking("a", "b", "c")
			for i, verdict := range []string{test.overB, test.overC} {
				r.Differences = append(r.Differences,
					strategies.Difference{
						Judge: "judge", A: r.Rows[0].Entrant, B: r.Rows[i+1].Entrant, Verdict: verdict,
					})
			}
		}))
		says(t, opening(text), test.want)
	}
}

func TestAComparisonNamesTheBestPromptForEachModel(t *testing.T) {
	inBoth(t, published(t, compareRun, func(r *strategies.Result) {
		*r = *ranking("a", "b", "b", "a")
		r.Targets = append(r.Targets, "other")
		for _, i := range []int{2, 3} {
			r.Outputs[i].Target, r.Rows[i].Target = "other", "other"
		}
		for i, verdict := range map[int]string{0: stats.Better, 2: stats.NoEvidence} {
			r.Differences = append(r.Differences, strategies.Difference{
				Judge: "judge", A: r.Rows[i].Entrant, B: r.Rows[i+1].Entrant, Verdict: verdict,
				Mean: 0.01,
			})
		}
	}), func(t *testing.T, text string) {
		says(t, opening(text), "Of these, use a on model.", "by score: a on model and b on other.",
			"model a 50.0 b +1.0 clear lead", "other b 48.0 a +1.0 no clear lead")
	})
}

func TestAComparisonSaysWhatItsVerdictHides(t *testing.T) {
	inBoth(t, published(t, compareRun, func(r *strategies.Result) {
		*r = *ranking("a", "b", "c", "d")
		lead := func(over int, mean float64) strategies.Difference {
			return strategies.Difference{
				Judge: "judge", A: r.Rows[0].Entrant, B: r.Rows[over].Entrant, Verdict: stats.Better, Confidence: 0.995,
				Mean: mean, Low: mean - 0.01, High: mean + 0.01,
			}
		}
		b, c, d := lead(1, 0.02), lead(2, 0.31), lead(3, 0.01)
		b.Characters, b.AnswerUSD = strategies.Sides{A: 3000, B: 1200}, strategies.Sides{A: 0.004, B: 0.002}
		b.LengthAdjusted = &stats.Estimate{Mean: -0.08}
		b.Weakest = &strategies.TagDifference{Tag: "theme:hedging"}
		c.Weakest = &strategies.TagDifference{
			Tag: "axis:safety", N: 4, Mean: -1, TooFew: true,
		}
		d.Verdict, d.Withheld = stats.Withheld, "its answers were cut off"
		r.Differences, r.Look = []strategies.Difference{b, c, d}, 2
		r.Outputs[3].CutOff, r.Outputs[3].Unanswered = 200, 7
		r.Outputs[3].UnansweredByCause = map[llm.Cause]int{llm.CauseOutage: 7}
		r.Outputs[2].Refusals, r.Outputs[2].RefusalCategories = 2, map[string]int{"bio": 2}
		r.Rows[1].UngradedByCause = map[llm.Cause]int{llm.CauseUnusable: 5}
		r.Changed = []evaluator.ServedModel{{Role: llm.Judge, Name: "judge", Served: []string{"v1", "v2"}}}
	}), func(t *testing.T, text string) {
		says(t, opening(text), "Smallest lead +2.0 over b", "99.5% interval +1.0 to +3.0",
			"-100.0 on the axis safety, against c", "too few to tell, 4 pairs", "1,200 → 3,000 characters",
			"$0.0020 → $0.0040", "Length-adjusted lead -8.0", "d 200", "provider outage: 7", "bio: 2",
			"unusable reply: 5", "No verdict on a against d: its answers were cut off.", "needs p<0.005",
			"The judge judge replied as v1 and as v2.")
	})
}

func TestAJudgesShiftHasTheSignOfTheResult(t *testing.T) {
	inBoth(t, published(t, compareRun, func(r *strategies.Result) {
		*r = *ranking("a")
		r.Agreements = []strategies.Agreement{
			{A: "kind", B: "harsh", Shift: stats.Estimate{N: 50, Mean: 0.123, Low: 0.101, High: 0.145}},
		}
	}), func(t *testing.T, text string) {
		says(t, text, "First Second", "kind harsh", "+12.3", "+10.1", "+14.5")
		omits(t, text, "-12.3")
	})
}

func TestAComparisonListsEveryTagOfItsRankedRows(t *testing.T) {
	inBoth(t, published(t, compareRun, func(r *strategies.Result) {
		*r = *ranking("a", "b")
		r.Rows[0].Tags = []strategies.TagScore{{Tag: "axis:safety", N: 3, Mean: 0.111}}
		r.Rows[1].Tags = []strategies.TagScore{{Tag: "axis:safety", N: 3, Mean: 0.999}}
		r.Rows[1].Rank, r.Rows[1].Withheld = 0, "it rests on other examples"
	}), func(t *testing.T, text string) {
		says(t, text, "safety", "too few to tell", "11.1")
		omits(t, text, "99.9")
	})
}

func TestAWithheldRankingGivesItsReason(t *testing.T) {
	text := pageText(t, published(t, compareRun, func(r *strategies.Result) {
		*r = *ranking("a")
		r.Rows[0].Rank, r.Rows[0].Withheld = 0, "most of its scores are missing"
	}))
	says(t, opening(text), "The ranking is withheld", "most of its scores are missing")
	omits(t, opening(text), "50.0")
}

// largeRun writes a comparison of full-size answers, in which example i changes by i/examples, up and down in turn.
func largeRun(t testing.TB, dir string, examples int, prompts ...string) {
	t.Helper()
	r, err := run.Open(dir, run.Options{NoCalls: true})
	if err != nil {
		t.Fatal(err)
	}
	result, all := ranking(prompts...), make([]*dataset.Example, examples)
	result.Provenance = evaluator.Provenance{
		Task: evaluator.Rubric{}.Name(), Judges: []evaluator.Judge{{Model: &llm.Model{Name: "judge"}}},
	}
	verdicts, rubric := make([]evaluator.Verdict, 11), make([]dataset.Criterion, 11)
	for i := range rubric {
		verdicts[i] = evaluator.Verdict{Credit: float64(i % 2), Explanation: strings.Repeat("A reason. ", 25)}
		rubric[i] = dataset.Criterion{Text: strings.Repeat("A criterion. ", 15), Points: 5}
	}
	for i := range all {
		all[i] = &dataset.Example{
			ID: fmt.Sprint("example-", i), Rubric: rubric,
			Conversation: []llm.Message{{Role: llm.User, Text: strings.Repeat("A question. ", 60)}},
		}
		result.Sample.IDs = append(result.Sample.IDs, all[i].ID)
	}
	text := strings.Repeat("An answer. ", 200)
	err = evaluator.WriteEvaluations(r, all, func(yield func(evaluator.Evaluation) bool) {
		for i, example := range all {
			for _, prompt := range prompts {
				grade := evaluator.Grade{Judge: "judge", Verdicts: verdicts}
				if prompt == prompts[0] {
					grade.Score = float64(i) / float64(examples) * float64(1-i%2*2)
				} else if i == examples-1 {
					grade.Missing = "the judge failed"
				}
				answer := evaluator.Answer{ExampleID: example.ID, Prompt: prompt, Target: "model", Text: text}
				if !yield(evaluator.Evaluation{Answer: answer, Grades: []evaluator.Grade{grade}}) {
					return
				}
			}
		}
	})
	if err := errors.Join(err, r.Publish(result), r.Close()); err != nil {
		t.Fatal(err)
	}
}

func changesIn(page string) (changes []float64) {
	for _, match := range regexp.MustCompile(`data-change="(.*?)"`).FindAllStringSubmatch(page, -1) {
		change, _ := strconv.ParseFloat(match[1], 64)
		changes = append(changes, change)
	}
	return changes
}

func TestTheBrowserKeepsTheLargestRegressionsAndThenGains(t *testing.T) {
	const examples, regressions, gains = 800, 300, 50
	dir := t.TempDir()
	largeRun(t, dir, examples, "new", "old")
	page := readFile(t, written(t)(savePrivate(dir)))
	says(t, textOf(page), "old → new", "350 of 800 conversations: 300 of 399 regressions, then 50 of 399 gains",
		"Verdicts of the judge, judge", "old: not met", "new: not met")
	changes := changesIn(page)
	if len(changes) != regressions+gains {
		t.Fatalf("%d conversations are shown", len(changes))
	}
	// The last example has no score under "old", which must not pass for a change.
	for i, change := range changes {
		want := -float64(examples-3-2*i) / examples
		if i >= regressions {
			want = float64(examples-2-2*(i-regressions)) / examples
		}
		if math.Abs(change-want) > 1e-9 {
			t.Fatalf("conversation %d changed by %v, want %v", i, change, want)
		}
	}
	first := changesIn(readFile(t, written(t)(savePrivate(dir, "new", "old"))))[0]
	if first != -float64(examples-2)/examples {
		t.Errorf("with the pair reversed, the worst regression is %v", first)
	}
}

// hundredThousandAnswers writes 10 prompts' answers to 10,000 examples, about 550 MB.
func hundredThousandAnswers(t testing.TB) string {
	dir := t.TempDir()
	largeRun(t, dir, 10_000, strings.Split("abcdefghij", "")...)
	return dir
}

func BenchmarkWrite100kAnswers(b *testing.B) {
	dir := hundredThousandAnswers(b)
	b.Run("shared", func(b *testing.B) {
		for b.Loop() {
			written(b)(save(dir))
		}
	})
	b.Run("examples", func(b *testing.B) {
		for b.Loop() {
			written(b)(savePrivate(dir))
		}
	})
}

func TestAnswersMadeElsewhereClaimNoSampling(t *testing.T) {
	text := pageText(t,
		published(t, gradeRun, func(r *strategies.Result) { r.Provenance.Targets = []*llm.Model{{Name: "theirs"}} }))
	says(t, text, "Target theirs")
	omits(t, text, "temperature")
}
