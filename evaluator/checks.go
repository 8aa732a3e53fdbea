package evaluator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"hone/dataset"
	"hone/internal/fault"
	"hone/internal/shell"
	"hone/internal/worker"
	"hone/llm"
)

func isJudged(c dataset.Criterion) bool { return c.Check == nil }

// judgedPart returns the example as a judge is shown it: without the criteria that a check decides.
func judgedPart(example *dataset.Example) *dataset.Example {
	isChecked := func(c dataset.Criterion) bool { return !isJudged(c) }
	if !slices.ContainsFunc(example.Rubric, isChecked) {
		return example
	}
	part := *example
	part.Rubric = slices.DeleteFunc(slices.Clone(part.Rubric), isChecked)
	return &part
}

// runChecks returns a grade with the verdicts of the example's checks. The others are missing.
func (r Rubric) runChecks(
	ctx context.Context, client *llm.Client, example *dataset.Example, answer string,
) (grade Grade, err error) {
	grade.Verdicts = slices.Repeat([]Verdict{{Missing: true}}, len(example.Rubric))
	for i, criterion := range example.Rubric {
		var verdict Verdict
		switch {
		case isJudged(criterion):
			continue
		case len(criterion.Check.Command) > 0:
			verdict, err = r.Commands.score(ctx, client, example, criterion, answer)
		default:
			var met bool
			met, verdict.Explanation, err = criterion.Check.Decide(answer)
			verdict.Credit = creditOf(met)
		}
		if errors.Is(err, errNoScore) {
			verdict, grade.Failure = Verdict{Missing: true}, Failure{Missing: err.Error(), Cause: causeCommand}
		} else if err != nil {
			return Grade{}, err
		}
		verdict.Checked = true
		grade.Verdicts[i] = verdict
	}
	return grade, nil
}

func creditOf(met bool) float64 {
	if met {
		return 1
	}
	return 0
}

// causeCommand is the cause of a grade that is missing because a scoring command gave no score.
const causeCommand llm.Cause = "scoring command failed"

// Commands runs the scoring commands of criteria, but only those that it was told to allow: examples may come from
// anyone. The zero value allows none.
type Commands struct {
	allowed map[string]*command
}

type command struct {
	pool     *worker.Pool
	failures atomic.Int64 // in a row
}

// Allow lets a command run in a folder, which is the working one for "". Call it before the run.
// report, which may be nil, is told how a process failed.
func (c *Commands) Allow(args []string, dir string, report func(text string)) error {
	program := worker.Command{Args: args, Dir: dir, Workers: commandWorkers, Report: report}
	if err := program.Check(); err != nil {
		return fault.Misusef("the scoring command: %w", err)
	}
	if c.allowed == nil {
		c.allowed = map[string]*command{}
	}
	if c.allowed[shell.Line(args)] == nil {
		c.allowed[shell.Line(args)] = &command{pool: worker.NewPool(program)}
	}
	return nil
}

// Close ends the commands' processes.
func (c *Commands) Close() {
	for _, command := range c.allowed {
		command.pool.Close()
	}
}

// find may be called on nil.
func (c *Commands) find(args []string) (*command, error) {
	if c != nil && c.allowed[shell.Line(args)] != nil {
		return c.allowed[shell.Line(args)], nil
	}
	return nil, fault.WithHint(
		fault.Misusef("a criterion has the scoring command %q, which has no leave to run", shell.Line(args)),
		"name the file that holds it with --rubric; in Go, allow it in the Commands of evaluator.Rubric")
}

// scoreRequest is the line that a scoring command reads. Like a judge, it is not told the prompt or the target.
type scoreRequest struct {
	ID        string            `json:"prompt_id"`
	Messages  []llm.Message     `json:"messages"`
	Variables map[string]string `json:"variables"`
	Ideal     string            `json:"ideal_completion,omitempty"`
	Criterion string            `json:"criterion"`
	Answer    string            `json:"answer"`
}

// errNoScore is a failure that loses one grade.
var errNoScore = errors.New(string(causeCommand))

// score returns a command's verdict, which the run stores.
func (c *Commands) score(
	ctx context.Context, client *llm.Client, example *dataset.Example, criterion dataset.Criterion, answer string,
) (verdict Verdict, err error) {
	program, err := c.find(criterion.Check.Command)
	if err != nil {
		return verdict, err
	}
	request := scoreRequest{example.ID, example.Conversation, example.Variables, example.Ideal, criterion.Text, answer}
	if request.Variables == nil {
		request.Variables = map[string]string{}
	}
	line, err := json.Marshal(request)
	if err != nil {
		return verdict, err
	}
	key := fmt.Sprintf("command/%q/%s", criterion.Check.Command, line)
	stored, err := client.Once(ctx, key, func(ctx context.Context) ([]byte, error) {
		verdict, err := program.ask(ctx, line)
		if err != nil {
			return nil, err
		}
		return json.Marshal(verdict)
	})
	if err == nil {
		err = json.Unmarshal(stored, &verdict)
	}
	if criterion.Check.Not {
		verdict.Credit = 1 - verdict.Credit
	}
	return verdict, err
}

// ask tries twice. It stops the run once the command has failed on several answers in a row.
func (c *command) ask(ctx context.Context, line []byte) (verdict Verdict, err error) {
	var stated string
	for range 2 {
		attempt, cancel := context.WithTimeout(ctx, commandTimeout)
		err = c.pool.Ask(attempt, line, func(reply []byte) (err error) {
			verdict, stated, err = readScore(reply)
			return err
		})
		if cancel(); err == nil || ctx.Err() != nil {
			break
		}
	}
	switch {
	case ctx.Err() != nil:
		return verdict, context.Cause(ctx)
	case err == nil && stated == "":
		c.failures.Store(0)
		verdict.Explanation = c.pool.Hide(verdict.Explanation)
		return verdict, nil
	case c.failures.Add(1) < maxCommandFailures:
		return verdict, errNoScore
	case err == nil:
		err = errors.New("it sent an error") // whose words may quote a conversation
	}
	return verdict, fault.WithHint(
		fmt.Errorf("a scoring command gave no score for %d answers in a row: %w", maxCommandFailures, err),
		`for each line that it reads, it must write and flush one, such as {"score": 1}`)
}

// readScore returns the verdict in a command's line, or else the error that it states.
func readScore(line []byte) (verdict Verdict, stated string, err error) {
	var reply struct {
		Score       any    `json:"score"`
		Explanation string `json:"explanation"`
		Error       string `json:"error"`
	}
	if json.Unmarshal(line, &reply) != nil {
		return verdict, "", errors.New("its line is no JSON object, or its explanation or error is not text")
	}
	verdict.Explanation = reply.Explanation
	switch score := reply.Score.(type) {
	case bool:
		return Verdict{Credit: creditOf(score), Explanation: reply.Explanation}, reply.Error, nil
	case float64:
		if verdict.Credit = score; score >= 0 && score <= 1 {
			return verdict, reply.Error, nil
		}
	}
	if reply.Error == "" {
		err = errors.New(`its "score" is not true, false or a number from 0 to 1`)
	}
	return verdict, reply.Error, err
}
