package batchapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"hone/llm/internal/batch"
)

const (
	geminiBatches = "v1beta/batches"

	// Google's codes for an error.
	invalidArgument, resourceExhausted, failedPrecondition = 3, 8, 9
)

// Gemini returns the Gemini API's batch mode.
func Gemini(s Server) batch.Service { return gemini{api{Server: s}} }

type gemini struct{ api }

// operation is a batch, as Google's APIs describe any long job.
type operation struct {
	Name     string `json:"name"`
	Metadata struct {
		DisplayName string `json:"displayName"`
		State       string `json:"state"`
		Stats       struct {
			Succeeded json.Number `json:"successfulRequestCount"`
		} `json:"batchStats"`
		Output geminiOutput `json:"output"`
	} `json:"metadata"`
	Response geminiOutput  `json:"response"`
	Error    *googleStatus `json:"error"`
}

type geminiOutput struct {
	Inlined struct {
		Responses []struct {
			Metadata struct{ Key string } `json:"metadata"`
			Response json.RawMessage      `json:"response"`
			Error    *googleStatus        `json:"error"`
		} `json:"inlinedResponses"`
	} `json:"inlinedResponses"`
}

type googleStatus struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (s *googleStatus) httpStatus() int {
	switch s.Code {
	case invalidArgument, failedPrecondition:
		return http.StatusBadRequest
	case resourceExhausted:
		return http.StatusTooManyRequests
	}
	return http.StatusInternalServerError
}

func operationPath(job *batch.Job) string {
	return geminiBatches + "/" + url.PathEscape(strings.TrimPrefix(job.ID, "batches/"))
}

func (g gemini) Check(ctx context.Context) error {
	return g.checkList(ctx, geminiBatches+"?pageSize=1", "")
}

func (gemini) Upload(context.Context, *batch.Job, [][]byte) error { return nil }

func (g gemini) Create(ctx context.Context, job *batch.Job, requests [][]byte) error {
	body := bytes.NewBufferString(
		`{"batch":{"displayName":` + strconv.Quote(job.Token) + `,"inputConfig":{"requests":{"requests":[`)
	frame(body, job, requests, func(id string) string { return `{"metadata":{"key":` + id + `},"request":` }, "}", ",")
	body.WriteString("]}}}}")
	path := "v1beta/models/" + url.PathEscape(strings.TrimPrefix(g.Model, "models/")) + ":batchGenerateContent"
	var created operation
	err := g.send(ctx, http.MethodPost, path, "application/json", body.Bytes(), decodeInto(&created))
	return setID(job, created.Name, err)
}

func (g gemini) Find(ctx context.Context, job *batch.Job) error {
	for query := (url.Values{"pageSize": {"100"}}); ; {
		var page struct {
			Operations []operation `json:"operations"`
			Next       string      `json:"nextPageToken"`
		}
		if err := g.get(ctx, geminiBatches+"?"+query.Encode(), &page); err != nil {
			return err
		}
		for _, o := range page.Operations {
			if o.Metadata.DisplayName == job.Token {
				return setID(job, o.Name, nil)
			}
		}
		if query.Set("pageToken", page.Next); page.Next == "" {
			return nil
		}
	}
}

func (g gemini) operation(ctx context.Context, job *batch.Job) (o operation, err error) {
	if err = g.get(ctx, operationPath(job), &o); err == nil && o.Metadata.State == "" {
		err = errNoBatch
	}
	return o, err
}

func (g gemini) Poll(ctx context.Context, job *batch.Job) (batch.Progress, error) {
	o, err := g.operation(ctx, job)
	_, state, _ := strings.Cut(o.Metadata.State, "_STATE_")
	succeeded, _ := o.Metadata.Stats.Succeeded.Int64() // a count of zero is left out
	progress := batch.Progress{
		Ended:     slices.Contains([]string{"SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED"}, state),
		Succeeded: int(succeeded),
	}
	if state == "FAILED" && succeeded == 0 {
		cause := cmp.Or(o.Error, &googleStatus{Message: "the batch failed"})
		progress.Failure = Failure(cause.httpStatus(), strings.ToLower(cause.Message))
		progress.Failure.Message = g.Redact(cause.Message)
	}
	return progress, err
}

func (g gemini) Results(ctx context.Context, job *batch.Job, yield func(string, batch.Result)) error {
	o, err := g.operation(ctx, job)
	responses := o.Metadata.Output.Inlined.Responses
	if responses == nil {
		responses = o.Response.Inlined.Responses
	}
	for i, r := range responses {
		id := r.Metadata.Key
		if id == "" && len(responses) == job.Size { // they come in the order of the requests
			id = job.LineID(i)
		}
		if r.Error != nil {
			yield(id, batch.Result{Status: r.Error.httpStatus()})
		} else if r.Response != nil {
			yield(id, batch.Result{Status: http.StatusOK, Body: r.Response})
		}
	}
	return err
}

func (g gemini) Cancel(ctx context.Context, job *batch.Job) error {
	return g.call(ctx, http.MethodPost, operationPath(job)+":cancel", struct{}{}, nil)
}

func (g gemini) Delete(ctx context.Context, job *batch.Job) error {
	if job.ID == "" {
		return nil
	}
	return g.remove(ctx, operationPath(job))
}
