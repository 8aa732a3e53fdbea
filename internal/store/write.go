package store

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/cockroachdb/pebble/v2"
)

// groupKeys starts the store's own keys.
const groupKeys = "store/group/"

// A group is the writes that share one sync.
type group struct {
	batch *pebble.Batch
	done  chan struct{}
	err   error
}

func (g *group) wait() error {
	<-g.done
	return g.err
}

// Put writes all the entries or none, after every earlier write. It does not block:
// wait returns once they are durable, which they become whether or not it is called.
func (s *Store) Put(entries map[string][]byte) (wait func() error) {
	return s.write(func(batch *pebble.Batch) (err error) {
		for key, value := range entries {
			err = errors.Join(err, batch.Set([]byte(key), value, nil))
		}
		return err
	})
}

// DeletePrefix removes every key that starts with prefix, in the manner of [Store.Put].
func (s *Store) DeletePrefix(prefix string) (wait func() error) {
	return s.write(func(batch *pebble.Batch) error { return batch.DeleteRange([]byte(prefix), endOf(prefix), nil) })
}

// Sync waits until every write so far is durable.
func (s *Store) Sync() error {
	s.mu.Lock()
	last := s.last
	s.mu.Unlock()
	if last != nil {
		<-last.done
	}
	return s.guard.failure()
}

func (s *Store) write(fill func(*pebble.Batch) error) (wait func() error) {
	if s.guard.readOnly {
		return s.Err
	}
	err := s.use(func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.pending == nil {
			s.pending = &group{batch: s.db.NewBatch(), done: make(chan struct{})}
			s.last = s.pending
			if err := s.chain(s.pending.batch); err != nil {
				s.guard.fail(err) // which ends the group too
			}
		}
		if !s.syncing {
			s.syncing = true
			go s.commitPending()
		}
		wait = s.pending.wait
		return s.guard.damaged(fill(s.pending.batch))
	})
	if err != nil {
		return func() error { return err }
	}
	return wait
}

// chain numbers a new group: it sets its own key, and deletes that of the group before.
func (s *Store) chain(batch *pebble.Batch) error {
	s.groups++
	return errors.Join(batch.Delete(groupKey(s.groups-1), nil), batch.Set(groupKey(s.groups), nil, nil))
}

func groupKey(n uint64) []byte { return strconv.AppendUint([]byte(groupKeys), n, 10) }

// checkUnbroken finds a lost log between two others, which Pebble replays without a word. The group
// before the gap then still has its key, beside that of the last.
func (s *Store) checkUnbroken() error {
	keys, err := s.List(groupKeys)
	if len(keys) > 1 {
		return s.guard.damaged(errors.New("one of its logs is missing"))
	}
	for key := range keys {
		s.groups, err = strconv.ParseUint(key[len(groupKeys):], 10, 64)
	}
	return s.guard.damaged(err)
}

// commitPending commits one group after another until none is waiting.
func (s *Store) commitPending() {
	for {
		s.mu.Lock()
		next := s.pending
		s.pending, s.syncing = nil, next != nil
		s.mu.Unlock()
		if next == nil {
			return
		}
		next.err = s.commit(next.batch)
		close(next.done)
	}
}

func (s *Store) commit(batch *pebble.Batch) error {
	if err := s.guard.failure(); err != nil {
		return err
	}
	err := s.guard.run(func() error { return errors.Join(batch.Commit(pebble.Sync), batch.Close()) })
	return cmp.Or(s.guard.damaged(err), s.guard.failure())
}
