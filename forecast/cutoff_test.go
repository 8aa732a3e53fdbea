package forecast

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// assertSealed checks that the target sees every SEEN marker of the data, which shows that the check can see,
// and no LEAK.
func assertSealed(t *testing.T, data, shown string) {
	t.Helper()
	for line := range strings.Lines(shown) {
		if strings.Contains(line, "LEAK") || strings.Contains(line, "2024-03-11") || strings.Contains(line, "2024-04") {
			t.Errorf("the target saw %s", line)
		}
	}
	for _, word := range words(data) {
		if marker := strings.ToUpper(word); strings.HasPrefix(marker, "SEEN") && !strings.Contains(shown, marker) {
			t.Errorf("the target did not see %s", marker)
		}
	}
}

func TestNoEventOfAnyTypeCrossesTheCutoff(t *testing.T) {
	var events []string
	for i, kind := range eventTypes {
		for j, fields := range []string{
			`"date": "2024-03-10T23:59:59", "description": "SEEN#"`,
			`"date": "2024-03-11", "description": "LEAK the day after"`,
			`"date": "2025-01-01", "description": "LEAK beyond the window"`,
			`"date": "2024-03", "description": "LEAK in the cutoff's month"`,
			`"date": "2024", "description": "LEAK in the cutoff's year"`,
			`"date": "2024", "recorded": "2024-02-01", "description": "SEEN#"`,
			`"date": "2024-03-01", "recorded": "2024-03-11", "description": "LEAK written later"`,
			`"date": "2024-03-11", "recorded": "2024-03-01", "description": "LEAK booked earlier"`,
			`"date": "2024-03-01", "description": "SEEN#", "result": "LEAK", "text": "LEAK",
				"result_date": "2024-03-11"`,
			`"date": "2024-03-01", "description": "SEEN#", "result": "LEAK", "end_date": "2024-04-01"`,
			`"date": "2024-03-01", "description": "SEEN#", "outcome": "LEAK", "outcome_date": "2024-04-01"`,
			`"date": "2024-03-01", "description": "SEEN#", "outcome": "LEAK undated", "status": "LEAK",
				"details": {"response": "LEAK"}`,
			`"date": "2024-03-01", "description": "A", "outcome": "SEEN#", "outcome_date": "2024-03-10"`,
		} {
			events = append(events, fmt.Sprintf(`{"type": %q, %s}`, kind,
				strings.ReplaceAll(fields, "#", fmt.Sprint(i, "X", j, "X"))))
		}
	}
	data := `{"id": "LEAK", "patient": "LEAK", "tags": ["theme:LEAK"], "death_date": "2024-04-02", "summary": "LEAK",
		"cutoff": "2024-03-10", "events": [` + strings.Join(events, ",") + `]}`
	examples, _ := load(t, Selection{}, "cases.jsonl", data)
	shown := shownToTarget(t, examples[0])
	assertSealed(t, data, shown)
	if strings.Contains(shown, "ended") {
		t.Error("the target saw that an event will end")
	}
}

func TestTheRecordAndTheTruth(t *testing.T) {
	examples, _ := load(t, Selection{}, "cases.jsonl",
		`{"patient": 7, "cutoff": "2024-03-10", "birth_date": "1960-03-11", "sex": "female", "events": [
		{"date": "2024-04-10", "type": "lab", "description": "Day 31"},
		{"date": "2024-04-09", "type": "follow-up", "description": "Day 30"},
		{"date": "2024-03-19", "type": "treatment", "description": "radiotherapy"},
		{"date": "2024-03-18", "type": "treatment", "description": "Radiotherapy"},
		{"date": "2024-03-12", "type": "diagnosis", "description": "No action"},
		{"date": "2024-03-10", "type": "note", "text": "Two\nlines"},
		{
"date": "2024-03-01", "type": "lab", "description": "CEA", "result": 4.20, "unit": "ng/mL",
"result_date": "2024-03-04",
},
		{"date": "2023-11", "type": "treatment", "description": "FOLFOX", "end_date": "2024-02-20"},
		{"date": "2024-02-25", "type": "treatment", "description": "FOLFIRI", "result": "Progressed, at some time"}]}`)
	want := `Sex: female. Age: 63. Today is 2024-03-10.
2023-11 treatment: FOLFOX | 2024-02-20: ended
2024-02-25 treatment: FOLFIRI
2024-03-01 lab: CEA | 2024-03-04: 4.20 ng/mL
2024-03-10 note: Two lines
`
	e := examples[0]
	if diff := cmp.Diff(want, e.Conversation[0].Text); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"8 treatment: Radiotherapy", "30 follow-up: Day 30"}, truthOf(e)); diff != "" {
		t.Error(diff)
	}
	if c := e.Rubric[0]; e.ID != "7@2024-03-10" || e.Group != "7" || len(e.Rubric) != 2 || c.Points <= 0 ||
		!slices.Equal(c.Tags, []string{"axis:treatment"}) {
		t.Errorf("got %+v", e)
	}
}

