package llm

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	"hone/budget"
)

// Class says what to do about a failed attempt.
type Class string

// The classes of failure.
const (
	Transient     Class = "transient"     // try again
	RateLimited   Class = "rate limited"  // slow down and try again
	OutOfCredit   Class = "out of credit" // pause the run
	Misconfigured Class = "misconfigured" // a bad key, model or parameter: pause, unless the model answers others
	TooLong       Class = "too long"      // the input overflows the context: fail the example
	Rejected      Class = "rejected"      // the server will not take this one input: fail the call
	Unusable      Class = "unusable"      // a paid reply that is empty or unreadable: ask again
)

// Cause says why a result is missing. Its words are fixed and never quote a conversation, so they
// can be stored, counted and shared.
type Cause string

// The causes of a missing result.
const (
	CauseFiltered Cause = "content filter"
	CauseRefused  Cause = "refusal"
	CauseTooLong  Cause = "too long"
	CauseThinking Cause = "thinking used the whole cap"
	CauseUnusable Cause = "unusable reply"
	CauseRejected Cause = "rejected"
	CauseOutage   Cause = "provider outage"
)

// FromRequest reports whether what was sent, such as a system prompt, can be to blame.
// It is false for an outage, and for any text that is not one of the causes above.
func (c Cause) FromRequest() bool {
	switch c {
	case CauseFiltered, CauseRefused, CauseTooLong, CauseThinking, CauseUnusable, CauseRejected:
		return true
	}
	return false
}

// Error is a failed attempt, or a call whose attempts all failed.
type Error struct {
	Class Class
	// Cause is needed only where it says more than Class does. Read it with [CauseOf].
	Cause Cause
	// Message holds no key. A [Provider] puts the server's words in it. As those can quote a conversation,
	// the error of a missing result has fixed words in their place.
	Message    string
	Status     int           // the HTTP status, if there was one
	RetryAfter time.Duration // the least wait that the server asked for
	// MaybeBilled says that the model may have done the work, as after a cut connection or a
	// gateway's timeout, so the worst case is charged.
	MaybeBilled bool
}

func (e *Error) Error() string {
	if e.Cause != "" && strings.HasPrefix(e.Message, string(e.Cause)) {
		return e.Message
	}
	return string(e.Class) + ": " + e.Message
}

// CauseOf returns the cause of an error for which [Missing] holds, and "" for any other.
func CauseOf(err error) Cause {
	failed, _ := errors.AsType[*Error](err)
	if !Missing(err) {
		return ""
	}
	return failed.cause()
}

func (e *Error) cause() Cause {
	if e.Cause != "" {
		return e.Cause
	}
	switch e.Class {
	case TooLong:
		return CauseTooLong
	case Unusable:
		return CauseUnusable
	case Rejected, Misconfigured:
		return CauseRejected
	}
	return CauseOutage
}

// ErrPaused means that no call can succeed until the user acts. The run keeps everything and can resume.
var ErrPaused = errors.New("paused")

// Missing reports whether err costs only the one result: the work around it can go on.
// Any other error, such as a spent budget, a pause or an interrupt, stops the run.
func Missing(err error) bool {
	var failed *Error
	return errors.As(err, &failed) && !errors.Is(err, ErrPaused) &&
		!errors.Is(err, budget.ErrExhausted) && !errors.Is(err, context.Canceled)
}

