package audit

import (
	"cmp"
	"strings"

	"hone/internal/fault"
	"hone/internal/input"
)

// The names under which a file may give a verdict and its probability.
var (
	verdictFields     = []string{"criteria_met", "met", "verdict", "judge_binary"}
	probabilityFields = []string{"probability_met", "confidence", "judge_confidence"}
)

// readVerdicts adds a file of verdicts that were made elsewhere.
// Each names its record by its two ids, and by its category or its criterion's text.
func (set *recordSet) readVerdicts(path string) error {
	byIDs := map[[2]string]items{}
	for _, it := range set.items {
		ids := [2]string{it.promptID, it.completionID}
		byIDs[ids] = append(byIDs[ids], it)
	}
	name := input.Stem(path)
	matched, decided := false, false
	for r, err := range input.Table(path, "prompt_id", "completion_id", strings.Join(verdictFields, "|")) {
		if err != nil {
			return err
		}
		o, err := readJudgement(r)
		if err != nil {
			return err
		}
		records, err := match(r, byIDs)
		if err != nil {
			return err
		}
		if len(records) == 0 {
			set.unmatched++
			continue
		}
		matched, decided = true, decided || !o.Missing
		if err := set.assign(r, cmp.Or(r.Get("judge").String(), name), records, o); err != nil {
			return err
		}
	}
	switch {
	case !matched:
		return fault.WithHint(fault.Misusef("%s holds no verdict on a record of the data", path),
			"a verdict names its record by prompt_id, completion_id, and category or rubric")
	case !decided:
		return fault.Misusef("%s: no row has a value for criteria_met", path)
	}
	return nil
}

func (set *recordSet) assign(r input.Record, name string, records items, o *judgement) error {
	judge, err := set.judgeElsewhere(name)
	if err != nil {
		return err
	}
	for _, it := range records {
		if judge < len(it.judgements) && it.judgements[judge] != nil && it.judgements[judge].summary() != o.summary() {
			return r.Errorf("gives judge %q a second, different verdict on one record", name)
		}
		it.set(judge, o)
	}
	return nil
}

// match returns the records that a verdict is on. There are several only if the data labels one twice.
func match(r input.Record, byIDs map[[2]string]items) (records items, err error) {
	var ids [2]string
	if ids[0], err = r.Get("prompt_id").ID(); err != nil {
		return nil, err
	}
	if ids[1], err = r.Get("completion_id").ID(); err != nil {
		return nil, err
	}
	category, criterion := r.Get("category").String(), r.Get("criterion_id").String()
	if text := r.Get("rubric", "criterion").String(); text != "" {
		criterion = categoryOfText(text)
	}
	for _, it := range byIDs[ids] {
		if category != "" && category != it.category || criterion != "" && criterion != it.criterion {
			continue
		}
		if len(records) > 0 && records[0].criterion != it.criterion {
			return nil, r.Errorf("fits several criteria of its completion: give its category or its rubric")
		}
		records = append(records, it)
	}
	return records, nil
}

// readJudgement takes a blank verdict, or parse_ok: false, as a judge's failure and never as "not met".
func readJudgement(r input.Record) (*judgement, error) {
	o := judgement{Served: r.Get("served").String()}
	if field := r.Get("parse_ok"); !field.Blank() {
		parsed, err := field.Bool()
		if err != nil {
			return nil, err
		}
		o.Missing = !parsed
	}
	verdict := r.Get(verdictFields...)
	if o.Missing = o.Missing || verdict.Blank(); o.Missing {
		return &o, nil
	}
	met, err := verdict.Bool()
	if err != nil {
		return nil, err
	}
	o.Credit = indicator(met)
	if field := r.Get(probabilityFields...); !field.Blank() {
		p, err := field.Number()
		if err != nil {
			return nil, err
		}
		if p < 0 || p > 1 {
			return nil, field.Errorf("must be a probability from 0 to 1, not %g", p)
		}
		o.Confidence = &p
	}
	return &o, nil
}
