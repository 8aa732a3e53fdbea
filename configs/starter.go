package configs

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"text/template"

	"hone/internal/fault"
	"hone/llm/provider"
)

var (
	//go:embed starter.yaml.tmpl
	starterTemplate string
	//go:embed examples/*.yaml
	examples embed.FS
)

// Starter is a first config file, with comments.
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
func (s Starter) Create(file string) error {
	var text strings.Builder
	if err := template.Must(template.New("").Parse(starterTemplate)).Execute(&text, s); err != nil {
		return err
	}
	return create(file, []byte(text.String()))
}

// ExampleNames returns the names of the embedded example files.
func ExampleNames() []string {
	names, _ := fs.Glob(examples, "examples/*.yaml") // the pattern is valid
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".yaml")
	}
	return names
}

// CreateExample writes an embedded example to a file, which must not exist.
func CreateExample(name, file string) error {
	text, err := examples.ReadFile("examples/" + name + ".yaml")
	if err != nil {
		return fault.WithHint(fault.Misusef("there is no example %q", name), Suggest(name, ExampleNames()))
	}
	return create(file, text)
}

func create(name string, text []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fault.WithHint(fault.Misusef("%s already exists", name), "edit it, or name another file: hone init other.yaml")
	} else if err != nil {
		return fault.WithHint(err, "name a file in a folder that you can write to")
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
