// Package storetest keeps a run's store in memory, where a test can cut the power at any write.
//
//	for k := 1; ; k++ {
//		disk := storetest.NewDisk(t)
//		disk.CrashAt(k)
//		err := job(disk.Dir) // opens, uses and closes a run; fails with ErrCrashed
//		if !disk.Reboot() {
//			break // the job makes fewer than k writes
//		}
//		err = job(disk.Dir) // resumes from what was synced
//	}
package storetest

import (
	"errors"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"hone/internal/store"
)

// ErrCrashed is what a store returns once its disk has crashed.
var ErrCrashed = errors.New("the disk crashed")

// Disk holds the store of the run in Dir. The run's plain files are on the real disk.
type Disk struct {
	Dir string

	mu       sync.Mutex
	files    *vfs.MemFS
	survivor *vfs.MemFS // what the crash left
	writes   int
	due      int   // the write at which the disk fails; zero for none
	refusal  error // what it then answers; nil for a crash
}

// NewDisk returns an empty disk that lasts until the test ends.
func NewDisk(t testing.TB) *Disk {
	d := &Disk{Dir: t.TempDir(), files: vfs.NewCrashableMem()}
	t.Cleanup(store.Mount(d.Dir, d.attach))
	return d
}

// CrashAt cuts the power just before the k-th write from now, counting from 1.
// Creating, writing, syncing, renaming and removing a file each count as one.
func (d *Disk) CrashAt(k int) { d.FailAt(k, nil) }

// FailAt answers the k-th write from now, and all later ones, with err, as a full disk does.
func (d *Disk) FailAt(k int, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.due, d.refusal = d.writes+k, err
}

// Reboot reports whether the disk has failed, and makes it work again with what survived:
// all that was synced, and by turns none, half or all of the rest. Close the run first.
func (d *Disk) Reboot() (failed bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if failed = d.survivor != nil; failed {
		d.files = d.survivor
	}
	d.survivor, d.due = nil, 0
	return failed
}

func (d *Disk) attach(fail func(error)) vfs.FS {
	d.mu.Lock()
	defer d.mu.Unlock()
	files := d.files
	return errorfs.Wrap(files, errorfs.InjectorFunc(func(op errorfs.Op) error {
		d.mu.Lock()
		defer d.mu.Unlock()
		if op.Kind.ReadOrWrite() != errorfs.OpIsWrite || files != d.files {
			return nil
		}
		if d.writes++; d.due == 0 || d.writes < d.due {
			return nil
		}
		if d.refusal == nil {
			fail(ErrCrashed) // first, so that nothing synced from here on is acknowledged
		}
		if d.survivor == nil {
			d.survivor = files.CrashClone(vfs.CrashCloneCfg{
				UnsyncedDataPercent: d.writes % 3 * 50,
				RNG:                 rand.New(rand.NewPCG(uint64(d.writes), 0)),
			})
		}
		return d.refusal
	}))
}
