// Package app puts requests to a user's own application: a program, or an HTTP endpoint.
package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hone/budget"
	"hone/llm"
)

// Application makes one attempt at a request. Its errors may quote the application.
type Application interface {
	llm.Provider
	// Check reports what the environment lacks, such as the program or a variable.
	Check() error
	Close()
}

// request is what a program reads, and what an endpoint is sent by default.
type request struct {
	System    string            `json:"system"`
	Messages  []llm.Message     `json:"messages"`
	Variables map[string]string `json:"variables"`
}

func requestOf(req llm.Request) request {
	r := request{req.System, req.Messages, req.Variables}
	if r.Variables == nil {
		r.Variables = map[string]string{} // and not null, which a program would trip over
	}
	return r
}

// encode returns one line of JSON. U+0085 is escaped too, since some languages split lines at it.
func encode(value any) string {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it holds only text
	return strings.ReplaceAll(strings.TrimSuffix(line.String(), "\n"), "\u0085", `\u0085`)
}

// errorIn returns the failure that a reply states in place of an answer, or nil.
// The application may have paid for work before it failed.
func errorIn(reply gjson.Result) error {
	stated := reply.Get("error")
	if slices.Contains([]string{"", "false", "0", "{}", "[]"}, stated.String()) {
		return nil
	}
	failure := llm.Classify(0, stated.String())
	failure.Message, failure.MaybeBilled = stated.String(), failure.Class == llm.Transient
	return failure
}

// readBill adds what a reply says of its cost and its model. Usage may be in OpenAI's or Anthropic's words.
func readBill(from gjson.Result, into *llm.Reply) {
	if usage := from.Get("usage"); usage.IsObject() {
		count := func(names ...string) (most int64) {
			for _, name := range names {
				most = max(most, usage.Get(name).Int())
			}
			return most
		}
		into.Usage = budget.Usage{
			Input:  cmp.Or(count("input", "input_tokens", "prompt_tokens"), into.Usage.Input),
			Output: cmp.Or(count("output", "output_tokens", "completion_tokens"), into.Usage.Output),
		}
	}
	const absurd = 1e6 // dollars; this also leaves out what is not finite
	if usd := from.Get("usd").Float(); usd > 0 && usd < absurd {
		into.Cost.USD = usd
	}
	into.Served = cmp.Or(from.Get("model").Str, into.Served)
}

// Provider is the [llm.Provider] of an application.
type Provider struct {
	Application
	// ByTokens says that the application's price is for tokens. Its usage is then never guessed.
	ByTokens bool
	// Hide takes secrets out of an error, and HideInAnswer out of an answer.
	Hide, HideInAnswer func(string) string
}

// Complete implements [llm.Provider].
func (p *Provider) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if len(req.Tools) > 0 {
		return llm.Reply{}, &llm.Error{Class: llm.Misconfigured, Message: "an application cannot be given tools"}
	}
	reply, err := p.Application.Complete(ctx, req)
	reply.Message.Text, reply.Served = p.HideInAnswer(reply.Message.Text), p.Hide(reply.Served)
	if err == nil {
		if reply.Usage == (budget.Usage{}) && !p.ByTokens {
			reply.Usage = guessUsage(req, reply)
		}
		return reply, nil
	}
	failure, classed := errors.AsType[*llm.Error](err)
	if !classed {
		failure = &llm.Error{Class: llm.Transient, Message: err.Error(), MaybeBilled: true}
	}
	failure.Message = p.Hide(withoutValues(failure.Message, req.Variables))
	return reply, failure
}

// guessUsage counts the text, so that a cap in tokens is not charged each call's worst case.
func guessUsage(req llm.Request, reply llm.Reply) budget.Usage {
	input := len(req.System)
	for _, message := range req.Messages {
		input += len(message.Text)
	}
	return budget.Usage{Input: int64(llm.LikelyTokens(input)), Output: int64(llm.LikelyTokens(len(reply.Message.Text)))}
}

// withoutValues takes an example's values out of an error. A probe carries them, and its error is stored.
func withoutValues(message string, variables map[string]string) string {
	const shortest = 3
	longestFirst := func(a, b string) int { return cmp.Compare(len(variables[b]), len(variables[a])) }
	var pairs []string
	for _, name := range slices.SortedFunc(maps.Keys(variables), longestFirst) {
		if len(variables[name]) >= shortest {
			pairs = append(pairs, variables[name], "{{"+name+"}}")
		}
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
