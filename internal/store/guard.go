package store

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"

	"hone/internal/fault"
)

// guard is the file system and the logger that Pebble is given.
//
// Pebble answers a failed write by ending the process, in places with a panic that cannot be
// recovered. So it is never told of one: the guard records the failure and parks the goroutine
// for good, and whoever was waiting for that goroutine gets the failure instead.
type guard struct {
	vfs.FS
	dir      string
	readOnly bool
	unlock   func() error // releases Pebble's lock on dir, which a parked Pebble cannot do

	failed    atomic.Pointer[error]
	parked    chan struct{} // closed when the first goroutine is parked
	firstPark sync.Once
}

func newGuard(dir string, readOnly bool) *guard {
	g := &guard{FS: vfs.Default, dir: dir, readOnly: readOnly, parked: make(chan struct{})}
	g.unlock = func() error { return nil }
	if mount := mountFor(dir); mount != nil {
		g.FS = mount(g.fail)
	}
	return g
}

func (g *guard) fail(err error) { g.failed.CompareAndSwap(nil, &err) }

func (g *guard) failure() error {
	if err := g.failed.Load(); err != nil {
		return *err
	}
	return nil
}

// damaged puts the store out of use if Pebble returned an error, and returns its first failure.
func (g *guard) damaged(err error) error {
	switch {
	case err == nil:
		return nil
	case diskHint(err) != "":
		g.fail(Explain(fmt.Errorf("open the store in %s: %w", g.dir, err)))
	default:
		g.fail(Damaged(g.dir, err))
	}
	return g.failure()
}

// run calls do, which may be parked or wait for something that is.
func (g *guard) run(do func() error) error {
	if g.hasParked() {
		return g.failure()
	}
	result := make(chan error, 1)
	go func() { result <- do() }()
	select {
	case err := <-result:
		return err
	case <-g.parked:
		return g.failure()
	}
}

// change makes one change to the disk. It returns only if that succeeds.
func (g *guard) change(do func() error) {
	if g.hasParked() {
		g.park()
	}
	if err := do(); err != nil {
		g.fail(fault.WithHint(fmt.Errorf("cannot write to the store in %s: %w", g.dir, err),
			cmp.Or(diskHint(err), "check the disk")+"; everything finished before this is kept"))
		g.park()
	}
}

func (g *guard) park() {
	g.firstPark.Do(func() { close(g.parked) })
	select {}
}

func (g *guard) hasParked() bool {
	select {
	case <-g.parked:
		return true
	default:
		return false
	}
}

func (g *guard) Infof(string, ...any)  {}
func (g *guard) Errorf(string, ...any) {}

// Fatalf must not return.
func (g *guard) Fatalf(format string, args ...any) {
	g.fail(Damaged(g.dir, fmt.Errorf(format, args...)))
	g.park()
}
