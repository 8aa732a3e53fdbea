package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"hone/configs"
	"hone/dataset"
)

var (
	fence       = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	localLink   = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
	honeCommand = regexp.MustCompile(`(?m)(?:^\$ |^ *|\| |&& )(?:\w+=\S+ )*(?:bin/)?hone ([^|#<>&;\n]*)`)
	makeTarget  = regexp.MustCompile(`(?m)^(?:\$ )?make ([a-z-]+)`)
	shellWords  = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`)
)

// page is one Markdown file of the manual.
type page struct{ path, text string }

func forEachPage(t *testing.T, check func(*testing.T, page)) {
	paths, _ := filepath.Glob(filepath.Join(moduleRoot, "docs", "*.md"))
	top, _ := filepath.Glob(filepath.Join(moduleRoot, "*.md"))
	if len(paths) == 0 {
		t.Fatal("there are no pages")
	}
	for _, path := range append(top, paths...) {
		t.Run(filepath.Base(path), func(t *testing.T) { check(t, page{path, readFile(t, path)}) })
	}
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func (p page) blocks(language string) (blocks []string) {
	for _, match := range fence.FindAllStringSubmatch(p.text, -1) {
		if match[1] == language {
			blocks = append(blocks, match[2])
		}
	}
	return blocks
}

// A page's sh blocks run in order in one empty folder, without keys or a network.
func TestCommandsInTheDocsRun(t *testing.T) {
	nothing := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(nothing.Close)
	forEachPage(t, func(t *testing.T, p page) {
		blocks := p.blocks("sh")
		if blocks == nil {
			return
		}
		t.Parallel()
		shell := exec.CommandContext(t.Context(), "sh", "-exc", strings.Join(blocks, "\n"))
		shell.Dir = t.TempDir()
		shell.Env = []string{
			"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), dataset.MirrorVariable + "=" + nothing.URL,
		}
		if output, err := shell.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
	})
}

// The commands in console blocks need keys or a network, so they are only parsed.
func TestCommandsInTheDocsAreValid(t *testing.T) {
	makefile := readFile(t, filepath.Join(moduleRoot, "Makefile"))
	forEachPage(t, func(t *testing.T, p page) {
		for _, block := range p.blocks("console") {
			checkCommands(t, block)
			for _, match := range makeTarget.FindAllStringSubmatch(block, -1) {
				if !strings.Contains(makefile, "\n"+match[1]+":") {
					t.Errorf("the Makefile has no target %s", match[1])
				}
			}
		}
	})
}

func TestEveryCommandHasValidExamples(t *testing.T) {
	root := newRootCommand()
	for _, cmd := range append(root.Commands(), root) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()+" ") {
			t.Errorf("the help of %s has no example", cmd.CommandPath())
		}
		checkCommands(t, cmd.Example)
	}
}

func checkCommands(t *testing.T, text string) {
	for _, match := range honeCommand.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", " "), -1) {
		words := shellWords.FindAllString(match[1], -1)
		for i, word := range words {
			words[i] = strings.NewReplacer(`'`, "", `"`, "").Replace(word)
		}
		if err := parseCommand(words); err != nil {
			t.Errorf("hone %s: %v", match[1], err)
		}
	}
}

func parseCommand(words []string) error {
	root := newRootCommand()
	root.InitDefaultCompletionCmd()
	cmd, words, err := root.Find(words)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	if err := cmd.ParseFlags(words); err != nil || cmd.Flags().Changed("help") {
		return err
	}
	if cmd.Flag("dry-run") != nil {
		if err := new(configs.Config).Load("", cmd.Flags()); err != nil {
			return err
		}
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

func TestConfigFilesInTheDocsLoad(t *testing.T) {
	forEachPage(t, func(t *testing.T, p page) {
		for _, block := range p.blocks("yaml") {
			file := filepath.Join(t.TempDir(), configs.DefaultFile)
			if err := os.WriteFile(file, []byte(block), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := new(configs.Config).Load(file, new(pflag.FlagSet)); err != nil {
				t.Errorf("%v\n%s", err, block)
			}
		}
	})
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	forEachPage(t, func(t *testing.T, p page) {
		for _, match := range localLink.FindAllStringSubmatch(fence.ReplaceAllString(p.text, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(p.path), match[1])); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestDocsListEverySetting(t *testing.T) {
	settings := readFile(t, filepath.Join(moduleRoot, "docs", "settings.md"))
	// The keys inside these sections are described on their topic's page.
	elsewhere := map[string]string{
		"models.": "models.md", "forecast.servers.": "forecasting.md", "forecast.weights.": "forecasting.md",
	}
	known := map[string]bool{}
	for _, key := range configs.Keys() {
		known[key] = true
		file, pattern := "settings.md", "\n\\| `"+key+"` \\|"
		for section, topic := range elsewhere {
			if strings.HasPrefix(key, section) {
				file, pattern = topic, "[`.{ ]"+key[strings.LastIndex(key, ".")+1:]+"[`:]"
			}
		}
		if !regexp.MustCompile(pattern).MatchString(readFile(t, filepath.Join(moduleRoot, "docs", file))) {
			t.Errorf("docs/%s lacks %s", file, key)
		}
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z][a-z_.]*)` \\|").FindAllStringSubmatch(settings, -1) {
		if !known[row[1]] {
			t.Errorf("docs/settings.md lists %s, which is no setting", row[1])
		}
	}
}
