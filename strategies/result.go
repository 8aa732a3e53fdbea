package strategies

import (
	"slices"

	"hone/audit"
	"hone/budget"
	"hone/evaluator"
	"hone/internal/stats"
	"hone/llm"
	"hone/run"
)

// The kinds of run that this package makes. All publish a [Result].
const (
	KindCompare  = "compare"
	KindGenerate = "generate"
	KindGrade    = "grade"
	KindCheck    = "check"
)

// IsKind reports whether a run of this kind publishes a [Result].
func IsKind(kind string) bool {
	return kind == KindCompare || kind == KindGenerate || kind == KindGrade || kind == KindCheck
}

// Estimate is a mean with its interval, which is the 95% one unless a Confidence stands beside it.
// N counts examples: the repeats of one are averaged first.
type Estimate = stats.Estimate

// Result is what a comparison found. It holds no text of a conversation, a rubric or an answer.
type Result struct {
	run.Summary
	Provenance evaluator.Provenance `json:"provenance"`

	Prompts       []Prompt `json:"prompts"` // answers made elsewhere have a prompt's name, but not its text
	Targets       []string `json:"targets"`
	Judges        []string `json:"judges"`
	Repeats       int      `json:"repeats"`
	LengthPenalty float64  `json:"length_penalty"`

	// Runs describes each [Entrant.Run]. Prompts then has a text only where the runs agree on it.
	Runs []Source `json:"runs,omitempty"`

	// Look is the highest [Difference.Look] that the run has taken.
	Look int `json:"look,omitempty"`
	// Changed lists the targets and judges that turned into another model behind their names. No verdict spans that.
	Changed []evaluator.ServedModel `json:"changed,omitempty"`

	Sample Sample `json:"sample"`
	// Outputs has one entry for each prompt and target. It is all that a run without judges has.
	Outputs []Output `json:"outputs"`
	// Rows are ordered by judge, then by rank.
	Rows        []Row        `json:"rows"`
	Differences []Difference `json:"differences,omitempty"`
	// Spreads has an entry for each prompt and target that several runs have, under each judge.
	Spreads []Spread `json:"spreads,omitempty"`
	// Check is the outcome of a check, which has no Differences.
	Check *CheckResult `json:"check,omitempty"`

	// Agreements has one entry for each pair of judges that graded the same answers.
	Agreements  []Agreement  `json:"agreements,omitempty"`
	Variance    *Variance    `json:"variance,omitempty"`
	Preferences []Preference `json:"preferences,omitempty"`
}

// PromptOf returns the text of an entrant's prompt, or "" if that is unknown.
func (r *Result) PromptOf(e Entrant) string {
	prompts := r.Prompts
	if at := slices.IndexFunc(r.Runs, func(s Source) bool { return s.Name == e.Run }); at >= 0 {
		prompts = r.Runs[at].Prompts
	}
	return textOf(prompts, e.Prompt)
}

func textOf(prompts []Prompt, name string) string {
	if at := slices.IndexFunc(prompts, func(p Prompt) bool { return p.Name == name }); at >= 0 {
		return prompts[at].Text
	}
	return ""
}

// Incomplete reports whether an answer or a grade is missing that running again may supply.
func (r *Result) Incomplete() bool {
	return slices.ContainsFunc(r.Outputs, func(o Output) bool { return o.Unanswered > o.Failed }) ||
		slices.ContainsFunc(r.Rows, func(row Row) bool {
			return len(row.UngradedByCause) > 0 || row.Coverage < 1 && row.Failed == 0
		})
}

// Sample says which examples every prompt and target was given, and why others were left out.
type Sample struct {
	IDs      []string `json:"ids"`
	Planned  int      `json:"planned"`            // what an unlimited budget would have bought
	Seen     int      `json:"seen,omitempty"`     // left out, because a prompt was searched on them
	Unshared int      `json:"unshared,omitempty"` // left out, because stored answers cover them only in part
	TooLong  int      `json:"too_long,omitempty"` // left out, because they overflowed a model's context
}

// Entrant is a target under a prompt: what a comparison compares.
type Entrant struct {
	Prompt string `json:"prompt"`
	Target string `json:"target"`
	// Run names where its answers come from, when that is needed to tell entrants apart.
	Run string `json:"run,omitempty"`
}

// EntrantOf returns whose an answer is.
func EntrantOf(a evaluator.Answer) Entrant { return Entrant{a.Prompt, a.Target, a.Run} }

// Source is a run or a file that answers come from.
type Source struct {
	Name    string   `json:"name"`
	Seed    *uint64  `json:"seed,omitempty"`
	Prompts []Prompt `json:"prompts,omitempty"`
}

