package dataset

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// The tuning constants of the search for near-duplicates. All are guesses, checked on HealthBench's conversations.
// A resumed search must find its split again, so changing one needs a new format of run folder.
const (
	shingleLength = 5   // in letters
	minJaccard    = 0.7 // the share of their shingles that near-duplicates have in common
	minShared     = 12  // shingles; fewer say nothing
	// Of a longer conversation, so many letters at each end are compared.
	endLength = 2000
	// What more than this share of the conversations have in common, and more than minTemplate, is a template.
	templateShare = 0.1
	minTemplate   = 10
	// A text is filed under each run of bandLength among its sketchLength least shingles,
	// and compared with the latest bucketDepth texts that were filed under the same run.
	sketchLength = 32
	bandLength   = 3
	bucketDepth  = 4
)

// text is a conversation without its letter case, spacing and punctuation.
type text struct {
	hash     uint64
	shingles []uint32 // hashed, sorted and distinct
	examples []int    // that have it
}

// nearDuplicates returns, for each example, the index of one that stands for all with nearly its conversation.
//
// It compares sets of shingles by their Jaccard similarity, and picks the pairs to compare by locality-sensitive
// hashing of a bottom-k sketch. A shared preamble or form does not make duplicates: its shingles are left out, and
// a chain of small edits that links a large part of the set is taken for a form whose blanks were filled in.
func nearDuplicates(examples []*Example) []int {
	texts := distinctTexts(examples)
	template := max(minTemplate, int(templateShare*float64(len(texts))))
	dropCommonShingles(texts, template)
	joined := joinSimilar(texts)
	sizes := make([]int, len(texts))
	for i := range texts {
		sizes[joined.find(i)]++
	}
	originals := make([]int, len(examples))
	for i, t := range texts {
		original := t
		if root := joined.find(i); sizes[root] <= template {
			original = texts[root]
		}
		for _, example := range t.examples {
			originals[example] = original.examples[0]
		}
	}
	return originals
}

// distinctTexts returns the conversations in an order that does not depend on that of the examples.
func distinctTexts(examples []*Example) []*text {
	texts := map[uint64]*text{}
	for i, e := range examples {
		letters, seed := plainText(e), contextHash(e)
		hash := xxhash.Sum64String(letters) ^ seed
		if texts[hash] == nil {
			texts[hash] = &text{hash: hash, shingles: shingles([]rune(letters), seed)}
		}
		texts[hash].examples = append(texts[hash].examples, i)
	}
	return slices.SortedFunc(maps.Values(texts), func(a, b *text) int { return cmp.Compare(a.hash, b.hash) })
}

// plainText returns the letters, digits and symbols of a conversation in lower case.
func plainText(e *Example) string {
	var plain strings.Builder
	fold := cases.Fold()
	add := func(text string) {
		for _, c := range fold.String(norm.NFKC.String(text)) {
			symbol := c > unicode.MaxASCII && unicode.In(c, unicode.Mark, unicode.Symbol)
			if symbol || unicode.IsLetter(c) || unicode.IsNumber(c) {
				plain.WriteRune(c)
			}
		}
	}
	for _, m := range e.Conversation {
		add(m.Text)
		for _, call := range m.ToolCalls {
			add(call.Name + call.Arguments)
		}
	}
	return plain.String()
}

// contextHash covers what near-duplicates must have exactly alike: their images and, where a Case stands behind
// the conversation, their rubric. Two patients' short charts may read the same and lead to different events.
func contextHash(e *Example) uint64 {
	hash := xxhash.New()
	for _, m := range e.Conversation {
		for _, image := range m.Images {
			_, _ = hash.WriteString(image)
		}
	}
	if e.Case != nil && e.Group != "" {
		for _, c := range e.Rubric {
			_, _ = hash.WriteString(c.Text)
		}
		if len(e.Rubric) == 0 {
			_, _ = hash.WriteString(e.Group)
		}
	}
	return hash.Sum64()
}

// shingles hashes every run of letters with a seed, so that texts with different seeds share none.
func shingles(letters []rune, seed uint64) []uint32 {
	if len(letters) > 2*endLength {
		letters = slices.Delete(letters, endLength, len(letters)-endLength)
	}
	hashes := make([]uint32, max(0, len(letters)-shingleLength+1))
	for i := range hashes {
		const golden = 0x9e3779b97f4a7c15 // the multiplier of Fibonacci hashing
		hash := seed
		for _, c := range letters[i : i+shingleLength] {
			hash = (hash ^ hash>>32 ^ uint64(c)) * golden
		}
		hashes[i] = uint32(hash >> 32)
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

func dropCommonShingles(texts []*text, most int) {
	counts := map[uint32]int32{}
	for _, t := range texts {
		for _, shingle := range t.shingles {
			counts[shingle]++
		}
	}
	maps.DeleteFunc(counts, func(_ uint32, count int32) bool { return int(count) <= most })
	common := maps.Collect(maps.All(counts)) // a small map is quicker than an emptied one
	for _, t := range texts {
		t.shingles = slices.DeleteFunc(t.shingles, func(shingle uint32) bool { return common[shingle] > 0 })
	}
}

func joinSimilar(texts []*text) unionFind {
	joined := newUnionFind(len(texts))
	buckets := map[[bandLength]uint32][]int{}
	for i, t := range texts {
		for start := range min(len(t.shingles), sketchLength) - bandLength + 1 {
			band := [bandLength]uint32(t.shingles[start:])
			bucket := buckets[band]
			for _, other := range bucket[max(0, len(bucket)-bucketDepth):] {
				if joined.find(other) != joined.find(i) && similar(texts[other].shingles, t.shingles) {
					joined.union(other, i)
				}
			}
			buckets[band] = append(bucket, i)
		}
	}
	return joined
}

// similar reports whether two sorted sets have enough in common. It stops as soon as they cannot.
func similar(a, b []uint32) bool {
	afterOneEdit := float64(max(len(a), len(b)) - shingleLength)
	needed := max(minShared, min(afterOneEdit, minJaccard/(1+minJaccard)*float64(len(a)+len(b))))
	for shared := 0; float64(shared+min(len(a), len(b))) >= needed; {
		switch {
		case float64(shared) >= needed:
			return true
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, shared = a[1:], b[1:], shared+1
		}
	}
	return false
}
