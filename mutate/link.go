package mutate

import (
	"context"

	"hone/internal/lenient"
	"hone/internal/schema"
)

// Unlinked is the link of a criterion on which no directive bears.
const Unlinked = -1

const (
	linkInstruction = `For each criterion, give the number of the one instruction that does most to decide whether an answer meets it, or 0 if none bears on it directly. Many criteria ask for a particular fact that no general instruction supplies: give those 0.
Reply with one JSON object that maps each criterion's number to an instruction's number, and nothing else.`
	longestLinkedCriterion = 1500 // characters
)

// Link returns, for each criterion, the index of the directive that bears on it, or [Unlinked].
// It returns nil when the writer gave no usable reply.
func (w Writer) Link(ctx context.Context, directives, criteria []string) ([]int, error) {
	excerpts := make([]string, len(criteria))
	for i, criterion := range criteria {
		excerpts[i] = Excerpt(criterion, longestLinkedCriterion)
	}
	return w.askNumbers(ctx, linkInstruction, "links", len(criteria), len(directives), numbered("instructions", directives), numbered("criteria", excerpts))
}

// askNumbers asks for n numbers of directives, and returns their indexes. Any that names none is [Unlinked].
func (w Writer) askNumbers(ctx context.Context, instruction, name string, n, directives int, blocks ...string) ([]int, error) {
	ask := request(instruction, name, schema.Numbered(n, schema.Integer), 48+10*n, blocks...)
	ask.Temperature = new(0.2)
	numbers, _, err := edit(ctx, w, ask, func(reply string) ([]*lenient.Number, error) {
		return lenient.Numbered[*lenient.Number](reply, n)
	})
	var indexes []int
	for _, number := range numbers {
		index := Unlinked
		if number != nil && *number >= 1 && *number <= lenient.Number(directives) {
			index = int(*number) - 1
		}
		indexes = append(indexes, index)
	}
	return indexes, err
}
