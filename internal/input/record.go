package input

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"hone/internal/fault"
)

// Record is one record of a file, or a value at any depth inside one. It may be absent,
// so that calls chain: r.Get("usage").Get("tokens").Number(). It stays valid after its file is closed.
type Record struct {
	at     *origin
	path   string // from the top of the record, such as rubrics[2].points
	value  value
	fields []field // of an object or a row
	err    error   // why the value cannot be read
}

// origin is where a record stands in its file.
type origin struct {
	file, sheet  string
	line, number int  // from 1, in the sheet if there is one; Parquet has no lines, and a whole file neither
	decimalComma bool // the file's form shows that 1,234 is a fraction
}

type value struct {
	kind gjson.Type
	raw  string // its JSON; empty for a CSV cell or row
	text string // of a string
}

type field struct {
	name  string
	value value
}

func valueOf(r gjson.Result) value { return value{r.Type, r.Raw, r.Str} }

// Parse returns the record that a JSON value spells. It stands in no file, so its errors name only the field.
func Parse(data []byte) (Record, error) {
	text := embeddedJSON(string(data))
	if text == "" {
		return Record{}, fault.Misusef("the record is not valid JSON")
	}
	return newRecord(&origin{}, "", valueOf(gjson.Parse(text))), nil
}

// Whole returns an absent value that stands for all of a file.
func Whole(path string) Record { return Record{at: &origin{file: Name(path)}} }

// newRecord indexes an object's fields once, so that Get does not scan its JSON again.
func newRecord(at *origin, path string, v value) Record {
	r := Record{at: at, path: path, value: v}
	if object := v.nested('{'); object != "" {
		r.fields = make([]field, 0, 4)
		for name, member := range gjson.Parse(object).ForEach {
			if len(r.fields) == maxItems {
				r.err = r.Errorf("has more than the limit of %d fields", maxItems)
				break
			}
			r.fields = append(r.fields, field{name.Str, valueOf(member)})
		}
	}
	return r
}

// nested returns v as a JSON list or object, by its opening bracket, or "" when it is not one.
// Text that spells one counts, since that is how a spreadsheet cell holds it.
func (v value) nested(bracket byte) string {
	if v.kind == gjson.JSON && v.raw != "" && v.raw[0] == bracket {
		return v.raw
	}
	if text := strings.TrimSpace(v.text); text != "" && text[0] == bracket {
		return embeddedJSON(text)
	}
	return ""
}

// Get returns the field with the first of these names that is present.
// Letter case, spaces, hyphens and underscores in a name do not matter.
func (r Record) Get(names ...string) Record {
	for _, name := range names {
		if found := r.get(name); found.Present() {
			return found
		}
	}
	return r.get(names[0])
}

func (r Record) get(name string) Record {
	var found *field
	for i := range r.fields {
		f := &r.fields[i]
		if !sameName(f.name, name) {
			continue
		}
		if found != nil && found.value != f.value {
			return Record{at: r.at, path: r.pathTo(name), err: r.Errorf("has two different values for %s", name)}
		}
		found = f
	}
	if found == nil {
		return Record{at: r.at, path: r.pathTo(name), err: r.err}
	}
	return newRecord(r.at, r.pathTo(name), found.value)
}

// At returns the field with this name or, failing that, the value at a path such as a.b or a[0].b.
func (r Record) At(path string) Record {
	found := r.get(path)
	if found.Present() {
		return found
	}
	for step := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '.' || c == '[' || c == ']' }) {
		if i, err := strconv.Atoi(step); err == nil && r.IsList() {
			items, _ := r.List()
			if i < 0 || i >= len(items) {
				return found
			}
			r = items[i]
		} else {
			r = r.get(step)
		}
	}
	return r
}

// Has reports whether there is a field with one of these names, even a blank one.
func (r Record) Has(names ...string) bool {
	return slices.ContainsFunc(r.fields, func(f field) bool { return HasName(names, f.name) })
}

// Without returns the record with only the fields that have none of these names.
func (r Record) Without(names ...string) Record {
	r.fields = slices.DeleteFunc(slices.Clone(r.fields), func(f field) bool { return HasName(names, f.name) })
	return r
}

// WithText returns a text that stands in the value's place, such as a part of it.
func (r Record) WithText(text string) Record {
	return newRecord(r.at, r.path, value{kind: gjson.String, text: text})
}

// Place returns an absent value that stands where the record does, and keeps none of it in memory.
func (r Record) Place() Record { return Record{at: r.at} }

// IsFirst reports whether the record is the first of its file or sheet.
func (r Record) IsFirst() bool { return r.at.number == 1 }

// HasName reports whether one of the names is this one, as [Record.Get] compares them.
func HasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return sameName(other, name) })
}

func (r Record) pathTo(name string) string {
	if r.path == "" {
		return name
	}
	return r.path + "." + name
}

