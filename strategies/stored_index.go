package strategies

import (
	"cmp"
	"fmt"
	"hash/crc32"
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
	Repeat    int             `json:"repeat"`
	Text      json.RawMessage `json:"completion"`
	Missing   string          `json:"missing"`
	Served    string          `json:"served"`
	Grades    []struct {
		Served   string            `json:"served"`
		Judge    string            `json:"judge"`
		Grading  evaluator.Grading `json:"grading"`
		Missing  string            `json:"missing"`
		Verdicts []struct{}        `json:"verdicts"`
	} `json:"grades"`
}

// source is a source of answers, with what it says of the prompts and models that it names.
type source struct {
	name     string
	prompts  []Prompt
	targets  []*llm.Model
	judges   []evaluator.Judge
	entrants map[int]judgeSet // those that it has answers of, each with the judges that it has grades of
	met      map[string]bool  // the judges that were checked against those of other sources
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
	e, err := s.entrant(from, Entrant{h.Prompt, h.Target})
	if err != nil {
		return err
	}
	at.size, at.repeat, at.textBytes = int32(len(line)), int32(h.Repeat), int32(len(h.Text))
	at.textSum = crc32.Update(crc32.ChecksumIEEE([]byte(example.ID)), crc32.IEEETable, h.Text)
	if h.Missing != "" {
		at.textBytes = -1
	}
	s.noteServed(h)
	for _, grade := range h.Grades {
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
	s.index[example.ID], s.checksums[e] = entrants, s.checksums[e]+at.textSum
	from.entrants[e] |= at.askedOf

	// The same answer under another judge is no repeat.
	same := slices.IndexFunc(entrants[e], func(other entry) bool {
		return other.textSum == at.textSum && (!numbered || other.repeat == at.repeat) &&
			at.askedOf != 0 && other.askedOf != 0 && other.askedOf&at.askedOf == 0
	})
	for _, other := range s.sources {
		if judges, has := other.entrants[e]; has && same < 0 &&
			(len(entrants[e]) > 0 || at.askedOf == 0 || judges == 0 || judges&at.askedOf != 0) {
			return fault.WithHint(
				fmt.Errorf("has answers by %q under the prompt %q, as %s does", h.Target, h.Prompt, other.name),
				"grade them apart, or tell them apart with a prompt_name or a target field")
		}
	}
	switch {
	case same >= 0:
		first := &entrants[e][same]
		first.askedOf, first.gradedBy = first.askedOf|at.askedOf, first.gradedBy|at.gradedBy
		first.more, s.rearranged = append(first.more, at), true
	case slices.ContainsFunc(entrants[e], func(other entry) bool { return other.repeat == at.repeat }):
		return fmt.Errorf("is a second answer to %q with the same prompt name, target and repeat", example.ID)
	case len(entrants[e]) == MaxRepeats:
		return fmt.Errorf("is past the limit of %d answers to %q by one prompt and target", MaxRepeats, example.ID)
	default:
		entrants[e] = append(entrants[e], at)
	}
	return nil
}

func (s *Stored) noteServed(h header) {
	e := evaluator.Evaluation{Answer: evaluator.Answer{Target: h.Target, Served: h.Served}}
	for _, grade := range h.Grades {
		if grade.Served != "" {
			e.Grades = append(e.Grades, evaluator.Grade{Judge: grade.Judge, Served: grade.Served})
		}
	}
	s.served.Add(e)
}

func (s *Stored) entrant(from *source, entrant Entrant) (int, error) {
	if e, known := s.entrantNumbers[entrant]; known {
		return e, nil
	}
	var samePrompt, sameTarget bool
	s.prompts, samePrompt = register(s.prompts, from.prompts, Prompt{Name: entrant.Prompt},
		func(p Prompt) string { return p.Name }, func(a, b Prompt) bool {
			return a.Text == b.Text || a.Text == "" || b.Text == ""
		})
	s.targets, sameTarget = register(s.targets, from.targets, &llm.Model{Name: entrant.Target},
		func(m *llm.Model) string { return m.Name }, llm.Same)
	if !samePrompt || !sameTarget {
		return 0, fmt.Errorf("means another prompt or model by %q or %q than an earlier source does", entrant.Prompt,
			entrant.Target)
	}
	s.entrantNumbers[entrant] = len(s.entrants)
	s.entrants, s.checksums = append(s.entrants, entrant), append(s.checksums, 0)
	return len(s.entrants) - 1, nil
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
