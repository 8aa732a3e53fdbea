package run_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hone/budget"
	"hone/internal/fault"
	"hone/internal/shell"
	"hone/llm"
	"hone/run"
)

type result struct {
	run.Summary
	Best string `json:"best"`
}

type simulated struct{ echo }

func (*simulated) Simulated() bool { return true }

func readStatus(t *testing.T, dir string) run.Status {
	t.Helper()
	status, err := run.ReadStatus(dir)
	must(t, err)
	return status
}

func TestStatusFileFollowsALiveRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := open(t, t.TempDir(), run.Options{Budget: budget.Amount{USD: 1, Calls: 20}})
		_, err := job(t.Context(), r, new(echo), 5)
		must(t, err)
		activity := run.Activity{Stage: "racing", Done: 5, Total: 9}
		r.Announce(activity)
		time.Sleep(time.Second)
		synctest.Wait()
		got := readStatus(t, r.Dir())
		if !got.Live || got.Stopped != run.Running || got.Activity != activity || got.Progress != 0.25 ||
			got.CallsPerSecond != 5 || got.Restored != nil {
			t.Errorf("while live: %+v", got)
		}
		must(t, r.Close())
		if got := readStatus(t, r.Dir()); got.Live || got.Killed || got.Stopped != run.Interrupted ||
			got.Spent.Calls != 5 {
			t.Errorf("closed without a result: %+v", got)
		}
	})
}

func TestPublishedResultIsReadableWhileLiveAndEndsTheStatus(t *testing.T) {
	r := open(t, t.TempDir(), dollar)
	var got result
	if err := run.ReadResult(r.Dir(), &got); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("before any result: %v", err)
	}
	must(t, r.Freeze("search", nil))
	must(t, r.Publish(&result{r.Summarize(run.Converged), "Be kind."}))
	must(t, run.ReadResult(r.Dir(), &got))
	if got.Kind != "search" || got.Best != "Be kind." || readStatus(t, r.Dir()).Stopped != run.Converged {
		t.Errorf("result %+v, status %+v", got, readStatus(t, r.Dir()))
	}
	must(t, r.Close())

	must(t, open(t, r.Dir(), run.Options{}).Close())
	if status := readStatus(t, r.Dir()); status.Stopped != run.Converged || status.Kind != "search" {
		t.Errorf("after a session that did nothing: %+v", status)
	}
}

func TestSummarySplitsTheCostByRoleAndRemembersSimulation(t *testing.T) {
	r := open(t, t.TempDir(), dollar)
	_, err := job(t.Context(), r, new(echo), 2)
	must(t, err)
	if r.Summarize(run.Done).Simulated {
		t.Error("real models are called simulated")
	}
	must(t, r.Client().Probe(t.Context(), llm.Writer, &llm.Model{Name: "w", Provider: new(simulated), Price: &price}))
	must(t, r.Close())

	got := open(t, r.Dir(), run.Options{}).Summarize(run.Done)
	writer := run.RoleCost{Role: llm.Writer, Model: "w", Calls: 1, Tokens: 30, USD: oneCall.USD, Usage: usage}
	if !got.Simulated || len(got.ByRole) != 2 || got.ByRole[0].Calls != 2 || got.ByRole[1] != writer ||
		got.Spent.Calls != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestHintsQuoteTheFolder(t *testing.T) {
	dir, options := filepath.Join(t.TempDir(), "my run"), run.Options{Budget: budget.Amount{Calls: 1}}
	r, err := run.Open(dir, options)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	_, inUse := run.Open(dir, options)
	for _, err := range []error{inUse, run.ReadResult(dir, new(run.Summary))} {
		if hint := fault.Hint(err); !strings.HasSuffix(hint, shell.Command("status", dir)) {
			t.Errorf("%v: the hint is %q", err, hint)
		}
	}
}
