package forecast

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"hone/internal/input"
)

func isCase(r input.Record) bool { return r.Get("events", "cutoff", "patient").Present() }

// readCase reads hone's own form of a case. It takes the fields that it knows and no others.
func readCase(r input.Record) (Case, error) {
	var fields fieldReader
	c := Case{
		Cutoff: fields.date(r.Get("cutoff", "cutoff_date")),
		Born:   fields.date(r.Get("birth_date")),
		Sex:    r.Get("sex", "gender").String(),
	}
	var err error
	c.Patient, err = r.Get("patient", "patient_id").ID()
	fields.keep(err)
	if id := r.Get("id", "case_id"); id.Present() {
		c.ID, err = id.ID()
		fields.keep(err)
	}
	c.Tags, err = r.Get("tags").Strings()
	fields.keep(err)
	if window := r.Get("window_days", "window"); !window.Blank() {
		days, err := window.Number()
		fields.keep(err)
		if days != math.Trunc(days) || days < 1 || days > maxWindowDays {
			fields.keep(window.Errorf("must be a whole number of days from 1 to %d", maxWindowDays))
		}
		c.WindowDays = int(days)
	}
	list := r.Get("events")
	if !list.Present() {
		fields.keep(list.Errorf("is missing"))
	}
	events, err := list.List()
	fields.keep(err)
	c.Events = make([]Event, len(events))
	for i := 0; i < len(events) && fields.err == nil; i++ {
		c.Events[i] = fields.event(events[i])
	}
	return c, fields.err
}

// fieldReader keeps the first fault among many fields.
type fieldReader struct{ err error }

func (f *fieldReader) keep(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *fieldReader) event(r input.Record) Event {
	var event Event
	var kind, note, result, unit, outcome string
	var resulted, ended, outcomeKnown Date
	seen := make([]string, 0, 16)
	for written, field := range r.Fields() {
		name := fieldName(written)
		if slices.Contains(seen, name) {
			f.keep(field.Errorf("is there twice"))
		} else if len(seen) < cap(seen) {
			seen = append(seen, name)
		}
		switch name {
		case "date":
			event.Date = f.date(field)
		case "recorded":
			event.Recorded = f.date(field)
		case "resultdate":
			resulted = f.date(field)
		case "enddate":
			ended = f.date(field)
		case "outcomedate":
			outcomeKnown = f.date(field)
		case "type", "kind":
			kind = f.text(field)
		case "description", "name":
			event.Description = cmp.Or(event.Description, f.text(field))
		case "text":
			note = f.text(field)
		case "result", "value":
			result = f.text(field)
		case "unit":
			unit = f.text(field)
		case "outcome":
			outcome = f.text(field)
		default:
			f.refuseDate(field)
		}
	}
	if event.Description == "" {
		event.Description, note = note, ""
	}
	if result != "" && unit != "" {
		result += " " + unit
	}
	var known bool
	event.Type, known = parseType(kind)
	written := cmp.Or(resulted, ended, event.Recorded, event.Date)
	if event.Type == Treatment {
		resulted = cmp.Or(resulted, ended) // its result is an outcome, which no one knows on its first day
	} else {
		resulted = written
	}
	for _, update := range [...]Update{{written, note}, {resulted, result}, {ended, "ended"}, {outcomeKnown, outcome}} {
		if update.Text != "" && !update.Date.IsZero() {
			event.Updates = append(event.Updates, update)
		}
	}
	switch {
	case event.Date.IsZero():
		f.keep(r.Errorf("has no date"))
	case event.Description == "":
		f.keep(r.Errorf("has no description"))
	case !known:
		f.keep(r.Errorf("has the type %.40q; the types are %s", kind, joinTypes(eventTypes, ", ")))
	}
	return event
}

// refuseDate stops at a date under a name that hone does not know. To skip it could show a result before its time.
func (f *fieldReader) refuseDate(field input.Record) {
	if text := field.String(); strings.ContainsAny(text, "-/") {
		if date, err := ParseDate(text); err == nil && date.at.HasDay() {
			f.keep(field.Errorf("holds a date under an unknown name: use recorded, result_date, end_date or " +
				"outcome_date, or remove it"))
		}
	}
}

func (f *fieldReader) text(field input.Record) string {
	if !field.Present() {
		return ""
	}
	text, err := field.Text()
	f.keep(err)
	return strings.TrimSpace(text)
}

func (f *fieldReader) date(field input.Record) Date {
	text := f.text(field)
	date, err := ParseDate(text)
	if err != nil && !field.Blank() {
		f.keep(field.Errorf("%w", err))
	}
	return date
}

// fieldName drops letter case and separators, as [input.Record.Get] does.
func fieldName(written string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(written))
}
