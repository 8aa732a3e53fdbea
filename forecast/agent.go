package forecast

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"hone/evaluator"
	"hone/forecast/internal/mcp"
	"hone/llm"
)

var notInToolName = regexp.MustCompile(`[^\w-]`)

// toolbox holds the tools of one forecast.
type toolbox struct {
	client *llm.Client
	record string
	tools  []llm.Tool
	remote map[string]remoteTool
}

type remoteTool struct {
	server *mcp.Connection
	name   string // on that server
}

func (t remoteTool) call(ctx context.Context, written string) (mcp.Result, error) {
	var arguments map[string]json.RawMessage
	if err := decodeArguments(written, &arguments); err != nil {
		return mcp.Failure("the arguments must be a JSON object: %v.", err), nil
	}
	return t.server.Call(ctx, t.name, arguments)
}

func (f replyForm) agentRequest(q evaluator.Question, c *sealedCase, tools []llm.Tool, turns int) llm.Request {
	request := targetRequest(q, fmt.Sprintf("%s%s Read it with the tools, in at most %d turns, and then answer.\n%s",
		c.patient, outline(c.record), turns-1, f.question(c)))
	request.Tools = tools
	return request
}

// investigate lets the target call tools until it answers. Each turn is a journaled call, and so is
// each result from a server, so after a crash the same conversation unfolds again for free.
func (t *Task) investigate(
	ctx context.Context, client *llm.Client, q evaluator.Question, c *sealedCase,
) (evaluator.Answer, error) {
	box, err := t.openToolbox(ctx, client, c)
	if err != nil {
		return evaluator.Answer{}, err
	}
	var answer evaluator.Answer
	var findings strings.Builder
	var turns []llm.Message // all that follows the question
	for turn := 1; ; turn++ {
		request, reply, err := ask(ctx, client, q.Target, func(f replyForm) llm.Request {
			if turn == t.settings.MaxTurns {
				// Not every server can be told to call no more tools, or takes past calls without their tools.
				return f.forecastRequest(q, c, "You looked up these parts of the record, and have no more tools.\n"+
					llm.Quote("findings", findings.String()))
			}
			request := f.agentRequest(q, c, box.tools, t.settings.MaxTurns)
			request.Messages = append(request.Messages, turns...)
			return request
		})
		if err != nil {
			return answer, err
		}
		calls := reply.Message.ToolCalls
		if len(calls) == 0 || turn == t.settings.MaxTurns {
			answer.Text, answer.Finish, answer.Refusal = reply.Message.Text, reply.Finish, reply.Refusal
			return answer, nil
		}
		request.Messages = append(request.Messages, reply.Message)
		results, err := box.runAll(ctx, conversationKey(q, request), calls)
		if err != nil {
			return answer, err
		}
		for i, call := range calls {
			answer.ToolCalls++
			if results[i].Failed {
				answer.ToolErrors++
			}
			request.Messages = append(request.Messages,
				llm.Message{Role: llm.ToolResult, ToolCallID: call.ID, Text: results[i].Text})
			fmt.Fprintf(&findings, "%s(%s)\n%s\n\n", call.Name, call.Arguments, results[i].Text)
		}
		markPrefix(request.Messages)
		turns = request.Messages[1:]
	}
}

// markPrefix lets the next turn read this one from a provider's cache. Providers allow only a few marks.
func markPrefix(messages []llm.Message) {
	for i := range messages {
		messages[i].EndsPrefix = i == len(messages)-1
	}
}

// conversationKey names one point of one conversation. A result is journaled under it, and not under
// its arguments, so that one timeout is not served to every other forecast that asks the same.
func conversationKey(q evaluator.Question, request llm.Request) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %d", q.Target.Name, q.Example.ID, q.Prompt, q.Repeat)
	for _, message := range request.Messages {
		fmt.Fprintf(hash, " %q %q", message.Text, message.ToolCalls)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// openToolbox lists each server's tools once in a run. They are part of every request,
// so a resumed run must see the same ones, even from a server that has since changed or died.
func (t *Task) openToolbox(ctx context.Context, client *llm.Client, c *sealedCase) (*toolbox, error) {
	box := &toolbox{client: client, record: c.record, tools: slices.Clone(recordTools), remote: map[string]remoteTool{}}
	for _, server := range t.servers {
		tools, err := journaled(ctx, client, "forecast/tools/"+server.Name, server.ListTools)
		if err != nil {
			return nil, err
		}
		for _, tool := range tools {
			remote := remoteTool{server, tool.Name}
			tool.Name = freeName(server.Name+"_"+tool.Name, box.tools)
			box.tools, box.remote[tool.Name] = append(box.tools, tool), remote
		}
	}
	return box, nil
}

// freeName makes a name that every provider takes and that no other tool has.
func freeName(name string, taken []llm.Tool) string {
	name = notInToolName.ReplaceAllString(name, "_")
	name = name[:min(len(name), 60)]
	free := name
	for n := 2; slices.ContainsFunc(taken, func(tool llm.Tool) bool { return tool.Name == free }); n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	return free
}

func (b *toolbox) runAll(ctx context.Context, conversation string, calls []llm.ToolCall) ([]mcp.Result, error) {
	results := make([]mcp.Result, len(calls))
	var group errgroup.Group
	for i, call := range calls {
		remote, isRemote := b.remote[call.Name]
		switch {
		case i >= maxCallsPerTurn:
			results[i] = mcp.Failure("at most %d tools run in one turn.", maxCallsPerTurn)
		case !isRemote:
			results[i] = readRecord(b.record, call)
		default:
			group.Go(func() (err error) {
				results[i], err = journaled(ctx, b.client, fmt.Sprintf("forecast/result/%s/%d", conversation, i),
					func(ctx context.Context) (mcp.Result, error) {
						return remote.call(ctx, call.Arguments)
					})
				return err
			})
		}
	}
	return results, group.Wait()
}

// journaled is [llm.Client.Once] for a value with a JSON form.
func journaled[T any](
	ctx context.Context, client *llm.Client, key string, get func(context.Context) (T, error),
) (T, error) {
	var value T
	stored, err := client.Once(ctx, key, func(ctx context.Context) ([]byte, error) {
		fresh, err := get(ctx)
		if err != nil {
			return nil, err
		}
		return json.Marshal(fresh)
	})
	if err == nil {
		err = json.Unmarshal(stored, &value)
	}
	return value, err
}

// decodeArguments takes no text for no arguments, as some models write it.
func decodeArguments(arguments string, into any) error {
	if strings.TrimSpace(arguments) == "" {
		return nil
	}
	return json.Unmarshal([]byte(arguments), into)
}
