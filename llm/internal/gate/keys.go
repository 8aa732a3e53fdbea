// Package gate holds the waits that a request passes on its way to a server. None knows what a request says.
package gate

import (
	"context"
	"sync"
)

// Keys lets one goroutine at a time work on a journal key, so that those who ask for the same
// thing together find the first one's result in the journal.
type Keys struct {
	// Shared reports whether an error is also the result of those who waited for the key.
	Shared func(error) bool

	held sync.Map // key → *keyLock
}

type keyLock struct {
	released chan struct{}
	err      error
}

// With calls do while holding key.
func (k *Keys) With(ctx context.Context, key string, do func() error) error {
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
			if err := holder.(*keyLock).err; k.Shared(err) {
				return err
			}
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
