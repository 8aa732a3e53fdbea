// Package store is a run's durable key-value store, on Pebble.
//
// Writes become durable in the order in which they were made, and all that are waiting share one
// sync. The first failure of the disk is final: every later operation returns it, and the files
// stay as a crash at that moment would have left them.
package store

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
)

const (
	blockBytes    = 16 << 10
	memTableBytes = 16 << 20
	cacheBytes    = 2*memTableBytes + 32<<20 // Pebble takes the memtables out of the cache
)

// Store is safe for concurrent use.
type Store struct {
	db    *pebble.DB
	guard *guard

	closing sync.RWMutex // held for reading while db is in use, which panics once closed
	closed  bool

	mu      sync.Mutex
	pending *group // collects writes while another group is being synced
	last    *group // the newest group, in any state
	syncing bool
	groups  uint64 // how many there have been, in all processes
}

// Open opens the store in dir. Unless create is set, a missing store is a damaged one.
func Open(dir string, create bool) (*Store, error) { return open(dir, create, false) }

// OpenReadOnly opens the store in dir and leaves its files as they are. Writes succeed, and are dropped.
func OpenReadOnly(dir string) (*Store, error) { return open(dir, false, true) }

func open(dir string, create, readOnly bool) (*Store, error) {
	guard := newGuard(dir, readOnly)
	corrupt := func(info pebble.DataCorruptionInfo) { guard.fail(Damaged(dir, info.Details)) }
	options := &pebble.Options{
		FS:                          guard,
		Logger:                      guard,
		EventListener:               &pebble.EventListener{DataCorruption: corrupt},
		FormatMajorVersion:          pebble.FormatTableFormatV6, // tells a damaged log from one cut short by a crash
		ErrorIfNotExists:            !create,
		ReadOnly:                    readOnly,
		CacheSize:                   cacheBytes,
		MemTableSize:                memTableBytes,
		MemTableStopWritesThreshold: 4,
		MaxOpenFiles:                256,
	}
	for level := range options.Levels {
		// Most look-ups are for calls not yet made, which a filter answers without a read.
		options.Levels[level].FilterPolicy = bloom.FilterPolicy(10)
		options.Levels[level].BlockSize = blockBytes
	}
	s := &Store{guard: guard}
	err := guard.run(func() (err error) {
		s.db, err = pebble.Open(dir, options)
		return err
	})
	if err != nil {
		return nil, errors.Join(guard.damaged(err), guard.unlock())
	}
	if err := s.checkUnbroken(); err != nil {
		_ = s.Close() // it would only repeat err
		return nil, err
	}
	return s, nil
}

// Get returns the value of key. It sees every write that has been waited for.
func (s *Store) Get(key string) (value []byte, found bool, err error) {
	err = s.use(func() error {
		// Pebble's own Get expects to find its key, and skips the filters of the largest level.
		iter, err := s.db.NewIter(&pebble.IterOptions{UseL6Filters: true})
		if err != nil {
			return s.guard.damaged(err)
		}
		if found = iter.SeekPrefixGE([]byte(key)); found {
			value = bytes.Clone(iter.Value())
		}
		return s.guard.damaged(iter.Close())
	})
	return value, found, err
}

// List returns the entries whose keys start with prefix.
func (s *Store) List(prefix string) (map[string][]byte, error) {
	entries := map[string][]byte{}
	err := s.use(func() error {
		iter, err := s.db.NewIter(&pebble.IterOptions{LowerBound: []byte(prefix), UpperBound: endOf(prefix)})
		if err != nil {
			return s.guard.damaged(err)
		}
		for iter.First(); iter.Valid(); iter.Next() {
			entries[string(iter.Key())] = bytes.Clone(iter.Value())
		}
		return s.guard.damaged(iter.Close())
	})
	return entries, err
}

// Err returns the failure that has put the store out of use, if any.
func (s *Store) Err() error { return s.use(func() error { return nil }) }

// Close syncs what is pending and releases the store. It returns the store's failure, if any.
func (s *Store) Close() error {
	s.closing.Lock()
	defer s.closing.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	if err := s.Sync(); err != nil {
		_ = s.guard.run(s.db.Close) // the earlier failure is the one to report
		return errors.Join(err, s.guard.unlock())
	}
	return errors.Join(s.guard.run(s.db.Close), s.guard.unlock())
}

func (s *Store) use(do func() error) error {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.closed {
		return fmt.Errorf("the store in %s is closed", s.guard.dir)
	}
	if err := s.guard.failure(); err != nil {
		return err
	}
	return do()
}

// endOf returns the first key after all those that start with prefix, which must hold a byte below 0xff.
func endOf(prefix string) []byte {
	end := []byte(prefix)
	for end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return end
}
