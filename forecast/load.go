package forecast

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"hone/dataset"
	"hone/forecast/internal/fhir"
	"hone/internal/fault"
	"hone/internal/input"
)

// Skipped counts what [Load] had to leave out.
type Skipped struct {
	NoCutoff  int // patients for whom the Selection gives no cutoff
	NoHistory int // cases in which nothing is known by the cutoff
	NoActions int // cases with no action in the window
	NoRecord  int // patients in the table of cutoffs who have no record

	Unplaced int // FHIR resources without a date, a name or a patient
	// fhir holds the other counts of FHIR data, in words.
	fhir string
}

// String lists the counts that are not zero.
func (s Skipped) String() string {
	return listCounts([]count{
		{"patients without a cutoff", s.NoCutoff},
		{"cases with nothing known by the cutoff", s.NoHistory},
		{"cases with no action in the window", s.NoActions},
		{"listed patients without a record", s.NoRecord},
		{"FHIR resources without a date, a name or a patient", s.Unplaced},
	}, s.fhir)
}

func (s *Skipped) addFHIR(skipped fhir.Skipped) {
	kinds := ""
	if len(skipped.Kinds) > 0 {
		kinds = "kinds of FHIR resource that are not read: " + strings.Join(skipped.Kinds, ", ")
	}
	s.Unplaced, s.fhir = skipped.Unplaced, listCounts([]count{
		{"FHIR resources that are in error, not done, not begun or dated after death", skipped.Void},
		{"attached notes that are not in the data, or are neither plain text nor HTML", skipped.Attachments},
		{"notes with characters that are not valid in their charset", skipped.Characters},
		{"texts that were changed at an unknown time", skipped.Changed},
		{"next pages of a search that may be missing", skipped.Pages},
	}, kinds)
}

type count struct {
	what string
	n    int
}

func listCounts(counts []count, more string) string {
	var parts []string
	for _, c := range counts {
		if c.n > 0 {
			parts = append(parts, fmt.Sprintf("%s: %d", c.what, c.n))
		}
	}
	if more != "" {
		parts = append(parts, more)
	}
	return strings.Join(parts, "; ")
}

// Load reads cases, or FHIR R4 bundles and resources, from a file, a folder or "-" for standard input,
// and cuts each at its cutoff. Of a case it keeps only the example.
func Load(ctx context.Context, path string, selection Selection) ([]*dataset.Example, Skipped, error) {
	chooser, err := newChooser(selection)
	if err != nil {
		return nil, Skipped{}, err
	}
	files, err := dataFiles(path)
	if err != nil {
		return nil, Skipped{}, err
	}
	l := loader{chooser: chooser, fhir: fhir.NewReader(), byID: map[string]placedExample{}}
	l.fhir.Format1 = selection.Format1
	for _, file := range files {
		if err := l.readFile(ctx, file); err != nil {
			return nil, Skipped{}, err
		}
	}
	// A FHIR export comes with a manifest and a log. Among cases, a stray record is a mistake.
	if l.stray != nil && (l.cases > 0 || l.fhir.Empty()) {
		return nil, Skipped{}, l.stray
	}
	if err := l.fhir.CheckPages(); err != nil {
		return nil, Skipped{}, err
	}
	for patient := range l.fhir.Patients() {
		c := fhirCase(patient)
		if err := cmp.Or(ctx.Err(), l.add(c, "the FHIR record")); err != nil {
			return nil, Skipped{}, fmt.Errorf("%s: patient %q: %w", input.Name(path), c.Patient, err)
		}
	}
	l.skipped.NoRecord = chooser.unused()
	l.skipped.addFHIR(l.fhir.Skipped())
	if len(l.examples) == 0 {
		return nil, l.skipped, fault.WithHint(
			fault.Misusef("%s gives no case to forecast (%s)", input.Name(path),
				cmp.Or(l.skipped.String(), "it holds no patient's record with an event")),
			"a case needs an event by its cutoff, and one of "+joinTypes(categories, ", ")+" in the window after it")
	}
	return l.examples, l.skipped, nil
}

