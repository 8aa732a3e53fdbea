package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const moduleRoot = "../.."

// layers lists the packages from the top. Each may import only those below it. Internal packages
// that are not listed lie below all of these, and may import each other.
var layers = []string{
	"cmd/hone", "internal/live", "report", "internal/report", "internal/terminal", "internal/phrase", "sim",
	"configs", "export", "search", "mutate", "strategies", "audit", "forecast",
	"evaluator", "dataset", "run", "llm/provider", "llm", "budget", "internal",
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return pkg == layer || strings.HasPrefix(pkg, layer+"/") })
}

func TestImportsPointDown(t *testing.T) {
	root, checked := os.DirFS(moduleRoot), 0
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata/") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(moduleRoot, name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		layer := layerOf(path.Dir(name))
		if layer < 0 {
			t.Errorf("%s has no place in the list of layers", path.Dir(name))
		}
		for _, spec := range file.Imports {
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "hone/"); ours {
				if checked++; layerOf(imported) < layer {
					t.Errorf("%s imports %s, which lies above it", name, imported)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
