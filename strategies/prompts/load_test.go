package prompts_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"hone/internal/fault"
	"hone/strategies/prompts"
)

// inPromptFolder moves the test into a new folder with these files.
func inPromptFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestBuiltinPromptsCanBeRecombinedLineByLine(t *testing.T) {
	builtin := prompts.Builtin()
	if len(builtin) != 5 || builtin[0].Name != "baseline" || builtin[0].Text != "You are a helpful assistant." {
		t.Fatalf("got %+v", builtin)
	}
	for _, p := range builtin[1:] {
		if words := len(strings.Fields(p.Text)); words < 60 || words > 130 {
			t.Errorf("%s has %d words", p.Name, words)
		}
		for i, line := range strings.Split(p.Text, "\n") {
			if strings.HasPrefix(line, "You are ") != (i == 0) || strings.Index(line, ".") != len(line)-1 {
				t.Errorf("%s, line %d: %q", p.Name, i+1, line)
			}
		}
	}
}

func TestLoadTakesNamesFilesAndFolders(t *testing.T) {
	inPromptFolder(t, map[string]string{
		"seeds/b.TXT":      "\ufeffBe kind.\r\nBe brief.\r\n",
		"seeds/a.md":       "Hello. <PIN>Never prescribe.</PIN>\n<pin>\nRule one.\nRule two.\n</pin>\nBye.",
		"seeds/.hidden.md": "x", "seeds/~$a.md": "x", "seeds/notes.pdf": "x", "seeds/old.md/c.md": "x",
		"mine.v2.prompt": "Mine.",
	})
	got, err := prompts.Load("Patient_Centered", "seeds/", "mine.v2.prompt", "./seeds/a.md")
	want := []prompts.Prompt{
		prompts.Builtin()[4],
		{
			Name: "a", Text: "Hello. Never prescribe.\nRule one.\nRule two.\nBye.", Pinned: []string{
				"Never prescribe.", "Rule one.\nRule two.",
			}, FromFile: true,
		},
		{Name: "b", Text: "Be kind.\nBe brief.", FromFile: true},
		{Name: "mine.v2", Text: "Mine.", FromFile: true},
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
	if got, err := prompts.Load(); err != nil || !cmp.Equal(got, prompts.Builtin()) {
		t.Errorf("with no refs: got %v, %v", got, err)
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	inPromptFolder(t, map[string]string{
		"blank.md": " \n<pin></pin>", "none/a.pdf": "x", "twins/a.md": "x", "twins/A.txt": "y",
		"concise.md": "x", "latin.md": "caf\xe9",
		"open.md": "a\n<pin>b", "stray.md": "a\n\nb</pin>", "nested.md": "<pin>a<pin>b</pin></pin>",
	})
	for refs, want := range map[string]string{
		"blank.md":           "blank.md is empty",
		"none":               "the folder none holds no .md or .txt file",
		"twins":              `two prompts are named "a"`,
		"concise concise.md": "the built-in one and concise.md",
		"consise":            `there is no prompt, file or folder named "consise"`,
		"latin.md":           "latin.md: line 1 is not UTF-8 text",
		"open.md":            "open.md: line 2: <pin> has no </pin> after it",
		"stray.md":           "stray.md: line 3: </pin> has no <pin> before it",
		"nested.md":          "nested.md: line 1: <pin> has no </pin> before the next <pin>",
	} {
		if _, err := prompts.Load(strings.Fields(refs)...); !fault.IsMisuse(err) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", refs, err, want)
		}
	}
}

// FuzzLoad checks that a pinned passage is always found in its prompt, as a search needs.
func FuzzLoad(f *testing.F) {
	f.Add("Hello. <pin>Stay.</pin>\r\n  <pin>\nOne.\n</pin>\n")
	f.Fuzz(func(t *testing.T, content string) {
		path := filepath.Join(t.TempDir(), "a.md")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, _ := prompts.Load(path)
		for _, p := range loaded {
			for _, passage := range p.Pinned {
				if !strings.Contains(p.Text, passage) {
					t.Fatalf("%q lacks %q", p.Text, passage)
				}
			}
		}
	})
}

func TestLoadReadsTablesAndMessages(t *testing.T) {
	table := []prompts.Prompt{{Name: "short", Text: "Be brief."}, {Name: "kind", Text: "Be kind,\nalways."}}
	one := []prompts.Prompt{{Name: "p", Text: "Be brief."}}
	const messages = `[{"role": "system", "content": "Be brief."}, {"role": "user", "content": "{{q}}"}]`
	for _, c := range []struct {
		file, content string
		want          []prompts.Prompt
	}{
		{"p.csv", "name,prompt\nshort,Be brief.\nkind,\"Be kind,\nalways.\"\n", table},
		{"p.CSV", "\ufeffOurs\r\nSystem Prompt;Name\r\nBe brief.;short\r\n\"Be kind,\r\nalways.\";kind\r\n", table},
		{"p.tsv", "name\trole\tprompt\nshort\tnurse\tBe brief.\nkind\tfriend\t\"Be kind,\nalways.\"\n", table},
		{"p.jsonl", `{"name":"short","messages":` + messages + `}{"name":"kind","text":"Be kind,\nalways."}`, table},
		{
			"p.yml", "prompts:\n- {label: short, raw: Be brief.}\n- label: kind\n  raw: |\n    Be kind,\n    always.",
			table,
		},
		{"p.yaml", "- A.\n- B.\n", []prompts.Prompt{{Name: "p-1", Text: "A."}, {Name: "p-2", Text: "B."}}},
		{"p.json", messages, one},
		{"p.txt", messages, one},
		{"p.json", `{"model": "m", "messages": ` + messages + `}`, one},
		{"p.json", `{"system": [{"type": "text", "text": "Be brief."}], "messages": [{"role": "user"}]}`, one},
		{"p.yaml", "- role: developer\n  content: Be brief.\n", one},
		{"p.txt", `{"tone": "brief"}`, []prompts.Prompt{{Name: "p", Text: `{"tone": "brief"}`}}},
		{
			"p.csv", "name,prompt\na,<pin>Stay.</pin>", []prompts.Prompt{{
				Name: "a", Text: "Stay.", Pinned: []string{"Stay."},
			}},
		},
	} {
		inPromptFolder(t, map[string]string{c.file: c.content})
		got, err := prompts.Load(c.file)
		if diff := cmp.Diff(c.want, got, cmpopts.IgnoreFields(prompts.Prompt{}, "FromFile")); diff != "" || err != nil {
			t.Errorf("%s %q: %v\n%s", c.file, c.content, err, diff)
		}
	}
}

func TestLoadSendsNoOtherFileAsAPrompt(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"p.rtf", "Be brief.", "is a .rtf file"},
		{"p.txt", `{\rtf1\ansi Be brief.}`, "is an RTF or PDF document"},
		{"p.docx", "PK\x03\x04", "is a .docx file"},
		{"p.py", `PROMPT = "Be brief."`, "is a .py file"},
		{"p.csv", "name,wording\na,Be brief.\n", "header"},
		{"p.csv", "name,prompt\n", "holds no prompt"},
		{"p.csv", "name,prompt\na,x\nb,\n", "prompt 2 of p.csv is empty"},
		{"p.csv", "name,prompt\na,x\nA,y\n", `two prompts are named "A"`},
		{"p.json", `{"tone": "brief", "rules": []}`, `has no field prompt, system or messages, but "rules, tone"`},
		{"p.json", `[{"role": "user", "content": "Hi"}]`, "without a system message"},
		{"p.json", `[{"role": "system", "content": "x"}, {"role": "assistant", "content": "y"}]`, "would not send"},
		{"p.csv", "role,content\nsystem,a\nuser,b\nsystem,c\n", "several conversations"},
		{"p.jsonl", `{"prompt": "I have a cough.", "rubrics": []}`, "holds examples"},
		{"p.yaml", "prompts: [file://a.txt]", "name that file itself"},
		{"p.yaml", "prompt: [", "cannot be read as yaml"},
	} {
		inPromptFolder(t, map[string]string{c.file: c.content})
		if _, err := prompts.Load(c.file); !fault.IsMisuse(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %q: got %v, want %s", c.file, c.content, err, c.want)
		}
	}
}
