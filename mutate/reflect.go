package mutate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hone/llm"
)

const (
	casesRule = `Each block "case" has excerpts of a conversation and of an answer to it, and what answers failed ` +
		`on: a criterion with positive points was missed, and one with negative points is a fault that was made. ` +
		`Answers were graded whole, so a failure may not show in the excerpt. ` +
		`The block "prompt" is the best prompt so far.
`
	reflectInstruction = casesRule + `The block "instructions" lists others that have been tried.
Find the habits behind the failures, those that lose most points in most conversations first, and write up to ` +
		`five new instructions that would mend them. Pass over a failure that only a fact of that case would mend. ` +
		`Do not restate the prompt or an instruction that has been tried.
Start each item with the habit in a few words, such as "gives advice before it knows who is asking", ` +
		`then " => ", then the instruction.` + generalRule
	sharpenInstruction = casesRule + `The answers were written under the instruction in the block "instructions", ` +
		`which should have prevented these failures.
Work out what it leaves unsaid: when it applies, what exactly to do, or an exception. ` +
		`Write one sharper instruction to take its place, which keeps its purpose and its key terms. ` +
		`Write none if only facts of those cases would mend them.
If several failures call for quite another behaviour, which the prompt lacks, add up to two more items: ` +
		`the habit behind them in a few words, then " => ", then a new instruction.` + generalRule
	generalRule = `
Generalise. Name no disease, drug, number, person or place from a case, and copy none of its phrases. ` +
		`Contradict nothing in the prompt.`
)

// Case is an example on which answers lost points. Its texts are shown as they are: see [Excerpt].
type Case struct {
	// Conversation and Answer may be empty. The answer is one of those that failed.
	Conversation string    `json:"conversation"`
	Answer       string    `json:"answer"`
	Failures     []Failure `json:"failures"`
}

// Failure is a criterion that answers did badly on or, without points, a remark on an answer.
type Failure struct {
	Text   string  `json:"text"`
	Points float64 `json:"points"`
	// Failed of so many Answers missed it or, with negative points, made the fault.
	Failed  int `json:"failed"`
	Answers int `json:"answers"`
	// Share is the part of all examples that have this very criterion, where several do.
	Share float64 `json:"share,omitempty"`
}

func (f Failure) String() string {
	if f.Points == 0 {
		return f.Text
	}
	verb, recurs := "missed", ""
	if f.Points < 0 {
		verb = "made"
	}
	if f.Share > 0 {
		percent := strings.Replace(fmt.Sprintf("%.2g", 100*f.Share), "1e+02", "100", 1)
		recurs = ", a criterion in " + percent + "% of conversations"
	}
	return fmt.Sprintf("[%+g, %s by %d of %d answers%s] %s", f.Points, verb, f.Failed, f.Answers, recurs, f.Text)
}

// String sets out the case as the writer sees it.
func (c Case) String() string {
	var blocks, failures []string
	for _, part := range [][2]string{{"conversation", c.Conversation}, {"answer", c.Answer}} {
		if part[1] != "" {
			blocks = append(blocks, llm.Quote(part[0], part[1]))
		}
	}
	for _, failure := range c.Failures {
		failures = append(failures, failure.String())
	}
	return llm.Quote("case", strings.Join(append(blocks, numbered("failures", failures)), "\n"))
}

// Reflect returns general directives that might have prevented the failures, given the best prompt so far
// and the other directives that have been tried.
func (w Writer) Reflect(ctx context.Context, prompt string, tried []string, cases []Case) ([]Child, error) {
	return w.learn(ctx, reflectInstruction, prompt, tried, cases)
}

// Sharpen returns a sharper directive for one under which its own criteria still fail. It may return none,
// and also new directives for failures that it finds to have another cause. Only those name their Failure.
func (w Writer) Sharpen(ctx context.Context, prompt, directive string, cases []Case) ([]Child, error) {
	children, err := w.learn(ctx, sharpenInstruction, prompt, []string{directive}, cases)
	return slices.DeleteFunc(children, declined), err
}

func (w Writer) learn(
	ctx context.Context, instruction, prompt string, directives []string, cases []Case,
) ([]Child, error) {
	prompt = Excerpt(prompt, longestPrompt)
	blocks := []string{llm.Quote("prompt", prompt), numbered("instructions", directives)}
	var shown []string
	for _, c := range cases {
		blocks, shown = append(blocks, c.String()), append(shown, c.Conversation, c.Answer)
		for _, failure := range c.Failures {
			shown = append(shown, failure.Text)
		}
	}
	// A writer may repeat all that it was shown before it adds anything.
	room := 2 * Length(prompt+" "+strings.Join(directives, " "))
	return w.editDirectives(ctx, instruction, room, strings.Join(shown, "\n"), blocks...)
}
