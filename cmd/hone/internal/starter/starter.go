// Package starter writes a first config file.
package starter

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"text/template"

	"hone/configs"
	"hone/internal/fault"
	"hone/internal/suggested"
	"hone/llm/provider"
)

//go:embed starter.yaml.tmpl
var fileTemplate string

// File is a first config file, with comments.
type File struct {
	Target, Judge string
	Local         bool // the models are Ollama's, and free
}

// New chooses models from the providers that have keys. With two providers the judge is the second one's,
// since a judge may favour its own family.
func New(available []provider.Suggestion) File {
	if len(available) == 0 {
		return File{Target: suggested.LocalTarget, Judge: suggested.LocalJudge, Local: true}
	}
	return File{Target: available[0].Target, Judge: available[min(1, len(available)-1)].Judge}
}

// Create writes the file, which must not exist.
func (f File) Create(file string) error {
	var text strings.Builder
	values := struct {
		File
		Hosted string
	}{f, suggested.Target}
	if err := template.Must(template.New("").Parse(fileTemplate)).Execute(&text, values); err != nil {
		return err
	}
	return create(file, []byte(text.String()))
}

// ExampleNames returns the names of the embedded example files.
func ExampleNames() []string {
	names, _ := fs.Glob(configs.Examples, "examples/*.yaml") // the pattern is valid
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".yaml")
	}
	return names
}

// CreateExample writes an embedded example to a file, which must not exist.
func CreateExample(name, file string) error {
	text, err := configs.Examples.ReadFile("examples/" + name + ".yaml")
	if err != nil {
		return fault.WithHint(fault.Misusef("there is no example %q", name), configs.Suggest(name, ExampleNames()))
	}
	return create(file, text)
}

func create(name string, text []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fault.WithHint(fault.Misusef("%s already exists", name),
			"edit it, or name another file: hone init other.yaml")
	} else if err != nil {
		return fault.WithHint(err, "name a file in a folder that you can write to")
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
