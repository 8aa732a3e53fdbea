package configs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"hone/budget"
	"hone/internal/fault"
	"hone/llm/provider"
)

var sameSettings = cmp.Options{cmpopts.IgnoreUnexported(Config{}), cmpopts.EquateEmpty()}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func parseFlags(t *testing.T, args ...string) *pflag.FlagSet {
	t.Helper()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	AddFlags(flags, "targets", "judges", "budget", "data", "prompts", "seed", "holdout", "concurrency", "spend_all",
		"guards", "variables")
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return flags
}

// loadText loads a file with this text, and then the flags.
func loadText(t *testing.T, text string, args ...string) (*Config, error) {
	t.Helper()
	c := new(Config)
	return c, c.Load(writeFile(t, filepath.Join(t.TempDir(), DefaultFile), text), parseFlags(t, args...))
}

func mustLoadText(t *testing.T, text string, args ...string) *Config {
	t.Helper()
	c, err := loadText(t, text, args...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// checkRefusal checks that err is a misuse whose message and hint together hold each of the parts.
func checkRefusal(t *testing.T, err error, parts ...string) {
	t.Helper()
	if !fault.IsMisuse(err) {
		t.Fatalf("got %v, want a misuse", err)
	}
	for _, part := range parts {
		if said := err.Error() + "\n" + fault.Hint(err); !strings.Contains(said, part) {
			t.Errorf("%q does not say %q", said, part)
		}
	}
}

const cleanFile = `targets: [Qwen/Qwen3-8B]
judges: [openai/gpt-4.1, other]
budget: {usd: 10, tokens: 2000000, time: 1h30m}
holdout: 0
spend_all: true
algorithm: capo
models:
  - name: Qwen/Qwen3-8B
    provider: vllm
    price: {input: 0.4, output: 1.6}
    extra_body: {thinkingConfig: {topK: 5}, logit_bias: {50256: -100}, since: 2026-01-02, empty: {}}
`

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	want := &Config{
		Targets: []string{"Qwen/Qwen3-8B"}, Judges: []string{"openai/gpt-4.1", "other"},
		Budget:  Budget{USD: 10, Tokens: 2_000_000, Time: 90 * time.Minute},
		Holdout: new(0), SpendAll: true, Algorithm: "capo",
		Models: []provider.Spec{{
			Name: "Qwen/Qwen3-8B", Provider: "vllm", Price: &budget.Price{Input: 0.4, Output: 1.6},
			ExtraBody: map[string]any{
				"thinkingConfig": map[string]any{"topK": 5}, "logit_bias": map[string]any{"50256": -100},
				"since": "2026-01-02", "empty": map[string]any{},
			},
		}},
	}
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanFile) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(edit("\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":           cleanFile,
		"BOM and CRLF":    "\ufeff" + edit("\n", "\r\n"),
		"UTF-16":          utf16,
		"document marks":  "---\n" + cleanFile + "---\n",
		"no-break spaces": edit("  ", "\u00a0\u00a0"),
		"tabs to indent":  edit("\n    ", "\n\t  ", "\n  ", "\n\t"),
		"lone strings": edit("[Qwen/Qwen3-8B]", "Qwen/Qwen3-8B", "[openai/gpt-4.1, other]",
			"openai/gpt-4.1, other"),
		"curly quotes":      edit("[Qwen/Qwen3-8B]", "[“Qwen/Qwen3-8B”]", "capo", "‘capo’"),
		"quoted values":     edit("usd: 10", `usd: "10"`, "holdout: 0", "holdout: '0'", "true", `"true"`),
		"letter case":       edit("targets", "Targets", "spend_all", "Spend-All", "capo", "CAPO", "true", "Yes"),
		"dollar signs":      edit("usd: 10", "usd: $10.00", "0.4", "$0.40"),
		"separators":        edit("2000000", `"2,000,000"`),
		"exponent":          edit("2000000", "2e6"),
		"budget in words":   edit("{usd: 10, tokens: 2000000, time: 1h30m}", "$10, 2M tokens, 90 minutes"),
		"keys with nothing": cleanFile + "seed:\nwriter: ~\nprompts: []\n",
		"merged anchor":     edit("provider: vllm", "<<: &local {provider: vllm}"),
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, mustLoadText(t, text), sameSettings); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFaultsInAFileAreNamed(t *testing.T) {
	model := func(fields string) string { return "models:\n  - {name: m, provider: vllm, " + fields + "}" }
	for text, parts := range map[string][]string{
		"seed: 1\nbudgt: 5":                      {`hone.yaml:2: unknown key "budgt"`, "did you mean budget?"},
		"target: a":                              {"did you mean targets?"},
		"usd: 5":                                 {"usd belongs under budget"},
		"budget: {dollars: 5}":                   {`budget: unknown key "dollars"`, "usd, tokens"},
		"budget: {usd:5}":                        {"a space after the colon"},
		"budget: {usd: 1,500}":                   {"a comma starts a new key"},
		"budget:\n  usd: 1,500":                  {`hone.yaml:2: budget.usd: it is ambiguous`},
		"budget: {usd: 0}":                       {"must be above 0", "never means unlimited"},
		"budget: {usd: 5, calls: -1}":            {"budget.calls", "negative"},
		"budget: {usd: .inf}":                    {"must be a number"},
		"budget: {usd: 5%}":                      {"must be a number"},
		"budget: {time: 30}":                     {"budget.time", "give its unit"},
		"budget: {calls: 2.000}":                 {"two ways"},
		"budget: {tokens: 1e30}":                 {"too large"},
		"concurrency: 2.9":                       {`"2.9" is not a whole number`},
		"concurrency: 0":                         {"must be above 0"},
		"holdout_share: 40":                      {"between 0 and 1"},
		"spend_all: maybe":                       {"must be true or false"},
		"algorithm: cappo":                       {"did you mean capo?"},
		"writer: [a, b]":                         {"writer: it takes a single value"},
		"seed: 1\nseed: 2":                       {"line 2", "already defined"},
		"seed: 1\nSeed: 2":                       {"seed is there twice"},
		"seed: 1\n---\nseed: 2":                  {"second document"},
		"seed = 1":                               {"key: value"},
		`data: "C:\data\x.jsonl"`:                {"not valid YAML", "single quotes"},
		model("timeout: 30"):                     {"models.timeout", "give its unit"},
		model("max_tokns: 9"):                    {"did you mean max_tokens?"},
		model("price: {input: 1}"):               {"both input and output"},
		model("price: 2"):                        {"both input and output"},
		model("extra_body: text"):                {"keys with values"},
		model("rpm: 5") + "\n  - m":              {"keys with values"},
		"models:\n  - {name: m}":                 {"hone.yaml: model m: provider"},
		model("}\n  - {name: M, provider: vllm"): {"two models are called M"},
	} {
		t.Run(text, func(t *testing.T) {
			_, err := loadText(t, text)
			checkRefusal(t, err, parts...)
		})
	}
}

func TestNoBreakSpacesStayInsideValues(t *testing.T) {
	const text = "prompts:~[\"/a~b.md\",~/c~d.md]~#~two\nbudget:~500~calls,~2~hours\nmodels:\n~~-~name:~m\n" +
		"~~~~provider: vllm\n~~~~extra_body:\n~~~~~~stop:~['Note:~x',~\"a\\tb c\"]\n~~~~~~note:~|\n~~~~~~~~5~mg,~#1\n"
	spaced := strings.NewReplacer("~", "\u00a0").Replace
	want := &Config{
		Prompts: []PromptSource{PromptSource(spaced("/a~b.md")), PromptSource(spaced("/c~d.md"))},
		Budget:  Budget{Calls: 500, Time: 2 * time.Hour},
		Models: []provider.Spec{{Name: "m", Provider: "vllm", ExtraBody: map[string]any{
			"stop": []any{spaced("Note:~x"), "a\tb c"}, "note": spaced("5~mg,~#1\n"),
		}}},
	}
	if diff := cmp.Diff(want, mustLoadText(t, spaced(text)), sameSettings); diff != "" {
		t.Error(diff)
	}
}

func TestALongInputPriceIsReadWholeAndSaved(t *testing.T) {
	const model = "models:\n  - name: m\n    provider: vllm\n    price: {input: 1, output: 2, long: {%s}}"
	c := mustLoadText(t, fmt.Sprintf(model, "above: 200k, input: $3, output: 4"))
	want := &budget.Price{Input: 1, Output: 2, Long: &budget.LongPrice{
		Above: 200_000, Input: 3, Output: 4,
	}}
	if diff := cmp.Diff(want, saveAndRead(t, c, t.TempDir()).Settings.Models[0].Price); diff != "" {
		t.Error(diff)
	}
	for long, said := range map[string]string{
		"input: 3, output: 4":                     "hone.yaml:4: models.price.long: it needs above, input and output",
		"above: 9, input: 3":                      "it needs above, input and output",
		"above: 9, input: 3, output: x":           "hone.yaml:4: models.price.long.output: it must be a number",
		"above: 9, input: 3, output: 4, long: {}": `unknown key "long"`,
	} {
		_, err := loadText(t, fmt.Sprintf(model, long))
		checkRefusal(t, err, said)
	}
}

func TestAKeyInAFileIsRefusedAndNotEchoed(t *testing.T) {
	for _, field := range []string{
		"api_key: sk-secret", "api_key_env: sk-secret", `base_url: "http://me:sk-secret@127.0.0.1:1"`,
		"api_key:sk-secret",
	} {
		_, err := loadText(t, "models: [{name: unused, provider: vllm, "+field+"}]")
		checkRefusal(t, err, "api_key_env")
		if strings.Contains(err.Error(), "sk-secret") {
			t.Errorf("%v shows the key", err)
		}
	}
}

func TestFlagsBeatVariablesWhichBeatTheFile(t *testing.T) {
	t.Setenv("HONE_SEED", "2")
	t.Setenv("HONE_CONCURRENCY", "2")
	t.Setenv("HONE_JUDGE", "A/x,B/y")
	t.Setenv("HONE_MAX_WORDS", "99")
	t.Setenv("HONE_HOLDOUT", "")
	t.Setenv("HONE_MY_OWN", "anything")
	got := mustLoadText(t, "{seed: 1, concurrency: 1, holdout: 1, targets: [file], judges: [file], spend_all: true}",
		"--seed", "3", "--target", "a,b", "--target", "c", "--spend-all=false")
	want := &Config{
		Seed: 3, Concurrency: 2, Targets: []string{"a", "b", "c"}, Judges: []string{"A/x", "B/y"},
		Holdout: new(1), MaxWords: 99,
	}
	if diff := cmp.Diff(want, got, sameSettings); diff != "" {
		t.Error(diff)
	}
}

func TestFaultsInFlagsAndVariablesAreNamed(t *testing.T) {
	_, err := loadText(t, "", "--seed", "x")
	checkRefusal(t, err, `--seed: "x" is not a whole number`)
	_, err = loadText(t, "data: hard", "--data", "")
	checkRefusal(t, err, "--data has no value")
	for name, want := range map[string]string{
		"HONE_CONCURRENCY": "HONE_CONCURRENCY: it cannot be negative",
		"HONE_BUDGET":      "HONE_BUDGET: it cannot be negative",
		"HONE_BUGDET":      "did you mean HONE_BUDGET?", "HONE_BUDGET_DOLLARS": "names no setting",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, "-1")
			_, err := loadText(t, "")
			checkRefusal(t, err, want)
		})
	}
}

func TestPathsStartFromWhereTheyWereWritten(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	t.Setenv("HOME", filepath.Join(root, "home"))
	writeFile(t, "project/a, b.md", "Be kind.")
	writeFile(t, "project/hone.yaml",
		"data: hard\naudit: ../audit\nprompts: [concise, ./concise, ~/mine.md, 'a, b.md']")
	var c Config
	if err := c.Load("project/hone.yaml", parseFlags(t, "--data", "x.jsonl")); err != nil {
		t.Fatal(err)
	}
	in := func(path string) string { return filepath.Join(root, path) }
	want := Config{Data: DataSource(in("x.jsonl")), AuditRun: Path(in("audit")), Prompts: []PromptSource{
		"concise", PromptSource(in("project/concise")), PromptSource(in("home/mine.md")),
		PromptSource(in("project/a, b.md")),
	}}
	if diff := cmp.Diff(want, c, sameSettings); diff != "" {
		t.Error(diff)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(cleanFile)
	f.Add("a: &a [*a]\nmodels: &m {<<: *m}")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := loadText(t, text); err != nil && !fault.IsMisuse(err) {
			t.Errorf("%v is not marked as a misuse", err)
		}
	})
}
