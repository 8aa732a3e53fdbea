package strategies

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"

	"hone/dataset"
	"hone/dataset/chat"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/input"
	"hone/llm"
)

// The names of what a file of answers leaves unnamed. Its target is named after the file.
const (
	unnamedPrompt = "unknown"
	unnamedJudge  = "original"
)

func (s *Stored) readRecord(from *source, r input.Record, defaultTarget string) (evaluator.Evaluation, error) {
	var e evaluator.Evaluation
	example, logged, err := s.exampleOf(r)
	if err != nil {
		return e, err
	}
	if grades := r.Get("grades"); grades.IsList() && !grades.IsText() { // hone's own form
		if err := json.Unmarshal(r.Raw(), &e); err != nil {
			return e, r.Errorf("is not an evaluation: %w", err)
		}
		seed, err := strconv.ParseUint(r.Get("seed").String(), 10, 64)
		if err == nil && e.Run != "" &&
			!slices.ContainsFunc(from.runs, func(s Source) bool { return s.Name == e.Run }) {
			from.runs = append(from.runs, Source{Name: e.Run, Seed: &seed})
		}
	} else if e, err = foreignEvaluation(r, example, logged); err != nil {
		return e, err
	}
	e.ExampleID = example.ID
	e.Prompt = cmp.Or(r.Get("prompt_name", "strategy").String(), unnamedPrompt)
	e.Target = cmp.Or(r.Get("target", "model").String(), defaultTarget)
	e.Repeat = len(s.entriesOf(s.entrant(from, EntrantOf(e.Answer)), example.ID))
	if repeat := r.Get("repeat"); !repeat.Blank() {
		number, err := repeat.Number()
		if e.Repeat = int(number); err != nil || float64(int32(e.Repeat)) != number || number < 0 {
			return e, repeat.Errorf("must be a whole number from 0")
		}
	}
	return e, nil
}

// exampleOf returns the example that a record carries, or else the one in the data that it names.
// logged is the answer at the end of the record's own conversation, if there is one.
func (s *Stored) exampleOf(r input.Record) (example *dataset.Example, logged string, err error) {
	reader := s.reader
	if path := reader.Fields.Prompt; path == "" || !r.At(path).Present() {
		reader.Fields = dataset.Fields{} // they describe the data
	}
	if reader.Fields.Prompt == "" && !r.Get(promptNames...).Present() {
		example, err = s.namedExample(r)
		return example, "", err
	}
	if !rubricOf(r).Present() && r.Get(idNames...).Present() && r.Has(completionNames...) {
		// Without a shared rubric, the conversation alone could not be graded.
		if example, err = s.namedExample(r); err == nil || len(reader.Rubric) == 0 {
			return example, "", err
		}
	}
	parse := dataset.Reader{Fields: reader.Fields}.Parse // the shared rubric comes once the grades are read
	if rubricOf(r).Present() && reader.Fields.Prompt == "" && len(reader.Rubric)+len(reader.Placeholders) == 0 {
		parse = dataset.Parse
	}
	if example, err = parse(r.Raw()); err != nil {
		return nil, "", r.Errorf("%w", err)
	}
	logged, example.Answer = example.Answer, ""
	if !s.addExample(example) && !s.unwrap(example) {
		return nil, "", fault.WithHint(
			r.Errorf("has the prompt_id %q, as an earlier answer to another conversation or rubric does", example.ID),
			"if one run wrapped its prompt around the user's turn, name the examples themselves with --data")
	}
	return s.byID[example.ID], logged, nil
}

func (s *Stored) namedExample(r input.Record) (*dataset.Example, error) {
	field := r.Get(idNames...)
	id, err := field.ID()
	if err != nil {
		return nil, err
	}
	if example := s.byID[id]; example != nil {
		return example, nil
	}
	data, err := s.data()
	if err != nil {
		return nil, err
	}
	if data[id] == nil {
		return nil, fault.WithHint(field.Errorf("is %.80q, which is not in the data", id),
			"name the examples that were answered with --data")
	}
	s.addExample(data[id])
	return data[id], nil
}

