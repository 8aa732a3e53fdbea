package sim

import (
	_ "embed" // the courses and the behaviours
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"hone/dataset"
	"hone/forecast"
)

var (
	//go:embed forecast_behaviours.yaml
	forecastBehavioursYAML []byte
	//go:embed forecast_courses.yaml
	coursesYAML []byte
)

// course is a stretch of cancer care around a cutoff, which is its day 0.
type course struct {
	Theme         string
	Steps, Decoys []step
}

type step struct {
	day                 int
	kind                forecast.Type
	description, detail string
}

// UnmarshalYAML reads [day, type, description] with an optional detail.
func (s *step) UnmarshalYAML(node *yaml.Node) error {
	for i, into := range []any{&s.day, &s.kind, &s.description, &s.detail}[:len(node.Content)] {
		if err := node.Content[i].Decode(into); err != nil {
			return err
		}
	}
	return nil
}

var (
	courses = sync.OnceValue(func() (all []course) {
		mustDecode(coursesYAML, &all)
		return all
	})
	forecastCatalogue = sync.OnceValue(func() *catalogue {
		var c catalogue
		mustDecode(forecastBehavioursYAML, &c.behaviours)
		return &c
	})
	comorbidities = []string{
		"Hypertension", "Type 2 diabetes", "COPD", "Atrial fibrillation", "Osteoarthritis", "Hypothyroidism",
	}
)

// Cases returns n cases of lung and rectal cancer, one for each patient, varied from a few
// model-written, fictional courses. The first of them are the same for any n.
func (w *World) Cases(n int) []forecast.Case {
	const omitted = 0.12 // the share of usual steps that one patient does not get
	rng := w.chance("cases").stream()
	cases := make([]forecast.Case, n)
	for i := range cases {
		c, cutoff := pick(rng, courses()), time.Date(2023, 1, 1+rng.IntN(700), 0, 0, 0, 0, time.UTC)
		on := func(day int) forecast.Date {
			date, _ := forecast.ParseDate(cutoff.AddDate(0, 0, day).Format(time.DateOnly))
			return date
		}
		events := []forecast.Event{
			{Date: on(-500 - rng.IntN(3000)), Type: forecast.Diagnosis, Description: pick(rng, comorbidities)},
		}
		for j, s := range c.Steps {
			event := forecast.Event{Date: on(s.day), Type: s.kind, Description: s.description}
			switch {
			case s.day <= 0 && s.detail != "":
				event.Updates = []forecast.Update{{Date: event.Date, Text: s.detail}}
			case s.day > 0 && j < len(c.Steps)-1 && rng.Float64() < omitted:
				continue
			case s.day > 0:
				event.Date = on(min(max(s.day+rng.IntN(7)-3, 1), forecast.DefaultWindowDays))
			}
			events = append(events, event)
		}
		cases[i] = forecast.Case{
			Patient: fmt.Sprintf("fictional-%05d", i+1), Cutoff: on(0), Born: on(-365 * (45 + rng.IntN(38))),
			Sex: pick(rng, []string{"female", "male"}), Tags: []string{"theme:" + c.Theme}, Events: events,
		}
	}
	return cases
}

// ForecastExamples returns [World.Cases] as examples.
func (w *World) ForecastExamples(n int) ([]*dataset.Example, error) {
	examples := make([]*dataset.Example, n)
	for i, c := range w.Cases(n) {
		var err error
		if examples[i], err = c.Example(); err != nil {
			return nil, err
		}
	}
	return examples, nil
}

// recogniseCourse finds a course by its note of day 0, as a target must.
// It returns one with no steps when there is none.
func recogniseCourse(text string) course {
	for _, c := range courses() {
		if slices.ContainsFunc(c.Steps, func(s step) bool {
			return s.day == 0 && s.kind == forecast.Note && strings.Contains(text, s.description)
		}) {
			return c
		}
	}
	return course{}
}
