package mcp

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
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hone/internal/fault"
	"hone/llm"
)

// MaxResultBytes bounds the result of a tool, at about 2,000 tokens.
const MaxResultBytes = 8000

// Result is what a tool call gave. A failure is a result too: the agent reads it and goes on.
type Result struct {
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// Failure returns the result of a call that failed.
func Failure(format string, args ...any) Result {
	return Result{"Error: " + fmt.Sprintf(format, args...), true}
}

// Connection is the link to one tool server, shared by all forecasts.
// It connects at first use, and again after the server died or stopped answering.
type Connection struct {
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
	*sdk.ClientSession
	err      error
	ready    chan struct{}
	answered time.Time // when a call last got a reply; under Connection.mu
}

// NewConnection reaches no server yet.
func NewConnection(server Server) *Connection {
	c := &Connection{Server: server}
	c.alive, c.kill = context.WithCancel(context.Background())
	return c
}

// ListTools fails, and so stops the run, when the server cannot be reached: a run that
// began without it would measure something else than was asked.
func (c *Connection) ListTools(ctx context.Context) ([]llm.Tool, error) {
	tools, err := within(ctx, c, func(ctx context.Context, s *sdk.ClientSession) (tools []llm.Tool, err error) {
		for tool, err := range s.Tools(ctx, nil) {
			if err != nil {
				return nil, err
			}
			parameters, err := json.Marshal(tool.InputSchema)
			if err != nil {
				return nil, err
			}
			if len(c.Tools) == 0 || slices.Contains(c.Tools, tool.Name) {
				tools = append(tools,
					llm.Tool{Name: tool.Name, Description: c.redact(tool.Description), Parameters: parameters})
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
	if said := strings.Fields(c.stderr.String()); len(said) > 0 {
		err = fmt.Errorf("%w: %s", err, strings.Join(said, " "))
	}
	return nil, fault.WithHint(fault.Misusef("tool server %q: %s", c.Name, c.redact(err.Error())),
		"start the server or mend its settings, then resume the run")
}

// Call returns an error only for an interrupt, which must not be journaled as the tool's result.
func (c *Connection) Call(ctx context.Context, tool string, arguments map[string]json.RawMessage) (Result, error) {
	if arguments == nil {
		arguments = map[string]json.RawMessage{}
	}
	result, err := within(ctx, c, func(ctx context.Context, s *sdk.ClientSession) (*sdk.CallToolResult, error) {
		return s.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: arguments})
	})
	switch {
	case err == nil:
		return Result{llm.Quote("result", shorten(c.redact(resultText(result)))), result.IsError}, nil
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	}
	return Failure("the tool gave no result: %s.", shorten(c.redact(err.Error()))), nil
}

func resultText(result *sdk.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, content.Text)
		case *sdk.EmbeddedResource:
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
	if len(text) <= MaxResultBytes {
		return text
	}
	return strings.ToValidUTF8(text[:MaxResultBytes], "") + "\n[cut short]"
}

// within runs do on the server's session, and returns by the server's timeout whatever becomes of it:
// a write to a program that has stopped reading heeds no context.
func within[T any](
	ctx context.Context, c *Connection, do func(context.Context, *sdk.ClientSession) (T, error),
) (T, error) {
	var none T
	began, s := time.Now(), c.session()
	limited, cancel := context.WithTimeout(ctx, c.timeout())
	defer cancel()
	type reply struct {
		value T
		err   error
	}
	done := make(chan reply, 1)
	go func() {
		if <-s.ready; s.err != nil {
			done <- reply{err: s.err}
			return
		}
		value, err := do(limited, s.ClientSession)
		done <- reply{value, err}
	}()
	select {
	case got := <-done:
		if got.err == nil || limited.Err() == nil {
			c.afterCall(s, began, got.err)
			return got.value, got.err
		}
	case <-limited.Done():
	}
	c.afterCall(s, began, limited.Err())
	return none, fmt.Errorf("no answer within %s", c.timeout())
}

func (c *Connection) session() *session {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil {
		c.current = &session{ready: make(chan struct{})}
		go c.connect(c.current)
	}
	return c.current
}

func (c *Connection) connect(s *session) {
	defer close(s.ready)
	transport, err := c.transport(c.alive, &c.stderr)
	if s.err = err; err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(c.alive, c.timeout())
	defer cancel()
	s.ClientSession, s.err = sdk.NewClient(&sdk.Implementation{Name: "hone"}, nil).Connect(ctx, transport, nil)
}

// afterCall gives up a session that failed a call and answered no other meanwhile.
// One slow tool, or an error that the server itself sent, does not cost the other calls their session.
func (c *Connection) afterCall(s *session, began time.Time, err error) {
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
func (c *Connection) drop() {
	s := c.current
	c.current = nil
	c.closing.Go(func() {
		if <-s.ready; s.err == nil {
			_ = s.Close() // a dead server has nothing more to say
		}
	})
}

// Close gives the sessions a moment to end, and then kills what is left.
func (c *Connection) Close() {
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
