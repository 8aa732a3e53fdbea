package view

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"hone/internal/phrase"
	"hone/internal/terminal"
	"hone/run"
)

const (
	redrawEvery = 500 * time.Millisecond
	logEvery    = 30 * time.Second // off a terminal
	// paceAfter is how long progress is watched before the time left is guessed from it.
	paceAfter = 3 * time.Second
)

// Watch shows a run's progress until stop is called, and nothing else may use p meanwhile.
// A terminal gets a few lines that are redrawn in place, and anything else an occasional plain line.
// When ctx ends, it says that the run is stopping, and gives resume as the command that continues it.
// A call of refresh returns once the run's new notes are printed.
func (p *Printer) Watch(ctx context.Context, status func() run.Status, resume string) (refresh, stop func()) {
	view := liveView{Printer: p, said: map[string]bool{}}
	quit, interrupted := make(chan struct{}), ctx.Done()
	refreshing := make(chan chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		defer view.erase()
		ticker := time.NewTicker(redrawEvery)
		defer ticker.Stop()
		for {
			select {
			case <-quit:
				view.notes(status())
				return
			case <-interrupted:
				interrupted = nil
				view.erase()
				p.Say(terminal.Caution,
					"Stopping once the calls in flight are saved. Press Ctrl-C again to quit now and lose them.")
				p.Verbatim("Continue with:", resume)
			case done := <-refreshing:
				view.notes(status())
				close(done)
			case now := <-ticker.C:
				view.show(status(), now)
			}
		}
	})
	refresh = func() {
		done := make(chan struct{})
		select {
		case refreshing <- done:
			<-done
		case <-quit:
		}
	}
	return refresh, func() {
		close(quit)
		watching.Wait()
	}
}

type liveView struct {
	panel
	stage                 string
	budgetPace, stagePace pace
	logged                time.Time
	said                  map[string]bool
}

// notes writes what the run has newly found out, once, above the panel.
func (v *liveView) notes(s run.Status) {
	for _, note := range slices.Concat(s.Notes, s.Traffic.Rejections) {
		if !v.said[note] {
			v.said[note] = true
			v.erase()
			v.Notes(note)
		}
	}
	for _, aside := range v.takeAsides() {
		first, rest, more := strings.Cut(aside, "\n")
		v.erase()
		if v.Notes(first); more {
			v.Block(rest)
		}
	}
}

func (v *liveView) show(s run.Status, now time.Time) {
	v.notes(s)
	if s.Activity.Stage != v.stage {
		v.stage, v.stagePace, v.logged = s.Activity.Stage, pace{}, time.Time{}
	}
	var stageLeft time.Duration
	if s.Activity.Total > 0 {
		stageLeft = v.stagePace.left(float64(s.Activity.Done)/float64(s.Activity.Total), now)
	}
	fields := liveFields(s, v.budgetPace.left(s.Progress, now), stageLeft)
	if v.Columns() > 0 {
		v.draw(s.Progress, fields)
	} else if now.Sub(v.logged) >= logEvery {
		v.logged = now
		v.log(fields)
	}
}

func (v *liveView) log(fields []terminal.Field) {
	var parts []string
	for _, field := range fields {
		if field.Value != "" {
			parts = append(parts, field.Label+": "+terminal.OneLine(field.Value))
		}
	}
	v.Line("%s", strings.Join(parts, " | "))
}

// liveFields describes a live run. A time left of zero is unknown. What matters most comes first in each value,
// since a narrow window cuts the rest.
func liveFields(s run.Status, budgetLeft, stageLeft time.Duration) []terminal.Field {
	spent, doing, left := s.Spent.Of(s.Budget), stage(s.Activity), ""
	if s.Simulated {
		spent += " (simulated)"
	}
	if budgetLeft > 0 {
		left = roughly(budgetLeft) + " of budget"
	}
	if stageLeft > 0 && (budgetLeft == 0 || stageLeft < budgetLeft) {
		left = strings.TrimSuffix(roughly(stageLeft)+" in this stage, "+left, ", ")
	}
	t := s.Traffic
	calls := fmt.Sprintf("%s, %s/s, %s in flight",
		phrase.Count(s.Spent.Calls), rate(s.CallsPerSecond), phrase.Count(t.InFlight))
	var waits, errors []string
	if len(t.Down) > 0 {
		waits = append(waits, "no reply from "+strings.Join(t.Down, ", "))
	}
	if t.Batches.Running > 0 {
		waits = append(waits, Batches(t.Batches))
	}
	if t.Throttled > 0 {
		waits = append(waits, "rate-limited "+phrase.Counted(t.Throttled, "time"))
	}
	if t.Waiting > 0 && t.InFlight < t.Slots/2 { // with the slots busy, a queue is as it should be
		waits = append(waits, phrase.Counted(t.Waiting, "call")+" held back")
	}
	if t.Errors > 0 {
		errors = append(errors, phrase.Counted(t.Errors, "failed attempt"))
	}
	if t.Missing > 0 {
		errors = append(errors, phrase.Counted(t.Missing, "call")+" given up")
	}
	if errors != nil {
		errors = append(errors, "last: "+t.LastError)
	}
	return []terminal.Field{
		field("spent", spent), field("stage", doing), field("left", left), field("calls", calls),
		field("best", s.Activity.Best),
		field("waits", strings.Join(waits, ", ")), field("errors", strings.Join(errors, ", ")),
	}
}

func stage(a run.Activity) string {
	if a.Total == 0 {
		return a.Stage
	}
	return fmt.Sprintf("%s, %s of %s", a.Stage, phrase.Count(a.Done), phrase.Count(a.Total))
}

func rate(perSecond float64) string {
	if perSecond < 10 {
		return fmt.Sprintf("%.1f", perSecond)
	}
	return phrase.Count(int(perSecond))
}

// roughly rounds a guess coarsely enough that it does not flicker.
func roughly(span time.Duration) string {
	step := 5 * time.Second
	if span > 2*time.Minute {
		step = time.Minute
	}
	return "about " + phrase.Clock(max(step, span.Round(step)))
}

// pace guesses the time left from the progress since it was first asked, and not since the run began.
type pace struct {
	since time.Time
	from  float64
}

func (p *pace) left(progress float64, now time.Time) time.Duration {
	if p.since.IsZero() || progress < p.from {
		*p = pace{now, progress}
	}
	watched, made := now.Sub(p.since), progress-p.from
	if watched < paceAfter || made < 0.001 {
		return 0
	}
	return time.Duration(float64(watched) * (1 - progress) / made)
}
