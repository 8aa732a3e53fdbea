package forecast

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
)

const tolerance = 1e-9

var approximately = cmpopts.EquateApprox(0, tolerance)

// workedExample has two true actions: a blood count on day 5 and a regimen of two drugs on day 7.
func workedExample(t *testing.T) *dataset.Example {
	return exampleOf(t, event("2024-03-15", Lab, "Complete blood count"),
		event("2024-03-17", Treatment, "Carboplatin and pemetrexed"))
}

// workedJudge rates each prediction against the two actions of workedExample.
func workedJudge() *script {
	ratings := map[string]string{
		"CBC":                      `{"actual": 1, "agreement": 4}`,
		"Pemetrexed + carboplatin": `{"actual": 2, "agreement": 4}`,
		"Carboplatin":              `{"actual": 2, "agreement": 2}`,
		"Chemotherapy":             `{"actual": 2, "agreement": 2}`,
		"Docetaxel":                `{"actual": 2, "agreement": 1}`,
	}
	return &script{reply: func(req llm.Request) llm.Message {
		_, predicted, _ := strings.Cut(req.Messages[0].Text, "<predicted>\n")
		var members []string
		for line := range strings.Lines(strings.TrimSuffix(predicted, "</predicted>")) {
			number, description, _ := strings.Cut(strings.TrimSpace(line), ". ")
			members = append(members, fmt.Sprintf("%q: [%s]", number, ratings[description]))
		}
		return llm.Message{Text: "{" + strings.Join(members, ",") + "}"}
	}}
}

func reply(actions ...string) string { return `{"actions": [` + strings.Join(actions, ",") + `]}` }

func guess(category Type, description string, day int) string {
	return fmt.Sprintf(`{"category": %q, "description": %q, "day": %d}`, category, description, day)
}

func grade(t *testing.T, judge *script, answer evaluator.Answer) evaluator.Grade {
	t.Helper()
	got, err := evaluator.Evaluator{Client: newClient(t), Task: newTask(t, InPrompt)}.
		Grade(t.Context(), evaluator.Judge{Model: judge.model("judge")}, workedExample(t), answer)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// A match earns agreement × (0.5 + 0.3 × overlap + 0.2 × timeliness),
// and the score is the credits over matched + missing + 0.5 × extra.
func TestWorkedScores(t *testing.T) {
	count, regimen := guess(Lab, "CBC", 5), guess(Treatment, "Pemetrexed + carboplatin", 7)
	everything := []string{count, regimen}
	for i := range 28 {
		everything = append(everything, guess(Imaging, fmt.Sprint("Scan of site ", i), 9))
	}
	for _, c := range []struct {
		name    string
		actions []string
		score   float64
		credits []float64
		lost    Loss
	}{
		// CBC spells out to the same keywords. (1 + 1) / 2.
		{"perfect", []string{count, regimen}, 1, []float64{1, 1}, Loss{}},
		// 0 / (2 missing).
		{"empty", nil, 0, []float64{0, 0}, Loss{Missing: 1}},
		// 1 / (1 matched + 1 missing).
		{"one of two", []string{count}, 0.5, []float64{1, 0}, Loss{Missing: 0.5}},
		// Agreement 2/4; overlap 2×1 / (1+2) = 2/3. Credit 0.5 × (0.5 + 0.2 + 0.2) = 0.45. (1 + 0.45) / 2.
		{
			"half a regimen", []string{count, guess(Treatment, "Carboplatin", 7)}, 0.725, []float64{1, 0.45},
			Loss{Incorrect: 0.275},
		},
		// Agreement 2/4; no keyword. Credit 0.5 × (0.5 + 0 + 0.2) = 0.35. (1 + 0.35) / 2.
		{
			"a drug class", []string{count, guess(Treatment, "Chemotherapy", 7)}, 0.675, []float64{1, 0.35},
			Loss{Incorrect: 0.325},
		},
		// Agreement 1/4. Credit 0.25 × 0.7 = 0.175. (1 + 0.175) / 2.
		{
			"the wrong drug", []string{count, guess(Treatment, "Docetaxel", 7)}, 0.5875, []float64{1, 0.175},
			Loss{Incorrect: 0.4125},
		},
		// 21 days late, so timeliness 0. Credit 0.8. (1 + 0.8) / 2.
		{
			"the right action at the wrong time", []string{count, guess(Treatment, "Pemetrexed + carboplatin", 28)},
			0.9, []float64{1, 0.8}, Loss{Incorrect: 0.1},
		},
		// 3 days early is on time. 8 days late: timeliness (14 − 8) / (14 − 3) = 6/11.
		// Credit 0.8 + 1.2/11 = 10/11. (1 + 10/11) / 2.
		{
			"a little late", []string{guess(Lab, "CBC", 2), guess(Treatment, "Pemetrexed + carboplatin", 15)},
			21.0 / 22, []float64{1, 10.0 / 11}, Loss{Incorrect: 1.0 / 22},
		},
		// 2 / (2 matched + 0.5 × 2 extra).
		{"plausible extras", []string{
			count, regimen, guess(Imaging, "MRI brain", 9), guess(Referral, "Palliative care", 9),
		}, 2.0 / 3, []float64{1, 1}, Loss{Extra: 1.0 / 3}},
		// The better of two predictions is matched, and the other is an extra. 2 / 2.5.
		{
			"two guesses at one action", []string{count, regimen, guess(Treatment, "Chemotherapy", 7)}, 0.8,
			[]float64{1, 1}, Loss{Extra: 0.2},
		},
		// 0.45 / (1 matched + 1 missing + 0.5 extra) = 0.18. Lost: 0.55, 1 and 0.5, each over 2.5.
		{
			"every kind of loss", []string{guess(Treatment, "Carboplatin", 7), guess(Imaging, "MRI brain", 9)}, 0.18,
			[]float64{0, 0.45}, Loss{0.22, 0.4, 0.2},
		},
		// 2 / (2 + 0.5 × 28), which is below even "one of two".
		{"everything", everything, 0.125, []float64{1, 1}, Loss{Extra: 0.875}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := grade(t, workedJudge(), evaluator.Answer{Text: reply(c.actions...)})
			want := append([]float64{c.score, c.lost.Incorrect, c.lost.Missing, c.lost.Extra}, c.credits...)
			figures := []float64{
				got.Score, got.Measures["loss:incorrect"], got.Measures["loss:missing"], got.Measures["loss:extra"],
				got.Verdicts[0].Credit, got.Verdicts[1].Credit,
			}
			if diff := cmp.Diff(want, figures, approximately); diff != "" {
				t.Errorf("score, three losses and two credits (-want +got):\n%s", diff)
			}
		})
	}
}

