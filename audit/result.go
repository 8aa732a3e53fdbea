package audit

import (
	"hone/audit/calibration"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
)

// Kind is the kind of an audit's run.
const Kind = "audit"

// Result is what an audit found. It holds no conversation or rubric text.
// All figures are on the same records: those on which every judge that is not withheld gave a verdict.
// A figure that the records leave undefined is nil.
type Result struct {
	run.Summary
	Data    Data    `json:"data"`
	Experts Experts `json:"experts"`
	// AlwaysMet is the agreement of a judge that says "met" without looking.
	AlwaysMet Agreements    `json:"always_met"`
	Judges    []JudgeResult `json:"judges"`
	Choice    Choice        `json:"choice"`
	Pairs     []Pair        `json:"pairs,omitempty"`
	Themes    []Theme       `json:"themes,omitempty"`
	Criteria  []Criterion   `json:"criteria,omitempty"` // by Gap, widest first; the sparse ones last
}

// Data says which records the figures rest on.
type Data struct {
	Hash          string `json:"hash"`
	Seed          uint64 `json:"seed"`
	Records       int    `json:"records"`       // that have a label
	Judged        int    `json:"judged"`        // of them, those put to every judge
	Compared      int    `json:"compared"`      // of them, those with a verdict from every judge
	Conversations int    `json:"conversations"` // the clusters of the compared records
	// Unmatched counts the verdicts in files that belong to no record.
	Unmatched int `json:"unmatched,omitempty"`
}

// The endpoints, which turn the labels of a record into one number.
// On HealthBench they differ by 10 points, so a figure must name its own.
const (
	majority = "majority"
	share    = "share"
)

// Rates are the experts' met rates.
type Rates struct {
	Majority float64 `json:"majority"` // a record is met when more than half of its experts said so
	Share    float64 `json:"share"`    // a record counts as the share of its experts who said met
	Ties     float64 `json:"ties"`     // the share of records on which they split evenly
}

// Experts describes the people who gave the labels: physicians, in HealthBench.
type Experts struct {
	Count  int `json:"count"` // of those with a name or id
	Labels int `json:"labels"`
	Rates
	Peers
}

// Peers is how well the experts agree with each other, where a record has several labels.
type Peers struct {
	MacroF1 *float64 `json:"macro_f1"` // of all of them together
	// Scores holds the macro-F1 of each expert with enough labels to be ranked, in rising order.
	Scores []float64 `json:"scores,omitempty"`
}

// Agreements measures verdicts against the labels in both ways.
type Agreements struct {
	// Pairwise pairs the verdict with each expert's label, as the benchmark does.
	Pairwise Agreement `json:"pairwise"`
	// Majority pairs it with the Majority endpoint.
	Majority Agreement `json:"majority"`
}

// Agreement is one way of measuring verdicts against labels.
type Agreement struct {
	MacroF1  *float64 `json:"macro_f1"` // the mean of the F1 for met and the F1 for not met
	F1       *float64 `json:"f1"`       // for met alone, which flatters a lenient judge
	Accuracy float64  `json:"accuracy"`
	Kappa    *float64 `json:"kappa"`
}

// Interval is a figure with its 95% interval, clustered by conversation.
type Interval struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// JudgeResult is the audit of one judge.
type JudgeResult struct {
	Name  string           `json:"name"`
	Judge *evaluator.Judge `json:"judge,omitempty"` // nil for verdicts made elsewhere
	// Failures counts the judged records on which it gave no usable verdict. They are left out for every judge.
	Failures int `json:"failures"`
	// FailuresByCause splits them by cause, in fixed words. Verdicts made elsewhere have the cause "none given".
	FailuresByCause map[llm.Cause]int `json:"failures_by_cause,omitempty"`
	// Served lists the models that its replies named. With more than one it is withheld.
	Served []string `json:"served,omitempty"`
	// Withheld, when set, says why it was left out of the comparison. It then has no figures below.
	Withheld string `json:"withheld,omitempty"`

	USDPerThousand *Interval    `json:"usd_per_1000,omitempty"` // verdicts
	Met            float64      `json:"met"`
	MacroF1        *Interval    `json:"macro_f1,omitempty"`   // pairwise
	Percentile     *float64     `json:"percentile,omitempty"` // among Experts.Scores, from 0 to 100
	Skill          Skill        `json:"skill,omitzero"`
	Agreements     Agreements   `json:"agreement,omitzero"`
	Confidence     *Confidence  `json:"confidence,omitempty"`
	Calibration    []Calibrated `json:"calibration,omitempty"` // once the run has stopped
}

