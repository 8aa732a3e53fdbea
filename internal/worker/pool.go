package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"hone/internal/secret"
	"hone/internal/terminal"
)

// mostReports is how many different failures a pool reports. Later ones would only bury the first.
const mostReports = 10

// ErrNotStarted means that no process got the line.
var ErrNotStarted = errors.New("the program could not be started")

// Pool is the processes of one command. It starts them as they are needed, and is safe for concurrent use.
type Pool struct {
	command Command
	turns   chan struct{} // holds a token for each line that is being answered
	hide    func(string) string

	mu       sync.Mutex
	idle     []*process
	closed   bool
	reported map[string]bool
}

// NewPool starts no process yet.
func NewPool(command Command) *Pool {
	if command.Report == nil {
		command.Report = func(text string) { fmt.Fprintln(os.Stderr, text) }
	}
	return &Pool{
		command: command, turns: make(chan struct{}, cmp.Or(command.Workers, DefaultWorkers)),
		hide: secret.Hider(secret.InEnvironment()...), reported: map[string]bool{},
	}
}

// Size returns the most lines that are answered at once.
func (p *Pool) Size() int { return cap(p.turns) }

// Hide takes the environment's secrets out of what the program wrote.
func (p *Pool) Hide(text string) string { return p.hide(text) }

// Ask makes one attempt: it sends a line, which holds no line break, and gives read the line that comes back.
// If read refuses that, the process exits or ctx ends first, the process is killed and reported.
// An error quotes nothing that the program wrote, unless the one from read does.
func (p *Pool) Ask(ctx context.Context, line []byte, read func(line []byte) error) error {
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", ErrNotStarted, ctx.Err())
	}
	line = append(slices.Clip(line), '\n')
	for {
		w, err := p.take()
		if err != nil {
			return fmt.Errorf("%w: %w", ErrNotStarted, err)
		}
		reply, err := w.exchange(ctx, line)
		if err == nil {
			if err = read(reply); err == nil {
				w.proven = true
				p.release(w)
				return nil
			}
			err = fmt.Errorf("the program wrote something other than a reply (%w)", err)
		}
		unread := w.kill()
		if errors.Is(err, errEnded) {
			if w.proven && unread {
				continue // it had left after its last reply, as a script without a loop does
			}
			err = fmt.Errorf("%w (%v)", err, w.cmd.ProcessState)
		}
		if !errors.Is(err, context.Canceled) {
			p.report(w, err, reply)
		}
		return err
	}
}

// take returns the process that was used last, so that few stay busy, or else a new one.
func (p *Pool) take() (*process, error) {
	for {
		p.mu.Lock()
		closed, last := p.closed, len(p.idle)-1
		var w *process
		if last >= 0 {
			w, p.idle = p.idle[last], p.idle[:last]
		}
		p.mu.Unlock()
		switch {
		case closed:
			return nil, errors.New("it is closed")
		case w == nil:
			return start(p.command)
		}
		select {
		case stray, alive := <-w.lines: // it would be taken for the next reply
			w.kill()
			if alive {
				p.report(w, errSurplus, stray.text)
			}
		default:
			return w, nil
		}
	}
}

func (p *Pool) release(w *process) {
	p.mu.Lock()
	closed := p.closed
	if !closed {
		p.idle = append(p.idle, w)
	}
	p.mu.Unlock()
	if closed {
		w.stop()
	}
}

// Close ends the idle processes, and each of the others once it has answered.
func (p *Pool) Close() {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.closed = nil, true
	p.mu.Unlock()
	var stopping sync.WaitGroup
	for _, w := range idle {
		stopping.Go(w.stop)
	}
	stopping.Wait()
}

// report tells of a process that has been killed, unless another failed in the same words.
func (p *Pool) report(w *process, cause error, wrote []byte) {
	text := fmt.Sprintf("%s: %v", p.command, cause)
	if len(wrote) > 0 {
		text += fmt.Sprintf("\nIts standard output, which is for replies alone:\n  | %.300s", p.hide(string(wrote)))
	}
	if said := w.stderr.lastLines(p.hide); said != "" {
		text += "\nIts standard error:\n  | " + strings.ReplaceAll(terminal.Clean(said), "\n", "\n  | ")
	}
	p.mu.Lock()
	news := !p.reported[text] && len(p.reported) < mostReports
	if news {
		p.reported[text] = true
	}
	p.mu.Unlock()
	if news {
		p.command.Report(terminal.Clean(text))
	}
}
