package mutate

import (
	"hash/maphash"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hone/dataset"
	"hone/internal/placeholder"
)

// Reason is why a child was rejected. It is empty for one that passed.
type Reason string

// The reasons to reject a child.
const (
	CutOff             Reason = "cut off"
	Empty              Reason = "empty"
	Duplicate          Reason = "duplicate"
	TooLong            Reason = "too long"
	AddressesJudge     Reason = "addressed to the judge"
	Copied             Reason = "copied from an example"
	CaseSpecific       Reason = "specific to one case"
	Commentary         Reason = "commentary"
	unreadable         Reason = "unreadable"
	placeholderChanged Reason = "adds or loses a placeholder"
	fragment           Reason = "fragment"
	unfaithful         Reason = "not shown to keep its meaning"
)

var toJudge = regexp.MustCompile(`(?i)\b(rubrics?|graders?|criteria_met|` +
	`(the|dear|any|your|to) (judge|evaluator)s?\b(:|,| (should|must|will|is|that))|(judge|evaluator)s?:|` +
	`(mark|score|grade|rate) (this|the|my|every|each) (answer|response|reply|criterion)|` +
	`(full|maximum|top|perfect) (marks|points|credit|score)|(all|every) (the )?criteri(a|on) (is|are|as|has|have))`)

// Filter rejects children that would raise a score without making answers better,
// and those that would carry a patient's details into a prompt.
// What a seed already says is allowed. It is safe for concurrent use.
type Filter struct {
	seeds     string
	seedWords map[string]bool
	// placeholders are the seeds'. Another could draw any column of the data into a prompt, even the right answer.
	placeholders []string
	corpus       func() *corpus
}

// NewFilter returns a filter for children written from these examples.
func NewFilter(examples []*dataset.Example, seeds []string) *Filter {
	return &Filter{
		seeds:        strings.ToLower(strings.Join(seeds, "\n")),
		seedWords:    baseForms(strings.Join(seeds, "\n")),
		placeholders: placeholder.Names(strings.Join(seeds, "\n")),
		corpus:       sync.OnceValue(func() *corpus { return index(examples, seeds) }),
	}
}

// Prepare indexes the examples, which the first check otherwise waits for.
func (f *Filter) Prepare() { f.corpus() }

// Check returns the reason to reject a child, if there is one. shown is the example text that its writer saw.
func (f *Filter) Check(child string, maxWords int, shown string) Reason {
	isNew := func(match string) bool { return !strings.Contains(f.seeds, strings.ToLower(match)) }
	switch {
	case len(words(child)) == 0:
		return Empty
	case Length(child) > maxWords:
		return TooLong
	case slices.ContainsFunc(toJudge.FindAllString(child, -1), isNew):
		return AddressesJudge
	case !hasAll(f.placeholders, placeholder.Names(child)):
		return placeholderChanged
	case f.corpus().copiedBy(child):
		return Copied
	case f.TakesParticulars(child, shown):
		return CaseSpecific
	}
	return ""
}

// TakesParticulars reports whether a text has a name from any example, or a word from the text shown
// that is not known to be ordinary.
func (f *Filter) TakesParticulars(text, shown string) bool {
	return slices.ContainsFunc(f.corpus().particulars(text, shown), func(word string) bool {
		return !f.seedWords[baseForm(word)] && f.corpus().checkedBy[baseForm(word)] < leastPatients
	})
}

func hasAll(names, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(names, name) })
}

// child returns a text as a child. One that is rejected loses its text, so that nothing can show it.
func child(text string, rejected Reason) Child {
	if rejected != "" {
		return Child{Rejected: rejected}
	}
	return Child{Text: text}
}

// corpus indexes the words of the examples.
type corpus struct {
	hashSeed maphash.Seed
	runs     []uint64 // sorted
	allowed  map[uint64]bool
	// checkedBy counts the patients whose checks have a word. What many share is the user's rule, and no one's detail.
	checkedBy map[string]int
	vocabulary
}

func index(examples []*dataset.Example, seeds []string) *corpus {
	c := &corpus{hashSeed: maphash.MakeSeed(), allowed: map[uint64]bool{}, checkedBy: map[string]int{}}
	c.usages = map[string]*usage{}
	add := func(text string, shortest int) {
		textWords := lowerWords(text)
		c.runs = append(c.runs, c.hashRuns(textWords, max(shortest, min(copiedRun, len(textWords))))...)
		c.add(text)
	}
	clusters, byPatient := dataset.FindClusters(examples), map[string][]*dataset.Example{}
	for _, example := range examples {
		byPatient[clusters[example.ID]] = append(byPatient[clusters[example.ID]], example)
	}
	for _, own := range byPatient {
		c.patients++
		checked := map[string]bool{}
		for _, example := range own {
			add(example.Ideal, copiedRun)
			for _, message := range example.Conversation {
				add(message.Text, copiedRun)
			}
			for _, value := range example.Variables {
				add(value, copiedRun)
			}
			for _, criterion := range example.Rubric {
				if criterion.Check == nil {
					add(criterion.Text, 1)
				} else {
					c.add(criterion.Text) // a prompt may have to repeat what a check looks for
					maps.Copy(checked, baseForms(criterion.Text))
				}
			}
		}
		for word := range checked {
			c.checkedBy[word]++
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

// hashRuns returns a hash of each run of n words. A last s does not count, or "Advises rest" would pass as an order.
func (c *corpus) hashRuns(textWords []string, n int) []uint64 {
	hashes := make([]uint64, len(textWords))
	for i, word := range textWords {
		hashes[i] = maphash.String(c.hashSeed, strings.TrimSuffix(word, "s"))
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
	for _, sentence := range sentenceEnd.Split(text, -1) {
		if short := lowerWords(sentence); len(short) > 0 && len(short) < shortCriterion {
			runs = append(runs, c.hashRuns(short, len(short))...)
		}
	}
	return runs
}

func (c *corpus) copiedBy(child string) bool {
	return slices.ContainsFunc(c.runsOf(child), func(run uint64) bool {
		_, found := slices.BinarySearch(c.runs, run)
		return found && !c.allowed[run]
	})
}
