package audit

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"hone/internal/fault"
	"hone/internal/jsonl"
	"hone/internal/shell"
	"hone/llm"
	"hone/run"
)

// The plain files of an audit, beside its result.
const (
	// VerdictsFile has a line for each record and judge, in a form that Config.Verdicts reads.
	VerdictsFile = "verdicts.jsonl"
	// CriteriaFile has the texts of each category.
	CriteriaFile = "criteria.json"
)

// verdictLine is a line of the VerdictsFile.
type verdictLine struct {
	Judge        string    `json:"judge"`
	PromptID     string    `json:"prompt_id"`
	Cluster      string    `json:"cluster,omitempty"` // where it is not PromptID
	CompletionID string    `json:"completion_id"`
	Category     string    `json:"category"`
	CriterionID  string    `json:"criterion_id"`
	Met          *bool     `json:"criteria_met"` // nil when the judge failed
	Probability  *float64  `json:"probability_met,omitempty"`
	Explanation  string    `json:"explanation,omitempty"`
	Cause        llm.Cause `json:"cause,omitempty"` // of a failure
	Served       string    `json:"served,omitempty"`
	Experts      Rates     `json:"experts"`
	Compared     bool      `json:"compared"` // the record is among those that the figures rest on
}

// lines returns a judge's verdicts on the given records.
func (set *recordSet) lines(judge int, judged items) []verdictLine {
	compared, _ := dropFailures(judged, slices.Clone(set.judges))
	lines := make([]verdictLine, len(judged))
	for i, it := range judged {
		o := it.judgements[judge]
		lines[i] = verdictLine{
			Judge: set.judges[judge].Name, PromptID: it.promptID, CompletionID: it.completionID,
			Category: it.category, CriterionID: it.criterion, Served: o.Served, Experts: it.rates(),
		}
		if it.cluster != it.promptID {
			lines[i].Cluster = it.cluster
		}
		if o.Missing {
			lines[i].Cause = o.cause()
		} else {
			lines[i].Met, lines[i].Probability, lines[i].Explanation = new(o.Met()), o.Confidence, o.Explanation
		}
		if len(compared) > 0 && compared[0] == it {
			lines[i].Compared, compared = true, compared[1:]
		}
	}
	return lines
}

func (set *recordSet) writeFiles(r *run.Run) error {
	writeTexts := func(w io.Writer) error { return json.NewEncoder(w).Encode(set.texts) }
	if err := r.WriteFile(CriteriaFile, writeTexts); err != nil {
		return err
	}
	return r.WriteFile(VerdictsFile, func(w io.Writer) error {
		judged := set.judged()
		for judge := range set.judges {
			if err := jsonl.Write(w, slices.Values(set.lines(judge, judged))); err != nil {
				return err
			}
		}
		return nil
	})
}

// readResult returns the result of an audit that has stopped, and whose plain files are therefore current.
func readResult(dir string) (*Result, error) {
	var summary run.Summary
	if err := run.ReadResult(dir, &summary); err != nil {
		return nil, err
	}
	switch {
	case summary.Kind != Kind:
		return nil, fault.WithHint(fault.Misusef("%s holds a %s run, not an audit", dir, summary.Kind),
			"make one with: hone audit")
	case summary.Stopped == run.Running:
		return nil, fault.WithHint(fault.Misusef("the audit in %s has not ended", dir),
			"wait for it, or continue it with: "+shell.Command("resume", dir))
	}
	var result Result
	return &result, run.ReadResult(dir, &result)
}

// readLines returns the verdicts of the audit in dir, by judge.
func readLines(dir string) (map[string][]verdictLine, error) {
	lines := map[string][]verdictLine{}
	for line, err := range jsonl.Read[verdictLine](filepath.Join(dir, VerdictsFile)) {
		if err != nil {
			return nil, err
		}
		line.Explanation = ""
		lines[line.Judge] = append(lines[line.Judge], line)
	}
	return lines, nil
}

// readTexts returns the texts of the criteria of the audit in dir, by category.
func readTexts(dir string) (texts map[string][]string, err error) {
	path := filepath.Join(dir, CriteriaFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &texts); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return texts, nil
}
