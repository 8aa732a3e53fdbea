package report

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"hone/budget"
	"hone/evaluator"
	"hone/forecast"
	"hone/internal/fault"
	"hone/llm"
	"hone/run"
	"hone/search"
)

func report(t *testing.T, dir string) string {
	t.Helper()
	return textOf(readFile(t, written(t)(Write(dir))))
}

func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("the page lacks %q; it begins: %.600s", phrase, text)
		}
	}
}

func omits(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Fatalf("the page holds %q", phrase)
		}
	}
}

func TestEachKindHasItsSections(t *testing.T) {
	wanted := map[string][]string{
		"search":      {"What changed", "Held-out result", "By theme and axis", "search estimates, not the result", "What each directive earns", "Lineage", "Spend"},
		"capo":        {"Inside the search", "Algorithm capo"},
		"targets":     {"Leaderboard", "Transfer", "Inside the search: large", "self-judged"},
		"unconfirmed": {"has not been confirmed", "Confirmation was skipped"},
		"paused":      {"Paused. The run stopped early", "The best prompt so far"},
		"compare":     {"Scores", "Prompt × model", "Changes of rank", "Kappa", "Score against length", "Worst of 2", "self-judged"},
		"generate":    {"144 answers to 12 examples, ready to grade"},
		"grade":       {"Judged by judge-x", "criterion grading"},
		"forecast":    {"Where the score was lost", "By category", "Consistency over repeats", "Tool calls against score"},
		"audit":       {"Use careful", "Among the experts", "always met", "Agreement against cost", "By criterion", "Reliability", "With fewer labels", "share endpoint"},
	}
	for _, f := range fixtures {
		t.Run(f.name, func(t *testing.T) {
			text := report(t, f.dir(t))
			says(t, text, wanted[f.name]...)
			if !strings.HasPrefix(text, "[Simulated]") {
				t.Errorf("a simulated run's page begins %.80q", text)
			}
			caveat, other := rubricCaveat, forecast.Caveat
			if f.name == forecastRun.name {
				caveat, other = other, caveat
			}
			if n := strings.Count(text, caveat); n != 1 {
				t.Errorf("the caveat stands %d times", n)
			}
			omits(t, text, other, "NaN", "Inf", "%!", "ZgotmplZ")
		})
	}
	says(t, textOf(readFile(t, calibrationFile(t))), "odd is withheld", "failed", "An unchecked estimate", "Labels needed")
}

var scripts = regexp.MustCompile(`(?s)<script>(.*?)</script>`)

func TestMarkupStaysTextAndOnlyOwnScriptsMayRun(t *testing.T) {
	for name, path := range pages(t) {
		t.Run(name, func(t *testing.T) {
			page := readFile(t, path)
			says(t, textOf(page), markup)
			omits(t, scripts.ReplaceAllString(page, ""), "<img", "</script>", "NaN", "ZgotmplZ")
			policy := "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; script-src"
			for _, script := range scripts.FindAllStringSubmatch(page, -1) {
				sum := sha256.Sum256([]byte(script[1]))
				policy += " 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
				if script[1] == "" {
					t.Error("a script is empty")
				}
			}
			says(t, html.UnescapeString(page[:2000]), `content="`+policy+`"`)
		})
	}
}

func TestOwnScriptsWriteNoHTML(t *testing.T) {
	names, _ := fs.Glob(assets, "assets/*.js")
	if len(names) == 0 {
		t.Fatal("no scripts")
	}
	for _, name := range names {
		omits(t, asset(filepath.Base(name)), "innerHTML", "outerHTML", "insertAdjacentHTML", "document.write")
	}
}

func TestTheSharedPageHoldsNoConversationOrRubric(t *testing.T) {
	for _, f := range fixtures {
		t.Run(f.name, func(t *testing.T) {
			stored, err := evaluator.ReadExamples(f.dir(t))
			if err != nil {
				t.Fatal(err)
			}
			if f.hasAnswers {
				says(t, textOf(readFile(t, written(t)(WriteExamples(f.dir(t))))), "Not for sharing", privateTexts(stored)[0])
			}
			whole := scripts.ReplaceAllString(readFile(t, written(t)(Write(f.dir(t)))), "")
			private := append(privateTexts(slices.Concat(examples, stored)), "Answer "+markup, runsFolder)
			slices.Sort(private)
			omits(t, squeeze(html.UnescapeString(whole)), slices.Compact(private)...)
		})
	}
}

func TestALiveRunHasAReport(t *testing.T) {
	r, err := run.Open(t.TempDir(), run.Options{Budget: budget.Amount{USD: 1}})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	says(t, report(t, r.Dir()), "Still running", "There is no result yet")

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var calls atomic.Int64
	var live string
	var liveErr error
	snapshot := sync.OnceFunc(func() {
		var path string
		if path, liveErr = Write(r.Dir()); liveErr == nil {
			data, _ := os.ReadFile(path)
			live = textOf(string(data))
		}
		stop()
	})
	judge := alter(world.Model("judge-x"), func(llm.Request, *llm.Reply) error {
		if calls.Add(1) > 100 {
			snapshot()
		}
		return nil
	})
	_, err = search.Run(ctx, r, search.Config{Examples: examples, Targets: []*llm.Model{target()}, Judges: []*llm.Model{judge}, Grading: evaluator.ByRubric})
	if !errors.Is(err, context.Canceled) || liveErr != nil {
		t.Fatalf("the search ended with %v, and its report with %v", err, liveErr)
	}
	says(t, live, "Still running", "has not been confirmed yet", "The best prompt so far")
	omits(t, live, "Held-out gain")

	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	says(t, report(t, r.Dir()), "Interrupted. The run stopped early")
}

func TestMisuseIsRefused(t *testing.T) {
	refuses := func(wanted string) func(string, error) {
		return func(_ string, err error) {
			t.Helper()
			if !fault.IsMisuse(err) || !strings.Contains(err.Error()+fault.Hint(err), wanted) {
				t.Errorf("got %v, want a misuse that says %q", err, wanted)
			}
		}
	}
	empty := t.TempDir()
	refuses(empty)(Write(empty))
	refuses("without --examples")(WriteExamples(auditRun.dir(t)))
	refuses("holds no answers")(WriteExamples(unconfirmedRun.dir(t)))
	refuses("only the rows of a comparison")(WriteExamples(searchRun.dir(t), "a", "b"))
	refuses("two names")(WriteExamples(compareRun.dir(t), "baseline on large"))
	refuses("named twice")(WriteExamples(compareRun.dir(t), "baseline on large", "baseline on large"))
	refuses("baseline on large")(WriteExamples(compareRun.dir(t), "a", "b"))
}

func TestATaskWithOneWayToGradeNamesNone(t *testing.T) {
	omits(t, report(t, forecastRun.dir(t)), "criterion grading")
	omits(t, report(t, published(t, targetsRun, func(r *search.Result) {
		r.Provenance.Judges, r.Across.Grading = nil, ""
		for i := range r.Results {
			target := &r.Results[i]
			target.Holdout.Grading, target.Search.Grading, target.Search.GradingCheck, target.Notes = "", "", nil, nil
		}
	})), "grading")
}
