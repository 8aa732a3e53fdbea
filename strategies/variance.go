package strategies

import (
	"math"
	"slices"

	"hone/evaluator"
	"hone/internal/stats"
)

// cell is one row's scores, with the row's level in each of the factors.
type cell struct {
	levels [len(factors)]string
	scores []float64
}

var factors = [...]string{"target", "prompt", "judge"}

// variance divides the sum of squares as a crossed analysis of variance does.
// That takes a full grid, so it is nil for stored answers that do not form one.
func (t *tally) variance() *Variance {
	cells := t.fullGrid()
	if len(cells) < 2 || len(cells[0].scores) < 2 {
		return nil
	}
	n := len(cells[0].scores)
	byExample, grand, total := make([]float64, n), 0.0, 0.0
	for _, c := range cells {
		grand += stats.Average(c.scores) / float64(len(cells))
	}
	for _, c := range cells {
		for i, score := range c.scores {
			byExample[i] += (score - grand) / float64(len(cells))
			total += (score - grand) * (score - grand) / float64(n*len(cells))
		}
	}
	if total < 1e-18 {
		return nil
	}

	v, rest := &Variance{N: n}, 1.0
	add := func(source string, variance float64) {
		share := max(variance/total, 0)
		v.Shares, rest = append(v.Shares, Share{source, share}), rest-share
	}
	add("example", meanSquare(byExample))
	var varied []int
	for f, factor := range factors {
		if slices.ContainsFunc(cells, func(c cell) bool { return c.levels[f] != cells[0].levels[f] }) {
			varied = append(varied, f)
			add(factor, between(cells, grand, f, f))
		}
	}
	for i, f := range varied {
		for _, g := range varied[i+1:] {
			add(factors[f]+" × "+factors[g],
				between(cells, grand, f, g)-between(cells, grand, f, f)-between(cells, grand, g, g))
		}
	}
	v.Shares = append(v.Shares, Share{"rest", max(rest, 0)})
	return v
}

// between returns the variance of the means of the cells that share their levels of the factors f and g.
func between(cells []cell, grand float64, f, g int) float64 {
	groups := map[[2]string][]float64{}
	for _, c := range cells {
		key := [2]string{c.levels[f], c.levels[g]}
		groups[key] = append(groups[key], stats.Average(c.scores))
	}
	deviations := make([]float64, len(cells))
	for i, c := range cells {
		deviations[i] = stats.Average(groups[[2]string{c.levels[f], c.levels[g]}]) - grand
	}
	return meanSquare(deviations)
}

func meanSquare(values []float64) (mean float64) {
	for _, v := range values {
		mean += v * v / float64(len(values))
	}
	return mean
}

// fullGrid returns the cells of every prompt on every target under every judge, on the examples
// that all of them have. It leaves out an entrant without peers, such as the ideal answers.
func (t *tally) fullGrid() []cell {
	var cells []cell
	prompts, targets := map[string]bool{}, map[string]bool{}
	for e, entrant := range t.entrants {
		if len(t.entrants) > 1 && !slices.ContainsFunc(t.entrants, entrant.peers) {
			continue
		}
		prompts[entrant.Prompt], targets[entrant.Target] = true, true
		for _, columns := range t.columns {
			scores := slices.Repeat([]float64{stats.None}, len(t.examples))
			copy(scores, columns[e].score)
			cells = append(cells, cell{[...]string{entrant.Target, entrant.Prompt, columns[e].Judge}, scores})
		}
	}
	if len(cells) != len(prompts)*len(targets)*len(t.judges) {
		return nil
	}
	complete := 0
	for i := range t.examples {
		if !slices.ContainsFunc(cells, func(c cell) bool { return math.IsNaN(c.scores[i]) }) {
			for _, c := range cells {
				c.scores[complete] = c.scores[i]
			}
			complete++
		}
	}
	for i := range cells {
		cells[i].scores = cells[i].scores[:complete]
	}
	return cells
}

// noteSharedAnswers finds an answer that one run took from another, which would pass for agreement between them.
func (t *tally) noteSharedAnswers(s exampleResult) {
	for e, repeats := range s.evaluations {
		for _, taken := range repeats {
			if taken.ReusedFrom == "" || taken.Run == "" {
				continue
			}
			sameText := func(other evaluator.Evaluation) bool { return other.Text == taken.Text }
			for other, entrant := range t.entrants {
				if other != e && entrant.inAnyRun() == t.entrants[e].inAnyRun() &&
					slices.ContainsFunc(s.evaluations[other], sameText) {
					t.reusedBetweenRuns[entrant.inAnyRun()] = true
				}
			}
		}
	}
}

func (e Entrant) inAnyRun() Entrant { return Entrant{Prompt: e.Prompt, Target: e.Target} }

// spreads sums up the ranked rows that differ in their run alone.
func (t *tally) spreads(rows []Row) (spreads []Spread) {
	var means [][]float64
	for _, row := range rows {
		if row.Rank == 0 || row.Run == "" {
			continue
		}
		at := slices.IndexFunc(spreads, func(s Spread) bool {
			return s.Entrant == row.inAnyRun() && s.Judge == row.Judge
		})
		if at < 0 {
			at, means = len(spreads), append(means, nil)
			spreads = append(spreads, Spread{Entrant: row.inAnyRun(), Judge: row.Judge})
		}
		spreads[at].Runs, means[at] = append(spreads[at].Runs, row.Run), append(means[at], row.Mean)
	}
	for i, values := range means {
		s, e := &spreads[i], stats.Mean(values)
		s.Mean, s.Low, s.High, s.SD = e.Mean, e.Low, e.High, e.SE*math.Sqrt(float64(e.N))
		s.Min, s.Max = slices.Min(values), slices.Max(values)
		if slices.Sort(s.Runs); t.reusedBetweenRuns[s.Entrant] {
			s.Low, s.High, s.SD, s.Withheld = s.Mean, s.Mean, 0, "the runs share answers through reuse"
		}
	}
	return slices.DeleteFunc(spreads, func(s Spread) bool { return len(s.Runs) < 2 })
}
