package directives

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"hone/llm"
	"hone/mutate"
	"hone/search/internal/step"
)

// Failed criteria are kept for the writer, by example. Those that a directive should have prevented go to
// its sharpening, and all others to reflection.

// failedCase is a training example with the criteria that its answers failed.
type failedCase struct {
	Example int    `json:"example"`
	Answer  string `json:"answer"` // an excerpt of the one that lost most on them
	Misses  []miss `json:"misses"`
	Remark  string `json:"remark,omitempty"`
}

// miss is a criterion that Failed of so many Answers did badly on.
type miss struct {
	Criterion int `json:"criterion"`
	Failed    int `json:"failed"`
	Answers   int `json:"answers"`
}

// shortfall is what is known of the failures on the criteria that are linked to one directive.
type shortfall struct {
	// Cases are the latest in which the directive was in the prompt, and Lost is the score that all such have lost.
	Cases []failedCase `json:"cases"`
	Lost  float64      `json:"lost"`
	// Criteria are the first that failed under any prompt, and Failure is the writer's name for what it mends.
	Criteria []step.Case `json:"criteria"`
	Failure  string      `json:"failure"`
}

func (e *editor) shortfall(j int) *shortfall {
	e.Shortfalls = append(e.Shortfalls, make([]shortfall, max(0, j+1-len(e.Shortfalls)))...)
	return &e.Shortfalls[j]
}

// noteFailures keeps a trial's failures.
func (a *algorithm) noteFailures(example int, answers []answer) {
	answers = slices.DeleteFunc(slices.Clone(answers), func(answer answer) bool { return !answer.Graded() })
	e, r := &a.Editor, a.rubrics()
	var unexplained []int
	linked := make([][]int, len(a.Pool.Directives))
	for i := range r.weights[example] {
		if !slices.ContainsFunc(answers, func(answer answer) bool { return a.loss(example, i, answer) > 0 }) {
			continue
		}
		j := a.Links.of(r, example, i)
		if j != mutate.Unlinked {
			e.shortfall(j).noteCriterion(step.Case{Example: example, Criterion: i})
		}
		if j != mutate.Unlinked && a.mayReword(j) {
			linked[j] = append(linked[j], i)
		} else if !a.awaitsReflection(example, i) {
			unexplained = append(unexplained, i)
		}
	}

	for j, criteria := range linked {
		if criteria == nil {
			continue
		}
		under := slices.DeleteFunc(slices.Clone(answers), func(answer answer) bool { return !answer.choice.Has(j) })
		if c, lost := a.newCase(example, criteria, under); len(c.Misses) > 0 {
			s := e.shortfall(j)
			s.Cases, s.Lost = keepLatest(s.Cases, c, casesSharpened), s.Lost+lost
		}
	}
	c, _ := a.newCase(example, unexplained, answers)
	if len(answers) > 0 {
		worst := slices.MinFunc(answers, func(x, y answer) int { return cmp.Compare(x.Value, y.Value) })
		c.Remark, c.Answer = worst.Remark, cmp.Or(c.Answer, worst.Answer)
	}
	if c.size() > 0 {
		e.Failures = keepLatest(e.Failures, c, casesKept)
	}
}

// loss is the score that an answer lost by failing a criterion, or 0.
func (a *algorithm) loss(example, criterion int, answer answer) float64 {
	weight := a.rubrics().weights[example][criterion]
	if criterion >= len(answer.Credit) || (answer.Credit[criterion] > 0.5) == (weight > 0) {
		return 0
	}
	return math.Abs(weight)
}

// newCase returns the costliest of the criteria that these answers failed, and the mean score lost on all.
func (a *algorithm) newCase(example int, criteria []int, answers []answer) (c failedCase, lost float64) {
	c.Example = example
	byAnswer, byCriterion := make([]float64, len(answers)), map[int]float64{}
	for _, i := range criteria {
		m := miss{Criterion: i, Answers: len(answers)}
		for k, answer := range answers {
			if loss := a.loss(example, i, answer); loss > 0 {
				m.Failed++
				byAnswer[k], byCriterion[i], lost = byAnswer[k]+loss, byCriterion[i]+loss, lost+loss
			}
		}
		if m.Failed > 0 {
			c.Misses = append(c.Misses, m)
		}
	}
	if c.Misses == nil {
		return c, 0
	}
	slices.SortStableFunc(c.Misses, func(x, y miss) int {
		return cmp.Compare(byCriterion[y.Criterion], byCriterion[x.Criterion])
	})
	c.Misses = c.Misses[:min(len(c.Misses), missesPerCase)]
	c.Answer = answers[slices.Index(byAnswer, slices.Max(byAnswer))].Answer
	return c, lost / float64(len(answers))
}

// awaitsReflection reports whether another example has put this very criterion in line to be shown.
func (a *algorithm) awaitsReflection(example, criterion int) bool {
	sharedAs := a.rubrics().sharedAs
	shared := sharedAs[example][criterion]
	return shared >= 0 && slices.ContainsFunc(a.Editor.Failures, func(c failedCase) bool {
		return c.Example != example &&
			slices.ContainsFunc(c.Misses, func(m miss) bool { return sharedAs[c.Example][m.Criterion] == shared })
	})
}

// keepLatest adds a case in place of any of the same example, and keeps at most n.
func keepLatest(cases []failedCase, c failedCase, n int) []failedCase {
	cases = slices.DeleteFunc(cases, func(old failedCase) bool { return old.Example == c.Example })
	return append(cases[max(0, len(cases)+1-n):], c)
}

func (s *shortfall) noteCriterion(c step.Case) {
	if len(s.Criteria) < criteriaReported && !slices.Contains(s.Criteria, c) {
		s.Criteria = append(s.Criteria, c)
	}
}

// size counts a case's failures.
func (c failedCase) size() int { return len(c.Misses) + min(1, len(c.Remark)) }

func sizeOf(cases []failedCase) (failures int) {
	for _, c := range cases {
		failures += c.size()
	}
	return failures
}

// show returns cases as the writer sees them. It is not shown the conversation or the answer of an example
// that holds more than those, such as a patient's record, which is for the target alone.
func (a *algorithm) show(cases []failedCase) (shown []mutate.Case) {
	r, training := a.rubrics(), a.search.Training
	for _, c := range cases {
		var view mutate.Case
		example := training[c.Example]
		if example.Case == nil {
			view.Conversation = mutate.Excerpt(transcript(example.Conversation), conversationLength)
			view.Answer = c.Answer
		}
		for _, m := range c.Misses {
			criterion := example.Rubric[m.Criterion]
			failure := mutate.Failure{
				Text: mutate.Excerpt(criterion.Text, failureLength), Points: criterion.Points,
				Failed: m.Failed, Answers: m.Answers,
			}
			if shared := r.sharedAs[c.Example][m.Criterion]; shared >= 0 {
				failure.Share = r.sharedUse[shared]
			}
			view.Failures = append(view.Failures, failure)
		}
		if c.Remark != "" {
			view.Failures = append(view.Failures, mutate.Failure{Text: c.Remark})
		}
		shown = append(shown, view)
	}
	return shown
}

func transcript(conversation []llm.Message) string {
	var turns []string
	for _, message := range conversation {
		turns = append(turns, message.Role+": "+message.Text)
	}
	return strings.Join(turns, "\n")
}
