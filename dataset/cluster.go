package dataset

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

// Clusters names the cluster of each example of a set, by the example's ID. The examples of a cluster are not
// independent: a split keeps them on one side, and statistics count them as one unit.
type Clusters map[string]string

// FindClusters joins the examples that have the same Group, or the same conversation apart from letter case,
// spacing, punctuation and small edits. The result does not depend on their order, and takes linear time.
//
// What counts as a small edit depends on the whole set, so find the clusters once, before taking a part of it.
func FindClusters(examples []*Example) Clusters {
	joined := newUnionFind(len(examples))
	groups := map[string]int{}
	for i, e := range examples {
		if first, seen := groups[e.Group]; seen {
			joined.union(first, i)
		} else if e.Group != "" {
			groups[e.Group] = i
		}
	}
	for i, original := range nearDuplicates(examples) {
		joined.union(original, i)
	}

	names := make([]string, len(examples)) // the least of each cluster's names
	for i, e := range examples {
		if root, name := joined.find(i), e.ownCluster(); names[root] == "" || name < names[root] {
			names[root] = name
		}
	}
	clusters := make(Clusters, len(examples))
	for i, e := range examples {
		clusters[e.ID] = names[joined.find(i)]
	}
	return clusters
}

// Format1Clusters returns the clusters that run folders of format 1 refer to: an example's Group, or else its
// conversation apart from letter case and spacing. They miss near-duplicates, so use them only to read such a folder.
func Format1Clusters(examples []*Example) Clusters {
	clusters := make(Clusters, len(examples))
	for _, e := range examples {
		clusters[e.ID] = e.ownCluster()
	}
	return clusters
}

// Near returns a function that reports whether an example shares a cluster with any of these.
func (c Clusters) Near(examples []*Example) func(*Example) bool {
	taken := map[string]bool{}
	for _, e := range examples {
		taken[c[e.ID]] = true
	}
	return func(e *Example) bool { return taken[c[e.ID]] }
}

// ownCluster names an example's cluster as if it stood alone: its Group, or else
// a hash of its conversation, in which letter case and spacing do not count.
func (e *Example) ownCluster() string {
	if e.Group != "" {
		return e.Group
	}
	hash := sha256.New()
	for _, m := range e.Conversation {
		words := strings.Join(strings.Fields(strings.ToLower(m.Text)), " ")
		fmt.Fprintf(hash, "%s\n%s\n%s\n", m.Role, words, m.Images)
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}

// unionFind is a disjoint-set forest with path halving. It holds each element's parent.
type unionFind []int

func newUnionFind(n int) unionFind {
	u := make(unionFind, n)
	for i := range u {
		u[i] = i
	}
	return u
}

func (u unionFind) find(i int) int {
	for ; u[i] != i; i = u[i] {
		u[i] = u[u[i]]
	}
	return i
}

func (u unionFind) union(a, b int) { u[u.find(b)] = u.find(a) }
