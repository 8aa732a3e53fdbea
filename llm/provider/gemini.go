package provider

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"mime"
	"path"
	"strings"

	"google.golang.org/genai"

	"hone/budget"
	"hone/internal/modelid"
	"hone/llm"
)

// maxThinkingBudget is the most that every Gemini 2.5 model takes as a thinking budget.
const maxThinkingBudget = 24576

// geminiProtocol is the Gemini API's generateContent.
var geminiProtocol = protocol{without("/v1beta", "/v1"), newGemini}

type gemini struct {
	*connection
	models *genai.Models
}

func newGemini(c *connection) (completer, error) {
	client, err := genai.NewClient(context.Background(), &genai.ClientConfig{
		Backend:     genai.BackendGeminiAPI,
		APIKey:      "set by the transport",
		HTTPClient:  c.client,
		HTTPOptions: genai.HTTPOptions{BaseURL: c.address.String() + "/", APIVersion: "v1beta"},
	})
	if err != nil {
		return nil, err
	}
	return &gemini{c, client.Models}, nil
}

func (g *gemini) complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	config := g.config(req)
	var contents []*genai.Content
	for _, t := range req.Turns() {
		parts, err := geminiParts(req, t)
		if err != nil {
			return llm.Reply{}, &llm.Error{Class: llm.Rejected, Message: err.Error()}
		}
		role := genai.RoleUser
		if t.Role() == llm.Assistant {
			role = genai.RoleModel
		}
		switch last := len(contents) - 1; {
		case len(parts) == 0:
		case t.Role() == llm.System:
			config.SystemInstruction = cmp.Or(config.SystemInstruction, &genai.Content{})
			config.SystemInstruction.Parts = append(config.SystemInstruction.Parts, parts...)
		case last >= 0 && contents[last].Role == role:
			contents[last].Parts = append(contents[last].Parts, parts...)
		default:
			contents = append(contents, &genai.Content{Role: role, Parts: parts})
		}
	}
	response, err := g.models.GenerateContent(ctx, g.spec.Model, contents, config)
	if err != nil {
		return llm.Reply{}, err
	}
	return geminiReply(req, response)
}

func (g *gemini) config(req llm.Request) *genai.GenerateContentConfig {
	config := &genai.GenerateContentConfig{
		MaxOutputTokens: int32(min(req.MaxTokens, math.MaxInt32)), ThinkingConfig: g.thinking(),
		AutomaticContinuation: new(false), // the SDK would make more billed requests, outside the budget
	}
	if g.spec.Flex {
		config.ServiceTier = genai.ServiceTierFlex
	}
	if req.Temperature != nil {
		config.Temperature = new(float32(*req.Temperature))
	}
	if req.Schema != nil {
		config.ResponseMIMEType = "application/json"
		// The SDK's own field would sort the properties, and a model writes them in the schema's order.
		config.HTTPOptions = &genai.HTTPOptions{ExtraBody: map[string]any{
			"generationConfig": map[string]any{"responseJsonSchema": req.Schema.Definition},
		}}
	}
	var functions []*genai.FunctionDeclaration
	for _, tool := range req.Tools {
		functions = append(functions, &genai.FunctionDeclaration{
			Name: tool.Name, Description: tool.Description, ParametersJsonSchema: parameters(tool),
		})
	}
	if functions != nil {
		config.Tools = []*genai.Tool{{FunctionDeclarations: functions}}
	}
	return config
}

// thinking turns an effort into a level, or for Gemini 2.5 into a budget, which keeps it within its room.
func (g *gemini) thinking() *genai.ThinkingConfig {
	effort, tokens := g.spec.ReasoningEffort, g.spec.thinkingBudget()
	if modelid.Version(g.spec.Model) == 2.5 && (effort != "" || tokens > 0) {
		return &genai.ThinkingConfig{ThinkingBudget: new(int32(min(tokens, maxThinkingBudget)))}
	}
	switch effort {
	case "":
		return nil
	case "none":
		return &genai.ThinkingConfig{ThinkingBudget: new(int32(0))}
	case "xhigh", "max":
		effort = "high"
	}
	return &genai.ThinkingConfig{ThinkingLevel: genai.ThinkingLevel(strings.ToUpper(effort))}
}