// Spread is how the score of a prompt and target varies between runs, on the examples that all of them have.
type Spread struct {
	Entrant          // without a Run
	Judge   string   `json:"judge"`
	Runs    []string `json:"runs"`
	// Mean is that of the runs' means. Its 95% interval allows for the choice of runs, and not for that of examples.
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	SD   float64 `json:"sd"`
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
	// Withheld says why there is no SD and no interval.
	Withheld string `json:"withheld,omitempty"`
}

// Output describes an entrant's answers, whoever judges them.
type Output struct {
	Entrant
	Answers    int           `json:"answers"`    // with the repeats
	Unanswered int           `json:"unanswered"` // calls that failed for good
	Refusals   int           `json:"refusals"`   // answers, and graded as such
	CutOff     int           `json:"cut_off"`
	Characters float64       `json:"characters"`           // in the mean answer
	ToolCalls  float64       `json:"tool_calls,omitempty"` // in the mean answer
	ToolErrors int           `json:"tool_errors,omitempty"`
	AnswerCost budget.Amount `json:"answer_cost"`      // of all answers, wherever they were bought
	Reused     int           `json:"reused,omitempty"` // answers that another run bought

	// Failed counts the Unanswered for which the prompt can be to blame, as when thinking used the whole cap.
	// Where another answer to the example exists, each scores 0, or as that example's lowest answer if that is less.
	Failed            int               `json:"failed,omitempty"`
	UnansweredByCause map[llm.Cause]int `json:"unanswered_by_cause,omitempty"`
	RefusalCategories map[string]int    `json:"refusal_categories,omitempty"` // as far as the provider names them
}

// Row is an entrant's score under one judge. The ranked rows of a judge rest on the same examples.
type Row struct {
	Output
	Judge string `json:"judge"`

	N     int     `json:"n"`
	Score float64 `json:"score"` // Mean, clipped to [0, 1] as in the benchmark
	Mean  float64 `json:"mean"`
	Low   float64 `json:"low"` // Low and High are the 95% interval of Mean
	High  float64 `json:"high"`

	// Rank counts from 1 among the rows of this judge. It is 0 when Withheld says why there is none.
	Rank     int    `json:"rank"`
	Withheld string `json:"withheld,omitempty"`
	// Coverage is the share of the answers asked for that got a score.
	Coverage float64 `json:"coverage"`
	// UngradedByCause counts the answers that the judge gave no score.
	UngradedByCause map[llm.Cause]int `json:"ungraded_by_cause,omitempty"`
	// Without lists the ids of the Sample that the score leaves out, since this row or another lacks them.
	Without    []string      `json:"without,omitempty"`
	SelfJudged bool          `json:"self_judged,omitempty"`
	GradeCost  budget.Amount `json:"grade_cost"`

	LengthAdjusted Estimate               `json:"length_adjusted"`
	Calibrated     *audit.CalibratedScore `json:"calibrated,omitempty"`
	// Tags holds the score by theme, axis and category, ordered by tag.
	Tags []TagScore `json:"tags,omitempty"`
	// WorstOf[k-1] is the expected score of the worst of k repeats, clipped.
	WorstOf     []float64    `json:"worst_of,omitempty"`
	Consistency *Consistency `json:"consistency,omitempty"`
	// Measures are the means of the task's own figures.
	Measures map[string]float64 `json:"measures,omitempty"`
	// ByToolCalls is the mean score of the answers that made each number of tool calls, if any made one.
	ByToolCalls []ToolUse `json:"by_tool_calls,omitempty"`
	// Stated holds the metrics of the reference harness's file that the grades came in. Some cannot
	// be computed again: that file has no example tags, and its bootstrap has no seed.
	Stated map[string]float64 `json:"stated,omitempty"`
}

// TagScore is a row's score on the examples or criteria that carry a tag.
type TagScore struct {
	Tag   string  `json:"tag"`
	Score float64 `json:"score"` // Mean, clipped
	Estimate
	TooFew bool `json:"too_few,omitempty"` // too few examples to tell: only the mean says anything
}

// Consistency says how far the repeats of an example differ.
type Consistency struct {
	SD        float64 `json:"sd"`        // of the score between repeats, pooled over the examples
	Agreement float64 `json:"agreement"` // the share of criteria on which two repeats get the same verdict
}

// ToolUse is the mean score of the answers that made a number of tool calls.
type ToolUse struct {
	Calls   int     `json:"calls"`
	Answers int     `json:"answers"`
	Mean    float64 `json:"mean"`
}

