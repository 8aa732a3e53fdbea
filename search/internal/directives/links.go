package directives

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"hone/budget"
	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// rubrics is what the search derives from the training examples' rubrics.
type rubrics struct {
	weights [][]float64 // by example and criterion: see evaluator.Objective.Weights
	// weight is the mean sum of an example's weights, without their signs.
	weight float64
	// shared lists the criteria that recur, with each one's share of weight and of the examples.
	shared                 []string
	sharedReach, sharedUse []float64
	// sharedAs gives each example's criteria their index in shared, or -1.
	sharedAs [][]int

	measured []measure // by each figure
}

func readRubrics(s *step.Search) *rubrics {
	r := &rubrics{weights: make([][]float64, len(s.Training)), sharedAs: make([][]int, len(s.Training))}
	uses, weights := map[string]int{}, map[string]float64{}
	for i, example := range s.Training {
		r.weights[i], _ = s.Objective.Weights(example)
		own := 0.0
		for c, weight := range r.weights[i] {
			if weight != 0 {
				uses[example.Rubric[c].Text]++
				weights[example.Rubric[c].Text] += math.Abs(weight)
				own += math.Abs(weight)
			}
		}
		r.weight += cmp.Or(own, 1)
	}
	maps.DeleteFunc(uses, func(_ string, n int) bool { return n < sharedBy })
	r.shared = slices.SortedFunc(maps.Keys(uses), func(a, b string) int {
		return cmp.Or(uses[b]-uses[a], cmp.Compare(a, b))
	})
	r.shared = r.shared[:min(len(r.shared), maxShared)]
	for _, text := range r.shared {
		r.sharedReach = append(r.sharedReach, weights[text]/r.weight)
		r.sharedUse = append(r.sharedUse, min(1, float64(uses[text])/float64(len(s.Training))))
	}
	for i, example := range s.Training {
		for _, criterion := range example.Rubric {
			r.sharedAs[i] = append(r.sharedAs[i], slices.Index(r.shared, criterion.Text))
		}
	}
	r.weight, r.measured = r.weight/float64(len(s.Training)), measures(s)
	return r
}

// links records which directive the writer says bears on each criterion. Links are hints, and often wrong.
type links struct {
	Own    [][]int8 `json:"own"` // by example and criterion
	Shared []int8   `json:"shared"`
	// OwnAsked and SharedAsked are the pool's size when each was last asked for.
	OwnAsked    []int `json:"own_asked"`
	SharedAsked int   `json:"shared_asked"`
	SharedNext  int   `json:"shared_next"` // the first shared criterion not yet asked for at that size
	// Linked and Offered are, by directive, the points linked to it and those that could have been.
	Linked  []float64 `json:"linked"`
	Offered []float64 `json:"offered"`
}

func newLinks(r *rubrics) links {
	n := len(r.weights)
	return links{
		Own: make([][]int8, n), OwnAsked: make([]int, n), Shared: slices.Repeat([]int8{mutate.Unlinked}, len(r.shared)),
	}
}

// linking asks for the links of some criteria.
type linking struct {
	Directives listing  `json:"directives"`
	PoolSize   int      `json:"pool_size"`
	Criteria   []string `json:"criteria"`
	// Places says where each criterion stands.
	Places []criterionPlace `json:"places"`
}

// criterionPlace is an example's criterion, or with a negative Example a shared one.
type criterionPlace struct {
	Example   int `json:"example"`
	Criterion int `json:"criterion"`
}

func (linking) Kind() string { return "links" }

func (l linking) Do(ctx context.Context, w step.Worker) (step.Outcome, error) {
	found, err := w.Editor().Link(ctx, l.Directives.Texts, l.Criteria)
	return step.Outcome{Links: found}, step.UnlessMissing(err)
}

func (l linking) nominal(s *step.Search) budget.Amount {
	const tokensPerLink = 4
	return s.EditCost(tokensPerLink*len(l.Criteria), slices.Concat(l.Directives.Texts, l.Criteria)...)
}

