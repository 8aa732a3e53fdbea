package view

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"

	"hone/budget"
	"hone/llm"
	"hone/run"
)

// steadyRun makes ten calls a second, out of 1,000. Its dollar cap is far off.
func steadyRun() func() run.Status {
	began := time.Now()
	return func() run.Status {
		s := run.Status{
			Live: true, CallsPerSecond: 10, Activity: run.Activity{Stage: "searching", Best: hostile},
			Traffic: llm.Traffic{Slots: 8, InFlight: 2, Waiting: 6, Throttled: 3, Errors: 1},
		}
		s.Traffic.LastError = strings.Repeat("overloaded ", 20)
		s.Budget = budget.Amount{Calls: 1000}
		s.Spent.Calls = int64(10 * time.Since(began).Seconds())
		s.Progress = min(1, s.Spent.Share(s.Budget))
		return s
	}
}

// watched returns what the live view writes in a span of time.
func watched(t *testing.T, columns int, span time.Duration) (out string) {
	synctest.Test(t, func(t *testing.T) {
		out = printed(columns, func(p *Printer) {
			_, stop := p.Watch(t.Context(), steadyRun(), "hone resume a")
			defer stop()
			time.Sleep(span + time.Millisecond)
		})
	})
	return out
}

func lastFrame(out string) string {
	frames := strings.Split(out, "\r")
	return ansi.Strip(frames[len(frames)-2]) // the very last erases it
}

func TestProgressIsInTheBudgetsOwnUnit(t *testing.T) {
	checkText(t, lastFrame(watched(t, 40, 40*time.Second)), `

  ████████████░░░░░░░░░░░░░░░░░░░░  40%
  spent  400 of 1,000 calls
  stage  searching
  left   about 1m of budget
  calls  400, 10/s, 2 in flight
  best   a�[2J�]0;title�����31m��z
  waits  rate-limited 3 times, 6 calls
         held back
  errors 1 failed attempt, last:
         overloaded overloaded
         overloaded overloaded overloa…
`)
}

func TestTheBarIsNeverFullWhileTheRunGoesOn(t *testing.T) {
	if frame := lastFrame(watched(t, 80, 101*time.Second)); !strings.Contains(frame, "░  99%") {
		t.Error(frame)
	}
}

func TestTheLiveViewLeavesNothingBehind(t *testing.T) {
	if out := watched(t, 80, time.Second); !strings.HasSuffix(out, "\r"+ansi.CursorUp(10)+ansi.EraseScreenBelow) {
		t.Errorf("%q", out)
	}
}

func TestOffATerminalLinesArePlainAndOccasional(t *testing.T) {
	out := watched(t, 0, 70*time.Second)
	if strings.Count(out, "\n") != 3 || strings.ContainsAny(out, "\x1b\r") ||
		!strings.Contains(out, "spent: 605 of 1,000 calls") {
		t.Errorf("%q", out)
	}
}

func TestAnInterruptIsAnsweredAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		out := printed(80, func(p *Printer) {
			_, stop := p.Watch(ctx, steadyRun(), "hone resume a")
			defer stop()
			interrupt()
			synctest.Wait()
		})
		if !strings.HasSuffix(out, "Continue with: hone resume a\n") {
			t.Error(out)
		}
	})
}

func TestEachNoteIsSaidOnceEvenIfTheRunEndsAtOnce(t *testing.T) {
	status := func() run.Status {
		return run.Status{Notes: []string{"no usage"}, Traffic: llm.Traffic{Rejections: []string{"bad field"}}}
	}
	for _, span := range []time.Duration{0, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			out := printed(80, func(p *Printer) {
				_, stop := p.Watch(t.Context(), status, "")
				defer stop()
				time.Sleep(span)
			})
			if strings.Count(out, "note: no usage\n") != 1 || strings.Count(out, "note: bad field\n") != 1 {
				t.Errorf("after %v: %q", span, out)
			}
		})
	}
}

func TestARefreshSaysTheNotesBeforeItReturns(t *testing.T) {
	status := func() run.Status { return run.Status{Notes: []string{"no usage"}} }
	synctest.Test(t, func(t *testing.T) {
		out := printed(80, func(p *Printer) {
			refresh, stop := p.Watch(t.Context(), status, "")
			defer stop()
			refresh()
			p.Line("spending")
		})
		if !strings.Contains(out, "note: no usage\nspending") {
			t.Errorf("%q", out)
		}
	})
}
