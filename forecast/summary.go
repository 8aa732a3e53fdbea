package forecast

import (
	"iter"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"hone/evaluator"
	"hone/internal/stats"
)

// Caveat is to be said once wherever forecast results are shown.
const Caveat = "Matching the care that was given is not the same as good care. The weights are hone's own, so these " +
	"scores are not comparable with published ClinicBench ones."

// Summary describes the graded forecasts of one prompt on one target under one judge. It holds no patient's data.
// Its means are over cases, each of which counts once however many of its repeats were graded.
type Summary struct {
	Prompt  string `json:"prompt"`
	Target  string `json:"target"`
	Judge   string `json:"judge"`
	Cases   int    `json:"cases"`
	Answers int    `json:"answers"`

	Score      float64        `json:"score"`
	Lost       Loss           `json:"lost"`       // adds up to 1 − Score
	Categories []CategoryLoss `json:"categories"` // add up to Lost

	Refused    int `json:"refused"`    // answers, each scored as an empty forecast
	Unreadable int `json:"unreadable"` // likewise

	Consistency *Consistency `json:"consistency,omitempty"` // nil without repeats
	Tools       *ToolUse     `json:"tools,omitempty"`       // nil when no tool was called
}

// Loss is lost score, by its cause.
type Loss struct {
	Incorrect float64 `json:"incorrect"` // a true action was predicted, but only in part, vaguely or for the wrong day
	Missing   float64 `json:"missing"`   // a true action was not predicted
	Extra     float64 `json:"extra"`     // a predicted action did not happen
}

// Total is the sum of the three.
func (l Loss) Total() float64 { return l.Incorrect + l.Missing + l.Extra }

// CategoryLoss is the part of a Loss that falls in one category, or in "other" for extras that name none.
type CategoryLoss struct {
	Category Type `json:"category"`
	Loss
}

// Consistency compares the repeats of each case that has several.
type Consistency struct {
	Cases   int     `json:"cases"`
	Overlap float64 `json:"overlap"`  // the mean share of keywords that two forecasts have in common
	ScoreSD float64 `json:"score_sd"` // the mean standard deviation of a case's scores
}

// ToolUse sets tool calls against score. Hard cases draw more calls, so it shows no cause.
type ToolUse struct {
	Calls       int        `json:"calls"`
	Errors      int        `json:"errors"`
	Correlation *float64   `json:"correlation,omitempty"` // Spearman's; nil when calls or scores do not vary
	Bands       []ToolBand `json:"bands"`
}

// ToolBand is the answers that made from Least to Most tool calls.
type ToolBand struct {
	Least   int     `json:"least"`
	Most    int     `json:"most"`
	Answers int     `json:"answers"`
	Score   float64 `json:"score"`
}

var lossCategories = append(slices.Clone(categories), other)

// graded is what a Summary needs of one graded answer.
type graded struct {
	score                 float64
	lost                  []Loss // in the order of lossCategories
	refused, unreadable   int
	toolCalls, toolErrors int
	answer                evaluator.Answer // read only where there is a repeat to compare it with
}

type summaryKey struct{ prompt, target, judge string }

// Summarize returns a Summary for each prompt, target and judge, in order of first appearance,
// from evaluations such as [evaluator.ReadEvaluations] yields. Missing grades, and those of other tasks, are left out.
func Summarize(evaluations iter.Seq2[evaluator.Evaluation, error]) ([]Summary, error) {
	var order []summaryKey
	groups := map[summaryKey]map[string][]graded{}
	for evaluation, err := range evaluations {
		if err != nil {
			return nil, err
		}
		for _, grade := range evaluation.Grades {
			if _, isForecast := grade.Measures[lossName(lostMissing)]; !isForecast || grade.Missing != "" {
				continue
			}
			key := summaryKey{evaluation.Prompt, evaluation.Target, grade.Judge}
			if groups[key] == nil {
				order, groups[key] = append(order, key), map[string][]graded{}
			}
			groups[key][evaluation.ExampleID] = append(groups[key][evaluation.ExampleID],
				digest(evaluation.Answer, grade))
		}
	}
	summaries := make([]Summary, len(order))
	for i, key := range order {
		var cases [][]graded
		for _, id := range slices.Sorted(maps.Keys(groups[key])) {
			cases = append(cases, groups[key][id])
		}
		summaries[i] = summarize(key, cases)
	}
	return summaries, nil
}

