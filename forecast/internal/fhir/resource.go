package fhir

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hone/forecast/internal/date"
)

// resource reads the fields of one FHIR resource, and keeps the first fault among them.
// Each text that it returns is a copy, so that no entry keeps a resource in memory.
type resource struct {
	kind      string
	names     [2]string // see entry
	inherited string    // the patient of the resource that contains it
	format1   bool      // see Reader
	fields    []field
	err       error
}

type field struct{ name, raw string }

// newResource indexes the fields once. Most that are asked for are absent, and then cost next to nothing.
func newResource(object gjson.Result) *resource {
	r := &resource{fields: make([]field, 0, 16)}
	for name, value := range object.ForEach {
		r.fields = append(r.fields, field{name.Str, value.Raw})
	}
	r.kind = r.get("resourceType").Str
	return r
}

// get takes a gjson path that starts with a field's name.
func (r *resource) get(path string) gjson.Result {
	name, rest, nested := strings.Cut(path, ".")
	for _, f := range r.fields {
		switch {
		case f.name != name:
		case nested:
			return gjson.Get(f.raw, rest)
		default:
			return gjson.Parse(f.raw)
		}
	}
	return gjson.Result{}
}

func (r *resource) text(path string) string {
	return strings.Clone(strings.TrimSpace(r.get(path).String()))
}

// date returns the first of these dates that is there.
func (r *resource) date(paths ...string) date.Date {
	for _, path := range paths {
		if at := r.parseDate(path, r.get(path)); !at.IsZero() {
			return at
		}
	}
	return date.Date{}
}

func (r *resource) parseDate(path string, value gjson.Result) date.Date {
	var at date.Date
	if err := at.UnmarshalText([]byte(value.String())); err != nil && r.err == nil {
		r.err = fmt.Errorf("%s.%s %w", r.kind, path, err)
	}
	return at
}

func (r *resource) reference(path string) string {
	if reference := r.get(path).Get("reference").Str; reference != "" {
		return strings.Clone(referenceName(reference))
	}
	return identifierName(r.get(path).Get("identifier"))
}

func (r *resource) references(path string) []string {
	var names []string
	for _, reference := range r.get(path + ".#.reference").Array() {
		names = append(names, strings.Clone(referenceName(reference.String())))
	}
	return names
}

// contained returns the contained resource that a reference such as #med names, or nil.
func (r *resource) contained(reference string) *resource {
	for _, inner := range r.get("contained").Array() {
		if "#"+inner.Get("id").String() == reference {
			return newResource(inner)
		}
	}
	return nil
}

// concept returns the name of the first of these CodeableConcepts, or Codings, that has one.
func (r *resource) concept(paths ...string) string {
	for _, path := range paths {
		if name := conceptName(r.get(path)); name != "" {
			return name
		}
	}
	return ""
}

func conceptName(concept gjson.Result) string {
	if !concept.Exists() {
		return ""
	}
	paths := []string{"text", "coding.0.display", "coding.#(display).display", "display", "coding.0.code", "code"}
	for _, path := range paths {
		if name := strings.TrimSpace(concept.Get(path).String()); name != "" {
			return strings.Clone(name)
		}
	}
	return ""
}

// hasCode reports whether a list of CodeableConcepts, or a single one, holds one of these lower-case codes or texts.
func (r *resource) hasCode(path string, codes ...string) bool {
	wanted := func(code gjson.Result) bool { return slices.Contains(codes, strings.ToLower(code.Str)) }
	for _, concept := range r.get(path).Array() {
		for _, coding := range concept.Get("coding").ForEach {
			if wanted(coding.Get("code")) {
				return true
			}
		}
		if wanted(concept.Get("code")) || wanted(concept.Get("text")) {
			return true
		}
	}
	return false
}

// void reports whether the resource records something that was never so. A status is as of the export,
// so it is never shown, and an order that was placed stays in the record whatever became of it.
func (r *resource) void() bool {
	status := r.get("status").String()
	return slices.Contains([]string{"entered-in-error", "not-done", "not-taken", "draft", "planned"}, status) ||
		status == "preparation" && !r.format1 ||
		status == "cancelled" && r.kind != "MedicationRequest" ||
		r.get("docStatus").String() == "entered-in-error" ||
		r.hasCode("verificationStatus", "entered-in-error", "refuted")
}

// notDoneHere says why a resource is no action of the patient's clinicians, or returns "" if it is one.
// Unlike a status, an intent never changes, so it may be shown from the resource's own date.
func (r *resource) notDoneHere() string {
	if r.format1 {
		return ""
	}
	patient := cmp.Or(r.reference("subject"), r.reference("patient"))
	for _, source := range []string{"asserter", "performer.0", "reportedReference"} {
		if by := r.reference(source); by != "" && (by == patient || strings.HasPrefix(by, "RelatedPerson/")) {
			return "self-reported"
		}
	}
	if r.get("reportedBoolean").Bool() || r.get("reportedReference").Exists() ||
		r.get("primarySource").Type == gjson.False {
		return "reported"
	}
	switch intent := strings.ToLower(r.text("intent")); intent {
	case "", "order", "original-order", "reflex-order", "filler-order", "instance-order":
		return ""
	case "proposal":
		return "proposed"
	case "plan":
		return "planned"
	case "option":
		return "an option"
	}
	return "not an order"
}

// lastChange returns when a result or a document that was changed after its release got its present
// text, if that can be told. For one that was never changed it returns no date, and true.
func (r *resource) lastChange(issued date.Date) (date.Date, bool) {
	status := cmp.Or(r.get("docStatus").String(), r.get("status").String())
	if !slices.Contains([]string{"amended", "corrected", "appended"}, status) {
		return date.Date{}, true
	}
	changed := date.Latest(issued, r.date("meta.lastUpdated"))
	return changed, !changed.IsZero()
}

// annotations returns the notes on a resource. Those without a time are never shown.
func (r *resource) annotations() []Update {
	var updates []Update
	for _, note := range r.get("note").Array() {
		at := r.parseDate("note.time", note.Get("time"))
		updates = append(updates, Update{at, strings.Clone(note.Get("text").String())})
	}
	return updates
}

// value gives the value of an Observation, or of one of its components, as text.
func (r *resource) value() string {
	var text string
	switch {
	case r.get("valueQuantity").Exists():
		text = quantity(r.get("valueQuantity"))
	case r.get("valueRange").Exists():
		text = quantity(r.get("valueRange.low")) + " to " + quantity(r.get("valueRange.high"))
	case r.get("valueRatio").Exists():
		text = quantity(r.get("valueRatio.numerator")) + ":" + quantity(r.get("valueRatio.denominator"))
	default:
		text = cmp.Or(conceptName(r.get("valueCodeableConcept")), r.get("valueString").String(),
			r.get("valueInteger").String(), r.get("valueBoolean").String(), r.get("valueDateTime").String())
	}
	if period := r.get("valuePeriod"); period.Exists() && !r.format1 {
		text = period.Get("start").Str + " to " + period.Get("end").Str
	} else if !r.format1 {
		text = cmp.Or(text, r.get("valueTime").Str)
	}
	if flag := conceptName(r.get("interpretation.0")); flag != "" {
		text += " (" + flag + ")"
	}
	return strings.Clone(strings.TrimSpace(text))
}

func quantity(q gjson.Result) string {
	return strings.TrimSpace(q.Get("comparator").String() + q.Get("value").String() + " " +
		cmp.Or(q.Get("unit").String(), q.Get("code").String()))
}
