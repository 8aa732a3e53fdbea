package strategies

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/segmentio/encoding/json"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/llm"
)

// header is what the index needs of an evaluation.
type header struct {
	ExampleID string          `json:"prompt_id"`
	Prompt    string          `json:"prompt_name"`
	Target    string          `json:"target"`
	Run       string          `json:"run"`
	Repeat    int             `json:"repeat"`
	Text      json.RawMessage `json:"completion"`
	evaluator.Failure
	Served string `json:"served"`
	Grades []struct {
		Served   string            `json:"served"`
		Judge    string            `json:"judge"`
		Grading  evaluator.Grading `json:"grading"`
		Missing  string            `json:"missing"`
		Verdicts []struct{}        `json:"verdicts"`
	} `json:"grades"`
}

// source is a source of answers, with what it says of the prompts and models that it names.
type source struct {
	Source
	isRun    bool
	runs     []Source // those that its own entrants name
	targets  []*llm.Model
	judges   []evaluator.Judge
	rows     []Row
	entrants map[Entrant]int // by the names that it gives them
	met      map[string]bool // the judges that were checked against those of other sources
}

// storedEntrant is what is known of an entrant's answers as a whole.
type storedEntrant struct {
	from     *source
	judges   judgeSet
	served   []string                      // the models that its answers name
	checksum uint32                        // of its answers, in any order
	stated   map[string]map[string]float64 // by judge; see Row.Stated
}

// source returns where the answers come from, given the run that their lines name, if any.
func (e *storedEntrant) source(run string) Source {
	if at := slices.IndexFunc(e.from.runs, func(s Source) bool { return s.Name == run }); at >= 0 {
		return e.from.runs[at]
	}
	if run != "" && run != e.from.Name {
		return Source{Name: run}
	}
	return e.from.Source
}

// add indexes the line of an evaluation, whose example must be known. One that is not numbered by its source may be
// any repeat.
func (s *Stored) add(from *source, line []byte, at entry, numbered bool) error {
	var h header
	if _, err := json.Parse(line, &h, json.DontCopyRawMessage); err != nil {
		return err
	}
	example := s.byID[h.ExampleID]
	if example == nil {
		return fmt.Errorf("answers the unknown example %q", h.ExampleID)
	}
	e := s.entrant(from, Entrant{h.Prompt, h.Target, h.Run})
	about := s.about[e]
	at.size, at.repeat, at.textBytes = int32(len(line)), int32(h.Repeat), int32(len(h.Text))
	at.textSum = crc32.Update(crc32.ChecksumIEEE([]byte(example.ID)), crc32.IEEETable, h.Text)
	if h.Missing != "" {
		at.textBytes, at.lost = -1, !h.PromptAtFault()
	}
	about.served = withOnce(about.served, h.Served)
	for _, grade := range h.Grades {
		s.served.Add(evaluator.Evaluation{Grades: []evaluator.Grade{{Judge: grade.Judge, Served: grade.Served}}})
		j, err := s.judge(from, grade.Judge, grade.Grading)
		if err != nil {
			return err
		}
		if n := len(grade.Verdicts); n > 0 && n != len(example.Rubric) {
			return fmt.Errorf("has %d verdicts, but the rubric of %q has %d criteria", n, example.ID,
				len(example.Rubric))
		}
		if at.askedOf |= 1 << j; grade.Missing == "" {
			at.gradedBy |= 1 << j
		}
	}

	entrants := s.index[example.ID]
	entrants = append(entrants, make([][]entry, max(e+1-len(entrants), 0))...)
	s.index[example.ID], about.checksum, about.judges = entrants, about.checksum+at.textSum, about.judges|at.askedOf

	same := slices.IndexFunc(entrants[e], func(other entry) bool {
		return other.sameAnswer(at) && (!numbered || other.repeat == at.repeat)
	})
	switch {
	case same >= 0:
		entrants[e][same].join(at)
		s.rearranged = true
	case slices.ContainsFunc(entrants[e], func(other entry) bool { return other.repeat == at.repeat }):
		return fmt.Errorf("is a second answer to %q with the same prompt name, target and repeat", example.ID)
	case len(entrants[e]) == MaxRepeats:
		return fmt.Errorf("is past the limit of %d answers to %q by one prompt and target", MaxRepeats, example.ID)
	default:
		entrants[e] = append(entrants[e], at)
	}
	return nil
}

