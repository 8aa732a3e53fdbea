package llm

import (
	"context"
	"sync"
)

// keyLocks lets one goroutine at a time work on a journal key, so that those who ask for the same
// thing together find the first one's result in the journal.
type keyLocks struct {
	held sync.Map // key → *keyLock
}

type keyLock struct {
	released chan struct{}
	err      error
}

// with calls do while holding key. A [Missing] result is shared with those who waited for it.
func (k *keyLocks) with(ctx context.Context, key string, do func() error) error {
	mine := &keyLock{released: make(chan struct{})}
	for ctx.Err() == nil {
		holder, busy := k.held.LoadOrStore(key, mine)
		if !busy {
			defer close(mine.released)
			defer k.held.Delete(key)
			mine.err = do()
			return mine.err
		}
		select {
		case <-holder.(*keyLock).released:
			if err := holder.(*keyLock).err; Missing(err) {
				return err
			}
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
