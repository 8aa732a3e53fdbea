package strategies

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/segmentio/encoding/json" // several times as fast as the standard one, which a large run would wait for

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/input"
	"hone/llm"
	"hone/run"
)

// Stored is answers made earlier, with any grades that they have.
// It keeps an index in memory and the answers on disk, until it is closed.
type Stored struct {
	task          string // "" when no source names one
	lengthPenalty *float64
	simulated     bool
	look          int // the highest that a source's run has taken
	served        evaluator.ServedModels
	rearranged    bool // whether evaluations differ from their lines in the files
	ungraded      bool // whether their grades are left out
	prompts       []Prompt
	targets       []*llm.Model
	entrants      []Entrant
	about         []*storedEntrant // by entrant
	runs          []Source         // those that entrants name
	judges        []evaluator.Judge
	repeats       int // the most that any example has
	examples      []*dataset.Example

	judgeNumbers map[string]int
	byID         map[string]*dataset.Example
	index        map[string][][]entry // by example id, then entrant, then repeat

	reader    dataset.Reader
	data      func() (map[string]*dataset.Example, error)
	files     []*os.File // of evaluations: a run's own, or a temporary one for a file in another form
	temporary []string
}

// entry locates one evaluation, as a line of JSON without its end.
type entry struct {
	offset     int64
	size, file int32
	repeat     int32
	textBytes  int32 // -1 for a missing answer
	textSum    uint32
	lost       bool     // the answer is missing through no fault of its prompt
	askedOf    judgeSet // the judges that have a grade, even a missing one
	gradedBy   judgeSet
	// more locates other records of the same answer, with the grades of other judges.
	more []entry
}

// judgeSet holds the numbers of stored judges.
type judgeSet uint32

const mostStoredJudges = 32

func (s judgeSet) has(judge int) bool { return s>>judge&1 == 1 }

// ReadStored indexes the answers at each path: a run's folder, the reference harness's
// *_allresults.json, or JSON Lines or CSV with a prompt_id and a completion.
// It calls data, which may be nil, at most once, and only for answers that do not come with their whole example or that
// disagree on its conversation.
//
// When sources use the same names for different answers, prompts or models, each entrant gets an [Entrant.Run].
func ReadStored(data func() ([]*dataset.Example, error), paths ...string) (*Stored, error) {
	return ReadStoredWith(dataset.Reader{}, data, paths...)
}

