package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"hone/internal/phrase"
	"hone/report/internal/diff"
	"hone/report/internal/doc"
	"hone/search"
)

// shot matches a few-shot example. One that is never closed runs to the end.
var shot = regexp.MustCompile(`(?is)<example(?:\s[^>]*)?>.*?(?:</example>|\z)`)

const shotLeftOut = "[few-shot example left out]"

// show returns a prompt's text. Few-shot examples are conversations, so only a private page has them,
// unless they are invented.
func (b *builder) show(text string) string {
	if b.Private || b.invented {
		return text
	}
	return shot.ReplaceAllLiteralString(text, shotLeftOut)
}

// showPiece returns a piece of a prompt, which may have been cut from the middle of a few-shot example.
func (b *builder) showPiece(piece string) string {
	cutFrom := func(shot string) bool { return strings.Contains(shot, phrase.Squeeze(piece)) }
	if !b.Private && piece != "" && slices.ContainsFunc(b.shots, cutFrom) {
		return shotLeftOut
	}
	return b.show(piece)
}

// noteShots keeps a search's few-shot examples for showPiece. The default algorithm takes none from the data,
// so where no seed has one, they are the writer's inventions, which a reviewer must see.
func (b *builder) noteShots(r *search.Result) {
	var given, made []string
	for _, t := range r.Results {
		given, made = append(given, t.BaselinePrompt), append(made, t.Candidate)
		for _, c := range t.Search.Candidates {
			given, made = append(given, when(c.Operator == "seed", c.Prompt)), append(made, c.Prompt)
		}
	}
	if b.invented = r.Algorithm == search.Directives && !slices.ContainsFunc(given, shot.MatchString); b.invented {
		return
	}
	for _, prompt := range append(given, made...) {
		for _, found := range shot.FindAllString(prompt, -1) {
			b.shots = append(b.shots, phrase.Squeeze(found))
		}
	}
}

// prompt shows a prompt of the run. One without a file of its own is in result.json.
func (b *builder) prompt(title, text, file string) doc.Prompt {
	p := doc.Prompt{
		Title: title, Size: phrase.Counted(len(strings.Fields(text)), "word"), Text: b.show(text), Whole: text,
		File: file,
	}
	if p.Text != text {
		p.LeftOut = "Left out, since this page holds no conversation: " +
			phrase.Counted(len(shot.FindAllString(text, -1)), "few-shot example") +
			". The whole prompt, which is the one that was scored, is in the run's " + cmp.Or(file, "result.json") + "."
	}
	return p
}

// diff compares two prompts of a search, as far as the page may show them.
func (b *builder) diff(before, after string, e search.Estimates) doc.Diff {
	var wordings [][]string
	for _, d := range e.Directives {
		wordings = append(wordings, append([]string{d.Text}, d.OtherWordings...))
	}
	return diff.Prompts(b.show(before), b.show(after), wordings...)
}
