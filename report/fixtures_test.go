package report

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"html"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"hone/audit"
	"hone/audit/calibration"
	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/forecast"
	"hone/internal/phrase"
	"hone/internal/terminal"
	"hone/llm"
	"hone/run"
	"hone/search"
	"hone/sim"
	"hone/strategies"
	"hone/strategies/prompts"
)

// markup goes into names, prompts and answers. If a page took it for HTML, it would gain an image.
const markup = `</script>"><img src=x>`

var (
	world      = sim.New(1)
	examples   = world.Examples(240)
	runsFolder string
)

func TestMain(m *testing.M) {
	var err error
	if runsFolder, err = os.MkdirTemp("", "report"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(runsFolder)
	m.Run()
}

// fixture is a run of a real engine on simulated models, made once for all tests.
type fixture struct {
	name       string
	hasAnswers bool
	folder     func() (string, error)
}

func (f fixture) dir(t testing.TB) string {
	t.Helper()
	dir, err := f.folder()
	if err != nil {
		t.Fatalf("make the run %s: %v", f.name, err)
	}
	return dir
}

func newFixture[C, R any](
	name string, usd float64, hasAnswers bool,
	engine func(context.Context, *run.Run, C) (*R, error), config func() (C, error),
) fixture {
	return fixture{name, hasAnswers, sync.OnceValues(func() (string, error) {
		c, err := config()
		if err != nil {
			return "", err
		}
		r, err := run.Open(filepath.Join(runsFolder, name), run.Options{Budget: budget.Amount{USD: usd}})
		if err != nil {
			return "", err
		}
		if _, err = engine(context.Background(), r, c); errors.Is(err, llm.ErrPaused) {
			err = nil
		}
		return r.Dir(), errors.Join(err, r.Close())
	})}
}

// altered is a simulated model whose replies pass through a function.
type altered struct {
	llm.Provider
	alter func(llm.Request, *llm.Reply) error
}

func (altered) Simulated() bool { return true }

func (a altered) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := a.Provider.Complete(ctx, req)
	if err == nil {
		err = a.alter(req, &reply)
	}
	return reply, err
}

func alter(m *llm.Model, change func(llm.Request, *llm.Reply) error) *llm.Model {
	m.Provider = altered{m.Provider, change}
	return m
}

func target() *llm.Model {
	return alter(world.Model("compact"+markup), func(req llm.Request, reply *llm.Reply) error {
		if req.Role == llm.Target {
			reply.Message.Text += "\nAnswer " + markup
		}
		return nil
	})
}

func seeds() []strategies.Prompt {
	seeds := prompts.Builtin()[:3]
	for i := range seeds {
		seeds[i].Text += "\nPrompt " + markup
		seeds[i].Pinned = []string{"Prompt " + markup}
	}
	seeds[1].Name += markup
	return seeds
}

func searching(name string, usd float64, confirms bool, change func(*search.Config)) fixture {
	return newFixture(name, usd, confirms, search.Run, func() (search.Config, error) {
		c := search.Config{
			Examples: examples, Seeds: seeds(), Targets: []*llm.Model{target()},
			Judges:  []*llm.Model{world.Model("judge-x")},
			Grading: evaluator.ByRubric, Holdout: 60, SkipConfirmation: !confirms,
		}
		change(&c)
		return c, nil
	})
}

func comparing() (strategies.Config, error) {
	return strategies.Config{
		Examples: examples, Sample: 12, Repeats: 2, Prompts: seeds(),
		Targets: []*llm.Model{target(), world.Model("large")}, AllowSelfJudge: true,
		Judges: []evaluator.Judge{
			{Model: world.Model("judge-x"), Grading: evaluator.ByRubric},
			{Model: world.Model("large"), Grading: evaluator.ByRubric},
		},
	}, nil
}