// sameName compares the names of fields without allocating.
func sameName(a, b string) bool {
	for {
		a, b = trimSeparators(a), trimSeparators(b)
		if a == "" || b == "" {
			return a == b
		}
		if lower(a[0]) != lower(b[0]) {
			return false
		}
		a, b = a[1:], b[1:]
	}
}

func trimSeparators(name string) string {
	for name != "" {
		switch {
		case name[0] == '_' || name[0] == '-' || name[0] <= ' ':
			name = name[1:]
		case strings.HasPrefix(name, "\u00a0"):
			name = name[len("\u00a0"):]
		default:
			return name
		}
	}
	return name
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// Fields yields the fields of an object or a row, in the file's order and with its spelling.
func (r Record) Fields() iter.Seq2[string, Record] {
	return func(yield func(string, Record) bool) {
		for _, f := range r.fields {
			if !yield(f.name, newRecord(r.at, r.pathTo(f.name), f.value)) {
				return
			}
		}
	}
}

// Present reports whether there is a value: one that is not absent, null or blank text.
func (r Record) Present() bool {
	if r.value.kind == gjson.String {
		return strings.TrimSpace(r.value.text) != ""
	}
	return r.value.kind != gjson.Null || r.err != nil
}

// IsObject reports whether the value has fields.
func (r Record) IsObject() bool { return r.fields != nil }

// IsList reports whether the value is a list, or text that spells one.
func (r Record) IsList() bool { return r.value.nested('[') != "" }

// IsText reports whether the value is a JSON string or a CSV cell.
func (r Record) IsText() bool { return r.value.kind == gjson.String }

// List returns the items of a list. An absent value has none, and any other is a list of one.
func (r Record) List() ([]Record, error) {
	if r.err != nil || !r.Present() {
		return nil, r.err
	}
	list := r.value.nested('[')
	if list == "" {
		if text := strings.TrimSpace(r.value.text); strings.HasPrefix(text, "[") {
			return nil, r.explainList(text)
		}
		return []Record{r}, nil
	}
	var items []Record
	for _, item := range gjson.Parse(list).ForEach {
		if len(items) == maxItems {
			return nil, r.Errorf("has more than the limit of %d items", maxItems)
		}
		items = append(items, newRecord(r.at, r.path+"["+strconv.Itoa(len(items))+"]", valueOf(item)))
	}
	return items, nil
}

// printedArray matches what NumPy prints: items without commas between them, and array(…).
var printedArray = regexp.MustCompile(`\barray\(\[|}\s+{'|'\s+'`)

func (r Record) explainList(text string) error {
	if printedArray.MatchString(text) {
		return fault.WithHint(
			r.Errorf("is an array as NumPy prints it, which may leave items out: "+
				"export it from pandas as JSON or Parquet"),
			`use to_json(orient="records", lines=True) or to_parquet(), and not to_csv()`)
	}
	return r.Errorf("is not a valid JSON list: %s", quote(text))
}

// Raw returns the value as JSON: null when it is absent, and an object of strings for a CSV row.
func (r Record) Raw() json.RawMessage {
	switch {
	case r.value.raw != "":
		return json.RawMessage(r.value.raw)
	case r.value.kind == gjson.String:
		return gjson.AppendJSONString(nil, r.value.text)
	case r.value.kind == gjson.Null:
		return json.RawMessage("null")
	}
	row := []byte{'{'}
	for i, f := range r.fields {
		if i > 0 {
			row = append(row, ',')
		}
		row = gjson.AppendJSONString(append(gjson.AppendJSONString(row, f.name), ':'), f.value.text)
	}
	return append(row, '}')
}

// Position says where the record starts in its file, such as "line 7" or "line 52 (record 3)".
func (r Record) Position() string {
	at := cmp.Or(r.at, &origin{})
	switch {
	case at.sheet != "":
		return fmt.Sprintf("row %d of sheet %s", at.line, quote(at.sheet))
	case at.line == 0:
		return fmt.Sprintf("record %d", at.number)
	case at.line == at.number:
		return fmt.Sprintf("line %d", at.line)
	}
	return fmt.Sprintf("line %d (record %d)", at.line, at.number)
}

// Errorf returns a [fault.Misuse] that names the file, the record and the field, and goes on
// with the given text: "cases.jsonl: line 7: rubrics[2].points is missing".
func (r Record) Errorf(format string, args ...any) error {
	subject := ""
	if r.at != nil && r.at.file != "" {
		if subject = r.at.file + ": "; r.at.number > 0 {
			subject += r.Position() + ": "
		}
	}
	if r.path != "" {
		subject += r.path + " "
	}
	return fault.Misusef("%s%w", subject, fmt.Errorf(format, args...))
}

// quote shows the start of a user's text, safely for a terminal.
func quote(text string) string {
	const shown = 40
	if utf8.RuneCountInString(text) > shown {
		return fmt.Sprintf("%.*q…", shown, text)
	}
	return strconv.Quote(text)
}
