package audit

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"hone/audit/labels"
	"hone/dataset"
	"hone/evaluator"
	"hone/run"
)

// ReadLabels joins the sheets that experts have filled in with the verdicts of the run in dir.
// It can be ranged over again. See [labels.Write] and [labels.Read].
func ReadLabels(dir string, files ...string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		records, err := labelledRecords(dir, files)
		if err != nil {
			yield(Record{}, err)
		}
		for _, record := range records {
			if !yield(record, nil) {
				return
			}
		}
	}
}

func labelledRecords(dir string, files []string) ([]Record, error) {
	var summary run.Summary
	if err := run.ReadResult(dir, &summary); err != nil {
		return nil, err
	}
	rows, err := labels.Read(dir, files...)
	if err != nil {
		return nil, err
	}
	uses := map[string]int{}
	records := make([]Record, len(rows))
	for i, row := range rows {
		records[i] = recordOf(row)
		records[i].Simulated = summary.Simulated
		uses[records[i].Criterion]++
	}
	for i, record := range records {
		if isOther(record.Category) && uses[record.Criterion] >= SparseBelow {
			records[i].Category = categoryOfText(record.Criterion)
		}
	}
	return records, nil
}

func recordOf(row labels.Row) Record {
	example, criterion := row.Example, row.Example.Rubric[row.Criterion]
	record := Record{
		// The id is part of the records' hash, which every resume checks.
		PromptID:     dataset.Format1Clusters([]*dataset.Example{example})[example.ID],
		CompletionID: row.ID,
		Conversation: example.Conversation,
		Completion:   row.Evaluation.Text,
		Criterion:    strings.TrimSpace(criterion.Text),
		Category:     cmp.Or(clusterTag(criterion), otherCategory(criterion)),
		Theme:        example.Theme(),
		Verdicts:     map[string]evaluator.Verdict{},
		Served:       map[string]string{},
	}
	for _, expert := range slices.Sorted(maps.Keys(row.Met)) {
		record.Labels = append(record.Labels, Label{expert, row.Met[expert]})
	}
	for _, grade := range row.Evaluation.Grades {
		record.Verdicts[grade.Judge], record.Served[grade.Judge] = evaluator.Verdict{Missing: true}, grade.Served
		if row.Criterion < len(grade.Verdicts) {
			record.Verdicts[grade.Judge] = grade.Verdicts[row.Criterion]
		}
	}
	return record
}
