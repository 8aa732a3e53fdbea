package configs

import (
	"io"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/sim"
	"hone/llm/provider"
	"hone/run"
	"hone/search"
)

const twoModels = "targets: vllm/a\njudges: vllm/b\n"

func dataFile(t *testing.T) string {
	dir := t.TempDir()
	if err := run.WriteFile(dir, "data.jsonl", func(w io.Writer) error { return dataset.Write(w, sim.New(1).Examples(100)) }); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "data.jsonl")
}

func TestEveryFieldOfASearchHasASetting(t *testing.T) {
	data := dataFile(t)
	const rest = "writer: vllm/c\nalgorithm: capo\nseed: 4\nobjective: axis:accuracy\ngrading: rubric\n" +
		"steer_by_mean: yes\nallow_self_judge: yes\nholdout_share: 30%\nmax_words: 50\nspend_all: yes\ninstructions: "
	set := map[string]bool{}
	for _, holdout := range []string{"0", "20"} {
		config, err := mustLoadText(t, twoModels+rest+evaluator.Instructions()[1].Name, "--data", data, "--holdout", holdout).Search(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if config.SkipConfirmation != (holdout == "0") || config.HoldoutShare != 0.3 {
			t.Errorf("with holdout %s: skip %v, share %v", holdout, config.SkipConfirmation, config.HoldoutShare)
		}
		for field, value := range reflect.ValueOf(config).Fields() {
			set[field.Name] = set[field.Name] || !value.IsZero()
		}
	}
	for name, isSet := range set {
		if !isSet {
			t.Errorf("no setting reaches search.Config.%s", name)
		}
	}
}

func TestObjectives(t *testing.T) {
	for text, want := range map[string]evaluator.Objective{
		"objective: Score\nlength_penalty: 0.5":            {},
		"objective: length-adjusted":                       {LengthPenalty: 0.0299},
		"objective: length_adjusted\ndata: Hard":           {LengthPenalty: 0.0392},
		"objective: length-adjusted\nlength_penalty: 0.01": {LengthPenalty: 0.01},
		"objective: 'Theme: hedging'":                      {Tag: "theme:hedging"},
	} {
		got, err := mustLoadText(t, text).objective()
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestAnIncompleteSearchIsRefused(t *testing.T) {
	data := dataFile(t)
	for text, want := range map[string]string{
		"judges: vllm/b":  "--target",
		"targets: vllm/a": "--judge",
		"targets: [vllm/a, vllm/a]\njudges: vllm/b": "named twice",
		twoModels + "objective: length":             "did you mean length-adjusted?",
		twoModels + "instructions: missing.md":      "or one of: " + evaluator.Instructions()[0].Name,
		twoModels + "prompts: concis":               "concise",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := mustLoadText(t, text, "--data", data).Search(t.Context())
			checkRefusal(t, err, want)
		})
	}
}

// Planning checks all that can be checked without a call: the models, their prices and the budget.
func TestTheFilesThatInitWritesCanBePlanned(t *testing.T) {
	data := dataFile(t)
	check := func(t *testing.T, create func(file string) error) {
		file := filepath.Join(t.TempDir(), DefaultFile)
		if err := create(file); err != nil {
			t.Fatal(err)
		}
		checkRefusal(t, create(file), "already exists")
		var c Config
		if err := c.Load(file, parseFlags(t, "--data", data)); err != nil {
			t.Fatal(err)
		}
		config, err := c.Search(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		caps, _ := c.Caps()
		if plan, err := search.NewPlan(config, caps); err != nil || plan.Evaluations == 0 {
			t.Errorf("plan %+v: %v", plan, err)
		}
	}
	for _, name := range ExampleNames() {
		t.Run(name, func(t *testing.T) { check(t, func(file string) error { return CreateExample(name, file) }) })
	}
	all := "OPENAI_API_KEY ANTHROPIC_API_KEY GEMINI_API_KEY GOOGLE_API_KEY OPENROUTER_API_KEY"
	for _, keys := range append(strings.Fields(all), all, "") {
		t.Run("with "+keys, func(t *testing.T) {
			for name := range strings.FieldsSeq(all) {
				t.Setenv(name, strings.Repeat("k", strings.Count(keys, name)))
			}
			check(t, NewStarter(provider.Available()).Create)
		})
	}
}
