package strategies

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"hone/internal/stats"
	"hone/run"
)

const (
	looksKey = "compare/looks"
	// preferenceFamily names the tests of favour. The differences under each judge are a family of their own.
	preferenceFamily = "preferences"
	unfinished       = "the run has not finished"
)

func judgeFamily(judge string) string { return "judge " + judge }

// looks counts how often a run has tested its data, so that alpha spending can hold the chance of a false verdict to
// [stats.Alpha] in each family of tests, however the run grows. The zero value has taken no look.
type looks struct {
	// Latest is the highest look under any judge. A new family starts there, since the run's size may be no accident.
	Latest   int                `json:"latest"`
	Families map[string]*family `json:"families"`
}

type family struct {
	Latest int            `json:"latest"`
	ByData map[string]int `json:"by_data"` // the look at each state of the data, so that looking again is free
	Found  map[string]int `json:"found"`   // the look at which each test was first significant
}

// test is one of a family. [looks.decide] fills in the fields after withheld.
type test struct {
	name string // of the claim, with its direction
	Estimate
	withheld string

	adjustedP   float64
	look        int
	significant bool
}

func (t test) confidence() float64 { return 1 - stats.LookAlpha(t.look) }

// decide corrects a family's tests together by Holm's method, at the level of the look that they amount to.
// A claim that passed an earlier look keeps that look's level: any error in it has been paid for.
//
// Only a final result takes a new look. Any other gets no new verdict, or one could stop the run when it pleases.
func (l *looks) decide(name string, tests []test, final bool) {
	f := l.Families[name]
	if f == nil {
		f = &family{Latest: max(l.Latest-1, 0), ByData: map[string]int{}, Found: map[string]int{}}
	}
	data := fingerprint(tests)
	look, taken := f.ByData[data]
	if !taken {
		look = f.Latest + 1
	}
	if !taken && final && slices.ContainsFunc(tests, func(t test) bool { return t.withheld == "" && t.P < 1 }) {
		if l.Families == nil {
			l.Families = map[string]*family{}
		}
		l.Families[name], f.ByData[data], f.Latest = f, look, look
		if name != preferenceFamily {
			l.Latest = max(l.Latest, look)
		}
	}

	p := make([]float64, len(tests))
	for i, t := range tests {
		p[i] = t.P
	}
	for i, adjusted := range stats.Holm(p) {
		t := &tests[i]
		if !taken && !final {
			t.withheld = cmp.Or(t.withheld, unfinished)
		}
		t.adjustedP, t.look = adjusted, min(look, cmp.Or(f.Found[t.name], look))
		alpha := stats.LookAlpha(t.look)
		t.Estimate, t.significant = t.At(alpha), adjusted < alpha && t.withheld == ""
		if t.significant {
			f.Found[t.name] = t.look
		}
	}
}

// fingerprint identifies the data behind a family of tests, in whatever order they come.
func fingerprint(tests []test) string {
	lines := make([]string, len(tests))
	for i, t := range tests {
		lines[i] = fmt.Sprintf("%s %d %.9f", t.name, t.N, t.Mean)
	}
	slices.Sort(lines)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, lines)))
}

// loadLooks returns the looks that a run has taken. A result of format 1 did not count them, and stands for the first.
func loadLooks(load func(key string) ([]byte, bool, error), earlier *Result) (*looks, error) {
	l := new(looks)
	saved, found, err := load(looksKey)
	switch {
	case err != nil:
		return nil, err
	case found:
		return l, json.Unmarshal(saved, l)
	}
	families := map[string][]test{}
	for _, d := range earlier.Differences {
		families[judgeFamily(d.Judge)] = append(families[judgeFamily(d.Judge)], d.test())
	}
	for _, p := range earlier.Preferences {
		families[preferenceFamily] = append(families[preferenceFamily], p.test())
	}
	for name, tests := range families {
		l.decide(name, tests, earlier.Stopped.Finished())
	}
	return l, nil
}

func (l *looks) save(r *run.Run) error {
	encoded, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return r.Save(looksKey, encoded)
}
