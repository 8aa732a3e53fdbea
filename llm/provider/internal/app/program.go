package app

import (
	"context"
	"errors"

	"github.com/tidwall/gjson"

	"hone/internal/worker"
	"hone/llm"
)

// Program is an application that reads a line of JSON for each request, and writes one.
type Program struct {
	worker.Command
	*worker.Pool
}

// NewProgram starts nothing yet.
func NewProgram(command worker.Command) (*Program, error) {
	return &Program{command, worker.NewPool(command)}, command.Validate()
}

// Complete implements [llm.Provider].
func (p *Program) Complete(ctx context.Context, req llm.Request) (reply llm.Reply, stated error) {
	err := p.Ask(ctx, []byte(encode(requestOf(req))), func(line []byte) error {
		if !gjson.ValidBytes(line) {
			return errors.New("it is not JSON")
		}
		object := gjson.ParseBytes(line)
		text := object.Get("text")
		if stated = errorIn(object); stated == nil && text.Type != gjson.String {
			return errors.New(`it has neither "text" nor "error"`)
		}
		reply.Message.Text = text.Str
		readBill(object, &reply)
		return nil
	})
	switch {
	case errors.Is(err, worker.ErrNotStarted):
		return reply, &llm.Error{Class: llm.Transient, Message: err.Error()}
	case err != nil:
		return reply, err
	}
	return reply, stated
}
