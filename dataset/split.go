package dataset

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
)

// Shuffle returns the examples in a seeded order that does not depend on the order given.
// Every prefix has close to the whole's share of each theme, so a prefix is a stratified sample.
func Shuffle(examples []*Example, seed uint64) []*Example { return stratify(examples, seed, "order") }

// Split sets aside at most heldOut examples, stratified by theme, and never divides a cluster
// (see [FindClusters]). Both parts are in [Shuffle] order.
func Split(examples []*Example, heldOut int, seed uint64) (training, held []*Example) {
	return FindClusters(examples).Split(examples, heldOut, seed)
}

// Split is the function [Split] for some of the examples whose clusters these are.
func (c Clusters) Split(examples []*Example, heldOut int, seed uint64) (training, held []*Example) {
	clusters := map[string][]*Example{}
	for _, e := range examples {
		clusters[c[e.ID]] = append(clusters[c[e.ID]], e)
	}
	// Each cluster is drawn once, through one member, so that a large one is no likelier to be held out.
	members := make(map[*Example][]*Example, len(clusters))
	for _, cluster := range clusters {
		members[slices.MinFunc(cluster, func(a, b *Example) int { return cmp.Compare(a.ID, b.ID) })] = cluster
	}
	for _, e := range stratify(slices.Collect(maps.Keys(members)), seed, "split") {
		if cluster := members[e]; len(held)+len(cluster) <= heldOut {
			held = append(held, cluster...)
		} else {
			training = append(training, cluster...)
		}
	}
	return Shuffle(training, seed), Shuffle(held, seed)
}

// stratify shuffles each theme, spaces its examples evenly over [0, 1), and merges the themes.
func stratify(examples []*Example, seed uint64, purpose string) []*Example {
	type placed struct {
		example *Example
		place   float64
	}
	byPlace := func(a, b placed) int {
		if a.place != b.place {
			return cmp.Compare(a.place, b.place)
		}
		return cmp.Compare(a.example.ID, b.example.ID)
	}
	themes := map[string][]placed{}
	for _, e := range examples {
		themes[e.Theme()] = append(themes[e.Theme()], placed{e, uniform(seed, purpose+" example "+e.ID)})
	}
	merged := make([]placed, 0, len(examples))
	for theme, members := range themes {
		slices.SortFunc(members, byPlace)
		offset := uniform(seed, purpose+" theme "+theme)
		for rank, m := range members {
			merged = append(merged, placed{m.example, (float64(rank) + offset) / float64(len(members))})
		}
	}
	slices.SortFunc(merged, byPlace)
	ordered := make([]*Example, len(merged))
	for i, m := range merged {
		ordered[i] = m.example
	}
	return ordered
}

// uniform hashes a seed and a key into [0, 1), the same on every machine and Go version.
func uniform(seed uint64, key string) float64 {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, seed), key...))
	return float64(binary.BigEndian.Uint64(sum[:])>>11) / (1 << 53)
}
