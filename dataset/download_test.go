package dataset

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hone/internal/fault"
)

// mirror makes kneeLine the official "hard" set, served by handler. It returns the cache folder.
func mirror(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	official := sets
	sets = []Set{
		{"hard", "hard.jsonl", 1, int64(len(kneeLine)), fmt.Sprintf("%x", sha256.Sum256([]byte(kneeLine)))},
		{Name: "meta"},
	}
	server := httptest.NewServer(http.StripPrefix("/sets/hard.jsonl", handler))
	t.Cleanup(func() { server.Close(); sets = official })
	cache := t.TempDir()
	t.Setenv(MirrorVariable, server.URL+"/sets/")
	t.Setenv(CacheVariable, cache)
	return cache
}

func TestASetIsDownloadedOnceAndAgainWhenDamaged(t *testing.T) {
	var requests atomic.Int32
	cache := mirror(t, func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = io.WriteString(w, kneeLine)
	})
	var done, total int64
	load := func(wantRequests int32) {
		t.Helper()
		got, err := Load(t.Context(), "Hard", func(d, t int64) { done, total = d, t })
		if err != nil || Hash(got) != Hash([]*Example{knee}) || requests.Load() != wantRequests {
			t.Fatalf("got %v, %v after %d requests", got, err, requests.Load())
		}
	}
	load(1)
	if done != total || total != int64(len(kneeLine)) {
		t.Errorf("progress ended at %d of %d", done, total)
	}
	load(1)

	abandoned := filepath.Join(cache, "hard.jsonl.1.part")
	if err := errors.Join(
		os.WriteFile(filepath.Join(cache, "hard.jsonl"), []byte(kneeWith("-2", "-3")), 0o600),
		os.WriteFile(abandoned, nil, 0o600), os.Chtimes(abandoned, time.Time{}, time.Now().Add(-time.Hour)),
	); err != nil {
		t.Fatal(err)
	}
	load(2)
	if files, _ := os.ReadDir(cache); len(files) != 1 {
		t.Errorf("the cache holds %v", files)
	}
}

func TestAFailedDownloadLeavesNothing(t *testing.T) {
	serve := func(content string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, content) }
	}
	for want, handler := range map[string]http.HandlerFunc{
		"404 Not Found":    http.NotFound,
		"has 10 bytes":     serve(kneeLine[:10]),
		"SHA-256 is":       serve(kneeWith("-2", "-3")),
		"the official one": serve(kneeLine + kneeLine),
		"sent nothing for": func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, "{")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		},
	} {
		t.Run(want, func(t *testing.T) {
			cache := mirror(t, handler)
			if want == "sent nothing for" {
				defer func(limit time.Duration) { stallLimit = limit }(stallLimit)
				stallLimit = 50 * time.Millisecond
			}
			_, err := Fetch(t.Context(), "hard", nil)
			if err == nil || !strings.Contains(err.Error(), want) || fault.IsMisuse(err) ||
				!strings.Contains(fault.Hint(err), MirrorVariable) {
				t.Errorf("got %v, with the hint %q", err, fault.Hint(err))
			}
			if files, _ := os.ReadDir(cache); len(files) > 0 {
				t.Errorf("the cache holds %v", files)
			}
		})
	}
}

func TestAnInterruptedDownloadSaysSo(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	mirror(t, func(_ http.ResponseWriter, r *http.Request) { interrupt(); <-r.Context().Done() })
	if _, err := Fetch(ctx, "hard", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWrongNamesAreMisuseAndDownloadNothing(t *testing.T) {
	mirror(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	for source, hint := range map[string]string{"meta": "hone audit", "mian": "main, hard, consensus"} {
		if _, err := Load(t.Context(), source, nil); !fault.IsMisuse(err) || !strings.Contains(fault.Hint(err), hint) {
			t.Errorf("%s: got %v, with the hint %q", source, err, fault.Hint(err))
		}
	}
	if _, err := Fetch(t.Context(), "mian", nil); !fault.IsMisuse(err) {
		t.Errorf("got %v", err)
	}
}
