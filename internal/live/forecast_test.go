//go:build live && linux

package live

import (
	"path/filepath"
	"testing"

	"hone/forecast"
	"hone/llm/provider"
	"hone/strategies"
)

func TestForecastRunsToScores(t *testing.T) {
	inParallel(t)
	cases, err := filepath.Abs(filepath.Join("testdata", "cases.jsonl")) // model-written and fictional
	must(t, err)
	target, judge := onLlamaCpp(startLlamaCpp(t, large), large), onLlamaCpp(startLlamaCpp(t, small), small)
	target.MaxTokens, judge.MaxTokens = 256, 256
	for _, mode := range []forecast.Mode{forecast.InPrompt, forecast.AsAgent} {
		t.Run(string(mode), func(t *testing.T) {
			p := newProject(t, map[string]any{
				"task": "forecast", "forecast": map[string]any{"mode": mode, "max_turns": 2},
				"data": cases, "prompts": "forecast-minimal",
				"budget": map[string]int{"evaluations": 3}, "concurrency": concurrency,
				"models": []provider.Spec{target, judge}, "targets": target.Name, "judges": judge.Name,
			})
			var result strategies.Result
			p.start(t, "compare", "--run", runFolder).finish(t, &result)
			checkSummary(t, result.Summary)
			if len(result.Rows) != 1 || result.Rows[0].N == 0 {
				t.Fatalf("no case was scored: %+v", result.Rows)
			}
			row := result.Rows[0]
			t.Logf("%d cases scored %.3f, with coverage %.2f", row.N, row.Score, row.Coverage)
		})
	}
}