func TestLossFallsInTheCategoryOfItsAction(t *testing.T) {
	got := grade(t, workedJudge(), evaluator.Answer{Text: reply(guess(Procedure, "Carboplatin", 7),
		guess("ritual", "Prayer", 9))})
	lost := map[string]float64{}
	for name, value := range got.Measures {
		if strings.Count(name, ":") == 2 && value != 0 {
			lost[name] = value
		}
	}
	want := map[string]float64{"loss:incorrect:treatment": 0.22, "loss:missing:lab": 0.4, "loss:extra:other": 0.2}
	if diff := cmp.Diff(want, lost, approximately); diff != "" {
		t.Error(diff)
	}
}

// problem is a forecast and a judge's ratings of it.
type problem struct {
	weights          Weights
	truth, predicted []action
	agreement        [][]float64
}

var anyAction = rapid.Custom(func(t *rapid.T) action {
	return action{
		rapid.SampledFrom(categories).Draw(t, "category"),
		rapid.SampledFrom([]string{
			"CT chest", "CT pelvis", "carboplatin", "carboplatin pemetrexed", "biopsy",
		}).Draw(t, "description"),
		float64(rapid.IntRange(noDay, 30).Draw(t, "day")),
	}
})

func drawProblem(t *rapid.T) problem {
	p := problem{
		weights: Defaults().Weights, truth: rapid.SliceOfN(anyAction, 1, 5).Draw(t, "truth"),
		predicted: rapid.SliceOfN(anyAction, 0, 5).Draw(t, "predicted"),
	}
	penalty := rapid.SampledFrom([]float64{0.1, 0.5, 1, 3})
	p.weights.Missing, p.weights.Extra = penalty.Draw(t, "missing"), penalty.Draw(t, "extra")
	for range p.truth {
		p.agreement = append(p.agreement, rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0, 0.25, 0.5, 0.75, 1}),
			len(p.predicted), len(p.predicted)).Draw(t, "ratings"))
	}
	return p
}

func (p problem) score() float64 { return p.weights.score(p.truth, p.predicted, p.agreement).score }

func (p problem) with(guess action, agreement func(truth int) float64) problem {
	p.predicted, p.agreement = append(slices.Clone(p.predicted), guess), slices.Clone(p.agreement)
	for i := range p.agreement {
		p.agreement[i] = append(slices.Clone(p.agreement[i]), agreement(i))
	}
	return p
}

func unsupported(int) float64 { return 0 }

