// Package batchapi speaks the batch APIs of OpenAI, Anthropic and Gemini. Requests and responses pass through it as
// the bytes of ordinary calls, which the SDKs' typed batch methods cannot carry.
package batchapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strconv"

	"hone/llm/internal/batch"
)

// Server is the way to a model's server.
type Server struct {
	Root  string // the API's address, without a final slash
	Model string
	// Do sends a request with the key. It returns a response only if that is a success, and otherwise an error
	// that holds no key, made with [Failure] if the server has answered.
	Do func(*http.Request) (*http.Response, error)
	// Redact removes the key from a server's words, and makes them safe to print.
	Redact func(string) string
}

// What servers say when they turn a batch down, in lower case.
var (
	queueFull   = regexp.MustCompile(`token_limit_exceeded|request_limit_exceeded|enqueued|queue (limit|is full)`)
	spentCredit = regexp.MustCompile(`insufficient_quota|spend_limit|credit_balance|billing_hard_limit`)
	unknownID   = regexp.MustCompile(`no (such )?(batch|file)|not.found|does not exist`)
)

// Failure returns the error that an HTTP status and a server's words, in lower case, stand for.
func Failure(status int, words string) *batch.Error {
	reason := batch.Refused
	switch {
	case status == http.StatusNotImplemented:
		reason = batch.NotFound
	case status >= 499, status == http.StatusRequestTimeout, status == http.StatusConflict:
		reason = batch.Unknown
	case spentCredit.MatchString(words):
	case status == http.StatusTooManyRequests, status == http.StatusRequestEntityTooLarge, queueFull.MatchString(words):
		reason = batch.QueueFull
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == http.StatusGone,
		status == http.StatusBadRequest && unknownID.MatchString(words): // Google also says 400 of a bad key
		reason = batch.NotFound
	}
	return &batch.Error{Reason: reason, Message: words}
}

// errNoBatch is for a successful response that describes no batch, such as a maintenance page.
var errNoBatch = errors.New("the server sent something other than a batch")

// errStop ends the reading of a response early.
var errStop = errors.New("enough was read")

type api struct {
	Server
	header http.Header // what every request carries
}

// send makes a request, and hands read the body of its response.
func (a api) send(ctx context.Context, method, path, mediaType string, body []byte, read func(io.Reader) error) error {
	req, err := http.NewRequestWithContext(ctx, method, a.Root+"/"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	maps.Copy(req.Header, a.header)
	if body != nil {
		req.Header.Set("Content-Type", mediaType)
	}
	resp, err := a.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return read(resp.Body)
}

// call sends request as JSON and decodes the response. Either may be nil.
func (a api) call(ctx context.Context, method, path string, request, response any) (err error) {
	var body []byte
	if request != nil {
		if body, err = json.Marshal(request); err != nil {
			return err
		}
	}
	return a.send(ctx, method, path, "application/json", body, decodeInto(response))
}

func (a api) get(ctx context.Context, path string, response any) error {
	return a.call(ctx, http.MethodGet, path, nil, response)
}

// remove deletes what is at path, unless it is gone already.
func (a api) remove(ctx context.Context, path string) error {
	if err := a.call(ctx, http.MethodDelete, path, nil, nil); !batch.IsNotFound(err) {
		return err
	}
	return nil
}

// checkList fails unless path lists something, in JSON that has the field if one is named.
func (a api) checkList(ctx context.Context, path, field string) error {
	return a.send(ctx, http.MethodGet, path, "", nil, func(body io.Reader) error {
		data, err := io.ReadAll(body)
		var list map[string]json.RawMessage
		if err == nil && (json.Unmarshal(data, &list) != nil || field != "" && list[field] == nil) {
			return &batch.Error{Reason: batch.NotFound, Message: "the server does not list batches"}
		}
		return err
	})
}

func decodeInto(response any) func(io.Reader) error {
	return func(body io.Reader) error {
		if response == nil {
			return nil
		}
		return json.NewDecoder(body).Decode(response)
	}
}

// eachLine returns a reader of JSON Lines that passes each to use.
func eachLine[T any](use func(T) error) func(io.Reader) error {
	return func(body io.Reader) error {
		for lines := json.NewDecoder(body); ; {
			var line T
			err := lines.Decode(&line)
			if err == nil {
				err = use(line)
			}
			if errors.Is(err, io.EOF) || errors.Is(err, errStop) {
				return nil
			} else if err != nil {
				return err
			}
		}
	}
}

// frame writes each request between what before makes of its quoted id, and after.
func frame(to io.Writer, job *batch.Job, requests [][]byte, before func(id string) string, after, between string) {
	for i, request := range requests {
		if i > 0 {
			_, _ = io.WriteString(to, between) // it is a buffer
		}
		_, _ = io.WriteString(to, before(strconv.Quote(job.LineID(i))))
		_, _ = to.Write(request)
		_, _ = io.WriteString(to, after)
	}
}

// setID takes the id from the answer to a create.
func setID(job *batch.Job, id string, err error) error {
	if err != nil {
		return err
	}
	if job.ID = id; id == "" {
		return errNoBatch
	}
	return nil
}
