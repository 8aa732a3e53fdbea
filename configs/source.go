package configs

import (
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"hone/dataset"
	"hone/evaluator"
	"hone/run"
	"hone/strategies/prompts"
)

// source is a setting that holds a path, or the name of something built in. The name wins:
// a file that is called like one is written ./name.
type source interface{ Builtin() bool }

var sourceType = reflect.TypeFor[source]()

// Path is a file or a folder, or "-" for standard input.
type Path string

// DataSource is an official data set's name, or a [Path].
type DataSource string

// PromptSource is a built-in prompt's name, or the [Path] of a prompt, a folder of them or a search.
type PromptSource string

// BaselineSource is the name of a prompt, or the [Path] of a file or a search that holds one.
type BaselineSource string

// InstructionSource is a built-in instruction's name, or a [Path].
type InstructionSource string

// Builtin is false: a Path is never a name.
func (Path) Builtin() bool { return false }

// Builtin reports whether d names an official set.
func (d DataSource) Builtin() bool {
	_, official := dataset.Official(string(d))
	return official
}

// Builtin reports whether p names a built-in prompt.
func (p PromptSource) Builtin() bool {
	_, found := prompts.LookUp(string(p))
	return found
}

// Builtin reports whether b is a name. One that is a file's has been made a path when it was loaded.
func (b BaselineSource) Builtin() bool {
	return b != "-" && !filepath.IsAbs(string(b)) && !strings.HasPrefix(string(b), "./")
}

// findFile makes b a path if it names a file or a run in dir. Any other folder may be called like a prompt by chance.
func (b *BaselineSource) findFile(dir string) {
	name := string(*b)
	if !b.Builtin() || PromptSource(name).Builtin() {
		return
	}
	path, _ := filepath.Abs(join(dir, name)) // if it fails, so does Stat
	if info, err := os.Stat(path); err == nil && (!info.IsDir() || run.Exists(path)) {
		*b = BaselineSource(path)
	}
}

// Builtin reports whether i names a built-in instruction.
func (i InstructionSource) Builtin() bool {
	_, found := i.LookUp()
	return found
}

// LookUp returns the built-in instruction that i names.
func (i InstructionSource) LookUp() (instruction evaluator.Instruction, found bool) {
	for _, instruction := range evaluator.Instructions() {
		if strings.EqualFold(instruction.Name, string(i)) {
			return instruction, true
		}
	}
	return evaluator.Instruction{}, false
}

// resolve makes a path absolute, starting from dir. It leaves standard input as it is.
func resolve(path *string, dir string) (err error) {
	if *path != "-" {
		*path, err = filepath.Abs(join(dir, *path))
	}
	return err
}

// join returns a path as seen from dir. A leading ~ is the home folder, since no shell reads a config file.
func join(dir, path string) string {
	if rest, atHome := strings.CutPrefix(filepath.ToSlash(path), "~/"); atHome {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func exists(path, dir string) bool {
	_, err := os.Stat(join(dir, path))
	return err == nil
}

// Paths yields every setting in c that holds a path, by its key, so that the caller may change it.
func (c *Config) Paths() iter.Seq2[string, *string] {
	return func(yield func(string, *string) bool) {
		for _, s := range allSettings {
			for _, path := range pathsIn(s.in(c)) {
				if !yield(s.key, path) {
					return
				}
			}
		}
	}
}

// pathsIn returns the paths in a setting's value, which may be a list.
func pathsIn(value reflect.Value) (paths []*string) {
	if value.Kind() == reflect.Slice {
		for _, item := range value.Seq2() {
			paths = append(paths, pathsIn(item)...)
		}
	} else if s, isSource := reflect.TypeAssert[source](value); isSource && value.String() != "" && !s.Builtin() {
		paths = append(paths, value.Addr().Convert(reflect.TypeFor[*string]()).Interface().(*string))
	}
	return paths
}
