package forecast

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"hone/forecast/internal/date"
	"hone/forecast/internal/fhir"
	"hone/internal/fault"
	"hone/internal/input"
)

// Selection sets the cutoff of each record that states none, as no FHIR record does. At most one
// of its first three fields may be set. With none, each patient gets one day of their record,
// drawn by their id, that has actions in the window after it.
type Selection struct {
	// Cutoff is one date for every patient.
	Cutoff string
	// Cutoffs is a table with the columns patient and cutoff. A patient gives a case for each of their rows.
	Cutoffs string
	// AtDiagnosis cuts at the end of the day on which a diagnosis with these words was first known.
	AtDiagnosis string
	// WindowDays is the window of each case that states none. Default: DefaultWindowDays.
	WindowDays int
	// Format1 reads FHIR as hone did when it wrote runs of format 1, with its faults: it counts
	// proposals as actions and misses some notes. Set it only to resume such a run, or to grade its answers.
	Format1 bool
}

// chooser applies a Selection.
type chooser struct {
	Selection
	forAll Date
	table  map[string][]Date
	used   map[string]bool // the patients of the table whose record was found
}

func newChooser(s Selection) (*chooser, error) {
	ch := &chooser{Selection: s, table: map[string][]Date{}, used: map[string]bool{}}
	ways := []string{s.Cutoff, s.Cutoffs, s.AtDiagnosis}
	if len(slices.DeleteFunc(ways, func(way string) bool { return way == "" })) > 1 {
		return nil, fault.Misusef("set only one of cutoff, cutoffs and at_diagnosis")
	}
	if s.WindowDays < 0 || s.WindowDays > maxWindowDays {
		return nil, fault.Misusef("window_days is %d; it must be from 1 to %d", s.WindowDays, maxWindowDays)
	}
	if err := ch.forAll.UnmarshalText([]byte(s.Cutoff)); err != nil {
		return nil, fault.Misusef("cutoff %w", err)
	}
	if s.Cutoffs == "" {
		return ch, nil
	}
	for row, err := range input.Table(s.Cutoffs, "patient|patient_id", "cutoff|cutoff_date") {
		if err != nil {
			return nil, err
		}
		patient, err := row.Get("patient", "patient_id").ID()
		fields := fieldReader{err}
		field := row.Get("cutoff", "cutoff_date")
		cutoff := fields.date(field)
		if !cutoff.at.HasDay() {
			fields.keep(field.Errorf("names no day"))
		}
		if fields.err != nil {
			return nil, fields.err
		}
		patient = fhir.PatientID(patient)
		ch.table[patient] = append(ch.table[patient], cutoff)
	}
	return ch, nil
}

// cases returns the record once for each of its cutoffs.
func (ch *chooser) cases(c Case) []Case {
	c.WindowDays = cmp.Or(c.WindowDays, ch.WindowDays, DefaultWindowDays)
	listed, found := ch.table[fhir.PatientID(c.Patient)]
	if found {
		ch.used[fhir.PatientID(c.Patient)] = true
	}
	var cutoffs []Date
	switch {
	case !c.Cutoff.IsZero():
		return []Case{c}
	case ch.Cutoffs != "":
		cutoffs = listed
	case ch.AtDiagnosis != "":
		cutoffs = diagnosisDay(c, ch.AtDiagnosis)
	case !ch.forAll.IsZero():
		cutoffs = []Date{ch.forAll}
	default:
		cutoffs = drawDay(c)
	}
	cases := make([]Case, len(cutoffs))
	for i, cutoff := range cutoffs {
		cases[i] = c
		cases[i].Cutoff = cutoff
		if c.ID != "" {
			cases[i].ID += "@" + cutoff.String()
		}
	}
	return cases
}

func (ch *chooser) unused() int { return len(ch.table) - len(ch.used) }

// diagnosisDay returns the first day on which the record holds a diagnosis with all the given words.
func diagnosisDay(c Case, name string) []Date {
	wanted := words(name)
	var days []int
	for _, event := range c.Events {
		if event.Type == Diagnosis && containsAll(strings.ToLower(event.Description), wanted) {
			days = append(days, knownDay(event))
		}
	}
	if len(days) == 0 {
		return nil
	}
	return []Date{{date.OfDay(slices.Min(days))}}
}

// drawDay returns a day on which something entered the record and after which the window holds an action.
// It prefers days whose window ends before the record does, since an export that stops early hides actions.
// The draw depends on the patient alone, so that every run and every seed sees the same cases.
func drawDay(c Case) []Date {
	var knownDays, actionDays []int
	for _, event := range c.Events {
		knownDays = append(knownDays, knownDay(event))
		if event.Type.isAction() && event.Date.at.HasDay() {
			actionDays = append(actionDays, event.Date.at.Day())
		}
	}
	slices.Sort(knownDays)
	slices.Sort(actionDays)
	var whole, short []int
	for _, today := range slices.Compact(slices.Clone(knownDays)) {
		next, _ := slices.BinarySearch(actionDays, today+1)
		switch end := today + c.WindowDays; {
		case next == len(actionDays) || actionDays[next] > end:
		case end <= knownDays[len(knownDays)-1]:
			whole = append(whole, today)
		default:
			short = append(short, today)
		}
	}
	if len(whole) == 0 {
		whole = short
	}
	if len(whole) == 0 {
		return nil
	}
	hash := sha256.Sum256([]byte(c.Patient))
	return []Date{{date.OfDay(whole[binary.BigEndian.Uint64(hash[:])%uint64(len(whole))])}}
}

// knownDay is the first day at whose end the target may see the event.
func knownDay(event Event) int {
	known := date.Latest(event.Date.at, event.Recorded.at)
	if !event.Date.at.HasDay() {
		known = cmp.Or(event.Recorded.at, known)
	}
	return known.LastDay()
}

func containsAll(text string, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}
