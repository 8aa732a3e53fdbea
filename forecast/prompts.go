package forecast

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

//go:embed prompts/*.md
var promptFiles embed.FS

// Prompts returns the task's own seed prompts by name. They are model-written. None states the form
// of the reply, which the task does.
func Prompts() map[string]string {
	prompts := map[string]string{}
	files, _ := fs.Glob(promptFiles, "prompts/*.md") // the pattern is sound, and the files are embedded
	for _, file := range files {
		text, _ := promptFiles.ReadFile(file)
		prompts[strings.TrimSuffix(path.Base(file), ".md")] = strings.TrimSpace(string(text))
	}
	return prompts
}
