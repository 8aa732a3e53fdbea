package batch_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"hone/budget"
	"hone/llm"
	"hone/llm/internal/batch"
	"hone/run"
	"hone/search"
	"hone/sim"
)

// slow gives a simulated model a batch service, in which a batch takes a second.
type slow struct {
	llm.Provider
	batch.Service // for the methods that a run without faults never calls

	mu      sync.Mutex
	encoded []llm.Request
	jobs    map[string][][]byte
}

func batched(m *llm.Model) *llm.Model {
	m.Provider, m.BatchRate = &slow{Provider: m.Provider, jobs: map[string][][]byte{}}, 0.5
	return m
}

func (s *slow) BatchService() batch.Service                      { return s }
func (*slow) Check(context.Context) error                        { return nil }
func (*slow) Upload(context.Context, *batch.Job, [][]byte) error { return nil }
func (*slow) Delete(context.Context, *batch.Job) error           { return nil }

func (s *slow) EncodeRequest(req llm.Request) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.encoded = append(s.encoded, req)
	return []byte(strconv.Itoa(len(s.encoded) - 1)), nil
}

func (*slow) DecodeReply(body []byte) (reply llm.Reply, err error) {
	err = json.Unmarshal(body, &reply)
	return reply, err
}

func (s *slow) Create(_ context.Context, job *batch.Job, requests [][]byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	job.ID, s.jobs[job.Token] = job.Token, requests
	return nil
}

func (*slow) Poll(_ context.Context, job *batch.Job) (batch.Progress, error) {
	return batch.Progress{Ended: time.Since(job.Sent) > time.Second}, nil
}

func (s *slow) Results(ctx context.Context, job *batch.Job, yield func(string, batch.Result)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, request := range s.jobs[job.Token] {
		number, _ := strconv.Atoi(string(request))
		reply, _ := s.Complete(ctx, s.encoded[number])
		body, _ := json.Marshal(reply)
		yield(job.LineID(i), batch.Result{Status: http.StatusOK, Body: body})
	}
	return nil
}

func TestASearchUsesItsBudgetWithinFewTurnarounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		world, caps := sim.New(1), budget.Amount{USD: 1}
		r, err := run.Open(t.TempDir(), run.Options{Budget: caps})
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		result, err := search.Run(t.Context(), r, search.Config{
			Examples: world.Examples(600), SpendAll: true,
			Targets: []*llm.Model{batched(world.Model("target"))}, Judges: []*llm.Model{batched(world.Model("judge"))},
		})
		if err != nil {
			t.Fatal(err)
		}
		used, turnarounds := r.Spent().Share(caps), r.Client().Batches().Turnarounds
		if used < 0.85 || used > 1 || turnarounds < 4 || turnarounds > 24 || result.Results[0].Holdout == nil {
			t.Errorf("used %.0f%% of the budget in %d turnarounds", 100*used, turnarounds)
		}
	})
}
