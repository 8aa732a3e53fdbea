package batchapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"hone/llm/internal/batch"
)

const (
	chatEndpoint = "/v1/chat/completions"
	// clockError is how far the user's clock may be ahead of a provider's: a wrong time zone, and more.
	clockError = 26 * time.Hour
)

// OpenAI returns OpenAI's Batch API, as it and compatible servers serve it.
func OpenAI(s Server) batch.Service { return openAI{api{Server: s}} }

type openAI struct{ api }

type openAIBatch struct {
	ID         string `json:"id"`
	Status     string `json:"status"`
	Created    int64  `json:"created_at"`
	InputFile  string `json:"input_file_id"`
	OutputFile string `json:"output_file_id"`
	ErrorFile  string `json:"error_file_id"`
	Counts     struct {
		Completed int `json:"completed"`
	} `json:"request_counts"`
	Errors struct {
		Data []struct{ Code, Message string } `json:"data"`
	} `json:"errors"`
}

type openAIFile struct {
	ID   string `json:"id"`
	Name string `json:"filename"`
}

func (o openAI) Check(ctx context.Context) error { return o.checkList(ctx, "batches?limit=1", "data") }

func fileName(job *batch.Job) string { return job.Token + ".jsonl" }

func (o openAI) Upload(ctx context.Context, job *batch.Job, requests [][]byte) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	if err := form.WriteField("purpose", "batch"); err != nil {
		return err
	}
	content, err := form.CreateFormFile("file", fileName(job))
	if err != nil {
		return err
	}
	frame(content, job, requests, func(id string) string {
		return `{"custom_id":` + id + `,"method":"POST","url":"` + chatEndpoint + `","body":`
	}, "}\n", "")
	if err := form.Close(); err != nil {
		return err
	}
	var file openAIFile
	err = o.send(ctx, http.MethodPost, "files", form.FormDataContentType(), body.Bytes(), decodeInto(&file))
	if job.Input = file.ID; err == nil && file.ID == "" {
		return errNoBatch
	}
	return err
}

func (o openAI) Create(ctx context.Context, job *batch.Job, _ [][]byte) error {
	var created openAIBatch
	err := o.call(ctx, http.MethodPost, "batches", map[string]any{
		"input_file_id": job.Input, "endpoint": chatEndpoint, "completion_window": "24h",
		"metadata": map[string]string{"hone": job.Token},
	}, &created)
	return setID(job, created.ID, err)
}

// Find goes by the input file, which unlike the metadata every server keeps.
func (o openAI) Find(ctx context.Context, job *batch.Job) error {
	for query := (url.Values{"limit": {"100"}}); ; {
		var page struct {
			Data []openAIBatch `json:"data"`
			More bool          `json:"has_more"`
		}
		if err := o.get(ctx, "batches?"+query.Encode(), &page); err != nil {
			return err
		} else if page.Data == nil {
			return errNoBatch
		}
		if i := slices.IndexFunc(page.Data, func(b openAIBatch) bool { return b.InputFile == job.Input }); i >= 0 {
			return setID(job, page.Data[i].ID, nil)
		}
		if !page.More || len(page.Data) == 0 {
			return nil
		}
		first, last := page.Data[0], page.Data[len(page.Data)-1]
		if first.Created > last.Created && time.Unix(last.Created, 0).Before(job.Sent.Add(-clockError)) {
			return nil // the newest come first, and the rest are too old
		}
		query.Set("after", last.ID)
	}
}

func (o openAI) Poll(ctx context.Context, job *batch.Job) (batch.Progress, error) {
	var b openAIBatch
	if err := o.get(ctx, "batches/"+url.PathEscape(job.ID), &b); err != nil || b.Status == "" {
		return batch.Progress{}, cmp.Or(err, errNoBatch)
	}
	job.Outputs = slices.DeleteFunc([]string{b.OutputFile, b.ErrorFile}, func(id string) bool { return id == "" })
	status := strings.ToLower(b.Status)
	progress := batch.Progress{
		Ended:     slices.Contains([]string{"completed", "failed", "expired", "cancelled"}, status),
		Succeeded: b.Counts.Completed,
	}
	if progress.Ended && progress.Succeeded > 0 && b.OutputFile == "" {
		return progress, &batch.Error{Reason: batch.NotFound, Message: "it has ended, and names no file of results"}
	}
	if status == "failed" && b.Counts.Completed == 0 {
		words := "the batch failed"
		if len(b.Errors.Data) > 0 {
			words = b.Errors.Data[0].Code + ": " + b.Errors.Data[0].Message
		}
		progress.Failure = Failure(http.StatusUnprocessableEntity, strings.ToLower(words))
		progress.Failure.Message = o.Redact(words)
	}
	return progress, nil
}

type openAIResult struct {
	ID       string `json:"custom_id"`
	Response struct {
		Status int             `json:"status_code"` // zero for a request that expired or was cancelled
		Body   json.RawMessage `json:"body"`
	} `json:"response"`
}

func (o openAI) Results(ctx context.Context, job *batch.Job, yield func(string, batch.Result)) error {
	for _, file := range job.Outputs {
		err := o.send(ctx, http.MethodGet, filePath(file)+"/content", "", nil, eachLine(func(r openAIResult) error {
			yield(r.ID, batch.Result{Status: r.Response.Status, Body: r.Response.Body})
			return nil
		}))
		if err != nil {
			return err
		}
	}
	return nil
}

func filePath(id string) string { return "files/" + url.PathEscape(id) }

func (o openAI) Cancel(ctx context.Context, job *batch.Job) error {
	return o.call(ctx, http.MethodPost, "batches/"+url.PathEscape(job.ID)+"/cancel", nil, nil)
}

func (o openAI) Delete(ctx context.Context, job *batch.Job) (err error) {
	files := append([]string{job.Input}, job.Outputs...)
	if job.Input == "" {
		files, err = o.uploaded(ctx, job)
	}
	for _, file := range files {
		err = errors.Join(err, o.remove(ctx, filePath(file)))
	}
	return err
}

// uploaded finds the file of an upload whose answer was lost, on a server that lists files.
func (o openAI) uploaded(ctx context.Context, job *batch.Job) (ids []string, err error) {
	var list struct {
		Data []openAIFile `json:"data"`
	}
	if err := o.get(ctx, "files?purpose=batch", &list); err != nil && !batch.IsFinal(err) {
		return nil, err
	}
	for _, file := range list.Data {
		if file.Name == fileName(job) {
			ids = append(ids, file.ID)
		}
	}
	return ids, nil
}
