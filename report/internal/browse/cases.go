package browse

import (
	"strings"

	"hone/dataset"
	"hone/internal/jsonl"
	"hone/internal/phrase"
	"hone/report/internal/doc"
	"hone/search"
)

// longestCase is how many characters of a failing case's conversation are shown.
const longestCase = 600

// Cases returns a folded table of each directive's failing cases, whose examples are in the file at path.
func Cases(path string, directives []search.DirectiveEstimate) (blocks []doc.Block, err error) {
	examples := map[string]*dataset.Example{}
	for example, err := range jsonl.Read[dataset.Example](path) {
		if err != nil {
			return nil, err
		}
		examples[example.ID] = &example
	}
	for _, d := range directives {
		block := doc.Block{Only: doc.Page, Folded: true}
		for _, c := range d.Cases {
			e := examples[c.ExampleID]
			if e == nil || c.Criterion < 0 || c.Criterion >= len(e.Rubric) {
				continue // a live search has not written it yet
			}
			criterion := e.Rubric[c.Criterion]
			block.Table.Add(doc.Sentence("What the user said", cut(strings.Join(asked(e), " / "), longestCase)).
				With(e.ID),
				doc.Sentence("Criterion that was failed", criterion.Text).With(points(criterion)+" points"))
		}
		block.Title = phrase.Counted(len(block.Table.Rows), "failing case") + " for: " + d.Text
		blocks = append(blocks, block)
	}
	return blocks, nil
}