// ReadStoredWith is [ReadStored] with a Reader for the records that hold their own conversation, such as logs that end
// with the assistant's turn. Its shared rubric is added to every example: see [Stored.LostGrades].
func ReadStoredWith(reader dataset.Reader, data func() ([]*dataset.Example, error), paths ...string) (*Stored, error) {
	s := &Stored{
		judgeNumbers: map[string]int{}, byID: map[string]*dataset.Example{}, index: map[string][][]entry{},
		data: indexOnce(data), reader: reader,
	}
	names := run.Names(paths)
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, errors.Join(fault.Misusef("%s is named twice", input.Name(paths[i])), s.Close())
		}
		if err := s.read(paths[i], name); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	s.joinGrades()
	if err := s.nameEntrants(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.examples = slices.DeleteFunc(s.examples, func(e *dataset.Example) bool { return s.index[e.ID] == nil })
	for _, entrants := range s.index {
		for _, repeats := range entrants {
			slices.SortFunc(repeats, func(a, b entry) int { return cmp.Compare(a.repeat, b.repeat) })
			s.repeats = max(s.repeats, len(repeats))
		}
	}
	if err := s.addRubric(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// addRubric leaves out all stored grades if an example gains a criterion, since their scores would not count it.
func (s *Stored) addRubric() error {
	if len(s.reader.Rubric) == 0 {
		return nil
	}
	added, err := s.reader.Rubric.AddTo(s.examples)
	if err != nil {
		return err
	}
	gained := false
	for i, example := range s.examples {
		gained = gained || len(added[i].Rubric) > len(example.Rubric)
		*example = *added[i]
	}
	if !gained || len(s.judges) == 0 {
		return nil
	}
	s.ungraded, s.rearranged, s.judges = true, true, nil
	s.served = slices.DeleteFunc(s.served, func(m evaluator.ServedModel) bool { return m.Role == llm.Judge })
	clear(s.judgeNumbers)
	for _, about := range s.about {
		clear(about.stated)
	}
	for _, entrants := range s.index {
		for _, repeats := range entrants {
			for i := range repeats {
				repeats[i].askedOf, repeats[i].gradedBy, repeats[i].more = 0, 0, nil
			}
		}
	}
	return nil
}

// LostGrades reports whether the answers' grades were left out, as a shared rubric added to their criteria.
func (s *Stored) LostGrades() bool { return s.ungraded }

func indexOnce(data func() ([]*dataset.Example, error)) func() (map[string]*dataset.Example, error) {
	return sync.OnceValues(func() (map[string]*dataset.Example, error) {
		if data == nil {
			return nil, nil
		}
		examples, err := data()
		byID := make(map[string]*dataset.Example, len(examples))
		for _, example := range examples {
			byID[example.ID] = example
		}
		return byID, err
	})
}

func (s *Stored) read(path, name string) error {
	if path == "-" {
		name = "stdin"
	}
	from := &source{Name: name, entrants: map[Entrant]int{}, met: map[string]bool{}}
	read := s.readFile
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		read = s.readRun
	}
	if err := read(from, path); err != nil {
		return err
	}
	if len(from.entrants) == 0 {
		return fault.Misusef("%s holds no answers", input.Name(path))
	}
	return nil
}

// outdated reports whether the stored grades under a judge's name are not all by the model that now answers to it
// in r, which may be nil. So may s.
func (s *Stored) outdated(judge evaluator.Judge, r *run.Run) bool {
	if s == nil {
		return false
	}
	var now []string
	if r != nil && judge.Model != nil {
		now = r.Client().Traits(judge.Model).Served
	}
	return slices.ContainsFunc(s.served, func(m evaluator.ServedModel) bool {
		return m.Role == llm.Judge && m.Name == judge.Name() &&
			(len(m.Served) > 1 || len(now) > 0 && now[0] != m.Served[0])
	})
}

// Task names the task that the answers are to. It is "" for answers made elsewhere.
func (s *Stored) Task() string { return s.task }

// Close releases the files that hold the answers.
func (s *Stored) Close() error {
	var errs []error
	for _, file := range s.files {
		errs = append(errs, file.Close())
	}
	for _, name := range s.temporary {
		errs = append(errs, os.Remove(name))
	}
	return errors.Join(errs...)
}

// covers reports whether every entrant was asked about an example.
func (s *Stored) covers(example *dataset.Example) bool {
	entrants := s.index[example.ID]
	return len(entrants) == len(s.entrants) &&
		!slices.ContainsFunc(entrants, func(repeats []entry) bool { return len(repeats) == 0 })
}

// meanBytes returns the length of the mean answer to an example.
func (s *Stored) meanBytes(example *dataset.Example) int {
	var bytes, answers int
	for _, repeats := range s.index[example.ID] {
		for _, e := range repeats {
			if e.textBytes >= 0 {
				bytes, answers = bytes+int(e.textBytes), answers+1
			}
		}
	}
	return bytes / max(answers, 1)
}

// load puts the evaluations of an example in into, by entrant. It returns their lines, if those still hold.
// It is safe for concurrent use.
func (s *Stored) load(example *dataset.Example, into [][]evaluator.Evaluation) (lines []byte, err error) {
	entrants, size := s.index[example.ID], 0
	for _, at := range slices.Concat(entrants...) {
		size += int(at.size) + 1
	}
	lines = make([]byte, 0, size)
	for e, repeats := range entrants {
		into[e] = make([]evaluator.Evaluation, len(repeats))
		for i, at := range repeats {
			if lines, err = s.decode(at, lines, &into[e][i]); err != nil {
				return nil, err
			}
			if into[e][i].Run = s.entrants[e].Run; s.ungraded {
				into[e][i].Grades = nil
			}
		}
	}
	if s.rearranged {
		return nil, nil
	}
	return lines, nil
}

// answersOf returns a view of some entrants' answers without their grades, and without those that were lost.
// Each entrant has a Run in it. An entrant that is not stored leaves it with no example.
func (s *Stored) answersOf(entrants []Entrant) *Stored {
	view := &Stored{
		task: s.task, simulated: s.simulated, files: s.files, rearranged: true, ungraded: true,
		index: map[string][][]entry{},
	}
	for _, entrant := range entrants {
		e := slices.Index(s.entrants, entrant)
		if e < 0 {
			return view
		}
		from := s.about[e].source(entrant.Run)
		entrant.Run = from.Name
		view.entrants, view.about = append(view.entrants, entrant), append(view.about, s.about[e])
		view.noteEntrant(entrant, s.about[e], from)
	}
	for _, example := range s.examples {
		for _, entrant := range entrants {
			var repeats []entry
			for _, at := range s.entries(entrant, example.ID) {
				if at.askedOf, at.gradedBy, at.more = 0, 0, nil; !at.lost {
					repeats = append(repeats, at)
				}
			}
			view.index[example.ID] = append(view.index[example.ID], repeats)
			view.repeats = max(view.repeats, len(repeats))
		}
		if view.covers(example) {
			view.examples = append(view.examples, example)
		}
	}
	return view
}

// decode appends an evaluation's line to lines, whose bytes the evaluation then shares.
func (s *Stored) decode(at entry, lines []byte, into *evaluator.Evaluation) ([]byte, error) {
	from := len(lines)
	lines = slices.Grow(lines, int(at.size)+1)[:from+int(at.size)]
	_, err := s.files[at.file].ReadAt(lines[from:], at.offset)
	if err == nil {
		_, err = json.Parse(lines[from:], into, json.ZeroCopy)
	}
	if err != nil {
		return nil, fmt.Errorf("read a stored answer: %w", err)
	}
	for _, other := range at.more {
		var same evaluator.Evaluation
		if _, err := s.decode(other, nil, &same); err != nil {
			return nil, err
		}
		into.Grades = append(into.Grades, same.Grades...)
	}
	return append(lines, '\n'), nil
}

// Entrants returns those whose answers are stored.
func (s *Stored) Entrants() []Entrant { return slices.Clone(s.entrants) }

// Examples returns those that have a stored answer.
func (s *Stored) Examples() []*dataset.Example { return slices.Clone(s.examples) }

// Judges returns the names of the judges that have graded an entrant's answers.
func (s *Stored) Judges(entrant Entrant) []string {
	var graded judgeSet
	for _, example := range s.examples {
		for _, at := range s.entries(entrant, example.ID) {
			graded |= at.gradedBy
		}
	}
	var names []string
	for j, judge := range s.judges {
		if graded.has(j) {
			names = append(names, judge.Name())
		}
	}
	return names
}

// Each visits the evaluations of the given entrants, example by example, until visit returns an error.
func (s *Stored) Each(visit func(*dataset.Example, evaluator.Evaluation) error, entrants ...Entrant) error {
	for _, example := range s.examples {
		for _, entrant := range entrants {
			for _, at := range s.entries(entrant, example.ID) {
				var evaluation evaluator.Evaluation
				if _, err := s.decode(at, nil, &evaluation); err != nil {
					return err
				}
				if evaluation.Run = entrant.Run; s.ungraded {
					evaluation.Grades = nil
				}
				if err := visit(example, evaluation); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s *Stored) entries(entrant Entrant, exampleID string) []entry {
	return s.entriesOf(slices.Index(s.entrants, entrant), exampleID)
}

func (s *Stored) entriesOf(e int, exampleID string) []entry {
	if e >= 0 && e < len(s.index[exampleID]) {
		return s.index[exampleID][e]
	}
	return nil
}
