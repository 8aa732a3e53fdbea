// Package fhir turns FHIR R4 resources into each patient's dated events, and says of each when it became known.
package fhir

import "hone/forecast/internal/date"

// Patient is one patient's record.
type Patient struct {
	ID, Sex string
	Born    date.Date
	Events  []Event // in order of date
}

// Event is one dated entry of a record.
type Event struct {
	Date        date.Date // when it happened or began
	Type        string
	Description string
	Recorded    date.Date // when it entered the record, if that is known
	Updates     []Update

	// An order and the event that carries it out are one action. Both fields name orders.
	Order      string
	CarriesOut []string
}

// Update is what became known about an event at some date.
type Update struct {
	Date date.Date
	Text string
}

// Skipped counts what a [Reader] left out.
type Skipped struct {
	Unplaced    int      // resources without a date, a name or a patient
	Void        int      // resources about what never happened, or dated after death
	Attachments int      // notes and reports none of whose attachments could be read
	Characters  int      // those with bytes that are no text in their charset
	Changed     int      // results and notes that were changed at an unknown time
	Pages       int      // links to a next page that may or may not be in the data
	Kinds       []string // of resource, that are not read
}

// The types of event, as the forecast task names them. The first six are actions, and the rest context.
const (
	lab       = "lab"
	imaging   = "imaging"
	treatment = "treatment"
	procedure = "procedure"
	referral  = "referral"
	followUp  = "follow-up"

	diagnosis   = "diagnosis"
	note        = "note"
	observation = "observation"
	admission   = "admission"
)
