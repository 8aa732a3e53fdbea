package provider

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"hone/llm"
)

// maxReplyBytes bounds a reply's body. The longest that a model writes is under a megabyte.
const maxReplyBytes = 16 << 20

// pool keeps a connection for each of thousands of calls in flight; the standard one keeps two per host.
var pool = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
	TLSHandshakeTimeout: 30 * time.Second,
	ForceAttemptHTTP2:   true,
	HTTP2:               &http.HTTP2Config{SendPingTimeout: time.Minute},
	MaxIdleConnsPerHost: 1 << 14,
	IdleConnTimeout:     50 * time.Second, // under the minute after which load balancers drop one
	WriteBufferSize:     16 << 10,         // most requests go in one write
}

// transport lies under every SDK. It alone holds the key, and hands up nothing but whole, successful
// replies. So no redirect is followed, and every provider's failures are read in one way.
type transport struct {
	authorize func(http.Header) // a closure, so that printing a model cannot show the key
	extraBody map[string]any
}

func newTransport(header, key string, extraBody map[string]any) *transport {
	value := key
	if header == "" {
		header, value = "Authorization", "Bearer "+key
	}
	authorize := func(h http.Header) {
		h.Del(header)
		if key != "" {
			h.Set(header, value)
		}
	}
	return &transport{authorize, extraBody}
}

// RoundTrip implements [http.RoundTripper], for requests made under [beginAttempt].
func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	attempt, req := traced(req)
	t.authorize(req.Header)
	if req.Method == http.MethodPost {
		if err := t.setBody(req); err != nil {
			return nil, &llm.Error{Class: llm.Misconfigured, Message: "building the request: " + err.Error()}
		}
	}
	resp, err := networkOf(req).RoundTrip(req)
	if err != nil {
		return nil, err
	}
	body, err := readBody(resp)
	if attempt.rejection = rejectionIn(resp, body); attempt.rejection != nil {
		return nil, attempt.rejection
	}
	if err != nil {
		return nil, err
	}
	if err := checkIsReply(body); err != nil {
		return nil, err
	}
	attempt.answered = true
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// checkIsReply refuses a successful response that cannot be read as a reply in any protocol.
func checkIsReply(body []byte) error {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	starts := func(prefix string) bool { return bytes.HasPrefix(body, []byte(prefix)) }
	switch {
	case len(body) == 0: // a gateway sends the status and blanks while it waits for the model
		return abandoned()
	case slices.ContainsFunc([]string{"{", "[", ":", "data:", "event:"}, starts): // JSON, or a stream of it
		return nil
	}
	return fmt.Errorf("%w: %.200s", errNoReply, body)
}

// setBody adds the extra fields to req's body, in a form that net/http sends in one write with the header.
func (t *transport) setBody(req *http.Request) error {
	defer req.Body.Close()
	body, err := readAll(req.Body, req.ContentLength)
	if err == nil && len(t.extraBody) > 0 {
		body, err = mergeJSON(body, t.extraBody)
	}
	if err != nil {
		return err
	}
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return nil
}

func readBody(resp *http.Response) ([]byte, error) {
	defer resp.Body.Close()
	body, err := readAll(io.LimitReader(resp.Body, maxReplyBytes+1), resp.ContentLength)
	if len(body) > maxReplyBytes {
		message := fmt.Sprintf("the reply is over %d MB", maxReplyBytes>>20)
		return nil, &llm.Error{Class: llm.Unusable, Message: message, MaybeBilled: true}
	}
	return body, err
}

// readAll is [io.ReadAll] in one allocation, when the size is known.
func readAll(r io.Reader, size int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(size, 0), maxReplyBytes)+bytes.MinRead))
	_, err := buffer.ReadFrom(r)
	return buffer.Bytes(), err
}
