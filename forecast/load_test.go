package forecast

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/dataset"
	"hone/internal/fault"
)

const cleanCase = `{"patient": "p1", "cutoff": "2024-03-10", "window_days": 14, "events": [` +
	`{"date": "2024-03-01", "type": "diagnosis", "description": "Rectal cancer"}, ` +
	`{"date": "2024-03-12", "type": "follow-up", "description": "Visit"}]}`

func changed(oldAndNew ...string) string { return strings.NewReplacer(oldAndNew...).Replace(cleanCase) }

func TestCasesAsPeopleSaveThem(t *testing.T) {
	clean, _ := load(t, Selection{}, "cases.jsonl", cleanCase)
	for name, text := range map[string]string{
		"from Windows": "\ufeff" + cleanCase + "\r\n\r\n",
		"a list":       "[\n" + changed(", ", ",\n  ") + "\n]",
		"a wrapper":    `{"source": "x", "cases": [` + cleanCase + `]}`,
		"twice":        cleanCase + "\n" + cleanCase,
		"other names": changed("patient", "Patient ID", "window_days", "windowDays", "description", "Description",
			"follow-up", "Follow Up", "diagnosis", "Diagnoses"),
		"other values": changed("14", `"14"`, "2024-03-01", "2024/3/1", "2024-03-12", "2024-03-12 09:30:00"),
		"empty columns": changed(`"type"`,
			`"end_date": null, "result": "", "recorded": "NA", "code": "2024-1", "type"`),
	} {
		if got, _ := load(t, Selection{}, "cases.json", text); dataset.Hash(got) != dataset.Hash(clean) {
			t.Errorf("%s gives %s", name, toJSON(t, got))
		}
	}
}

func TestBadCasesAreRefusedWithTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		changed("2024-03-01", "03/01/2024"):   `line 1: events[0].date must be a date such as 2024-03-10`,
		changed("2024-03-01", "2024-02-30"):   `not "2024-02-30"`,
		changed(`"date": "2024-03-12", `, ""): "events[1] has no date",
		changed("follow-up", "party"):         `events[1] has the type "party"; the types are lab,`,
		changed(`"Visit"`, `" "`):             "events[1] has no description",
		changed(`"Visit"`, `"Visit", "resulted": "2024-05-01"`): "events[1].resulted holds a date under an unknown " +
			"name",
		changed(`"Visit"`, `"Visit", "date": "2024-03-02"`): "events[1].date is there twice",
		changed(`"patient": "p1", `, ""):                    "patient is missing",
		changed("2024-03-10", "2024-03"):                    "cutoff 2024-03 names no day",
		changed("14", "0"):                                  "window_days must be a whole number",
		changed("events", "evnets"):                         "events is missing",
		changed("14", "1"):                                  "cases with no action in the window: 1",
		changed("2024-03-01", "2024-03-11"):                 "cases with nothing known by the cutoff: 1",
		cleanCase + "\n" + changed("Visit",
			"Call"): `line 2: case "p1@2024-03-10" differs from the one with that id in`,
		cleanCase + "\n" + `{"prompt_id": "a", "rubrics": []}`:    "line 2: is neither a case nor a FHIR resource",
		`{"resourceType": "Bundle", "type": "searchset"}`:         "holds no patient's record",
		`{"resourceType": "Condition", "recordedDate": "1/2/24"}`: "Condition.recordedDate must be a date",
		"": "holds no patient's record",
	} {
		_, _, err := Load(t.Context(), filepath.Join(writeFiles(t, "cases.jsonl", text), "cases.jsonl"), Selection{})
		if !fault.IsMisuse(err) || !strings.Contains(err.Error(), want) ||
			!strings.Contains(err.Error(), "cases.jsonl") {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

// withoutCutoff is a record with a visit on the first of each month from January to June.
func withoutCutoff(patient string) string {
	events := []string{`{"date": "2024-02-10", "recorded": "2024-02-20", "type": "diagnosis",
		"description": "Cancer of the lung"}`}
	for month := 1; month <= 6; month++ {
		events = append(events, fmt.Sprintf(`{"date": "2024-%02d-01", "type": "follow-up",
			"description": "Visit %d"}`, month, month))
	}
	return fmt.Sprintf(`{"patient": %q, "events": [%s]}`+"\n", patient, strings.Join(events, ","))
}

func ids(examples []*dataset.Example) []string {
	var all []string
	for _, example := range examples {
		all = append(all, example.ID)
	}
	return all
}

func TestSelection(t *testing.T) {
	table := filepath.Join(writeFiles(t, "cutoffs.csv",
		"Patient;Cutoff\nPatient/a;2024-02-15\na;2024-04-15\na;2024-06-15\nnobody;2024-02-15\n"), "cutoffs.csv")
	for _, c := range []struct {
		selection Selection
		want      []string
		skipped   Skipped
	}{
		{Selection{Cutoff: "2024-03-15"}, []string{"a@2024-03-15", "b@2024-03-15"}, Skipped{}},
		{Selection{Cutoff: "2024-03-15", WindowDays: 5}, nil, Skipped{NoActions: 2}},
		{Selection{AtDiagnosis: "Lung cancer"}, []string{"a@2024-02-20", "b@2024-02-20"}, Skipped{}},
		{Selection{AtDiagnosis: "asthma"}, nil, Skipped{NoCutoff: 2}},
		{
			Selection{Cutoffs: table}, []string{"a@2024-02-15", "a@2024-04-15"},
			Skipped{NoCutoff: 1, NoActions: 1, NoRecord: 1},
		},
	} {
		examples, skipped := load(t, c.selection, "cases.jsonl", withoutCutoff("a")+withoutCutoff("b")+cleanCase)
		// A case's own cutoff and window always stand.
		if got := ids(examples); !slices.Equal(got, append(c.want, "p1@2024-03-10")) || skipped != c.skipped {
			t.Errorf("%+v gives %v and skips %+v", c.selection, got, skipped)
		}
	}
	if _, _, err := Load(t.Context(), "-", Selection{Cutoff: "2024-03-15", AtDiagnosis: "lung"}); !fault.IsMisuse(err) {
		t.Errorf("two ways to choose give %v", err)
	}
}

func TestADrawnCutoffHasActionsAndAWholeWindow(t *testing.T) {
	var records []string
	for i := range 60 {
		records = append(records, withoutCutoff(fmt.Sprint(i)))
	}
	examples, _ := load(t, Selection{}, "cases.jsonl", strings.Join(records, ""))
	var drawn []string
	for _, example := range examples {
		drawn = append(drawn, example.Case.(*sealedCase).Cutoff.String())
	}
	slices.Sort(drawn)
	// The other firsts are 31 days from the next visit.
	if diff := cmp.Diff([]string{"2024-02-01", "2024-02-20", "2024-04-01"}, slices.Compact(drawn)); diff != "" ||
		len(examples) != 60 {
		t.Errorf("%d cases: %s", len(examples), diff)
	}
	slices.Reverse(records)
	if again, _ := load(t, Selection{}, "cases.jsonl",
		strings.Join(records, "")); dataset.Hash(again) != dataset.Hash(examples) {
		t.Error("the order of the file changed the draw")
	}
}

func TestAPatientsCasesStayApartAndOnOneSideOfASplit(t *testing.T) {
	records, table := "", "patient,cutoff\n"
	for i := range 20 {
		// Records that read alike would be one cluster.
		visit := fmt.Sprintf("% x", sha256.Sum256([]byte{byte(i)}))
		records += strings.Replace(withoutCutoff(fmt.Sprint(i)), "Visit 1", visit, 1)
		table += fmt.Sprintf("%d,2024-02-15\n%d,2024-04-15\n", i, i)
	}
	examples, _ := load(t, Selection{Cutoffs: filepath.Join(writeFiles(t, "c.csv", table), "c.csv")}, "cases.jsonl",
		records)
	if early, late := shownToTarget(t, examples[0]), shownToTarget(t, examples[1]); strings.Contains(early,
		"Visit 3") || !strings.Contains(late, "Visit 3") {
		t.Error("only the later case may show what the earlier one asks for")
	}
	training, held := dataset.Split(examples, 15, 1)
	for _, example := range held {
		if slices.ContainsFunc(training, func(other *dataset.Example) bool { return other.Group == example.Group }) {
			t.Errorf("patient %s is on both sides", example.Group)
		}
	}
	if len(held) == 0 || len(training) == 0 {
		t.Errorf("split into %d and %d", len(training), len(held))
	}
}
