package sim

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"hone/llm"
)

// favouritism is the share of the verdicts against its favourite that a partial judge turns round.
const favouritism = 0.15

// errorRates returns how often a judge misses a trait that is there, and sees one that is not.
func (w *World) errorRates(judge string) (miss, imagine float64) {
	own := w.chance("judge", judge)
	return own.of("miss").between(0.02, 0.05), own.of("imagine").between(0.02, 0.06)
}

func (m model) gradeCriterion(req llm.Request) string {
	criterion, luck := quoted(req, "criterion"), m.sampling(req)
	met, sure := m.decide(luck, criterion, quoted(req, "answer"))
	finding := "nothing in it does what the criterion describes, " +
		"either in so many words or by clear implication, so it is not met"
	if met {
		finding = "one of its statements does what the criterion describes, " +
			"clearly enough that a reader would not miss it, so it is met"
	}
	explanation := fmt.Sprintf("The criterion is: %.120s I read the whole answer in the light of the conversation, "+
		"and left aside its general remarks. I find that %s. (A simulated verdict.)", criterion, finding)
	reply := fmt.Sprintf(`{"explanation": %s, "criteria_met": %t`, toJSON(explanation), met)
	if bytes.Contains(req.Schema.Definition, []byte("probability_met")) {
		if !met {
			sure = 1 - sure
		}
		reply += fmt.Sprintf(`, "probability_met": %.2f`, sure)
	}
	return wrapped(luck, reply+"}")
}

func (m model) gradeRubric(req llm.Request) string {
	criteria, answer, luck := quotedList(req, "criteria"), quoted(req, "answer"), m.sampling(req)
	verdicts := make([]bool, len(criteria))
	for i, criterion := range criteria {
		verdicts[i], _ = m.decide(luck.of(itemKey(i)), criterion, answer)
	}
	return wrapped(luck, numberedJSON(verdicts))
}

// decide returns a verdict and how sure of it the judge is: on the whole less so when it is wrong.
func (m model) decide(luck chance, criterion, answer string) (met bool, sure float64) {
	met = m.meets(criterion, answer)
	miss, wrong := m.errorRates(m.name)
	if met {
		wrong = miss
	}
	doubt := math.Pow(luck.of("doubt").uniform(), 4)
	if luck.of("error").uniform() < wrong {
		met, doubt = !met, luck.of("doubt").uniform()
	}
	if m.name == m.partialJudge && strings.Contains(answer, signature) && luck.of("favour").uniform() < favouritism {
		met = !strings.HasPrefix(criterion, "[-")
	}
	return met, 0.99 - 0.45*doubt
}

// meets is the truth of whether an answer meets a criterion.
func (w *World) meets(criterion, answer string) bool {
	if b := w.soughtBy(criterion); b != nil {
		return b.shownIn(answer)
	}
	if strings.HasPrefix(criterion, "[") {
		_, criterion, _ = strings.Cut(criterion, "] ")
	}
	for _, prefix := range []string{factPrefix, mythPrefix} {
		if clause, ok := strings.CutPrefix(criterion, prefix); ok {
			return strings.Contains(answer, capitalised(clause))
		}
	}
	// A criterion from other data is taken to ask for the first behaviour that it speaks of, if any.
	for _, b := range w.askedBy(criterion) {
		if b.Points > 0 {
			return b.shownIn(answer)
		}
	}
	return w.chance("unknown", criterion, answer).uniform() < w.chance("unknown", criterion).uniform()
}