// unwrap settles two accounts of one example by the data, for a harness that stores its prompt around the user's turn.
// It reports whether both hold the data's example, which then stands for them, so that no judge sees that prompt.
func (s *Stored) unwrap(example *dataset.Example) bool {
	data, _ := s.data() // without it, the accounts simply differ
	plain, earlier := data[example.ID], s.byID[example.ID]
	wraps := func(e *dataset.Example) bool {
		return sameRubric(e, plain) && !slices.ContainsFunc(plain.Conversation, func(turn llm.Message) bool {
			return turn.Role != llm.System && !slices.ContainsFunc(e.Conversation, func(m llm.Message) bool {
				return strings.Contains(m.Text, strings.TrimSpace(turn.Text))
			})
		})
	}
	if plain == nil || !wraps(example) || !wraps(earlier) {
		return false
	}
	*earlier = *plain
	return true
}

func rubricOf(r input.Record) input.Record { return r.Get("rubrics", "rubric_items") }

func foreignEvaluation(r input.Record, example *dataset.Example, logged string) (e evaluator.Evaluation, err error) {
	if e.Text = logged; logged == "" {
		if e.Text, err = completion(r); err != nil {
			return e, err
		}
	}
	switch strings.ToLower(r.Get("finish", "finish_reason").String()) {
	case string(llm.CutOff), "length", "max_tokens":
		e.Finish = llm.CutOff
	case string(llm.Refused), "refusal", "content_filter":
		e.Finish = llm.Refused
	}
	if tokens, err := r.Get("usage").Get("total_tokens").Number(); err == nil {
		e.Cost.Tokens = int64(tokens)
	}
	if weight, err := r.Get("sampling_weight").Number(); err == nil && weight > 0 {
		e.Weight = weight
	}
	e.Grades, err = foreignGrade(r, example)
	if strings.TrimSpace(e.Text) == "" && e.Finish != llm.Refused && e.Grades == nil {
		e.Missing = "the file has no completion"
	}
	return e, err
}

// completion reads text, or a list of messages that ends with the answer.
func completion(r input.Record) (string, error) {
	for _, name := range completionNames {
		field := r.Get(name)
		if !field.Present() {
			continue
		}
		// Text that spells JSON is an answer like any other, unless it spells messages.
		if items, _ := field.List(); len(items) == 0 || !items[0].Get("role").Present() {
			return field.Text()
		}
		messages, err := chat.Messages(field)
		if err != nil {
			return "", err
		}
		if last := messages[len(messages)-1]; last.Role == llm.Assistant {
			return last.Text, nil
		}
		return "", field.Errorf("does not end with the assistant's message")
	}
	for name := range r.Fields() {
		if slices.Contains(completionNames, strings.ToLower(strings.TrimSpace(name))) {
			return "", nil
		}
	}
	return "", r.Get(completionNames...).Errorf("is missing")
}

// foreignGrade reads the criteria_met of each criterion, if the record has any.
func foreignGrade(r input.Record, example *dataset.Example) ([]evaluator.Grade, error) {
	items, err := rubricOf(r).List()
	decided := func(item input.Record) bool { return !item.Get("criteria_met").Blank() }
	if err != nil || !slices.ContainsFunc(items, decided) {
		return nil, err
	}
	if !slices.EqualFunc(items, example.Rubric, func(item input.Record, c dataset.Criterion) bool {
		return item.Get("criterion", "text", "description").String() == strings.TrimSpace(c.Text)
	}) {
		return nil, rubricOf(r).Errorf("does not list the criteria of the example %q, in their order", example.ID)
	}
	grade := evaluator.Grade{Judge: cmp.Or(r.Get("judge", "grader").String(), unnamedJudge)}
	for _, item := range items {
		field := item.Get("criteria_met")
		verdict := evaluator.Verdict{Explanation: item.Get("explanation").String(), Missing: field.Blank()}
		if verdict.Missing {
			grade.Missing = "the file lacks a verdict"
		} else if met, err := field.Bool(); err != nil {
			return nil, err
		} else if met {
			verdict.Credit = 1
		}
		grade.Verdicts = append(grade.Verdicts, verdict)
	}
	grade.Score, _ = evaluator.Score(example.Rubric, grade.Verdicts)
	return []evaluator.Grade{grade}, nil
}
