package audit_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/audit"
	"hone/budget"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
)

// provider is a function that replies.
type provider func(context.Context, llm.Request) (llm.Reply, error)

func (p provider) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	return p(ctx, req)
}

func TestJudgeThatChangesBehindItsNameStopsTheAuditAndIsWithheld(t *testing.T) {
	var calls atomic.Int32
	s := &script{}
	moving := s.judge("moving", 1)
	moving.Model.Provider = provider(func(ctx context.Context, req llm.Request) (llm.Reply, error) {
		reply, err := s.Complete(ctx, req)
		reply.Served = map[bool]string{false: "moving-0101", true: "moving-0601"}[calls.Add(1) > 60]
		return reply, err
	})
	dir := t.TempDir()
	c := audit.Config{Records: each(madeUp(1000)), Judges: judges(moving, new(script).judge("steady", 1))}
	const change = "the judge moving replied as moving-0101 and as moving-0601"
	result, err := try(t.Context(), t, dir, c, plenty)
	if err == nil || !strings.Contains(err.Error(), change) || calls.Load() > 500 {
		t.Fatalf("after %d calls: %v", calls.Load(), err)
	}
	if judge := result.Judges[0]; judge.Withheld != change || judge.MacroF1 != nil || len(result.Pairs) > 0 {
		t.Errorf("judge = %+v, pairs = %+v", judge, result.Pairs)
	}
	before := calls.Load()
	if _, err := try(t.Context(), t, dir, c, plenty); err == nil || calls.Load() != before {
		t.Errorf("a resume made %d calls: %v", calls.Load()-before, err)
	}

	c.Judges, c.Verdicts = nil, []string{filepath.Join(dir, audit.VerdictsFile)}
	if result = perform(t, t.TempDir(), c, plenty); result.Judges[0].Withheld != change || result.Judges[1].Met == 0 {
		t.Errorf("from its verdicts: %+v", result.Judges)
	}
}

func TestFailuresAreCountedByCauseAndQuoteNoRecord(t *testing.T) {
	s := &script{}
	judge := s.judge("a", 1)
	judge.Model.Provider = provider(func(ctx context.Context, req llm.Request) (llm.Reply, error) {
		switch shown := fmt.Sprint(req.Messages); {
		case strings.Contains(shown, "answer 3 "), strings.Contains(shown, "answer 30 "):
			return llm.Reply{}, &llm.Error{Class: llm.Rejected, Cause: llm.CauseFiltered, Message: "QUOTED " + shown}
		case strings.Contains(shown, "answer 7 "):
			return llm.Reply{}, &llm.Error{Class: llm.TooLong, Message: "QUOTED " + shown}
		}
		return s.Complete(ctx, req)
	})
	dir := t.TempDir()
	result := perform(t, dir, audit.Config{Records: each(madeUp(60)), Judges: judges(judge)}, plenty)
	want := map[llm.Cause]int{llm.CauseFiltered: 2, llm.CauseTooLong: 1}
	if diff := cmp.Diff(want, result.Judges[0].FailuresByCause); diff != "" {
		t.Error(diff)
	}
	for _, file := range []string{"result.json", "status.json", audit.VerdictsFile} {
		if strings.Contains(read(t, dir, file), "QUOTED") {
			t.Errorf("%s holds the server's words", file)
		}
	}
}

func TestEqualJudgesSeldomDifferWhenOneConversationHasMostRecords(t *testing.T) {
	// Two judges are equally good on average, but each finds some conversations easier than others.
	const judgeCount, audits = 6, 10
	differ, pairs := 0, 0
	for seed := range uint64(audits) {
		rng := rand.New(rand.NewPCG(seed, 9))
		var records []audit.Record
		for conversation := range 41 {
			accuracy := make([]float64, judgeCount)
			for j := range accuracy {
				accuracy[j] = 0.55 + 0.4*rng.Float64()
			}
			for i := range max(2, map[int]int{0: 160}[conversation]) {
				label := rng.Float64() < 0.5
				record := audit.Record{
					PromptID: fmt.Sprint(conversation), CompletionID: fmt.Sprint(i), Criterion: "c",
					Labels: []audit.Label{{Met: label}}, Verdicts: map[string]evaluator.Verdict{},
				}
				for j, p := range accuracy {
					record.Verdicts[fmt.Sprint(j)] = verdict(label == (rng.Float64() < p))
				}
				records = append(records, record)
			}
		}
		for _, pair := range perform(t, t.TempDir(), audit.Config{Records: each(records)}, plenty).Pairs {
			if pairs++; pair.Gain.Low > 0 || pair.Gain.High < 0 {
				differ++
			}
		}
	}
	if t.Logf("%d of %d intervals leave out 0", differ, pairs); differ > pairs/20 {
		t.Error("too many")
	}
}

func TestNearlyTheSameConversationUnderTwoIDsIsOneCluster(t *testing.T) {
	records := given(madeUp(60), "judge", func(i int, _ audit.Record) bool { return i%3 > 0 })
	conversations := func() int {
		return perform(t, t.TempDir(), audit.Config{Records: each(records)}, plenty).Data.Conversations
	}
	for i := range records {
		records[i].PromptID = fmt.Sprint("own-", i)
		records[i].Conversation[0].Text += strings.Repeat(".", i%2)
	}
	if n := conversations(); n != 30 {
		t.Errorf("30 conversations under 60 ids make %d clusters", n)
	}
	for i := range records {
		records[i].Conversation[0].Text = "(not shown)"
	}
	if n := conversations(); n != 60 {
		t.Errorf("a placeholder under 60 ids makes %d clusters", n)
	}
}

func TestEachExtensionTestsAtAStricterLevel(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	a := &script{onCall: func(calls int) {
		if calls == 80 {
			interrupt()
		}
	}}
	dir := t.TempDir()
	c := audit.Config{Records: each(madeUp(400)), Judges: judges(a.judge("a", 1), new(script).judge("b", 1))}
	if result, _ := try(ctx, t, dir, c, plenty); result.Stopped != run.Interrupted ||
		result.Pairs[0].Verdict != "withheld" {
		t.Errorf("stopped %q with %+v", result.Stopped, result.Pairs)
	}
	for _, look := range []struct {
		sample int
		alpha  float64
	}{{200, 0.04}, {200, 0.04}, {300, 0.005}, {400, 0.01 / 6}} {
		c.Sample = look.sample
		near(t, fmt.Sprint("alpha at ", c.Sample), perform(t, dir, c, budget.Amount{}).Pairs[0].Alpha, look.alpha, 1e-9)
	}
	near(t, "alpha on all records at once", perform(t, t.TempDir(), fixture(), plenty).Pairs[0].Alpha, 0.05, 0)
}
