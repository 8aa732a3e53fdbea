package worker

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	maxLineBytes = 16 << 20
	// grace is how long a process gets to exit by itself.
	grace = time.Second

	// Of standard error, so much is kept, and so much of that is shown.
	keptBytes, shownBytes, shownLines = 16 << 10, 4 << 10, 20
)

var (
	errEnded   = errors.New("the program ended without a reply")
	errSurplus = errors.New("the program wrote more than one line for a request")
	errTooLong = fmt.Errorf("the program wrote a line of over %d MB", maxLineBytes>>20)
)

// process is one running copy of a program. It belongs to one goroutine at a time.
type process struct {
	cmd    *exec.Cmd
	group  *group
	stderr tail
	lines  chan output   // closed when its standard output ends
	exited chan struct{} // closed once it has been waited for
	killed chan struct{}
	proven bool // it has answered before

	stdin, stdout *os.File
	// backlog is the process's own end of stdin, which shows what it left unread.
	backlog *os.File
	written chan int // how much of the last line was written
}

// output is a line that is not blank.
type output struct {
	text []byte
	err  error
}

func start(c Command) (_ *process, err error) {
	w := &process{
		cmd:   exec.Command(c.Args[0], c.Args[1:]...), //nolint:noctx // it outlives the call that starts it
		lines: make(chan output, 1), exited: make(chan struct{}), killed: make(chan struct{}),
	}
	if w.backlog, w.stdin, err = os.Pipe(); err != nil {
		return nil, err
	}
	var theirs *os.File
	if w.stdout, theirs, err = os.Pipe(); err == nil {
		defer theirs.Close()
		w.cmd.Dir, w.cmd.WaitDelay = c.Dir, grace
		w.cmd.Env = environment(w.cmd.Environ())
		w.cmd.Stdin, w.cmd.Stdout, w.cmd.Stderr = w.backlog, theirs, &w.stderr
		w.group, err = startInGroup(w.cmd)
	}
	if err != nil {
		_, _, _ = w.backlog.Close(), w.stdin.Close(), w.stdout.Close()
		return nil, err
	}
	go w.readLines()
	go func() {
		defer close(w.exited)
		_ = w.cmd.Wait() // ProcessState says how it ended
	}()
	return w, nil
}

func (w *process) readLines() {
	defer close(w.lines)
	send := func(o output) {
		select {
		case w.lines <- o:
		case <-w.killed:
		}
	}
	scanner := bufio.NewScanner(w.stdout)
	scanner.Buffer(make([]byte, 64<<10), maxLineBytes)
	var following []byte // what came with the line
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		following = data[advance:]
		return advance, line, err
	})
	for scanner.Scan() {
		o := output{text: bytes.Clone(bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\uFEFF"))))}
		if bytes.HasPrefix(bytes.TrimSpace(following), []byte("{")) { // either could be the reply
			o.err = errSurplus
		}
		if len(o.text) > 0 {
			send(o)
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		send(output{err: errTooLong})
	}
}

// exchange sends a line and waits for one. After an error the process must be killed.
func (w *process) exchange(ctx context.Context, line []byte) ([]byte, error) {
	written := make(chan int, 1)
	w.written = written
	go func() { // a process that does not read would block it
		n, _ := w.stdin.Write(line) // the missing reply tells of a failure
		written <- n
	}()
	exited, gone := w.exited, (<-chan time.Time)(nil)
	for {
		select {
		case o, alive := <-w.lines:
			if alive {
				return o.text, o.err
			}
			w.awaitExit()
			return nil, errEnded
		case <-exited: // its reply may still be on the way, or a child of its may hold the pipe open
			exited, gone = nil, time.After(grace)
		case <-gone:
			return nil, errEnded
		case <-ctx.Done():
			return nil, fmt.Errorf("the program gave no reply in time: it must end each with a line break, "+
				"and flush it (%w)", ctx.Err())
		}
	}
}

func (w *process) awaitExit() {
	select {
	case <-w.exited:
	case <-time.After(grace):
	}
}

// stop lets the process see the end of its input and leave, before it is killed.
func (w *process) stop() {
	_ = w.stdin.Close()
	w.awaitExit()
	w.kill()
}

// kill ends the process and all that it started, and reports whether it had read none of the last line.
func (w *process) kill() (unread bool) {
	close(w.killed)
	w.group.kill()
	_ = w.cmd.Process.Kill() // it may have left its group, or be gone
	<-w.exited
	_, _ = w.stdin.Close(), w.stdout.Close()
	defer w.backlog.Close()
	left, _ := io.Copy(io.Discard, w.backlog)
	return w.written == nil || left >= int64(<-w.written)
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(more []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text = append(t.text, more...); len(t.text) > 2*keptBytes {
		t.text = append(t.text[:0], t.text[len(t.text)-keptBytes:]...)
	}
	return len(more), nil
}

// lastLines hides secrets before it cuts, since half of one would not be found.
func (t *tail) lastLines(hide func(string) string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimRight(hide(string(t.text)), " \t\r\n")
	lines := strings.Split(text[max(len(text)-shownBytes, 0):], "\n")
	return strings.Join(lines[max(len(lines)-shownLines, 0):], "\n")
}
