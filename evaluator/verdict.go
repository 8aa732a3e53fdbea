package evaluator

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"hone/internal/lenient"
	"hone/llm"
)

// writtenVerdict is a verdict as a judge writes it: an object, or within a list a bare boolean.
type writtenVerdict Verdict

func (w *writtenVerdict) UnmarshalJSON(data []byte) error {
	var fields struct {
		Met         *lenient.Bool   `json:"criteria_met"`
		Explanation any             `json:"explanation"`
		Probability json.RawMessage `json:"probability_met"`
	}
	if data[0] != '{' {
		fields.Met = new(lenient.Bool)
		if err := fields.Met.UnmarshalJSON(data); err != nil {
			return err
		}
	} else if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	if fields.Met == nil {
		return errors.New(`the reply has no "criteria_met"`)
	}
	*w = writtenVerdict{}
	if *fields.Met {
		w.Credit = 1
	}
	w.Explanation, _ = fields.Explanation.(string)
	var p lenient.Number
	if fields.Probability != nil && p.UnmarshalJSON(fields.Probability) == nil && p >= 0 && p <= 1 {
		w.Confidence = new(float64(p))
	}
	return nil
}

// readVerdicts returns the n verdicts of a judge's reply. A lone verdict need not be numbered.
func readVerdicts(reply llm.Reply, n int) ([]Verdict, error) {
	read := func(value json.RawMessage) ([]writtenVerdict, error) {
		written, err := lenient.Items[writtenVerdict](value, n)
		if err != nil && n == 1 {
			return readOne(value)
		}
		return written, err
	}
	return decide(reply, read)
}

// readVerdict returns the verdict of a reply on one criterion.
func readVerdict(reply llm.Reply) ([]Verdict, error) { return decide(reply, readOne) }

func readOne(value json.RawMessage) ([]writtenVerdict, error) {
	written := make([]writtenVerdict, 1)
	return written, json.Unmarshal(value, &written[0])
}

func decide(reply llm.Reply, read func(json.RawMessage) ([]writtenVerdict, error)) ([]Verdict, error) {
	written, err := lenient.Decision(reply.Message.Text, reply.Finish == llm.CutOff, read, sameVerdicts)
	verdicts := make([]Verdict, len(written))
	for i, w := range written {
		verdicts[i] = Verdict(w)
	}
	return verdicts, err
}

func sameVerdicts(a, b []writtenVerdict) bool {
	return slices.EqualFunc(a, b, func(a, b writtenVerdict) bool { return a.Credit == b.Credit })
}

// readDecisions takes a criterion to be met when that is at least as likely as not.
func readDecisions(reply llm.Reply, n int) ([]Verdict, error) {
	var probabilities []*float64
	if err := json.Unmarshal([]byte(reply.Message.Text), &probabilities); err != nil || len(probabilities) != n {
		return nil, fmt.Errorf("the reply is no list of %d probabilities", n)
	}
	verdicts := make([]Verdict, n)
	for i, p := range probabilities {
		if verdicts[i] = (Verdict{Confidence: p, Missing: p == nil}); p != nil && *p >= 0.5 {
			verdicts[i].Credit = 1
		}
	}
	return verdicts, nil
}
