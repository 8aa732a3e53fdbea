package dataset

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hone/internal/fault"
	"hone/internal/input"
	"hone/internal/placeholder"
)

// SharedRubric holds criteria that many examples are graded by, after any of their own.
type SharedRubric []SharedCriterion

// SharedCriterion is a criterion for every example, or for those with a tag.
// Placeholders in its Text, and in the text or pattern of its Check, are filled from each example's variables.
type SharedCriterion struct {
	Criterion
	// When limits it to the examples with one of these tags. A theme may be named without "theme:".
	When []string
}

var (
	whenName   = name{"when", "for", "theme"}
	sharedKeys = slices.Concat(textName, pointsName, whenName, checkNames,
		name{"command", "check", "tags", "axis", "name"})
)

// ReadRubric reads a shared rubric: a list in YAML or JSON, a table with a row per criterion, or lines of text.
// A criterion without points has 1.
func ReadRubric(path string) (SharedRubric, error) {
	entries, err := rubricEntries(path)
	if err != nil {
		return nil, err
	}
	var rubric SharedRubric
	for _, r := range entries {
		more, err := readShared(r)
		if err != nil {
			return nil, err
		}
		if rubric = append(rubric, more...); len(rubric) > maxCriteria {
			return nil, fault.Misusef("%s has more than the limit of %d criteria", input.Name(path), maxCriteria)
		}
	}
	if len(rubric) == 0 {
		return nil, fault.Misusef("%s is empty: it holds no criteria", input.Name(path))
	}
	return rubric, nil
}

