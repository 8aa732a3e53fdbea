package main

import (
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const (
	moduleRoot      = "../.."
	mostSourceFiles = 21
)

// layers lists the folders from the top. A package may import those of its own folder and those below it.
// The packages in internal are leaves: they may import each other, and nothing else of hone's.
var layers = []string{
	"cmd/hone", "cmd/hone/internal", "report", "export", "configs", "sim", "search", "mutate",
	"strategies", "audit", "forecast", "strategies/prompts", "guard", "evaluator", "dataset", "run",
	"llm/provider", "llm", "budget", "internal",
}

// layerOf returns the place of the innermost listed folder that holds pkg, or -1.
func layerOf(pkg string) int {
	for ; pkg != "."; pkg = path.Dir(pkg) {
		if i := slices.Index(layers, pkg); i >= 0 {
			return i
		}
	}
	return -1
}

// forEachPackage calls check with every package that has code besides tests, by its path in the module.
func forEachPackage(t *testing.T, check func(name string, pkg *build.Package)) {
	found := 0
	err := fs.WalkDir(os.DirFS(moduleRoot), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case entry.Name() == "testdata" || name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		}
		if pkg, _ := build.ImportDir(path.Join(moduleRoot, name), 0); len(pkg.GoFiles) > 0 {
			found++
			check(name, pkg)
		}
		return nil
	})
	if err != nil || found < len(layers) {
		t.Fatalf("found %d packages: %v", found, err)
	}
}

func TestImportsPointDown(t *testing.T) {
	forEachPackage(t, func(name string, pkg *build.Package) {
		if layerOf(name) < 0 {
			t.Errorf("%s has no place in the list of layers", name)
		}
		for _, imported := range pkg.Imports {
			if imported, ours := strings.CutPrefix(imported, "hone/"); ours && layerOf(imported) < layerOf(name) {
				t.Errorf("%s imports %s, which lies above it", name, imported)
			}
		}
	})
}

func TestPackagesStaySmall(t *testing.T) {
	forEachPackage(t, func(name string, pkg *build.Package) {
		if len(pkg.GoFiles) > mostSourceFiles {
			t.Errorf("%s has %d source files: give part of its job a package of its own", name, len(pkg.GoFiles))
		}
	})
}

func TestASearchCarriesNoOtherEngine(t *testing.T) {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "hone/search").Output()
	dependencies := strings.Fields(string(listed))
	if err != nil || !slices.Contains(dependencies, "hone/evaluator") {
		t.Fatalf("go list gave %q: %v", listed, err)
	}
	for _, pkg := range dependencies {
		for _, unwanted := range []string{"hone/audit", "hone/forecast", "github.com/modelcontextprotocol/"} {
			if strings.HasPrefix(pkg, unwanted) {
				t.Errorf("search depends on %s", pkg)
			}
		}
	}
}