func TestTimeZones(t *testing.T) {
	const shown, scored, neither = "shown", "scored", "neither"
	for _, c := range []struct {
		cutoff string
		events map[string]string
	}{
		{"2024-03-10", map[string]string{"2024-03-10T23:30:00-05:00": shown, "2024-03-11T00:30:00-05:00": scored}},
		{"2024-03-10", map[string]string{"2024-03-10T23:30:00+09:00": shown, "2024-03-11T00:30:00+09:00": scored}},
		// The second is written on the cutoff's day, but an hour after the third.
		{"2024-03-10", map[string]string{
			"2024-03-10T20:00:00-05:00": shown, "2024-03-10T22:00:00-05:00": neither, "2024-03-11T02:00:00Z": scored,
		}},
		{"2024-03-10T12:00:00-05:00", map[string]string{
			"2024-03-10T17:00:00Z": shown, "2024-03-11T01:00:00+09:00": shown, "2024-03-10T11:59": shown,
			"2024-03-10": neither, "2024-03-10T10:00:00-08:00": scored, "2024-03-10T12:01": scored,
		}},
		{"1969-12-31", map[string]string{
			"1969-12-31T23:00": shown, "1970-01-30T23:00": scored, "1970-01-31T01:00": neither,
		}},
	} {
		var events []Event
		for on := range c.events {
			events = append(events, event(on, Lab, "("+on+")"))
		}
		example, err := Case{Patient: "p", Cutoff: dated(c.cutoff), Events: events}.Example()
		if err != nil {
			t.Fatal(err)
		}
		for on, want := range c.events {
			isShown, isScored := strings.Contains(example.Conversation[0].Text,
				"("+on+")"), strings.Contains(fmt.Sprint(truthOf(example)), "("+on+")")
			if isShown != (want == shown) || isScored != (want == scored) {
				t.Errorf("with the cutoff %s, %s is shown: %v, scored: %v; want %s", c.cutoff, on, isShown, isScored,
					want)
			}
		}
	}
}

// Deleting all that is dated after the cutoff, as if it had not happened yet,
// must not change a byte of what the target sees.
func TestTheFutureHasNoEffectOnTheRecord(t *testing.T) {
	cutoff := time.Date(2024, 3, 10, 0, 0, 0, 0, time.UTC)
	on := func(day int) Date { return dated(cutoff.AddDate(0, 0, day).Format(time.DateOnly)) }
	rapid.Check(t, func(t *rapid.T) {
		whole := []Event{
			{Date: on(-9), Type: Note, Description: "first"}, {Date: on(9), Type: Lab, Description: "last"},
		}
		past := slices.Clone(whole)
		days, text := rapid.IntRange(-3, 3), rapid.SampledFrom([]string{"a", "b", "c"})
		for range rapid.IntRange(0, 12).Draw(t, "events") {
			happened, recorded, updated := days.Draw(t, "happened"), days.Draw(t, "recorded"), days.Draw(t, "updated")
			e := Event{
				Date: on(happened), Recorded: on(recorded),
				Type: rapid.SampledFrom([]Type{Note, Lab}).Draw(t, "type"), Description: text.Draw(t, "text"),
			}
			e.Updates = []Update{{on(updated), text.Draw(t, "update")}}
			if whole = append(whole, e); updated > 0 {
				e.Updates = nil
			}
			if happened <= 0 && recorded <= 0 {
				past = append(past, e)
			}
		}
		a, errA := Case{Patient: "p", Cutoff: on(0), Events: whole}.Example()
		b, errB := Case{Patient: "p", Cutoff: on(0), Events: past}.Example()
		if err := errors.Join(errA, errB); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(b.Conversation, a.Conversation); diff != "" {
			t.Fatal(diff)
		}
	})
}