// rubricEntries returns an object for each criterion, or text that holds some.
func rubricEntries(path string) (entries []input.Record, err error) {
	switch input.Extension(path) {
	case ".txt", ".md":
		text, err := input.ReadText(path)
		return []input.Record{input.Whole(path).WithText(heading.ReplaceAllString(text, ""))}, err
	case ".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".parquet":
		layout := input.Layout{Optional: []string{strings.Join(slices.Concat(textName, rubricName, checkNames), "|")}}
		for row, err := range layout.Records(path) {
			if err = cmp.Or(err, checkColumns(row)); err != nil {
				return nil, err
			}
			if entries = append(entries, row); len(entries) > maxCriteria {
				break
			}
		}
		return entries, nil
	}
	document, err := input.Document(path)
	if err != nil {
		return nil, err
	}
	lists := []input.Record{document}
	if names := slices.Concat(rubricName, name{"checks"}); document.Has(names...) {
		lists = nil
		for key, list := range document.Fields() {
			if input.HasName(names, key) {
				lists = append(lists, list)
			} else if list.IsList() {
				return nil, fault.WithHint(list.Errorf("is a list that hone would not read"), "put it under criteria")
			}
		}
	}
	for _, list := range lists {
		items, err := list.List()
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			err = cmp.Or(err, checkKeys(item))
			if item.IsText() { // one criterion, however it is wrapped
				item = item.WithText(strings.Join(strings.Fields(item.String()), " "))
			}
			entries = append(entries, item)
		}
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

var heading = regexp.MustCompile(`(?m)^#.*`)

// checkKeys refuses an empty check and an unknown key, which could be one: a judge would be asked in its place.
func checkKeys(item input.Record) error {
	for key, value := range item.Fields() {
		if !value.Present() && (input.HasName(checkNames, key) || key == "command") {
			return value.Errorf("is empty")
		}
	}
	for key := range item.Without(sharedKeys...).Without("id").Fields() {
		return fault.WithHint(item.Errorf("has the unknown key %.40q", key),
			keysHint+"\nput 'single quotes' around a text that holds a colon")
	}
	return nil
}

const keysHint = "a criterion has criterion, points, name, tags, axis and when, " +
	"and may have not with one of contains, matches, max_words, json_schema and command"

var nearlyKey = regexp.MustCompile(`(?i)contain|match|pattern|regex|word|schema|tag|when|appl`)

// checkColumns allows a sheet its notes, but no column that seems meant as the points, a check or a condition.
func checkColumns(row input.Record) error {
	for key, cell := range row.Without(sharedKeys...).Fields() {
		_, notNumber := cell.Number()
		maybePoints := notNumber == nil && !row.Has(pointsName...) && key != "" && !numbersRows.MatchString(key)
		if maybePoints || cell.Present() && nearlyKey.MatchString(key) {
			return fault.WithHint(row.Errorf("has the unknown column %.40q", key), keysHint)
		}
	}
	return nil
}

func readShared(r input.Record) (rubric SharedRubric, err error) {
	if r.IsText() {
		var p part
		err := p.readLines(r)
		for _, c := range p.Rubric {
			rubric = append(rubric, SharedCriterion{Criterion: c})
		}
		return rubric, err
	}
	var c SharedCriterion
	text := r.Get(slices.Concat(textName, rubricName)...)
	c.Criterion, err = entry{r, text, r.Get(pointsName...), r.Get("tags"), r.Get(axisName...)}.read(true)
	if err = cmp.Or(err, optional(&c.When, r.Get(whenName...), input.Record.Strings)); err != nil {
		return nil, err
	}
	if c.Text = strings.TrimSpace(c.Text); c.Text == "" {
		return nil, fault.WithHint(errLacks(r, textName, ""), "give each criterion a text or a check")
	}
	if totalRow.MatchString(c.Text) {
		return nil, nil
	}
	if name := r.Get("name").String(); name != "" {
		c.Tags = union(c.Tags, []string{name})
	}
	return SharedRubric{c}, nil
}

// AddTo returns the examples with the criteria that apply to each, and checks them. It changes none of those given.
// An example that already has a criterion with the same text keeps its own.
func (s SharedRubric) AddTo(examples []*Example) ([]*Example, error) {
	added := make([]*Example, len(examples))
	for i, e := range examples {
		var err error
		if added[i], err = s.addTo(e); err != nil {
			return nil, fault.Misusef("example %q: %w", e.ID, err)
		}
	}
	return added, nil
}

func (s SharedRubric) addTo(example *Example) (*Example, error) {
	e := new(*example)
	e.Rubric = slices.Clip(e.Rubric)
	for _, shared := range s {
		if !shared.appliesTo(e) {
			continue
		}
		c, err := shared.filled(e.Variables)
		if err != nil {
			return nil, fmt.Errorf("the shared criterion %.60q %w", shared.Text, err)
		}
		if !slices.ContainsFunc(e.Rubric, func(own Criterion) bool { return own.Text == c.Text }) {
			e.Rubric = append(e.Rubric, c)
		}
	}
	return e, e.check()
}

func (c SharedCriterion) appliesTo(e *Example) bool {
	return len(c.When) == 0 || slices.ContainsFunc(c.When, e.hasTag)
}

func (e *Example) hasTag(name string) bool {
	return input.HasName(e.Tags, name) || input.HasName(e.Tags, themeTag+name)
}

// CheckTags refuses a tag under When that none of the examples has, since a slip would drop its criterion in silence.
func (s SharedRubric) CheckTags(examples []*Example) error {
	for _, c := range s {
		for _, tag := range c.When {
			if !slices.ContainsFunc(examples, func(e *Example) bool { return e.hasTag(tag) }) {
				return fault.WithHint(
					fault.Misusef("the shared criterion %.60q is for the tag %q, which no example has", c.Text, tag),
					"hone data lists the examples' themes; a tag comes from their field theme or tags")
			}
		}
	}
	return nil
}

func (c Criterion) filled(variables map[string]string) (filled Criterion, err error) {
	if c.Check != nil && strings.Contains(c.Check.Contains+c.Check.Matches, "{{") {
		check := *c.Check
		var inPattern error
		check.Contains, err = fill(check.Contains, variables, false)
		if check.Matches, inPattern = fill(check.Matches, variables, true); cmp.Or(err, inPattern) != nil {
			return c, cmp.Or(err, inPattern)
		}
		c.Check = &check
	}
	c.Text, err = fill(c.Text, variables, false)
	return c, err
}

// fill puts variables in a text, or in a pattern, where they stay text. Only double braces mark a place.
func fill(text string, variables map[string]string, isPattern bool) (string, error) {
	var replacements []string
	for _, p := range placeholder.In(text) {
		value, found := placeholder.Value(variables, p.Name)
		switch {
		case !p.Double:
			continue
		case !found:
			return "", fmt.Errorf("has %s, for which the example has no value", p.Written)
		case isPattern:
			value = regexp.QuoteMeta(value)
		}
		replacements = append(replacements, p.Written, value)
	}
	if replacements == nil {
		return text, nil
	}
	return strings.NewReplacer(replacements...).Replace(text), nil
}