func (l *linking) add(text string, place criterionPlace) {
	l.Criteria, l.Places = append(l.Criteria, text), append(l.Places, place)
}

// isStale reports whether links asked for at one size of the pool should be asked for again.
func isStale(askedAt, size int) bool { return float64(size) > relinkGrowth*float64(askedAt) }

// addExample adds an example's own criteria to a request.
func (l *links) addExample(s *step.Search, r *rubrics, request *linking, example int) {
	l.OwnAsked[example] = request.PoolSize
	for i, criterion := range s.Training[example].Rubric {
		if r.sharedAs[example][i] < 0 && r.weights[example][i] != 0 {
			request.add(criterion.Text, criterionPlace{example, i})
		}
	}
}

// addShared adds the next shared criteria that need links to a request.
func (l *links) addShared(r *rubrics, request *linking) {
	if l.SharedNext == len(r.shared) && isStale(l.SharedAsked, request.PoolSize) {
		l.SharedNext = 0
	}
	if l.SharedNext == 0 {
		l.SharedAsked = request.PoolSize
	}
	for ; l.SharedNext < len(r.shared) && len(request.Criteria) < linkBatch/2; l.SharedNext++ {
		request.add(r.shared[l.SharedNext], criterionPlace{-1, l.SharedNext})
	}
}

func (l *links) grow(directives int) {
	missing := make([]float64, directives-len(l.Offered))
	l.Linked, l.Offered = append(l.Linked, missing...), append(l.Offered, missing...)
}

// fold hands a retired directive's links to its successor.
func (l *links) fold(p *pool, j int) {
	l.grow(len(p.Directives))
	l.Linked[p.current(j)] += l.Linked[j]
	for _, own := range append(slices.Clip(l.Own), l.Shared) {
		for i, link := range own {
			if int(link) == j {
				own[i] = int8(p.current(j))
			}
		}
	}
}

func (l *links) record(s *step.Search, p *pool, request linking, found []int) {
	l.grow(len(p.Directives))
	offered := 0.0
	for i, j := range found {
		if j != mutate.Unlinked {
			j = p.current(request.Directives.Indexes[j])
		}
		place := request.Places[i]
		if place.Example < 0 {
			l.Shared[place.Criterion] = int8(j)
			continue
		}
		rubric := s.Training[place.Example].Rubric
		if l.Own[place.Example] == nil {
			l.Own[place.Example] = slices.Repeat([]int8{mutate.Unlinked}, len(rubric))
		}
		l.Own[place.Example][place.Criterion] = int8(j)
		points := math.Abs(rubric[place.Criterion].Points)
		offered += points
		if j != mutate.Unlinked {
			l.Linked[j] += points
		}
	}
	for _, j := range request.Directives.Indexes {
		l.Offered[j] += offered
	}
}

// of returns the directive linked to a criterion, or [mutate.Unlinked].
func (l *links) of(r *rubrics, example, criterion int) int {
	if shared := r.sharedAs[example][criterion]; shared >= 0 {
		return int(l.Shared[shared])
	}
	if len(l.Own[example]) == 0 {
		return mutate.Unlinked
	}
	return int(l.Own[example][criterion])
}

// setReach gives each directive the share of rubric points that is linked to it.
func (l *links) setReach(r *rubrics, p *pool, space *effects.Space) {
	space.Weight = r.weight
	ownShare := 1 - floats.Sum(r.sharedReach)
	for j, d := range p.Directives {
		if d.Retired {
			continue
		}
		var linked, offered float64
		if j < len(l.Offered) {
			linked, offered = l.Linked[j], l.Offered[j]
		}
		shrunk := (linked + usualReach*usualReachPoints) / (offered + usualReachPoints)
		space.Directives[j].Reach = max(0, ownShare) * shrunk
	}
	for i, j := range l.Shared {
		if j != mutate.Unlinked {
			space.Directives[j].Reach += r.sharedReach[i]
		}
	}
}
