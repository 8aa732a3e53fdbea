package search

import (
	"hone/evaluator"
	"hone/guard"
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

// TargetResult is the outcome for one target. File names are relative to the run folder.
type TargetResult struct {
	Target string `json:"target"`
	// Prompt is the prompt that hone recommends: Candidate or BaselinePrompt.
	Prompt         string         `json:"prompt"`
	PromptFile     string         `json:"prompt_file"`
	Recommendation Recommendation `json:"recommendation"`
	// Pinned are the passages of Prompt that the search had to keep.
	Pinned []string `json:"pinned,omitempty"`

	// Candidate is the search's winner, which Holdout measures. It is empty when the baseline itself won.
	Candidate     string `json:"candidate,omitempty"`
	CandidateFile string `json:"candidate_file,omitempty"`
	// Baseline names what the candidate is compared with: the user's baseline, the seed that it
	// did least well against, or the prompt that an earlier round confirmed.
	Baseline       string `json:"baseline"`
	BaselinePrompt string `json:"baseline_prompt"`
	BaselineFile   string `json:"baseline_file,omitempty"`
	// Edits are the user's sentences that Candidate drops or rewords.
	Edits []Edit `json:"edits,omitempty"`
	// Suggestions are the user's sentences that were kept although they seem to hurt.
	Suggestions []Suggestion `json:"suggestions,omitempty"`

	// Holdout compares Candidate with Baseline, under the first judge. It is nil without a confirmation.
	// With no Candidate it only scores the baseline, and its verdict is withheld.
	Holdout *Holdout `json:"holdout"`
	// OtherJudges holds the same confirmation under each further judge.
	OtherJudges []Holdout `json:"other_judges,omitempty"`
	// HoldsUnderAll is set with several judges: whether every one says Better.
	HoldsUnderAll *bool `json:"holds_under_all,omitempty"`
	// Rounds lists every confirmation of the run. Extending the budget adds one.
	Rounds []Round `json:"rounds,omitempty"`

	Stopped string   `json:"stopped"`         // why the search ended, in a sentence
	Notes   []string `json:"notes,omitempty"` // what a reader must know, a sentence each
	// Search holds search estimates, which are biased upward and never the result.
	Search Estimates `json:"search_estimates"`
}

// Side is one of the two prompts that a result offers.
type Side string

// The sides.
const (
	UseCandidate Side = "candidate"
	UseBaseline  Side = "baseline"
)

// Recommendation says which prompt to use.
type Recommendation struct {
	Use    Side   `json:"use"`
	Reason string `json:"reason"` // one sentence: which, and why
	// Settle says what it would take to get a verdict, after NoEvidence.
	Settle string `json:"settle,omitempty"`
}

// Edit is a change to one of the user's sentences.
type Edit struct {
	Before string `json:"before"`
	After  string `json:"after,omitempty"` // empty when it was dropped
}

// Suggestion is a sentence that the user may want to look at again.
type Suggestion struct {
	Text   string   `json:"text"`
	Effect Interval `json:"effect"` // a search estimate of what having it does to the score
}

// Round is one search with its confirmation.
type Round struct {
	Number          int     `json:"number"` // from 1
	Candidate       string  `json:"candidate"`
	CandidateFile   string  `json:"candidate_file"`
	EvaluationsFile string  `json:"evaluations_file"`
	Baseline        string  `json:"baseline"`
	Holdout         Holdout `json:"holdout"`
	// Current marks the round that the TargetResult describes.
	Current bool `json:"current"`
}

// Verdict is what the held-out examples say about the candidate against the baseline.
type Verdict string

// The verdicts. A withheld one is NoEvidence, with the reason in Holdout.Withheld.
const (
	Better     Verdict = stats.Better
	Worse      Verdict = stats.Worse
	NoEvidence Verdict = stats.NoEvidence
)

// Holdout is a paired comparison of the candidate with the baseline on examples that the search never saw.
type Holdout struct {
	Judge     string            `json:"judge"`
	SelfJudge bool              `json:"self_judge,omitempty"`
	Grading   evaluator.Grading `json:"grading"`
	Objective string            `json:"objective"` // what the figures measure
	N         int               `json:"n"`         // examples with a complete pair
	// Repeats is how often each was answered, where there were few.
	Repeats int `json:"repeats,omitempty"`
	// Weighted says that they were chosen by their cost, noise and guards, and are weighted back.
	Weighted bool `json:"weighted,omitempty"`
	// Score, the candidate's, and BaselineScore are clipped to [0, 1], as the benchmark's are. Gain is not.
	Score         float64 `json:"score"`
	BaselineScore float64 `json:"baseline_score"`
	Gain          float64 `json:"gain"`
	Low           float64 `json:"low"` // of Gain's interval
	High          float64 `json:"high"`
	// Confidence is the interval's: 0.95, or more when earlier rounds have tried for the same verdict.
	Confidence float64 `json:"confidence"`
	Verdict    Verdict `json:"verdict"`
	Withheld   string  `json:"withheld,omitempty"`

	// Seeds holds the gain over each seed, when the candidate faced several. Better means that it beat them all.
	Seeds []SeedGain `json:"seeds,omitempty"`
	// Untested names the seeds that might be the best and were not faced, so that nothing is claimed of them.
	Untested []string `json:"untested_seeds,omitempty"`

	// Guards holds each guard's finding against the prompt that GuardedAgainst names. It is empty without guards.
	Guards         []guard.Result `json:"guards,omitempty"`
	GuardedAgainst string         `json:"guarded_against,omitempty"`
	// StoppedEarly says that the answer was clear before the planned pairs were bought. The interval allows for that.
	StoppedEarly bool `json:"stopped_early,omitempty"`

	// ByTag holds every theme and axis, and Weakest the one with the least gain.
	ByTag   []TagGain `json:"by_tag,omitempty"`
	Weakest *TagGain  `json:"weakest,omitempty"`

	Characters Sides `json:"mean_characters"`
	AnswerUSD  Sides `json:"mean_answer_usd"` // the target's part of the cost
	// LengthAdjusted is the gain in the length-adjusted score, for a task that has one.
	LengthAdjusted *Interval `json:"length_adjusted_gain,omitempty"`

	// These count answers. One that Failed through its prompt's fault is scored, and no higher than the other side's.
	Refusals Sides `json:"refusals"`
	CutOff   Sides `json:"cut_off"`
	Failed   Sides `json:"failed"`
	// FailsMore says that the candidate failed or refused to answer clearly more often than the baseline.
	FailsMore bool `json:"fails_more,omitempty"`
	// RefusalCategories counts the refusals of both sides by the category that the provider gave.
	RefusalCategories map[string]int `json:"refusal_categories,omitempty"`

	Missing MissingPairs `json:"missing"`
	// Causes counts the pairs with a missing or failed result, by its cause.
	Causes map[string]int `json:"missing_by_cause,omitempty"`

	Measures   map[string]Sides `json:"measures,omitempty"` // means of a task's own figures
	ExampleIDs []string         `json:"example_ids"`
}

// SeedGain is the candidate's held-out gain over one seed. A seed leaves early once it is clearly beaten.
type SeedGain struct {
	Name   string   `json:"name"`
	N      int      `json:"n"`
	Gain   Interval `json:"gain"`
	Beaten bool     `json:"beaten"`
}

// Sides holds one figure for each side of a confirmation. The winner is the candidate.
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
	// TooFew marks a tag with too few pairs to tell: only the mean of Gain says anything.
	TooFew bool `json:"too_few,omitempty"`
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
	// Trade holds the winner between a prompt with shorter answers and one with longer, where there are such.
	Trade []Option `json:"trade,omitempty"`
	// GuardCosts holds the guards that kept the winner from gaining more, the dearest first.
	GuardCosts []GuardCost `json:"guard_costs,omitempty"`
	// Form is the winner's: list, outline, sections, branches, example or composed. Forms are those that raced,
	// the best first.
	Form  string         `json:"form,omitempty"`
	Forms []FormEstimate `json:"forms,omitempty"`
	// Followed is how much a listed directive raises the chance of meeting a criterion that is linked to it.
	Followed *Interval `json:"followed,omitempty"`
	// Candidates are the seeds and the prompts that led or raced, each after its parents.
	Candidates []Candidate `json:"candidates"`
	Winner     string      `json:"winner"` // a Candidate's ID
	// CasesFile holds the examples of the directives' Cases, once the run has stopped.
	CasesFile string `json:"cases_file,omitempty"`
	// ExampleIDs are the examples that the search used.
	ExampleIDs []string `json:"example_ids"`
}

