package mutate

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"hone/internal/lenient"
	"hone/internal/schema"
)

const (
	rephraseInstruction = `Rephrase each instruction below in two ways: one firmer, and one more concrete. ` +
		`Each must ask for the same behaviour under the same conditions, no more and no less.`
	shortenInstruction = `Shorten each instruction below, if it has words that do no work. The new one must ask ` +
		`for all that the old one does, with every condition and exception, and be a whole sentence that reads well. ` +
		`Leave out any instruction that cannot be shortened without loss: the list may be empty.`
	fuseInstruction = `The two instructions below overlap. ` +
		`Merge them into one that asks for both and is shorter than the two together.`
	directiveRules = `
An instruction is addressed to the assistant, in the imperative, and makes sense alone. It asks for one behaviour, ` +
		`with its condition or exception if it has one. Use no more words than it needs: ` +
		`about 20 will mostly do, and 45 is the limit. Say nothing of grading.
Reply with one JSON object, whose field "instructions" is a list of strings, and no comment.`
)

// Rephrase returns other wordings of the directives, and for each the index of its parent.
// Where the writer cannot be trusted to check their meaning, shared words must show it.
func (w Writer) Rephrase(ctx context.Context, directives []string) (children []Child, parents []int, err error) {
	return w.restate(ctx, rephraseInstruction, directives, func(child string) int {
		similarity := func(directive string) float64 { return Similarity(child, directive) }
		closest := slices.MaxFunc(directives, func(x, y string) int {
			return cmp.Compare(similarity(x), similarity(y))
		})
		if similarity(closest) < uncheckedSimilarity {
			return Unlinked
		}
		return slices.Index(directives, closest)
	})
}

// Shorten is like Rephrase for wordings with fewer words. The writer may decline any or all, and
// none passes unless it is found to keep its meaning.
func (w Writer) Shorten(ctx context.Context, directives []string) (children []Child, parents []int, err error) {
	children, parents, err = w.restate(ctx, shortenInstruction, directives, func(string) int { return Unlinked })
	for i, parent := range parents {
		if parent == Unlinked {
			continue
		}
		switch kept := float64(Length(children[i].Text)) / float64(Length(directives[parent])); {
		case kept >= 1:
			children[i], parents[i] = Child{Rejected: TooLong}, Unlinked
		case kept < leastKept:
			children[i], parents[i] = Child{Rejected: fragment}, Unlinked
		}
	}
	return children, parents, err
}

// restate asks for wordings, and then which directive each means the same as. unchecked answers that
// in place of a writer that fails its test. The parent of a rejected child is [Unlinked].
func (w Writer) restate(
	ctx context.Context, instruction string, directives []string, unchecked func(child string) int,
) ([]Child, []int, error) {
	room := 4 * Length(strings.Join(directives, " "))
	children, err := w.editDirectives(ctx, instruction, room, "", numbered("instructions", directives))
	if err != nil {
		return nil, nil, err
	}
	children = slices.DeleteFunc(children, func(c Child) bool {
		return declined(c) || slices.ContainsFunc(directives, func(old string) bool { return Same(old, c.Text) })
	})
	var texts []string
	for _, c := range children {
		if c.Rejected == "" {
			texts = append(texts, c.Text)
		}
	}
	checked, err := w.match(ctx, sameInstruction, "same", texts, directives)
	if err != nil {
		return nil, nil, err
	}
	parents := slices.Repeat([]int{Unlinked}, len(children))
	for i, c := range children {
		switch {
		case c.Rejected != "":
			continue
		case checked == nil:
			parents[i] = unchecked(c.Text)
		default:
			parents[i] = checked[slices.Index(texts, c.Text)]
		}
		if parents[i] == Unlinked {
			children[i] = Child{Rejected: unfaithful}
		}
	}
	return children, parents, nil
}

// Fuse returns a directive that does the work of two, and no more.
func (w Writer) Fuse(ctx context.Context, first, second string) (Child, error) {
	parents := []string{first, second}
	children, err := w.editDirectives(ctx, fuseInstruction, 0, "", numbered("instructions", parents))
	if err != nil {
		return Child{}, err
	}
	fused := slices.MaxFunc(children, func(x, y Child) int { return len(x.Text) - len(y.Text) })
	switch {
	case fused.Rejected != "":
		return fused, nil
	case Same(fused.Text, first) || Same(fused.Text, second):
		return Child{Rejected: Duplicate}, nil
	}
	rejected, err := w.checkFaithful(ctx, parents, []string{fused.Text})
	return child(fused.Text, rejected), err
}

// editDirectives returns at least one child. shown is the text of examples that the blocks hold.
func (w Writer) editDirectives(
	ctx context.Context, instruction string, extraTokens int, shown string, blocks ...string,
) ([]Child, error) {
	output := schema.Object(schema.Property{Name: "instructions", Schema: schema.List(schema.String)})
	ask := request(instruction+directiveRules, "instructions", output, directiveTokens+extraTokens, blocks...)
	lines, rejected, err := edit(ctx, w, ask, readDirectives)
	if err != nil {
		return nil, err
	}
	if len(lines) == 0 {
		return []Child{{Rejected: cmp.Or(rejected, Empty)}}, nil
	}
	children := make([]Child, len(lines))
	for i, line := range lines {
		children[i] = w.readDirective(line, shown)
	}
	return children, nil
}

// readDirective checks one item of a reply: a directive, or a failure, an arrow and a directive.
func (w Writer) readDirective(line, shown string) Child {
	failure := ""
	if before, after, found := strings.Cut(line, "=>"); found {
		failure, line = strings.TrimSuffix(tidy(before), "."), after
	}
	text := tidy(line)
	switch rejected := w.Filter.Check(text, maxDirectiveWords, shown); {
	case rejected != "":
		return Child{Rejected: rejected}
	case commentary.MatchString(text) || roleSentence.MatchString(text):
		return Child{Rejected: Commentary}
	case len(words(text)) < 2 || bareCondition.MatchString(text):
		return Child{Rejected: fragment}
	case w.Filter.Check(failure, maxFailureWords, shown) != "":
		failure = ""
	}
	return Child{Text: text, Failure: failure}
}

// declined reports whether a child stands for a reply that offered nothing.
func declined(c Child) bool { return c.Rejected == Empty }

var (
	// commentary matches a line that talks about instructions or answers rather than giving an instruction.
	commentary = regexp.MustCompile(`(?i)^(here|sure|certainly|okay|i|we|these|this|note:|explanation|reason|` +
		`the (assistant|answer|response|model|failures?|instructions?|first|second|above)s? ` +
		`(is|was|are|were|did|does|has|have|failed|fails|block))\b|[:?]$|[<>{}]`)
	// bareCondition matches a clause that says when, and has lost what.
	bareCondition = regexp.MustCompile(`(?i)^(if|when|whenever|where|unless|before|after) [^,;:—–]*$`)
	label         = regexp.MustCompile(`(?i)^(\*\*[^*]{1,40}(:\*\*|\*\*:)|` +
		`(new )?(instruction|version|option|firmer|sharper|concrete)( \d+)?:)\s*`)
)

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
