package llm

import (
	"net/http"
	"regexp"
	"strings"
)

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
