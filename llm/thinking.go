package llm

import (
	"regexp"
	"strings"
	"sync/atomic"
)

// typicalThinkingShare is the part of its room to think that a call is expected to use. It is a guess.
const typicalThinkingShare = 1.0 / 16

// extraRoom returns the room to think that a model gets once it is seen to need some.
func (m *Model) extraRoom() int {
	if m.ReasoningTokens > 0 || m.NoReasoningRoom || m.MaxTokens > 0 {
		return 0
	}
	return thinkingRoom
}

// probedRoom is extraRoom for a model that thought in its probe, and else zero.
func (m *Model) probedRoom() int {
	if atomic.LoadInt32(&m.probeThinking) == 0 {
		return 0
	}
	return m.extraRoom()
}

// ThinkingTokens returns how many tokens the model is likely to think for in one call: a share of its room to
// think, and no fewer than its probe took. A probe is too easy a question to show that a model never thinks.
func (m *Model) ThinkingTokens() int {
	room, probed := m.ReasoningTokens, int(atomic.LoadInt32(&m.probeThinking))
	if room == 0 && probed > 0 {
		room = thinkingRoom
	}
	return max(int(float64(room)*typicalThinkingShare), probed)
}

// thought reports whether the model reasoned before this reply: the server says so, or it billed output and sent none.
func (r Reply) thought() bool {
	blank := strings.TrimSpace(r.Message.Text) == "" && len(r.Message.ToolCalls) == 0
	return r.Thought || r.Usage.Reasoning > 0 || blank && r.Finish == CutOff && r.Usage.Output > 0
}

// withoutThinking returns a reply without the reasoning that a server has left in its text.
func (c *call) withoutThinking(reply Reply) Reply {
	answer, found := splitThinking(reply.Message.Text, c.request.System)
	if found == noThinking && reply.Finish == CutOff && c.traits().StartsThinking {
		answer, found = "", endMarked // the cap came before the end of the reasoning
	}
	c.trying.StartsThinking = found == endMarked && c.purpose == forProbe // an answer may just mention a tag
	reply.Message.Text, reply.Thought = answer, reply.Thought || found != noThinking
	return reply
}

// inlineThinking is the way in which reasoning lies in a text.
type inlineThinking int

const (
	noThinking inlineThinking = iota
	marked                    // its start is marked, so it shows even when it is cut off
	endMarked                 // the chat template opened it, or its start reads as a plain word
)

type tags struct{ open, close string }

// thinkingTags are special tokens of the models that use them, so they mean nothing else.
var thinkingTags = []tags{
	{"<think>", "</think>"},                        // DeepSeek, Qwen, GLM, Phi, Nemotron and most others
	{"<unused94>", "<unused95>"},                   // MedGemma
	{"<|channel>thought", "<channel|>"},            // Gemma 4
	{"[THINK]", "[/THINK]"},                        // Mistral
	{"◁think▷", "◁/think▷"},                        // Kimi
	{"<seed:think>", "</seed:think>"},              // Seed
	{"<mm:think>", "</mm:think>"},                  // MiniMax
	{"<|START_THINKING|>", "<|END_THINKING|>"},     // Command
	{"<|begin_of_thought|>", "<|end_of_thought|>"}, // OpenThinker
}

// leadingTags could be part of an answer, so they count only at its start, and unless the prompt asks for them.
var leadingTags = []tags{
	{"<thought>", "</thought>"},                             // EXAONE
	{"<thinking>", "</thinking>"},                           // Nova
	{"<reasoning>", "</reasoning>"},                         // gpt-oss on Bedrock
	{"Here is my thought process:", "Here is my response:"}, // Granite 3.2
}

// answerTags are what some models put around the answer that follows their reasoning.
var answerTags = []tags{
	{"<answer>", "</answer>"},
	{"<response>", "</response>"},
	{"<|START_RESPONSE|>", "<|END_RESPONSE|>"},
	{"<|begin_of_solution|>", "<|end_of_solution|>"},
}

// splitThinking returns the answer in a model's text. A text with no reasoning is returned as it is.
func splitThinking(text, prompt string) (answer string, found inlineThinking) {
	answer, found = finalChannel(text)
	for _, t := range leadingTags {
		thought, opens := strings.CutPrefix(strings.TrimSpace(answer), t.open)
		if opens && !strings.Contains(prompt, t.open) {
			_, answer, _ = strings.Cut(thought, t.close)
			found = max(found, marked)
		}
	}
	for _, t := range thinkingTags {
		var more inlineThinking
		answer, more = t.strip(answer)
		found = max(found, more)
	}
	if found == noThinking {
		return text, found
	}
	answer = strings.TrimSpace(answer)
	for _, t := range answerTags {
		if inner, wrapped := strings.CutPrefix(answer, t.open); wrapped {
			answer = strings.TrimSpace(strings.TrimSuffix(inner, t.close))
		}
	}
	return answer, found
}

// strip removes each block that opens at the start of a line, closed or not, and everything before a closing
// tag whose opening tag was in the chat template. A sentence that merely mentions the tags is kept.
func (t tags) strip(text string) (answer string, found inlineThinking) {
	if before, after, closed := strings.Cut(text, t.close); closed && !strings.Contains(before, t.open) {
		text, found = after, endMarked
	}
	if !strings.Contains(text, t.open) {
		return text, found
	}
	var kept strings.Builder
	for text != "" {
		if thought, opens := strings.CutPrefix(strings.TrimLeft(text, " \t"), t.open); opens {
			_, text, _ = strings.Cut(thought, t.close)
			found = max(found, marked)
			continue
		}
		end := strings.IndexByte(text, '\n') + 1
		if end == 0 {
			end = len(text)
		}
		kept.WriteString(text[:end])
		text = text[end:]
	}
	return kept.String(), found
}

// gpt-oss writes in the channels of OpenAI's harmony format. A server that drops the special tokens leaves
// the channels' names glued to the text, which is how they differ from the same words in a sentence.
var (
	harmonyStart = regexp.MustCompile(`^(<\|start\|>assistant)?<\|channel\|>`)
	harmonyFinal = regexp.MustCompile(`(?s)<\|channel\|>final.*?<\|message\|>(.*?)(?:<\|(?:return|end)\|>|$)`)
	gluedChannel = regexp.MustCompile(`^analysis\p{Lu}`)
)

// finalChannel returns the answer in a text of the harmony format, and any other text as it is.
func finalChannel(text string) (answer string, found inlineThinking) {
	trimmed := strings.TrimSpace(text)
	if harmonyStart.MatchString(trimmed) {
		if final := harmonyFinal.FindStringSubmatch(trimmed); final != nil {
			answer = final[1]
		}
		return answer, marked
	}
	notes, answer, ended := strings.Cut(trimmed, "assistantfinal")
	if ended && (notes == "" || strings.HasPrefix(notes, "analysis")) || gluedChannel.MatchString(trimmed) {
		return answer, endMarked
	}
	return text, noThinking
}
