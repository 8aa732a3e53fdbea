package wire

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"hone/budget"
	"hone/cmd/hone/internal/starter"
	"hone/configs"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/llm/provider"
	"hone/run"
	"hone/search"
	"hone/sim"
)

const twoModels = "targets: vllm/a\njudges: vllm/b\n"

// builderOf returns the Builder of a config file with this text, and of the flags.
func builderOf(t *testing.T, text string, args ...string) *Builder {
	t.Helper()
	file := filepath.Join(t.TempDir(), configs.DefaultFile)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return builderOfFile(t, file, args...)
}

func builderOfFile(t *testing.T, file string, args ...string) *Builder {
	t.Helper()
	flags, settings := pflag.NewFlagSet("", pflag.ContinueOnError), new(configs.Config)
	configs.AddFlags(flags, "data", "holdout", "prompts", "baseline")
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	if err := settings.Load(file, flags); err != nil {
		t.Fatal(err)
	}
	b := New(settings, false)
	t.Cleanup(b.Close)
	return b
}

func checkRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if !fault.IsMisuse(err) || !strings.Contains(err.Error()+fault.Hint(err), want) {
		t.Errorf("got %v with the hint %q, want a misuse that says %q", err, fault.Hint(err), want)
	}
}

func TestEveryTaskSettingHasATask(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	configs.AddFlags(flags, "task")
	names := flags.Lookup("task").Annotations[configs.ChoicesAnnotation]
	if diff := cmp.Diff(slices.Sorted(slices.Values(names)), slices.Sorted(maps.Keys(tasks))); diff != "" {
		t.Error(diff)
	}
}

func dataFile(t *testing.T) string {
	dir := t.TempDir()
	write := func(w io.Writer) error { return dataset.Write(w, sim.New(1).Examples(100)) }
	if err := run.WriteFile(dir, "data.jsonl", write); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "data.jsonl")
}

func TestEveryFieldOfASearchHasASetting(t *testing.T) {
	data := dataFile(t)
	const rest = "baseline: concise\nedit: any\nwriter: vllm/c\nalgorithm: capo\nseed: 4\nsplit_seed: 5\nreuse: old\n" +
		"objective: axis:accuracy\ngrading: rubric\nguards: none\njudge_variables: context\n" +
		"steer_by_mean: yes\nallow_self_judge: yes\nholdout_share: 30%\nmax_words: 50\nspend_all: yes\ninstructions: "
	set := map[string]bool{}
	for _, holdout := range []string{"0", "20"} {
		text := twoModels + rest + evaluator.Instructions()[1].Name + "\ntest: " + data
		config, err := builderOf(t, text, "--data", data, "--holdout", holdout).Search(t.Context())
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

func TestTheBaselineIsAFileOrASeedsName(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"prod.md", "drafts/a.md", "drafts/b.md", "a/unrelated.md"} {
		if err := run.WriteFile(".", path, func(w io.Writer) error {
			_, err := io.WriteString(w, "Be like "+path)
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	for args, want := range map[string]string{
		"--prompts drafts":                        " of a b",
		"--baseline prod.md":                      "prod of prod",
		"--baseline prod.md --prompts drafts":     "prod of a b prod",
		"--baseline drafts/b.md --prompts drafts": "b of a b",
		"--baseline A --prompts drafts":           "a of a b",
		"--baseline a --prompts drafts":           "a of a b",
		"--baseline concise --prompts prod.md":    "concise of prod concise",
	} {
		seeds, got, err := builderOf(t, "", strings.Fields(args)...).seeds(evaluator.Rubric{})
		got += " of"
		for _, seed := range seeds {
			got += " " + seed.Name
		}
		if err != nil || got != want {
			t.Errorf("%s: got %q and %v, want %q", args, got, err, want)
		}
	}
	for args, want := range map[string]string{
		"--baseline prd --prompts prod.md": "did you mean prod?",
		"--baseline missing.md":            "neither a file nor a seed's name",
		"--baseline ./drafts":              "holds 2 prompts",
	} {
		_, _, err := builderOf(t, "", strings.Fields(args)...).seeds(evaluator.Rubric{})
		checkRefusal(t, err, want)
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
		got, err := builderOf(t, text).objective()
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
			config, err := builderOf(t, text, "--data", data).Search(t.Context())
			if err == nil { // only the engine knows whether the examples need a judge
				_, err = search.NewPlan(config, budget.Amount{Calls: 5000})
			}
			checkRefusal(t, err, want)
		})
	}
}

// Planning checks all that can be checked without a call: the models, their prices and the budget.
func TestTheFilesThatInitWritesCanBePlanned(t *testing.T) {
	data := dataFile(t)
	check := func(t *testing.T, create func(file string) error) {
		file := filepath.Join(t.TempDir(), configs.DefaultFile)
		if err := create(file); err != nil {
			t.Fatal(err)
		}
		checkRefusal(t, create(file), "already exists")
		c := builderOfFile(t, file, "--data", data)
		config, err := c.Search(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		caps, _ := c.Caps()
		if plan, err := search.NewPlan(config, caps); err != nil || plan.Evaluations == 0 {
			t.Errorf("plan %+v: %v", plan, err)
		}
	}
	for _, name := range starter.ExampleNames() {
		t.Run(name, func(t *testing.T) {
			check(t, func(file string) error { return starter.CreateExample(name, file) })
		})
	}
	all := "OPENAI_API_KEY ANTHROPIC_API_KEY GEMINI_API_KEY GOOGLE_API_KEY OPENROUTER_API_KEY"
	for _, keys := range append(strings.Fields(all), all, "") {
		t.Run("with "+keys, func(t *testing.T) {
			for name := range strings.FieldsSeq(all) {
				t.Setenv(name, strings.Repeat("k", strings.Count(keys, name)))
			}
			check(t, starter.New(provider.Available()).Create)
		})
	}
}
