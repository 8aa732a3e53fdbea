package calibration

import (
	"golang.org/x/text/unicode/norm"

	"hone/internal/fault"
	"hone/internal/input"
)

// Read reads rows from a CSV or JSON Lines file with the fields policy, prompt_id, judge_score and
// oracle_label, and optionally probe_label and criterion. A blank label means that there is none.
func Read(path string) ([]Row, error) {
	var rows []Row
	policies := input.Spellings{}
	for r, err := range input.Table(path, "policy", "prompt_id", "judge_score", "oracle_label") {
		if err != nil {
			return nil, err
		}
		row, err := readRow(r)
		if err != nil {
			return nil, err
		}
		if other, clash := policies.Add(row.Policy); clash {
			return nil, fault.WithHint(r.Get("policy").Errorf("is %q, but %q in an earlier row", row.Policy, other),
				"spell one policy in one way, and give two policies names that differ more")
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return nil, fault.Misusef("%s holds no rows", path)
	}
	return rows, nil
}

func readRow(r input.Record) (row Row, err error) {
	row.Criterion = r.Get("criterion", "category").String()
	if row.Policy, err = r.Get("policy").ID(); err != nil {
		return row, err
	}
	row.Policy = norm.NFC.String(row.Policy)
	if row.Conversation, err = r.Get("prompt_id").ID(); err != nil {
		return row, err
	}
	if row.Score, err = r.Get("judge_score").Number(); err != nil {
		return row, err
	}
	if row.Label, err = readLabel(r.Get("oracle_label")); err != nil {
		return row, err
	}
	row.Probe, err = readLabel(r.Get("probe_label"))
	return row, err
}

// readLabel takes a number, or yes and no as 1 and 0.
func readLabel(field input.Record) (*float64, error) {
	if field.Blank() {
		return nil, nil
	}
	label, err := field.Number()
	if err == nil {
		return &label, nil
	}
	if met, notBool := field.Bool(); notBool != nil {
		return nil, err
	} else if met {
		label = 1
	}
	return &label, nil
}
