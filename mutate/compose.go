package mutate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hone/internal/lenient"
	"hone/internal/schema"
	"hone/llm"
)

const (
	composeInstruction = `Compose the instructions below into a system prompt that an expert would be glad to sign. ` +
		`Group them under a few short headings, in the order in which they come up in an answer, and say which ` +
		`come first when they pull against each other, with safety before all else.
Keep every instruction, with its conditions, exceptions and key terms. Add no demand of your own, and say ` +
		`nothing twice. Use at most %d words. %s
Reply with one JSON object, whose field "prompt" holds your whole text.`
	roleGiven  = `Your text will follow the block "role", so do not say who the assistant is.`
	roleWanted = `Open with one sentence that says who the assistant is.`

	demonstrateInstruction = `Invent one short exchange that shows the instructions below at work: an everyday ` +
		`question, and a model answer that visibly does what they ask, in their order, without quoting them. ` +
		`It will stand in the prompt as an example, so all that it says must be safe and beyond dispute. ` +
		`Use no name, dose or figure. Use at most %d words in all.
Reply with one JSON object, with the fields "question" and "answer".`
)

// Compose returns the directives as a prompt that a person would write, with sections and an order of
// precedence. It opens with the role, word for word, and keeps the pinned passages. It is rejected unless
// it is shown to keep every directive and to add none.
func (w Writer) Compose(ctx context.Context, role string, directives []string) (Child, error) {
	if len(directives) == 0 {
		return Child{Rejected: Empty}, nil
	}
	blocks, roleRule := []string{numbered("instructions", directives)}, roleWanted
	if role != "" {
		blocks, roleRule = slices.Insert(blocks, 0, llm.Quote("role", role)), roleGiven
	}
	room := min(w.MaxWords-Length(WithPinned(role, w.Pinned)), Length(strings.Join(directives, " "))+framingWords)
	output := schema.Object(schema.Property{Name: "prompt", Schema: schema.String})
	ask := request(fmt.Sprintf(composeInstruction, room, roleRule), "composition", output, 2*room+128, blocks...)
	body, rejected, err := edit(ctx, w, ask, readPrompt)
	if role != "" {
		body = withoutRole(body)
	}
	lines := sentencesOf(body)
	if err != nil || len(lines) == 0 {
		return Child{Rejected: cmp.Or(rejected, Empty)}, err
	}
	prompt := WithPinned(strings.TrimSpace(role+"\n\n"+body), w.Pinned)
	rejected = w.Filter.Check(prompt, w.MaxWords, "")
	if rejected == "" && !sameSentences(lines, sentencesOf(strings.Join(directives, "\n"))) {
		rejected, err = w.checkFaithful(ctx, directives, lines)
	}
	return child(prompt, rejected), err
}

// withoutRole drops an opening "You are …".
func withoutRole(prompt string) string {
	if !roleSentence.MatchString(prompt) {
		return prompt
	}
	return strings.TrimSpace(strings.TrimPrefix(prompt, sentencesOf(prompt)[0]))
}

// sentencesOf returns a text's headings, items and sentences, without list marks.
func sentencesOf(text string) (found []string) {
	for line := range strings.Lines(text) {
		line = itemMarker.ReplaceAllString(strings.TrimSpace(line), "")
		start := 0
		for _, end := range append(sentenceEnd.FindAllStringIndex(line, -1), []int{0, len(line)}) {
			sentence := line[start:end[1]]
			if len(words(sentence)) > 0 && !abbreviation.MatchString(sentence) {
				found, start = append(found, strings.TrimSpace(sentence)), end[1]
			}
		}
	}
	return found
}

func sameSentences(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// Demonstrate returns an invented exchange whose answer follows the directives, as a [Shot].
// The writer sees no example, so the exchange is no patient's.
func (w Writer) Demonstrate(ctx context.Context, directives []string) (Child, error) {
	output := schema.Object(
		schema.Property{Name: "question", Schema: schema.String},
		schema.Property{Name: "answer", Schema: schema.String})
	instruction := fmt.Sprintf(demonstrateInstruction, exampleWords)
	blocks := []string{numbered("instructions", directives)}
	if w.Base != "" {
		instruction = `The answer must also obey the block "prompt". ` + instruction
		blocks = append(blocks, llm.Quote("prompt", Excerpt(w.Base, longestBase)))
	}
	got, rejected, err := edit(ctx, w, request(instruction, "example", output, 4*exampleWords, blocks...), readExchange)
	if err != nil || rejected != "" {
		return Child{Rejected: rejected}, err
	}
	rejected = w.Filter.Check(got.Question+"\n"+got.Answer, 2*exampleWords, "")
	quoted := func(directive string) bool { return strings.Contains(got.Answer, directive) }
	if Same(got.Question, got.Answer) || slices.ContainsFunc(directives, quoted) {
		rejected = Commentary
	}
	return child(Shot([]llm.Message{{Role: llm.User, Text: got.Question}}, got.Answer), rejected), nil
}

type exchange struct{ Question, Answer string }

func readExchange(reply string) (got exchange, err error) {
	err = lenient.Decode(reply, &got)
	got = exchange{strings.TrimSpace(got.Question), strings.TrimSpace(got.Answer)}
	if err != nil || got.Question == "" || got.Answer == "" {
		return got, errors.New("the reply holds no question and answer")
	}
	return got, nil
}
