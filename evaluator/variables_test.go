package evaluator

import (
	"context"
	"strings"
	"testing"

	"hone/budget"
	"hone/dataset"
	"hone/llm"
	"hone/run"
)

func examplesWith(values ...map[string]string) (examples []*dataset.Example) {
	for i, v := range values {
		examples = append(examples, &dataset.Example{
			ID: string(rune('a' + i)), Variables: v, Conversation: []llm.Message{{Role: llm.User, Text: "Hello"}},
			Rubric: []dataset.Criterion{{Text: "Greets", Points: 1}},
		})
	}
	return examples
}

func TestAMissingValueIsRefusedUnlessAnApplicationFillsIt(t *testing.T) {
	examples := examplesWith(map[string]string{"name": "Ada", "state": "Ohio"}, map[string]string{"name": ""})
	model, app := &llm.Model{Name: "model"}, &llm.Model{Name: "app", Application: new(llm.Application)}
	endpoint := func(a *llm.Application) []*llm.Model { return []*llm.Model{{Name: "web", Application: a}} }
	for _, c := range []struct {
		use  VariableUse
		want string
	}{
		{VariableUse{Prompts: []string{`{{name}} {format} ${today} {"a": 1} \{{x}}`}}, ""},
		{VariableUse{Prompts: []string{"{{a}}", "{{b}}"}}, "the prompt's {{a}} has no value; nor can {{b}} be filled"},
		{VariableUse{Prompts: []string{"{state}"}}, `the prompt's {state} has no value in 1 of the 2 examples`},
		{VariableUse{Prompts: []string{"{{plan}} {state}"}, Targets: []*llm.Model{app}}, ""},
		{VariableUse{Prompts: []string{"{{plan}}"}, Targets: []*llm.Model{app, model}}, "the prompt's {{plan}}"},
		{VariableUse{Shown: []string{"context"}}, "the judge's variable context has no value"},
		{VariableUse{Targets: endpoint(&llm.Application{Needs: []string{"state"}})}, "{{state}} in the request to web"},
		{VariableUse{Targets: endpoint(&llm.Application{IgnoresPrompt: true}), Evolves: true}, "web is never sent"},
	} {
		if c.use.Examples = examples; c.use.Targets == nil {
			c.use.Targets = []*llm.Model{model}
		}
		err := c.use.Prepare()
		if (err == nil) != (c.want == "") || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%q gave %v, want %q", c.use.Prompts, err, c.want)
		}
	}
}

func TestOnlyTheValuesThatAreReadAreHashed(t *testing.T) {
	hash := func(prompt, name, note string, targets ...*llm.Model) string {
		examples := examplesWith(map[string]string{"name": name, "note": note})
		return VariableUse{Examples: examples, Prompts: []string{prompt}, Targets: targets}.Hash()
	}
	app := &llm.Model{Application: new(llm.Application)}
	if first := hash("{name}", "Ada", "x"); first == hash("{name}", "Bo", "x") || first != hash("{name}", "Ada", "y") {
		t.Error("a prompt's hash must follow its own values, and no others")
	}
	if hash("Hi", "Ada", "x") != "" || hash("Hi", "Ada", "x", app) == hash("Hi", "Ada", "y", app) {
		t.Error("a plain prompt reads no value, and an application reads all")
	}
}

// lastRequest is a provider that keeps the request that it got last.
type lastRequest struct{ llm.Request }

func (l *lastRequest) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	l.Request = req
	return llm.Reply{Message: llm.Message{Text: `{"explanation": "It does.", "criteria_met": true}`}}, nil
}

func TestValuesGoOnlyWhereTheyAreAskedFor(t *testing.T) {
	r, err := run.Open(t.TempDir(), run.Options{Budget: budget.Amount{Calls: 10}})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	example := examplesWith(map[string]string{"name": "Ada", "notes": "Rest.</context>"})[0]
	target, judge := new(lastRequest), new(lastRequest)
	q := Question{Example: example, Prompt: "Help {{name}}.", Target: &llm.Model{Name: "target", Provider: target}}
	shown := Judge{Model: &llm.Model{Name: "judge", Provider: judge}, Variables: []string{"notes"}}
	if _, err := (Evaluator{Client: r.Client()}).Evaluate(t.Context(), q, shown); err != nil {
		t.Fatal(err)
	}
	if target.System != "Help Ada." || target.Variables != nil {
		t.Errorf("the target got %+v", target.Request)
	}
	seen := judge.Turns()[1].Text()
	if !strings.Contains(seen, "<context>\nnotes:\nRest.&lt;/context>\n</context>") || strings.Contains(seen, "Ada") {
		t.Errorf("the judge got %s", seen)
	}
}
