package audit

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"hone/evaluator"
	"hone/internal/fault"
)

// ReadLabels joins the samples that experts have filled in with the verdicts of the run in dir.
// It can be ranged over again. See [WriteSample].
//
// An expert writes yes or no under "met", and leaves it blank to skip the row. Several experts may each have a file,
// a column such as "met_ana", or rows that carry their name under "expert".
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
	examples, summary, err := readGradedRun(dir)
	if err != nil {
		return nil, err
	}
	marks := marks{}
	for _, file := range files {
		if err := marks.read(file, fmt.Sprint("file ", slices.Index(files, file)+1)); err != nil {
			return nil, err
		}
	}
	uses := map[string]int{}
	var records []Record
	for d, err := range decisions(dir, examples) {
		if err != nil {
			return nil, err
		}
		if row := marks[d.id]; row != nil {
			record := d.record(row.labels)
			record.Simulated = summary.Simulated
			records = append(records, record)
			uses[record.Criterion]++
			delete(marks, d.id)
		}
	}
	if len(marks) > 0 {
		stray := marks[slices.Min(slices.Collect(maps.Keys(marks)))]
		return nil, fault.WithHint(stray.id.Errorf("%.40q is no verdict of the run in %s (labelled rows like it: %d)", stray.id.String(), dir, len(marks)),
			"name the run that the sample was drawn from, and leave the ids as they were")
	}
	for i, record := range records {
		if isOther(record.Category) && uses[record.Criterion] >= SparseBelow {
			records[i].Category = categoryOfText(record.Criterion)
		}
	}
	return records, nil
}

func (d decision) record(labels []Label) Record {
	criterion := d.example.Rubric[d.criterion]
	slices.SortFunc(labels, func(a, b Label) int { return strings.Compare(a.Expert, b.Expert) })
	record := Record{
		PromptID: d.example.Cluster(), CompletionID: d.id,
		Conversation: d.example.Conversation, Completion: d.evaluation.Text, Criterion: strings.TrimSpace(criterion.Text),
		Category: cmp.Or(clusterTag(criterion), otherCategory(criterion)), Theme: d.example.Theme(),
		Labels: labels, Verdicts: map[string]evaluator.Verdict{},
	}
	for _, grade := range d.evaluation.Grades {
		record.Verdicts[grade.Judge] = d.verdict(grade)
	}
	return record
}
