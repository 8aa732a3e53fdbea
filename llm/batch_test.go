package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hone/budget"
	"hone/internal/fault"
	"hone/llm/internal/batch"
)

const turnaround = time.Hour

// batchServer is a server with a batch service, in which a batch takes an hour and costs half.
type batchServer struct {
	server
	usage budget.Usage
	// line gives the status of a line of the n-th batch, from 1. The default is 200.
	line func(n, i int) int
	// create may turn a batch down, or with created set lose the answer to one that it took.
	create func(open, size int) (created bool, err error)
	text   string // of every reply in a batch; default: "fine"

	jobs  []*served
	lines int // that were billed
}

type served struct {
	batch.Job
	results            []int
	cancelled, deleted bool
}

func newBatchServer() *batchServer { return &batchServer{usage: testUsage, text: "fine"} }

func (s *batchServer) model() *Model {
	return &Model{Name: "m", Provider: s, Price: &testPrice, BatchRate: 0.5}
}

func (s *batchServer) BatchService() batch.Service             { return s }
func (*batchServer) Check(context.Context) error               { return nil }
func (*batchServer) EncodeRequest(req Request) ([]byte, error) { return json.Marshal(req.Messages) }

func (*batchServer) Upload(context.Context, *batch.Job, [][]byte) error { return nil }

func (s *batchServer) DecodeReply(body []byte) (Reply, error) {
	return Reply{Message: Message{Text: string(body)}, Usage: s.usage}, nil
}

func (s *batchServer) Create(_ context.Context, job *batch.Job, _ [][]byte) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	open, created := 0, true
	for _, other := range s.jobs {
		if other.results == nil {
			open += other.Size
		}
	}
	if s.create != nil {
		created, err = s.create(open, job.Size)
	}
	if created {
		s.jobs = append(s.jobs, &served{Job: *job})
	}
	if err == nil {
		job.ID = job.Token
	}
	return err
}

// with calls use with the server's own record of a job, and its number.
func (s *batchServer) with(job *batch.Job, use func(n int, j *served)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, j := range s.jobs {
		if j.Token == job.Token && !j.deleted {
			use(i+1, j)
			return nil
		}
	}
	return &batch.Error{Reason: batch.NotFound, Message: "no such batch"}
}

func (s *batchServer) Find(_ context.Context, job *batch.Job) error {
	_ = s.with(job, func(int, *served) { job.ID = job.Token })
	return nil
}

func (s *batchServer) Poll(_ context.Context, job *batch.Job) (progress batch.Progress, err error) {
	err = s.with(job, func(n int, j *served) {
		if progress.Ended = j.cancelled || time.Since(j.Sent) >= turnaround; !progress.Ended || j.results != nil {
			return
		}
		j.results = make([]int, j.Size)
		for i := range j.results {
			if j.results[i] = http.StatusOK; j.cancelled && i%2 == 1 {
				j.results[i] = 0
			} else if s.line != nil {
				j.results[i] = s.line(n, i)
			}
			if j.results[i] == http.StatusOK {
				s.bill, s.lines = s.bill.Add(testPrice.Scale(0.5).Cost(s.usage)), s.lines+1
			}
		}
	})
	return progress, err
}

func (s *batchServer) Results(_ context.Context, job *batch.Job, yield func(string, batch.Result)) error {
	return s.with(job, func(_ int, j *served) {
		for i, status := range j.results {
			yield(job.LineID(i), batch.Result{Status: status, Body: []byte(s.text)})
		}
	})
}

func (s *batchServer) Cancel(_ context.Context, job *batch.Job) error {
	return s.with(job, func(_ int, j *served) { j.cancelled = true })
}

func (s *batchServer) Delete(_ context.Context, job *batch.Job) error {
	_ = s.with(job, func(_ int, j *served) { j.deleted = true })
	return nil
}

// wantSettled requires the client's books to be the server's, with nothing left at the server.
func (s *batchServer) wantSettled(t *testing.T, c *Client, batches, lines, alone int) {
	t.Helper()
	if got, want := [3]int{len(s.jobs), s.lines, s.count()}, [3]int{batches, lines, alone}; got != want {
		t.Errorf("batches, billed lines and ordinary calls: got %v, want %v", got, want)
	}
	if left := c.Batches(); spent(c) != s.bill || left.Running+left.Undeleted > 0 {
		t.Errorf("booked %v of a bill of %v, and left %+v", spent(c), s.bill, left)
	}
}

func mustAll(t *testing.T, c *Client, m *Model, n int, request func(i any) Request) {
	t.Helper()
	if err := errors.Join(callAll(t.Context(), c, m, n, request)...); err != nil {
		t.Fatal(err)
	}
}

