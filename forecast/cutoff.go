package forecast

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"hone/forecast/internal/date"
)

// cutoff parts a record's events into what is known by then and what is done after.
// An event whose date is too vague to tell is neither shown nor scored.
type cutoff struct{ date.Cutoff }

func newCutoff(at Date, events []Event) cutoff {
	var dates []date.Date
	for _, event := range events {
		dates = append(dates, event.Date.at, event.Recorded.at)
		for _, update := range event.Updates {
			dates = append(dates, update.Date.at)
		}
	}
	return cutoff{date.NewCutoff(at.at, dates)}
}

func (c cutoff) knows(event Event) bool {
	if event.Recorded.IsZero() {
		return c.Passed(event.Date.at)
	}
	// An entry made in February settles that "2024" was past by March.
	return c.Passed(event.Recorded.at) &&
		(c.Passed(event.Date.at) || !event.Date.at.HasDay() && !c.Ahead(event.Date.at))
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
		parts = append(parts[:0], event.Date.at.Calendar(), " ", string(event.Type), ": ", oneLine(event.Description))
		for _, update := range event.Updates {
			switch {
			case !c.Passed(update.Date.at):
			case update.Date.at.Day() == event.Date.at.Day():
				parts = append(parts, " | ", oneLine(update.Text))
			default:
				parts = append(parts, " | ", update.Date.at.Calendar(), ": ", oneLine(update.Text))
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
		if event.Type.isAction() && event.Date.at.HasDay() && c.Ahead(event.Date.at) &&
			c.DaysTo(event.Date.at) <= windowDays {
			inWindow = append(inWindow, event)
			for _, order := range event.carriesOut {
				carriedOut[order] = order != ""
			}
		}
	}
	var truth []action
	seen := map[string]bool{}
	for _, event := range inWindow {
		description := oneLine(event.Description)
		if name := strings.ToLower(description); !seen[name] && !carriedOut[event.order] {
			seen[name] = true
			truth = append(truth, action{event.Type, description, float64(c.DaysTo(event.Date.at))})
		}
	}
	slices.SortFunc(truth, compareActions)
	return truth
}

func compareActions(a, b action) int {
	return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Category, b.Category),
		cmp.Compare(a.Description, b.Description))
}

// oneLine joins text into one line, so that it cannot pass for a further entry of a list.
func oneLine(text string) string {
	isBreak := func(r rune) bool { return r != ' ' && (unicode.IsSpace(r) || unicode.IsControl(r)) }
	if text = strings.TrimSpace(text); !strings.ContainsFunc(text, isBreak) && !strings.Contains(text, "  ") {
		return text
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || isBreak(r) }), " ")
}