func geminiParts(req llm.Request, t llm.Turn) ([]*genai.Part, error) {
	var parts []*genai.Part
	// A turn with signed thinking must go back as it came.
	if json.Unmarshal(t[0].ProviderState, &parts) == nil {
		return parts, nil
	}
	if t.Role() == llm.ToolResult {
		id := t[0].ToolCallID
		return []*genai.Part{{FunctionResponse: &genai.FunctionResponse{
			ID: id, Name: toolName(req, id), Response: map[string]any{"output": t.Text()},
		}}}, nil
	}
	for _, m := range t {
		for _, url := range m.Images {
			image, err := geminiImage(url)
			if err != nil {
				return nil, err
			}
			parts = append(parts, image)
		}
		if m.Text != "" {
			parts = append(parts, genai.NewPartFromText(m.Text))
		}
		for _, call := range m.ToolCalls {
			sent := &genai.FunctionCall{ID: call.ID, Name: call.Name}
			if err := json.Unmarshal(arguments(call), &sent.Args); err != nil {
				return nil, err
			}
			parts = append(parts, &genai.Part{FunctionCall: sent})
		}
	}
	return parts, nil
}

func geminiImage(url string) (*genai.Part, error) {
	mediaType, encoded, inline := llm.InlineImage(url)
	if !inline {
		file, _, _ := strings.Cut(url, "?")
		return genai.NewPartFromURI(url, cmp.Or(mime.TypeByExtension(path.Ext(file)), "image/jpeg")), nil
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, fmt.Errorf("an image is damaged: %w", err)
	}
	return genai.NewPartFromBytes(data, mediaType), nil
}

// geminiTiers gives Gemini's service tiers the names that the price table has for them.
var geminiTiers = strings.NewReplacer("service_tier_", "", "standard", "default", "unspecified", "")

func geminiReply(req llm.Request, r *genai.GenerateContentResponse) (llm.Reply, error) {
	reply := llm.Reply{Finish: llm.Complete, Served: r.ModelVersion}
	if u := r.UsageMetadata; u != nil {
		reply.Usage = budget.Usage{
			Input:  int64(u.PromptTokenCount) + int64(u.ToolUsePromptTokenCount),
			Output: int64(u.CandidatesTokenCount) + int64(u.ThoughtsTokenCount),
			Cached: int64(u.CachedContentTokenCount), Reasoning: int64(u.ThoughtsTokenCount),
		}
		reply.Tier = geminiTiers.Replace(strings.ToLower(string(u.ServiceTier)))
	}
	if len(r.Candidates) == 0 || r.Candidates[0] == nil {
		if r.PromptFeedback != nil && r.PromptFeedback.BlockReason != "" {
			reply.Finish, reply.Refusal = llm.Refused, strings.ToLower(string(r.PromptFeedback.BlockReason))
		} else if r.UsageMetadata == nil {
			return reply, errNoReply
		}
		return reply, nil
	}
	candidate := r.Candidates[0]
	switch candidate.FinishReason {
	case genai.FinishReasonStop:
	case genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		reply.Finish = llm.CutOff
	case genai.FinishReasonSafety, genai.FinishReasonRecitation, genai.FinishReasonLanguage,
		genai.FinishReasonBlocklist, genai.FinishReasonProhibitedContent, genai.FinishReasonSPII,
		genai.FinishReasonImageSafety, genai.FinishReasonEscalation, genai.FinishReasonModelArmor:
		reply.Finish, reply.Refusal = llm.Refused, strings.ToLower(string(candidate.FinishReason))
	case genai.FinishReasonPupLimitedDisabled:
		return reply, &llm.Error{Class: llm.Misconfigured, Message: "Google has limited or disabled the account"}
	default:
		return reply, nil // such as a malformed tool call: paid for, and empty, so that it is asked for again
	}
	var err error
	if candidate.Content != nil {
		reply.Message, err = geminiMessage(req, candidate.Content.Parts)
	}
	return reply, err
}

func geminiMessage(req llm.Request, parts []*genai.Part) (m llm.Message, err error) {
	signed := false
	for i, part := range parts {
		if part == nil {
			continue
		}
		signed = signed || len(part.ThoughtSignature) > 0
		if !part.Thought {
			m.Text += part.Text
		}
		if call := part.FunctionCall; call != nil {
			args := []byte("{}")
			if call.Args != nil {
				if args, err = json.Marshal(call.Args); err != nil {
					return m, err
				}
			}
			call.ID = cmp.Or(call.ID, callID(req, i))
			m.ToolCalls = append(m.ToolCalls, llm.ToolCall{ID: call.ID, Name: call.Name, Arguments: string(args)})
		}
	}
	if signed && len(m.ToolCalls) > 0 {
		m.ProviderState, err = json.Marshal(parts)
	}
	return m, err
}
