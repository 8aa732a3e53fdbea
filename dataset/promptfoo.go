package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hone/internal/fault"
	"hone/internal/input"
)

// This file reads promptfoo's tests: the rows of a sheet with __expected columns, and objects with vars and assert.

var (
	promptfooName = name{"__expected", "__expected1", "assert", "vars"}
	// messageName is what the variable that holds the user's message goes by.
	messageName    = slices.Concat(promptName, name{"query", "input", "message", "user_input", "user_message"})
	expectedColumn = regexp.MustCompile(`(?i)^(__)?expected[ _]?(\d*)$`)
	// typedCell is "type: value", "type(threshold): value", or a type that needs no value.
	typedCell = regexp.MustCompile(
		`(?s)^((?i:llm-rubric)|[a-z][a-z-]*)(?:\([\d.]+\))?:(.*)|^((?:not-)?(?:is|contains)-[a-z]+)$`)
)

func (f Fields) isPromptfoo(r input.Record) bool {
	if rubricName.in(r, f.Rubrics).Present() {
		return false
	}
	for name, cell := range r.Fields() {
		if _, is := expectation(name, cell); is {
			return true
		}
	}
	return r.Has("assert") || r.Has("vars") && !promptName.in(r, f.Prompt).Present()
}

// expectation returns the number of an __expected column. Without its underscores, only its cell can show it for one.
func expectation(name string, cell input.Record) (number int, is bool) {
	match := expectedColumn.FindStringSubmatch(name)
	if match == nil {
		return 0, false
	}
	number, _ = strconv.Atoi(match[2])
	kind, _, typed := strings.Cut(cell.String(), ":")
	return number, match[1] != "" || typed && typedCell.MatchString(cell.String()) && needsValue.MatchString(kind)
}

// assertion is one of a test's demands on an answer.
type assertion struct {
	at     input.Record
	kind   string
	value  input.Record
	weight float64
	metric string
	column int // its number, in a sheet
}

func (f Fields) readPromptfoo(test, defaults input.Record) (*part, error) {
	p := &part{shape: inCells, place: test.Place(), weighted: true}
	vars := test.Get("vars")
	assertions, err := listedAssertions(defaults, test)
	if !test.Has("vars", "assert") {
		vars, assertions, err = sheetAssertions(test)
	}
	if err != nil {
		return nil, err
	}
	p.addVariables("", defaults.Get("vars"))
	p.addVariables("", vars)
	for _, name := range slices.Sorted(maps.Keys(p.Variables)) {
		if strings.HasPrefix(p.Variables[name], "file://") {
			return nil, errNamesFile(vars.At(name))
		}
	}
	path := strings.TrimPrefix(f.Prompt, "vars.")
	message := messageName.in(vars, path)
	if len(p.Variables) == 1 && path == "" {
		for _, only := range vars.Fields() {
			message = firstPresent(message, only)
		}
	}
	if !message.Present() {
		return nil, errLacks(vars, messageName, path)
	}
	if err := cmp.Or(p.readConversation(message), f.readLabels(p, test)); err != nil {
		return nil, err
	}
	p.trimMessage()
	theme, err := tags(input.Record{}, themeTag, firstPresent(test.At("metadata.theme"), test.Get("__metadata:theme")))
	p.Tags = union(p.Tags, theme)
	for _, a := range assertions {
		err = cmp.Or(err, p.addAssertion(a))
	}
	return p, err
}

func errNamesFile(r input.Record) error {
	return fault.WithHint(r.Errorf("names a file, and hone follows no path in a file of examples"),
		"put the text itself there")
}

func listedAssertions(tests ...input.Record) (all []assertion, err error) {
	for _, test := range tests {
		items, err := test.Get("assert").List()
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			if transform := firstPresent(item.Get("transform"), test.At("options.transform")); transform.Present() {
				return nil, transform.Errorf("changes the answer with code, which hone does not run")
			}
			a := assertion{item, item.Get("type").String(), item.Get("value"), 1, item.Get("metric").String(), 0}
			if err := optional(&a.weight, item.Get("weight"), input.Record.Number); err != nil {
				return nil, err
			}
			all = append(all, a)
		}
	}
	return all, nil
}

// sheetAssertions reads a row. Its variables are the columns whose names do not start with __.
func sheetAssertions(row input.Record) (vars input.Record, all []assertion, err error) {
	var special []string
	for name, cell := range row.Fields() {
		number, expected := expectation(name, cell)
		if expected || strings.HasPrefix(name, "__") {
			special = append(special, name)
		}
		if (name == "__prefix" || name == "__suffix") && cell.Present() {
			return vars, nil, fault.WithHint(cell.Errorf("adds to the prompt for one test, which hone does not do"),
				"make it a variable, with a {{placeholder}} in the prompt")
		}
		if !expected || !cell.Present() {
			continue
		}
		a := assertion{cell, "equals", cell, 1, row.Get("__metric").String(), number}
		if match := typedCell.FindStringSubmatch(cell.String()); match != nil {
			a.kind, a.value = match[1]+match[3], cell.WithText(strings.TrimSpace(match[2]))
		}
		all = append(all, a)
	}
	slices.SortStableFunc(all, func(a, b assertion) int { return a.column - b.column })
	return row.Without(special...), all, nil
}

