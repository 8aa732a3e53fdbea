package fhir

import (
	"cmp"
	"slices"

	"hone/forecast/internal/date"
)

// entry is an event with the references that can only be followed once everything is read.
type entry struct {
	Event
	names       [2]string // as Type/id, and by its URL in a bundle
	encounter   string
	file        string
	medication  string
	attachments []attachment
	members     []string // the observations of a report or a panel
	result      string   // known as soon as the entry is
	issued      bool     // whether the result says when it was
	// undatedChange marks a text that was changed at an unknown time, and so may hold hindsight.
	undatedChange bool
	isMember      bool
	ended         date.Date // of an encounter
}

// maxPanelDepth is how far panels within panels are followed. It also ends a circle of references.
const maxPanelDepth = 4

// join follows the references among one patient's entries. A reference can put off the time
// at which an entry is known; it brings in no text but the name of a medication and the content of an attachment.
func (f *Reader) join(all []*entry, died date.Date) []Event {
	entries, named := index(all)
	for _, e := range entries {
		if encounter := named[e.encounter]; encounter != nil {
			e.placeIn(encounter)
		}
	}
	for range maxPanelDepth {
		for _, e := range entries {
			e.gather(named)
		}
	}
	events := make([]Event, 0, len(entries))
	for _, e := range entries {
		for i, name := range e.CarriesOut {
			if order := named[name]; order != nil {
				e.CarriesOut[i] = order.Order
			}
		}
		e.Description = cmp.Or(f.medications.get(e.file, e.medication), e.Description)
		if e.undatedChange {
			e.result = ""
			f.skipped.Changed++
		} else {
			e.result = joinPresent([]string{e.result, f.attachedText(e)}, " ")
		}
		if e.Type == note && e.result != "" {
			e.Description, e.result = e.result, "" // so a document and a report of one note read alike
		}
		if e.isMember {
			e.Type = observation // its report is the action
		}
		if e.result != "" {
			e.Updates = slices.Insert(e.Updates, 0, Update{cmp.Or(e.Recorded, e.Date), e.result})
		}
		switch {
		case e.Date.IsZero() || e.Description == "":
			f.skipped.Unplaced++
		case died.IsZero() || e.Date.Day() <= died.LastDay():
			events = append(events, e.Event)
		default:
			f.skipped.Void++
		}
	}
	// Files list resources in no order that means anything.
	slices.SortStableFunc(events, func(a, b Event) int {
		return cmp.Or(a.Date.Compare(b.Date), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Description, b.Description))
	})
	return events
}

// index returns each entry once, since pages and exports overlap, and the entries by name.
func index(all []*entry) (entries []*entry, named map[string]*entry) {
	named = make(map[string]*entry, len(all))
	for _, e := range all {
		if named[e.names[0]] != nil {
			continue
		}
		entries = append(entries, e)
		for _, name := range e.names {
			if name != "" {
				named[name] = e
			}
		}
	}
	return entries, named
}

// gather gives a report's dates to those of its observations that lack their own.
func (e *entry) gather(named map[string]*entry) {
	for _, name := range e.members {
		member := named[name]
		if member == nil || member == e {
			continue
		}
		if member.Type == lab && e.Type == observation {
			e.Type = lab
		}
		member.isMember, member.Date = true, cmp.Or(member.Date, e.Date)
		if !member.issued {
			member.Recorded = date.Latest(member.Recorded, e.Recorded)
		}
	}
}

// placeIn holds an entry back until its encounter began, and a note until it ended:
// a note is often dated at the start of the stay that it sums up.
func (e *entry) placeIn(encounter *entry) {
	if began := encounter.Date; date.Latest(e.Date, began) != e.Date {
		e.Recorded = date.Latest(e.Recorded, began)
	}
	if e.Type == note {
		e.Recorded = date.Latest(e.Recorded, encounter.ended)
	}
}
