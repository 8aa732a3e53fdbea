package fhir

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"hone/forecast/internal/date"
	"hone/internal/fault"
	"hone/internal/input"
)

// Reader gathers resources, which may come in any order and in any number of files,
// and joins them into one record for each patient. It keeps only what an entry takes from each.
type Reader struct {
	// Format1 reads as hone did when it wrote runs of format 1, which have frozen the result: it takes any
	// request for an order, follows no link to a Binary or a page, and takes all text for UTF-8.
	Format1 bool

	entries     map[string][]*entry // by the reference to their patient
	patients    map[string]*person  // under each of their names
	medications byName[string]
	binaries    byName[attachment]
	pages       map[page]string    // the file of each
	linkless    int                // search results without links
	void        map[[2]string]bool // by patient and name
	unreadKinds map[string]bool

	resources int
	skipped   Skipped
}

// byName holds what resources refer to, by file and name. Files may use one name for different things.
type byName[T comparable] map[[2]string]T

// put takes the zero T, which is nothing, for what a name means elsewhere once two files disagree on it.
func (b byName[T]) put(file string, r *resource, value T) {
	for _, name := range r.names {
		if name == "" {
			continue
		}
		elsewhere := value
		if earlier, known := b[[2]string{"", name}]; known && earlier != value && !r.format1 {
			elsewhere = *new(T)
		}
		b[[2]string{file, name}], b[[2]string{"", name}] = value, elsewhere
	}
}

func (b byName[T]) get(file, name string) T {
	return cmp.Or(b[[2]string{file, name}], b[[2]string{"", name}])
}

type person struct {
	id, family, sex string
	born, died      date.Date
	file            string
}

// NewReader returns a reader that holds nothing.
func NewReader() *Reader {
	return &Reader{
		entries: map[string][]*entry{}, patients: map[string]*person{}, medications: byName[string]{},
		binaries: byName[attachment]{}, pages: map[page]string{}, void: map[[2]string]bool{},
		unreadKinds: map[string]bool{},
	}
}

// Is reports whether a record is a resource, or a bundle's entry.
func Is(r input.Record) bool { return r.Get("resourceType", "resource").Present() }

// Read takes a resource, or a bundle's entry that holds one.
func (f *Reader) Read(file string, record input.Record) error {
	// Not through the Record, whose lenient names would take FHIR's _birthDate for birthDate.
	if err := f.readEntry(file, gjson.ParseBytes(record.Raw())); err != nil {
		return record.Errorf("%w", err)
	}
	return nil
}

func (f *Reader) readEntry(file string, item gjson.Result) error {
	r := newResource(item)
	if wrapped := r.get("resource"); wrapped.IsObject() {
		url := r.text("fullUrl")
		r = newResource(wrapped)
		r.names[1] = referenceName(url)
	}
	if id := r.text("id"); id != "" {
		r.names[0] = r.kind + "/" + id
	}
	f.resources++
	if r.kind != "Bundle" {
		return f.readResource(file, r)
	}
	f.notePage(file, r)
	for _, inner := range r.get("entry").Array() {
		if err := f.readEntry(file, inner); err != nil {
			return err
		}
	}
	return nil
}

// kindName keeps anything but the name of a kind of resource out of messages.
var kindName = regexp.MustCompile(`^[A-Z][A-Za-z]{1,40}$`)

func (f *Reader) readResource(file string, r *resource) error {
	r.format1 = f.Format1
	read, wanted := entryReaders[r.kind]
	patient := cmp.Or(r.reference("subject"), r.reference("patient"), r.inherited)
	switch {
	case r.kind == "Patient":
		return f.readPatient(file, r)
	case r.kind == "Medication":
		f.medications.put(file, r, r.concept("code"))
		return nil
	case r.kind == "Binary" && !f.Format1:
		f.binaries.put(file, r, r.content(r))
		return r.err
	case !wanted:
		if kindName.MatchString(r.kind) {
			f.unreadKinds[strings.Clone(r.kind)] = true
		}
		return nil
	case r.void():
		f.void[[2]string{patient, cmp.Or(r.names[0], r.names[1], strconv.Itoa(f.resources))}] = true
		return nil
	}
	e := read(r)
	e.asContext(r.notDoneHere())
	e.names, e.file = r.names, file
	e.encounter = cmp.Or(r.reference("encounter"), r.reference("context.encounter.0"), r.reference("context"))
	if r.err != nil {
		return r.err
	}
	if !isPatientName(patient) {
		f.skipped.Unplaced++
		return nil
	}
	f.entries[patient] = append(f.entries[patient], &e)
	return f.readContainedResults(file, r, &e, patient)
}

