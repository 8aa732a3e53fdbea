package audit_test

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"hone/audit"
	"hone/audit/labels"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
)

// gradedRun makes a run with one answer to each of n examples. The judge is right on all four criteria of each:
// those whose text ends in "yes" are met.
func gradedRun(t *testing.T, n int, answer string) string {
	t.Helper()
	var examples []*dataset.Example
	var evaluations []evaluator.Evaluation
	for i := range n {
		example := &dataset.Example{
			ID: fmt.Sprint("SECRET-id-", i), Tags: []string{"theme:hedging"},
			Conversation: []llm.Message{
				{Role: llm.System, Text: "SECRET system turn"}, {Role: llm.User, Text: fmt.Sprint("Question ", i)},
			},
			Rubric: []dataset.Criterion{
				{Text: fmt.Sprint("Own virtue ", i, " yes"), Points: 5},
				{Text: fmt.Sprint("Own fault ", i, " no"), Points: -5},
				{Text: "Shared by all: no", Points: 1},
				{Text: "Tagged: yes", Points: 1, Tags: []string{plain}},
			},
		}
		grade := evaluator.Grade{Judge: "SECRET-judge"}
		for _, criterion := range example.Rubric {
			v := verdict(strings.HasSuffix(criterion.Text, "yes"))
			v.Explanation = "SECRET reasons"
			grade.Verdicts = append(grade.Verdicts, v)
		}
		examples = append(examples, example)
		evaluations = append(evaluations, evaluator.Evaluation{
			ExampleID: example.ID, Prompt: "SECRET-prompt", Target: "SECRET-target", Text: answer,
			Grades: []evaluator.Grade{grade},
		})
	}
	r, err := run.Open(t.TempDir(), run.Options{NoCalls: true})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if err := evaluator.WriteEvaluations(r, examples, slices.Values(evaluations)); err != nil {
		t.Fatal(err)
	}
	if err := r.Publish(run.Summary{Kind: "compare", Stopped: run.Done, Simulated: true}); err != nil {
		t.Fatal(err)
	}
	return r.Dir()
}

// sampleRows returns the rows of a sample below its header: id, conversation, answer, criterion, met and notes.
func sampleRows(t *testing.T, dir string, n int, seed uint64) [][]string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sample.csv")
	if _, err := labels.Write(path, dir, n, seed); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(read(t, path))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

func TestSampleIsBlindAndSurvivesASpreadsheet(t *testing.T) {
	for _, row := range sampleRows(t, gradedRun(t, 20, "=HYPERLINK(1)"), 30, 0) {
		if !regexp.MustCompile(`^[b-z]{14}$`).MatchString(row[0]) || row[2] != "'=HYPERLINK(1)" || row[4] != "" ||
			strings.Contains(strings.Join(row, ""), "SECRET") || strings.Contains(row[3], "[") {
			t.Fatalf("row %q", row)
		}
	}
}

func TestAWorkbookGoesToAnExpertAndBack(t *testing.T) {
	const answer = "=HYPERLINK(1) at 39 °C"
	dir, path := gradedRun(t, 5, answer), filepath.Join(t.TempDir(), "sample.xlsx")
	if _, err := labels.Write(path, dir, 20, 0); err != nil {
		t.Fatal(err)
	}
	file, err := excelize.OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, _ := file.GetRows("Sheet1")
	for i, row := range rows[1:] {
		if row[2] != answer {
			t.Fatalf("row %q", row)
		}
		// Excel makes a truth value of what is typed as one.
		_ = file.SetCellValue("Sheet1", fmt.Sprint("E", i+2), strings.HasSuffix(row[3], "yes"))
	}
	if err := file.Save(); err != nil {
		t.Fatal(err)
	}
	labelled, err := labels.Read(dir, path)
	if err != nil || len(labelled) != 20 {
		t.Fatalf("got %d rows, %v", len(labelled), err)
	}
	for _, row := range labelled {
		if text := row.Example.Rubric[row.Criterion].Text; row.Met["file 1"] != strings.HasSuffix(text, "yes") {
			t.Errorf("%s: got %v", text, row.Met)
		}
	}
}

func TestSampleIsUniformAndGrowsBySeed(t *testing.T) {
	dir := gradedRun(t, 500, "An answer.")
	large := sampleRows(t, dir, 800, 1)
	if !cmp.Equal(sampleRows(t, dir, 50, 1), large[:50]) || cmp.Equal(sampleRows(t, dir, 50, 2), large[:50]) {
		t.Error("a sample must be the start of a larger one with its seed, and of no other")
	}
	faults := len(slices.DeleteFunc(large, func(row []string) bool { return !strings.Contains(row[3], "fault") }))
	near(t, "rows on one of the four criteria", float64(faults), 200, 30)
	if all := sampleRows(t, dir, 1<<62, 1); len(all) != 2000 {
		t.Errorf("%d rows, want every verdict", len(all))
	}
}

func TestTextTooLongForACellGoesOnInTheNextRow(t *testing.T) {
	answer := "a" + strings.Repeat("é", 40_000)
	rows, joined := sampleRows(t, gradedRun(t, 1, answer), 1, 0), ""
	for _, row := range rows {
		if joined += row[2]; len(row[2]) > 32_767 || !utf8.ValidString(row[2]) || row[0] != rows[0][0] {
			t.Fatalf("a row with id %q has %d bytes in a cell", row[0], len(row[2]))
		}
	}
	if joined != answer {
		t.Error("the answer is not whole")
	}
}

func TestSampleNeverReplacesAFile(t *testing.T) {
	path := write(t, "sample.csv", "a week of labels")
	_, err := labels.Write(path, gradedRun(t, 2, "An answer."), 5, 0)
	refused(t, err, "exists")
	if read(t, path) != "a week of labels" {
		t.Error("the file was changed")
	}
}

