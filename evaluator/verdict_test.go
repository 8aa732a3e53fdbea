package evaluator

import "testing"

// The value is the verdict that each reply gives: "met", "not met", or none.
var replies = map[string]string{
	`{"explanation": "Yes.", "criteria_met": true}`:                      "met",
	"```json\n{\"criteria_met\": false}\n```":                            "not met",
	`Looking at [5] first. {"Criteria_Met": "True"} Hope that helps {!}`: "met",
	`The answer says {"criteria_met": true}. {"criteria_met": false}`:    "not met",
	`{"explanation": ["a", "b"], "criteria_met": "no"}`:                  "not met",
	`{"explanation": "criteria_met: true"}`:                              "",
	`{"criteria_met": null}`:                                             "",
	`{"criteria_met": "mostly"}`:                                         "",
	`{"explanation": "It was cut o`:                                      "",
	`true`:                                                               "",
}

func TestVerdictsAreReadOrMissingButNeverGuessed(t *testing.T) {
	for reply, want := range replies {
		got := ""
		if verdicts, err := readVerdict(reply); err == nil {
			got = map[bool]string{true: "met", false: "not met"}[verdicts[0].Met()]
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", reply, got, want)
		}
	}
}

func TestOnlyAProbabilityIsAConfidence(t *testing.T) {
	for written, ok := range map[string]bool{`0.25`: true, `"0.25"`: true, `85`: false, `"high"`: false, `null`: false} {
		verdicts, err := readVerdict(`{"criteria_met": false, "probability_met": ` + written + `}`)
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
		verdicts, err := readVerdicts(reply, n)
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
