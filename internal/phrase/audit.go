package phrase

import (
	"fmt"
	"slices"
	"strings"

	"hone/audit"
	"hone/audit/calibration"
)

// Category writes a cluster's long name as words, so that a table can wrap it.
func Category(category string) string {
	if name, ok := strings.CutPrefix(category, "cluster:"); ok {
		return strings.ReplaceAll(name, "_", " ")
	}
	return category
}

// AuditLimits lists what an audit leaves out.
func AuditLimits(r *audit.Result) (notes []string) {
	for _, judge := range r.Judges {
		switch {
		case judge.Withheld != "":
			notes = append(notes, fmt.Sprintf("%s is left out: %s.", judge.Name, judge.Withheld))
		case judge.Failures > 0:
			notes = append(notes, fmt.Sprintf("%s gave no usable verdict on %s, left out for every judge.", judge.Name, Counted(judge.Failures, "record")))
		}
	}
	if r.Data.Unmatched > 0 {
		notes = append(notes, fmt.Sprintf("Left out, since the data has no such record: %s.", Counted(r.Data.Unmatched, "verdict")))
	}
	return notes
}

// Contradictions returns a note on a judge whose probabilities often contradict its verdicts.
func Contradictions(j audit.JudgeResult) []string {
	if j.Confidence == nil || j.Confidence.Contradictions <= 0.05 {
		return nil
	}
	return []string{fmt.Sprintf("%s of the probabilities of %s contradict its own verdict: it may be stating how sure it is, "+
		"and not how likely the criterion is met.", Percent(j.Confidence.Contradictions), j.Name)}
}

// CalibrationLimits says why estimates are withheld, and what an unchecked one assumes.
func CalibrationLimits(policies []calibration.Policy) (notes []string) {
	for _, policy := range policies {
		if policy.Withheld != "" {
			notes = append(notes, fmt.Sprintf("%s is withheld: %s.", policy.Policy, policy.Withheld))
		}
	}
	if slices.ContainsFunc(policies, func(policy calibration.Policy) bool { return policy.Basis == calibration.Unchecked }) {
		notes = append(notes, fmt.Sprintf("An unchecked estimate holds only if the judge errs on that policy as it does on the labelled rows. "+
			"To check, label %d or more of its rows, at random, under probe_label.", calibration.MinLabels))
	}
	return notes
}
