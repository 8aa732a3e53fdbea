package calibration

import (
	"cmp"
	"maps"
	"slices"
)

// cell is a row with its names turned into indexes.
type cell struct {
	// estimand is the mean that the cell counts towards: its policy's, or that of its policy's probes.
	estimand, criterion, level int32
	labelled                   bool
	score, label               float64
	// probe is taken off the prediction, so that the mean of a policy's probes is their gap.
	probe float64
}

// conversation is the unit that is labelled, folded and resampled.
type conversation struct {
	cells []cell // sorted by estimand
	// labelled says that some cell has a label and that it may be used.
	labelled bool
}

// sort also fixes the order in which sums are taken, whatever the order of the rows.
func (c conversation) sort() {
	slices.SortFunc(c.cells, func(a, b cell) int {
		return cmp.Or(cmp.Compare(a.estimand, b.estimand), cmp.Compare(a.score, b.score),
			cmp.Compare(a.label+a.probe, b.label+b.probe))
	})
}

// byEstimand yields the cells of each estimand.
func (c conversation) byEstimand(yield func(int32, []cell) bool) {
	for cells := c.cells; len(cells) > 0; {
		n := 1
		for n < len(cells) && cells[n].estimand == cells[0].estimand {
			n++
		}
		if !yield(cells[0].estimand, cells[:n]) {
			return
		}
		cells = cells[n:]
	}
}

// table holds the rows in a form that is quick to resample.
type table struct {
	scale
	rows           []Row
	policyIndex    map[string]int
	criterionIndex map[string]int
	conversations  []conversation // in a random order that depends only on their names and the seed
	low, high      float64        // the labels' scale: 0 to 1, unless some lie beyond
}

func newTable(rows []Row, seed uint64) *table {
	t := &table{
		rows:           rows,
		policyIndex:    index(rows, func(r Row) string { return r.Policy }),
		criterionIndex: index(rows, func(r Row) string { return r.Criterion }),
		high:           1,
	}
	scores := make([]float64, len(rows))
	for i, row := range rows {
		scores[i] = row.Score
	}
	t.scale = newScale(scores)

	byName := index(rows, func(r Row) string { return r.Conversation })
	t.conversations = make([]conversation, len(byName))
	for _, row := range rows {
		t.add(&t.conversations[byName[row.Conversation]], row)
	}
	for _, c := range t.conversations {
		c.sort()
	}
	t.probeWithSpareLabels()
	newRand(seed, 1).Shuffle(len(t.conversations), func(i, j int) {
		t.conversations[i], t.conversations[j] = t.conversations[j], t.conversations[i]
	})
	return t
}

// index numbers the distinct names in sorted order.
func index(rows []Row, name func(Row) string) map[string]int {
	numbers := map[string]int{}
	for _, row := range rows {
		numbers[name(row)] = 0
	}
	for i, key := range slices.Sorted(maps.Keys(numbers)) {
		numbers[key] = i
	}
	return numbers
}

func (t *table) add(to *conversation, row Row) {
	c := cell{
		estimand:  int32(t.policyIndex[row.Policy]),
		criterion: int32(t.criterionIndex[row.Criterion]),
		level:     int32(t.level(row.Score)),
		score:     row.Score,
	}
	if row.Probe != nil {
		to.cells = append(to.cells, t.probeCell(c, *row.Probe))
	}
	if row.Label != nil {
		c.labelled, c.label, to.labelled = true, *row.Label, true
		t.low, t.high = min(t.low, c.label), max(t.high, c.label)
	}
	to.cells = append(to.cells, c)
}

func (t *table) policies() int { return len(t.policyIndex) }

func (t *table) isProbe(c cell) bool { return int(c.estimand) >= t.policies() }

func (t *table) probeCell(of cell, probe float64) cell {
	return cell{estimand: of.estimand + int32(t.policies()), level: of.level, score: of.score, probe: probe}
}

// probeWithSpareLabels lets labels that are too few to correct their policy's estimate check it instead.
func (t *table) probeWithSpareLabels() {
	counts := t.count(t.conversations)
	for i, conv := range t.conversations {
		for _, c := range conv.cells {
			if c.labelled && !counts[c.estimand].ownLabels() {
				t.conversations[i].cells = append(t.conversations[i].cells, t.probeCell(c, c.label))
			}
		}
		if len(t.conversations[i].cells) > len(conv.cells) {
			t.conversations[i].sort()
		}
	}
}

// count is how much data an estimand has.
type count struct {
	rows, labels                         int
	conversations, labelledConversations int
}

func (c count) ownLabels() bool { return c.labelledConversations >= MinLabels }

func (t *table) count(conversations []conversation) []count {
	counts := make([]count, 2*t.policies())
	for _, conv := range conversations {
		for estimand, cells := range conv.byEstimand {
			n := &counts[estimand]
			n.rows += len(cells)
			n.conversations++
			if !conv.labelled {
				continue
			}
			before := n.labels
			for _, c := range cells {
				if c.labelled {
					n.labels++
				}
			}
			if n.labels > before {
				n.labelledConversations++
			}
		}
	}
	return counts
}

func countLabelled(conversations []conversation) int {
	n := 0
	for _, c := range conversations {
		if c.labelled {
			n++
		}
	}
	return n
}

// describePolicies lists the policies in the order of the rows, with the figures that need no map.
func (t *table) describePolicies() []Policy {
	raw := make([]sum, 2*t.policies())
	for _, conv := range t.conversations {
		for _, c := range conv.cells {
			raw[c.estimand].add(1, c.score)
		}
	}
	counts := t.count(t.conversations)
	var policies []Policy
	listed := make([]bool, t.policies())
	for _, row := range t.rows {
		if p := t.policyIndex[row.Policy]; !listed[p] {
			listed[p] = true
			policies = append(policies,
				Policy{Policy: row.Policy, Raw: raw[p].mean(), Rows: counts[p].rows, Labels: counts[p].labels})
		}
	}
	return policies
}
