package configs

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"text/template"

	"hone/internal/fault"
	"hone/llm/provider"
)

//go:embed starter.yaml.tmpl
var starterText string

// Starter is a first config file.
type Starter struct {
	Target, Judge string
	Local         bool // the models are Ollama's, and free
}

// NewStarter chooses models from the providers that have keys. With two providers the judge is the second one's,
// since a judge may favour its own family.
func NewStarter(available []provider.Suggestion) Starter {
	if len(available) == 0 {
		return Starter{Target: "ollama/llama3.2", Judge: "ollama/gemma3:12b", Local: true}
	}
	return Starter{Target: available[0].Target, Judge: available[min(1, len(available)-1)].Judge}
}

// Create writes the file, which must not exist.
func (s Starter) Create(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fault.WithHint(fault.Misusef("%s already exists", path), "edit it, or name another file: hone init other.yaml")
	} else if err != nil {
		return fault.WithHint(err, "name a file in a folder that you can write to")
	}
	return errors.Join(template.Must(template.New("").Parse(starterText)).Execute(file, s), file.Close())
}
