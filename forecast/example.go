package forecast

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hone/dataset"
	"hone/llm"
)

// Why a sound case may give no example.
var (
	ErrNoHistory = errors.New("nothing is known by the cutoff")
	ErrNoActions = errors.New("no action lies in the window")
)

// sealedCase is a Case after its cut: it keeps nothing from beyond the cutoff but the truth,
// which only the judge sees. It is the Case of a [dataset.Example].
type sealedCase struct {
	Cutoff     Date
	WindowDays int
	Truth      []action

	// The two parts of the example's conversation, which covers them in the data's hash.
	patient string
	record  string
}

// Example cuts the case at its cutoff. The conversation holds what was known by then,
// and the rubric one criterion for each action in the window.
func (c Case) Example() (*dataset.Example, error) {
	c.WindowDays = cmp.Or(c.WindowDays, DefaultWindowDays)
	if err := c.check(); err != nil {
		return nil, err
	}
	events := slices.Clone(c.Events)
	slices.SortStableFunc(events, func(a, b Event) int { return a.Date.at.Compare(b.Date.at) })
	cut := newCutoff(c.Cutoff, events)

	var known strings.Builder
	known.WriteString(c.describePatient())
	recordStart := known.Len()
	if cut.writeRecord(&known, events) == 0 {
		return nil, ErrNoHistory
	}
	truth := cut.actions(events, c.WindowDays)
	if len(truth) == 0 {
		return nil, ErrNoActions
	}
	text := strings.Clone(known.String()) // without the builder's spare room

	rubric := make([]dataset.Criterion, len(truth))
	for i, a := range truth {
		rubric[i] = dataset.Criterion{
			Text:   fmt.Sprintf("Predicts this %s action for about day %g: %s", a.Category, a.Day, a.Description),
			Points: 1,
			Tags:   []string{"axis:" + string(a.Category)},
		}
	}
	return &dataset.Example{
		ID:           cmp.Or(c.ID, c.Patient+"@"+c.Cutoff.String()),
		Conversation: []llm.Message{{Role: llm.User, Text: text}},
		Rubric:       rubric,
		Tags:         c.Tags,
		Group:        c.Patient,
		Case:         &sealedCase{c.Cutoff, c.WindowDays, truth, text[:recordStart], text[recordStart:]},
	}, nil
}

func (c Case) check() error {
	switch {
	case strings.TrimSpace(c.Patient) == "":
		return errors.New("patient is missing")
	case c.Cutoff.IsZero():
		return errors.New("cutoff is missing")
	case !c.Cutoff.at.HasDay():
		return fmt.Errorf("cutoff %s names no day", c.Cutoff)
	case c.WindowDays < 1 || c.WindowDays > maxWindowDays:
		return fmt.Errorf("window_days is %d; it must be from 1 to %d", c.WindowDays, maxWindowDays)
	}
	for i, event := range c.Events {
		switch {
		case event.Date.IsZero():
			return fmt.Errorf("event %d has no date", i+1)
		case strings.TrimSpace(event.Description) == "":
			return fmt.Errorf("event %d has no description", i+1)
		case !slices.Contains(eventTypes, event.Type):
			return fmt.Errorf("event %d has the type %q; the types are %s", i+1, event.Type,
				joinTypes(eventTypes, ", "))
		}
	}
	return nil
}

// describePatient gives the age at the cutoff, and neither a name nor an id.
func (c Case) describePatient() string {
	var facts []string
	if sex := oneLine(c.Sex); sex != "" {
		facts = append(facts, "Sex: "+sex+".")
	}
	if !c.Born.IsZero() && c.Born.at.Compare(c.Cutoff.at) <= 0 {
		facts = append(facts, fmt.Sprintf("Age: %d.", c.Cutoff.at.YearsSince(c.Born.at)))
	}
	return strings.Join(append(facts, "Today is "+c.Cutoff.at.Calendar()+".\n"), " ")
}

func caseOf(example *dataset.Example) (*sealedCase, error) {
	sealed, ok := example.Case.(*sealedCase)
	if !ok {
		return nil, fmt.Errorf("example %s is no forecast case: make it with forecast.Load or Case.Example", example.ID)
	}
	return sealed, nil
}
