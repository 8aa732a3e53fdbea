package llm

import (
	"strings"
	"unicode"
)

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
)

// withoutThinking removes the reasoning that some servers leave in a reply: a block that opens at
// the start of a line, closed or not, and everything before a closing tag whose opening tag was in
// the chat template. A sentence that merely mentions the tags is kept.
func withoutThinking(text string) string {
	rest, stripped := text, false
	if before, after, closed := strings.Cut(rest, thinkClose); closed && !strings.Contains(before, thinkOpen) {
		rest, stripped = after, true
	}
	var kept strings.Builder
	for rest != "" {
		if thought, opens := strings.CutPrefix(strings.TrimLeft(rest, " \t"), thinkOpen); opens {
			_, rest, _ = strings.Cut(thought, thinkClose)
			stripped = true
			continue
		}
		end := strings.IndexByte(rest, '\n') + 1
		if end == 0 {
			end = len(rest)
		}
		kept.WriteString(rest[:end])
		rest = rest[end:]
	}
	if !stripped {
		return text
	}
	return strings.TrimFunc(kept.String(), unicode.IsSpace)
}
