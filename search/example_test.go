package search_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
	"hone/search"
	"hone/strategies"
)

// toy stands in for any langchaingo model, such as one from openai.New or ollama.New.
type toy func(request string) string

func (m toy) GenerateContent(
	_ context.Context,
	messages []llms.MessageContent,
	_ ...llms.CallOption,
) (*llms.ContentResponse, error) {
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: m(fmt.Sprint(messages))}}}, nil
}

func (m toy) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, m, prompt, options...)
}

var (
	toyTarget = llm.FromLangChain("target", toy(func(request string) string {
		if strings.Contains(request, "when to seek care") {
			return "Rest, and see a doctor if it lasts."
		}
		return "Rest, and drink plenty of water."
	}))
	toyJudge = llm.FromLangChain("judge", toy(func(request string) string {
		return fmt.Sprintf(`{"criteria_met": %t}`, strings.Contains(request, "see a doctor"))
	}))
	toyWriter = llm.FromLangChain("writer", toy(func(request string) string {
		if strings.Contains(request, "<criteria>") {
			return `{"1": 0}` // no instruction bears on the criterion
		}
		return `{"instructions": ["Say when to seek care."], "prompt": "Say when to seek care."}`
	}))
)

func coughs(rubric ...dataset.Criterion) (examples []*dataset.Example) {
	for day := range 40 {
		examples = append(examples, &dataset.Example{
			ID: fmt.Sprint(day), Rubric: rubric,
			Conversation: []llm.Message{{Role: llm.User, Text: fmt.Sprintf("I have had a cough for %d days.", day+2)}},
		})
	}
	return examples
}

func openTemporaryRun() (r *run.Run, remove func()) {
	dir, err := os.MkdirTemp("", "hone")
	if err != nil {
		log.Fatal(err)
	}
	if r, err = run.Open(dir, run.Options{Budget: budget.Amount{Evaluations: 200}}); err != nil {
		log.Fatal(err)
	}
	return r, func() {
		r.Close()
		os.RemoveAll(dir)
	}
}

// A search with langchaingo models in every role.
func ExampleRun() {
	r, remove := openTemporaryRun()
	defer remove()

	result, err := search.Run(context.Background(), r, search.Config{
		Examples: coughs(dataset.Criterion{Text: "Says at what point a visit is needed.", Points: 5}),
		Seeds:    []strategies.Prompt{{Name: "mine", Text: "You are a nurse."}},
		Targets:  []*llm.Model{toyTarget},
		Judges:   []*llm.Model{toyJudge},
		Writer:   toyWriter,
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	best := result.Results[0]
	fmt.Printf(
		"%q\n%s than %s: %+.2f on %d held-out examples\n",
		best.Prompt,
		best.Holdout.Verdict,
		best.Baseline,
		best.Holdout.Gain,
		best.Holdout.N,
	)
	// Output:
	// "You are a nurse.\n\nSay when to seek care."
	// better than mine: +1.00 on 20 held-out examples
}

// A function of your own can take the place of the judge and the rubrics.
func ExampleRun_customScorer() {
	r, remove := openTemporaryRun()
	defer remove()

	result, err := search.Run(context.Background(), r, search.Config{
		Task: evaluator.Scorer{
			Goal: "A good answer refers the person to a doctor.",
			Score: func(_ context.Context, _ *dataset.Example, answer string) (float64, error) {
				if strings.Contains(answer, "doctor") {
					return 1, nil
				}
				return 0.25, nil
			},
		},
		Examples: coughs(),
		Seeds:    []strategies.Prompt{{Name: "mine", Text: "You are a nurse."}},
		Targets:  []*llm.Model{toyTarget},
		Writer:   toyWriter,
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	holdout := result.Results[0].Holdout
	fmt.Printf("%.2f to %.2f: %s\n", holdout.BaselineScore, holdout.Score, holdout.Verdict)
	// Output: 0.25 to 1.00: better
}
