//go:build live && linux

package live

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hone/dataset"
	"hone/llm/provider"
	"hone/run"
	"hone/search"
)

func TestSearchOnOllamaIsKilledAndResumedToAVerdict(t *testing.T) {
	inParallel(t)
	ollama := startOllama(t)
	p := searchProject(t, onOllama(ollama, small), onOllama(ollama, large))
	killAndResume(t, p, func(*process) {})
}

// The judge is two replicas behind nginx. One search takes both blows, since searches are most of the suite's time.
func TestSearchOnLlamaCppOutlivesAKillAndAReplica(t *testing.T) {
	inParallel(t)
	doomed, survivor := startLlamaCpp(t, small), startLlamaCpp(t, small)
	nginx := startNginx(t, doomed, survivor)
	p := searchProject(t, onLlamaCpp(startLlamaCpp(t, large), large), onLlamaCpp(nginx, small))
	killAndResume(t, p, func(resumed *process) {
		resumed.await(t, 4) // by now, the replicas have dropped the calls of the process that was killed
		busy := func() bool { return strings.Contains(doomed.get("/slots"), `"is_processing":true`) }
		if !eventually(5*time.Minute, busy) {
			t.Fatal("the first replica got no work")
		}
		doomed.kill()
	})

	log := nginx.logged(t)
	served := func(s *server) int { return strings.Count(log, "POST 200 "+s.address+"\n") }
	broken := strings.Count(log, "POST 502")
	t.Logf("the killed replica served %d calls and broke off %d; the other served %d",
		served(doomed), broken, served(survivor))
	if served(doomed) == 0 || broken == 0 || served(survivor) == 0 {
		t.Error("want calls on both replicas, and one broken off")
	}
}

// killAndResume kills a search, calls meanwhile once it has been resumed, and requires it to reach a verdict.
func killAndResume(t *testing.T, p *project, meanwhile func(resumed *process)) {
	t.Helper()
	first := p.start(t, "search", "--run", runFolder)
	before := first.await(t, 30)
	must(t, first.Process.Kill())
	<-first.done

	resumed := p.start(t, "resume", runFolder)
	meanwhile(resumed)
	checkVerdict(t, resumed)
	after, err := run.ReadStatus(p.path(runFolder))
	must(t, err)
	restored := after.Restored
	t.Logf("%d calls had finished at the kill; the resume restored %+v", before.Traffic.Answered, restored)
	if restored == nil || restored.Calls < before.Traffic.Answered || restored.Lost.Calls > concurrency {
		t.Error("the kill lost more than the calls in flight")
	}
}

const (
	concurrency = 2
	pairs       = 12
)

// searchProject sets up about the least search that can reach a verdict.
func searchProject(t *testing.T, target, judge provider.Spec) *project {
	t.Helper()
	writer := judge
	writer.Name, writer.Model = "writer", judge.Name
	target.MaxTokens, judge.MaxTokens, writer.MaxTokens = 32, 160, 128
	p := newProject(t, map[string]any{
		"data": "examples.jsonl", "prompts": "seeds", "grading": "rubric", "concurrency": concurrency,
		"budget": map[string]int{"evaluations": 44}, "holdout": pairs, "holdout_share": 0.55,
		"models": []provider.Spec{target, judge, writer}, "targets": target.Name, "judges": judge.Name,
		"writer": writer.Name,
	})
	must(t, os.Mkdir(p.path("seeds"), 0o700))
	for name, text := range map[string]string{
		"seeds/plain.md":   "You answer questions about health. Be brief.",
		"seeds/careful.md": "Say when to see a doctor. Ask for what you need to know.",
	} {
		must(t, os.WriteFile(p.path(name), []byte(text), 0o600))
	}
	file, err := os.Create(p.path("examples.jsonl"))
	must(t, err)
	defer file.Close()
	must(t, dataset.Write(file, shortestExamples(t, 4*pairs)))
	return p
}

func shortestExamples(t *testing.T, n int) []*dataset.Example {
	t.Helper()
	folder := os.Getenv("HONE_REAL_DATA")
	if folder == "" {
		t.Fatal("HONE_REAL_DATA must name the folder of healthbench-2012.jsonl.gz")
	}
	examples, err := dataset.Read(filepath.Join(folder, "healthbench-2012.jsonl.gz"))
	must(t, err)
	size := func(e *dataset.Example) (bytes int) {
		for _, message := range e.Conversation {
			bytes += len(message.Text)
		}
		for _, criterion := range e.Rubric {
			bytes += len(criterion.Text)
		}
		return bytes
	}
	slices.SortStableFunc(examples, func(a, b *dataset.Example) int { return cmp.Compare(size(a), size(b)) })
	return examples[:n]
}

func checkVerdict(t *testing.T, s *process) {
	t.Helper()
	var result search.Result
	s.finish(t, &result)
	checkSummary(t, result.Summary)
	if len(result.Results) != 1 || result.Results[0].Holdout == nil {
		t.Fatal("the search ended without a confirmation")
	}
	r, h := result.Results[0], result.Results[0].Holdout
	t.Logf("search: %d evaluations, %d missing, rejected children %v",
		r.Search.Evaluations, r.Search.Missing, r.Search.Rejected)
	t.Logf("verdict: %s; gain %+.3f [%+.3f, %+.3f] over %s on %d pairs, missing %+v; notes %q",
		h.Verdict, h.Gain, h.Low, h.High, r.Baseline, h.N, h.Missing, r.Notes)
	if h.Withheld != "" || h.N == 0 || h.Verdict == "" {
		t.Errorf("no verdict: %s", h.Withheld)
	}
}
