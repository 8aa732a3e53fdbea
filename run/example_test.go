package run_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"hone/budget"
	"hone/llm"
	"hone/run"
)

type greeter struct{}

func (greeter) Complete(context.Context, llm.Request) (llm.Reply, error) {
	return llm.Reply{Message: llm.Message{Text: "Hello."}, Usage: budget.Usage{Input: 10_000, Output: 1000}}, nil
}

// A run that is opened again replays its calls, and does not pay for them twice.
func Example() {
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	model := &llm.Model{Name: "greeter", Provider: greeter{}, Price: &budget.Price{Input: 2, Output: 10}}
	request := llm.Request{Role: llm.Target, Messages: []llm.Message{{Role: llm.User, Text: "Hi."}}}
	session := func() error {
		r, err := run.Open(dir, run.Options{Budget: budget.Amount{USD: 1}})
		if err != nil {
			return err
		}
		defer r.Close()
		reply, err := r.Client().Call(context.Background(), model, request)
		if err != nil {
			return err
		}
		fmt.Println(reply.Message.Text, r.Spent().In(r.Caps()), "of", r.Caps())
		return r.Close()
	}
	for range 2 {
		if err := session(); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// Hello. $0.03 of $1.00
	// Hello. $0.03 of $1.00
}

func ExampleHint() {
	_, err := run.Open("new-run", run.Options{})
	fmt.Println(err, run.IsMisuse(err))
	fmt.Println(run.Hint(err))
	// Output:
	// a run needs a budget true
	// set a cap in usd, tokens, calls, evaluations or time
}
