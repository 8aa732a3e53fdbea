package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// grace is how long a command gets to tidy up after a signal, unless it has a run to drain.
	grace = 2 * time.Second
	// echoWindow is how soon after a signal another counts as the same one. Wrappers such as GNU timeout
	// signal both the process and its group.
	echoWindow = 500 * time.Millisecond
)

var runIsOpen atomic.Bool

// drainOnSignal calls drain on Ctrl-C, SIGTERM or SIGHUP. Only a further Ctrl-C ends the process at once:
// the other two come from programs, which repeat them without meaning more and have SIGKILL for when they do.
func drainOnSignal(drain context.CancelFunc) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		first := time.Now()
		drain()
		time.AfterFunc(grace, func() {
			if !runIsOpen.Load() {
				os.Exit(exitInterrupted)
			}
		})
		for next := range signals {
			if next == os.Interrupt && time.Since(first) > echoWindow {
				os.Exit(exitInterrupted) // a run survives this as it does a crash
			}
		}
	}()
}

// protectRun keeps the process alive from now on until the calls in flight are saved.
// Before that, and in commands that have no run, a broken pipe ends it quietly as usual.
func protectRun() {
	runIsOpen.Store(true)
	// A write to a broken pipe now fails instead. Ignoring the signal would do too, but child processes inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}

// drainOnBrokenPipe returns a writer to file that calls drain once the program reading it has gone.
// SIGPIPE cannot tell that, since a closed connection to a model raises it too.
func drainOnBrokenPipe(file *os.File, drain context.CancelFunc) io.Writer {
	if info, err := file.Stat(); err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return file // a terminal is known by its file
	}
	return pipe{file, drain}
}

type pipe struct {
	io.Writer
	broken func()
}

func (p pipe) Write(text []byte) (int, error) {
	n, err := p.Writer.Write(text)
	if errors.Is(err, syscall.EPIPE) {
		p.broken()
	}
	return n, err
}
