package dataset

// Summary counts what a set of examples holds.
type Summary struct {
	Examples      int `json:"examples"`
	Clusters      int `json:"clusters"` // that a split keeps whole
	Criteria      int `json:"criteria"`
	Checks        int `json:"checks,omitempty"` // of the criteria, those that need no judge
	WithoutRubric int `json:"without_rubric,omitempty"`
	StoredAnswers int `json:"stored_answers,omitempty"`
	// Themes and Variables count the examples that have each.
	Themes    map[string]int `json:"themes"`
	Variables map[string]int `json:"variables,omitempty"`
	Hash      string         `json:"hash"`
}

// Summarize counts what the examples hold.
func Summarize(examples []*Example) Summary {
	s := Summary{Examples: len(examples), Themes: map[string]int{}, Variables: map[string]int{}, Hash: Hash(examples)}
	clusters := map[string]bool{}
	for _, cluster := range FindClusters(examples) {
		clusters[cluster] = true
	}
	s.Clusters = len(clusters)
	for _, e := range examples {
		s.add(e)
	}
	return s
}

func (s *Summary) add(e *Example) {
	if s.Criteria += len(e.Rubric); len(e.Rubric) == 0 {
		s.WithoutRubric++
	}
	for _, c := range e.Rubric {
		if c.Check != nil {
			s.Checks++
		}
	}
	if e.Answer != "" {
		s.StoredAnswers++
	}
	if theme := e.Theme(); theme != "" {
		s.Themes[theme]++
	}
	for name := range e.Variables {
		s.Variables[name]++
	}
}
