package search

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/internal/stats"
)

func TestEditsListWhatWasDroppedOrReworded(t *testing.T) {
	const original = "# Rules\nAsk for Dr. Lee first. Give the crisis line.\n\n" +
		"## Legal\n1. We keep no record.\n2. Be brief."
	for prompt, want := range map[string][]Edit{
		original + "\n\nSum up.": nil,
		"# Rules\nAsk for Dr. Lee first. Always give the crisis line early.\n\n## Legal\n1. Be brief.": {
			{"Give the crisis line.", "Always give the crisis line early."}, {Before: "We keep no record."},
		},
		"# Rules\nAsk for Dr. Lee first. Give the crisis line.": {
			{Before: "## Legal"}, {Before: "We keep no record."}, {Before: "Be brief."},
		},
	} {
		if diff := cmp.Diff(want, edits([]string{"Something else.", original}, prompt)); diff != "" {
			t.Errorf("%q:\n%s", prompt, diff)
		}
	}
}

func TestAllRoundsTogetherFindAFalseBetterAtMostFiveTimesInAHundred(t *testing.T) {
	var c core
	var lost endedConfirmation
	lost.Candidate.Name, lost.References = winnerName, []reference{{}}
	risk := float64(len(interimLooks)) * beatenAlpha / 2
	for range 30 {
		risk += c.nextAlpha() / 2
		c.Confirmations = append(c.Confirmations, lost)
	}
	if risk > stats.Alpha || risk < 0.99*stats.Alpha {
		t.Errorf("the risk is %v", risk)
	}
}
