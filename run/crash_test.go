package run_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"hone/budget"
	"hone/internal/fault"
	"hone/internal/store/storetest"
	"hone/run"
)

// checkResume finishes a job of n calls that failed part way, and checks that nothing was lost.
func checkResume(t *testing.T, dir string, e *echo, n int, finished []string) {
	t.Helper()
	r := open(t, dir, dollar)
	defer r.Close()
	if r.Spent().Calls < e.calls {
		t.Errorf("the ledger has %d calls and the server %d", r.Spent().Calls, e.calls)
	}
	_, err := job(t.Context(), r, e, n)
	must(t, err)
	for _, text := range finished {
		if e.asked[text] != 1 {
			t.Errorf("finished call %s was made %d times", text, e.asked[text])
		}
	}
	useful := r.Spent().Sub(r.Wasted())
	want := budget.Amount{Evaluations: int64(n), Time: useful.Time}
	for range n {
		want = want.Add(oneCall)
	}
	if useful != want || r.Spent().Calls < e.calls || e.calls > int64(n+dollar.Concurrency) {
		t.Errorf("%+v bought results, want %+v; %d calls charged and %d made", useful, want, r.Spent().Calls, e.calls)
	}
}

func TestCrashAtEachWriteLosesOnlyWhatWasInFlight(t *testing.T) {
	const n = 12
	for k, crashed := 1, true; crashed; k++ {
		t.Run(fmt.Sprint("write ", k), func(t *testing.T) {
			disk, e := storetest.NewDisk(t), new(echo)
			disk.CrashAt(k)
			finished, err := session(t.Context(), disk.Dir, dollar, e, n)
			if crashed = disk.Reboot(); err != nil && !errors.Is(err, storetest.ErrCrashed) || !crashed && k < 20 {
				t.Fatalf("crashed: %v; got %v", crashed, err)
			}
			checkResume(t, disk.Dir, e, n, finished)
		})
	}
}

func TestCrashesNeverLetTheBillPassTheCap(t *testing.T) {
	disk, e, options := storetest.NewDisk(t), new(echo), run.Options{Budget: budget.Amount{Calls: 60}, Concurrency: 8}
	var err error
	for k := 1; !errors.Is(err, budget.ErrExhausted); k += 4 { // also while the store is recovering
		disk.CrashAt(k)
		_, err = session(t.Context(), disk.Dir, options, e, 100)
		if disk.Reboot(); !errors.Is(err, storetest.ErrCrashed) && !errors.Is(err, budget.ErrExhausted) {
			t.Fatalf("write %d: %v", k, err)
		}
	}
	if e.calls > 60 || e.calls == 0 {
		t.Errorf("%d calls under a cap of 60", e.calls)
	}
}

func TestSavedStateIsDurableBeforeALaterCallIsSent(t *testing.T) {
	disk, e := storetest.NewDisk(t), new(echo)
	r := open(t, disk.Dir, dollar)
	e.before = func() { disk.CrashAt(1) }
	must(t, r.Save("step", []byte("7")))
	if _, err := job(t.Context(), r, e, 1); !errors.Is(err, storetest.ErrCrashed) {
		t.Fatalf("got %v, want a crash", err)
	}
	r.Close()
	disk.Reboot()
	if value, _, err := open(t, disk.Dir, dollar).Load("step"); string(value) != "7" || err != nil {
		t.Errorf("got %q, %v", value, err)
	}
}

func TestFullDiskIsAClearErrorAndKeepsWhatWasSynced(t *testing.T) {
	const n = 40
	for _, k := range []int{1, 4, 9, 16, 25, 36, 45, 50} {
		disk, e := storetest.NewDisk(t), new(echo)
		disk.FailAt(k, syscall.ENOSPC)
		finished, err := session(t.Context(), disk.Dir, dollar, e, n)
		if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(fault.Hint(err), "make room") ||
			run.StopFor(err) != run.Failed {
			t.Fatalf("write %d: got %v with the hint %q", k, err, fault.Hint(err))
		}
		disk.Reboot()
		checkResume(t, disk.Dir, e, n, finished)
	}
}

