package search

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/budget"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
	"hone/search/internal/step"
	"hone/sim"
	"hone/strategies/prompts"
)

var update = flag.Bool("update", false, "rewrite testdata/transcripts")

// A transcript shows every step of a small simulated search, so that a change to an algorithm can be read as a diff.
// After such a change, run: go test ./search -run Transcripts -update.
func TestTranscripts(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("fused multiply-adds round otherwise, and the search then takes another path")
	}
	nurse := []prompts.Prompt{{Name: "nurse", Text: "You are a nurse. Be brief."}}
	for name, c := range map[string]struct {
		config      Config
		evaluations int64
	}{
		"directives":     {Config{Seeds: nurse, Holdout: 10}, 160},
		"built-in-seeds": {Config{SkipConfirmation: true}, 100},
		"capo":           {Config{Seeds: nurse, Algorithm: CAPO, SkipConfirmation: true}, 120},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := transcribe(t, c.config, budget.Amount{Evaluations: c.evaluations})
			path := filepath.Join("testdata", "transcripts", name+".txt")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); err != nil || diff != "" {
				t.Errorf("%v; if the change is meant, run with -update:\n%s", err, diff)
			}
		})
	}
}

// transcribe drives a core one step at a time.
func transcribe(t *testing.T, config Config, caps budget.Amount) string {
	world := sim.New(1)
	config.Examples, config.Grading, config.Seed = world.Examples(80), evaluator.ByRubric, 1
	config.Targets, config.Judges = []*llm.Model{world.Model("target")}, []*llm.Model{world.Model("judge")}
	r, err := run.Open(t.TempDir(), run.Options{Budget: caps})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	s, err := newSetup(config, r)
	if err != nil {
		t.Fatal(err)
	}
	d := driver{core: newCore(s, config.Targets[0], 0), run: r}
	d.fund(caps, budget.Amount{})

	var b strings.Builder
	leader := ""
	for d.fill(func(step.Step) {}); len(d.Pending) > 0; d.fill(func(step.Step) {}) {
		next := d.Pending[0]
		o, err := d.do(t.Context(), next)
		if err != nil {
			t.Fatal(err)
		}
		d.tell(o)
		fmt.Fprintf(&b, "%3d %s%s\n", next.Number, next.Work.Kind(), retell(next, o))
		if now := d.Algorithm.Standing().Leader; now != leader {
			leader = now
			fmt.Fprintf(&b, "    => %s leads (%s)\n", leader, d.Candidate(leader).Operator)
		}
	}
	winner := d.Candidate(d.Algorithm.Standing().Leader)
	fmt.Fprintf(&b, "\n%s wins (%s):\n%s\n", winner.ID, winner.Operator, winner.Prompt)
	return b.String()
}

// retell gives a trial's prompts, each by its name or its length, with their scores, and what the writer returned.
func retell(s step.Step, o step.Outcome) string {
	var b strings.Builder
	if s.Category.Operator != "" {
		fmt.Fprintf(&b, " (%s)", s.Category.Operator)
	}
	if trial, ok := s.Work.(step.Trial); ok {
		fmt.Fprintf(&b, " of example %d:", trial.Example)
		for i, score := range o.Scores {
			name := trial.Entrants[i].Name
			if name == "" {
				name = fmt.Sprint(len(strings.Fields(trial.Entrants[i].Prompt)), " words")
			}
			fmt.Fprintf(&b, "  %s %.0f", name, 100*score.Value)
		}
	}
	for _, e := range o.Evaluations {
		fmt.Fprintf(&b, "  %s", e.Prompt)
		for _, grade := range e.Grades {
			fmt.Fprintf(&b, " %.0f", 100*grade.Score)
		}
	}
	if o.Links != nil {
		fmt.Fprintf(&b, ": %d answers", len(o.Links))
	}
	for _, child := range o.Children {
		if child.Rejected != "" {
			fmt.Fprintf(&b, "\n      - rejected: %s", child.Rejected)
		} else {
			fmt.Fprintf(&b, "\n      + %.100q", child.Text)
		}
	}
	return b.String()
}
