package export

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
	"hone/strategies"
)

// The names of the reference's metrics.
const (
	overall      = "overall_score"
	samplesOf    = ":n_samples"
	bootstrapStd = ":bootstrap_std"
)

// graded is one entrant's answers under one judge, which is what a file of the reference harness holds.
type graded struct {
	stored  answers
	entrant strategies.Entrant
	judge   string
	counts  func(exampleID string) bool
	stated  map[string]float64
}

// allResults offers a file for each entrant and judge. That of a comparison's row holds the row's examples.
func allResults(stored answers, comparison *strategies.Result) []File {
	var files []File
	for _, entrant := range stored.Entrants() {
		for _, judge := range stored.Judges(entrant) {
			g := graded{stored: stored, entrant: entrant, judge: judge, counts: func(string) bool { return true }}
			if comparison != nil {
				at := slices.IndexFunc(comparison.Rows, func(row strategies.Row) bool {
					return row.Entrant == entrant && row.Judge == judge
				})
				if at < 0 || comparison.Rows[at].N == 0 {
					continue
				}
				row := comparison.Rows[at]
				g.counts, g.stated = among(comparison.Sample.IDs, row.Without), row.Stated
			}
			// No FileName holds a comma, so that no two rows share a name.
			name := run.FileName(entrant.Prompt) + "," + run.FileName(entrant.Target) + "," + run.FileName(judge)
			if entrant.Run != "" {
				name += "," + run.FileName(entrant.Run)
			}
			files = append(files, File{
				Name: name + "_allresults.json", Format: AllResults,
				Prompt: entrant.Prompt, Target: entrant.Target, Judge: judge, Run: entrant.Run, write: g.write,
			})
		}
	}
	return files
}

func among(ids, without []string) func(string) bool {
	counts := make(map[string]bool, len(ids))
	for _, id := range ids {
		counts[id] = true
	}
	for _, id := range without {
		counts[id] = false
	}
	return func(id string) bool { return counts[id] }
}

// each visits the answers that have a score. The format has no place for those that do not.
// A failure to answer that counts against the prompt is an empty answer, which meets no criterion.
func (g graded) each(visit func(*dataset.Example, evaluator.Evaluation, evaluator.Grade) error) error {
	return g.stored.Each(func(example *dataset.Example, e evaluator.Evaluation) error {
		at := slices.IndexFunc(e.Grades, func(grade evaluator.Grade) bool {
			return grade.Judge == g.judge && grade.Missing == ""
		})
		switch {
		case !g.counts(example.ID):
		case at >= 0:
			return visit(example, e, e.Grades[at])
		case e.PromptAtFault():
			unmet := make([]evaluator.Verdict, len(example.Rubric))
			return visit(example, e, evaluator.Grade{Judge: g.judge, Verdicts: unmet})
		}
		return nil
	}, g.entrant)
}

func (g graded) write(w io.Writer) error {
	metrics, err := g.metrics()
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(metrics)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	fmt.Fprintf(buffered, `{"score":%v,"metrics":%s,"metadata":{"example_level_metadata":[`, metrics[overall], encoded)
	separator := "\n"
	err = g.each(func(example *dataset.Example, answer evaluator.Evaluation, grade evaluator.Grade) (err error) {
		encoded, err = json.Append(append(encoded[:0], separator...), g.record(example, answer, grade), 0)
		if separator = ",\n"; err == nil {
			_, err = buffered.Write(encoded)
		}
		return err
	})
	if err != nil {
		return err
	}
	fmt.Fprint(buffered, "\n]}}\n")
	return buffered.Flush()
}