// Skill says whether a judge's verdicts tell anything about the labels.
type Skill struct {
	// Interval is Youden's J: how much more often the judge says met when an expert does than when an
	// expert does not. It is 0 for any judge that does not look, however lenient, and 1 for a perfect one.
	Interval
	Finding string `json:"finding"`
}

// The findings on a judge's skill.
const (
	AboveChance = "above chance"
	AtChance    = "no better than chance" // no skill is shown, and any useful skill is ruled out
	Undecided   = "too few records"
)

// Confidence measures a judge's probabilities that criteria are met.
type Confidence struct {
	N           int      `json:"n"`
	Mean        float64  `json:"mean"`
	GapMajority Interval `json:"gap_majority"` // the probability minus the endpoint
	GapShare    Interval `json:"gap_share"`
	// Contradictions is the share of probabilities on the other side of 0.5 from their own verdict.
	// Many mean that the judge stated how sure it was, and not how likely the criterion is met.
	Contradictions float64 `json:"contradictions"`
	Reliability    []Bin   `json:"reliability"`
}

// Bin is a point of a reliability curve: the records in one tenth of the range of probabilities.
type Bin struct {
	N          int     `json:"n"`
	Confidence float64 `json:"confidence"`
	Rates
}

// The formats of a judge's score.
const (
	binary      = "binary"
	probability = "confidence"
)

// Calibrated is one judge's scores in one format, calibrated to one endpoint. Its policy is the judge's name.
type Calibrated struct {
	calibration.Policy
	Format   string               `json:"format"`   // "binary" or "confidence"
	Endpoint string               `json:"endpoint"` // "majority" or "share", as in [Rates]
	Map      []calibration.Knot   `json:"map,omitempty"`
	Pooling  *calibration.Pooling `json:"pooling,omitempty"`
}

// Choice is the judge to use, if the records support one.
type Choice struct {
	Judge  string `json:"judge,omitempty"`
	Reason string `json:"reason"`
}

// Pair compares judge B with judge A.
type Pair struct {
	A string `json:"a"`
	B string `json:"b"`
	// SameModel marks an A/B test: one model under two instructions.
	SameModel bool    `json:"same_model"`
	ToMet     int     `json:"to_met"` // records that only B found met
	ToNotMet  int     `json:"to_not_met"`
	Flipped   float64 `json:"flipped"` // both, as a share of the records
	// Gain is B's pairwise macro-F1 minus A's.
	Gain *Interval `json:"gain,omitempty"`
	// Verdict is "better", "worse" or "no evidence", allowing for the number of pairs.
	// It is "withheld" until the audit has finished.
	Verdict string `json:"verdict"`
	// Alpha is the level of that test, which falls each time that the audit is extended.
	Alpha float64 `json:"alpha,omitempty"`
}

// Theme ranks the judges among the experts on one theme.
// Each macro-F1 is a weighted mean of those of the theme's criteria.
type Theme struct {
	Name    string     `json:"name"`
	Records int        `json:"records"`
	Experts Peers      `json:"experts"`
	Judges  []Standing `json:"judges"`
}

// Standing is a judge's place on a theme.
type Standing struct {
	Judge      string   `json:"judge"`
	MacroF1    *float64 `json:"macro_f1"`
	Percentile *float64 `json:"percentile"`
}

// Criterion compares the judges with the experts on one category of criteria.
type Criterion struct {
	Category string `json:"category"`
	Records  int    `json:"records"`
	Rates
	ExpertMacroF1 *float64 `json:"expert_macro_f1"`
	// Gap is the highest of the judges' met rates minus the lowest.
	// For a lone judge it is the distance from the Share endpoint.
	Gap    float64          `json:"gap"`
	Judges []CriterionJudge `json:"judges"`
}

// CriterionJudge is a judge's figures on one category.
type CriterionJudge struct {
	Judge      string   `json:"judge"`
	Met        float64  `json:"met"`
	MacroF1    *float64 `json:"macro_f1"` // pairwise
	Confidence *float64 `json:"confidence,omitempty"`
	Skill      Skill    `json:"skill"`
}
