//go:build live && linux

package live

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"hone/run"
)

// project is a user's folder, with a hone.yaml and, in time, a run.
type project struct {
	dir string
}

const runFolder = "run"

func newProject(t *testing.T, settings map[string]any) *project {
	t.Helper()
	p := &project{t.TempDir()}
	text, err := yaml.Marshal(settings)
	must(t, err)
	must(t, os.WriteFile(p.path("hone.yaml"), text, 0o600))
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

// process is one start of the command.
type process struct {
	*exec.Cmd
	project        *project
	stdout, stderr bytes.Buffer
	done           chan struct{}
}

func (p *project) start(t *testing.T, args ...string) *process {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), honeProgram(t), append(args, "--json")...)
	s := &process{Cmd: cmd, project: p, done: make(chan struct{})}
	s.Dir, s.Stdout, s.Stderr = p.dir, &s.stdout, &s.stderr
	must(t, s.Start())
	go func() {
		_ = s.Wait() // ProcessState holds the outcome
		t.Logf("hone %v: %v\n%s", args, s.ProcessState, &s.stderr)
		close(s.done)
	}()
	t.Cleanup(func() { <-s.done })
	return s
}

// await returns once this process has finished so many calls and has a call in flight.
func (s *process) await(t *testing.T, calls int64) (status run.Status) {
	t.Helper()
	for status.PID != s.Process.Pid || status.Traffic.Answered < calls || status.Traffic.InFlight == 0 {
		select {
		case <-s.done:
			t.Fatalf("hone ended before %d calls", calls)
		case <-time.After(200 * time.Millisecond):
			status, _ = run.ReadStatus(s.project.path(runFolder)) // the folder may not be there yet
		}
	}
	return status
}

// finish waits for the command to succeed, and reads its result.
func (s *process) finish(t *testing.T, result any) {
	t.Helper()
	if <-s.done; !s.ProcessState.Success() {
		t.Fatalf("hone ended with %v", s.ProcessState)
	}
	must(t, json.Unmarshal(s.stdout.Bytes(), result))
}

// checkSummary requires a run on real models to have ended by itself, within its budget.
func checkSummary(t *testing.T, s run.Summary) {
	t.Helper()
	t.Logf("stopped: %s; spent %v of %v; wasted %v", s.Stopped, s.Spent.Amount, s.Budget, s.Spent.Wasted)
	if !s.Stopped.Finished() || s.Simulated || s.Spent.Share(s.Budget) > 1 {
		t.Errorf("summary: %+v", s)
	}
}
