package fhir

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hone/forecast/internal/date"
)

// entryReaders is the allow-list: a kind of resource or a field that is not named in this file never
// reaches the target. Left out on purpose are all that an export holds as of its own date and does not
// date: statuses, outcomes, stages, reasons, dispositions, narratives and extensions.
var entryReaders = map[string]func(*resource) entry{
	"AllergyIntolerance":       readAllergy,
	"CarePlan":                 readCarePlan,
	"Condition":                readCondition,
	"DiagnosticReport":         readReport,
	"DocumentReference":        readDocument,
	"Encounter":                readEncounter,
	"ImagingStudy":             readImagingStudy,
	"Immunization":             readImmunization,
	"MedicationAdministration": readAdministration,
	"MedicationRequest":        readPrescription,
	"MedicationStatement":      readMedicationStatement,
	"Observation":              readObservation,
	"Procedure":                readProcedure,
	"ServiceRequest":           readOrder,
}

// Kinds returns the kinds of resource that become events.
func Kinds() []string { return slices.Sorted(maps.Keys(entryReaders)) }

// newEntry adds the resource's dated notes to the updates, and drops those that say nothing.
func newEntry(r *resource, event Event, updates ...Update) entry {
	event.Updates = slices.Clone(slices.DeleteFunc(append(updates, r.annotations()...), func(u Update) bool {
		return u.Date.IsZero() || strings.TrimSpace(u.Text) == ""
	}))
	event.CarriesOut = r.references("basedOn")
	if request := r.reference("request"); request != "" {
		event.CarriesOut = append(event.CarriesOut, request)
	}
	if r.format1 {
		event.CarriesOut = event.CarriesOut[:min(1, len(event.CarriesOut))]
	}
	return entry{Event: event}
}

func readCondition(r *resource) entry {
	recorded := r.date("recordedDate")
	began := cmp.Or(r.date("onsetDateTime", "onsetPeriod.start"), recorded)
	return newEntry(r, Event{Date: began, Type: diagnosis, Description: r.concept("code"), Recorded: recorded},
		Update{r.date("abatementDateTime", "abatementPeriod.end", "abatementPeriod.start"), "resolved"})
}

func readAllergy(r *resource) entry {
	recorded := r.date("recordedDate")
	return newEntry(r, Event{
		Date: cmp.Or(r.date("onsetDateTime", "onsetPeriod.start"), recorded), Type: observation,
		Description: labelled("Allergy or intolerance", r.concept("code")), Recorded: recorded,
	})
}

func readCarePlan(r *resource) entry {
	created := r.date("created")
	return newEntry(r, Event{
		Date: cmp.Or(r.date("period.start"), created), Type: observation, Recorded: created,
		Description: labelled("Care plan", cmp.Or(r.text("title"), r.concept("category.1", "category.0"))),
	})
}

func readEncounter(r *resource) entry {
	event := Event{
		Date: r.date("period.start"), Type: followUp, Description: cmp.Or(r.concept("type.0", "serviceType"), "Visit"),
	}
	ended := r.date("period.end")
	var updates []Update
	if r.hasCode("class", "imp", "acute", "nonac", "emer", "obsenc", "inpatient", "emergency") {
		event.Type, updates = admission, []Update{{ended, "ended"}}
	}
	e := newEntry(r, event, updates...)
	e.ended = ended
	return e
}

func readProcedure(r *resource) entry {
	name, ended := r.concept("code"), r.date("performedPeriod.end")
	began := cmp.Or(r.date("performedDateTime", "performedPeriod.start"), ended)
	if ended.Day() == began.Day() {
		ended = date.Date{}
	}
	return newEntry(r, Event{Date: began, Type: serviceType(r, name), Description: name}, Update{ended, "ended"})
}

const ordered = "ordered"

func readOrder(r *resource) entry {
	name, placed := r.concept("code"), r.date("authoredOn")
	return asOrder(r, newEntry(r, Event{Date: placed, Type: serviceType(r, name), Description: name},
		Update{placed, ordered}))
}

func readPrescription(r *resource) entry {
	placed := r.date("authoredOn")
	return asOrder(r, readMedication(r, Event{Date: placed, Type: treatment},
		Update{placed, cmp.Or(r.text("dosageInstruction.0.text"), ordered)}))
}

// asOrder makes an order that forbids something mere context, and says so.
func asOrder(r *resource, e entry) entry {
	e.Order = cmp.Or(r.names[0], r.names[1])
	if r.get("doNotPerform").Bool() {
		e.Type, e.Updates = observation, []Update{{e.Date, "ordered not to be done"}}
	}
	return e
}

func readAdministration(r *resource) entry {
	return readMedication(r, Event{Date: r.date("effectiveDateTime", "effectivePeriod.start"), Type: treatment},
		Update{r.date("effectivePeriod.end"), "ended"})
}

// readMedicationStatement gives context only: it says what a patient takes, not what a clinician did.
func readMedicationStatement(r *resource) entry {
	asserted := r.date("dateAsserted")
	began := cmp.Or(r.date("effectiveDateTime", "effectivePeriod.start"), asserted)
	return readMedication(r, Event{Date: began, Type: observation, Recorded: asserted},
		Update{began, "medication taken"}, Update{r.date("effectivePeriod.end"), "ended"})
}

func readMedication(r *resource, event Event, updates ...Update) entry {
	event.Description = cmp.Or(r.concept("medicationCodeableConcept"), r.text("medicationReference.display"))
	e := newEntry(r, event, updates...)
	reference := r.reference("medicationReference")
	if medication := r.contained(reference); medication != nil {
		e.Description = cmp.Or(medication.concept("code"), e.Description)
	} else {
		e.medication = reference
	}
	return e
}

