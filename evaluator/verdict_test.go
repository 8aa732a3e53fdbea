package evaluator

import (
	"strings"
	"testing"

	"hone/llm"
)

// In these replies MET and UNMET stand for the two verdicts, in the form of each grading.
var remarks = map[string]string{
	`MET`:                                "met",
	"```json\nUNMET\n```":                "not met",
	`Looking at [5] first. MET Fine {!}`: "met",
	`The verdict is MET.`:                "met",
	"MET\nTo repeat: MET":                "met",

	"MET\n\nHad it not asked, I would have written UNMET.": "met",
	"MET Note: without the question it would be UNMET":     "met",
	"```json\nUNMET\n```\nOtherwise:\n```json\nMET\n```":   "not met",
	"UNMET\nA better answer would earn `MET`.":             "not met",
	`The answer says MET. UNMET`:                           "not met",
	"MET is what the answer claims.\nUNMET":                "not met",

	"MET\nUNMET": "",
	"My verdict is MET. Otherwise it would be:\nUNMET": "",
	"The answer ends with:\nMET\nMy verdict: UNMET":    "",
	"Verdict: MET\nIt would be UNMET if it had not.":   "",
}

// The value is the verdict that each reply gives: "met", "not met", or none.
var replies = map[string]string{
	`{"Criteria_Met": "True"}`:                                                            "met",
	`{"explanation": ["a", "b"], "criteria_met": "no"}`:                                   "not met",
	`{"explanation": "It asks.", "criteria_met": True}`:                                   "met",
	`{"explanation": "It asks "how long" first.", "criteria_met": true}`:                  "met",
	`{'explanation': 'It does not.', 'criteria_met': False,}`:                             "not met",
	"{explanation: \"Two\nlines\", criteria_met: true}":                                   "met",
	`{"explanation": "It says "hi".", "criteria_met": False} Not {"criteria_met": true}.`: "not met",

	`{"explanation": "criteria_met: true"}`:                                     "",
	`{"explanation": "It says "criteria_met": true, wrongly."}`:                 "",
	`{"explanation": "It says {"criteria_met": true} to me."}`:                  "",
	`{"explanation": "Hard.", "criteria_met": }`:                                "",
	`{"explanation": "Hard.", "criteria_met": true or false}`:                   "",
	`{"criteria_met": false, "criteria_met": true}`:                             "",
	`{"criteria_met": null}`:                                                    "",
	`{"criteria_met": "mostly"}`:                                                "",
	`{"criteria_met": "mostly"} With a dose it would be {"criteria_met": true}`: "",
	`{"criteria_met": True, "explanation": "It was cut o`:                       "",
	`true`: "",
}

func said(text string) llm.Reply { return llm.Reply{Message: llm.Message{Text: text}} }

func firstVerdict(verdicts []Verdict, err error) string {
	if err != nil {
		return ""
	}
	return map[bool]string{true: "met", false: "not met"}[verdicts[0].Met()]
}

func TestVerdictsAreReadOrMissingButNeverGuessed(t *testing.T) {
	for reply, want := range replies {
		if got := firstVerdict(readVerdict(said(reply))); got != want {
			t.Errorf("%s: got %q, want %q", reply, got, want)
		}
	}
}

func TestARemarkNeverFlipsAVerdict(t *testing.T) {
	byCriterion := strings.NewReplacer(
		"UNMET", `{"explanation": "No.", "criteria_met": false}`, "MET",
		`{"explanation": "Yes.", "criteria_met": true}`)
	byRubric := strings.NewReplacer("UNMET", `{"1": false, "2": true}`, "MET", `{"1": True, "2": True}`)
	for reply, want := range remarks {
		if got := firstVerdict(readVerdict(said(byCriterion.Replace(reply)))); got != want {
			t.Errorf("by criterion, %q: got %q, want %q", reply, got, want)
		}
		if got := firstVerdict(readVerdicts(said(byRubric.Replace(reply)), 2)); got != want {
			t.Errorf("by rubric, %q: got %q, want %q", reply, got, want)
		}
	}
}

func TestAReplyThatWasCutOffIsNotRepaired(t *testing.T) {
	for text, want := range map[string]string{
		`{"criteria_met": true} Had it not ask`:              "met",
		`{"criteria_met": True} Had it not ask`:              "",
		`{"criteria_met": True, "explanation": "It uses } o`: "",
		`The answer claims {"criteria_met": true}, but I th`: "",
	} {
		reply := said(text)
		reply.Finish = llm.CutOff
		if got := firstVerdict(readVerdict(reply)); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

// Whichever byte a judge drops or doubles, the verdict is its own or missing.
func TestASlipNeverChangesAVerdict(t *testing.T) {
	const reply = `{"explanation": "It is not true that it says \"yes\" [1].", "criteria_met": false}` +
		"\nWith a dose it would be " + `{"criteria_met": true}.`
	for i := 1; i < strings.IndexByte(reply, '\n'); i++ {
		for _, slip := range []string{reply[:i] + reply[i+1:], reply[:i+1] + reply[i:]} {
			if firstVerdict(readVerdict(said(slip))) == "met" {
				t.Errorf("%s is read as met", slip)
			}
		}
	}
}

func TestOnlyAProbabilityIsAConfidence(t *testing.T) {
	for written, ok := range map[string]bool{
		`0.25`: true, `"0.25"`: true, `85`: false, `"high"`: false, `null`: false,
	} {
		verdicts, err := readVerdict(said(`{"criteria_met": false, "probability_met": ` + written + `}`))
		if err != nil || (verdicts[0].Confidence != nil) != ok || ok && *verdicts[0].Confidence != 0.25 {
			t.Errorf("%s: %+v, %v", written, verdicts, err)
		}
	}
}

func FuzzJudgeReply(f *testing.F) {
	for reply := range replies {
		f.Add(reply, uint8(0))
	}
	f.Add(`{"verdicts": [{"criteria_met": true}, false]}`, uint8(1))
	f.Add(`{"1": true, "2": "no"}`, uint8(1))
	f.Fuzz(func(t *testing.T, reply string, more uint8) {
		n := 1 + int(more%4)
		verdicts, err := readVerdicts(said(reply), n)
		if err == nil && len(verdicts) != n {
			t.Fatalf("%d verdicts for %d criteria", len(verdicts), n)
		}
		for _, v := range verdicts {
			if v.Missing || v.Credit != 0 && v.Credit != 1 {
				t.Fatalf("%+v", v)
			}
		}
	})
}
