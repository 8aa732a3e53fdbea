package audit

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"hone/evaluator"
	"hone/llm"
)

// Record is an answer that experts have labelled on one criterion.
type Record struct {
	PromptID     string // records that share one, or nearly a conversation, are not independent
	CompletionID string
	Conversation []llm.Message
	Completion   string
	Criterion    string
	// Category names the criterion in results, which never show its text. The default is a hash of the text.
	Category string
	Theme    string // default: the HealthBench theme in the category's name
	Labels   []Label
	// Verdicts are those that judges have given already, by the judge's name.
	Verdicts map[string]evaluator.Verdict
	// Served names the model that gave each of those verdicts, where that is known.
	Served map[string]string
	// Simulated says that the answer or those verdicts came from no real model.
	Simulated bool
}

// Label is one expert's decision on a record.
type Label struct {
	Expert string // may be empty
	Met    bool
}

// The forms of a category.
const (
	clusterPrefix = "cluster:" // a criterion that many of HealthBench's examples share
	// Criteria with few labels each, such as those written for one example, count together, by the sign of their
	// points.
	otherPositive = "other:positive"
	otherNegative = "other:negative"
)

func isOther(category string) bool {
	return category == otherPositive || category == otherNegative
}

func categoryOfText(criterion string) string {
	return fmt.Sprintf("criterion:%.5x", sha256.Sum256([]byte(strings.TrimSpace(criterion))))
}

var themes = []string{
	"communication", "complex_responses", "context_seeking", "emergency_referrals", "global_health",
	"health_data_tasks", "hedging",
}

// themeOf reads the theme out of a category such as cluster:hedging_no-uncertainty_accurate.
func themeOf(category string) string {
	for _, theme := range themes {
		if strings.HasPrefix(category, clusterPrefix+theme+"_") {
			return theme
		}
	}
	return ""
}

// item is what an audit keeps of a record while it runs: everything but the text.
type item struct {
	key                    string // a hash of the record's content
	position               int    // among the records as they were read
	promptID, completionID string
	cluster                string // see [dataset.FindClusters]
	category, theme        string
	criterion              string // a hash of its text
	labels                 []Label
	judgements             []*judgement // by judge; nil until the record is put to that judge
}

// judgement is what came of putting a record to a judge.
type judgement struct {
	evaluator.Verdict
	USD    float64   `json:"usd,omitempty"`
	Served string    `json:"served,omitempty"` // as in [evaluator.Grade]
	Cause  llm.Cause `json:"cause,omitempty"`  // of a missing verdict, if a call was made for it
}

// cause says why the verdict is missing.
func (j *judgement) cause() llm.Cause { return cmp.Or(j.Cause, "none given") }

func (j *judgement) addServed(served *evaluator.ServedModels, judge string) {
	served.Add(evaluator.Evaluation{Grades: []evaluator.Grade{{Judge: judge, Served: j.Served}}})
}

func (it *item) judged() bool { return !slices.Contains(it.judgements, nil) }

// votes counts the labels of each kind.
func (it *item) votes() (met, notMet float64) {
	for _, label := range it.labels {
		if label.Met {
			met++
		}
	}
	return met, float64(len(it.labels)) - met
}

// rates returns the record's own endpoints.
func (it *item) rates() Rates {
	met, notMet := it.votes()
	return Rates{Majority: indicator(met > notMet), Share: met / (met + notMet), Ties: indicator(met == notMet)}
}

func (r Rates) at(endpoint string) float64 {
	if endpoint == majority {
		return r.Majority
	}
	return r.Share
}

func indicator(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
