package forecast

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/schema"
	"hone/llm"
)

// replyForm is the form in which a forecast is asked for.
type replyForm struct {
	opening string // the example of the field that comes before the actions
	schema  *llm.Schema
}

var (
	// Current Claude models refuse, and bill, a request for their "reasoning".
	currentForm = newReplyForm("explanation", "a sentence or two")
	// format1Form is never sent. It finds the replies that a run of format 1 has paid for.
	format1Form = newReplyForm("reasoning", "…")
)

func newReplyForm(field, example string) replyForm {
	category := []byte(`{"type":"string","enum":["` + joinTypes(categories, `","`) + `"]}`)
	return replyForm{fmt.Sprintf("%q: %q", field, example), &llm.Schema{Name: "forecast", Definition: schema.Object(
		schema.Property{Name: field, Schema: schema.String},
		schema.Property{Name: "actions", Schema: schema.List(schema.Object(
			schema.Property{Name: "category", Schema: category},
			schema.Property{Name: "description", Schema: schema.String},
			schema.Property{Name: "day", Schema: schema.Integer},
		))},
	)}}
}

// question states the task and the form of the reply. It goes with the record, so that any system prompt works.
func (f replyForm) question(c *sealedCase) string {
	return fmt.Sprintf(`Predict what this patient's clinicians will do in the next %[1]d days. `+
		`List each action once, with the day on which it first happens.
Reply with one JSON object in this form:
{%[3]s, "actions": [{"category": "…", "description": "…", "day": 7}]}
"category" is one of: %[2]s. "description" names one action. `+
		`"day" counts from today: 1 is tomorrow, and %[1]d is the last.`,
		c.WindowDays, joinTypes(categories, ", "), f.opening)
}

// ask makes a call to the target, and returns the request as it was answered.
func ask(
	ctx context.Context, client *llm.Client, target *llm.Model, build func(replyForm) llm.Request,
) (llm.Request, llm.Reply, error) {
	request := build(format1Form)
	paid, err := client.Journaled(target, request)
	if err != nil {
		return request, llm.Reply{}, err
	}
	if !paid {
		request = build(currentForm)
	}
	reply, err := client.Call(ctx, target, request)
	return request, reply, err
}

func targetRequest(q evaluator.Question, text string) llm.Request {
	return llm.Request{
		Role: llm.Target, System: q.Prompt, Messages: []llm.Message{{Role: llm.User, Text: text}},
		MaxTokens: evaluator.AnswerTokens, Temperature: new(evaluator.Temperature), Repeat: q.Repeat,
	}
}

// forecastRequest asks for the forecast at once, from the given material.
func (f replyForm) forecastRequest(q evaluator.Question, c *sealedCase, material string) llm.Request {
	request := targetRequest(q, c.patient+material+"\n"+f.question(c))
	request.Schema = f.schema
	return request
}

// Answer implements [evaluator.Task]. A refusal, or a reply that holds no forecast, is an answer like any other.
func (t *Task) Answer(ctx context.Context, client *llm.Client, q evaluator.Question) (evaluator.Answer, error) {
	c, err := caseOf(q.Example)
	if err != nil {
		return evaluator.Answer{}, err
	}
	if t.settings.Mode == AsAgent {
		return t.investigate(ctx, client, q, c)
	}
	record := llm.Quote("record", c.record)
	_, reply, err := ask(ctx, client, q.Target, func(f replyForm) llm.Request {
		return f.forecastRequest(q, c, record)
	})
	return evaluator.Answer{Text: reply.Message.Text, Finish: reply.Finish, Refusal: reply.Refusal}, err
}

// estimateAnswer takes an agent to read a page of the record in each of a few turns.
func (t *Task) estimateAnswer(q evaluator.Question, c *sealedCase) budget.Amount {
	forecastTokens := cmp.Or(q.AnswerTokens, typicalExplanationTokens+len(c.Truth)*typicalActionTokens)
	if t.settings.Mode == InPrompt {
		return q.Target.Estimate(currentForm.forecastRequest(q, c, c.record), forecastTokens)
	}
	var cost budget.Amount
	request := currentForm.agentRequest(q, c, recordTools, t.settings.MaxTurns)
	page := strings.Repeat(" ", min(len(c.record)/typicalToolTurns, pageBytes))
	for range min(typicalToolTurns, t.settings.MaxTurns-1) {
		cost = cost.Add(q.Target.Estimate(request, typicalToolCallTokens))
		request.Messages = append(request.Messages, llm.Message{Role: llm.ToolResult, Text: page})
	}
	return cost.Add(q.Target.Estimate(request, forecastTokens))
}