// sameAnswer reports whether two entries hold one answer under different judges, which makes it no repeat.
func (e entry) sameAnswer(other entry) bool {
	return e.textSum == other.textSum && e.askedOf != 0 && other.askedOf != 0 && e.askedOf&other.askedOf == 0
}

func (e *entry) join(other entry) {
	e.askedOf, e.gradedBy, e.more = e.askedOf|other.askedOf, e.gradedBy|other.gradedBy, append(e.more, other)
}

// entrant returns the number of a source's entrant. No two sources share one until [Stored.joinGrades].
func (s *Stored) entrant(from *source, entrant Entrant) int {
	if e, known := from.entrants[entrant]; known {
		return e
	}
	about := &storedEntrant{from: from, stated: map[string]map[string]float64{}}
	for _, row := range from.rows {
		if row.Entrant == entrant {
			about.stated[row.Judge] = row.Stated
		}
	}
	from.entrants[entrant] = len(s.entrants)
	s.entrants, s.about = append(s.entrants, entrant), append(s.about, about)
	return len(s.entrants) - 1
}

// joinGrades makes one entrant of those that have the same names and the same answers, under different judges.
func (s *Stored) joinGrades() {
	for b := len(s.entrants) - 1; b > 0; b-- {
		for a := range b {
			first, second := s.about[a], s.about[b]
			if s.entrants[a].inAnyRun() != s.entrants[b].inAnyRun() || first.judges == 0 || second.judges == 0 ||
				first.judges&second.judges != 0 || !s.moveEntries(b, a) {
				continue
			}
			first.judges, first.checksum = first.judges|second.judges, first.checksum+second.checksum
			first.served, s.rearranged = append(first.served, second.served...), true
			maps.Copy(first.stated, second.stated)
			s.entrants, s.about = slices.Delete(s.entrants, b, b+1), slices.Delete(s.about, b, b+1)
			break
		}
	}
}

// moveEntries gives an entrant the entries of a later one, and removes that one from the index.
// If the two have different answers to an example, it changes nothing and reports false.
func (s *Stored) moveEntries(from, to int) bool {
	joined := map[string][]entry{}
	for id := range s.index {
		entries := slices.Clone(s.entriesOf(to, id))
		if len(entries) == 0 {
			joined[id] = s.entriesOf(from, id)
			continue
		}
		for _, at := range s.entriesOf(from, id) {
			same := slices.IndexFunc(entries, at.sameAnswer)
			if same < 0 {
				return false
			}
			entries[same].join(at)
		}
		joined[id] = entries
	}
	for id, entrants := range s.index {
		if from < len(entrants) {
			entrants[to] = joined[id]
			s.index[id] = slices.Delete(entrants, from, from+1)
		}
	}
	return true
}

// nameEntrants lists the prompts and targets. If one name has several meanings, it tells all entrants apart by run.
func (s *Stored) nameEntrants() error {
	apart := false
	for e, entrant := range s.entrants {
		sameNames := func(other Entrant) bool { return other.inAnyRun() == entrant.inAnyRun() }
		apart = !s.describe(entrant, s.about[e]) || slices.ContainsFunc(s.entrants[:e], sameNames) || apart
	}
	sources := map[*source]bool{}
	for _, about := range s.about {
		sources[about.from] = true
	}
	for e, entrant := range s.entrants {
		about := s.about[e]
		from := about.source(entrant.Run)
		switch {
		case about.from.isRun && len(sources) == 1: // it has named them itself
		case apart || about.from.isRun && len(about.from.runs) > 0:
			entrant.Run = from.Name
		default:
			entrant.Run = ""
		}
		if slices.Contains(s.entrants[:e], entrant) {
			return fault.Misusef("the answers of %s by %q under the prompt %q are given twice", from.Name,
				entrant.Target, entrant.Prompt)
		}
		s.rearranged, s.entrants[e] = s.rearranged || entrant != s.entrants[e], entrant
		s.noteEntrant(entrant, about, from)
	}
	return nil
}

