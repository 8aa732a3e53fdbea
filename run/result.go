package run

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"hone/budget"
	"hone/internal/fault"
	"hone/internal/shell"
	"hone/llm"
)

// Stop is why a run is not running.
type Stop string

// The ways in which a run stops.
const (
	Running     Stop = ""
	Done        Stop = "done"
	Budget      Stop = "budget"
	Converged   Stop = "converged"
	Paused      Stop = "paused"
	Interrupted Stop = "interrupted"
	Failed      Stop = "failed"
)

// Finished reports whether the run has done all that its budget asks for, so that a resume has nothing to add.
func (s Stop) Finished() bool { return s == Done || s == Budget || s == Converged }

// StopFor returns why a run stopped whose work ended with err.
func StopFor(err error) Stop {
	switch {
	case err == nil:
		return Done
	case errors.Is(err, llm.ErrPaused):
		return Paused
	case errors.Is(err, budget.ErrExhausted):
		return Budget
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return Interrupted
	}
	return Failed
}

// Summary is what every kind of result says of its run. Results embed it.
type Summary struct {
	Kind      string        `json:"kind"`
	Stopped   Stop          `json:"stopped"`
	Simulated bool          `json:"simulated"` // some model was no real one
	Budget    budget.Amount `json:"budget"`
	Spent     Spending      `json:"spent"`
	ByRole    []RoleCost    `json:"by_role"`
	// Reused lists the runs that calls were taken from, at no charge.
	Reused []llm.Reused `json:"reused,omitempty"`
}

// Spending is what a run has used of its budget.
type Spending struct {
	budget.Amount
	// Unconfirmed is the part that is a worst case, because the server's bill never arrived.
	Unconfirmed budget.Amount `json:"unconfirmed,omitzero"`
	// Wasted is the part that bought no result.
	Wasted budget.Amount `json:"wasted,omitzero"`
	// Held is no part of it: it is the worst case of the batches that are still running.
	Held budget.Amount `json:"held,omitzero"`
}

// RoleCost is what one model has cost in one role.
type RoleCost struct {
	Role   llm.Role     `json:"role"`
	Model  string       `json:"model"`
	Calls  int64        `json:"calls"`
	Tokens int64        `json:"tokens"`
	USD    float64      `json:"usd"`
	Usage  budget.Usage `json:"usage"` // the tokens by kind, as far as the server reported them
}

// Summarize returns the run's summary as of now.
func (r *Run) Summarize(stopped Stop) Summary {
	accounts := r.client.Accounts()
	summary := Summary{Stopped: stopped, Budget: r.caps, Spent: r.spending(accounts), ByRole: []RoleCost{}}
	summary.Reused = r.client.Reused()
	summary.Spent.Held = r.client.Batches().Held
	r.reporter.update(func() { summary.Kind = r.reporter.kind })
	for _, a := range accounts {
		summary.Simulated = summary.Simulated || a.Simulated
		cost := RoleCost{a.Role, a.Model, a.Spent.Calls, a.Spent.Tokens, a.Spent.USD, a.Usage}
		summary.ByRole = append(summary.ByRole, cost)
	}
	return summary
}

// spending adds up accounts, so that a summary agrees with itself while calls go on.
func (r *Run) spending(accounts []llm.Account) Spending {
	spent := r.Spent()
	total := Spending{Evaluations: spent.Evaluations, Time: spent.Time}
	for _, a := range accounts {
		total.Amount = total.Add(a.Spent)
		total.Unconfirmed, total.Wasted = total.Unconfirmed.Add(a.Unconfirmed), total.Wasted.Add(a.Wasted)
	}
	return total
}

// stop is promoted to the results that embed a Summary.
func (s Summary) stop() Stop { return s.Stopped }

// Publish rewrites result.json. If the result embeds a [Summary], the status takes over whether
// and why the run has stopped.
func (r *Run) Publish(result any) error {
	if err := r.writeJSON(resultFile, result); err != nil {
		return err
	}
	summary, embeds := result.(interface{ stop() Stop })
	if !embeds {
		return nil
	}
	r.reporter.update(func() { r.reporter.stopped, r.reporter.published = summary.stop(), true })
	if summary.stop() == Running {
		return nil
	}
	return r.report(true)
}

// ReadResult decodes the latest result of the run in dir, which may be live.
// Read it into a [Summary] to learn its kind. With no result yet, the error is [fs.ErrNotExist].
func ReadResult(dir string, into any) error {
	if err := checkFormat(dir); err != nil {
		return err
	}
	err := readJSON(dir, resultFile, into)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.WithHint(noResult{dir}, "see how far it has come with: "+shell.Command("status", dir))
	}
	return withRepairHint(err, dir)
}

// withRepairHint explains the failure to read a file that the run can write again from its store.
func withRepairHint(err error, dir string) error {
	if _, garbled := errors.AsType[*json.SyntaxError](err); garbled {
		return fault.WithHint(err, "the store can write it anew: "+shell.Command("resume", dir))
	}
	return err
}

// setAsideDamagedResult renames a result.json that is not JSON, so that no engine stumbles over it.
func (r *Run) setAsideDamagedResult() {
	path := filepath.Join(r.dir, resultFile)
	if data, err := os.ReadFile(path); err == nil && !json.Valid(data) {
		_ = os.Rename(path, path+".damaged") // if it stays, reading it gives the error
	}
}

type noResult struct{ dir string }

func (e noResult) Error() string { return "the run in " + e.dir + " has no result yet" }
func (e noResult) Unwrap() error { return fs.ErrNotExist }
