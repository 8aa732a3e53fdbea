// Package effects is the Bayesian linear model behind the directives search.
//
// Answers to one example are compared criterion by criterion, so the difficulty of each criterion,
// a fixed effect, drops out. Criteria are grouped into topics by the directive that they are linked to.
// With x[j] = 1 for each directive in a prompt, the chance of doing the right thing on a criterion of topic i is
//
//	y = difficulty + Σ general[j] x[j] + length c + x[i] (own[i] + wording[i][w] + Σ joint[i][j] x[j]) + noise
//
// where w is i's wording and c the prompt's length. An unlinked criterion lacks the term in x[i].
// The priors are hierarchical, so sparse evidence shrinks towards the other directives':
//
//   - general: a scale mixture of two normals, small for most directives and large for a few,
//     around a mean that follows the own effect and what the directive does to the answers' length;
//   - own: normal, around a positive mean;
//   - wording: normal, in proportion to own;
//   - joint: spike-and-slab, zero for most pairs. This is how clashes and redundancy show.
//
// The model keeps sums of products only, so its size does not grow with the data. A Gibbs sampler
// draws the effects, and with them the priors' means and spreads, from the posterior.
// A Model's JSON form is its checkpoint.
package effects

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// MaxWordings is the most wordings that a directive may have.
const MaxWordings = 5

// Choice holds, for each directive, the number of its wording in a prompt, from 1, or 0 when it is left out.
// Directives past its end are left out.
type Choice []uint8

// Has reports whether the prompt holds directive j.
func (c Choice) Has(j int) bool { return c.Wording(j) > 0 }

// Wording returns the number of directive j's wording, or 0.
func (c Choice) Wording(j int) uint8 {
	if j < len(c) {
		return c[j]
	}
	return 0
}

// Padded returns a copy with a place for at least n directives.
func (c Choice) Padded(n int) Choice { return grow(slices.Clone(c), n) }

// The columns of a topic's regression.
const lengthColumn = 0

func wordingColumn(w int) int  { return 1 + w }
func presenceColumn(j int) int { return wordingColumn(MaxWordings) + 2*j }
func jointColumn(j int) int    { return presenceColumn(j) + 1 }

// Model holds the evidence and the sampler's state. Its zero value has no directives and no evidence.
type Model struct {
	// Topics[0] is the unlinked criteria, and Topics[i+1] those linked to directive i.
	Topics []*Topic `json:"topics"`
	// Pooled is the Gram matrix over all topics of the length and each directive's presence.
	Pooled Gram `json:"pooled"`
	// Squares and Freedom are the outcomes' sum of squares and its degrees of freedom.
	Squares float64 `json:"squares"`
	Freedom float64 `json:"freedom"`
	// AnswerSquares is Squares again, with each answer's criteria summed first.
	AnswerSquares float64 `json:"answer_squares"`

	Sweeps  int     `json:"sweeps"`
	Length  float64 `json:"length"`
	General vector  `json:"general"`
	Tail    vector  `json:"tail"` // multiplies the prior variance of a general effect
	Priors  Priors  `json:"priors"`
	// Lengthening is what each directive adds to the answers' length, as a share of the usual length.
	Lengthening vector `json:"lengthening"`
}

// Topic is the evidence and the effects on the criteria linked to one directive.
type Topic struct {
	Gram   Gram   `json:"gram"`
	Moment vector `json:"moment"` // each column's product with the outcomes

	Own     float64              `json:"own"`
	Wording [MaxWordings]float64 `json:"wording"`
	Joint   vector               `json:"joint"`
}

// Gram is a symmetric matrix of products of columns. Entries past the end of a row are zero.
type Gram []vector

func (g Gram) at(i, j int) float64 {
	if i < len(g) && j < len(g[i]) {
		return g[i][j]
	}
	return 0
}

func (g Gram) times(x []float64) []float64 {
	product := make([]float64, len(x))
	for i, row := range g {
		product[i] = floats.Dot(row, x[:len(row)])
	}
	return product
}

