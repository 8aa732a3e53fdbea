package mutate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"hone/internal/lenient"
	"hone/internal/placeholder"
	"hone/internal/schema"
	"hone/llm"
)

const (
	mergeInstruction = "Merge the two prompts below into one that keeps the most useful guidance of each and " +
		"says nothing twice."
	// rewordInstruction is CAPO's mutation.
	rewordInstruction = "Reword the prompt below. Keep what it asks for, and change how it asks: " +
		"clearer, more direct, in other words."
	// additionRules follow either instruction when there is a base.
	additionRules = ` The block "base" is a prompt that stays as it is, and your text will be added after it. ` +
		`Write only that addition, as sentences that each make sense alone. Do not repeat or contradict the base. ` +
		`If there is little to work from, write guidance that the base lacks.`
	promptRules = ` Keep it general, with no details of any one case, and address only the assistant. ` +
		`Copy any marker such as [[1]], and any placeholder in braces, as it stands.
Use at most %d words. Length counts against a prompt, so leave out what adds little.
Reply with one JSON object, whose field "prompt" holds your whole new text.`
)

// Merge returns a prompt that takes from both parents.
func (w Writer) Merge(ctx context.Context, mother, father string) (Child, error) {
	return w.editPrompt(ctx, mergeInstruction, mother, father)
}

// Reword returns the parent in other words.
func (w Writer) Reword(ctx context.Context, parent string) (Child, error) {
	return w.editPrompt(ctx, rewordInstruction, parent)
}

func (w Writer) editPrompt(ctx context.Context, instruction string, parents ...string) (Child, error) {
	if w.Base == "" {
		return w.rewrite(ctx, instruction, parents)
	}
	return w.addTo(ctx, instruction, parents)
}

// addTo has the writer work on what the parents say beyond the base.
func (w Writer) addTo(ctx context.Context, instruction string, parents []string) (Child, error) {
	blocks := []string{llm.Quote("base", w.Base)}
	for _, parent := range parents {
		blocks = append(blocks, llm.Quote("parent", beyond(w.Base, parent)))
	}
	text, rejected, err := w.askPrompt(ctx, instruction+additionRules, w.MaxWords-Length(w.Base), blocks)
	if err != nil || rejected != "" {
		return Child{Rejected: rejected}, err
	}
	addition := beyond(w.Base, text)
	if addition == "" {
		return Child{Rejected: Duplicate}, nil
	}
	text = withAddition(w.Base, addition)
	return child(text, w.Filter.Check(addition, w.MaxWords-Length(text)+Length(addition), "")), nil
}

// rewrite hides pinned passages behind markers, so that the writer cannot change them.
func (w Writer) rewrite(ctx context.Context, instruction string, parents []string) (Child, error) {
	var hide, restore []string
	room := w.MaxWords
	for i, pin := range w.Pinned {
		marker := fmt.Sprintf("[[%d]]", i+1)
		hide, restore = append(hide, pin, marker), append(restore, marker, pin)
		room -= Length(pin)
	}
	blocks := make([]string, len(parents))
	for i, parent := range parents {
		blocks[i] = llm.Quote("parent", strings.NewReplacer(hide...).Replace(parent))
	}
	text, rejected, err := w.askPrompt(ctx, instruction, room, blocks)
	if err != nil || rejected != "" {
		return Child{Rejected: rejected}, err
	}
	text = WithPinned(strings.NewReplacer(restore...).Replace(text), w.Pinned)
	if !hasAll(placeholder.Names(text), placeholder.Names(strings.Join(parents, "\n"))) {
		return Child{Rejected: placeholderChanged}, nil
	}
	return child(text, w.Filter.Check(text, w.MaxWords, "")), nil
}

// askPrompt asks for a text of at most room words.
func (w Writer) askPrompt(ctx context.Context, instruction string, room int, blocks []string) (string, Reason, error) {
	output := schema.Object(schema.Property{Name: "prompt", Schema: schema.String})
	ask := request(instruction+fmt.Sprintf(promptRules, room), "prompt", output, 2*room+128, blocks...)
	text, rejected, err := edit(ctx, w, ask, readPrompt)
	if err == nil && text == "" {
		rejected = cmp.Or(rejected, Empty)
	}
	return text, rejected, err
}

// WithPinned returns the prompt with any pinned passage that it lacks added at the end.
func WithPinned(prompt string, pinned []string) string {
	for _, pin := range pinned {
		if !strings.Contains(prompt, pin) {
			prompt += "\n\n" + pin
		}
	}
	return prompt
}

var enclosedPrompt = regexp.MustCompile("(?s)<prompt>(.*)</prompt>|```[a-z]*\n(.*)```")

// readPrompt takes JSON, or else text that the writer set apart. Bare text could be commentary.
func readPrompt(reply string) (string, error) {
	var fields struct{ Prompt *string }
	if lenient.Decode(reply, &fields) == nil && fields.Prompt != nil {
		return strings.TrimSpace(*fields.Prompt), nil
	}
	if match := enclosedPrompt.FindStringSubmatch(reply); match != nil {
		if text := strings.TrimSpace(match[1] + match[2]); !strings.HasPrefix(text, "{") {
			return text, nil
		}
	}
	return "", errors.New("the reply holds no prompt")
}
