package llm

import (
	"net/http"
	"regexp"
	"strings"
)

// What servers say when they turn a request down, in lower case.
var (
	spentCredit = regexp.MustCompile(`insufficient[_ ](quota|credit|balance)|credit[_ ]balance|spend(ing)?[_ ](limit|cap)` +
		`|billing_(error|hard_limit|not_active)|usage[_ ]limit|key limit exceeded|credits are depleted`)
	dailyQuota = regexp.MustCompile(`per[- ]?day`)
	passing    = regexp.MustCompile(`rate[-_ ]limit|slow_down|too many requests|per[- ]?minute|retry`)
	overflow   = regexp.MustCompile(`context[_ ](length|size|window|limit)|(prompt|input) is too long|input token count` +
		`|maximum model length|max_model_len|string_above_max_length`)
	badInput   = regexp.MustCompile(`content[_ ](filter|policy|management)|moderation|flagged|invalid_prompt|could not finish|\bimage`)
	badSetting = regexp.MustCompile(`(unsupported|unknown|unrecognized|unexpected)[_ ](parameter|value|field|name|request argument|keyword)` +
		`|not support|is deprecated|extra inputs|extra_forbidden|model_not_found|(valid|unknown) model|failed_precondition` +
		`|api[_ ]key|max_(completion_)?tokens|reasoning[_.]effort|service_tier|tool.choice|--jinja|temperature.? (must|may only)`)
)

// statusClientClosed is what Gemini and some proxies send for a request that was cancelled on the way.
const statusClientClosed = 499

// Classify returns the class of a failure from its HTTP status and the server's words, error codes included.
// The status is 0 when there is none. It is for those who implement [Provider].
func Classify(status int, words string) Class {
	words = strings.ToLower(words)
	says := func(pattern *regexp.Regexp) bool { return pattern.MatchString(words) }
	switch {
	case status == http.StatusPaymentRequired, status < 500 && says(spentCredit):
		return OutOfCredit
	case status == http.StatusTooManyRequests, status < 300 && strings.Contains(words, "quota"):
		return classifyLimit(words)
	case status == http.StatusRequestEntityTooLarge, status < 500 && says(overflow), strings.Contains(words, "context length"):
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
		if says(badSetting) && !says(badInput) {
			return Misconfigured
		}
		return Rejected
	case status == http.StatusForbidden && says(badInput) && !strings.HasPrefix(words, "<"):
		return Rejected
	}
	return Misconfigured
}

// classifyLimit tells a limit that a short wait clears from one that it does not.
func classifyLimit(words string) Class {
	switch {
	case strings.Contains(words, "request too large"): // larger than a whole minute's tokens
		return TooLong
	case dailyQuota.MatchString(words), strings.Contains(words, "exceeded your current quota") && !passing.MatchString(words):
		return OutOfCredit
	}
	return RateLimited
}
