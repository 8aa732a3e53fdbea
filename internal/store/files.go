package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// Conversations may hold patient data, so a run is private to its user.
const (
	DirMode  = 0o700
	FileMode = 0o600
)

// The methods below pass each change that Pebble makes to the disk through the guard.

func (g *guard) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return g.openFile(name, func() (vfs.File, error) { return g.FS.Create(name, category) }), nil
}

func (g *guard) ReuseForWrite(from, to string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return g.openFile(to, func() (vfs.File, error) { return g.FS.ReuseForWrite(from, to, category) }), nil
}

func (g *guard) OpenDir(name string) (vfs.File, error) {
	dir, err := g.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return guardedFile{dir, g}, nil
}

func (g *guard) MkdirAll(dir string, _ os.FileMode) error {
	g.change(func() error { return g.FS.MkdirAll(dir, DirMode) })
	return nil
}

func (g *guard) Rename(from, to string) error {
	g.change(func() error { return g.FS.Rename(from, to) })
	return nil
}

// Remove may fail: Pebble copes with that.
func (g *guard) Remove(name string) (err error) {
	g.change(func() error { err = g.FS.Remove(name); return nil })
	return err
}

func (g *guard) Lock(name string) (io.Closer, error) {
	if g.readOnly { // Pebble's lock needs a writable folder, and the run holds its own
		return closerFunc(g.unlock), nil
	}
	lock, err := g.FS.Lock(name)
	if err != nil {
		return nil, err
	}
	g.makePrivate(name)
	g.unlock = sync.OnceValue(lock.Close)
	return closerFunc(g.unlock), nil
}

type closerFunc func() error

func (f closerFunc) Close() error { return f() }

func (g *guard) openFile(name string, open func() (vfs.File, error)) vfs.File {
	var file vfs.File
	g.change(func() (err error) { file, err = open(); return err })
	g.makePrivate(name)
	return guardedFile{file, g}
}

// makePrivate may fail where the file system has no modes. The folder's own mode is the first defence.
func (g *guard) makePrivate(name string) {
	if g.FS == vfs.Default {
		_ = os.Chmod(name, FileMode)
	}
}

type guardedFile struct {
	vfs.File
	guard *guard
}

func (f guardedFile) Write(data []byte) (n int, err error) {
	f.guard.change(func() error { n, err = f.File.Write(data); return err })
	return n, nil
}

func (f guardedFile) Sync() error     { f.guard.change(f.File.Sync); return nil }
func (f guardedFile) SyncData() error { f.guard.change(f.File.SyncData); return nil }

func (f guardedFile) SyncTo(length int64) (full bool, err error) {
	f.guard.change(func() error { full, err = f.File.SyncTo(length); return err })
	return full, nil
}

// Preallocate does nothing: it would only make a disk that is nearly full fail sooner.
func (f guardedFile) Preallocate(_, _ int64) error { return nil }

// Close is where a network file system may report a write that failed.
func (f guardedFile) Close() (err error) {
	f.guard.change(func() error {
		if err = f.File.Close(); errors.Is(err, fs.ErrClosed) {
			return nil
		}
		return err
	})
	return err
}
