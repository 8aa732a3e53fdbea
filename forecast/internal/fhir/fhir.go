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

	// An order and the event that carries it out are one action. Each field names the order.
	Order, CarriesOut string
}

// Update is what became known about an event at some date.
type Update struct {
	Date date.Date
	Text string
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
