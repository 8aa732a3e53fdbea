package report

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"html"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"hone/audit"
	"hone/audit/calibration"
	"hone/budget"
	"hone/evaluator"
	"hone/forecast"
	"hone/internal/fault"
	"hone/internal/phrase"
	"hone/llm"
	"hone/run"
	"hone/search"
)

func pageText(t *testing.T, dir string) string {
	t.Helper()
	return textOf(readFile(t, written(t)(save(dir))))
}

func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("the report lacks %q; it begins: %.1500s", phrase, text)
		}
	}
}

func omits(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Fatalf("the report holds %q", phrase)
		}
	}
}

func TestEachKindHasItsSections(t *testing.T) {
	wanted := map[string][]string{
		"search": {
			"What changed", "Held-out result", "By theme and axis", "search estimates, not the result",
			"What each directive earns", "Lineage", "Spent",
		},
		"capo":        {"Inside the search", "Algorithm capo"},
		"targets":     {"Leaderboard", "Transfer", "Inside the search: large", "self-judged"},
		"unconfirmed": {"What to do", "Inside the search"},
		"paused":      {"Paused. The run stopped early", "Best prompt so far"},
		"compare": {
			"Scores", "Prompt × model", "Changes of rank", "Kappa", "Score against length", "Worst of 2", "self-judged",
		},
		"generate": {"144 answers to 12 examples, ready to grade"},
		"grade":    {"Judged by judge-x", "criterion grading"},
		"forecast": {"Where the score was lost", "By category", "Consistency over repeats", "Tool calls against score"},
		"audit": {
			"Use careful", "Among the experts", "always met", "Agreement against cost", "By criterion", "Reliability",
			"With fewer labels", "share endpoint",
		},
	}
	for _, f := range fixtures {
		t.Run(f.name, func(t *testing.T) {
			text := pageText(t, f.dir(t))
			says(t, text, wanted[f.name]...)
			if !strings.HasPrefix(text, "[Simulated]") {
				t.Errorf("a simulated run's page begins %.80q", text)
			}
			caveat, other := rubricCaveat, evaluator.TraitsNamed(forecast.Name).Caveat
			if f.name == forecastRun.name {
				caveat, other = other, caveat
			}
			if n := strings.Count(text, caveat); n != 1 {
				t.Errorf("the caveat stands %d times", n)
			}
			omits(t, text, other, "NaN", "Inf", "%!", "ZgotmplZ")
		})
	}
	says(t, textOf(readFile(t, calibrationFile(t))), "odd is withheld", "failed", "An unchecked estimate",
		"Labels needed")
}

func TestEveryPageSaysWhatToDoAndDefinesItsOwnWords(t *testing.T) {
	paths := pages(t)
	for name, test := range map[string]struct{ opens, defines, omits string }{
		"search":      {"What should give pause", "Held-out Kept from the search", "Macro-F1"},
		"compare":     {"The best prompt for each model", "Kappa Agreement beyond", "Directive"},
		"forecast":    {"forecasts the clinical actions", "Repeat Another answer", "Guard"},
		"audit":       {"by the experts' majority", "Endpoint How several", "Seed"},
		"calibration": {"The judge is", "Policy One source", "Theme"},
	} {
		text := textOf(readFile(t, paths[name]))
		_, words, _ := strings.Cut(text, "Words on this page")
		says(t, opening(text), "What to do", test.opens)
		says(t, words, test.defines)
		omits(t, words, test.omits)
	}
}

func TestACalibrationSaysHowFarTheJudgeIsOff(t *testing.T) {
	for raw, want := range map[float64]string{
		0.685: "0.085 too high", 0.5: "0.100 too low", 0.61: "not clearly off (+0.010)",
	} {
		p := calibration.Policy{Policy: "mine", Raw: raw, Estimate: new(0.6), Low: new(0.58), High: new(0.62)}
		file := &calibration.Result{Policies: []calibration.Policy{p}}
		says(t, inWindow(t, must(t)(Of(file)), 0), "The judge is "+want)
		audited := &audit.Calibrations{Policies: []audit.Calibrated{{Policy: p, Format: "binary", Endpoint: "share"}}}
		says(t, inWindow(t, must(t)(Of(audited)), 0), "The judge mine is "+want+" against the experts' share")
	}
}

