// Package chat reads conversations from users' files, in the forms that chat APIs and data sets give them.
package chat

import (
	"cmp"
	"regexp"
	"strings"

	"hone/internal/input"
	"hone/llm"
)

// roleAliases are what other tools call the roles.
var roleAliases = map[string]string{
	"human": llm.User, "ai": llm.Assistant, "model": llm.Assistant, "gpt": llm.Assistant, "developer": llm.System,
}

// spellsObjects matches the start of text that was meant as a list of messages.
var spellsObjects = regexp.MustCompile(`^\s*\[\s*\{\s*["']`)

// Messages reads a list of messages, or plain text as one user message.
// A message's content may be text, or a list of text and image parts.
func Messages(r input.Record) ([]llm.Message, error) {
	if !r.Present() {
		return nil, r.Errorf("is missing")
	}
	if r.IsText() && !r.Get("role").Present() {
		if text, err := r.Text(); !spellsObjects.MatchString(text) {
			return []llm.Message{{Role: llm.User, Text: text}}, err
		}
	}
	items, err := r.List()
	if err != nil {
		return nil, err
	}
	conversation := make([]llm.Message, len(items))
	for i, item := range items {
		if conversation[i], err = message(item); err != nil {
			return nil, err
		}
	}
	return conversation, nil
}

func message(r input.Record) (llm.Message, error) {
	if !r.IsObject() {
		return llm.Message{}, r.Errorf(`must have the form {"role": "user", "content": "…"}`)
	}
	role, err := r.Get("role", "from").ID()
	if err != nil {
		return llm.Message{}, err
	}
	role = input.Keyword(role)
	m := llm.Message{Role: cmp.Or(roleAliases[role], role), ToolCallID: r.Get("tool_call_id").String()}
	if m.Images, err = imageList(r.Get("images")); err != nil {
		return m, err
	}
	if m.ToolCalls, err = toolCalls(r.Get("tool_calls")); err != nil {
		return m, err
	}
	if state := r.Get("provider_state"); state.Present() {
		m.ProviderState = state.Raw()
	}
	return m, readContent(r.Get("content", "parts", "text", "value"), &m)
}

func readContent(content input.Record, m *llm.Message) (err error) {
	// Text stays text here even when it spells JSON: a user may well paste some.
	if content.IsText() {
		m.Text, err = content.Text()
		return err
	}
	parts, err := content.List()
	if err != nil {
		return err
	}
	var texts []string
	for _, part := range parts {
		if part.IsObject() && !part.IsText() {
			if url := imageURL(part); url != "" {
				m.Images = append(m.Images, url)
				continue
			}
			if kind := part.Get("type").String(); kind != "" && !strings.HasSuffix(strings.ToLower(kind), "text") {
				return part.Errorf("is a part of type %.40q; only text, and images with a URL or data, can be sent",
					kind)
			}
			part = part.Get("text")
		}
		text, err := part.Text()
		if err != nil {
			return err
		}
		texts = append(texts, text)
	}
	m.Text = strings.Join(texts, "\n")
	return nil
}

// imageURL reads an image part in the form of OpenAI, Anthropic or Gemini. It is "" for any other part.
func imageURL(part input.Record) string {
	image := part.Get("image_url", "image", "source", "inline_data")
	if data := image.Get("data").String(); data != "" {
		return "data:" + image.Get("media_type", "mime_type").String() + ";base64," + data
	}
	return cmp.Or(image.Get("url").String(), image.String())
}

func imageList(r input.Record) ([]string, error) {
	items, err := r.List()
	var urls []string
	for _, item := range items {
		url, err := item.ID()
		if err != nil {
			return nil, err
		}
		urls = append(urls, url)
	}
	return urls, err
}

// toolCalls reads the form that Write gives them, and OpenAI's.
func toolCalls(r input.Record) ([]llm.ToolCall, error) {
	items, err := r.List()
	var calls []llm.ToolCall
	for _, item := range items {
		function := item
		if nested := item.Get("function"); nested.Present() {
			function = nested
		}
		name, err := function.Get("name").ID()
		if err != nil {
			return nil, err
		}
		arguments := function.Get("arguments")
		call := llm.ToolCall{ID: item.Get("id").String(), Name: name, Arguments: arguments.String()}
		if arguments.IsObject() && !arguments.IsText() {
			call.Arguments = string(arguments.Raw())
		}
		calls = append(calls, call)
	}
	return calls, err
}
