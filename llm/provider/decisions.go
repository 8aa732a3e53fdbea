package provider

import (
	"context"
	"errors"
	"strconv"

	"github.com/segmentio/encoding/json"

	"hone/budget"
	"hone/llm"
)

// decisionsProtocol is OpenAI's Decisions API, which answers yes-or-no questions with probabilities.
var decisionsProtocol = protocol{
	apiRoot: func(path string) string { return chatProtocol.apiRoot(without("/decisions")(path)) },
	connect: func(c *connection) (completer, error) { return decisions{connectChat(c)}, nil },
}

type decisions struct{ *chat }

type decisionsRequest struct {
	Model              string          `json:"model"`
	Input              []any           `json:"input"`
	Questions          []predicate     `json:"questions"`
	PromptCacheOptions json.RawMessage `json:"prompt_cache_options"`
}

type predicate struct {
	Type         string `json:"type"`
	Name         string `json:"name"`
	Instructions string `json:"instructions"`
}

type decisionsReply struct {
	Model   string `json:"model"`
	Answers []struct {
		Type        string   `json:"type"`
		Name        string   `json:"name"`
		Probability *float64 `json:"probability"`
	} `json:"answers"`
	Usage responsesUsage `json:"usage"`
}

func (d decisions) complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	// No input is asked about twice, so none is worth the higher price of a cache write.
	request := decisionsRequest{Model: d.model(), PromptCacheOptions: explicitMode}
	for _, t := range req.Turns() {
		request.Input = append(request.Input, d.responsesItems(t)...)
	}
	for i, question := range req.Questions {
		request.Questions = append(request.Questions, predicate{"predicate", questionName(i), question})
	}
	var response decisionsReply
	if err := d.post(ctx, "decisions", request, &response); err != nil {
		return llm.Reply{}, err
	}
	return response.reply(len(req.Questions))
}

func questionName(i int) string { return "q" + strconv.Itoa(i+1) }

func (r *decisionsReply) reply(questions int) (llm.Reply, error) {
	reply := llm.Reply{
		Finish: llm.Refused, Served: r.Model, Usage: r.Usage.tokens(), Cost: budget.Amount{USD: r.Usage.dollars()},
	}
	if r.Answers == nil && reply.Usage == (budget.Usage{}) {
		return reply, errNoReply
	}
	if len(r.Answers) != questions {
		return reply, errors.New("it has another number of answers than there were questions")
	}
	probabilities := make([]*float64, questions)
	for i, answer := range r.Answers {
		p := answer.Probability
		switch {
		case answer.Name != "" && answer.Name != questionName(i):
			return reply, errors.New("its answers are not in the order of the questions")
		case answer.Type == "refusal":
		case p == nil || *p < 0 || *p > 1:
			return reply, errors.New("an answer has no probability from 0 to 1")
		default:
			probabilities[i], reply.Finish = p, llm.Complete
		}
	}
	text, err := json.Marshal(probabilities)
	reply.Message.Text = string(text)
	return reply, err
}
