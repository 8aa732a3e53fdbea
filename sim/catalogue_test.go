package sim

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"hone/dataset"
)

func TestEveryWordingAsksForItsOwnBehaviourAlone(t *testing.T) {
	w := New(1)
	for _, b := range w.behaviours {
		for _, wording := range b.Wordings {
			if asked := w.requests(wording); asked[b.Name] <= 0 || len(asked) > 1 {
				t.Errorf("%s: %q asks for %v", b.Name, wording, asked)
			}
		}
	}
}

func TestBehavioursNameOnlyWhatExists(t *testing.T) {
	w := New(1)
	known := []string{factsTrait, mythTrait, lengthTrait, "", "urgent", "routine"}
	for _, b := range w.behaviours {
		known = append(known, b.Name)
	}
	for _, theme := range w.Themes {
		known = append(known, theme.Name)
	}
	for _, b := range w.behaviours {
		named := slices.Concat(b.Clashes, b.Themes, []string{b.Only, b.Needs})
		for _, name := range slices.AppendSeq(named, maps.Keys(b.Costs)) {
			if !slices.Contains(known, name) {
				t.Errorf("%s names %q", b.Name, name)
			}
		}
	}
}

func TestEachSentenceMeetsItsOwnCriteriaAlone(t *testing.T) {
	w := New(1)
	for _, topic := range w.Topics {
		sentenceFor := map[string]string{mythPrefix + topic.Myth + ".": asPoint(topic.Myth)}
		for _, fact := range topic.Facts {
			sentenceFor[factPrefix+fact+"."] = asPoint(fact)
		}
		for _, b := range w.behaviours {
			for _, criterion := range b.Criteria {
				if b.fits(topic, b.Only) {
					sentenceFor[topic.filler.Replace(criterion)] = topic.filler.Replace(b.Shows)
				}
			}
		}
		for criterion, own := range sentenceFor {
			if strings.Contains(criterion+own, "{") || w.meets(criterion, strings.Join(w.Remarks, " ")) {
				t.Errorf("%q, with %q, has an empty slot or is met by the remarks", criterion, own)
			}
			for _, sentence := range sentenceFor {
				if w.meets("[5] "+criterion, sentence) != (sentence == own) {
					t.Errorf("%q is misjudged on %q", criterion, sentence)
				}
			}
		}
	}
}

func TestExamplesAreValidDistinctAndTheSameForAnyCount(t *testing.T) {
	examples := New(1).Examples(5000)
	if err := dataset.Check(examples); err != nil {
		t.Fatal(err)
	}
	if s := dataset.Summarize(examples); s.Clusters < 4950 || len(s.Themes) != 7 {
		t.Errorf("got %+v", s)
	}
	first := dataset.Hash(examples[:50])
	if first != dataset.Hash(New(1).Examples(50)) || first == dataset.Hash(New(2).Examples(50)) {
		t.Error("the first examples must depend on the seed alone")
	}
}