// describe lists an entrant's prompt and target, and reports whether their names mean what they did before.
func (s *Stored) describe(entrant Entrant, about *storedEntrant) bool {
	prompt := Prompt{Name: entrant.Prompt, Text: textOf(about.source(entrant.Run).Prompts, entrant.Prompt)}
	at := slices.IndexFunc(s.prompts, func(p Prompt) bool { return p.Name == prompt.Name })
	samePrompt := at < 0 || s.prompts[at].Text == prompt.Text || s.prompts[at].Text == "" || prompt.Text == ""
	if at < 0 {
		s.prompts = append(s.prompts, prompt)
	} else if !samePrompt {
		s.prompts[at].Text = ""
	}
	name := func(m *llm.Model) string { return m.Name }
	own, _ := register(nil, about.from.targets, &llm.Model{Name: entrant.Target}, name, llm.Same)
	var sameTarget bool
	if s.targets, sameTarget = register(s.targets, nil, own[0], name, llm.Same); !sameTarget {
		s.targets = append(s.targets, own[0])
	}
	return samePrompt && sameTarget
}

// noteEntrant records the run and the models behind an entrant that has its final name.
func (s *Stored) noteEntrant(entrant Entrant, about *storedEntrant, from Source) {
	if entrant.Run != "" && !slices.ContainsFunc(s.runs, func(other Source) bool { return other.Name == from.Name }) {
		s.runs = append(s.runs, from)
	}
	for _, served := range about.served {
		s.served.Add(evaluator.Evaluation{Target: entrant.servedName(), Served: served})
	}
}

func (s *Stored) judge(from *source, name string, grading evaluator.Grading) (int, error) {
	if from.met[name] {
		return s.judgeNumbers[name], nil
	}
	described := slices.Clone(from.judges)
	for i := range described {
		described[i].Grading = cmp.Or(grading, evaluator.ByCriterion)
	}
	var same bool
	s.judges, same = register(s.judges, described, evaluator.Judge{Model: &llm.Model{Name: name}, Grading: grading},
		evaluator.Judge.Name, func(a, b evaluator.Judge) bool { return definition(a) == definition(b) })
	switch {
	case !same:
		return 0, fmt.Errorf("was graded by %q with other settings than an earlier source was", name)
	case len(s.judges) > mostStoredJudges:
		return 0, fmt.Errorf("is past the limit of %d judges", mostStoredJudges)
	}
	from.met[name] = true
	s.judgeNumbers[name] = slices.IndexFunc(s.judges, func(j evaluator.Judge) bool { return j.Name() == name })
	return s.judgeNumbers[name], nil
}

// register adds an item to the list, as its source describes it or else bare.
// If the list has one of that name, it reports whether the two are the same.
func register[T any](list, described []T, item T, name func(T) string, same func(a, b T) bool) ([]T, bool) {
	named := func(other T) bool { return name(other) == name(item) }
	if at := slices.IndexFunc(described, named); at >= 0 {
		item = described[at]
	}
	if at := slices.IndexFunc(list, named); at >= 0 {
		return list, same(list[at], item)
	}
	return append(list, item), true
}

// addExample keeps the first example with an id. It reports whether a later one asks and grades the same.
func (s *Stored) addExample(example *dataset.Example) (same bool) {
	earlier := s.byID[example.ID]
	if earlier == nil {
		s.byID[example.ID], s.examples = example, append(s.examples, example)
		return true
	}
	return sameExample(earlier, example)
}

func sameExample(a, b *dataset.Example) bool {
	// The reference harness stores its system prompt with the conversation.
	turns := func(e *dataset.Example) []llm.Message {
		return slices.DeleteFunc(slices.Clone(e.Conversation), func(m llm.Message) bool { return m.Role == llm.System })
	}
	sameTurn := func(a, b llm.Message) bool { return a.Role == b.Role && a.Text == b.Text }
	return slices.EqualFunc(turns(a), turns(b), sameTurn) && sameRubric(a, b)
}

func sameRubric(a, b *dataset.Example) bool {
	return slices.EqualFunc(a.Rubric, b.Rubric, func(a, b dataset.Criterion) bool {
		return a.Text == b.Text && a.Points == b.Points
	})
}
