package llm_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"hone/budget"
	"hone/llm"
	"hone/run"
)

// shouter is a Provider: anything that can make one attempt at a request.
type shouter struct{}

func (shouter) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	text := "<think>Louder.</think>" + strings.ToUpper(req.Messages[0].Text)
	return llm.Reply{Message: llm.Message{Text: text}, Usage: budget.Usage{Input: 5, Output: 5}}, nil
}

func ExampleClient_Call() {
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	r, err := run.Open(dir, run.Options{Budget: budget.Amount{Calls: 2}})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer r.Close()

	model := &llm.Model{Name: "shouter", Provider: shouter{}}
	for _, text := range []string{"one", "two", "one", "three"} {
		request := llm.Request{Role: llm.Target, Messages: []llm.Message{{Role: llm.User, Text: text}}}
		reply, err := r.Client().Call(context.Background(), model, request)
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Println(reply.Message.Text)
	}
	// Output:
	// ONE
	// TWO
	// ONE
	// the budget is spent: the next step may take 1 call, with 2 calls used of 2 calls
}