var (
	searchRun  = searching("search", 1.2, true, func(*search.Config) {})
	capoRun    = searching("capo", 4, true, func(c *search.Config) { c.Algorithm = search.CAPO })
	targetsRun = searching("targets", 2.4, true, func(c *search.Config) {
		c.Targets, c.Judges = append(c.Targets, world.Model("large")), append(c.Judges, world.Model("large"))
		c.AllowSelfJudge = true
	})
	unconfirmedRun = searching("unconfirmed", 0.6, false, func(c *search.Config) { c.Seeds = c.Seeds[:1] })
	pausedRun      = searching("paused", 1, false, func(c *search.Config) {
		var calls atomic.Int64
		alter(c.Judges[0], func(llm.Request, *llm.Reply) error {
			if calls.Add(1) > 60 {
				return &llm.Error{Class: llm.OutOfCredit, Message: "the quota is spent"}
			}
			return nil
		})
	})

	compareRun  = newFixture("compare", 10, true, strategies.Compare, comparing)
	generateRun = newFixture("generate", 10, true, strategies.Generate, comparing)
	gradeRun    = newFixture("grade", 10, true, strategies.Grade, func() (c strategies.Config, err error) {
		dir, err := generateRun.folder()
		if err != nil {
			return c, err
		}
		c.Sample, c.Judges = 4, []evaluator.Judge{{Model: world.Model("judge-x")}}
		c.Stored, err = strategies.ReadStored(nil, dir)
		return c, err
	})
	forecastRun = newFixture("forecast", 10, true, strategies.Compare, func() (c strategies.Config, err error) {
		settings := forecast.Defaults()
		settings.Mode = forecast.AsAgent
		c = strategies.Config{
			Repeats: 2, Prompts: seeds()[:2], Targets: []*llm.Model{world.Model("compact" + markup)},
			Judges: []evaluator.Judge{{Model: world.Model("judge-x")}},
		}
		if c.Task, err = forecast.New(settings); err == nil {
			c.Examples, err = world.ForecastExamples(12)
		}
		return c, err
	})
	auditRun = newFixture("audit", 10, false, audit.Run, func() (audit.Config, error) {
		return audit.Config{Records: labelledRecords, Judges: []evaluator.Judge{
			{Model: coinJudge("careful"+markup, 0.85, 2), Confidence: true},
			{Model: coinJudge("cheap", 0.65, 0.3), Confidence: true},
		}}, nil
	})

	fixtures = []fixture{
		searchRun, capoRun, targetsRun, unconfirmedRun, pausedRun, compareRun, generateRun, gradeRun, forecastRun,
		auditRun,
	}
)

// labelledRecords have an answer that says whether it is good, and model-made labels that mostly agree.
func labelledRecords(yield func(audit.Record, error) bool) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i, example := range examples {
		good := rng.Float64() < 0.7
		record := audit.Record{
			PromptID: example.ID, CompletionID: example.ID, Conversation: example.Conversation,
			Completion: fmt.Sprintf("%d is good: %t", i, good),
			Criterion:  example.Rubric[0].Text,
			Category:   fmt.Sprintf("cluster:%s_case_%d", []string{"hedging", "communication"}[i%2], i%4),
		}
		for _, expert := range rng.Perm(5)[:3] {
			record.Labels = append(record.Labels,
				audit.Label{Expert: fmt.Sprint("expert-", expert), Met: good == (rng.Float64() < 0.85)})
		}
		if !yield(record, nil) {
			return
		}
	}
}

// coinJudge reads the answers of labelledRecords, and is right with some probability.
func coinJudge(name string, accuracy, price float64) *llm.Model {
	m := world.Model(name)
	m.Price = &budget.Price{Input: price, Output: price}
	return alter(m, func(req llm.Request, reply *llm.Reply) error {
		asked := req.Messages[0].Text
		rng := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(asked+name))), 1))
		met, probability := strings.Contains(asked, "is good: true") == (rng.Float64() < accuracy), rng.Float64()/2
		if met {
			probability += 0.5
		}
		reply.Message.Text = fmt.Sprintf(`{"explanation": "", "criteria_met": %t, "probability_met": %.2f}`, met,
			probability)
		return nil
	})
}

