package forecast

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/store/storetest"
	"hone/llm"
	"hone/run"
)

func toolResults(req llm.Request) []string {
	var results []string
	for _, message := range req.Messages {
		if message.Role == llm.ToolResult {
			results = append(results, message.Text)
		}
	}
	return results
}

func TestAnAgentGetsTheRecordOnlyThroughTools(t *testing.T) {
	target := calling([]string{searchEvents, `{"words": "LUNG"}`, "guess", `{}`})
	got := answer(t, newTask(t, AsAgent), target, anyExample(t))
	if first := target.requests[0]; strings.Contains(first.Messages[0].Text, "Lung cancer") ||
		len(first.Tools) != len(recordTools) {
		t.Errorf("the first request is %+v", first)
	}
	if results := toolResults(target.requests[1]); !strings.Contains(results[0], "Lung cancer") ||
		!strings.Contains(results[1], `no tool "guess"`) {
		t.Errorf("the results are %q", results)
	}
	if got.Text != noActions || got.ToolCalls != 2 || got.ToolErrors != 1 || got.Cost.Calls != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestAnAgentThatNeverStopsMustAnswerInItsLastTurn(t *testing.T) {
	greedy := slices.Repeat([]string{listEvents, ""}, maxCallsPerTurn+1)
	target := calling(slices.Repeat([][]string{greedy}, 50)...)
	got, turns := answer(t, newTask(t, AsAgent), target, anyExample(t)), Defaults().MaxTurns
	last := target.requests[len(target.requests)-1]
	if len(target.requests) != turns || len(last.Tools) != 0 ||
		!strings.Contains(last.Messages[0].Text, "Lung cancer") {
		t.Errorf("%d turns, of which the last is %+v", len(target.requests), last)
	}
	if got.Text != noActions || got.ToolCalls != (turns-1)*(maxCallsPerTurn+1) || got.ToolErrors != turns-1 {
		t.Errorf("got %+v", got)
	}
}

func TestEveryTurnIsUnderTheBudget(t *testing.T) {
	r, err := run.Open(storetest.NewDisk(t).Dir, run.Options{Budget: budget.Amount{Calls: 2}})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	target := calling(slices.Repeat([][]string{{listEvents, ""}}, 4)...)
	_, err = newTask(t, AsAgent).Answer(t.Context(), r.Client(),
		evaluator.Question{Example: anyExample(t), Target: target.model("target")})
	if !errors.Is(err, budget.ErrExhausted) || len(target.requests) != 2 {
		t.Errorf("%d calls, and then %v", len(target.requests), err)
	}
}

func TestRecordTools(t *testing.T) {
	const record = "2023 diagnosis: Lung cancer\n2024-02-01 lab: CEA | 4.2\n2024-03-01 lab: Blood count\n2024-03-02 " +
		"note: lab: lung is clear\n"
	for _, c := range [][3]string{
		{
			listEvents, `{"type": "Labs"}`,
			"Events: 2. Page 1 of 1.\n<record>\n2024-03-01 lab: Blood count\n2024-02-01 lab: CEA | 4.2\n",
		},
		{
			listEvents, `{"from": "2023-06-01", "to": "2024-02", "type": null, "page": "1"}`,
			"Events: 2. Page 1 of 1.\n<record>\n2024-02-01 lab: CEA | 4.2\n2023 diagnosis",
		},
		{searchEvents, `{"words": "cancer, lung"}`, "Events: 1."},
		{searchEvents, `{"words": "kidney"}`, "No event matches."},
		{listEvents, `{"page": 1e30}`, "Error: the last page is 1."},
		{listEvents, `{"type": "gossip"}`, "Error: the types are lab,"},
		{listEvents, `{"from": "yesterday"}`, "Error: the arguments cannot be read"},
		{listEvents, `{"type": `, "Error: the arguments cannot be read"},
	} {
		if got := readRecord(record, llm.ToolCall{Name: c[0], Arguments: c[1]}); !strings.HasPrefix(got.Text,
			c[2]) || got.Failed != strings.HasPrefix(c[2], "Error") {
			t.Errorf("%s gives %+v", c[1], got)
		}
	}
}

func TestPagesLoseNothing(t *testing.T) {
	text := strings.Repeat("2024-03-01 lab: CEA\n", 900) + "2024-03-02 note: " + strings.Repeat("肺", 9000) + "\n"
	pages := paginate(text)
	if strings.Join(pages, "") != text || slices.ContainsFunc(pages,
		func(page string) bool { return len(page) > pageBytes || !utf8.ValidString(page) }) {
		t.Errorf("%d pages do not make up the text", len(pages))
	}
}

// The server's answers differ from call to call, so a resume that asked again would send new requests and pay twice.
func TestACrashInAToolLoopRepeatsNoFinishedCall(t *testing.T) {
	tools := &toolServer{}
	task := newTask(t, AsAgent, Server{Name: "drugs", URL: tools.serve(t)})
	crashes := 0
	for k := 1; ; k++ {
		disk := storetest.NewDisk(t)
		target := calling([]string{"drugs_count", `{}`}, []string{listEvents, `{}`}, []string{"drugs_count", `{}`})
		var finished []string // the requests whose reply a later request built on
		job := func() (evaluator.Answer, error) {
			r, err := run.Open(disk.Dir, ample)
			if err != nil {
				return evaluator.Answer{}, err
			}
			defer r.Close()
			return task.Answer(t.Context(), r.Client(),
				evaluator.Question{Example: anyExample(t), Target: target.model("target")})
		}
		callsBefore := tools.calls.Load()
		disk.CrashAt(k)
		_, _ = job()
		if !disk.Reboot() {
			break
		}
		sent := len(target.requests)
		for _, req := range target.requests[:max(sent-1, 0)] {
			finished = append(finished, fmt.Sprint(req.Messages))
		}
		if sent > 1 && sent < 4 {
			crashes++
		}
		got, err := job()
		if err != nil || got.Text != noActions || got.ToolCalls != 3 {
			t.Fatalf("after a crash at write %d: %+v, %v", k, got, err)
		}
		for _, req := range target.requests[sent:] {
			if slices.Contains(finished, fmt.Sprint(req.Messages)) {
				t.Errorf("after a crash at write %d, a finished turn was asked again", k)
			}
		}
		// Only the one call whose result the crash took may come twice.
		if calls := len(target.requests) + int(tools.calls.Load()-callsBefore); calls > 4+2+1 {
			t.Errorf("after a crash at write %d there were %d calls in all", k, calls)
		}
	}
	if crashes < 2 {
		t.Errorf("only %d crashes fell inside the loop", crashes)
	}
}
