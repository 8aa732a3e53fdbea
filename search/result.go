package search

import (
	"hone/evaluator"
	"hone/internal/stats"
	"hone/run"
)

// Result is what a search found. The run keeps it current in result.json.
type Result struct {
	run.Summary
	Algorithm  Algorithm            `json:"algorithm"`
	Provenance evaluator.Provenance `json:"provenance"`
	Results    []TargetResult       `json:"results"`
	// Across compares the targets, when there are several.
	Across *Across `json:"across,omitempty"`
}

// TargetResult is the outcome for one target.
type TargetResult struct {
	Target     string `json:"target"`
	Prompt     string `json:"prompt"`
	PromptFile string `json:"prompt_file"` // relative to the run folder
	// Pinned are the passages of Prompt that the search had to keep.
	Pinned []string `json:"pinned,omitempty"`
	// Baseline names the best seed, chosen without the held-out examples.
	Baseline       string `json:"baseline"`
	BaselinePrompt string `json:"baseline_prompt"`
	// Holdout is the result, under the first judge. It is nil until confirmation ends, or without one.
	Holdout *Holdout `json:"holdout"`
	// OtherJudges holds the same confirmation under each further judge.
	OtherJudges []Holdout `json:"other_judges,omitempty"`
	// HoldsUnderAll is set with several judges: whether every one says Better.
	HoldsUnderAll *bool `json:"holds_under_all,omitempty"`

	Stopped string   `json:"stopped"`         // why the search ended, in a sentence
	Notes   []string `json:"notes,omitempty"` // what a reader must know, a sentence each
	// Search holds search estimates, which are biased upward and never the result.
	Search Estimates `json:"search_estimates"`
}

// Verdict is what the held-out examples say about the winner against the best seed.
type Verdict string

// The verdicts. A withheld one is NoEvidence, with the reason in Holdout.Withheld.
const (
	Better     Verdict = stats.Better
	Worse      Verdict = stats.Worse
	NoEvidence Verdict = stats.NoEvidence
)

// Holdout is a paired comparison of the winner with the best seed on examples that the search never saw.
type Holdout struct {
	Judge     string            `json:"judge"`
	SelfJudge bool              `json:"self_judge,omitempty"`
	Grading   evaluator.Grading `json:"grading"`
	Objective string            `json:"objective"` // what the figures measure
	N         int               `json:"n"`         // complete pairs
	// Score and BaselineScore are clipped to [0, 1], as the benchmark's are. Gain is not.
	Score         float64 `json:"score"`
	BaselineScore float64 `json:"baseline_score"`
	Gain          float64 `json:"gain"`
	Low           float64 `json:"low"` // of the 95% interval of Gain
	High          float64 `json:"high"`
	Verdict       Verdict `json:"verdict"`
	Withheld      string  `json:"withheld,omitempty"`

	Missing    MissingPairs     `json:"missing"`
	Refusals   Sides            `json:"refusals"`
	Characters Sides            `json:"mean_characters"`
	ByTag      []TagGain        `json:"by_tag,omitempty"`   // themes and axes
	Measures   map[string]Sides `json:"measures,omitempty"` // means of a task's own figures
	ExampleIDs []string         `json:"example_ids"`
}

// Sides holds one figure for each side of a confirmation.
type Sides struct {
	Winner   float64 `json:"winner"`
	Baseline float64 `json:"baseline"`
}

// MissingPairs counts the pairs that were left out, by the side that lacked a score.
type MissingPairs struct {
	Winner   int `json:"winner"`
	Baseline int `json:"baseline"`
	Both     int `json:"both"`
}

// Interval is an estimate with its 95% interval.
type Interval struct {
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// TagGain is the held-out gain on one theme or axis. Its interval is not corrected for their number.
type TagGain struct {
	Tag  string   `json:"tag"`
	N    int      `json:"n"`
	Gain Interval `json:"gain"`
}

// Estimates is what the search believed, from training examples alone.
type Estimates struct {
	Grading      evaluator.Grading    `json:"grading"`
	GradingCheck *evaluator.Agreement `json:"grading_check,omitempty"`
	Evaluations  int                  `json:"evaluations"`
	Missing      int                  `json:"missing"`
	Rejected     map[string]int       `json:"rejected,omitempty"` // children, by the guard that stopped them
	Progress     []Progress           `json:"progress"`
	Directives   []DirectiveEstimate  `json:"directives,omitempty"`
	Clashes      []Clash              `json:"clashes,omitempty"`
	// Candidates are the seeds and the prompts that led or raced, each after its parents.
	Candidates []Candidate `json:"candidates"`
	Winner     string      `json:"winner"` // a Candidate's ID
	// ExampleIDs are the examples that the search used.
	ExampleIDs []string `json:"example_ids"`
}

// Progress is the leader's estimated gain over the best seed at one point of the search.
type Progress struct {
	USD         float64 `json:"usd"`
	Evaluations int     `json:"evaluations"`
	Gain        float64 `json:"gain"`
}

// DirectiveEstimate is what the search believes of one directive.
type DirectiveEstimate struct {
	Text   string   `json:"text"` // its best wording
	Kept   bool     `json:"kept"`
	Effect Interval `json:"effect"` // on the score, of having it in the winning prompt
	Reach  float64  `json:"reach"`  // the share of rubric points linked to it
	Origin string   `json:"origin"` // such as "seed safety-first" or "reflection"
	// OtherWordings were tried and did less well.
	OtherWordings []string `json:"other_wordings,omitempty"`
}

// Clash says that one directive costs points on the criteria that another serves.
type Clash struct {
	Directive string   `json:"directive"`
	Hinders   string   `json:"hinders"`
	Effect    Interval `json:"effect"`
}

// Candidate is a whole prompt and where it came from.
type Candidate struct {
	ID       string   `json:"id"` // a seed's is its name
	Prompt   string   `json:"prompt"`
	Operator string   `json:"operator"`
	Parents  []string `json:"parents,omitempty"`
	N        int      `json:"n"`     // answers graded under this very prompt
	Score    float64  `json:"score"` // their mean; comparable only between equal examples
}

// Across compares the searches of several targets on shared held-out examples, under the first judge.
type Across struct {
	Grading     evaluator.Grading `json:"grading"`
	N           int               `json:"n"`
	Leaderboard []Standing        `json:"leaderboard"` // best first, under their own prompts
	Transfer    []Transfer        `json:"transfer"`
	Converged   []Convergence     `json:"converged,omitempty"`
}

// Standing is one target under the common baseline prompt and under its own winner.
type Standing struct {
	Target       string   `json:"target"`
	BaselineName string   `json:"baseline_name"`
	Baseline     Interval `json:"baseline"`
	BaselineRank int      `json:"baseline_rank"`
	Own          Interval `json:"own"`
	OwnRank      int      `json:"own_rank"`
}

// Transfer is one target's winner used on another target, or on itself.
type Transfer struct {
	From  string   `json:"from"`
	To    string   `json:"to"`
	Score float64  `json:"score"`
	Gain  Interval `json:"gain"` // over the common baseline prompt on To
}

// Convergence is a directive that several independent searches kept.
type Convergence struct {
	Text    string   `json:"text"`
	Targets []string `json:"targets"`
}
