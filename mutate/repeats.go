package mutate

import (
	"context"
	"slices"
)

const repeatsInstruction = `Some of the instructions below say the same thing in different words. For each instruction, give the number of an earlier one that asks for the same behaviour, so that a prompt would need only one of the two, or 0 if there is none. Instructions that merely share a subject are not the same.
Reply with one JSON object that maps each instruction's number to the earlier one's number, and nothing else.`

// Repeats returns, for each directive, the index of an earlier one that says the same, or [Unlinked].
//
// Folding two different directives into one loses a directive, so the writer is tested: the list ends
// with a copy of one of them. A writer that misses the copy, or that finds most of the list
// to be repeats, is not believed, and Repeats returns nil.
func (w Writer) Repeats(ctx context.Context, directives []string) ([]int, error) {
	original := w.Repeat % len(directives)
	listed := append(slices.Clone(directives), directives[original])
	earlier, err := w.askNumbers(ctx, repeatsInstruction, "repeats", len(listed), len(directives), numbered("instructions", listed))
	if err != nil || earlier == nil {
		return nil, err
	}
	earlier, found, repeats := earlier[:len(directives)], earlier[len(directives)], 0
	for i := range earlier {
		if earlier[i] >= i {
			earlier[i] = Unlinked
		}
		if earlier[i] != Unlinked {
			repeats++
		}
	}
	if found == Unlinked || found != original && found != earlier[original] || 2*repeats > len(directives) {
		return nil, nil
	}
	return earlier, nil
}
