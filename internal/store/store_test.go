package store_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"hone/internal/fault"
	"hone/internal/store"
	"hone/internal/store/storetest"
)

func open(t *testing.T, folder string, create bool) *store.Store {
	t.Helper()
	s, err := store.Open(filepath.Join(folder, "store"), create)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

// fill writes 20 kB entries, each with a new total, until one fails. It returns how many were acknowledged.
func fill(s *store.Store, most int) (int, error) {
	value := []byte(strings.Repeat("x", 20_000))
	for n := 1; n <= most; n++ {
		s.Put(map[string][]byte{fmt.Sprint("unawaited/", n): nil})
		if err := s.Put(map[string][]byte{fmt.Sprint("entry/", n): value, "total": fmt.Append(nil, n)})(); err != nil {
			return n - 1, err
		}
	}
	return most, nil
}

// checkKept checks that the store holds a whole prefix of fill's writes, with all that were acknowledged.
func checkKept(t *testing.T, s *store.Store, acknowledged int) {
	t.Helper()
	entries, entriesErr := s.List("entry/")
	unawaited, unawaitedErr := s.List("unawaited/")
	total, found, totalErr := s.Get("total")
	if err := errors.Join(entriesErr, unawaitedErr, totalErr); err != nil {
		t.Fatal(err)
	}
	if len(entries) < acknowledged || len(unawaited) < len(entries) ||
		found && string(total) != fmt.Sprint(len(entries)) {
		t.Errorf("%d acknowledged; kept %d, %d unawaited and a total of %s",
			acknowledged, len(entries), len(unawaited), total)
	}
}

// The writes fill several logs and tables, so that crashes also fall in flushes and compactions.
func TestCrashKeepsAWholePrefixOfTheWrites(t *testing.T) {
	for k, crashed := 1, true; crashed; k += 5 {
		t.Run(fmt.Sprint("write ", k), func(t *testing.T) {
			disk := storetest.NewDisk(t)
			s := open(t, disk.Dir, true)
			disk.CrashAt(k)
			acknowledged, _ := fill(s, 45)
			s.Close()
			crashed = disk.Reboot()
			checkKept(t, open(t, disk.Dir, false), acknowledged)
		})
	}
}

// Left to itself, Pebble ends the process for some of these and retries the others for ever.
func TestEveryKindOfFailedWriteIsAnError(t *testing.T) {
	for name, test := range map[string]struct {
		op   errorfs.OpKind
		file string
	}{
		"writing the log":      {errorfs.OpFileWrite, ".log"},
		"syncing the log":      {errorfs.OpFileSyncData, ".log"},
		"starting a new log":   {errorfs.OpCreate, ".log"},
		"writing a table":      {errorfs.OpFileWrite, ".sst"},
		"writing the manifest": {errorfs.OpFileWrite, "MANIFEST"},
	} {
		t.Run(name, func(t *testing.T) {
			var failing atomic.Bool
			folder := t.TempDir()
			unmount := store.Mount(folder, func(func(error)) vfs.FS {
				return errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(op errorfs.Op) error {
					if failing.Load() && op.Kind == test.op && strings.Contains(filepath.Base(op.Path), test.file) {
						return syscall.EIO
					}
					return nil
				}))
			})
			s := open(t, folder, true)
			failing.Store(true)
			acknowledged, err := fill(s, 2000)
			if closeErr := s.Close(); !errors.Is(err, syscall.EIO) || !errors.Is(closeErr, syscall.EIO) {
				t.Fatalf("after %d writes: got %v, and on closing %v", acknowledged, err, closeErr)
			}
			unmount()
			checkKept(t, open(t, folder, false), acknowledged)
		})
	}
}

func TestStoreThatLacksAMiddleLogIsRefused(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	s := open(t, filepath.Dir(dir), true)
	if _, err := fill(s, 100); errors.Join(err, s.Close()) != nil {
		t.Fatal(err)
	}
	logs, _ := filepath.Glob(filepath.Join(dir, "*.log"))
	if len(logs) < 3 || os.Remove(logs[len(logs)-2]) != nil {
		t.Fatalf("the logs are %v", logs)
	}
	for range 2 { // the first try moves the logs into a table
		if _, err := store.Open(dir, false); err == nil || !strings.Contains(err.Error(), "logs is missing") {
			t.Errorf("got %v", err)
		}
	}
}

func TestSystemsRefusalIsNoDamageAndHasItsOwnHint(t *testing.T) {
	for refusal, hint := range map[error]string{
		syscall.EROFS: "writable", syscall.EACCES: "writable", syscall.EMFILE: "ulimit", syscall.ENOSPC: "make room",
	} {
		for k := 1; k <= 5; k++ {
			disk := storetest.NewDisk(t)
			open(t, disk.Dir, true).Close()
			disk.FailAt(k, refusal)
			_, err := store.Open(filepath.Join(disk.Dir, "store"), false)
			if err == nil || strings.Contains(err.Error(), "damaged") || !strings.Contains(fault.Hint(err), hint) {
				t.Errorf("%v at write %d: got %v with the hint %q", refusal, k, err, fault.Hint(err))
			}
		}
	}
}
