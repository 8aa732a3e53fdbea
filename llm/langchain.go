package llm

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"hone/budget"
)

// FromLangChain returns a Model that calls a langchaingo model, in any role. Set its Price to use it
// under a dollar cap. A call whose usage the model does not report is charged as the worst case.
// The model should not retry by itself: the budget cannot see that.
func FromLangChain(name string, model llms.Model) *Model {
	return &Model{Name: name, ID: name, Endpoint: "langchain:" + name, Provider: langChain{model}}
}

type langChain struct{ model llms.Model }

// defaultTemperature stands for none. The back ends send 0 when none is set, and a model that rejects
// a temperature still takes its default.
const defaultTemperature = 1.0

// isOpenAI reports whether the model is of langchaingo's OpenAI back end, without linking that.
func (l langChain) isOpenAI() bool { return fmt.Sprintf("%T", l.model) == "*openai.LLM" }

func (l langChain) Complete(ctx context.Context, req Request) (Reply, error) {
	temperature := cmp.Or(req.Temperature, new(defaultTemperature))
	options := []llms.CallOption{llms.WithMaxTokens(req.MaxTokens), llms.WithTemperature(*temperature)}
	if len(req.Tools) > 0 {
		tools, err := langChainTools(req.Tools)
		if err != nil {
			return Reply{}, &Error{Class: Misconfigured, Message: err.Error()}
		}
		options = append(options, llms.WithTools(tools))
	}
	response, err := l.model.GenerateContent(ctx, l.messages(req), options...)
	if err != nil {
		return Reply{}, langChainError(err)
	}
	return langChainReply(response), nil
}

func langChainTools(tools []Tool) ([]llms.Tool, error) {
	converted := make([]llms.Tool, len(tools))
	for i, tool := range tools {
		parameters := map[string]any{"type": "object", "properties": map[string]any{}}
		if len(tool.Parameters) > 0 {
			if err := json.Unmarshal(tool.Parameters, &parameters); err != nil {
				return nil, fmt.Errorf("parameters of tool %s: %w", tool.Name, err)
			}
		}
		converted[i] = llms.Tool{Type: "function", Function: &llms.FunctionDefinition{
			Name: tool.Name, Description: tool.Description, Parameters: parameters,
		}}
	}
	return converted, nil
}

var langChainRoles = map[string]llms.ChatMessageType{
	System: llms.ChatMessageTypeSystem, User: llms.ChatMessageTypeHuman,
	Assistant: llms.ChatMessageTypeAI, ToolResult: llms.ChatMessageTypeTool,
}

func (l langChain) messages(req Request) []llms.MessageContent {
	var messages []llms.MessageContent
	toolNames := map[string]string{}
	if !l.isOpenAI() {
		req.Messages = oneCallEach(req.Messages)
	}
	for _, turn := range req.Turns() {
		var parts []llms.ContentPart
		if id := turn[0].ToolCallID; turn.Role() == ToolResult {
			parts = append(parts, llms.ToolCallResponse{ToolCallID: id, Name: toolNames[id], Content: turn.Text()})
		} else if text := turn.Text(); text != "" || len(turn[0].ToolCalls) == 0 {
			parts = append(parts, llms.TextPart(text)) // one part, since some back ends read only the first
		}
		for _, url := range turn.Images() {
			parts = append(parts, l.image(url))
		}
		for _, call := range turn[0].ToolCalls {
			toolNames[call.ID] = call.Name
			function := &llms.FunctionCall{Name: call.Name, Arguments: cmp.Or(call.Arguments, "{}")}
			parts = append(parts, llms.ToolCall{ID: call.ID, Type: "function", FunctionCall: function})
		}
		messages = append(messages, llms.MessageContent{Role: langChainRoles[turn.Role()], Parts: parts})
	}
	return messages
}

// oneCallEach gives an assistant's text, and each of its tool calls, a message of its own, with each call's result
// right after it. Some back ends read only the first part of a message.
func oneCallEach(messages []Message) (split []Message) {
	calls := map[string]ToolCall{}
	for _, m := range messages {
		for _, call := range m.ToolCalls {
			calls[call.ID] = call
		}
		if call, answers := calls[m.ToolCallID]; answers && m.Role == ToolResult {
			split = append(split, Message{Role: Assistant, ToolCalls: []ToolCall{call}})
		}
		if len(m.ToolCalls) == 0 || strings.TrimSpace(m.Text) != "" {
			m.ToolCalls = nil
			split = append(split, m)
		}
	}
	return split
}