// HoldsRecords reports whether path is a folder, or a file that starts with a case or a FHIR resource.
// It leaves a stream unread.
func HoldsRecords(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return err == nil && info.IsDir()
	}
	for record, err := range (input.Layout{Lists: recordLists}).Records(path) {
		return err == nil && (fhir.Is(record) || record.Has("events"))
	}
	return false
}

// recordLists are the fields under which a file may wrap its records.
var recordLists = []string{"entry", "cases"}

// fhirCase returns a patient's record as a case without a cutoff.
func fhirCase(p fhir.Patient) Case {
	c := Case{Patient: p.ID, Born: Date{p.Born}, Sex: p.Sex, Events: make([]Event, len(p.Events))}
	for i, e := range p.Events {
		c.Events[i] = Event{
			Date: Date{e.Date}, Type: Type(e.Type), Description: e.Description, Recorded: Date{e.Recorded},
			order: e.Order, carriesOut: e.CarriesOut,
		}
		for _, update := range e.Updates {
			c.Events[i].Updates = append(c.Events[i].Updates, Update{Date{update.Date}, update.Text})
		}
	}
	return c
}

// dataFiles returns path itself or, for a folder, the JSON files at any depth below it.
func dataFiles(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // reading it gives the better message
	}
	var files []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case strings.HasPrefix(entry.Name(), ".") || entry.IsDir():
		case input.NamedJSON(name):
			files = append(files, filepath.Join(path, name))
		}
		return err
	})
	switch {
	case err != nil:
		return nil, fault.Misusef("cannot read the folder %s: %w", path, err)
	case len(files) == 0:
		return nil, fault.Misusef("the folder %s holds no .json, .jsonl or .ndjson file", path)
	}
	return files, nil
}

type loader struct {
	chooser *chooser
	fhir    *fhir.Reader

	cases    int
	stray    error // about the first record that is neither a case nor FHIR
	examples []*dataset.Example
	byID     map[string]placedExample
	skipped  Skipped
}

type placedExample struct {
	example *dataset.Example
	place   string
}

func (l *loader) readFile(ctx context.Context, file string) error {
	// A bundle's entries are streamed, and what is left of it holds its links.
	var wrapperErr error
	layout := input.Layout{Lists: recordLists, Wrapper: func(wrapper input.Record) {
		if fhir.Is(wrapper) {
			wrapperErr = cmp.Or(wrapperErr, l.fhir.Read(file, wrapper))
		}
	}}
	for record, err := range layout.Records(file) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		switch {
		case fhir.Is(record):
			err = l.fhir.Read(file, record)
		case isCase(record):
			err = l.readCase(file, record)
		case l.stray == nil:
			l.stray = fault.WithHint(record.Errorf("is neither a case nor a FHIR resource"),
				"a case is a JSON object with patient, cutoff and events")
		}
		if err != nil {
			return err
		}
	}
	return wrapperErr
}

func (l *loader) readCase(file string, record input.Record) error {
	l.cases++
	c, err := readCase(record)
	if err != nil {
		return err
	}
	if err := l.add(c, input.Name(file)+", "+record.Position()); err != nil {
		return record.Errorf("%w", err)
	}
	return nil
}

// add cuts a record at each of its cutoffs. A case that comes twice counts once.
func (l *loader) add(c Case, place string) error {
	cases := l.chooser.cases(c)
	if len(cases) == 0 {
		l.skipped.NoCutoff++
	}
	for _, c := range cases {
		example, err := c.Example()
		switch {
		case errors.Is(err, ErrNoHistory):
			l.skipped.NoHistory++
		case errors.Is(err, ErrNoActions):
			l.skipped.NoActions++
		case err != nil:
			return fault.Misuse(err)
		case l.byID[example.ID].example == nil:
			l.byID[example.ID] = placedExample{example, place}
			l.examples = append(l.examples, example)
		case !reflect.DeepEqual(l.byID[example.ID].example, example):
			return fault.Misusef("case %q differs from the one with that id in %s", example.ID,
				l.byID[example.ID].place)
		}
	}
	return nil
}
