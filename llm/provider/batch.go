package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"hone/llm"
	"hone/llm/internal/batch"
	"hone/llm/internal/batchapi"
)

// usualBatchRate is the part of the price that OpenAI, Anthropic, Google and most others charge in a batch.
const usualBatchRate = 0.5

// batchRate returns the model's [llm.Model.BatchRate]. Flex is as cheap as a batch, and quicker.
func (s Spec) batchRate() float64 {
	switch {
	case s.Batch == nil || !*s.Batch || s.Flex || s.kind().batches == nil:
		return 0
	case s.BatchRate > 0:
		return s.BatchRate
	}
	return usualBatchRate
}

// connectBatches returns the model's batch service, or nil.
func (c *connection) connectBatches(t *transport) batch.Service {
	if c.kind.batches == nil {
		return nil
	}
	client := &http.Client{Transport: batchTransport{t.authorize, c.address}}
	safe := func(words string) string { return printable(c.redact(words)) }
	do := func(req *http.Request) (*http.Response, error) {
		resp, err := client.Do(req)
		if request, wraps := errors.AsType[*url.Error](err); wraps {
			return nil, errors.New(safe(request.Err.Error())) // the address of a download may hold a secret
		} else if err != nil || resp.StatusCode < http.StatusMultipleChoices {
			return resp, err
		}
		body, _ := readBody(resp) // the status says enough
		r := &rejection{resp.StatusCode, resp.Header, string(body)}
		failure := batchapi.Failure(r.status, r.words())
		failure.Message, failure.RetryAfter = safe(r.Error()), r.retryAfter()
		return nil, failure
	}
	return c.kind.batches(batchapi.Server{Root: c.address.String(), Model: c.spec.Model, Do: do, Redact: safe})
}

// batchTransport gives the key only to the model's own address. Some servers redirect a download to their storage,
// which may be followed; conversations are sent nowhere else.
type batchTransport struct {
	authorize func(http.Header)
	address   *url.URL
}

func (t batchTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	if req.URL.Scheme == t.address.Scheme && req.URL.Host == t.address.Host {
		t.authorize(req.Header)
	}
	resp, err := pool.RoundTrip(req)
	if err == nil && req.Method != http.MethodGet {
		resp.Header.Del("Location") // without which the client follows nothing
	}
	return resp, err
}

// BatchService returns the model's batch service, or nil.
func (c *connection) BatchService() batch.Service { return c.batches }

// EncodeRequest returns the body that Complete would send, without its service tier: a batch is a tier of its own.
func (c *connection) EncodeRequest(req llm.Request) ([]byte, error) {
	e := new(exchange)
	if _, err := c.Complete(context.WithValue(context.Background(), exchangeKey{}, e), req); e.request == nil {
		return nil, err
	}
	if strings.HasSuffix(e.path, "/responses") {
		return nil, errors.New("it needs the Responses API, for which hone sends no batches")
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(e.request, &fields); err != nil {
		return nil, err
	}
	delete(fields, "service_tier")
	delete(fields, "serviceTier")
	return json.Marshal(fields)
}

// DecodeReply returns what Complete would, had the server answered with body.
func (c *connection) DecodeReply(body []byte) (llm.Reply, error) {
	ctx := context.WithValue(context.Background(), exchangeKey{}, &exchange{response: body})
	return c.Complete(ctx, llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "-"}}, MaxTokens: 1})
}

// exchange stands in for the network under a request's context. It keeps the request, and gives the response.
type exchange struct {
	path              string
	request, response []byte
}

type exchangeKey struct{}

func (e *exchange) RoundTrip(req *http.Request) (_ *http.Response, err error) {
	e.path = req.URL.Path
	e.request, err = readAll(req.Body, req.ContentLength)
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Request: req,
		Body: io.NopCloser(bytes.NewReader(e.response)), ContentLength: int64(len(e.response)),
	}, err
}

// networkOf returns what carries a request.
func networkOf(req *http.Request) http.RoundTripper {
	if e, found := req.Context().Value(exchangeKey{}).(*exchange); found {
		return e
	}
	return pool
}
