package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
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
	if bytes.Contains(body, []byte(`"error"`)) {
		_ = json.Unmarshal(body, &parsed) // what does not parse is for the dialect to report
	}
	if len(parsed.Error) == 0 || string(parsed.Error) == "null" || len(parsed.Choices) > 0 {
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

func (c *complaint) failure() *llm.Error {
	return &llm.Error{Class: llm.Classify(c.status, c.words()), Message: c.Error(), RetryAfter: c.retryAfter()}
}

// echoes are the fields in which servers quote the request or the reply, whose words must not be taken for theirs.
var echoes = []string{"input", "body", "flagged_input", "failed_generation"}

// words returns all that the server said, in lower case: messages, codes and details.
func (c *complaint) words() string {
	var body any
	if json.Unmarshal([]byte(c.body), &body) != nil {
		return strings.ToLower(strings.TrimSpace(c.body))
	}
	return strings.ToLower(strings.Join(appendStrings(nil, body), "\n"))
}

func appendStrings(all []string, value any) []string {
	switch v := value.(type) {
	case string:
		return append(all, v)
	case []any:
		for _, item := range v {
			all = appendStrings(all, item)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if !slices.Contains(echoes, name) {
				all = appendStrings(all, v[name])
			}
		}
	}
	return all
}

var retryDelay = regexp.MustCompile(`"retryDelay":\s*"([\d.]+)s"`)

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
