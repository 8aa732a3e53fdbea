// Package forecast is the task of predicting what clinicians do next, after the ClinicBench method:
// a model gets a patient's record up to a cutoff, and names the actions of the days that follow.
//
// [Load] and [Case.Example] turn records into examples, and a [Task] runs in any engine that takes an
// [evaluator.Task]. A record is cut once, when it becomes an example: what lies beyond the cutoff is
// dropped, but for the actions in the window, which only the judge sees. The judge rates how far
// predicted and true actions agree in meaning, and code does the rest: see [Weights].
// [Summarize] says where the score was lost.
//
// The published method gives no weights, so scores are not comparable with the published ones.
package forecast

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"hone/budget"
	"hone/evaluator"
	"hone/forecast/internal/mcp"
	"hone/internal/fault"
)

// Name is what runs and settings call this task.
const Name = "forecast"

// Mode is how the target gets the record.
type Mode string

// The two modes.
const (
	InPrompt Mode = "prompt" // whole, in one call
	AsAgent  Mode = "agent"  // through tools, over several turns
)

// Settings are all that can change a forecast or its score. They hold no secret.
type Settings struct {
	Mode Mode `json:"mode"`
	// MaxTurns bounds an agent's calls for one forecast. In the last it has no tools.
	MaxTurns int      `json:"max_turns"`
	Servers  []Server `json:"servers,omitempty"`
	Weights  Weights  `json:"weights"`
}

// Server is an MCP server whose tools an agent may call. What the agent passes to a tool may carry patient data.
// It names secrets by their environment variables, and holds none.
type Server struct {
	Name string `json:"name" yaml:"name"`
	// URL is a streamable HTTP endpoint. ${NAME} in it stands for an environment variable.
	URL string `json:"url,omitempty" yaml:"url,omitempty"`
	// APIKeyEnv names the variable that holds a bearer token for the URL.
	APIKeyEnv string `json:"api_key_env,omitempty" yaml:"api_key_env,omitempty"`
	// Command is a program and its arguments, which speaks MCP on standard input and output.
	Command []string `json:"command,omitempty" yaml:"command,omitempty"`
	// Env names the variables that the Command gets, beside the few that any program needs.
	Env []string `json:"env,omitempty" yaml:"env,omitempty"`
	// Tools narrows the server to these tools. Default: all of them.
	Tools []string `json:"tools,omitempty" yaml:"tools,omitempty"`
	// Timeout bounds one call, and the start. It may change when a run resumes. Default: 30 seconds.
	Timeout time.Duration `json:"-" yaml:"timeout,omitempty"`
}

// Defaults returns the settings to start from.
func Defaults() Settings {
	return Settings{
		Mode: InPrompt, MaxTurns: 6,
		Weights: Weights{
			Meaning: 0.5, Keywords: 0.3, Timing: 0.2, Missing: 1, Extra: 0.5, OnTimeDays: 3, OffTimeDays: 14,
		},
	}
}

func (s Settings) check() error {
	switch {
	case s.Mode != InPrompt && s.Mode != AsAgent:
		return fmt.Errorf("mode is %q; it must be %s or %s", s.Mode, InPrompt, AsAgent)
	case s.Mode == AsAgent && (s.MaxTurns < 2 || s.MaxTurns > maxTurns):
		return fmt.Errorf("max_turns is %d; it must be from 2, to look and then to answer, to %d", s.MaxTurns,
			maxTurns)
	case s.Mode == InPrompt && len(s.Servers) > 0:
		return fault.WithHint(errors.New("only an agent can use tool servers"), "set mode: agent under forecast")
	}
	for i, server := range s.Servers {
		if err := mcp.Server(server).Check(); err != nil {
			return fmt.Errorf("tool server %q: %w", server.Name, err)
		}
		if slices.ContainsFunc(s.Servers[:i], func(other Server) bool { return other.Name == server.Name }) {
			return fmt.Errorf("two tool servers are named %q", server.Name)
		}
	}
	return s.Weights.check()
}

// Task is the forecast task. Its JSON form is its Settings. It is safe for concurrent use.
type Task struct {
	settings Settings
	servers  []*mcp.Connection
}

var _ evaluator.Task = (*Task)(nil)

// New checks the settings. It starts no tool server and reaches none until an answer needs it.
func New(settings Settings) (*Task, error) {
	if err := settings.check(); err != nil {
		return nil, fault.Misuse(fmt.Errorf("forecast: %w", err))
	}
	task := &Task{settings: settings}
	for _, server := range settings.Servers {
		task.servers = append(task.servers, mcp.NewConnection(mcp.Server(server)))
	}
	return task, nil
}

// Close ends the sessions with tool servers, and stops those that the task started.
func (t *Task) Close() {
	for _, server := range t.servers {
		server.Close()
	}
}

// MarshalJSON implements [json.Marshaler].
func (t *Task) MarshalJSON() ([]byte, error) { return json.Marshal(t.settings) }

// Name implements [evaluator.Task].
func (*Task) Name() string { return Name }

// Brief implements [evaluator.Task].
func (t *Task) Brief() string {
	reads := "reads"
	if t.settings.Mode == AsAgent {
		reads = "uses tools to read"
	}
	return "The assistant " + reads + " a patient's record up to a cutoff and lists, each with its day, the labs, " +
		"imaging, treatments, procedures, referrals and follow-up that clinicians will carry out next; it earns " +
		"credit for naming the true actions exactly and on time, and loses it for each one that it misses and " +
		"each one that it adds."
}

// Estimate implements [evaluator.Task].
func (t *Task) Estimate(q evaluator.Question, judge evaluator.Judge) (answer, grade budget.Amount) {
	c, err := caseOf(q.Example)
	if err != nil {
		return answer, grade
	}
	if q.Target != nil {
		answer = t.estimateAnswer(q, c)
	}
	if judge.Model != nil {
		// A forecast is taken to be about as long as the truth.
		grade = judge.Model.Estimate(ratingRequest(judge, c.Truth, c.Truth), len(c.Truth)*typicalRatingTokens)
		grade.Evaluations = 1
	}
	return answer, grade
}
