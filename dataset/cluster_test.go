package dataset

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hone/llm"
)

func asked(id, text string) *Example {
	return &Example{ID: id, Conversation: []llm.Message{{Role: llm.User, Text: text}}, Rubric: knee.Rubric}
}

// prose returns n conversations of made-up words, the common ones far commoner than the rest.
func prose(n, words int) []*Example {
	rng := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(rng, 1.1, 3, 20_000)
	examples := make([]*Example, n)
	for i := range examples {
		var text strings.Builder
		for range words {
			word := rand.New(rand.NewPCG(zipf.Uint64(), 0))
			for range 2 + word.IntN(7) {
				text.WriteByte(byte('a' + word.IntN(26)))
			}
			text.WriteByte(' ')
		}
		examples[i] = asked(fmt.Sprint(i), text.String())
	}
	return examples
}

// smallEdits are ways in which a conversation comes to be in a file twice.
var smallEdits = map[string]func(string) string{
	"full stop": func(s string) string { return s + "." },
	"capitals":  strings.ToUpper,
	"spacing":   func(s string) string { return strings.ReplaceAll(s, " ", "\u00a0\n") },
	"quotes":    func(s string) string { return "“" + s + "”" },
	"greeting":  func(s string) string { return "Hi, " + s },
	"thanks":    func(s string) string { return s + " Thanks!" },
	"typo":      func(s string) string { c := []rune(s); return string(slices.Delete(c, len(c)/2, len(c)/2+1)) },
}

// withCopies adds a copy of each example, whose last turn is edited and whose ID ends in +.
func withCopies(examples []*Example, edit func(string) string) []*Example {
	all := slices.Clone(examples)
	for _, e := range examples {
		twin := *e
		twin.ID, twin.Conversation = e.ID+"+", slices.Clone(e.Conversation)
		last := &twin.Conversation[len(twin.Conversation)-1]
		last.Text = edit(last.Text)
		all = append(all, &twin)
	}
	return all
}

func TestNearDuplicatesNeverCrossTheSplit(t *testing.T) {
	preamble := prose(20, 150)[19].Conversation[0].Text
	for name, edit := range smallEdits {
		for _, before := range []string{"", preamble} {
			originals := prose(60, 20)
			examples := withCopies(originals, edit)
			for _, e := range examples {
				e.Group = "patient " + e.ID
				e.Conversation = slices.Insert(e.Conversation, 0, llm.Message{Role: llm.System, Text: before})
			}
			training, held := Split(examples, 40, 1)
			for _, e := range held {
				original := strings.TrimSuffix(e.ID, "+")
				if slices.Contains(ids(training), original) || slices.Contains(ids(training), original+"+") {
					t.Errorf("%s: %s is on both sides", name, e.ID)
				}
			}
			if n := Summarize(examples).Clusters; n != 60 || len(held) != 40 {
				t.Errorf("%s: %d clusters, and %d examples held out", name, n, len(held))
			}
			clusters := FindClusters(examples)
			if slices.Reverse(examples); !maps.Equal(clusters, FindClusters(examples)) {
				t.Errorf("%s: the order changed the clusters", name)
			}
		}
	}
}

func TestDistinctConversationsStayApart(t *testing.T) {
	var form, pictures, charts []*Example
	for i := range 400 {
		form = append(form, asked(fmt.Sprint(i), fmt.Sprintf(
			"My patient is %d years old and weighs %d kg. What dose of amoxicillin is right?", 2+i%20, 10+i/20)))
	}
	for i := range 5 {
		e := asked(fmt.Sprint(i), "What is this rash on my forearm, and should I see someone?")
		e.Conversation[0].Images = []string{fmt.Sprintf("https://example.com/%d.png", i)}
		pictures = append(pictures, e)
		chart := asked(fmt.Sprint(i), "Sex: female. Age: 61. No earlier visits.")
		chart.Group, chart.Case, chart.Rubric = chart.ID, i, []Criterion{{Text: fmt.Sprint("Orders test ", i)}}
		charts = append(charts, chart)
	}
	for name, examples := range map[string][]*Example{
		"a form": form, "pictures": pictures, "charts": charts, "numbered": themed(1200), "long": prose(30, 3000),
		"short": {asked("a", "头痛怎么办"), asked("b", "胃痛怎么办"), asked("c", "🤒"), asked("d", "🤕")},
	} {
		if n := Summarize(examples).Clusters; n != len(examples) {
			t.Errorf("%s: %d examples make %d clusters", name, len(examples), n)
		}
	}
}

func TestFormat1ClustersGiveTheSplitOfThatFormat(t *testing.T) {
	examples := withCopies(themed(6), smallEdits["full stop"])
	examples[0].Group, examples[1].Group = "ann", "ann"
	training, held := Format1Clusters(examples).Split(examples, 6, 7)
	const want = "[3+ 5 4+ 0+ 2+ 2] [3 1 0 1+ 4 5+]"
	if got := fmt.Sprint(ids(training), ids(held)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !slices.ContainsFunc(held, FindClusters(examples).Near(training)) {
		t.Error("no held-out example is found to be near one that was searched on")
	}
}

func BenchmarkFindClusters(b *testing.B) {
	for _, n := range []int{5000, 50_000} {
		examples := prose(n, 120)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				FindClusters(examples)
			}
		})
	}
}