// add adds weight × x xᵀ for each x, a row at a time so that the row stays in the cache.
func (g *Gram) add(weight float64, xs [][]float64) {
	n := len(xs[0])
	*g = grow(*g, n)
	for i := range n {
		for _, x := range xs {
			if x[i] != 0 {
				(*g)[i] = grow((*g)[i], n)
				floats.AddScaled((*g)[i][:n], weight*x[i], x)
			}
		}
	}
}

func grow[S ~[]E, E any](s S, n int) S { return append(s, make(S, max(0, n-len(s)))...) }

// resize makes room for n directives.
func (m *Model) resize(n int) {
	if m.Topics == nil {
		m.Priors = initialPriors()
	}
	for len(m.Topics) <= n {
		m.Topics = append(m.Topics, &Topic{})
	}
	for len(m.Tail) < n {
		m.Tail = append(m.Tail, 1)
	}
	m.General, m.Lengthening = grow(m.General, n), grow(m.Lengthening, n)
	for _, t := range m.Topics {
		t.Moment, t.Joint = grow(t.Moment, presenceColumn(n)), grow(t.Joint, n)
	}
}

// Row is one criterion's outcome under each of the prompts that answered an example.
type Row struct {
	Directive int       // the one linked to it, or negative
	Good      []float64 // 1 where the answer did the right thing
}

// Observe adds the outcomes of two or more prompts on one example.
func (m *Model) Observe(space Space, prompts []Choice, rows []Row) {
	n, k := len(space.Directives), len(prompts)
	m.resize(n)
	counts, sums := make([]float64, n+1), make([][]float64, n+1)
	answerSums := make([]float64, k)
	for _, row := range rows {
		good := slices.Clone(row.Good)
		floats.AddConst(-floats.Sum(good)/float64(k), good)
		m.Squares += floats.Dot(good, good)
		m.Freedom += float64(k - 1)
		t := max(0, row.Directive+1)
		counts[t]++
		sums[t] = grow(sums[t], k)
		floats.Add(sums[t], good)
		floats.Add(answerSums, good)
	}
	m.AnswerSquares += floats.Dot(answerSums, answerSums)

	for t, topic := range m.Topics {
		if counts[t] == 0 {
			continue
		}
		columns := centredColumns(space, prompts, t-1)
		topic.Gram.add(counts[t], columns)
		for p, x := range columns {
			floats.AddScaled(topic.Moment, sums[t][p], x)
		}
	}
	columns := centredColumns(space, prompts, -1)
	for p, x := range columns {
		columns[p] = sharedColumns(x, n)
	}
	m.Pooled.add(float64(len(rows)), columns)
}

// centredColumns returns each prompt's columns on the topic of one directive, less their mean over the prompts.
func centredColumns(space Space, prompts []Choice, directive int) [][]float64 {
	n := len(space.Directives)
	columns, sum := make([][]float64, len(prompts)), make([]float64, presenceColumn(n))
	for p, choice := range prompts {
		x := make([]float64, len(sum))
		x[lengthColumn] = space.crowding(space.Words(choice))
		linked := directive >= 0 && choice.Has(directive)
		for j, wording := range choice {
			switch {
			case wording == 0:
				continue
			case j == directive:
				x[wordingColumn(int(wording)-1)] = 1
			case linked:
				x[jointColumn(j)] = 1
			}
			x[presenceColumn(j)] = 1
		}
		columns[p] = x
		floats.Add(sum, x)
	}
	for _, x := range columns {
		for c := range x {
			x[c] -= sum[c] / float64(len(prompts))
		}
	}
	return columns
}

// sharedColumns picks the columns whose effects all topics share: the length, then each directive's presence.
func sharedColumns(x []float64, n int) []float64 {
	shared := make([]float64, n+1)
	shared[0] = x[lengthColumn]
	for j := range n {
		shared[j+1] = x[presenceColumn(j)]
	}
	return shared
}
