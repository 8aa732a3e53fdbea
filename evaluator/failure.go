package evaluator

import (
	"errors"
	"fmt"
	"strings"

	"hone/llm"
)

// causeInvalid is the cause of a grade that a task returned, and that holds no usable score.
const causeInvalid llm.Cause = "invalid score"

// Failure says why an answer or a grade is missing. Its zero value means that it is not.
type Failure struct {
	// Missing says it in words. hone puts none of a server's in it, as they can quote a conversation.
	Missing string `json:"missing,omitempty"`
	// Cause is empty in the records of older runs, and where no call failed. Count by [Failure.Why].
	Cause llm.Cause `json:"cause,omitempty"`
	// Role is the part whose work failed. The grade of a missing answer has the answer's Failure.
	Role llm.Role `json:"failed_role,omitempty"`
	// TooLong marks a context overflow, which fails the example for every prompt alike.
	TooLong bool `json:"too_long,omitempty"`
}

// Why returns the cause in fixed words that are safe to share, also for a record that states none.
// It is empty when nothing is missing.
func (f Failure) Why() llm.Cause {
	if f.Missing == "" || f.Cause != "" {
		return f.Cause
	}
	// Older runs wrote the class of the error, a colon, and the server's words.
	switch class, _, _ := strings.Cut(f.Missing, ":"); llm.Class(class) {
	case llm.Transient, llm.RateLimited, llm.TooLong, llm.Rejected, llm.Unusable:
		return llm.CauseOf(&llm.Error{Class: llm.Class(class)})
	}
	return "other"
}

// PromptAtFault reports whether the failure counts against the system prompt: the target thought until
// its cap ran out, wrote nothing, or was stopped by a filter. An outage, an example that is too long
// and a judge's failure count against no prompt.
func (f Failure) PromptAtFault() bool {
	return f.Role == llm.Target && f.Cause.FromRequest() && !f.TooLong
}

// asFailure separates the errors that lose one result from those that stop the run.
// Without an error it returns the failure that the task itself stated, if any.
func asFailure(role llm.Role, stated Failure, err error) (Failure, error) {
	failed, _ := errors.AsType[*llm.Error](err)
	switch {
	case err == nil && stated.Missing != "":
		stated.Role = role
		return stated, nil
	case !llm.Missing(err):
		return Failure{}, err
	}
	cause := llm.CauseOf(err)
	failure := Failure{Missing: string(cause), Cause: cause, Role: role, TooLong: failed.Class == llm.TooLong}
	if failed.Status != 0 {
		failure.Missing += fmt.Sprintf(" (HTTP %d)", failed.Status)
	}
	return failure, nil
}
