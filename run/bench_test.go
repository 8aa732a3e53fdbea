package run_test

import (
	"context"
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"hone/budget"
	"hone/llm"
	"hone/run"
)

// instant answers at once with a kilobyte that does not compress.
type instant struct{}

func (instant) Complete(context.Context, llm.Request) (llm.Reply, error) {
	noise := make([]byte, 750)
	for i := range noise {
		noise[i] = byte(rand.Uint32())
	}
	return llm.Reply{Message: llm.Message{Text: base64.StdEncoding.EncodeToString(noise)}, Usage: usage}, nil
}

var unlimited = run.Options{Budget: budget.Amount{USD: 1e6}}

// callMany makes calls 1 to n, of 4 kB each, with all the run's slots.
func callMany(b *testing.B, r *run.Run, n int) {
	model := &llm.Model{Name: "instant", Provider: instant{}, Price: &price}
	request := asking(strings.Repeat("word ", 800))
	var (
		next    atomic.Int64
		callers sync.WaitGroup
	)
	for range r.Concurrency() {
		callers.Go(func() {
			for request := request; ; {
				if request.Repeat = int(next.Add(1)); request.Repeat > n {
					return
				}
				if _, err := r.Client().Call(b.Context(), model, request); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	callers.Wait()
}

func BenchmarkCall(b *testing.B) {
	r := open(b, b.TempDir(), unlimited)
	b.ResetTimer()
	callMany(b, r, b.N)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
}

func BenchmarkReplay(b *testing.B) {
	r := open(b, b.TempDir(), unlimited)
	callMany(b, r, b.N)
	b.ResetTimer()
	callMany(b, r, b.N)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
}

func BenchmarkReopen(b *testing.B) {
	r := open(b, b.TempDir(), unlimited)
	callMany(b, r, 20_000)
	must(b, r.Close())
	for b.Loop() {
		must(b, open(b, r.Dir(), unlimited).Close())
	}
}