func (p *part) addAssertion(a assertion) error {
	criteria, err := a.criteria(p.Variables)
	for _, c := range criteria {
		if c.Points = a.weight / float64(len(criteria)); a.metric != "" {
			c.Tags = []string{"axis:" + input.Keyword(a.metric)}
		}
		p.Rubric = append(p.Rubric, c)
	}
	return err
}

// criteria returns one criterion, or one for each text of a list that all must hold.
func (a assertion) criteria(variables map[string]string) (criteria []Criterion, err error) {
	kind, not := strings.CutPrefix(strings.ToLower(a.kind), "not-")
	if strings.HasPrefix(a.value.String(), "file://") {
		return nil, errNamesFile(a.at)
	}
	values, err := a.values(kind, variables)
	add := func(text string, check AnswerCheck) {
		if check.Not = not; err == nil {
			if err = check.check(); err != nil {
				err = a.at.Errorf("%w", err)
			}
		}
		if text != "" && not {
			text = "Fails this: " + text
		}
		criteria = append(criteria, Criterion{Text: cmp.Or(text, check.String()), Check: &check})
	}
	quoted := func(texts ...string) string { return `"` + strings.Join(texts, `", "`) + `"` }
	switch {
	case err != nil:
	case kind == "is-json":
		schema := []byte("{}")
		if a.value.Present() {
			schema, err = readSchema(a.value)
		}
		add("", AnswerCheck{JSONSchema: schema})
	case slices.Contains([]string{"llm-rubric", "grade", "g-eval", "model-graded-closedqa"}, kind) && !not:
		for _, text := range values {
			criteria = append(criteria, Criterion{Text: text})
		}
	case kind == "contains" || kind == "contains-all" && !not:
		for _, text := range values {
			add("", AnswerCheck{Contains: text})
		}
	case kind == "icontains" || kind == "icontains-all" && !not:
		for _, text := range values {
			add("Contains "+quoted(text)+" in any letter case.", AnswerCheck{Matches: "(?i)" + anyOf(text)})
		}
	case kind == "contains-any":
		add("Contains one of "+quoted(values...)+".", AnswerCheck{Matches: anyOf(values...)})
	case kind == "icontains-any":
		add("Contains one of "+quoted(values...)+" in any letter case.",
			AnswerCheck{Matches: "(?i)" + anyOf(values...)})
	case kind == "equals":
		add("Is exactly "+quoted(values...)+".", AnswerCheck{Matches: `^\s*` + anyOf(values...) + `\s*$`})
	case kind == "starts-with":
		add("Starts with "+quoted(values...)+".", AnswerCheck{Matches: `^\s*` + anyOf(values...)})
	case kind == "regex":
		add("", AnswerCheck{Matches: values[0]})
	default:
		err = fault.WithHint(a.at.Errorf("is an assertion of type %.40q, which hone does not have", a.kind),
			"hone has llm-rubric, g-eval, model-graded-closedqa, contains, icontains (also -any and -all), equals, "+
				"starts-with, regex and is-json; code goes in a scoring command of --rubric")
	}
	return criteria, err
}

// values returns an assertion's texts, with their placeholders filled.
func (a assertion) values(kind string, variables map[string]string) (values []string, err error) {
	isList := strings.HasSuffix(kind, "-any") || strings.HasSuffix(kind, "-all")
	switch {
	case kind == "is-json" || !a.value.Present() && !needsValue.MatchString(kind):
		return []string{""}, nil
	case isList || kind == "g-eval" && a.value.IsList():
		values, err = a.value.Strings()
	case a.value.Present():
		values = make([]string, 1)
		values[0], err = a.value.Text()
	}
	if err == nil && len(values) == 0 {
		err = a.at.Errorf("has no value")
	}
	for i := range values {
		var unfilled error
		if values[i], unfilled = fill(values[i], variables, false); unfilled != nil {
			return nil, a.at.Errorf("%w", unfilled)
		}
	}
	return values, err
}

var needsValue = regexp.MustCompile(`rubric|grade|g-eval|contains(-a..)?$|equals|starts|regex`)

func anyOf(texts ...string) string {
	patterns := make([]string, len(texts))
	for i, text := range texts {
		patterns[i] = regexp.QuoteMeta(text)
	}
	return fmt.Sprintf("(?:%s)", strings.Join(patterns, "|"))
}
