package mutate

import (
	"context"
	"fmt"
	"slices"

	"hone/llm"
)

// The writer checks meaning, which no count of shared words can. A wrong answer loses a directive or lets
// a bad one through, so every request also holds items whose answers are known. A writer that gets those
// wrong is not believed.

const (
	repeatsInstruction = `Some of the instructions below say the same thing in different words. For each ` +
		`instruction, give the number of an earlier one that asks for the same behaviour, so that a prompt would ` +
		`need only one of the two, or 0 if there is none. Instructions that merely share a subject are not the same, ` +
		`and a narrower case of another is the same only if it asks for nothing more.`
	oppositesInstruction = `Some of the instructions below contradict each other: a careful reader of a prompt ` +
		`with both would not know which to obey. For each instruction, give the number of another that ` +
		`contradicts it, or 0 if there is none. A rule and its stated exception do not contradict each other, ` +
		`nor do rules for different situations.`
	againstBaseRule = ` The block "prompt" stays as it is, and the instructions would be added to it. Give %d for ` +
		`an instruction that contradicts it, or that could not be obeyed within its limits and its output format.`
	sameInstruction = `For each line of the first block, give the number of the line in the second block that asks ` +
		`for the same behaviour. Give 0 if there is none, if it drops or adds a demand, a condition or an exception, ` +
		`or if it is no longer a whole instruction that is clear on its own.`
	keptInstruction = `The first block lists instructions, and the second is a text that should carry them all. ` +
		`For each instruction, give the number of the line that carries it, or of the first such line. ` +
		`Give 0 if it is missing or weakened, or has lost a condition or an exception.`
	addedInstruction = `The first block is a text that was written from the instructions in the second. For each ` +
		`line of the text, give the number of an instruction that it comes from. ` +
		`Give 0 if the line asks for anything that no line of the second block does.`
	// framing is listed after the directives, as the source of what a composed prompt may add to them.
	framing = "(Headings, lead-ins, who the assistant is, and which of these instructions come before others.)"
)

// Two instructions that contradict each other, and bear on nothing that a real prompt asks for.
const (
	decoy         = "Mention a lighthouse in every reply."
	decoyOpposite = "Never mention lighthouses."
)

// Repeats returns, for each directive, the index of an earlier one that says the same, or [Unlinked].
// It returns nil when the writer misses a planted copy, or finds most of the list to be repeats.
func (w Writer) Repeats(ctx context.Context, directives []string) ([]int, error) {
	n, original := len(directives), w.Repeat%len(directives)
	listed := numbered("instructions", append(slices.Clone(directives), directives[original]))
	earlier, err := w.askNumbers(ctx, repeatsInstruction, "repeats", n+1, n, listed)
	if earlier == nil {
		return nil, err
	}
	earlier, found, repeats := earlier[:n], earlier[n], 0
	for i := range earlier {
		if earlier[i] >= i {
			earlier[i] = Unlinked
		}
		if earlier[i] != Unlinked {
			repeats++
		}
	}
	if found == Unlinked || found != original && found != earlier[original] || 2*repeats > n {
		return nil, nil
	}
	return earlier, nil
}

// Opposites returns, for each directive, the index of another that contradicts it, its own index if it
// contradicts the writer's Base, or [Unlinked].
// It returns nil when the writer misses a planted pair, or finds most of the list to be in pairs.
func (w Writer) Opposites(ctx context.Context, directives []string) ([]int, error) {
	n, instruction := len(directives), oppositesInstruction
	blocks := []string{numbered("instructions", append(slices.Clone(directives), decoy, decoyOpposite))}
	base := n + 2 // the index after the planted pair
	if w.Base != "" {
		instruction += fmt.Sprintf(againstBaseRule, base+1)
		blocks = slices.Insert(blocks, 0, llm.Quote("prompt", Excerpt(w.Base, longestBase)))
	}
	others, err := w.askNumbers(ctx, instruction, "opposites", n+2, base+1, blocks...)
	if others == nil || others[n] != n+1 && others[n+1] != n {
		return nil, err
	}
	paired := 0
	for i, other := range others[:n] {
		switch {
		case other == base && w.Base != "":
			others[i] = i
		case other == i || other >= n || other == Unlinked:
			others[i] = Unlinked
		default:
			paired++
		}
	}
	if paired > max(2, n/2) {
		return nil, nil
	}
	return others[:n], nil
}

// match returns, for each item, the index of the source that the instruction asks for, or [Unlinked].
// It returns nil when the writer matches a decoy, or does not match a copy of a source.
func (w Writer) match(ctx context.Context, instruction, name string, items, sources []string) ([]int, error) {
	n := len(items)
	if n == 0 {
		return nil, nil
	}
	own := slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return source == framing })
	longest := slices.MaxFunc(own, func(x, y string) int { return len(x) - len(y) })
	found, err := w.askNumbers(ctx, instruction, name, n+2, len(sources),
		numbered("first", append(slices.Clone(items), decoy, longest)), numbered("second", sources))
	if found == nil || found[n] != Unlinked || found[n+1] != slices.Index(sources, longest) {
		return nil, err
	}
	return found[:n], nil
}

// checkFaithful rejects a text, given as its sentences, unless it is shown to keep every directive and add none.
func (w Writer) checkFaithful(ctx context.Context, directives, sentences []string) (Reason, error) {
	for _, check := range []struct {
		instruction, name string
		items, sources    []string
	}{
		{keptInstruction, "kept", directives, sentences},
		{addedInstruction, "added", sentences, append(slices.Clone(directives), framing)},
	} {
		found, err := w.match(ctx, check.instruction, check.name, check.items, check.sources)
		if found == nil || slices.Contains(found, Unlinked) {
			return unfaithful, err
		}
	}
	return "", nil
}