func TestTheTextFitsTheWindow(t *testing.T) {
	reports := map[string]*Report{"calibration": calibrated(t)}
	for _, f := range fixtures {
		reports[f.name] = must(t)(Read(f.dir(t)))
	}
	for name, r := range reports {
		for _, columns := range []int{40, 80} {
			text := inWindow(t, r, columns)
			omits(t, text, "NaN", "Inf", "%!", "\n\n\n")
			for line := range strings.Lines(text) {
				// A path is never wrapped, so that it can be copied.
				if ansi.StringWidth(line) > columns && !strings.Contains(line, runsFolder) {
					t.Errorf("%s at %d columns: %q", name, columns, line)
				}
			}
		}
	}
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

func TestTheSharedPageHoldsNoConversationOrRubric(t *testing.T) {
	for _, f := range fixtures {
		t.Run(f.name, func(t *testing.T) {
			stored, err := evaluator.ReadExamples(f.dir(t))
			if err != nil {
				t.Fatal(err)
			}
			if f.hasAnswers {
				says(t, textOf(readFile(t, written(t)(savePrivate(f.dir(t))))), "Not for sharing",
					privateTexts(stored)[0])
			}
			whole := scripts.ReplaceAllString(readFile(t, written(t)(save(f.dir(t)))), "")
			private := append(privateTexts(slices.Concat(examples, stored)), "Answer "+markup, runsFolder)
			slices.Sort(private)
			omits(t, phrase.Squeeze(html.UnescapeString(whole)), slices.Compact(private)...)
		})
	}
}

func TestALiveRunHasAReport(t *testing.T) {
	r, err := run.Open(t.TempDir(), run.Options{Budget: budget.Amount{USD: 1}})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	says(t, pageText(t, r.Dir()), "Still running", "There is no result yet")

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var calls atomic.Int64
	var live string
	var liveErr error
	snapshot := sync.OnceFunc(func() {
		var path string
		if path, liveErr = save(r.Dir()); liveErr == nil {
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
	_, err = search.Run(ctx, r,
		search.Config{
			Examples: examples, Targets: []*llm.Model{target()}, Judges: []*llm.Model{judge},
			Grading: evaluator.ByRubric,
		})
	if !errors.Is(err, context.Canceled) || liveErr != nil {
		t.Fatalf("the search ended with %v, and its report with %v", err, liveErr)
	}
	says(t, live, "Still running", "None yet", "Best prompt so far")
	omits(t, live, "Held-out gain")

	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	says(t, pageText(t, r.Dir()), "Interrupted. The run stopped early")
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
	refuses(empty)(save(empty))
	refuses("without --examples")(savePrivate(auditRun.dir(t)))
	refuses("holds no answers")(savePrivate(unconfirmedRun.dir(t)))
	refuses("only the rows of a comparison")(savePrivate(searchRun.dir(t), "a", "b"))
	refuses("two names")(savePrivate(compareRun.dir(t), "baseline on large"))
	refuses("named twice")(savePrivate(compareRun.dir(t), "baseline on large", "baseline on large"))
	refuses("baseline on large")(savePrivate(compareRun.dir(t), "a", "b"))
}

func TestATaskWithOneWayToGradeNamesNone(t *testing.T) {
	omits(t, pageText(t, forecastRun.dir(t)), "criterion grading")
	omits(t, pageText(t, published(t, targetsRun, func(r *search.Result) {
		r.Provenance.Judges, r.Across.Grading = nil, ""
		for i := range r.Results {
			target := &r.Results[i]
			target.Holdout.Grading, target.Search.Grading, target.Search.GradingCheck, target.Notes = "", "", nil, nil
		}
	})), "grading")
}