// Difference is A's score less B's under one judge, on the examples that both have. A is the one ahead.
// There is one for each two entrants that differ in just one of prompt, target and run.
// An entrant that has no such peer, as the ideal answers have none, is set against all others.
type Difference struct {
	Judge string  `json:"judge"`
	A     Entrant `json:"a"`
	B     Entrant `json:"b"`
	Estimate
	// AdjustedP is P after Holm's correction for all of this judge's differences, for which the interval has none.
	AdjustedP float64 `json:"adjusted_p"`
	Verdict   string  `json:"verdict"`            // on A: "better", "no evidence" or "withheld"
	Withheld  string  `json:"withheld,omitempty"` // the reason
	Missing   int     `json:"missing"`            // pairs of answers left out

	// Look counts the tests of a run that has grown, from 1. A difference keeps the look that first showed it.
	Look int `json:"look,omitempty"`
	// Confidence is that of the interval, and the verdict needs an AdjustedP below 1 - Confidence.
	// It rises with each look, so that the 5% of false verdicts holds over all of them.
	Confidence float64 `json:"confidence,omitempty"`

	// ByTag holds every theme, axis and category, and Weakest the one on which A leads least.
	ByTag   []TagDifference `json:"by_tag,omitempty"`
	Weakest *TagDifference  `json:"weakest,omitempty"`
	// LengthAdjusted is the difference in the length-adjusted score, unless the penalty is 0.
	LengthAdjusted *Estimate `json:"length_adjusted,omitempty"`

	// These come from the [Output] of each side. The first two are means of an answer, and the others counts.
	Characters Sides `json:"characters,omitzero"`
	AnswerUSD  Sides `json:"answer_usd,omitzero"`
	CutOff     Sides `json:"cut_off,omitzero"`
	Failed     Sides `json:"failed,omitzero"`
}

// Sides holds one figure for each side of a [Difference].
type Sides struct {
	A float64 `json:"a"`
	B float64 `json:"b"`
}

// TagDifference is a [Difference] on one tag. Its 95% interval is corrected neither for looks nor for the other tags.
type TagDifference struct {
	Tag string `json:"tag"`
	Estimate
	TooFew bool `json:"too_few,omitempty"` // too few pairs to tell: only the mean says anything
}

// Agreement compares two judges on the answers that both graded. A figure that is not defined is nil.
type Agreement struct {
	A      string `json:"a"`
	B      string `json:"b"`
	Varies string `json:"varies"` // what sets them apart: "model", "instruction" or "both"

	Answers  int      `json:"answers"`
	Pearson  *float64 `json:"pearson"` // of the answers' scores
	Spearman *float64 `json:"spearman"`
	Shift    Estimate `json:"shift"` // A's score less B's

	Criteria CriterionAgreement `json:"criteria"`
	// ByTag has an entry for each axis, and for each cluster: a criterion that many examples share.
	ByTag map[string]CriterionAgreement `json:"by_tag,omitempty"`

	PromptRanking *Ranking `json:"prompt_ranking,omitempty"` // of the prompts, within each target
	TargetRanking *Ranking `json:"target_ranking,omitempty"` // of the targets, under each prompt
}

// CriterionAgreement compares two judges' verdicts, criterion by criterion.
type CriterionAgreement struct {
	N     int      `json:"n"`
	Same  float64  `json:"same"` // the share of equal verdicts
	Kappa *float64 `json:"kappa"`
}

// Ranking says whether two judges put entrants in the same order.
type Ranking struct {
	Pairs   int     `json:"pairs"`
	Swapped int     `json:"swapped"` // pairs that the judges order differently, most often by chance
	Tau     float64 `json:"tau"`     // Kendall's: 1 for the same order, -1 for the opposite
	// Reversals are the swaps that chance does not explain: each judge finds its own winner better.
	Reversals []Reversal `json:"reversals,omitempty"`
}

// Reversal names the entrant that each of two judges finds better than the other's.
type Reversal struct {
	UnderA Entrant `json:"under_a"`
	UnderB Entrant `json:"under_b"`
}

// Variance divides the variance of the scores among its sources, on the examples that every row has.
type Variance struct {
	N      int     `json:"n"`
	Shares []Share `json:"shares"` // they sum to 1
}

// Share is the part of the variance that goes with a source: "example", "target", "prompt", "judge",
// a pair such as "prompt × judge", or "rest", which is noise and all that varies with the example.
type Share struct {
	Source string  `json:"source"`
	Share  float64 `json:"share"`
}

// The verdicts of a [Preference], beside "no evidence" and "withheld".
const (
	Favours = "favours"
	// Ambiguous means that of two judges, either this one favours the target or the other is harsh on it.
	Ambiguous = "ambiguous"
)

// Preference is how much more a judge puts a target ahead of the other targets than another judge does.
// Of the judges of other families, Against is the one that leaves the least evidence.
type Preference struct {
	Judge    string `json:"judge"`
	Target   string `json:"target"`
	Against  string `json:"against"`
	Relation string `json:"relation,omitempty"` // "same model" or "same family", as far as names tell
	Estimate
	AdjustedP  float64 `json:"adjusted_p"`
	Verdict    string  `json:"verdict"`
	Withheld   string  `json:"withheld,omitempty"`   // the reason
	Confidence float64 `json:"confidence,omitempty"` // as in a [Difference]
}