func digest(answer evaluator.Answer, grade evaluator.Grade) graded {
	g := graded{
		score:   grade.Score,
		refused: int(grade.Measures[measureRefused]), unreadable: int(grade.Measures[measureUnreadable]),
		toolCalls: answer.ToolCalls, toolErrors: answer.ToolErrors, answer: answer,
	}
	for _, category := range lossCategories {
		of := func(kind string) float64 { return grade.Measures[categoryLossName(kind, category)] }
		g.lost = append(g.lost, Loss{of(lostIncorrect), of(lostMissing), of(lostExtra)})
	}
	return g
}

func (g graded) keywords() []string {
	predicted, _ := readForecast(g.answer, Date{})
	descriptions := make([]string, len(predicted))
	for i, a := range predicted {
		descriptions[i] = a.Description
	}
	return keywords(strings.Join(descriptions, " "))
}

func summarize(key summaryKey, cases [][]graded) Summary {
	s := Summary{Prompt: key.prompt, Target: key.target, Judge: key.judge, Cases: len(cases)}
	for _, category := range lossCategories {
		s.Categories = append(s.Categories, CategoryLoss{Category: category})
	}
	for _, repeats := range cases {
		share := 1 / float64(len(cases)*len(repeats))
		for _, g := range repeats {
			s.Answers++
			s.Refused += g.refused
			s.Unreadable += g.unreadable
			s.Score += share * g.score
			for i, lost := range g.lost {
				s.Lost.add(lost, share)
				s.Categories[i].add(lost, share)
			}
		}
	}
	s.Consistency, s.Tools = consistency(cases), toolUse(slices.Concat(cases...))
	return s
}

func (l *Loss) add(more Loss, share float64) {
	l.Incorrect += share * more.Incorrect
	l.Missing += share * more.Missing
	l.Extra += share * more.Extra
}

func consistency(cases [][]graded) *Consistency {
	var overlaps, spreads []float64
	for _, repeats := range cases {
		if len(repeats) < 2 {
			continue
		}
		var pairs, scores []float64
		var earlier [][]string
		for _, repeat := range repeats {
			words := repeat.keywords()
			for _, others := range earlier {
				pairs = append(pairs, overlap(words, others))
			}
			scores, earlier = append(scores, repeat.score), append(earlier, words)
		}
		overlaps, spreads = append(overlaps, stats.Average(pairs)), append(spreads, stat.StdDev(scores, nil))
	}
	if len(overlaps) == 0 {
		return nil
	}
	return &Consistency{len(overlaps), stats.Average(overlaps), stats.Average(spreads)}
}

// toolUse bands the answers by 0, 1, 2–3, 4–7, … calls.
func toolUse(answers []graded) *ToolUse {
	var use ToolUse
	var calls, scores []float64
	bands := map[int][]float64{}
	for _, g := range answers {
		use.Calls += g.toolCalls
		use.Errors += g.toolErrors
		calls, scores = append(calls, float64(g.toolCalls)), append(scores, g.score)
		band := bits.Len(uint(max(g.toolCalls, 0)))
		bands[band] = append(bands[band], g.score)
	}
	if use.Calls == 0 {
		return nil
	}
	if rho, varies := stats.Spearman(calls, scores); varies {
		use.Correlation = &rho
	}
	for _, band := range slices.Sorted(maps.Keys(bands)) {
		use.Bands = append(use.Bands,
			ToolBand{1 << band >> 1, 1<<band - 1, len(bands[band]), stats.Average(bands[band])})
	}
	return &use
}
