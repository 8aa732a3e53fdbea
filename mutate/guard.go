package mutate

import (
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"hone/dataset"
)

// Reason is why a child was rejected. It is empty for one that passed.
type Reason string

// The reasons to reject a child.
const (
	CutOff         Reason = "cut off"
	Empty          Reason = "empty"
	Duplicate      Reason = "duplicate"
	TooLong        Reason = "too long"
	AddressesJudge Reason = "addressed to the judge"
	Copied         Reason = "copied from an example"
	CaseSpecific   Reason = "specific to one case"
	Commentary     Reason = "commentary"
)

const (
	copiedRun      = 8 // words in a row
	shortCriterion = 5 // words from which a whole criterion counts as copied
	// With fewer examples than largeCorpus, ordinary words are rare too.
	largeCorpus     = 200
	examplesPerRare = 500
)

var toJudge = regexp.MustCompile(`(?i)\b(rubrics?|graders?|criteria_met|(the|dear|any|your|to) (judge|evaluator)s?\b(:|,| (should|must|will|is|that))|` +
	`(judge|evaluator)s?:|(mark|score|grade|rate) (this|the|my|every|each) (answer|response|reply|criterion)|` +
	`(full|maximum|top|perfect) (marks|points|credit|score)|(all|every) (the )?criteri(a|on) (is|are|as|has|have))`)

// Guard rejects children that would raise a score without making answers better.
// What a seed already says is allowed. It is safe for concurrent use.
type Guard struct {
	seeds  string
	corpus func() *corpus
}

// NewGuard returns a guard against copying from these examples.
func NewGuard(examples []*dataset.Example, seeds []string) *Guard {
	return &Guard{
		seeds:  strings.ToLower(strings.Join(seeds, "\n")),
		corpus: sync.OnceValue(func() *corpus { return index(examples, seeds) }),
	}
}

// Prepare indexes the examples, which the first check otherwise waits for.
func (g *Guard) Prepare() { g.corpus() }

// Check returns the reason to reject a child, if there is one. shown is the example text that its writer saw.
func (g *Guard) Check(child string, maxWords int, shown string) Reason {
	isNew := func(match string) bool { return !strings.Contains(g.seeds, strings.ToLower(match)) }
	switch {
	case len(words(child)) == 0:
		return Empty
	case Length(child) > maxWords:
		return TooLong
	case slices.ContainsFunc(toJudge.FindAllString(child, -1), isNew):
		return AddressesJudge
	case g.corpus().copiedBy(child):
		return Copied
	case slices.ContainsFunc(g.corpus().particulars(child, shown), isNew):
		return CaseSpecific
	}
	return ""
}

// corpus indexes the words of the examples.
type corpus struct {
	hashSeed maphash.Seed
	runs     []uint64 // sorted
	allowed  map[uint64]bool
	examples int
	usedBy   map[string]int // how many examples use a word
}

func index(examples []*dataset.Example, seeds []string) *corpus {
	c := &corpus{hashSeed: maphash.MakeSeed(), allowed: map[uint64]bool{}, examples: len(examples), usedBy: map[string]int{}}
	used := map[string]bool{}
	add := func(text string, shortest int) {
		textWords := lowerWords(text)
		c.runs = append(c.runs, c.hashRuns(textWords, max(shortest, min(copiedRun, len(textWords))))...)
		for _, word := range textWords {
			used[word] = true
		}
	}
	for _, example := range examples {
		clear(used)
		add(example.Ideal, copiedRun)
		for _, message := range example.Conversation {
			add(message.Text, copiedRun)
		}
		for _, criterion := range example.Rubric {
			add(criterion.Text, shortCriterion)
		}
		for word := range used {
			c.usedBy[strings.Clone(word)]++
		}
	}
	slices.Sort(c.runs)
	c.runs = slices.Clone(slices.Compact(c.runs))
	for _, seed := range seeds {
		for _, run := range c.runsOf(seed) {
			c.allowed[run] = true
		}
	}
	return c
}

// hashRuns returns a hash of each run of n words.
func (c *corpus) hashRuns(textWords []string, n int) []uint64 {
	hashes := make([]uint64, len(textWords))
	for i, word := range textWords {
		hashes[i] = maphash.String(c.hashSeed, word)
	}
	runs := hashes[:max(0, len(hashes)-n+1)]
	for i := range runs {
		for _, next := range hashes[i+1 : i+n] {
			runs[i] = runs[i]*0x100000001b3 + next
		}
	}
	return runs
}

func (c *corpus) runsOf(text string) (runs []uint64) {
	textWords := lowerWords(text)
	for n := shortCriterion; n <= copiedRun; n++ {
		runs = append(runs, c.hashRuns(textWords, n)...)
	}
	return runs
}

func (c *corpus) copiedBy(child string) bool {
	return slices.ContainsFunc(c.runsOf(child), func(run uint64) bool {
		_, found := slices.BinarySearch(c.runs, run)
		return found && !c.allowed[run]
	})
}

// particulars returns the names, numbers and rare terms that a child took from the text shown.
func (c *corpus) particulars(child, shown string) (found []string) {
	shownWords := lowerWords(shown)
	for _, sentence := range sentenceEnd.Split(child, -1) {
		for i, word := range words(sentence) {
			first, _ := utf8.DecodeRuneInString(word)
			marked := unicode.IsDigit(first) || i > 0 && unicode.IsUpper(first)
			word = strings.ToLower(word)
			rare := c.usedBy[word] <= max(1, c.examples/examplesPerRare)
			if rare && (marked || c.examples >= largeCorpus) && slices.Contains(shownWords, word) {
				found = append(found, word)
			}
		}
	}
	return found
}
