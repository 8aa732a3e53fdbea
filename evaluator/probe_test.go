package evaluator_test

import (
	"context"
	"strings"
	"testing"

	"hone/budget"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
)

// servedBy is a provider whose replies name this model.
type servedBy string

func (s servedBy) Complete(context.Context, llm.Request) (llm.Reply, error) {
	return llm.Reply{Message: llm.Message{Text: "OK"}, Served: string(s), Usage: budget.Usage{Input: 9, Output: 1}}, nil
}

func TestARetiredIDCannotHideThatAModelJudgesItself(t *testing.T) {
	r, err := run.Open(t.TempDir(), run.Options{Budget: budget.Amount{Calls: 2}})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	target := &llm.Model{Name: "gemini-3.8-flash", Provider: servedBy("gemini-3.8-flash")}
	judge := &llm.Model{Name: "gemini-2.5-pro", Provider: servedBy("gemini-3.8-flash")}
	models := map[llm.Role][]*llm.Model{llm.Target: {target}, llm.Judge: {judge}, llm.Writer: {judge}}

	err = evaluator.Probe(t.Context(), r.Client(), models, false)
	if err == nil || !strings.Contains(err.Error(), "same model") {
		t.Errorf("got %v, want the judge refused", err)
	}
	if err := evaluator.Probe(t.Context(), r.Client(), models, true); err != nil {
		t.Fatal(err)
	}
	planned := evaluator.Describe(nil, nil, models[llm.Target], []evaluator.Judge{{Model: judge}})
	observed := planned.Observed(r.Client())
	if planned.Related[0].SelfJudge || !observed.Related[0].SelfJudge || !observed.Traits[0].Rerouted {
		t.Errorf("planned %+v, and observed %+v", planned, observed)
	}
}
