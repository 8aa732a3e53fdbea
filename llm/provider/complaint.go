package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"hone/llm"
)

// complaint is a server's statement that it did not serve a request. It is not billed.
type complaint struct {
	status int
	header http.Header
	body   string
}

// errorBody covers the shapes in which servers put an error.
type errorBody struct {
	Error   json.RawMessage `json:"error"` // an errorDetail, or text
	Message string          `json:"message"`
	Detail  json.RawMessage `json:"detail"`
	Choices []struct{}      `json:"choices"`
}

type errorDetail struct {
	Message string          `json:"message"`
	Code    json.RawMessage `json:"code"` // an HTTP status, or a word
}

// complaintIn returns the complaint in a response, which some routers send with status 200, or nil.
func complaintIn(resp *http.Response, body []byte) *complaint {
	if resp.StatusCode >= http.StatusMultipleChoices {
		return &complaint{resp.StatusCode, resp.Header, string(body)}
	}
	var parsed errorBody
	if !bytes.Contains(body, []byte(`"error"`)) || json.Unmarshal(body, &parsed) != nil ||
		len(parsed.Error) == 0 || string(parsed.Error) == "null" || len(parsed.Choices) > 0 {
		return nil
	}
	status := resp.StatusCode
	var detail errorDetail
	if json.Unmarshal(parsed.Error, &detail) == nil {
		if code, _ := strconv.Atoi(strings.Trim(string(detail.Code), `"`)); code >= 400 && code < 600 {
			status = code
		}
	}
	return &complaint{status, resp.Header, string(body)}
}

// Error returns the status with the server's own words.
func (c *complaint) Error() string {
	if c.status/100 == 3 {
		return fmt.Sprintf("HTTP %d: redirects are not followed; set base_url to the address itself (%s)",
			c.status, withoutCredentials(c.header.Get("Location")))
	}
	// Whatever does not parse stays empty, and the whole body stands in.
	var parsed errorBody
	var detail errorDetail
	var text string
	_ = json.Unmarshal([]byte(c.body), &parsed)
	_ = json.Unmarshal(parsed.Error, &detail)
	_ = json.Unmarshal(parsed.Error, &text)
	return fmt.Sprintf("HTTP %d: %s", c.status,
		cmp.Or(detail.Message, parsed.Message, text, string(parsed.Detail), c.body, http.StatusText(c.status)))
}

// What servers say, matched against the whole body in lower case.
var (
	spentQuota = regexp.MustCompile(`insufficient[_ ](quota|credit|balance)|credit[_ ]balance|spend(ing)?[_ ](limit|cap)|billing_(error|hard_limit|not_active)` +
		`|usage[_ ]limit|key limit exceeded|credits are depleted|perday|per[- ]day`)
	overflow = regexp.MustCompile(`context[_ ](length|size|window|limit)|(prompt|input) is too long|input token count|maximum model length` +
		`|max_model_len|request too large|string_above_max_length|reduce the length`)
	refusesInput = regexp.MustCompile(`content[_ ](filter|policy|management)|moderation|flagged|invalid_prompt|image`)
	mentionsKey  = regexp.MustCompile(`api[_ ]key|authentication_error`)
	badSetting   = regexp.MustCompile(`(unsupported|unknown|unrecognized|unexpected)[_ ](parameter|value|field|name|request argument|keyword)` +
		`|not support|is deprecated|extra inputs|extra_forbidden|model_not_found|(invalid|valid|unknown) model|failed_precondition` +
		`|temperature|max_(completion_)?tokens|reasoning[_.]effort|service_tier|tool.choice|--jinja|requires more system memory`)
	slowDown = regexp.MustCompile(`rate[_ ]limit|slow_down|too many requests`)

	rejectsTemperature    = regexp.MustCompile(`temperature`)
	wantsCompletionTokens = regexp.MustCompile(`use .?max_completion_tokens`)
	namesSchema           = regexp.MustCompile(`response_?format|json.?(schema|mode)|response_?(schema|mime)|output_(config\.)?format|structured.output|grammar`)

	retryDelay = regexp.MustCompile(`"retryDelay":\s*"([\d.]+)s"`)
)

func (c *complaint) classify() *llm.Error {
	return &llm.Error{Class: c.class(), Message: c.Error(), RetryAfter: c.retryAfter()}
}

func (c *complaint) class() llm.Class {
	says := func(pattern *regexp.Regexp) bool { return pattern.MatchString(strings.ToLower(c.body)) }
	switch status := c.status; {
	case status == http.StatusPaymentRequired, status < 500 && says(spentQuota):
		return llm.OutOfCredit
	case status == http.StatusRequestEntityTooLarge, says(overflow):
		return llm.TooLong
	case status == http.StatusTooManyRequests, status < 300 && says(slowDown):
		return llm.RateLimited
	case status == http.StatusNotImplemented:
		return llm.Misconfigured
	case status < 300, status >= 500, status == http.StatusRequestTimeout, status == http.StatusConflict,
		status == http.StatusTooEarly, status == statusClientClosed:
		return llm.Transient
	case status == http.StatusBadRequest, status == http.StatusUnprocessableEntity:
		// An unexplained objection fails one call. Were it to pause the run, no resume could get past that input.
		if says(mentionsKey) || says(badSetting) && !says(refusesInput) {
			return llm.Misconfigured
		}
		return llm.Rejected
	case status == http.StatusForbidden && says(refusesInput) && !strings.HasPrefix(strings.TrimSpace(c.body), "<"):
		return llm.Rejected
	}
	return llm.Misconfigured
}

// statusClientClosed is what Gemini and some proxies send for a request that was cancelled on the way.
const statusClientClosed = 499

// retryAfter returns the wait that the server asks for, in a header or, for Gemini, in the body.
func (c *complaint) retryAfter() time.Duration {
	wait := func(number string, unit time.Duration) time.Duration {
		if n, err := strconv.ParseFloat(number, 64); err == nil && n > 0 {
			return time.Duration(min(n*float64(unit), float64(24*time.Hour)))
		}
		return 0
	}
	if date, err := http.ParseTime(c.header.Get("Retry-After")); err == nil {
		return max(time.Until(date), 0)
	}
	if match := retryDelay.FindStringSubmatch(c.body); match != nil {
		return wait(match[1], time.Second)
	}
	return cmp.Or(wait(c.header.Get("Retry-After-Ms"), time.Millisecond), wait(c.header.Get("Retry-After"), time.Second))
}
