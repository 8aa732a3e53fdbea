package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"hone/internal/phrase"
	"hone/report/internal/doc"
)

// shot matches a few-shot example. One that is never closed runs to the end.
var shot = regexp.MustCompile(`(?is)<example(?:\s[^>]*)?>.*?(?:</example>|\z)`)

const shotLeftOut = "[few-shot example left out]"

// show returns a prompt's text. Few-shot examples are conversations, so only a private page has them.
func (b *builder) show(text string) string {
	if b.Private {
		return text
	}
	return shot.ReplaceAllLiteralString(text, shotLeftOut)
}

// showPiece returns a piece of a prompt, which may have been cut from the middle of a few-shot example.
func (b *builder) showPiece(piece string) string {
	cutFrom := func(shot string) bool { return strings.Contains(shot, squeeze(piece)) }
	if !b.Private && piece != "" && slices.ContainsFunc(b.shots, cutFrom) {
		return shotLeftOut
	}
	return b.show(piece)
}

// noteShots keeps a prompt's few-shot examples for showPiece.
func (b *builder) noteShots(text string) {
	for _, found := range shot.FindAllString(text, -1) {
		b.shots = append(b.shots, squeeze(found))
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

// sentence matches a sentence or the rest of a line. The number of a list's item does not end one.
var sentence = regexp.MustCompile(`(?m)\S.*?(?:(?:\D\.|[!?])["')\]]?[ \t]|[。！？]|$)`)

// diff compares two prompts sentence by sentence, since a search adds and drops whole sentences.
func (b *builder) diff(before, after string) (lines []doc.DiffLine) {
	old, now := b.split(before), b.split(after)
	add := func(sentences []string, as doc.DiffLine) {
		for _, as.Text = range sentences {
			lines = append(lines, as)
		}
	}
	at := 0
	for _, d := range lcs.DiffLines(old, now) {
		add(now[at:d.ReplStart], doc.DiffLine{})
		add(old[d.Start:d.End], doc.DiffLine{Removed: true})
		add(now[d.ReplStart:d.ReplEnd], doc.DiffLine{Added: true})
		at = d.ReplEnd
	}
	add(now[at:], doc.DiffLine{})
	return lines
}

func (b *builder) split(prompt string) []string {
	sentences := sentence.FindAllString(b.show(prompt), -1)
	for i, s := range sentences {
		sentences[i] = strings.TrimSpace(s)
	}
	return sentences
}
