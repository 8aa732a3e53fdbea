package directives

import (
	"fmt"
	"slices"
	"testing"

	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

const (
	askAge   = "Ask how old the person is whenever that would change your advice."
	noAsking = "Answer at once, without any questions."
	listAll  = "List every possible cause."
)

// withDirectives returns an algorithm whose pool holds a user's one sentence and then these directives.
// The first criterion of every example is linked to the first of them.
func withDirectives(texts ...string) *algorithm {
	problem := &step.Problem{
		Task: evaluator.Rubric{}, Seeds: []step.Seed{{Name: "mine", Text: "Keep it short.", Users: true}},
		MaxWords: 200,
	}
	for i := range 4 {
		problem.Training = append(problem.Training, &dataset.Example{
			ID: fmt.Sprint(i), Conversation: []llm.Message{{Role: llm.User, Text: "I feel faint."}},
			Rubric: []dataset.Criterion{{Text: "Asks for the age.", Points: 5}, {Text: "Names a drug.", Points: -3}},
		})
	}
	a := New(step.NewSearch(problem, 1, 1)).(*algorithm)
	a.open()
	for _, text := range texts {
		a.Pool.add(text, string(reflection))
	}
	for i := range a.Links.Own {
		a.Links.Own[i] = []int8{1, mutate.Unlinked}
	}
	return a
}

func TestFailuresGoToTheirDirectiveOrToReflection(t *testing.T) {
	a := withDirectives(askAge)
	for example := range 4 {
		a.noteFailures(example, []answer{
			{step.Score{Credit: []float64{0, 0}, Answer: "Lie down."}, effects.Choice{1, 1}},
			{step.Score{Credit: []float64{1, 0}, Answer: "How old are you?"}, effects.Choice{1, 1}},
			{step.Score{Credit: []float64{0, 1}, Answer: "Take a pill."}, effects.Choice{1, 0}},
		})
	}
	a.search.Training[3].Case = "a record"
	a.queueSharpening(effects.Choice{1, 1})
	a.queueSharpening(effects.Choice{1, 1})
	if len(a.Editor.Queue) != 1 {
		t.Fatalf("queued %+v", a.Editor.Queue)
	}
	sharpen, reflect := a.Editor.Queue[0], a.reflect()
	missed := []mutate.Failure{{Text: "Asks for the age.", Points: 5, Failed: 1, Answers: 2}}
	c := sharpen.Cases[0]
	if sharpen.Texts[0] != askAge || c.Answer != "Lie down." || !slices.Equal(c.Failures, missed) {
		t.Errorf("sharpens %+v", sharpen)
	}
	if c := sharpen.Cases[3]; c.Conversation != "" || c.Answer != "" || sharpen.Cases[0].Conversation == "" {
		t.Errorf("of an example with a record, it shows %+v", c)
	}
	made := []mutate.Failure{{Text: "Names a drug.", Points: -3, Failed: 1, Answers: 3}}
	if len(reflect.Cases) != 4 || !slices.Equal(reflect.Cases[0].Failures, made) ||
		reflect.Prompt != "Keep it short." || !slices.Equal(reflect.Texts, []string{askAge}) {
		t.Errorf("reflects on %+v", reflect)
	}

	a.tellEdit(sharpen, step.Outcome{Children: []mutate.Child{
		{Text: "Ask how old the person is, and whether it is a child."}, {Text: listAll, Failure: "stops at one cause"},
	}})
	if d := a.Pool.Directives; len(d) != 3 || len(d[1].Wordings) != 2 || a.Editor.shortfall(2).Failure == "" {
		t.Errorf("the pool is %+v", d)
	}
}

func TestADirectiveIsShortenedOnceFromItsOriginalAndKeepsItsWordings(t *testing.T) {
	a := withDirectives(askAge, listAll)
	a.Design.Chance = []float64{1, 1, 1}
	// It shares no word with its parent, and nearly all with another directive.
	reworded := step.Outcome{Children: []mutate.Child{{Text: "List every possible age."}}, Links: []int{0}}
	a.tellEdit(directiveEdit{Operator: rewording, Parents: []int{1}, Texts: []string{askAge}}, reworded)
	a.queueShortening()
	a.queueShortening()
	if d := a.Pool.Directives; len(d) != 3 || len(d[1].Wordings) != 2 {
		t.Errorf("the pool is %+v", d)
	}
	if queue := a.Editor.Queue; len(queue) != 1 || !slices.Equal(queue[0].Texts, []string{askAge}) {
		t.Errorf("queued %+v", queue)
	}
}

func TestOppositesNeverStandTogetherOrAgainstTheUsersText(t *testing.T) {
	a := withDirectives(askAge, noAsking, listAll)
	repeats, _ := a.nextRepeatCheck()
	check, due := a.nextRepeatCheck()
	a.tellRepeatCheck(repeats, slices.Repeat([]int{mutate.Unlinked}, 4))
	if !due || check.Base != "Keep it short." || !slices.Equal(check.Texts, []string{askAge, noAsking, listAll}) {
		t.Fatalf("asks %+v", check)
	}
	a.tellRepeatCheck(check, []int{mutate.Unlinked, 0, 2})
	space := a.currentSpace()
	if !space.Admits(effects.Choice{1, 0, 0, 0}, 1, 1) || space.Admits(effects.Choice{1, 0, 1, 0}, 1, 1) ||
		space.Admits(effects.Choice{1, 1, 0, 0}, 2, 1) || space.Admits(effects.Choice{1, 0, 0, 0}, 3, 1) {
		t.Errorf("the space is %+v", space)
	}
	if _, due := a.nextRepeatCheck(); due {
		t.Error("a pool that has not grown is checked again")
	}
}

func TestARepeatThatWasMissedInThePoolIsFoundAmongTheContenders(t *testing.T) {
	a := withDirectives(askAge, listAll, "Find out their age.")
	for check, due := a.nextRepeatCheck(); due; check, due = a.nextRepeatCheck() {
		a.tellRepeatCheck(check, slices.Repeat([]int{mutate.Unlinked}, len(check.Texts)))
	}
	a.Design.Chance, a.Review.Evaluations = []float64{1, 0.9, 0.1, 0.6}, leastEvidence
	check, due := a.nextRepeatCheck()
	if !due || !slices.Equal(check.Indexes, []int{0, 1, 3}) {
		t.Fatalf("asks %+v", check)
	}
	if a.tellRepeatCheck(check, []int{mutate.Unlinked, mutate.Unlinked, 1}); a.Pool.current(3) != 1 {
		t.Errorf("the pool is %+v", a.Pool.Directives)
	}
}
