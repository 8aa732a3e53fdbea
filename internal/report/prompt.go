package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"hone/internal/phrase"
)

// prompt is a system prompt as a page shows it.
type prompt struct {
	Title, Text string
	Size        string
	// LeftOut says what Text lacks, and where the whole prompt is.
	LeftOut string
}

// shot matches a few-shot example. One that is never closed runs to the end.
var shot = regexp.MustCompile(`(?is)<example(?:\s[^>]*)?>.*?(?:</example>|\z)`)

const shotLeftOut = "[few-shot example left out]"

// show returns a prompt's text. Few-shot examples are conversations, so only a private page has them.
func (p *page) show(text string) string {
	if p.Private {
		return text
	}
	return shot.ReplaceAllLiteralString(text, shotLeftOut)
}

// showPiece returns a piece of a prompt, which may have been cut from the middle of a few-shot example.
func (p *page) showPiece(piece string) string {
	if !p.Private && slices.ContainsFunc(p.shots, func(s string) bool { return strings.Contains(s, squeeze(piece)) }) {
		return shotLeftOut
	}
	return p.show(piece)
}

// noteShots keeps a prompt's few-shot examples for showPiece.
func (p *page) noteShots(text string) {
	for _, found := range shot.FindAllString(text, -1) {
		p.shots = append(p.shots, squeeze(found))
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// prompt shows a prompt whose whole text is in a file of the run.
func (p *page) prompt(title, text, file string) *prompt {
	shown := &prompt{Title: title, Text: p.show(text), Size: phrase.Counted(len(strings.Fields(text)), "word")}
	if shown.Text != text {
		shown.LeftOut = "Left out, since this page holds no conversation: " + phrase.Counted(len(shot.FindAllString(text, -1)), "few-shot example") +
			". The whole prompt, which is the one that was scored, is in the run's " + file + "."
	}
	return shown
}

// diffLine is a sentence of a diff.
type diffLine struct {
	Text           string
	Removed, Added bool
}

// sentence matches a sentence or the rest of a line. The number of a list's item does not end one.
var sentence = regexp.MustCompile(`(?m)\S.*?(?:(?:\D\.|[!?])["')\]]?[ \t]|[。！？]|$)`)

// diff compares two prompts sentence by sentence, since a search adds and drops whole sentences.
func (p *page) diff(before, after string) (lines []diffLine) {
	old, now := p.sentences(before), p.sentences(after)
	add := func(sentences []string, as diffLine) {
		for _, as.Text = range sentences {
			lines = append(lines, as)
		}
	}
	at := 0
	for _, d := range lcs.DiffLines(old, now) {
		add(now[at:d.ReplStart], diffLine{})
		add(old[d.Start:d.End], diffLine{Removed: true})
		add(now[d.ReplStart:d.ReplEnd], diffLine{Added: true})
		at = d.ReplEnd
	}
	add(now[at:], diffLine{})
	return lines
}

func (p *page) sentences(prompt string) []string {
	sentences := sentence.FindAllString(p.show(prompt), -1)
	for i, s := range sentences {
		sentences[i] = strings.TrimSpace(s)
	}
	return sentences
}
