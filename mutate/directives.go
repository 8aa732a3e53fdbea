package mutate

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"hone/internal/lenient"
	"hone/internal/schema"
)

// maxDirectiveWords caps a directive that the writer proposes.
const maxDirectiveWords = 40

const (
	reflectInstruction = `The first block lists instructions that have been tried already. The second lists failures: things that answers should have done and did not, or faults that they committed.
Find the habits behind the failures, the most frequent first, and write up to five new instructions that would prevent such failures in other conversations.
- Generalise. Name no disease, drug, number, person or place from a failure, and copy none of its phrases.
- Say when the instruction applies, unless it always does.
- Do not repeat or restate an instruction from the first block.`
	rephraseInstruction = `Rephrase the instruction below in three different ways. Each must ask for the same behaviour, no more and no less. Make one firmer, one more concrete about when it applies, and one plainer.`
	shortenInstruction  = `Shorten each instruction below: rephrase it in fewer words, keeping all that it asks for and its key terms. Give one new instruction for each.`
	fuseInstruction     = `The two instructions below overlap. Merge them into one that asks for both and is shorter than the two together.`
	directiveRules      = `
Each instruction is one imperative sentence of at most 20 words, addressed to the assistant, that makes sense alone. Say nothing of grading.
Reply with one JSON object, whose field "instructions" is a list of strings, and no comment.`
)

// Reflect returns general directives that might have prevented the failures, given those already tried.
func (w Writer) Reflect(ctx context.Context, tried, failures []string) ([]Child, error) {
	// A writer may repeat all that it was shown before it adds anything.
	room := 2 * Length(strings.Join(tried, " "))
	return w.editDirectives(ctx, reflectInstruction, room, strings.Join(failures, "\n"), numbered("instructions", tried), numbered("failures", failures))
}

// Rephrase returns other wordings of a directive.
func (w Writer) Rephrase(ctx context.Context, directive string) ([]Child, error) {
	return w.editDirectives(ctx, rephraseInstruction, 0, "", numbered("instructions", []string{directive}))
}

// Shorten returns the directives in fewer words. A writer may skip some, or change their order.
func (w Writer) Shorten(ctx context.Context, directives []string) ([]Child, error) {
	return w.editDirectives(ctx, shortenInstruction, 2*Length(strings.Join(directives, " ")), "", numbered("instructions", directives))
}

// Fuse returns a directive that does the work of two.
func (w Writer) Fuse(ctx context.Context, first, second string) ([]Child, error) {
	return w.editDirectives(ctx, fuseInstruction, 0, "", numbered("instructions", []string{first, second}))
}

func (w Writer) editDirectives(ctx context.Context, instruction string, extraTokens int, shown string, blocks ...string) ([]Child, error) {
	output := schema.Object(schema.Property{Name: "instructions", Schema: schema.List(schema.String)})
	ask := request(instruction+directiveRules, "instructions", output, 400+extraTokens, blocks...)
	lines, rejected, err := edit(ctx, w, ask, readDirectives)
	if err != nil {
		return nil, err
	}
	if len(lines) == 0 {
		return []Child{{Rejected: cmp.Or(rejected, Empty)}}, nil
	}
	children := make([]Child, len(lines))
	for i, line := range lines {
		text := tidy(line)
		rejected := w.Filter.Check(text, maxDirectiveWords, shown)
		if rejected == "" && (commentary.MatchString(text) || roleSentence.MatchString(text) || len(words(text)) < 2) {
			rejected = Commentary
		}
		children[i] = child(text, rejected)
	}
	return children, nil
}

// commentary matches a line that talks about instructions or answers rather than giving an instruction.
var commentary = regexp.MustCompile(`(?i)^(here|sure|certainly|okay|i|we|these|this|note:|explanation|reason|` +
	`the (assistant|answer|response|model|failures?|instructions?|first|second|above)s? (is|was|are|were|did|does|has|have|failed|fails|block))\b|[:?]$|[<>{}]`)

var label = regexp.MustCompile(`(?i)^(\*\*[^*]{1,40}(:\*\*|\*\*:)|(new )?(instruction|version|option|firmer|plainer|concrete)( \d+)?:)\s*`)

// tidy strips the list marks, labels and quotes in which writers wrap a directive.
func tidy(line string) string {
	text := strings.Join(strings.Fields(line), " ")
	text = label.ReplaceAllString(itemMarker.ReplaceAllString(text, ""), "")
	text = strings.ReplaceAll(text, "**", "")
	if unquoted := strings.Trim(text, `"“”`); !strings.ContainsAny(unquoted, `"“”`) {
		text = unquoted
	}
	if endsInWord.MatchString(text) {
		text += "."
	}
	return text
}

var endsInWord = regexp.MustCompile(`[\p{Latin}\d)]$`)

// readDirectives takes JSON, or else the items of a list in plain text.
func readDirectives(reply string) ([]string, error) {
	var fields struct{ Instructions []string }
	if lenient.Decode(reply, &fields) == nil && fields.Instructions != nil {
		return fields.Instructions, nil
	}
	var lines []string
	if lenient.Decode(reply, &lines) == nil {
		return lines, nil
	}
	enclosed, err := readPrompt(reply)
	if err == nil {
		reply = enclosed
	}
	for line := range strings.Lines(reply) {
		if line = strings.TrimSpace(line); line != "" && (err == nil || itemMarker.MatchString(line)) {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return nil, errors.New("the reply holds no list of instructions")
	}
	return lines, nil
}
