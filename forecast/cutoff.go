package forecast

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

// cutoff parts a record in three: what is surely known by then, what surely comes after,
// and dates too vague to tell, which are neither shown nor scored.
type cutoff struct {
	at Date
	// zonedEnd is the first instant that is past the cutoff, for times that carry a zone.
	zonedEnd int64
}

func newCutoff(at Date, events []Event) cutoff {
	if at.zoned() {
		return cutoff{at, at.instant() + 1}
	}
	// The cutoff names no zone and the record may mix several. It has passed
	// as soon as any entry says so, or an evening note could describe an action dated tomorrow.
	c := cutoff{at, math.MaxInt64}
	consider := func(d Date) {
		if d.zoned() && d.clock > at.lastClock() {
			c.zonedEnd = min(c.zonedEnd, d.instant())
		}
	}
	for _, event := range events {
		consider(event.Date)
		consider(event.Recorded)
		for _, update := range event.Updates {
			consider(update.Date)
		}
	}
	return c
}

// passed reports whether all of d lies at or before the cutoff.
func (c cutoff) passed(d Date) bool {
	switch {
	case d.IsZero():
		return false
	case d.zoned():
		return d.instant() < c.zonedEnd
	}
	return d.lastClock() <= c.at.lastClock()
}

// ahead reports whether all of d lies after the cutoff.
func (c cutoff) ahead(d Date) bool { return !d.IsZero() && c.clock(d) > c.at.lastClock() }

// clock reads d on the cutoff's clock where both name a zone, and otherwise as it was written.
func (c cutoff) clock(d Date) int64 {
	if d.zoned() && c.at.zoned() {
		return d.instant() + int64(c.at.offset)
	}
	return d.clock
}

func (c cutoff) knows(event Event) bool {
	if event.Recorded.IsZero() {
		return c.passed(event.Date)
	}
	// An entry made in February settles that "2024" was past by March.
	return c.passed(event.Recorded) && (c.passed(event.Date) || event.Date.precision < day && !c.ahead(event.Date))
}

// writeRecord writes what is known at the cutoff, one line for each event, and returns their number.
// It is the only way by which anything of an event reaches the target. The events are in order of date.
func (c cutoff) writeRecord(record *strings.Builder, events []Event) int {
	lines := 0
	var parts []string
	notes := map[string]bool{} // exports often hold one note as both a document and a report
	for _, event := range events {
		if !c.knows(event) {
			continue
		}
		parts = append(parts[:0], event.Date.calendar(), " ", string(event.Type), ": ", oneLine(event.Description))
		for _, update := range event.Updates {
			switch {
			case !c.passed(update.Date):
			case dayOf(update.Date.clock) == dayOf(event.Date.clock):
				parts = append(parts, " | ", oneLine(update.Text))
			default:
				parts = append(parts, " | ", update.Date.calendar(), ": ", oneLine(update.Text))
			}
		}
		line := strings.Join(parts, "")
		if event.Type == Note {
			if notes[line] {
				continue
			}
			notes[line] = true
		}
		lines++
		record.WriteString(line)
		record.WriteByte('\n')
	}
	return lines
}

// actions returns what was done in the window. An action that recurs, like the fractions
// of a radiotherapy, counts once, on its first day. The events are in order of date.
func (c cutoff) actions(events []Event, windowDays int) []action {
	var inWindow []Event
	carriedOut := map[string]bool{}
	for _, event := range events {
		if event.Type.isAction() && event.Date.precision >= day && c.ahead(event.Date) && c.daysTo(event.Date) <= windowDays {
			inWindow = append(inWindow, event)
			if event.carriesOut != "" {
				carriedOut[event.carriesOut] = true
			}
		}
	}
	var truth []action
	seen := map[string]bool{}
	for _, event := range inWindow {
		description := oneLine(event.Description)
		if name := strings.ToLower(description); !seen[name] && !carriedOut[event.order] {
			seen[name] = true
			truth = append(truth, action{event.Type, description, float64(c.daysTo(event.Date))})
		}
	}
	slices.SortFunc(truth, compareActions)
	return truth
}

func (c cutoff) daysTo(d Date) int { return dayOf(c.clock(d)) - dayOf(c.at.clock) }

func compareActions(a, b action) int {
	return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Category, b.Category), cmp.Compare(a.Description, b.Description))
}

// oneLine joins text into one line, so that it cannot pass for a further entry of a list.
func oneLine(text string) string {
	isBreak := func(r rune) bool { return r != ' ' && (unicode.IsSpace(r) || unicode.IsControl(r)) }
	if text = strings.TrimSpace(text); !strings.ContainsFunc(text, isBreak) && !strings.Contains(text, "  ") {
		return text
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || isBreak(r) }), " ")
}
