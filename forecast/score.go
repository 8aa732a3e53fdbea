package forecast

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Weights turn the judge's ratings into a score. A predicted action that is matched with a true one earns
//
//	credit = agreement × (Meaning + Keywords × overlap + Timing × timeliness) / (Meaning + Keywords + Timing)
//
// and a forecast scores
//
//	sum of credits / (matched + Missing × missing + Extra × extra)
type Weights struct {
	Meaning  float64 `json:"meaning"`
	Keywords float64 `json:"keywords"`
	Timing   float64 `json:"timing"`
	Missing  float64 `json:"missing"`
	Extra    float64 `json:"extra"`
	// Timeliness is 1 up to OnTimeDays from the true day, early or late, and falls evenly to 0 at OffTimeDays.
	OnTimeDays  float64 `json:"on_time_days"`
	OffTimeDays float64 `json:"off_time_days"`
}

func (w Weights) check() error {
	for _, weight := range []float64{w.Meaning, w.Keywords, w.Timing, w.Missing, w.Extra, w.OnTimeDays, w.OffTimeDays} {
		if !(weight >= 0) || math.IsInf(weight, 0) {
			return fmt.Errorf("a weight is %v; each must be 0 or more", weight)
		}
	}
	switch {
	case w.Meaning+w.Keywords+w.Timing == 0:
		return errors.New("one of the weights meaning, keywords and timing must be above 0")
	case w.Missing == 0 || w.Extra == 0:
		return errors.New("the weights missing and extra must be above 0, or a single guess or a list of everything " +
			"would win")
	case w.OffTimeDays <= w.OnTimeDays:
		return errors.New("off_time_days must be more than on_time_days")
	}
	return nil
}

// The kinds of lost score.
const (
	lostIncorrect = "incorrect" // what matched actions fell short of full credit
	lostMissing   = "missing"
	lostExtra     = "extra"
)

var lossKinds = []string{lostIncorrect, lostMissing, lostExtra}

func lossName(kind string) string { return "loss:" + kind }

func categoryLossName(kind string, category Type) string {
	return lossName(kind) + ":" + string(category)
}

// scored is a forecast held against the truth.
type scored struct {
	score   float64
	partner []int     // for each true action, the prediction matched with it, or unmatched
	credit  []float64 // for each true action
	extras  []int     // the predictions matched with nothing
	size    float64   // the score's denominator
}

// score matches predictions with true actions so as to give the highest score.
// agreement[i][j], from 0 to 1, is the judge's rating of prediction j against true action i.
func (w Weights) score(truth, predicted []action, agreement [][]float64) scored {
	credit := make([][]float64, len(truth))
	for i, actual := range truth {
		credit[i] = make([]float64, len(predicted))
		for j, guess := range predicted {
			credit[i][j] = w.credit(actual, guess, agreement[i][j])
		}
	}
	// The score is a ratio, and each match also changes its denominator. Dinkelbach's method finds the
	// best ratio by matching again with that change priced at the score so far, until nothing improves.
	best := w.tally(credit, len(predicted), slices.Repeat([]int{unmatched}, len(truth)))
	for {
		gain := make([][]float64, len(truth))
		for i := range gain {
			gain[i] = slices.Clone(credit[i])
			for j, earned := range credit[i] {
				if earned > 0 {
					gain[i][j] += best.score * (w.Missing + w.Extra - 1)
				}
			}
		}
		next := w.tally(credit, len(predicted), match(gain, len(predicted)))
		if next.score <= best.score {
			return best
		}
		best = next
	}
}

func (w Weights) credit(actual, guess action, agreement float64) float64 {
	if agreement == 0 {
		return 0
	}
	timeliness := 0.0
	if guess.Day != noDay {
		timeliness = min(1, max(0, (w.OffTimeDays-math.Abs(guess.Day-actual.Day))/(w.OffTimeDays-w.OnTimeDays)))
	}
	detail := w.Meaning + w.Keywords*overlap(keywords(actual.Description), keywords(guess.Description)) +
		w.Timing*timeliness
	return agreement * detail / (w.Meaning + w.Keywords + w.Timing)
}

func (w Weights) tally(credit [][]float64, predictions int, partner []int) scored {
	s := scored{partner: partner, credit: make([]float64, len(partner))}
	earned := 0.0
	for i, j := range partner {
		if j == unmatched {
			s.size += w.Missing
			continue
		}
		s.credit[i] = credit[i][j]
		earned += credit[i][j]
		s.size++
	}
	for j := range predictions {
		if !slices.Contains(partner, j) {
			s.extras = append(s.extras, j)
			s.size += w.Extra
		}
	}
	s.score = earned / s.size
	return s
}

// losses splits 1 − score by kind, and each kind by category.
// Every name is always present, so that a mean by name is a mean over all answers.
func (w Weights) losses(s scored, truth, predicted []action) map[string]float64 {
	lost := map[string]float64{categoryLossName(lostExtra, other): 0}
	for _, kind := range lossKinds {
		lost[lossName(kind)] = 0
		for _, category := range categories {
			lost[categoryLossName(kind, category)] = 0
		}
	}
	lose := func(kind string, category Type, amount float64) {
		lost[lossName(kind)] += amount / s.size
		lost[categoryLossName(kind, category)] += amount / s.size
	}
	for i, actual := range truth {
		if s.partner[i] == unmatched {
			lose(lostMissing, actual.Category, w.Missing)
		} else {
			lose(lostIncorrect, actual.Category, 1-s.credit[i])
		}
	}
	for _, j := range s.extras {
		lose(lostExtra, predicted[j].Category, w.Extra)
	}
	return lost
}