func readImmunization(r *resource) entry {
	return newEntry(r, Event{
		Date: r.date("occurrenceDateTime"), Type: treatment,
		Description: r.concept("vaccineCode"), Recorded: r.date("recorded"),
	})
}

func readImagingStudy(r *resource) entry {
	series := strings.TrimSpace(r.concept("series.0.modality", "modality.0") + " " + r.concept("series.0.bodySite"))
	return newEntry(r, Event{
		Date: r.date("started"), Type: imaging,
		Description: cmp.Or(r.concept("procedureCode.0"), r.text("description"), series),
	})
}

func readObservation(r *resource) entry {
	values := []string{r.value()}
	for _, component := range r.get("component").Array() {
		values = append(values, labelled(conceptName(component.Get("code")), newResource(component).value()))
	}
	kind := observation
	if r.hasCode("category", "laboratory", "lab") || !r.get("category").Exists() {
		kind = lab
	}
	e := readResult(r, kind, joinPresent(values, "; "), date.Date{})
	e.members = r.references("hasMember")
	return e
}

var noteName = regexp.MustCompile(`(?i)\b(?:note|summary|letter)\b`)

func readReport(r *resource) entry {
	name, members := r.concept("code"), r.references("result")
	attachments, created := r.attachments("presentedForm")
	kind := procedure
	switch {
	case r.hasCode("category", "rad", "ct", "nmr", "nms", "rus", "rx", "lp29684-5", "18748-4", "imaging", "radiology"):
		kind = imaging
	case r.hasCode("category", "lab", "hm", "ch", "mb", "sp", "cp", "pat", "ge", "lp7839-6", "laboratory", "pathology"):
		kind = lab
	case noteName.MatchString(name):
		kind = note
	case imagingName.MatchString(name):
		kind = imaging
	case len(members) > 0:
		kind = observation // until one of them proves to be a lab's
	}
	e := readResult(r, kind, joinPresent([]string{r.text("conclusion"), r.concept("conclusionCode.0")}, " "), created)
	e.members, e.attachments = members, attachments
	return e
}

// readResult holds back all of a result until it was issued, its name too:
// a test that was added later can give the finding away.
func readResult(r *resource, kind string, result string, written date.Date) entry {
	issued := r.date("issued")
	taken := r.date("effectiveDateTime", "effectiveInstant", "effectivePeriod.start", "effectivePeriod.end")
	changed, dated := r.lastChange(issued)
	recorded := date.Latest(issued, written, changed, r.date("effectivePeriod.end"))
	e := newEntry(r, Event{Date: cmp.Or(taken, issued), Type: kind, Description: r.concept("code"), Recorded: recorded})
	e.issued, e.result, e.undatedChange = !issued.IsZero(), result, !dated
	return e
}

func readDocument(r *resource) entry {
	attachments, created := r.attachments("content.#.attachment")
	filed := r.date("date")
	changed, dated := r.lastChange(date.Date{})
	e := newEntry(r, Event{
		Date: cmp.Or(filed, created), Type: note, Description: r.concept("type"),
		Recorded: date.Latest(filed, created, changed, r.date("context.period.end", "context.period.start")),
	})
	e.attachments, e.undatedChange = attachments, !dated
	return e
}

// asContext makes an action that the patient's clinicians did not take mere context, and says why.
func (e *entry) asContext(why string) {
	if why == "" || slices.Contains([]string{diagnosis, note, observation, admission}, e.Type) {
		return
	}
	e.Updates = slices.DeleteFunc(e.Updates, func(u Update) bool { return u.Text == ordered })
	e.Type, e.Updates, e.CarriesOut = observation, slices.Insert(e.Updates, 0, Update{e.Date, why}), nil
}

// Exports file scans, referrals and chemotherapy as procedures, often without a category.
var (
	imagingName = regexp.MustCompile(`\b(?:CT|MRI?|PET|DEXA|DXA)\b|` +
		`(?i:tomography|magnetic resonance|x-ray|radiograph|ultraso|mammogra|echocardiogra|scintigra|imaging)`)
	labName = regexp.MustCompile(
		`(?i)\b(?:panel|blood count|hemogram|culture|assay|titer|antibody|antigen|urinalysis|cytopathology)\b`)
	referralName  = regexp.MustCompile(`(?i)\b(?:referral|refer to|consult)`)
	treatmentName = regexp.MustCompile(`(?i)therapy\b|\binfusion\b|\bchemoradi`)
	followUpName  = regexp.MustCompile(`(?i)\bfollow[- ]?up\b`)
)

// serviceType sorts an order or a procedure by its SNOMED CT category, or else by its name.
// The type decides only under which heading a result is counted, never a score.
func serviceType(r *resource, name string) string {
	switch {
	case r.hasCode("category", "108252007", "laboratory", "lab"):
		return lab
	case r.hasCode("category", "363679005", "imaging"):
		return imaging
	case r.hasCode("category", "3457005", "referral") || referralName.MatchString(name):
		return referral
	case r.hasCode("category", "387713003"):
		return procedure
	case treatmentName.MatchString(name):
		return treatment
	case imagingName.MatchString(name):
		return imaging
	case labName.MatchString(name):
		return lab
	case followUpName.MatchString(name):
		return followUp
	}
	return procedure
}

// labelled returns "label: text", or "" when there is no text.
func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + ": " + text
}

func joinPresent(parts []string, separator string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