// Progress is the leader's estimated gain over the leading seed at one point of the search.
type Progress struct {
	USD         float64 `json:"usd"`
	Evaluations int     `json:"evaluations"`
	Gain        float64 `json:"gain"`
}

// FormEstimate is how the best prompt of one form did.
type FormEstimate struct {
	Form       string   `json:"form"`
	Directives int      `json:"directives"`
	N          int      `json:"n"`    // answers
	Gain       Interval `json:"gain"` // over the best list
	Chosen     bool     `json:"chosen"`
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
	// Failure is the kind of failure that it answers, in the writer's words, which quote no example.
	Failure string `json:"failure,omitempty"`
	// Cases are some such failures, for a kept directive. Tags are the axis and the theme that most of them have.
	Cases []Case   `json:"cases,omitempty"`
	Tags  []string `json:"tags,omitempty"`
}

// Case is a criterion that an answer failed while the search ran.
type Case struct {
	ExampleID string `json:"example_id"`
	Criterion int    `json:"criterion"` // its index in the rubric
}

// Option is a prompt with what it would gain over the baseline, and what its answers would cost.
type Option struct {
	Name         string   `json:"name"` // "shorter", "chosen" or "longer"
	Prompt       string   `json:"prompt"`
	Words        int      `json:"words"`
	Gain         Interval `json:"gain"`
	Length       Interval `json:"length"` // of its answers, as a multiple of the baseline's
	USDPerAnswer float64  `json:"usd_per_answer"`
}

// GuardCost is what lifting one guard would add to the winner's gain.
type GuardCost struct {
	guard.Guard
	Gain  Interval `json:"gain"`
	Value float64  `json:"value"` // the guard's figure would then be this: see [guard.Result]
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
	Grading evaluator.Grading `json:"grading"`
	N       int               `json:"n"` // examples with every grade
	// Missing counts the examples that were left out for lack of one, by cause.
	Missing map[string]int `json:"missing_by_cause,omitempty"`
	// Look counts the comparisons that the run has made, since each is tested at a lower level than the last.
	Look int `json:"look"`
	// Withheld says why the targets are not ranked, if they are not. Every rank is then 0.
	Withheld    string        `json:"withheld,omitempty"`
	Leaderboard []Standing    `json:"leaderboard"` // best first, under their own prompts
	Transfer    []Transfer    `json:"transfer"`
	Converged   []Convergence `json:"converged,omitempty"`
}

// Standing is one target under the common baseline prompt and under its own recommended prompt.
// Its rank is 1 more than the number of targets that were shown to be better, so ties share one.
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