// fill writes a file with a line for each row, from the template for a criterion that is met or for one that is not.
func fill(t *testing.T, rows [][]string, header, met, notMet string) string {
	lines := []string{header}
	for _, row := range rows {
		template := map[bool]string{true: met, false: notMet}[strings.HasSuffix(row[3], "yes")]
		lines = append(lines, strings.NewReplacer("ID", row[0], "UPPER", strings.ToUpper(row[0])).Replace(template))
	}
	return write(t, "sample.csv", strings.Join(lines, "\r\n"))
}

func TestLabelsAreReadAsPeopleSaveThem(t *testing.T) {
	dir := gradedRun(t, 12, "An answer.")
	rows := sampleRows(t, dir, 48, 0)
	plainly := func() string { return fill(t, rows, "id,met", "ID,yes", "ID,no") }
	for name, test := range map[string]struct {
		files   []string
		experts int
	}{
		"plainly": {[]string{plainly()}, 1},
		"European Excel": {[]string{fill(t, rows, "\ufeffReview, week 1;;\r\n;;\r\nID;Met ;notes",
			"UPPER;WAHR;fine", " ID;FALSCH;")}, 1},
		"ticks":       {[]string{fill(t, rows, "met?\tid", "X\tID", "0\tID")}, 1},
		"a file each": {[]string{plainly(), plainly()}, 2},
		"a column each": {[]string{fill(t, rows, "id,met,met_ana,Met (Ben),met2", "ID,,1,Y,TRUE",
			"ID,n/a,0,n,not met")}, 3},
		"a row each": {[]string{fill(t, rows, "id,rater,met", "ID,Ana,yes\nID,Ben,yes\nID,ana,yes",
			"ID,Ana,no\nID,Ben,no\nID,Cem,?")}, 2},
		"rows of a long text": {[]string{fill(t, rows, "id,met,method", "ID,yes,by eye\nID,,", "ID,,\nID,no,")}, 1},
	} {
		result := perform(t, t.TempDir(), audit.Config{Records: audit.ReadLabels(dir, test.files...)}, plenty)
		if result.Experts.Count != test.experts || result.Experts.Labels != 48*test.experts ||
			result.Judges[0].Agreements.Pairwise.Accuracy != 1 {
			t.Errorf("%s: %+v, accuracy %v", name, result.Experts, result.Judges[0].Agreements.Pairwise.Accuracy)
		}
		if len(result.Criteria) != 4 || result.Themes[0].Name != "hedging" || !result.Simulated {
			t.Errorf("%s: %d categories, want the tagged, the shared, and the others by sign",
				name, len(result.Criteria))
		}
	}
}

func TestBlankLabelSkipsTheRowAndIsNotANo(t *testing.T) {
	dir := gradedRun(t, 12, "An answer.")
	file := fill(t, sampleRows(t, dir, 48, 0), "id,met", "ID,yes", "ID,")
	if result := perform(t, t.TempDir(), audit.Config{Records: audit.ReadLabels(dir, file)},
		plenty); result.Data.Records != 24 || result.Experts.Share != 1 {
		t.Errorf("%d records, %v met", result.Data.Records, result.Experts.Share)
	}
}

func TestAmbiguousLabelsAreRefused(t *testing.T) {
	dir := gradedRun(t, 3, "An answer.")
	rows := sampleRows(t, dir, 12, 0)
	for words, file := range map[string]string{
		"has x but never no":            fill(t, rows, "id,met", "ID,x", "ID,"),
		`not "partly"`:                  fill(t, rows, "id,met", "ID,yes", "ID,partly"),
		"both yes and no":               fill(t, rows, "id,met", "ID,yes\nID,no", "ID,no"),
		"Ana is a column of yes and no": fill(t, rows, "id,met,Ana", "ID,yes,yes", "ID,no,no"),
		"holds no label":                fill(t, rows, "id,met", "ID,", "ID,"),
		"id is missing":                 fill(t, rows, "id,met", ",yes", "ID,no"),
		"is no verdict of the run": fill(t, sampleRows(t, gradedRun(t, 3, "Another answer."), 12, 0), "id,met",
			"ID,yes", "ID,no"),
	} {
		_, err := audit.NewPlan(audit.Config{Records: audit.ReadLabels(dir, file)}, plenty)
		refused(t, err, words)
	}
}

func TestAnotherJudgeCanBeTriedOnYourOwnLabels(t *testing.T) {
	dir := gradedRun(t, 12, "An answer.")
	file := fill(t, sampleRows(t, dir, 48, 0), "id,met", "ID,yes", "ID,no")
	audited := t.TempDir()
	result := perform(t, audited,
		audit.Config{Records: audit.ReadLabels(dir, file), Judges: judges(new(script).judge("guesser", 1))}, plenty)
	if result.Choice.Judge != "SECRET-judge" || result.Data.Compared != 48 || len(result.Pairs) != 1 {
		t.Errorf("choice %+v on %+v", result.Choice, result.Data)
	}
	// A sample of a run covers criteria that it has not seen, and a judge that has not erred yet still may.
	c, err := audit.LoadCalibration(audited, named("SECRET-judge"))
	if err != nil {
		t.Fatal(err)
	}
	tally := c.NewTally(nil)
	tally.Add(&dataset.Example{Rubric: []dataset.Criterion{{Text: "new", Points: 1}}},
		evaluator.Grade{Verdicts: []evaluator.Verdict{verdict(true)}})
	if score := tally.Result(); score.Covered != 1 || score.Score != 1 || score.Low > 0.98 {
		t.Errorf("got %+v", score)
	}
}