func TestWhatABatchFailsIsBoughtOnceMore(t *testing.T) {
	first := func(lines, status int) func(n, i int) int {
		return func(n, i int) int {
			if n == 1 && i < lines {
				return status
			}
			return http.StatusOK
		}
	}
	for name, c := range map[string]struct {
		line                  func(n, i int) int
		batches, lines, alone int // the first call always goes alone
	}{
		"none":                         {nil, 1, 200, 1},
		"a few go alone":               {first(5, 500), 1, 195, 6},
		"many go in another batch":     {first(80, 500), 2, 200, 1},
		"an expired batch":             {first(150, 0), 2, 200, 1},
		"rejections are not rebatched": {first(80, 400), 1, 120, 81},
		"two batches are the most":     {func(int, int) int { return 0 }, 2, 0, 201},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, client := newBatchServer(), newTestClient(t, newMemory(), Options{})
				s.line = c.line
				mustAll(t, client, s.model(), 201, asking)
				s.wantSettled(t, client, c.batches, c.lines, c.alone)
			})
		})
	}
}

func TestAnUnusableReplyFromABatchIsWastedAndAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := newBatchServer(), newTestClient(t, newMemory(), Options{})
		s.text = "garbled"
		mustAll(t, c, s.model(), 2, func(i any) Request {
			req := asking(i)
			req.Accept = func(reply Reply) error {
				if reply.Message.Text == s.text {
					return errors.New("garbled")
				}
				return nil
			}
			return req
		})
		if s.wantSettled(t, c, 1, 1, 2); c.Accounts()[0].Wasted != testPrice.Scale(0.5).Cost(testUsage) {
			t.Errorf("got %+v", c.Accounts())
		}
	})
}

func TestTheWriterAndToolsNeverWaitForABatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := newBatchServer(), newTestClient(t, newMemory(), Options{})
		m, plain, writing, withTools := s.model(), asking(0), asking(0), asking(0)
		writing.Role, withTools.Tools = Writer, []Tool{{Name: "labs"}}
		for _, req := range []Request{writing, withTools} {
			mustAll(t, c, m, 3, func(i any) Request { r := req; r.Repeat = i.(int); return r })
		}
		s.wantSettled(t, c, 0, 0, 6)
		if half, full := m.Estimate(plain, 100).USD, m.Estimate(writing, 100).USD; 2*half != full {
			t.Errorf("a batched call is estimated at $%v, and the writer's at $%v", half, full)
		}
	})
}

func TestASmallBudgetIsUsedWithinFewTurnarounds(t *testing.T) {
	// A model that thinks has a worst case of many more times its cost.
	for room, mostTurnarounds := range map[int]int{0: 11, 8192: 16} {
		synctest.Test(t, func(t *testing.T) {
			caps := budget.Amount{USD: 5}
			s, c := newBatchServer(), newTestClient(t, newMemory(), Options{Caps: caps})
			m := s.model()
			m.ReasoningTokens, s.usage = room, budget.Usage{Input: 1000, Output: int64(25 + room/16)}
			s.answer = func(int, Request) (Reply, error) {
				return Reply{Message: Message{Text: "a"}, Usage: s.usage}, nil
			}
			planned := int(caps.USD * (1 - BatchHeadroom(m)) / testPrice.Scale(0.5).Cost(s.usage).USD)
			began, done := time.Now(), 0
			for _, err := range callAll(t.Context(), c, m, planned, func(i any) Request {
				return asking(fmt.Sprint(i, strings.Repeat("word", 1000)))
			}) {
				if err == nil {
					done++
				}
			}
			took := int(time.Since(began) / turnaround)
			t.Logf("%d of %d calls, %d alone, for %v in %d turnarounds", done, planned, s.count(), s.bill, took)
			if s.bill.USD > caps.USD || s.bill.USD < 0.9*caps.USD || done < planned*97/100 || took > mostTurnarounds ||
				took != c.Batches().Turnarounds || spent(c) != s.bill {
				t.Errorf("booked %v in %d turnarounds", spent(c), c.Batches().Turnarounds)
			}
		})
	}
}

func TestBatchesShrinkToTheProvidersQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := newBatchServer(), newTestClient(t, newMemory(), Options{})
		s.create = func(open, size int) (bool, error) {
			if open+size > 60 {
				return false, &batch.Error{Reason: batch.QueueFull}
			}
			return true, nil
		}
		mustAll(t, c, s.model(), 201, asking)
		if s.wantSettled(t, c, len(s.jobs), 200, 1); c.Batches().Turnarounds > 6 {
			t.Errorf("took %d turnarounds, where 4 would do", c.Batches().Turnarounds)
		}
	})
}