// calibrated is the report of three policies, one of which fails its probe.
func calibrated(t testing.TB) *Report {
	t.Helper()
	rng := rand.New(rand.NewPCG(2, 2))
	var rows []calibration.Row
	for i := range 900 {
		row := calibration.Row{
			Policy: []string{"base", "tuned" + markup, "odd"}[i%3], Conversation: fmt.Sprint(i / 3),
			Score: rng.Float64(),
		}
		switch label := min(0.2+0.5*row.Score+0.2*rng.Float64(), 1); {
		case row.Policy == "base":
			row.Label = &label
		case row.Policy == "odd" && i < 150:
			row.Probe = new(label / 3)
		}
		rows = append(rows, row)
	}
	result, err := calibration.Calibrate(t.Context(), rows, calibration.Options{Resamples: 100, Splits: 20})
	if err != nil {
		t.Fatal(err)
	}
	return must(t)(Of(result))
}

// calibrationFile writes its page.
func calibrationFile(t testing.TB) string {
	t.Helper()
	if err := run.WriteFile(runsFolder, "calibration.html", calibrated(t).WriteHTML); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(runsFolder, "calibration.html")
}

// pages writes every kind of page, and returns their paths by name.
func pages(t *testing.T) map[string]string {
	t.Helper()
	paths := map[string]string{"calibration": calibrationFile(t)}
	for _, f := range fixtures {
		paths[f.name] = written(t)(save(f.dir(t)))
		if f.hasAnswers {
			paths[f.name+"-examples"] = written(t)(savePrivate(f.dir(t)))
		}
	}
	return paths
}

func save(dir string) (string, error) { return saved(Read(dir)) }

func savePrivate(dir string, pair ...string) (string, error) {
	return saved(ReadExamples(dir, pair...))
}

func saved(r *Report, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return r.Save()
}

func must(t testing.TB) func(*Report, error) *Report {
	return func(r *Report, err error) *Report {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
}

// inWindow returns a report's text in a window of this width. A width of 0 is no terminal.
func inWindow(t testing.TB, r *Report, columns int) string {
	t.Helper()
	var out strings.Builder
	if err := r.WriteText(terminal.Fixed(&out, columns)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// inBoth checks what a run's page and its text say, each with single spaces and plain minus signs.
func inBoth(t *testing.T, dir string, check func(t *testing.T, text string)) {
	t.Helper()
	t.Run("page", func(t *testing.T) { check(t, strings.ReplaceAll(pageText(t, dir), "−", "-")) })
	t.Run("text", func(t *testing.T) { check(t, phrase.Squeeze(inWindow(t, must(t)(Read(dir)), 0))) })
}

var rubricCaveat = evaluator.TraitsOf(nil).Caveat

func written(t testing.TB) func(string, error) string {
	return func(path string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return path
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// endOfFindings marks where the findings end in the text of a page.
const endOfFindings = "¶"

var notText = regexp.MustCompile(`(?s)<style>.*?</style>|<script>.*?</script>|<[^>]*>`)

// textOf returns what a page says, with single spaces.
func textOf(page string) string {
	page = regexp.MustCompile(`<nav |<section id=`).ReplaceAllString(page, endOfFindings+"$0")
	return phrase.Squeeze(html.UnescapeString(notText.ReplaceAllString(page, " ")))
}

// published writes a run that holds a given result, with a change made to it.
func published[R any](t *testing.T, from fixture, change func(*R)) string {
	t.Helper()
	result := new(R)
	if err := run.ReadResult(from.dir(t), result); err != nil {
		t.Fatal(err)
	}
	change(result)
	r, err := run.Open(t.TempDir(), run.Options{NoCalls: true})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(r.Publish(result), r.Close()); err != nil {
		t.Fatal(err)
	}
	return r.Dir()
}

// privateTexts returns what no shareable page may hold of some examples.
func privateTexts(examples []*dataset.Example) (texts []string) {
	for _, example := range examples {
		for _, m := range example.Conversation {
			texts = append(texts, phrase.Squeeze(m.Text))
		}
		for _, c := range example.Rubric {
			texts = append(texts, phrase.Squeeze(c.Text))
		}
	}
	return texts
}