// image passes inline data as bytes, but to the OpenAI back end, which takes only URLs.
func (l langChain) image(url string) llms.ContentPart {
	if mediaType, encoded, ok := InlineImage(url); ok && !l.isOpenAI() {
		if data, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			return llms.BinaryPart(mediaType, data)
		}
	}
	return llms.ImageURLPart(url)
}

var (
	cutOffReason  = regexp.MustCompile(`(?i)length|max_?tokens|context_window`)
	refusalReason = regexp.MustCompile(`(?i)refusal|content_?filter|safety|recitation`)
)

// langChainReply joins the choices, since Anthropic's back end makes one of each block of a single reply.
func langChainReply(response *llms.ContentResponse) Reply {
	reply := Reply{Message: Message{Role: Assistant}, Finish: Complete}
	if response == nil {
		return reply
	}
	for _, choice := range response.Choices {
		if choice == nil {
			continue
		}
		reply.Message.Text += choice.Content
		_, signed := choice.GenerationInfo["ThinkingSignature"]
		reply.Thought = reply.Thought || signed || choice.ReasoningContent != ""
		for _, call := range choice.ToolCalls {
			if f := call.FunctionCall; f != nil {
				reply.Message.ToolCalls = append(reply.Message.ToolCalls, ToolCall{call.ID, f.Name, f.Arguments})
			}
		}
		if usage := langChainUsage(choice.GenerationInfo); usage != (budget.Usage{}) {
			reply.Usage = usage
		}
		switch {
		case cutOffReason.MatchString(choice.StopReason):
			reply.Finish = CutOff
		case refusalReason.MatchString(choice.StopReason):
			reply.Finish = Refused
		}
	}
	return reply
}

// langChainUsage reads token counts under the names that langchaingo's back ends give them.
func langChainUsage(info map[string]any) budget.Usage {
	count := func(names ...string) (most int64) {
		for _, name := range names {
			if v := reflect.ValueOf(info[name]); v.IsValid() && v.CanConvert(reflect.TypeFor[int64]()) {
				most = max(most, v.Convert(reflect.TypeFor[int64]()).Int())
			}
		}
		return most
	}
	u := budget.Usage{
		Input:      count("PromptTokens", "input_tokens"),
		Cached:     count("PromptCachedTokens", "CachedTokens", "CacheReadInputTokens"),
		CacheWrite: count("CacheCreationInputTokens"),
		Reasoning:  count("ReasoningTokens"),
	}
	if u.Input == 0 { // Anthropic's count leaves out the cache
		u.Input = count("InputTokens") + u.Cached + u.CacheWrite
	}
	// Gemini's thinking shows only in the total.
	total := count("TotalTokens", "total_tokens")
	u.Output = max(count("CompletionTokens", "OutputTokens", "output_tokens"), total-u.Input)
	return u
}

var (
	// langchaingo's errors are mostly text, such as "unexpected status code: 429: ..." or "googleapi: Error 429: ...".
	statusInText = regexp.MustCompile(`(?i)(?:status code:?|status:?|error|^) ?([45]\d\d)\b`)
	keyInText    = regexp.MustCompile(`(?i)(key=|bearer |://)[^\s"&/]*@|(key=|bearer )[^\s"&]+|\b(sk-|AIza)[\w*-]{8,}`)

	langChainStatuses = map[llms.ErrorCode]int{
		llms.ErrCodeAuthentication: 401, llms.ErrCodeRateLimit: 429, llms.ErrCodeInvalidRequest: 400,
		llms.ErrCodeResourceNotFound: 404, llms.ErrCodeQuotaExceeded: 402, llms.ErrCodeContentFilter: 400,
		llms.ErrCodeTokenLimit: 413, llms.ErrCodeProviderUnavailable: 503, llms.ErrCodeNotImplemented: 501,
	}
)

// langChainError classes err. Unless it shows that the request was turned down or never left, it may have been billed.
func langChainError(err error) *Error {
	if own, ok := errors.AsType[*Error](err); ok {
		return own
	}
	text, status := err.Error(), 0
	if match := statusInText.FindStringSubmatch(text); match != nil {
		status, _ = strconv.Atoi(match[1]) // the pattern admits only digits
	} else if typed, ok := errors.AsType[*llms.Error](err); ok {
		status = langChainStatuses[typed.Code]
	}
	network, ok := errors.AsType[*net.OpError](err)
	neverLeft := ok && network.Op == "dial"
	failure := Classify(status, text)
	failure.Message = strings.TrimSpace(keyInText.ReplaceAllString(text, "[key]"))
	// A 200 that starts with "<" is a page from something in front of the model.
	page := strings.Contains(text, "invalid character '<' looking for beginning of value")
	failure.MaybeBilled = failure.MaybeBilled || status == 0 && !neverLeft && !page
	return failure
}