func (g graded) metrics() (map[string]float64, error) {
	scores, weights := map[string][]float64{}, map[string][]float64{}
	err := g.each(func(example *dataset.Example, e evaluator.Evaluation, grade evaluator.Grade) error {
		add := func(name string, score float64) {
			scores[name], weights[name] = append(scores[name], score), append(weights[name], cmp.Or(e.Weight, 1))
		}
		add(overall, grade.Score)
		for tag, score := range evaluator.TagScores(example, grade) {
			add(tag, score)
		}
		return nil
	})
	metrics := map[string]float64{}
	for name, values := range scores {
		mean, sd := stat.PopMeanStdDev(values, weights[name])
		metrics[name], metrics[name+samplesOf] = evaluator.Clip(mean), float64(len(values))
		metrics[name+bootstrapStd] = clippedSD(mean, sd/math.Sqrt(float64(len(values))))
	}
	metrics["score"+samplesOf] = metrics[overall+samplesOf]
	metrics["score"+bootstrapStd] = metrics[overall+bootstrapStd]

	// What the answers' own file stated is kept where it cannot be computed again, if it is about the same answers.
	agrees := func(name string) bool { return math.Abs(g.stated[name]-metrics[name]) < 1e-9 }
	if agrees(overall) && agrees(overall+samplesOf) {
		for name, value := range g.stated {
			if _, computed := metrics[name]; !computed || agrees(name) || strings.HasSuffix(name, bootstrapStd) {
				metrics[name] = value
			}
		}
	}
	return metrics, err
}

// clippedSD returns the standard deviation of a normal mean after clipping. It is what the
// reference's bootstrap estimates, without its noise or a thousand passes over the scores.
func clippedSD(mean, se float64) float64 {
	if !(se > 1e-12) {
		return 0
	}
	draws := make([]float64, 1000)
	for i := range draws {
		draws[i] = evaluator.Clip(distuv.Normal{Mu: mean, Sigma: se}.Quantile((float64(i) + 0.5) / float64(len(draws))))
	}
	return stat.PopStdDev(draws, nil)
}

// record is an item of example_level_metadata. The fields from ExampleTags on are hone's own.
type record struct {
	Score        float64       `json:"score"`
	Usage        usage         `json:"usage"`
	RubricItems  []rubricItem  `json:"rubric_items"`
	Prompt       []llm.Message `json:"prompt"`
	Completion   []llm.Message `json:"completion"`
	PromptID     string        `json:"prompt_id"`
	CompletionID string        `json:"completion_id"`

	ExampleTags []string `json:"example_tags,omitempty"`
	Group       string   `json:"group,omitempty"`
	PromptName  string   `json:"prompt_name"`
	Target      string   `json:"target"`
	Judge       string   `json:"judge"`
	Run         string   `json:"run"`
	Seed        *uint64  `json:"seed"`
	Weight      float64  `json:"sampling_weight,omitempty"`
}

type usage struct {
	TotalTokens int64 `json:"total_tokens,omitempty"`
}

type rubricItem struct {
	Criterion   string   `json:"criterion"`
	Points      float64  `json:"points"`
	Tags        []string `json:"tags"`
	Met         bool     `json:"criteria_met"`
	Explanation string   `json:"explanation"`
}

func (g graded) record(example *dataset.Example, answer evaluator.Evaluation, grade evaluator.Grade) record {
	from := g.stored.from[answer.Run]
	r := record{
		Score: grade.Score, Usage: usage{answer.Cost.Tokens},
		Prompt: example.Conversation, Completion: []llm.Message{{Role: llm.Assistant, Text: answer.Text}},
		PromptID: example.ID, CompletionID: fmt.Sprintf("%x", sha256.Sum256([]byte(example.ID+answer.Text))),
		ExampleTags: example.Tags, Group: example.Group,
		PromptName: answer.Prompt, Target: answer.Target, Judge: grade.Judge,
		Run: from.Run, Seed: from.Seed, Weight: answer.Weight,
	}
	for i, verdict := range grade.Verdicts {
		c := example.Rubric[i]
		r.RubricItems = append(r.RubricItems,
			rubricItem{c.Text, c.Points, append([]string{}, c.Tags...), verdict.Met(), verdict.Explanation})
	}
	return r
}
