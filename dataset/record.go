package dataset

import (
	"slices"
	"strings"

	"hone/internal/chat"
	"hone/internal/fault"
	"hone/internal/input"
)

// The names that a field goes by, HealthBench's first.
var (
	promptNames = []string{"prompt", "messages", "conversation", "question"}
	rubricNames = []string{"rubrics", "rubric", "rubric_items", "criteria"}
)

// Parse reads and checks one example from a JSON object, in any form that [Read] takes. Other fields are ignored.
// One without a prompt_id gets an id made from its conversation and rubric.
func Parse(object []byte) (*Example, error) {
	r, err := input.Parse(object)
	if err != nil {
		return nil, err
	}
	return fromRecord(r)
}

func fromRecord(r input.Record) (*Example, error) {
	var e Example
	var err error
	prompt := r.Get(promptNames...)
	if prompt.Get("0").Present() {
		return nil, fault.WithHint(r.Errorf("holds a table by columns, not an example"),
			`in pandas, save it with to_json(orient="records")`)
	}
	if e.Conversation, err = chat.Messages(prompt); err != nil {
		return nil, err
	}
	if e.Rubric, err = rubric(r); err != nil {
		return nil, err
	}
	if err := e.check(); err != nil {
		return nil, r.Errorf("%w", err)
	}
	if e.ID, err = optionalID(r.Get("prompt_id", "id", "example_id")); err != nil {
		return nil, err
	}
	if e.ID == "" {
		e.ID = e.digest()[:16]
	}
	if e.Group, err = optionalID(r.Get("group")); err != nil {
		return nil, err
	}
	if e.Tags, err = tags(r.Get("example_tags", "tags"), themeTag, r.Get("theme")); err != nil {
		return nil, err
	}
	ideal := r.Get("ideal_completion")
	if !ideal.Present() {
		ideal = r.Get("ideal_completions_data").Get("ideal_completion")
	}
	if ideal.Present() {
		if e.Ideal, err = ideal.Text(); err != nil {
			return nil, err
		}
	}
	return &e, nil
}

func optionalID(r input.Record) (string, error) {
	if !r.Present() {
		return "", nil
	}
	return r.ID()
}

func rubric(example input.Record) ([]Criterion, error) {
	field := example.Get(rubricNames...)
	items, err := field.List()
	switch {
	case err != nil:
		return nil, err
	case example.Get("binary_labels").Present():
		return nil, fault.WithHint(example.Errorf("holds physicians' labels, not an example"),
			"such a file is for hone audit")
	case !field.Present():
		return nil, field.Errorf("is missing")
	case len(items) == 0:
		return nil, field.Errorf("is empty")
	}
	criteria := make([]Criterion, len(items))
	for i, item := range items {
		if !item.IsObject() {
			return nil, item.Errorf(`must have the form {"criterion": "…", "points": 5}`)
		}
		c := &criteria[i]
		if c.Text, err = item.Get("criterion", "text", "description").Text(); err != nil {
			return nil, err
		}
		if c.Points, err = item.Get("points", "weight").Number(); err != nil {
			return nil, err
		}
		if c.Tags, err = tags(item.Get("tags"), "axis:", item.Get("axis")); err != nil {
			return nil, err
		}
	}
	return criteria, nil
}

// tags reads a list of tags, and the one that a file may give bare in a field of its own, as theme.
func tags(list input.Record, prefix string, bare input.Record) ([]string, error) {
	labels, err := list.Strings()
	if err != nil {
		return nil, err
	}
	names, err := bare.Strings()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		labels = append(labels, prefix+strings.TrimPrefix(input.Keyword(name), prefix))
	}
	distinct := labels[:0]
	for _, label := range labels {
		// A tag given twice would count its example or criterion twice.
		if tag := normalTag(label); !slices.Contains(distinct, tag) {
			distinct = append(distinct, tag)
		}
	}
	return distinct, nil
}

// normalTag gives one spelling to the kinds of tag that scores are broken down by.
func normalTag(tag string) string {
	kind, name, _ := strings.Cut(tag, ":")
	switch kind = input.Keyword(kind); kind {
	case "theme", "axis", "level":
		if name != "" {
			return kind + ":" + input.Keyword(name)
		}
	}
	return tag
}
