package dataset

// Summary counts what a set of examples holds.
type Summary struct {
	Examples int            `json:"examples"`
	Clusters int            `json:"clusters"` // that a split keeps whole
	Criteria int            `json:"criteria"`
	Themes   map[string]int `json:"themes"` // examples by theme, for those that have one
	Hash     string         `json:"hash"`
}

// Summarize counts what the examples hold.
func Summarize(examples []*Example) Summary {
	s := Summary{Examples: len(examples), Themes: map[string]int{}, Hash: Hash(examples)}
	clusters := map[string]bool{}
	for _, cluster := range FindClusters(examples) {
		clusters[cluster] = true
	}
	for _, e := range examples {
		s.Criteria += len(e.Rubric)
		if theme := e.Theme(); theme != "" {
			s.Themes[theme]++
		}
	}
	s.Clusters = len(clusters)
	return s
}
