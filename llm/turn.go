package llm

import "strings"

// Turn is the messages that a server sees as one. Only a System or User turn has several.
type Turn []Message

// Turns returns a copy of the conversation, led by the system prompt, as a [Provider] sends it.
// The system prompt ends a prefix.
func (r Request) Turns() []Turn {
	turns := make([]Turn, 0, len(r.Messages)+1)
	if r.System != "" {
		turns = append(turns, Turn{{Role: System, Text: r.System, EndsPrefix: true}})
	}
	for _, m := range r.Messages {
		if last := len(turns) - 1; last >= 0 && turns[last].Role() == m.Role && (m.Role == User || m.Role == System) {
			turns[last] = append(turns[last], m)
		} else {
			turns = append(turns, Turn{m})
		}
	}
	return turns
}

// Role returns who speaks in the turn.
func (t Turn) Role() string { return t[0].Role }

// Text returns the texts of the turn as paragraphs.
func (t Turn) Text() string {
	texts := make([]string, 0, len(t))
	for _, m := range t {
		if m.Text != "" {
			texts = append(texts, m.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// Images returns the images of the turn, in order.
func (t Turn) Images() []string {
	var images []string
	for _, m := range t {
		images = append(images, m.Images...)
	}
	return images
}

// InlineImage splits a base64 data: URL. It reports false for any other URL.
func InlineImage(url string) (mediaType, base64 string, ok bool) {
	rest, isData := strings.CutPrefix(url, "data:")
	mediaType, base64, ok = strings.Cut(rest, ";base64,")
	mediaType, _, _ = strings.Cut(mediaType, ";")
	return mediaType, base64, ok && isData
}