func TestACreateWithoutAnAnswerIsLookedUpBeforeItIsRepeated(t *testing.T) {
	for _, wentThrough := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			s, c := newBatchServer(), newTestClient(t, newMemory(), Options{})
			s.create = func(int, int) (bool, error) {
				s.create = nil
				return wentThrough, errors.New("the connection was cut")
			}
			mustAll(t, c, s.model(), 11, asking)
			s.wantSettled(t, c, 1, 10, 1)
		})
	}
}

func TestAModelWhoseBatchesAreRefusedIsCalledAsUsual(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := newBatchServer(), newTestClient(t, newMemory(), Options{})
		s.create = func(int, int) (bool, error) { return false, &batch.Error{Reason: batch.Refused, Message: "no"} }
		mustAll(t, c, s.model(), 11, asking)
		if s.wantSettled(t, c, 0, 0, 11); !strings.Contains(fmt.Sprint(c.Traffic().Rejections), "m takes no batches") {
			t.Errorf("the user is told %q", c.Traffic().Rejections)
		}
	})
}

func TestAQueueThatStaysFullPausesTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := newBatchServer(), newTestClient(t, newMemory(), Options{})
		s.create = func(int, int) (bool, error) { return false, &batch.Error{Reason: batch.QueueFull} }
		if err := errors.Join(callAll(t.Context(), c, s.model(), 11, asking)...); !errors.Is(err, ErrPaused) {
			t.Errorf("got %v", err)
		}
		s.wantSettled(t, c, 0, 0, 1)
	})
}

// stopWithABatchRunning returns the journal of a client that was stopped while 10 calls were in a batch.
func stopWithABatchRunning(t *testing.T, s *batchServer) *memory {
	journal := newMemory()
	c := newTestClient(t, journal, Options{})
	ctx, stop := context.WithTimeout(t.Context(), turnaround/2)
	defer stop()
	callAll(ctx, c, s.model(), 11, asking)
	if c.Close(); c.Batches().Calls != 10 || s.jobs[0].cancelled {
		t.Fatalf("left %+v", c.Batches())
	}
	return journal
}

func TestARunningBatchIsHeldAgainstTheCapAndCollectedOnAResume(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newBatchServer()
		journal := stopWithABatchRunning(t, s)
		tight := newTestClient(t, journal.snapshot(), Options{Caps: budget.Amount{Calls: 11}})
		other := &Model{Name: "other", Provider: new(server)}
		if _, err := tight.Call(t.Context(), other, asking(0)); !errors.Is(err, budget.ErrExhausted) {
			t.Errorf("a call beside the batch got %v", err)
		}

		c, m := newTestClient(t, journal, Options{}), s.model()
		m.BatchRate = 0 // the user has since turned batches off
		mustAll(t, c, m, 11, asking)
		s.wantSettled(t, c, 1, 10, 1)
	})
}

func TestCancellingKeepsWhatWasFinished(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newBatchServer()
		journal := stopWithABatchRunning(t, s)
		c := newTestClient(t, journal, Options{})
		if err := c.CancelBatches(t.Context(), s.model()); err != nil {
			t.Fatal(err)
		}
		s.wantSettled(t, c, 1, 5, 1)

		c, m := newTestClient(t, journal, Options{}), s.model()
		m.BatchRate = 0
		mustAll(t, c, m, 11, asking)
		s.wantSettled(t, c, 1, 5, 6)
	})
}

func TestABatchThatIsGonePausesUntilItIsGivenUpAtItsWorstCase(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newBatchServer()
		journal := stopWithABatchRunning(t, s)
		s.jobs[0].deleted = true
		c := newTestClient(t, journal, Options{})
		held, err := c.Batches().Held, errors.Join(callAll(t.Context(), c, s.model(), 11, asking)...)
		if c.Close(); !errors.Is(err, ErrPaused) || !strings.Contains(fault.Hint(err), "hone cancel") || s.count() > 1 {
			t.Errorf("got %v after %d calls", err, s.count())
		}
		c = newTestClient(t, journal, Options{})
		if err := c.CancelBatches(t.Context(), s.model()); err != nil || c.Accounts()[0].Unconfirmed != held {
			t.Errorf("got %v, and %+v for a worst case of %v", err, c.Accounts(), held)
		}
	})
}

func TestACapOnTimeCancelsTheBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newBatchServer()
		c, done := newTestClient(t, newMemory(), Options{Caps: budget.Amount{Time: turnaround / 2}}), 0
		for _, err := range callAll(t.Context(), c, s.model(), 11, asking) {
			if err == nil {
				done++
			} else if !errors.Is(err, budget.ErrExhausted) {
				t.Error(err)
			}
		}
		if s.wantSettled(t, c, 1, 5, 1); done != 6 {
			t.Errorf("%d calls have a result, and 6 were paid for", done)
		}
	})
}