// readContainedResults reads the observations that a report both contains and lists. Any other
// contained resource is left alone: it is there to be pointed at, and may be of any time.
func (f *Reader) readContainedResults(file string, report *resource, e *entry, patient string) error {
	for i, member := range e.members {
		if inner := report.contained(member); inner != nil && inner.kind == "Observation" {
			inner.inherited = patient
			inner.names[0] = "contained/" + strconv.Itoa(f.resources) + member
			f.resources++
			e.members[i] = inner.names[0]
			if err := f.readResource(file, inner); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *Reader) readPatient(file string, r *resource) error {
	p := &person{
		id: PatientID(cmp.Or(r.names[0], r.names[1])), family: r.text("name.0.family"), sex: r.text("gender"),
		born: r.date("birthDate"), died: r.date("deceasedDateTime"), file: file,
	}
	if earlier := f.patients[r.names[0]]; earlier != nil &&
		(earlier.born != p.born || earlier.sex != p.sex || earlier.family != p.family) {
		return fault.WithHint(fault.Misusef("patient %q is another person than the one with that id in %s", p.id,
			input.Name(earlier.file)),
			"give each patient an id of their own: records with one id are joined")
	}
	names := r.names[:]
	for _, identifier := range r.get("identifier").Array() {
		names = append(names, identifierName(identifier))
	}
	for _, name := range names {
		if name != "" {
			f.patients[name] = p
		}
	}
	return r.err
}

// Patients yields each patient's record, in order of id, and lets go of it.
func (f *Reader) Patients() iter.Seq[Patient] {
	return func(yield func(Patient) bool) {
		references := map[string][]string{}
		patients := map[string]*person{}
		for _, reference := range slices.Sorted(maps.Keys(f.entries)) {
			p := cmp.Or(f.patients[reference], &person{id: PatientID(reference)})
			references[p.id] = append(references[p.id], reference)
			patients[p.id] = cmp.Or(f.patients[reference], patients[p.id], p)
		}
		for _, id := range slices.Sorted(maps.Keys(patients)) {
			var entries []*entry
			for _, reference := range references[id] {
				entries = append(entries, f.entries[reference]...)
				delete(f.entries, reference)
			}
			p := patients[id]
			if !yield(Patient{ID: id, Born: p.born, Sex: p.sex, Events: f.join(entries, p.died)}) {
				return
			}
		}
	}
}

// referenceName reduces a reference, relative or absolute and with or without a version, to Type/id.
func referenceName(reference string) string {
	reference, _, _ = strings.Cut(reference, "/_history/")
	if strings.Count(reference, "/") > 1 && !strings.Contains(reference, "?") {
		parts := strings.Split(reference, "/")
		return strings.Join(parts[len(parts)-2:], "/")
	}
	return reference
}

// identifierName is the conditional reference that finds a patient by an identifier.
func identifierName(identifier gjson.Result) string {
	if value := identifier.Get("value").String(); value != "" {
		return "Patient?identifier=" + identifier.Get("system").String() + "|" + value
	}
	return ""
}

func isPatientName(name string) bool {
	return strings.HasPrefix(name, "Patient") || strings.HasPrefix(name, "urn:")
}

// PatientID is a patient's id, whether it is given bare or as a reference.
func PatientID(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "Patient/"), "urn:uuid:")
}

// Empty reports whether no resource was read.
func (f *Reader) Empty() bool { return f.resources == 0 }

// Skipped says what was left out. It is final after [Reader.CheckPages] and [Reader.Patients].
func (f *Reader) Skipped() Skipped {
	skipped := f.skipped
	skipped.Void += len(f.void)
	skipped.Kinds = slices.Sorted(maps.Keys(f.unreadKinds))
	return skipped
}
