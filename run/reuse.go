package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"hone/budget"
	"hone/internal/fault"
	"hone/internal/store"
	"hone/llm"
)

// Sources are other runs, opened to take their finished calls. They stay as they are, and none can be resumed until
// it is closed.
type Sources struct {
	dirs   []string
	stores []*store.Store
	locks  []*flock.Flock
}

// OpenSources opens the runs in dirs, none of which may be live.
func OpenSources(dirs ...string) (*Sources, error) {
	s := new(Sources)
	for _, dir := range dirs {
		if err := s.open(dir); err != nil {
			return nil, errors.Join(fmt.Errorf("reuse: %w", err), s.Close())
		}
	}
	return s, nil
}

func (s *Sources) open(dir string) error {
	if err := checkFormat(dir); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	s.locks = append(s.locks, lock)
	// A copy of a folder may lack the lock file. No process has it open then.
	if free, err := lock.TryRLock(); err == nil && !free {
		return fault.WithHint(fault.Misusef("%s is in use", dir), "reuse it once it has stopped, in another run")
	}
	opened, err := store.OpenReadOnly(filepath.Join(dir, storeDir))
	if err == nil {
		s.dirs, s.stores = append(s.dirs, dir), append(s.stores, opened)
	}
	return err
}

// Reuse has the run take finished calls from the runs in dirs, which stay open until it closes: see [llm.Client.Reuse].
// Once the run has begun it goes on without a source that is gone, since it holds what it took.
// Engines call it for the Reuse of their Config, along with their own rules on what may be taken.
func (r *Run) Reuse(dirs []string) (*Sources, error) {
	if r.Spent().Calls > 0 {
		dirs = slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return !Exists(dir) })
	}
	if slices.Equal(dirs, r.sources.dirs) {
		return r.sources, nil
	}
	sources, err := OpenSources(dirs...)
	if err != nil {
		return nil, err
	}
	r.client.Reuse(sources.journals())
	earlier := r.sources
	r.sources = sources
	return sources, earlier.Close()
}

// Saved returns what the calls that the run has reused cost when they were bought. It is no part of [Run.Spent].
func (r *Run) Saved() (saved budget.Amount) {
	for _, reused := range r.client.Reused() {
		saved = saved.Add(reused.Saved)
	}
	return saved
}

func (s *Sources) journals() []llm.Source {
	journals := make([]llm.Source, len(s.dirs))
	for i, name := range Names(s.dirs) {
		journals[i] = llm.Source{Run: name, Get: s.stores[i].Get}
	}
	return journals
}

// Preview returns a client that shows which calls r would take, as [llm.NewPreview] does. For a new run, r is nil.
func (s *Sources) Preview(r *Run) (*llm.Client, error) {
	if r == nil {
		return llm.NewPreview(s.journals(), nil)
	}
	return llm.NewPreview(s.journals(), r.client)
}

// Dirs returns the folders of the sources.
func (s *Sources) Dirs() []string { return slices.Clone(s.dirs) }

// Load is [Run.Load] for the source with this index.
func (s *Sources) Load(source int, key string) (value []byte, found bool, err error) {
	return s.stores[source].Get(stateKeys + key)
}

// Close releases the sources.
func (s *Sources) Close() (err error) {
	for _, opened := range s.stores {
		err = errors.Join(err, opened.Close())
	}
	for _, lock := range s.locks {
		err = errors.Join(err, lock.Close())
	}
	return err
}

// Names returns what results call the runs or files at these paths: the shortest end of each that no other has.
func Names(paths []string) []string {
	parts := make([][]string, len(paths))
	for i, path := range paths {
		if absolute, err := filepath.Abs(path); err == nil {
			path = absolute
		}
		parts[i] = strings.Split(filepath.ToSlash(path), "/")
	}
	end := func(of []string, n int) []string { return of[max(len(of)-n, 0):] }
	names := make([]string, len(paths))
	for i, own := range parts {
		n := 1
		for _, other := range parts {
			for !slices.Equal(own, other) && slices.Equal(end(own, n), end(other, n)) {
				n++
			}
		}
		names[i] = strings.Join(end(own, n), "/")
	}
	return names
}
