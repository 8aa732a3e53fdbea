package forecast

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"hone/internal/fault"
	"hone/llm"
)

// connection is the link to one tool server, shared by all forecasts.
// It connects at first use, and again after the server died or stopped answering.
type connection struct {
	Server
	stderr tail
	alive  context.Context // ends with the connection, and takes its programs with it
	kill   context.CancelFunc

	mu      sync.Mutex
	current *session
	closing sync.WaitGroup
}

// session is one attempt to connect. Its first two fields are set when ready is closed.
type session struct {
	*mcp.ClientSession
	err      error
	ready    chan struct{}
	answered time.Time // when a call last got a reply; under connection.mu
}

func newConnection(server Server) *connection {
	c := &connection{Server: server}
	c.alive, c.kill = context.WithCancel(context.Background())
	return c
}

// listTools fails, and so stops the run, when the server cannot be reached: a run that
// began without it would measure something else than was asked.
func (c *connection) listTools(ctx context.Context) ([]llm.Tool, error) {
	tools, err := within(ctx, c, func(ctx context.Context, s *mcp.ClientSession) (tools []llm.Tool, err error) {
		for tool, err := range s.Tools(ctx, nil) {
			if err != nil {
				return nil, err
			}
			parameters, err := json.Marshal(tool.InputSchema)
			if err != nil {
				return nil, err
			}
			if len(c.Tools) == 0 || slices.Contains(c.Tools, tool.Name) {
				tools = append(tools, llm.Tool{Name: tool.Name, Description: c.redact(tool.Description), Parameters: parameters})
			}
		}
		return tools, nil
	})
	for _, name := range c.Tools {
		if err == nil && !slices.ContainsFunc(tools, func(tool llm.Tool) bool { return tool.Name == name }) {
			err = fmt.Errorf("it has no tool %q", name)
		}
	}
	if err == nil || ctx.Err() != nil {
		return tools, ctx.Err()
	}
	reason := c.redact(joinPresent([]string{err.Error(), oneLine(c.stderr.String())}, ": "))
	return nil, fault.WithHint(fault.Misusef("tool server %q: %s", c.Name, reason), "start the server or mend its settings, then resume the run")
}

// call returns an error only for an interrupt, which must not be journaled as the tool's result.
func (c *connection) call(ctx context.Context, tool, arguments string) (toolResult, error) {
	var decoded map[string]json.RawMessage
	if err := decodeArguments(arguments, &decoded); err != nil {
		return failure("the arguments must be a JSON object: %v.", err), nil
	}
	if decoded == nil {
		decoded = map[string]json.RawMessage{}
	}
	result, err := within(ctx, c, func(ctx context.Context, s *mcp.ClientSession) (*mcp.CallToolResult, error) {
		return s.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: decoded})
	})
	switch {
	case err == nil:
		return toolResult{llm.Quote("result", shorten(c.redact(resultText(result)))), result.IsError}, nil
	case ctx.Err() != nil:
		return toolResult{}, ctx.Err()
	}
	return failure("the tool gave no result: %s.", shorten(c.redact(err.Error()))), nil
}

func resultText(result *mcp.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			parts = append(parts, content.Text)
		case *mcp.EmbeddedResource:
			if content.Resource != nil {
				parts = append(parts, content.Resource.Text)
			}
		}
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		structured, _ := json.Marshal(result.StructuredContent) // it was just read from JSON
		return string(structured)
	}
	return strings.Join(parts, "\n")
}

func shorten(text string) string {
	if len(text) <= pageBytes {
		return text
	}
	return strings.ToValidUTF8(text[:pageBytes], "") + "\n[cut short]"
}

// within runs do on the server's session, and returns by the server's timeout whatever becomes of it:
// a write to a program that has stopped reading heeds no context.
func within[T any](ctx context.Context, c *connection, do func(context.Context, *mcp.ClientSession) (T, error)) (T, error) {
	var none T
	began, s := time.Now(), c.session()
	limited, cancel := context.WithTimeout(ctx, c.timeout())
	defer cancel()
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		if <-s.ready; s.err != nil {
			done <- outcome{err: s.err}
			return
		}
		value, err := do(limited, s.ClientSession)
		done <- outcome{value, err}
	}()
	select {
	case got := <-done:
		if got.err == nil || limited.Err() == nil {
			c.settle(s, began, got.err)
			return got.value, got.err
		}
	case <-limited.Done():
	}
	c.settle(s, began, limited.Err())
	return none, fmt.Errorf("no answer within %s", c.timeout())
}

func (c *connection) session() *session {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil {
		c.current = &session{ready: make(chan struct{})}
		go c.connect(c.current)
	}
	return c.current
}

func (c *connection) connect(s *session) {
	defer close(s.ready)
	transport, err := c.transport(c.alive, &c.stderr)
	if s.err = err; err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(c.alive, c.timeout())
	defer cancel()
	s.ClientSession, s.err = mcp.NewClient(&mcp.Implementation{Name: "hone"}, nil).Connect(ctx, transport, nil)
}

// settle gives up a session that failed a call and answered no other meanwhile.
// One slow tool, or an error that the server itself sent, does not cost the other calls their session.
func (c *connection) settle(s *session, began time.Time, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil || refused && refusal.Code == jsonrpc.CodeInvalidParams:
		s.answered = time.Now()
	case c.current == s && s.answered.Before(began):
		c.drop()
	}
}

// drop closes the current session in the background, since its calls in flight may still finish. It needs c.mu.
func (c *connection) drop() {
	s := c.current
	c.current = nil
	c.closing.Go(func() {
		if <-s.ready; s.err == nil {
			_ = s.Close() // a dead server has nothing more to say
		}
	})
}

// close gives the sessions a moment to end, and then kills what is left.
func (c *connection) close() {
	const grace = 3 * time.Second
	c.mu.Lock()
	if c.current != nil {
		c.drop()
	}
	c.mu.Unlock()
	closed := make(chan struct{})
	go func() {
		c.closing.Wait()
		close(closed)
	}()
	for range 2 { // a kill also takes a moment
		select {
		case <-closed:
		case <-time.After(grace):
		}
		c.kill()
	}
}

// tail keeps the end of what a command wrote to standard error, which says why it did not start.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 1000
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = slices.Delete(t.text, 0, max(0, len(t.text)-kept))
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.text), "")
}
