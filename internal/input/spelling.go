package input

import (
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Spellings finds names that differ only as slips of typing do, and would split one group of records in two.
// The zero value is ready to use.
type Spellings struct {
	exact map[string]bool
	loose map[string]string // the first spelling, by its plainest form
}

// Add notes a name. If an earlier one is nearly the same, it returns that one.
func (s *Spellings) Add(name string) (earlier string, clash bool) {
	if s.exact[name] {
		return "", false
	}
	if s.exact == nil {
		s.exact, s.loose = map[string]bool{}, map[string]string{}
	}
	key := strings.TrimRight(strings.Join(strings.Fields(cases.Fold().String(norm.NFKC.String(name))), " "), ".")
	if earlier, clash = s.loose[key]; !clash {
		s.exact[name], s.loose[key] = true, name
	}
	return earlier, clash
}
