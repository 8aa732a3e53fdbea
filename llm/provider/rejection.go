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

// rejection is a server's statement that it did not serve a request.
type rejection struct {
	status int
	header http.Header
	body   string
}

// errorBody covers the shapes in which servers put an error.
type errorBody struct {
	Error   json.RawMessage `json:"error"` // an errorDetail, or text
	Message string          `json:"message"`
	Detail  json.RawMessage `json:"detail"`

	// With one of these, the body is a reply that ended badly.
	Choices []struct{} `json:"choices"`
	Output  []struct{} `json:"output"`
}

type errorDetail struct {
	Message  string          `json:"message"`
	Code     json.RawMessage `json:"code"` // an HTTP status, or a word
	Metadata struct {
		Raw string `json:"raw"` // what a router was told by the model's host
	} `json:"metadata"`
}

// rejectionIn returns the rejection in a response, which some routers send with status 200, or nil.
func rejectionIn(resp *http.Response, body []byte) *rejection {
	if resp.StatusCode >= http.StatusMultipleChoices {
		return &rejection{resp.StatusCode, resp.Header, string(body)}
	}
	var parsed errorBody
	if bytes.Contains(body, []byte(`"error"`)) {
		_ = json.Unmarshal(body, &parsed) // what does not parse is for the protocol to report
	}
	if len(parsed.Error) == 0 || string(parsed.Error) == "null" || len(parsed.Choices) > 0 || parsed.Output != nil {
		return nil
	}
	status := resp.StatusCode
	var detail errorDetail
	if json.Unmarshal(parsed.Error, &detail) == nil {
		if code, _ := strconv.Atoi(strings.Trim(string(detail.Code), `"`)); code >= 400 && code < 600 {
			status = code
		}
	}
	return &rejection{status, resp.Header, string(body)}
}

// Error returns the status with the server's own words.
func (r *rejection) Error() string {
	if r.status/100 == 3 {
		return fmt.Sprintf("HTTP %d: redirects are not followed; give the address itself (%s)",
			r.status, withoutCredentials(r.header.Get("Location")))
	}
	// Whatever does not parse stays empty, and the whole body stands in.
	var parsed errorBody
	var detail errorDetail
	var text string
	_ = json.Unmarshal([]byte(r.body), &parsed)
	_ = json.Unmarshal(parsed.Error, &detail)
	_ = json.Unmarshal(parsed.Error, &text)
	message := strings.TrimSpace(detail.Message + " " + detail.Metadata.Raw)
	return fmt.Sprintf("HTTP %d: %s", r.status,
		cmp.Or(message, parsed.Message, text, string(parsed.Detail), r.body, http.StatusText(r.status)))
}

func (r *rejection) failure() *llm.Error {
	failure := llm.Classify(r.status, r.words())
	failure.Message, failure.RetryAfter = r.Error(), r.retryAfter()
	return failure
}

// echoes are the fields in which servers quote the request or the reply, whose words must not be taken for theirs.
var echoes = []string{"input", "body", "flagged_input", "failed_generation"}

// words returns all that the server said, in lower case: messages, codes and details.
func (r *rejection) words() string {
	var body any
	if json.Unmarshal([]byte(r.body), &body) != nil {
		return strings.ToLower(strings.TrimSpace(r.body))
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
func (r *rejection) retryAfter() time.Duration {
	wait := func(number string, unit time.Duration) time.Duration {
		if n, err := strconv.ParseFloat(number, 64); err == nil && n > 0 {
			return time.Duration(min(n*float64(unit), float64(24*time.Hour)))
		}
		return 0
	}
	if date, err := http.ParseTime(r.header.Get("Retry-After")); err == nil {
		return max(time.Until(date), 0)
	}
	if match := retryDelay.FindStringSubmatch(r.body); match != nil {
		return wait(match[1], time.Second)
	}
	return cmp.Or(wait(r.header.Get("Retry-After-Ms"), time.Millisecond),
		wait(r.header.Get("Retry-After"), time.Second))
}
