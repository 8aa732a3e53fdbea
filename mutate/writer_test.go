package mutate_test

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"testing"

	"hone/budget"
	"hone/llm"
	"hone/mutate"
	"hone/run"
)

// fixed gives one reply, or one for each kind of request, and keeps the requests.
type fixed struct {
	llm.Reply
	bySchema map[string]string
	asked    string
}

func (f *fixed) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	f.asked += req.System + req.Messages[0].Text
	reply := f.Reply
	reply.Message.Text = cmp.Or(f.bySchema[req.Schema.Name], reply.Message.Text)
	return reply, nil
}

func writerSaying(t *testing.T, text string) (mutate.Writer, *fixed) {
	r, err := run.Open(t.TempDir(), run.Options{Budget: budget.Amount{Calls: 20}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	f := &fixed{Message: llm.Message{Text: text}, Finish: llm.Complete}
	model := &llm.Model{Name: "writer", Provider: f}
	return mutate.Writer{Client: r.Client(), Model: model, Filter: newFilter(), MaxWords: 50}, f
}

func TestAMessyListBecomesDirectives(t *testing.T) {
	w, _ := writerSaying(t, `Sure! Here is what I found.
1. **Context:** Ask what is missing before you advise
2. "Name the warning signs."
- Here are two more:
- The assistant failed to give a dose.
- You are a careful nurse.
* Tell Mrs Okafor to rest.
- advises too early => If the age is unknown, ask for it. Do not wait for it in an emergency.
- forgets Mrs Okafor => Say what to do next.
- If the person is in danger.
I hope this helps.`)
	got, err := w.Reflect(t.Context(), "", nil, []mutate.Case{{Failures: []mutate.Failure{{Text: criterion}}}})
	want := []mutate.Child{
		{Text: "Ask what is missing before you advise."}, {Text: "Name the warning signs."},
		{Rejected: mutate.Commentary}, {Rejected: mutate.Commentary}, {Rejected: mutate.Commentary},
		{Rejected: mutate.CaseSpecific},
		{Text: "If the age is unknown, ask for it. Do not wait for it in an emergency.", Failure: "advises too early"},
		{Text: "Say what to do next."}, {Rejected: "fragment"},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTheWriterIsToldTheCapAndCannotTouchPinnedText(t *testing.T) {
	for reply, want := range map[string]string{
		`{"prompt": "First this. [[1]] Then that."}`: "First this. Keep no record. Then that.",
		"Here:\n```\nAll new.\n```":                  "All new.\n\nKeep no record.",
	} {
		w, model := writerSaying(t, reply)
		w.Pinned = []string{"Keep no record."}
		got, err := w.Reword(t.Context(), "Be kind. Keep no record.")
		if err != nil || got != (mutate.Child{Text: want}) {
			t.Errorf("got %q, %v", got, err)
		}
		asked := model.asked
		if strings.Contains(asked, "no record") || !strings.Contains(asked, "at most 47 words. Length counts against") {
			t.Errorf("the writer was asked:\n%s", asked)
		}
	}
}

func TestARewriteNeitherAddsNorLosesAPlaceholder(t *testing.T) {
	const parent = "Speak for {{clinic}}."
	for text, passes := range map[string]bool{
		"Answer for {{ clinic }}.": true, "Answer for us.": false, "Answer for {{clinic}} with {gold}.": false,
	} {
		w, _ := writerSaying(t, `{"prompt": "`+text+`"}`)
		w.Filter = mutate.NewFilter(nil, []string{parent})
		if got, err := w.Reword(t.Context(), parent); err != nil || (got.Rejected == "") != passes {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestAReplyThatWasCutOffIsNoChild(t *testing.T) {
	w, model := writerSaying(t, `{"prompt": "Let me think about what"}`)
	model.Finish = llm.CutOff
	got, err := w.Merge(t.Context(), "Be kind.", "Be brief.")
	if err != nil || got != (mutate.Child{Rejected: mutate.CutOff}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestALinkToNoDirectiveIsNone(t *testing.T) {
	w, _ := writerSaying(t, `{"1": 2, "2": "1", "3": 0, "4": 7, "5": null}`)
	got, err := w.Link(t.Context(), []string{"Ask.", "Warn."}, strings.Fields("a b c d e"))
	want := []int{1, 0, mutate.Unlinked, mutate.Unlinked, mutate.Unlinked}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAWriterThatMissesACopyOrSeesOnlyCopiesIsNotBelieved(t *testing.T) {
	for reply, want := range map[string][]int{
		`{"1": 0, "2": 3, "3": 2, "4": 1}`: {mutate.Unlinked, mutate.Unlinked, 1},
		`{"1": 0, "2": 0, "3": 2, "4": 3}`: nil,
		`{"1": 1, "2": 1, "3": 1, "4": 1}`: nil,
	} {
		w, _ := writerSaying(t, reply)
		got, err := w.Repeats(t.Context(), []string{"Ask.", "List red flags.", "Name warning signs."})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", reply, got, err)
		}
	}
}
