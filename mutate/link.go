package mutate

import (
	"context"
	"fmt"
	"slices"

	"hone/internal/lenient"
	"hone/internal/schema"
)

// Unlinked stands where the writer found no match: a criterion on which no directive bears, for one.
const Unlinked = -1

const (
	linkInstruction = `For each criterion, give the number of the one instruction that most helps an answer to ` +
		`meet it or, if it describes a fault, to avoid it. Of instructions that help alike, give the first. ` +
		`Give 0 if none helps directly, as when a criterion asks for a fact that no general instruction supplies.`
	placeInstruction = `The instructions below will be added to a prompt with these sections. For each instruction, ` +
		`give the number of the section at whose end its author would put it, or 0 if it belongs in none. ` +
		`Never choose a section whose heading would change what the instruction means. ` +
		`An item that already stands in a section belongs there.`
	numbersRule = "\nReply with one JSON object that maps each number from 1 to %d to the number that you give it, " +
		"and nothing else."
)

// Link returns, for each criterion, the index of the directive that bears on it, or [Unlinked].
// It returns nil when the writer gave no usable reply.
func (w Writer) Link(ctx context.Context, directives, criteria []string) ([]int, error) {
	return w.askNumbers(ctx, linkInstruction, "links", len(criteria), len(directives),
		numbered("instructions", directives), numbered("criteria", excerpts(criteria, longestLinkedCriterion)))
}

// Place returns, for each directive, the index of the section of a prompt in which it belongs, or [Unlinked].
// A section is its heading and its text. Place returns nil when the writer misplaces a section's own text.
func (w Writer) Place(ctx context.Context, sections, directives []string) ([]int, error) {
	if len(sections) == 0 {
		return nil, nil
	}
	sections = excerpts(sections, longestSection)
	n, known := len(directives), len(sections)/2
	places, err := w.askNumbers(ctx, placeInstruction, "places", n+1, len(sections),
		numbered("sections", sections), numbered("instructions", append(slices.Clone(directives), sections[known])))
	if places == nil || places[n] != known {
		return nil, err
	}
	return places[:n], nil
}

// askNumbers asks for n numbers from 1 to most, and returns them as indexes. Any other is [Unlinked].
// It returns nil with an error, and when the writer gave no usable reply.
func (w Writer) askNumbers(
	ctx context.Context, instruction, name string, n, most int, blocks ...string,
) ([]int, error) {
	instruction += fmt.Sprintf(numbersRule, n)
	ask := request(instruction, name, schema.Numbered(n, schema.Integer), 48+10*n, blocks...)
	ask.Temperature = new(checkTemperature)
	numbers, _, err := edit(ctx, w, ask, func(reply string) ([]*lenient.Number, error) {
		return lenient.Numbered[*lenient.Number](reply, n)
	})
	var indexes []int
	for _, number := range numbers {
		index := Unlinked
		if number != nil && *number >= 1 && *number <= lenient.Number(most) {
			index = int(*number) - 1
		}
		indexes = append(indexes, index)
	}
	return indexes, err
}
