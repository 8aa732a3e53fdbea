package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hone/internal/fault"
	"hone/internal/input"
)

// Fields says where a file keeps the parts of an example, when their names are not the usual ones.
// Each is a field or a column, or a path such as annotations.weight or turns[0].text.
type Fields struct {
	Prompt  string `yaml:"prompt,omitempty"`
	ID      string `yaml:"prompt_id,omitempty"`
	Rubrics string `yaml:"rubrics,omitempty"`
	Theme   string `yaml:"theme,omitempty"`
	Tags    string `yaml:"example_tags,omitempty"`
	Group   string `yaml:"group,omitempty"`
	Ideal   string `yaml:"ideal_completion,omitempty"`
	Answer  string `yaml:"answer,omitempty"` // the stored one

	// These are in each item of the rubric, or beside the others in a sheet with a row per criterion.
	Criterion string `yaml:"criterion,omitempty"`
	Points    string `yaml:"points,omitempty"`
	Axis      string `yaml:"axis,omitempty"`
}

// name lists what a field goes by, HealthBench's name first.
type name []string

var (
	promptName = name{"prompt", "messages", "conversation", "question"}
	idName     = name{"prompt_id", "id", "example_id"}
	rubricName = name{"rubrics", "rubric", "rubric_items", "criteria"}
	themeName  = name{"theme"}
	tagsName   = name{"example_tags", "tags"}
	groupName  = name{"group"}
	idealName  = name{"ideal_completion"}
	answerName = name{"stored_answer"}

	textName   = name{"criterion", "text", "description", "criterion_text"} // in an item of a rubric
	columnName = name{"criterion", "criterion_text", "rubric_item"}         // of a sheet with a row per criterion
	pointsName = name{"points", "weight", "pts", "score"}
	axisName   = name{"axis"}
)

// in returns the field from a record: the one at path, if that is given.
func (n name) in(r input.Record, path string) input.Record {
	if path != "" {
		return r.At(path)
	}
	return r.Get(n...)
}

// or returns the names under which a record itself has the field.
func (n name) or(path string) name {
	if path == "" {
		return n
	}
	outermost, _, _ := strings.Cut(strings.ReplaceAll(path, "[", "."), ".")
	return name{path, outermost}
}

// inItem drops the rubric's own name from a path that starts with it, as rubric[].title does.
func (f Fields) inItem(path string) string {
	for _, rubric := range rubricName.or(f.Rubrics) {
		for _, separator := range []string{"[].", "[*].", "[0].", "."} {
			if rest, found := strings.CutPrefix(path, rubric+separator); found {
				return rest
			}
		}
	}
	return path
}

func (f Fields) layout() input.Layout {
	rubric := slices.Concat(rubricName.or(f.Rubrics), columnName.or(f.Criterion), promptfooName,
		name{"criterion1", "criteria1", "rubric1"})
	return input.Layout{
		Optional: []string{strings.Join(promptName.or(f.Prompt), "|"), strings.Join(rubric, "|")},
		Lists:    []string{"examples", "data", "records", "items", "rows", "results", "tests"},
	}
}

// optionalPaths returns the paths that a record may lack, though not every record of a file.
func (f Fields) optionalPaths() []string {
	paths := []string{f.ID, f.Rubrics, f.Theme, f.Tags, f.Group, f.Ideal, f.Answer}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

const fieldsHint = "rename it, or say where it is: --field %s=NAME, or fields: {%[1]s: NAME} in the config file"

// errLacks says which field is wanted, and which the record has.
func errLacks(r input.Record, wanted name, path string) error {
	if path == "" && r.Has(wanted...) {
		return r.Get(wanted...).Errorf("is missing")
	}
	what := wanted[0]
	if path != "" {
		what = path
	} else if len(wanted) > 1 {
		what += " (or " + strings.Join(wanted[1:], ", ") + ")"
	}
	const most = 30
	found := fieldNames(r, "", 3)
	if len(found) > most {
		found = append(found[:most], "…")
	}
	others := "\nan example wants a prompt, and rubrics that each have a criterion and points"
	return fault.WithHint(
		wanted.in(r, path).Errorf("is missing\n  wanted: %s\n  found:  %s", what,
			cmp.Or(strings.Join(found, ", "), "no fields")),
		fmt.Sprintf(fieldsHint, wanted[0])+others)
}

// fieldNames lists a record's fields, and those inside them down to a depth. A list's first item stands for all.
func fieldNames(r input.Record, prefix string, depth int) (names []string) {
	for name, field := range r.Fields() {
		name = prefix + strings.Trim(fmt.Sprintf("%.40q", name), `"`)
		inside := name + "."
		if items, _ := field.List(); field.IsList() && len(items) > 0 {
			field, inside = items[0], name+"[]."
		}
		if depth > 1 && field.IsObject() {
			names = append(names, fieldNames(field, inside, depth-1)...)
		} else {
			names = append(names, name)
		}
	}
	return names
}

// optional reads a field that is present into a variable.
func optional[T any](into *T, field input.Record, read func(input.Record) (T, error)) (err error) {
	if field.Present() {
		*into, err = read(field)
	}
	return err
}

// whole returns the names of the fields that reading this one uses up. A path uses only a part of its field.
func (n name) whole(path string) name {
	if path == "" {
		return n
	}
	return name{path}
}
