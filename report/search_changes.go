package report

import (
	"path/filepath"
	"slices"
	"strings"

	"hone/internal/phrase"
	"hone/report/internal/browse"
	"hone/report/internal/doc"
	"hone/search"
)

// changes shows how the new prompt differs from the baseline, and why.
func (b *builder) changes(t search.TargetResult) doc.Block {
	if t.Candidate == "" {
		return doc.Block{}
	}
	diff, form := b.diff(t.BaselinePrompt, t.Candidate, t.Search), formName(t.Search.Form)
	block := doc.Block{
		Title: "What changed", Diff: diff,
		Text:   "From " + t.Baseline + " to the new prompt" + when(form != "", ", whose form is "+form) + ".",
		Facts:  []doc.Fact{{Label: "Sentences", Value: diff.Summary(), Only: doc.Terminal}},
		Blocks: b.additions(t, diff),
	}
	if len(t.Pinned) > 0 {
		block.Notes = []string{"Pinned, and so kept word for word: " + phrase.Counted(len(t.Pinned), "passage") + "."}
	}
	return block
}

// additions says what kind of failure each added directive answers. Only a private page has the failing cases.
func (b *builder) additions(t search.TargetResult, diff doc.Diff) []doc.Block {
	old := strings.Join(append(diff.Sentences(doc.Reworded), phrase.Squeeze(t.BaselinePrompt)), "\n")
	added := where(t.Search.Directives, func(d search.DirectiveEstimate) bool {
		return d.Kept && !strings.Contains(old, phrase.Squeeze(d.Text))
	})
	if !slices.ContainsFunc(added, func(d search.DirectiveEstimate) bool { return d.Failure != "" || d.Cases != nil }) {
		return nil
	}
	kinds := doc.Block{
		Title: "What each addition answers",
		Help: "The kind of failure that the search saw without it, and where most of those cases lie." +
			when(!b.Private, " The cases are conversations, so only hone report --examples shows them."),
	}
	for _, d := range added {
		var places []string
		for _, tag := range d.Tags {
			places = append(places, tagName(tag))
		}
		failure := doc.Sentence("Failure", phrase.Capital(b.showPiece(d.Failure)))
		switch place := strings.Join(places, " and "); {
		case d.Failure != "":
			failure.Aside = when(place != "", "mostly on "+place)
		case d.Cases != nil:
			failure.Text = "Misses criteria" + when(place != "", ", mostly on "+place)
		default:
			failure.Text, failure.Aside = "None was recorded", "it came from "+d.Origin
		}
		kinds.Table.Add(doc.Sentence("Addition", b.showPiece(d.Text)), failure)
	}
	if !b.Private {
		return []doc.Block{kinds}
	}
	cases, err := browse.Cases(filepath.Join(b.Dir, t.Search.CasesFile), added)
	if err != nil && t.Search.CasesFile != "" { // the result stands without them
		kinds.Notes = []string{"The failing cases cannot be read from the run's " + t.Search.CasesFile + "."}
	}
	return append([]doc.Block{kinds}, cases...)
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

// edited warns that the new prompt does not hold the user's whole, or else that it drops some of the baseline.
func (b *builder) edited(t search.TargetResult) string {
	dropped := len(where(t.Edits, func(e search.Edit) bool { return e.After == "" }))
	changes := joined(" and ", when(dropped > 0, "drops "+phrase.Count(dropped)),
		when(len(t.Edits) > dropped, "rewords "+phrase.Count(len(t.Edits)-dropped)))
	if changes != "" {
		return "The new prompt " + changes + " of your sentences."
	}
	dropped = len(b.diff(t.BaselinePrompt, t.Candidate, t.Search).Sentences(doc.Dropped))
	return when(t.Candidate != "" && dropped > 0,
		"The new prompt lacks "+phrase.Counted(dropped, "sentence")+" of "+t.Baseline+".")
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