// What servers say when they turn a request down, in lower case.
var (
	spentCredit = regexp.MustCompile(`insufficient[_ ](quota|credit|balance)|credit[_ ]balance` +
		`|spend(ing)?[_ ](limit|cap)|billing_(error|hard_limit|not_active)|usage[_ ]limit|key limit exceeded` +
		`|credits are depleted`)
	heldCredit = regexp.MustCompile(`in[-_]flight`) // for other calls, which will give most of it back
	dailyQuota = regexp.MustCompile(`per[- ]?day`)
	passing    = regexp.MustCompile(`rate[-_ ]limit|slow_down|too many requests|per[- ]?minute|retry`)
	overflow   = regexp.MustCompile(`context[_ ](length|size|window|limit)|(prompt|input) is too long` +
		`|input token count|maximum model length|max_model_len|string_above_max_length`)
	filtered = regexp.MustCompile(`content[_ ]?(filter|policy|management|safety)|moderation|flagged|invalid_prompt` +
		`|guardrail|responsibleai`)
	badInput   = regexp.MustCompile(`could not finish|\bimage`)
	badSetting = regexp.MustCompile(
		`(unsupported|unknown|unrecognized|unexpected)[_ ](parameter|value|field|name|request argument|keyword)` +
			`|not support|is deprecated|extra inputs|extra_forbidden|model_not_found|(valid|unknown) model` +
			`|failed_precondition|api[_ ]key|max_(completion_)?tokens|reasoning[_.]effort|service_tier|tool.choice` +
			`|--jinja|temperature.? (must|may only)`)
	// badOutput is a reply that the server got from the model, could not parse and did not send.
	badOutput = regexp.MustCompile(`json_validate_failed|tool_use_failed|output_parse_failed`)
	timedOut  = regexp.MustCompile(`(upstream|request|gateway|read|response) (timed|time).?out|deadline.exceeded`)
)

// Statuses that net/http has no name for.
const (
	statusClientClosed  = 499 // from Gemini and some proxies, for a request that was cancelled on the way
	statusOriginError   = 520 // from Cloudflare, for a server that broke off
	statusOriginTimeout = 524 // from Cloudflare, for a server that took the request and was too slow
)

// Classify returns the failure that an HTTP status and a server's words, error codes included, stand for.
// The status is 0 when there is none. It is for those who implement [Provider], who add the Message.
func Classify(status int, words string) *Error {
	words = strings.ToLower(words)
	failure := &Error{Class: classOf(status, words), Status: status}
	if failure.Class == Rejected && filtered.MatchString(words) {
		failure.Cause = CauseFiltered
	}
	switch status {
	// A gateway that stops waiting does not stop the model.
	case http.StatusRequestTimeout, statusClientClosed, http.StatusGatewayTimeout, statusOriginError,
		statusOriginTimeout:
		failure.MaybeBilled = true
	default:
		failure.MaybeBilled = failure.Class == Unusable || failure.Class == Transient && timedOut.MatchString(words)
	}
	return failure
}

func classOf(status int, words string) Class {
	says := func(pattern *regexp.Regexp) bool { return pattern.MatchString(words) }
	switch {
	case status == http.StatusPaymentRequired && says(heldCredit):
		return RateLimited
	case status == http.StatusPaymentRequired, status < 500 && says(spentCredit):
		return OutOfCredit
	case status == http.StatusTooManyRequests, status < 300 && strings.Contains(words, "quota"):
		return classifyLimit(words)
	case says(badOutput):
		return Unusable
	case status == http.StatusRequestEntityTooLarge, status < 500 && says(overflow),
		strings.Contains(words, "context length"):
		return TooLong
	case status < 300 && says(passing):
		return RateLimited
	case status == http.StatusNotImplemented, strings.Contains(words, "requires more system memory"):
		return Misconfigured
	case status < 300, status >= statusClientClosed,
		status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooEarly:
		return Transient
	case status == http.StatusBadRequest, status == http.StatusUnprocessableEntity:
		// An unexplained objection fails one call. Were it to pause the run, no resume could get past that input.
		if says(badSetting) && !says(badInput) && !says(filtered) {
			return Misconfigured
		}
		return Rejected
	case status == http.StatusForbidden && (says(filtered) || says(badInput)) && !strings.HasPrefix(words, "<"):
		return Rejected
	}
	return Misconfigured
}

// classifyLimit tells a limit that a short wait clears from one that it does not.
func classifyLimit(words string) Class {
	switch {
	case strings.Contains(words, "request too large"): // larger than a whole minute's tokens
		return TooLong
	case dailyQuota.MatchString(words),
		strings.Contains(words, "exceeded your current quota") && !passing.MatchString(words):
		return OutOfCredit
	}
	return RateLimited
}
