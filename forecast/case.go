package forecast

import (
	"slices"
	"strings"

	"hone/forecast/internal/date"
)

// DefaultWindowDays is how far ahead a forecast looks, unless a case or the [Selection] says otherwise.
const DefaultWindowDays = 30

// Case is one patient's record, with the cutoff from which to forecast.
// Its events lie on both sides of the cutoff: [Case.Example] parts them.
type Case struct {
	ID         string // default: patient@cutoff
	Patient    string
	Cutoff     Date
	WindowDays int // default: DefaultWindowDays
	Born       Date
	Sex        string
	Tags       []string // such as theme:lung; the target does not see them
	Events     []Event
}

// Event is one dated entry of a record.
type Event struct {
	Date        Date // when it happened or began
	Type        Type
	Description string
	Recorded    Date // when it entered the record, if that is known; the target sees it only from then
	Updates     []Update

	// An order and the event that carries it out are one action. Both fields name orders.
	order      string
	carriesOut []string
}

// Update is what became known about an event at some date: a result, an end, an outcome.
// Without a date it is never shown.
type Update struct {
	Date Date
	Text string
}

// Date is a point in a record, as exact as it was written: a year, a month, a day, or a time
// with or without a zone. The zero Date is no date.
type Date struct{ at date.Date }

// ParseDate reads a date that starts with its year, such as 2024, 2024-03, 2024-03-10 or 2024-03-10T09:30:00-05:00.
func ParseDate(text string) (Date, error) {
	at, err := date.Parse(text)
	return Date{at}, err
}

// IsZero reports whether d is no date.
func (d Date) IsZero() bool { return d.at.IsZero() }

// String gives the date as exactly as it is known.
func (d Date) String() string { return d.at.String() }

// MarshalText gives [Date.String].
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText is [ParseDate], with blank text for no date.
func (d *Date) UnmarshalText(text []byte) error { return d.at.UnmarshalText(text) }

// Type is a kind of event. Six types are actions, which a forecast names; the rest are only context.
type Type string

// The types of event.
const (
	Lab       Type = "lab"
	Imaging   Type = "imaging"
	Treatment Type = "treatment"
	Procedure Type = "procedure"
	Referral  Type = "referral"
	FollowUp  Type = "follow-up"

	Diagnosis   Type = "diagnosis"
	Note        Type = "note"
	Observation Type = "observation" // such as a vital sign, an allergy or one value of a panel
	Admission   Type = "admission"   // a stay in hospital or an emergency visit
)

// other is the category of a predicted action that names none of the six.
const other Type = "other"

var (
	categories = []Type{Lab, Imaging, Treatment, Procedure, Referral, FollowUp}
	eventTypes = slices.Concat(categories, []Type{Diagnosis, Note, Observation, Admission})

	typeSynonyms = map[string]Type{
		"laboratory": Lab, "lab test": Lab, "pathology": Lab,
		"radiology": Imaging, "scan": Imaging,
		"medication": Treatment, "drug": Treatment, "therapy": Treatment, "chemotherapy": Treatment,
		"surgery": Procedure, "consult": Referral, "consultation": Referral,
		"follow up": FollowUp, "followup": FollowUp, "visit": FollowUp,
		"diagnoses": Diagnosis, "condition": Diagnosis,
		"vital": Observation, "vital sign": Observation, "allergy": Observation,
	}
)

func (t Type) isAction() bool { return slices.Contains(categories, t) }

// parseType reads a type as people and models write it: in any case, in the plural, or by a common synonym.
func parseType(text string) (Type, bool) {
	if i := slices.Index(eventTypes, Type(text)); i >= 0 {
		return eventTypes[i], true
	}
	name := strings.Join(words(text), " ")
	for _, form := range []string{name, strings.TrimSuffix(name, "s")} {
		if slices.Contains(eventTypes, Type(form)) {
			return Type(form), true
		}
		if t, found := typeSynonyms[form]; found {
			return t, true
		}
	}
	return "", false
}

func joinTypes(types []Type, separator string) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = string(t)
	}
	return strings.Join(names, separator)
}

// action is something that clinicians did, or are predicted to do, after the cutoff.
type action struct {
	Category    Type
	Description string
	Day         float64 // days after the cutoff; noDay in a prediction that gives none
}

const noDay = -1
