package configs

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/guard"
)

func TestGuardsMergeByName(t *testing.T) {
	const file = "guards:\n  Length: 1.2\n  fall: 2\n  theme:ER: 0\n  criteria:\n    - Says 911, at once\n"
	inFile := guard.Limits{
		Length: 1.2, Fall: new(2.0), Tags: map[string]float64{"theme:ER": 0}, Criteria: []string{"Says 911, at once"},
	}
	changed := inFile
	changed.Fall, changed.USDPerAnswer, changed.Criteria = new(0.0), 0.01, []string{"Says 911, at once", "Asks, x = y"}
	for _, c := range []struct {
		file string
		args []string
		want guard.Limits
	}{
		{"", nil, guard.Limits{}},
		{file, nil, inFile},
		{file, []string{"--guard", "fall=0, usd-per-answer=$0.01", "--guard", "criteria=Asks, x = y"}, changed},
		{file, []string{"--guard", "none"}, guard.Limits{None: true}},
		{"guards: none", nil, guard.Limits{None: true}},
		{"guards: none", []string{"--guard", "length=2"}, guard.Limits{Length: 2}},
	} {
		saved := saveAndRead(t, mustLoadText(t, c.file, c.args...), t.TempDir())
		if diff := cmp.Diff(c.want, saved.Settings.GuardLimits()); diff != "" {
			t.Errorf("%q with %q:\n%s", c.file, c.args, diff)
		}
	}
}

func TestBadGuardsAreNamed(t *testing.T) {
	for file, want := range map[string]string{
		"guards:\n  fall: -3":      ":2: guards: fall: it cannot be negative",
		"guards: {length: 0}":      "above 0",
		"guards: {fall: 3%}":       "must be a number",
		"guards: {length: [1, 2]}": "single value",
		"guards: [length]":         "names with values",
		"guards: length":           "a name and a value",
	} {
		_, err := loadText(t, file)
		checkRefusal(t, err, want)
	}
	_, err := loadText(t, "", "--guard", "none", "--guard", "fall=1")
	checkRefusal(t, err, "--guard: none lifts every guard")
}