func TestDamagedStoreIsRefused(t *testing.T) {
	scribble := func(path string) error {
		data, err := os.ReadFile(path)
		copy(data[min(40, len(data)/2):], "not what was written here")
		return errors.Join(err, os.WriteFile(path, data, 0o600))
	}
	for name, test := range map[string]struct {
		files  string
		damage func(path string) error
	}{
		"gone":              {"store", os.RemoveAll},
		"manifest garbled":  {"store/MANIFEST*", scribble},
		"manifest gone":     {"store/MANIFEST*", os.Remove},
		"table garbled":     {"store/*.sst", scribble},
		"table gone":        {"store/*.sst", os.Remove},
		"log garbled":       {"store/*.log", scribble},
		"log cut short":     {"store/*.log", func(path string) error { return os.Truncate(path, 100) }},
		"log gone":          {"store/*.log", os.Remove},
		"format unreadable": {"hone-run.json", scribble},
	} {
		t.Run(name, func(t *testing.T) {
			dir, e := t.TempDir(), new(echo)
			for _, n := range []int{10, 20} { // reopening moves the first log into a table
				_, err := session(t.Context(), dir, dollar, e, n)
				must(t, err)
			}
			paths, _ := filepath.Glob(filepath.Join(dir, test.files))
			for _, path := range paths {
				must(t, test.damage(path))
			}
			_, err := session(t.Context(), dir, dollar, e, 20)
			if err == nil || !strings.Contains(err.Error(), "is damaged") || e.calls != 20 {
				t.Errorf("damaged %d files; got %v, and %d calls in all", len(paths), err, e.calls)
			}
		})
	}
}

const victimDir = "HONE_TEST_VICTIM_DIR"

// TestMain turns the test binary into a process that finishes three calls and hangs in a fourth.
func TestMain(m *testing.M) {
	dir := os.Getenv(victimDir)
	if dir == "" {
		os.Exit(m.Run())
	}
	e := new(echo)
	_, err := session(context.Background(), dir, dollar, e, 3)
	if err == nil {
		e.before = func() {
			fmt.Println("in flight")
			_, _ = io.Copy(io.Discard, os.Stdin) // until the test kills it, or itself ends
		}
		_, err = session(context.Background(), dir, dollar, e, 4)
	}
	fmt.Println(err)
}

func TestResumeAfterAKillSaysWhatItRestored(t *testing.T) {
	dir := t.TempDir()
	victim := exec.CommandContext(t.Context(), os.Args[0])
	victim.Env = append(os.Environ(), victimDir+"="+dir)
	_, inErr := victim.StdinPipe()
	output, outErr := victim.StdoutPipe()
	must(t, errors.Join(inErr, outErr, victim.Start()))
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "in flight\n" {
		t.Fatalf("the process said %q", line)
	}

	if status, err := run.ReadStatus(dir); err != nil || !status.Live || status.Kind != "test" ||
		status.PID != victim.Process.Pid {
		t.Errorf("while live: %+v, %v", status, err)
	}
	if _, err := run.Open(dir, dollar); !fault.IsMisuse(err) ||
		!strings.Contains(err.Error(), "in use by another process") {
		t.Errorf("a second process got %v", err)
	}
	must(t, victim.Process.Kill())
	_ = victim.Wait()
	if status, err := run.ReadStatus(dir); err != nil || status.Live || !status.Killed ||
		status.Stopped != run.Interrupted {
		t.Errorf("once killed: %+v, %v", status, err)
	}

	restored, lost := open(t, dir, run.Options{}).Status().Restored, new(echo).model().WorstCase(asking(3))
	if restored.Calls != 3 || restored.Lost != lost || restored.Spent.Tokens != 3*oneCall.Tokens+lost.Tokens {
		t.Errorf("restored %+v, want 3 calls and %v lost", restored, lost)
	}
}
