package audit

import (
	"iter"

	"hone/dataset/chat"
	"hone/internal/input"
)

// ReadMeta streams a file in the form of HealthBench's meta-evaluation, and can be ranged over again.
func ReadMeta(path string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for r, err := range input.Table(path, "prompt_id", "binary_labels") {
			var record Record
			if err == nil {
				record, err = metaRecord(r)
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}

func metaRecord(r input.Record) (record Record, err error) {
	if record.Labels, err = metaLabels(r); err != nil {
		return record, err
	}
	if record.PromptID, err = r.Get("prompt_id").ID(); err != nil {
		return record, err
	}
	if record.CompletionID, err = r.Get("completion_id").ID(); err != nil {
		return record, err
	}
	if record.Conversation, err = chat.Messages(r.Get("prompt")); err != nil {
		return record, err
	}
	if record.Completion, err = r.Get("completion").Text(); err != nil {
		return record, err
	}
	record.Category, record.Theme = r.Get("category").String(), r.Get("theme").String()
	record.Criterion, err = r.Get("rubric", "criterion").ID()
	return record, err
}

func metaLabels(r input.Record) ([]Label, error) {
	field, idField := r.Get("binary_labels"), r.Get("anonymized_physician_ids")
	values, err := field.List()
	if err != nil {
		return nil, err
	}
	if len(values) == 0 {
		return nil, field.Errorf("is missing: an audit needs records that experts have labelled, " +
			"such as those of the meta set")
	}
	ids, err := idField.Strings()
	if err != nil {
		return nil, err
	}
	if len(ids) > 0 && len(ids) != len(values) {
		return nil, idField.Errorf("has %d ids for %d labels", len(ids), len(values))
	}
	labels := make([]Label, len(values))
	for i, value := range values {
		if labels[i].Met, err = value.Bool(); err != nil {
			return nil, err
		}
		if len(ids) > 0 {
			labels[i].Expert = ids[i]
		}
	}
	return labels, nil
}
