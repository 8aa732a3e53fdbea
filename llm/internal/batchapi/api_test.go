package batchapi_test

import (
	"testing"

	"hone/llm/internal/batch"
	"hone/llm/internal/batchapi"
)

// A batch that is not found can be given up, so nothing else may pass for that.
func TestFailureSaysWhatToDo(t *testing.T) {
	for _, c := range []struct {
		status int
		words  string
		want   batch.Reason
	}{
		{404, "", batch.NotFound},
		{400, "no such batch: b1", batch.NotFound},
		{400, "api key not valid", batch.Refused},
		{403, "this organization keeps no data", batch.Refused},
		{429, "insufficient_quota", batch.Refused},
		{429, "you exceeded your current quota, please check your plan and billing details", batch.QueueFull},
		{400, "enqueued token limit reached", batch.QueueFull},
		{413, "", batch.QueueFull},
		{504, "not found", batch.Unknown},
	} {
		if got := batchapi.Failure(c.status, c.words).Reason; got != c.want {
			t.Errorf("%d %q: got reason %d, want %d", c.status, c.words, got, c.want)
		}
	}
}
