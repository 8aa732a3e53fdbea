package evaluator

import (
	"encoding/json"
	"errors"

	"hone/internal/lenient"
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

func readVerdict(text string) ([]Verdict, error) {
	var written writtenVerdict
	if err := lenient.Decode(text, &written); err != nil {
		return nil, err
	}
	return []Verdict{Verdict(written)}, nil
}

func readVerdicts(text string, n int) ([]Verdict, error) {
	written, err := lenient.Numbered[writtenVerdict](text, n)
	if err != nil && n == 1 {
		return readVerdict(text)
	}
	verdicts := make([]Verdict, len(written))
	for i, w := range written {
		verdicts[i] = Verdict(w)
	}
	return verdicts, err
}
