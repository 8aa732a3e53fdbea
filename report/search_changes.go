package report

import (
	"hone/internal/phrase"
	"hone/report/internal/doc"
	"hone/search"
)

// changes shows how the new prompt differs from the baseline, and why.
func (b *builder) changes(t search.TargetResult) doc.Block {
	if t.Candidate == "" {
		return doc.Block{}
	}
	diff := b.diff(t.BaselinePrompt, t.Candidate, t.Search)
	block := doc.Block{
		Title: "What changed", Diff: diff,
		Text:  "From " + t.Baseline + " to the new prompt.",
		Facts: []doc.Fact{{Label: "Sentences", Value: diff.Summary, Only: doc.Terminal}},
	}
	if len(t.Pinned) > 0 {
		block.Notes = []string{"Pinned, and so kept word for word: " + phrase.Counted(len(t.Pinned), "passage") + "."}
	}
	return block
}

func (b *builder) edits(t search.TargetResult) doc.Block {
	block := doc.Block{Title: "What the new prompt drops or rewords"}
	for _, e := range t.Edits {
		after := doc.Sentence("Now", b.showPiece(e.After))
		if e.After == "" {
			after = after.Badged(doc.Bad.Says("dropped"))
		}
		block.Table.Add(doc.Sentence("Yours", b.showPiece(e.Before)), after)
	}
	return block
}

// edited warns that the new prompt does not hold the user's whole.
func edited(edits []search.Edit) string {
	dropped := len(where(edits, func(e search.Edit) bool { return e.After == "" }))
	changes := joined(" and ", when(dropped > 0, "drops "+phrase.Count(dropped)),
		when(len(edits) > dropped, "rewords "+phrase.Count(len(edits)-dropped)))
	return when(changes != "", "The new prompt "+changes+" of your sentences. Read each before you use it.")
}

func (b *builder) suggestions(t search.TargetResult) doc.Block {
	block := doc.Block{
		Title: "Sentences of yours that seem to hurt",
		Text:  "They were kept. Each effect is a search estimate, in points, and was not confirmed.",
	}
	for _, s := range t.Suggestions {
		block.Table.Add(doc.Sentence("Sentence", b.showPiece(s.Text)), span("Effect", phrase.Gain, s.Effect))
	}
	return block
}
