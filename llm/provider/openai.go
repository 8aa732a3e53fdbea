package provider

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/segmentio/encoding/json"

	"hone/budget"
	"hone/llm"
)

// flexDiscount is the share of the list price that OpenAI's flex tier charges.
const flexDiscount = 0.5

// openAI speaks OpenAI's chat completions protocol, to OpenAI and to all who copy it.
type openAI struct {
	*connection
	sdk    openai.Client
	marker marker
	price  *budget.Price
}

func newOpenAI(c *connection) *openAI {
	// Not openai.NewClient, which would read the OPENAI_* variables whatever the host.
	sdk := openai.Client{Options: []option.RequestOption{
		option.WithBaseURL(c.address.String() + "/"), option.WithHTTPClient(c.client), option.WithMaxRetries(0),
	}}
	return &openAI{c, sdk, c.spec.cacheMarker(), c.spec.price()}
}

// capsCompletionTokens reports whether the provider's name for the output cap is max_completion_tokens.
func (s Spec) capsCompletionTokens() bool { return s.Provider == "openai" || s.Provider == "azure" }

func (o *openAI) complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	body, err := json.Marshal(o.request(req))
	if err != nil {
		return llm.Reply{}, err
	}
	if err := o.sdk.Post(ctx, "chat/completions", body, &body); err != nil {
		return llm.Reply{}, err
	}
	var response chatResponse
	if err := json.Unmarshal(body, &response); err != nil {
		return llm.Reply{}, err
	}
	if o.spec.Provider == "llamacpp" {
		if err := o.checkLoaded(response.Model); err != nil {
			return llm.Reply{}, err
		}
	}
	return o.reply(req, &response)
}

func (o *openAI) request(req llm.Request) *chatRequest {
	r := &chatRequest{
		Model: cmp.Or(o.spec.Deployment, o.spec.Model), Temperature: req.Temperature,
		ReasoningEffort: o.spec.ReasoningEffort, Tools: functionTools(req.Tools),
	}
	for _, t := range markedTurns(req) {
		r.Messages = append(r.Messages, o.message(t))
	}
	if o.spec.capsCompletionTokens() || !o.offers(maxTokensFeature) {
		r.MaxCompletionTokens = req.MaxTokens
	} else {
		r.MaxTokens = req.MaxTokens
	}
	if req.Schema != nil {
		r.ResponseFormat = &responseFormat{"json_schema", jsonSchema{req.Schema.Name, req.Schema.Definition, true}}
	}
	if o.spec.Flex {
		r.ServiceTier = "flex"
	}
	if o.marker == breakpoint {
		// Left implicit, every call would pay to cache its last message, which no other call shares.
		r.PromptCacheOptions = explicitMode
	}
	if o.spec.Provider == "openrouter" {
		o.route(r)
	}
	return r
}

// route adds what only OpenRouter takes.
func (o *openAI) route(r *chatRequest) {
	r.Plugins = noCompression
	if r.ReasoningEffort != "" {
		r.Reasoning, r.ReasoningEffort = map[string]string{"effort": r.ReasoningEffort}, ""
	}
	if o.price != nil && o.price.Input > 0 && o.price.Output > 0 {
		// Its hosts charge different prices for one model. None may pass the one that the budget reserves.
		r.Provider = map[string]any{"max_price": map[string]float64{"prompt": o.price.Input, "completion": o.price.Output}}
	}
}

func (o *openAI) message(t llm.Turn) chatMessage {
	m := chatMessage{Role: t.Role(), Content: o.content(t), ToolCallID: t[0].ToolCallID}
	for _, call := range t[0].ToolCalls {
		m.ToolCalls = append(m.ToolCalls, chatToolCall{
			ID: call.ID, Type: "function", Function: chatFunction{call.Name, looseText(arguments(call))},
		})
	}
	var state chatState
	if json.Unmarshal(t[0].ProviderState, &state) == nil {
		m.chatReasoning = state.chatReasoning
		for i := range m.ToolCalls {
			m.ToolCalls[i].ExtraContent = state.ExtraContent[m.ToolCalls[i].ID]
		}
	}
	return m
}

// content is plain text where it can be, since not every server takes a list of parts.
func (o *openAI) content(t llm.Turn) any {
	marked := o.marker != unmarked && slices.ContainsFunc(t, func(m llm.Message) bool { return m.EndsPrefix && m.Text != "" })
	if !marked && len(t.Images()) == 0 {
		return t.Text()
	}
	var parts []chatPart
	for _, m := range t {
		for _, url := range m.Images {
			parts = append(parts, chatPart{Type: "image_url", ImageURL: &imageURL{url}})
		}
		if m.Text == "" {
			continue
		}
		part := chatPart{Type: "text", Text: m.Text}
		switch {
		case m.EndsPrefix && o.marker == breakpoint:
			part.PromptCacheBreakpoint = explicitMode
		case m.EndsPrefix && o.marker == cacheControl:
			part.CacheControl = ephemeralType
		}
		parts = append(parts, part)
	}
	return parts
}

func (o *openAI) reply(req llm.Request, r *chatResponse) (llm.Reply, error) {
	reply := llm.Reply{Finish: llm.Complete, Usage: r.Usage.tokens()}
	switch {
	case o.spec.Provider == "openrouter":
		reply.Cost.USD = r.Usage.charge()
	case o.spec.Flex && o.price != nil && r.ServiceTier != "" && r.ServiceTier != "flex":
		reply.Cost.USD = o.price.Cost(reply.Usage).USD / flexDiscount
	}
	if len(r.Choices) == 0 {
		if reply.Usage.Input == 0 {
			return reply, errors.New("it has neither choices nor usage")
		}
		return reply, nil
	}
	choice := r.Choices[0]
	reply.Message.Text = string(choice.Message.Content)
	switch {
	case choice.FinishReason == "error", choice.FinishReason == "abort", choice.FinishReason == "insufficient_system_resource":
		return reply, abandoned()
	case choice.Message.Refusal != "", choice.FinishReason == "content_filter":
		reply.Finish, reply.Message.Text = llm.Refused, cmp.Or(reply.Message.Text, choice.Message.Refusal)
	case choice.FinishReason == "length", choice.FinishReason == "model_length":
		reply.Finish = llm.CutOff
	}
	if len(choice.Message.ToolCalls) == 0 {
		return reply, nil
	}
	state := chatState{choice.Message.chatReasoning, map[string]json.RawMessage{}}
	for i, call := range choice.Message.ToolCalls {
		id := cmp.Or(call.ID, callID(req, i))
		reply.Message.ToolCalls = append(reply.Message.ToolCalls, llm.ToolCall{ID: id, Name: call.Function.Name, Arguments: string(call.Function.Arguments)})
		if call.ExtraContent != nil {
			state.ExtraContent[id] = call.ExtraContent
		}
	}
	var err error
	if state.ReasoningContent != "" || len(state.ReasoningDetails) > 0 || len(state.ExtraContent) > 0 {
		reply.Message.ProviderState, err = json.Marshal(state)
	}
	return reply, err
}
