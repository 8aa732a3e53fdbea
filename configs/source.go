package configs

import (
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"hone/dataset"
	"hone/evaluator"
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
