package prompts

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hone/internal/fault"
)

// Load returns the prompts that refs name, in order, or the built-in ones when there are no refs.
// A ref is a built-in prompt's name, a file, or a folder, whose .md and .txt files are taken in order of name.
// A file holds plain text, a list of messages, or a table of names and prompts. A prompt without a name is named
// after its file, and no two prompts may share a name.
func Load(refs ...string) ([]Prompt, error) {
	if len(refs) == 0 {
		return Builtin(), nil
	}
	var prompts []Prompt
	sources := map[string]string{} // by name, in lower case since names become file names
	for _, ref := range refs {
		found, err := resolvePromptRef(ref)
		if err != nil {
			return nil, err
		}
		for _, p := range found {
			name := strings.ToLower(p.Name)
			switch earlier, taken := sources[name]; {
			case !taken:
				sources[name] = p.source
				prompts = append(prompts, p.Prompt)
			case earlier != p.source:
				return nil, fault.WithHint(
					fault.Misusef("two prompts are named %q: %s and %s", p.Name, earlier, p.source), "rename a file")
			}
		}
	}
	return prompts, nil
}

type sourcedPrompt struct {
	Prompt
	source string
}

func resolvePromptRef(ref string) ([]sourcedPrompt, error) {
	if p, builtin := LookUp(ref); builtin {
		return []sourcedPrompt{{p, "the built-in one"}}, nil
	}
	paths, err := promptFiles(ref)
	if errors.Is(err, fs.ErrNotExist) {
		var names []string
		for _, p := range Seeds(nil) {
			names = append(names, p.Name)
		}
		return nil, fault.WithHint(fault.Misusef("there is no prompt, file or folder named %q", ref),
			"the built-in prompts are "+strings.Join(names, ", "))
	} else if err != nil {
		return nil, fault.Misuse(err)
	}
	var prompts []sourcedPrompt
	for _, path := range paths {
		found, err := readFile(path)
		if err != nil {
			return nil, err
		}
		for _, p := range found {
			p.FromFile = true
			prompts = append(prompts, p)
		}
	}
	return prompts, nil
}

func promptFiles(ref string) ([]string, error) {
	if info, err := os.Stat(ref); err != nil || !info.IsDir() {
		return []string{ref}, err
	}
	entries, err := os.ReadDir(ref)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		hidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") // the latter is Word's lock file
		if !hidden && !entry.IsDir() && slices.Contains([]string{".md", ".txt"}, filepath.Ext(name)) {
			paths = append(paths, filepath.Join(ref, entry.Name()))
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("the folder %s holds no .md or .txt file", ref)
	}
	return paths, nil
}

// pinTag takes the line end with a tag that has a line to itself, so that it leaves no blank line.
var pinTag = regexp.MustCompile(`(?im)^[ \t]*<\s*/?\s*pin\s*>[ \t]*\n|<\s*/?\s*pin\s*>`)

// extractPins removes the pin tags from a prompt, and returns the passages between them.
func extractPins(marked string) (text string, pinned []string, err error) {
	lineOf := func(offset int) int { return 1 + strings.Count(marked[:offset], "\n") }
	var open []int // the last <pin>, until it is closed
	for _, tag := range pinTag.FindAllStringIndex(marked, -1) {
		switch closes := strings.Contains(marked[tag[0]:tag[1]], "/"); {
		case closes && open == nil:
			return "", nil, fmt.Errorf("line %d: </pin> has no <pin> before it", lineOf(tag[0]))
		case closes:
			if passage := strings.TrimSpace(marked[open[1]:tag[0]]); passage != "" {
				pinned = append(pinned, passage)
			}
			open = nil
		case open != nil:
			return "", nil, fmt.Errorf("line %d: <pin> has no </pin> before the next <pin>", lineOf(open[0]))
		default:
			open = tag
		}
	}
	if open != nil {
		return "", nil, fmt.Errorf("line %d: <pin> has no </pin> after it", lineOf(open[0]))
	}
	return strings.TrimSpace(pinTag.ReplaceAllString(marked, "")), pinned, nil
}
