//go:build unix

package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// program answers a line with its own process id and the line, unless the line is an order.
const program = `while read -r line; do case $line in
	exit) printf 'boom \033[2J %s\n' "$APP_KEY" >&2; exit 3;;
	hang) sleep 600;;
	rubbish) echo loading...;;
	twice) printf '{1}\n{2}\n';;
	*) echo "{$$ $line}";;
esac; done`

type rig struct {
	*Pool
	mu      sync.Mutex
	reports string
}

func newRig(t *testing.T, script string, workers int) *rig {
	r := new(rig)
	r.Pool = NewPool(Command{Args: []string{"sh", "-c", script}, Workers: workers, Report: func(text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.reports += strings.TrimPrefix(text, r.command.String())
	}})
	t.Cleanup(r.Close)
	return r
}

func (p *Pool) say(ctx context.Context, line string) (pid, echo string, err error) {
	err = p.Ask(ctx, []byte(line), func(reply []byte) error {
		if reply[0] != '{' {
			return errors.New("no brace")
		}
		pid, echo, _ = strings.Cut(strings.Trim(string(reply), "{}"), " ")
		return nil
	})
	return pid, echo, err
}

func TestEachLineGetsItsOwnReplyFromAFewProcesses(t *testing.T) {
	r := newRig(t, program, 3)
	var pids sync.Map
	var asking sync.WaitGroup
	for i := range 60 {
		asking.Go(func() {
			line := fmt.Sprintf("$(exit %d); `x`", i)
			pid, echo, err := r.say(t.Context(), line)
			if pids.Store(pid, true); err != nil || echo != line {
				t.Errorf("%s got %q, %v", line, echo, err)
			}
		})
	}
	asking.Wait()
	count := 0
	for range pids.Range {
		count++
	}
	if count > 3 {
		t.Errorf("%d processes answered", count)
	}
}

func TestAProcessThatFailsIsReportedAndReplaced(t *testing.T) {
	t.Setenv("APP_KEY", "sk-0123456789")
	for order, want := range map[string]string{
		"exit":    "(exit status 3)\nIts standard error:\n  | boom \uFFFD[2J ${APP_KEY}",
		"hang":    "no reply in time",
		"rubbish": "  | loading...",
		"twice":   "more than one line",
	} {
		r := newRig(t, program, 1)
		before, _, _ := r.say(t.Context(), "hello")
		ctx, cancel := context.WithCancel(t.Context())
		if order == "hang" {
			cancel()
			ctx, cancel = context.WithTimeout(t.Context(), 500*time.Millisecond)
		}
		_, _, err := r.say(ctx, order)
		cancel()
		if err == nil || strings.Contains(err.Error(), "boom") || !strings.Contains(r.reports, want) {
			t.Errorf("%s gave %v and the report %q", order, err, r.reports)
		}
		if after, echo, err := r.say(t.Context(), "again"); err != nil || echo != "again" || after == before {
			t.Errorf("after %s, process %s answered %q, %v", order, after, echo, err)
		}
	}
}

func TestAScriptWithoutALoopFailsNoLine(t *testing.T) {
	r := newRig(t, `read -r line; echo "{$$ $line}"; sleep 0.01`, 1)
	for i := range 5 {
		if _, echo, err := r.say(t.Context(), strconv.Itoa(i)); err != nil || echo != strconv.Itoa(i) {
			t.Errorf("line %d got %q, %v", i, echo, err)
		}
	}
}

func TestALongLineToAProcessThatDoesNotReadEnds(t *testing.T) {
	_, _, err := newRig(t, "exit 1", 1).say(t.Context(), strings.Repeat("x", 1<<20))
	if !errors.Is(err, errEnded) {
		t.Errorf("got %v", err)
	}
}

// The worker's own child holds a named pipe open, so the pipe ends only when that child has died.
func TestProcessesDieWithAKilledParent(t *testing.T) {
	const variable = "WORKER_TEST_PIPE"
	if os.Getenv(variable) != "" {
		_, _, err := newRig(t, `(echo up; exec sleep 600) > "$`+variable+`"; :`, 1).say(t.Context(), "")
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	parent.Env = append(os.Environ(), variable+"="+path)
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	if _, err := bufio.NewReader(pipe).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	_, _ = parent.Process.Kill(), parent.Wait()
	_ = pipe.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(pipe); err != nil {
		t.Errorf("the worker's child lives on: %v", err)
	}
}

func TestCheck(t *testing.T) {
	for want, command := range map[string]Command{
		"needs a command": {},
		"holds a secret":  {Args: []string{"sh", "--api-key=abc"}},
		"cannot be run":   {Args: []string{"python3 app.py"}},
		"is not there":    {Args: []string{"sh"}, Dir: filepath.Join(t.TempDir(), "gone")},
	} {
		if err := command.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %v, want %q", command, err, want)
		}
	}
	if err := (Command{Args: []string{"./sh"}, Dir: "/bin"}).Check(); err != nil {
		t.Error(err)
	}
}