// bestByTrial tries every one-to-one matching.
func (p problem) bestByTrial(i int, taken []int, earned float64) float64 {
	if i == len(p.truth) {
		n := float64(len(taken))
		return earned / (n + p.weights.Missing*(float64(len(p.truth))-n) +
			p.weights.Extra*(float64(len(p.predicted))-n))
	}
	best := p.bestByTrial(i+1, taken, earned)
	for j, guess := range p.predicted {
		if credit := p.weights.credit(p.truth[i], guess, p.agreement[i][j]); credit > 0 && !slices.Contains(taken, j) {
			best = max(best, p.bestByTrial(i+1, append(taken, j), earned+credit))
		}
	}
	return best
}

func TestMatchingIsTheBestOneToOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		if got, want := p.score(), p.bestByTrial(0, nil, 0); math.Abs(got-want) > tolerance {
			t.Fatalf("score %v, but the best matching gives %v", got, want)
		}
	})
}

func TestAnUnsupportedExtraNeverRaisesTheScore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		before, after := p.score(), p.with(anyAction.Draw(t, "one more"), unsupported).score()
		if after > before || before > 0 && after == before {
			t.Fatalf("an extra took the score from %v to %v", before, after)
		}
	})
}

func TestOrderDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		order := make([]int, len(p.predicted))
		for j := range order {
			order[j] = j
		}
		shuffled := problem{p.weights, p.truth, nil, make([][]float64, len(p.truth))}
		for _, j := range rapid.Permutation(order).Draw(t, "order") {
			shuffled = shuffled.with(p.predicted[j], func(i int) float64 { return p.agreement[i][j] })
		}
		if a, b := p.score(), shuffled.score(); math.Abs(a-b) > tolerance {
			t.Fatalf("%v in one order and %v in another", a, b)
		}
	})

	// Nor can it sway the judge, who is sent the same request.
	actions := []string{guess(Lab, "CBC", 5), guess(Treatment, "Carboplatin", 7), guess(Treatment, "Chemotherapy", 9)}
	first, second := workedJudge(), workedJudge()
	grade(t, first, evaluator.Answer{Text: reply(actions...)})
	slices.Reverse(actions)
	grade(t, second, evaluator.Answer{Text: reply(actions...)})
	if diff := cmp.Diff(first.seen(), second.seen()); diff != "" {
		t.Error(diff)
	}
}

// The focused answer knows only half of the truth. The list has all of it, among five times as many guesses.
func TestListingEverythingLosesToAFocusedAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		truth := rapid.SliceOfN(anyAction, 1, 8).Draw(t, "truth")
		focused := problem{Defaults().Weights, truth, nil, make([][]float64, len(truth))}
		everything := focused
		for k := range truth {
			truth[k].Day = max(truth[k].Day, 1)
			exactly := func(i int) float64 { return map[bool]float64{true: 1}[i == k] }
			if everything = everything.with(truth[k], exactly); k%2 == 0 {
				focused = focused.with(truth[k], exactly)
			}
			for range 4 {
				everything = everything.with(anyAction.Draw(t, "guess"), func(int) float64 {
					return rapid.SampledFrom([]float64{0, 0.25, 0.5}).Draw(t, "agreement")
				})
			}
		}
		if everything.score() >= focused.score() {
			t.Fatalf("everything scores %v, and the focused answer %v", everything.score(), focused.score())
		}
	})
}

func TestLossesAddUpToTheWholeLoss(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		result := p.weights.score(p.truth, p.predicted, p.agreement)
		sums := map[int]float64{}
		for name, lost := range p.weights.losses(result, p.truth, p.predicted) {
			if sums[strings.Count(name, ":")] += lost; lost < -tolerance {
				t.Fatalf("%s is %v", name, lost)
			}
		}
		if !cmp.Equal(map[int]float64{1: 1 - result.score, 2: 1 - result.score}, sums, approximately) {
			t.Fatalf("the score is %v, and the losses by kind and by category are %v", result.score, sums)
		}
	})
}

func TestKeywordOverlap(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want float64
	}{
		{"Cisplatin 50 MG Injection", "Start cisplatin 75mg/m2 IV", 1},
		{"Computed tomography of chest (procedure)", "Chest CT scan", 1},
		{"FOLFOX", "5-FU, leucovorin and oxaliplatin", 1},
		{"FOLFOX", "FOLFIRI", 2.0 / 3},
		{"PFTs", "Pulmonary function tests", 1},
		{"HbA1c", "hba1c", 1},
		{"Carboplatin", "carboplatin cisplatin oxaliplatin", 0.5}, // stuffing a description does not pay
		{"Osimertinib", "EGFR inhibitor", 0},
	} {
		if got := overlap(keywords(c.a), keywords(c.b)); math.Abs(got-c.want) > tolerance {
			t.Errorf("%q %v and %q %v overlap by %v, want %v", c.a, keywords(c.a), c.b, keywords(c.b), got, c.want)
		}
	}
}
