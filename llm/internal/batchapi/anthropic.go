package batchapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"hone/llm/internal/batch"
)

const messageBatches = "v1/messages/batches"

// Anthropic returns Anthropic's Message Batches API.
func Anthropic(s Server) batch.Service {
	return anthropic{api{s, http.Header{"Anthropic-Version": {"2023-06-01"}}}}
}

type anthropic struct{ api }

type messageBatch struct {
	ID      string         `json:"id"`
	Status  string         `json:"processing_status"`
	Created time.Time      `json:"created_at"`
	Counts  map[string]int `json:"request_counts"` // by state
}

func (b messageBatch) size() (n int) {
	for _, count := range b.Counts {
		n += count
	}
	return n
}

func (b messageBatch) ended() bool { return b.Status == "ended" }

type messageResult struct {
	ID     string `json:"custom_id"`
	Result struct {
		Type    string          `json:"type"`
		Message json.RawMessage `json:"message"`
		Error   struct {
			Error struct{ Type string } `json:"error"`
		} `json:"error"`
	} `json:"result"`
}

func messageBatchPath(id string) string { return messageBatches + "/" + url.PathEscape(id) }

func (a anthropic) Check(ctx context.Context) error {
	return a.checkList(ctx, messageBatches+"?limit=1", "data")
}

func (anthropic) Upload(context.Context, *batch.Job, [][]byte) error { return nil }

func (a anthropic) Create(ctx context.Context, job *batch.Job, requests [][]byte) error {
	body := bytes.NewBufferString(`{"requests":[`)
	frame(body, job, requests, func(id string) string { return `{"custom_id":` + id + `,"params":` }, "}", ",")
	body.WriteString("]}")
	var created messageBatch
	err := a.send(ctx, http.MethodPost, messageBatches, "application/json", body.Bytes(), decodeInto(&created))
	return setID(job, created.ID, err)
}

// Find has only the time and the size to go by until a batch has ended, when its first result shows whose it is.
// It takes none on less, since the batch will be deleted and may be cancelled.
func (a anthropic) Find(ctx context.Context, job *batch.Job) (undecided error) {
	for query := (url.Values{"limit": {"100"}}); ; {
		var page struct {
			Data []messageBatch `json:"data"`
			More bool           `json:"has_more"`
		}
		if err := a.get(ctx, messageBatches+"?"+query.Encode(), &page); err != nil || page.Data == nil {
			return cmp.Or(err, errNoBatch)
		}
		for _, b := range page.Data {
			switch query.Set("after_id", b.ID); {
			case b.Created.Before(job.Sent.Add(-clockError)):
				return undecided
			case b.size() != job.Size || b.Created.After(job.Sent.Add(clockError)):
			case !b.ended():
				undecided = batch.ErrUndecided
			default:
				if err := a.claim(ctx, job, b.ID); err != nil || job.ID != "" {
					return err
				}
			}
		}
		if !page.More || len(page.Data) == 0 {
			return undecided
		}
	}
}

// claim sets the job's ID if the batch with this one holds its lines.
func (a anthropic) claim(ctx context.Context, job *batch.Job, id string) error {
	err := a.results(ctx, id, func(r messageResult) error {
		if _, ours := job.LineNumber(r.ID); ours {
			job.ID = id
		}
		return errStop
	})
	if batch.IsNotFound(err) { // its owner has just deleted it
		return nil
	}
	return err
}

func (a anthropic) results(ctx context.Context, id string, use func(messageResult) error) error {
	return a.send(ctx, http.MethodGet, messageBatchPath(id)+"/results", "", nil, eachLine(use))
}

func (a anthropic) Poll(ctx context.Context, job *batch.Job) (batch.Progress, error) {
	var b messageBatch
	if err := a.get(ctx, messageBatchPath(job.ID), &b); err != nil || b.Status == "" {
		return batch.Progress{}, cmp.Or(err, errNoBatch)
	}
	return batch.Progress{Ended: b.ended(), Succeeded: b.Counts["succeeded"]}, nil
}

func (a anthropic) Results(ctx context.Context, job *batch.Job, yield func(string, batch.Result)) error {
	return a.results(ctx, job.ID, func(r messageResult) error {
		switch {
		case r.Result.Type == "succeeded":
			yield(r.ID, batch.Result{Status: http.StatusOK, Body: r.Result.Message})
		case r.Result.Error.Error.Type == "invalid_request_error":
			yield(r.ID, batch.Result{Status: http.StatusBadRequest})
		case r.Result.Type == "errored":
			yield(r.ID, batch.Result{Status: http.StatusInternalServerError})
		}
		return nil
	})
}

func (a anthropic) Cancel(ctx context.Context, job *batch.Job) error {
	return a.call(ctx, http.MethodPost, messageBatchPath(job.ID)+"/cancel", nil, nil)
}

func (a anthropic) Delete(ctx context.Context, job *batch.Job) error {
	if job.ID == "" {
		return nil
	}
	return a.remove(ctx, messageBatchPath(job.ID))
}
