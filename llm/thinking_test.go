package llm

import (
	"testing"
	"testing/synctest"
)

func TestThinkingIsBilledButNotPartOfTheReply(t *testing.T) {
	for text, want := range map[string]string{
		"<think>hm</think>\n\nRest.":                                  "Rest.",
		"\n <think>a\nb</think><think></think>Yes":                    "Yes",
		"hm, so\n</think>\nRest.":                                     "Rest.",
		"Rest.\n<think>and yet":                                       "Rest.",
		"One.\n<think>hm</think>Two.":                                 "One.\nTwo.",
		"<think>hm</think>\n<answer>\nRest.\n</answer>":               "Rest.",
		"<unused94>thought\nFlu?<unused95>Rest.":                      "Rest.",
		"<|channel>thought\nFlu?<channel|>Rest.":                      "Rest.",
		"[THINK]Flu?[/THINK]Rest.":                                    "Rest.",
		"◁think▷Flu?◁/think▷Rest.":                                    "Rest.",
		"<seed:think>Flu?</seed:think>Rest.":                          "Rest.",
		"<reasoning>Flu?</reasoning>Rest.":                            "Rest.",
		"Here is my thought process: Flu? Here is my response: Rest.": "Rest.",
		"analysisMaybe flu.assistantfinalRest.":                       "Rest.",
		"analysis\nmaybe flu\nassistantfinal\nRest.":                  "Rest.",
		"assistantfinalRest.":                                         "Rest.",

		"<|START_THINKING|>Flu?<|END_THINKING|><|START_RESPONSE|>Rest.<|END_RESPONSE|>": "Rest.",

		"<|channel|>analysis<|message|>Flu?<|end|><|start|>assistant<|channel|>final<|message|>No<|return|>": "No",
	} {
		synctest.Test(t, func(t *testing.T) {
			s, c := always(saying(text), nil), newTestClient(t, newMemory(), Options{})
			got := mustCall(t, c, s.model(), asking("q"))
			if got.Message.Text != want || !got.Thought || spent(c) != s.bill {
				t.Errorf("%q: got %+v for %v, want %q for %v", text, got, spent(c), want, s.bill)
			}
		})
	}
}

func TestAnHonestAnswerIsKeptWhole(t *testing.T) {
	for _, text := range []string{
		" Untouched \n",
		"Reason in <think></think> tags.",
		"analysis of your results shows a low count. The final word is your doctor's.",
		"Analysis: mild anaemia.\nFinal advice: rest.",
		"analysis",
		"thought records can help.",
		"The log says analysisOK, then assistantfinal.",
		"Rest.\n<reasoning>It is a cold.</reasoning>",
		"<answer>Rest.</answer>",
		"<thinking>As the prompt asks.</thinking>Rest.",
	} {
		if got, found := splitThinking(text, "Start with <thinking> tags."); got != text || found != noThinking {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestReasoningThatWasCutOffIsNoAnswer(t *testing.T) {
	for _, test := range []struct{ earlier, cut string }{
		{"Rest.", "<unused94>thought\nFirst, the"},
		{"Rest.", "analysisWe need to"},
		{"Rest.", "<|channel|>analysis<|message|>We need"},
		{"Flu?</think>Rest.", "Okay, the user has"},
		{"analysis flu? assistantfinal Rest.", "analysis maybe it is"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := &server{answer: func(n int, _ Request) (Reply, error) {
				if n == 1 {
					return saying(test.earlier), nil
				}
				return Reply{Message: Message{Text: test.cut}, Finish: CutOff, Usage: testUsage}, nil
			}}
			c := newTestClient(t, newMemory(), Options{})
			mustProbe(t, c, Target, s.model())
			if reply, err := c.Call(t.Context(), s.model(), asking("second")); CauseOf(err) != CauseThinking {
				t.Errorf("%q: got %+v, %v", test.cut, reply, err)
			}
		})
	}
}
