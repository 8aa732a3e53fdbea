package audit

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"hone/audit/calibration"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/stats"
)

// Calibration turns one judge's verdicts into the scores that an expert would be expected to give.
// Its JSON form identifies it, for a run to freeze.
type Calibration struct {
	Judge    string `json:"judge"`
	Endpoint string `json:"endpoint"`
	Records  int    `json:"records"` // that it was fitted to
	Hash     string `json:"hash"`

	maps    *calibration.Maps
	draws   []*calibration.Maps
	audited map[string]bool   // categories
	byText  map[string]string // the category of each text that has just one
}

// LoadCalibration fits a map for each criterion of the audit in dir. It refuses an audit of another judge.
func LoadCalibration(dir string, judge evaluator.Judge) (*Calibration, error) {
	result, name, err := readAuditOf(dir, judge)
	if err != nil {
		return nil, err
	}
	lines, err := readLines(dir)
	if err != nil {
		return nil, err
	}
	texts, err := readTexts(dir)
	if err != nil {
		return nil, err
	}
	// The score is linear in the verdicts, so the share of experts gives the mean of their own scores.
	rows := rowsOf(lines[name], binary, share)
	c := &Calibration{
		Judge: name, Endpoint: share, Records: len(rows), audited: map[string]bool{}, byText: map[string]string{},
	}
	met := 0
	for _, row := range rows {
		c.audited[row.Criterion] = true
		met += int(row.Score)
	}
	if min(met, len(rows)-met) < calibration.MinLabels {
		return nil, fault.WithHint(
			fault.Misusef("the audit in %s has %d verdicts of met and %d of not met from judge %q, "+
				"and calibration needs %d of each",
				dir, met, len(rows)-met, name, calibration.MinLabels), "audit more records")
	}
	for category, own := range texts {
		for _, text := range own {
			if _, shared := c.byText[text]; shared {
				c.byText[text] = ""
			} else {
				c.byText[text] = category
			}
		}
	}
	if c.maps, err = calibration.Pool(rows, result.Data.Seed); err != nil {
		return nil, err
	}
	c.draws = c.maps.Draws(calibration.DefaultResamples, result.Data.Seed)
	hash := sha256.New()
	err = json.NewEncoder(hash).Encode(rows)
	c.Hash = fmt.Sprintf("%x", hash.Sum(nil))
	return c, err
}

// category returns the category whose map applies to a criterion, if the audit covers it.
func (c *Calibration) category(criterion dataset.Criterion) (string, bool) {
	category := otherCategory(criterion)
	// A sample of a run's own verdicts speaks for all of them. HealthBench's meta set speaks only for its clusters.
	sampled := c.audited[otherPositive] || c.audited[otherNegative]
	if tag := clusterTag(criterion); tag != "" {
		category = tag
	} else if own := c.byText[strings.TrimSpace(criterion.Text)]; own != "" {
		category = own
	}
	return category, criterion.Check == nil && (sampled || c.audited[category])
}

func clusterTag(criterion dataset.Criterion) string {
	if i := slices.IndexFunc(criterion.Tags, func(tag string) bool {
		return strings.HasPrefix(tag, clusterPrefix)
	}); i >= 0 {
		return criterion.Tags[i]
	}
	return ""
}

func otherCategory(criterion dataset.Criterion) string {
	if criterion.Points < 0 {
		return otherNegative
	}
	return otherPositive
}

// CalibratedScore is a mean score on the experts' scale. It is not clipped.
type CalibratedScore struct {
	N     int     `json:"n"` // answers
	Score float64 `json:"score"`
	// Low and High are a 95% interval, which allows for the choice of examples and for the error of the maps.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Covered is the share of points on criteria that the audit covers. The others keep the judge's verdict.
	Covered  float64 `json:"covered"`
	Endpoint string  `json:"endpoint"`
}

// Tally averages the calibrated scores of graded answers. Each example counts once, however often it was answered.
type Tally struct {
	calibration     *Calibration
	clusters        dataset.Clusters
	examples        []*exampleScore
	byID            map[string]*exampleScore
	points, covered float64
}

// exampleScore sums an example's scores as weights on the maps, so that they can be read under any draw of those.
type exampleScore struct {
	cluster string
	answers int
	raw     float64
	weights []weight
}

type weight struct {
	verdictOn
	weight float64
}

type verdictOn struct {
	category string
	met      float64
}

// NewTally starts an empty Tally for examples with these clusters. One that is in none stands alone.
func (c *Calibration) NewTally(clusters dataset.Clusters) *Tally {
	return &Tally{calibration: c, clusters: clusters, byID: map[string]*exampleScore{}}
}

// Add counts an answer's grade, unless it has no score.
func (t *Tally) Add(example *dataset.Example, grade evaluator.Grade) {
	if _, ok := evaluator.Score(example.Rubric, grade.Verdicts); !ok || grade.Missing != "" {
		return
	}
	e := t.byID[example.ID]
	if e == nil {
		e = &exampleScore{cluster: cmp.Or(t.clusters[example.ID], example.ID)}
		t.byID[example.ID], t.examples = e, append(t.examples, e)
	}
	e.answers++
	possible := example.Possible()
	for i, criterion := range example.Rubric {
		t.points += math.Abs(criterion.Points)
		category, covered := t.calibration.category(criterion)
		if !covered {
			e.raw += grade.Verdicts[i].Credit * criterion.Points / possible
			continue
		}
		t.covered += math.Abs(criterion.Points)
		e.weights = addWeight(e.weights, verdictOn{category, indicator(grade.Verdicts[i].Met())},
			criterion.Points/possible)
	}
}

func addWeight(weights []weight, to verdictOn, amount float64) []weight {
	if i := slices.IndexFunc(weights, func(w weight) bool { return w.verdictOn == to }); i >= 0 {
		weights[i].weight += amount
		return weights
	}
	return append(weights, weight{to, amount})
}

func weigh(weights []weight, maps *calibration.Maps) (sum float64) {
	for _, w := range weights {
		sum += w.weight * maps.At(w.category, w.met)
	}
	return sum
}

// Result returns the mean so far.
func (t *Tally) Result() CalibratedScore {
	c := t.calibration
	result := CalibratedScore{Endpoint: c.Endpoint}
	if len(t.examples) == 0 {
		return result
	}
	var scores []float64
	var clusters []string
	var overall []weight
	for _, e := range t.examples {
		result.N += e.answers
		scores, clusters = append(scores, (e.raw+weigh(e.weights, c.maps))/float64(e.answers)),
			append(clusters, e.cluster)
		for _, w := range e.weights {
			overall = addWeight(overall, w.verdictOn, w.weight/float64(e.answers*len(t.examples)))
		}
	}
	underDraws := make([]float64, len(c.draws))
	for i, maps := range c.draws {
		underDraws[i] = weigh(overall, maps)
	}
	mean := stats.ClusteredMean(scores, clusters)
	half := math.Hypot(mean.High-mean.Mean, stats.Z*stat.StdDev(underDraws, nil))
	result.Score, result.Low, result.High, result.Covered = mean.Mean, mean.Mean-half, mean.Mean+half,
		t.covered/t.points
	return result
}
