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
type source interface{ builtin() bool }

var sourceType = reflect.TypeFor[source]()

// Path is a file or a folder, or "-" for standard input.
type Path string

// DataSource is an official data set's name, or a [Path].
type DataSource string

// PromptSource is a built-in prompt's name, or the [Path] of a prompt, a folder of them or a search.
type PromptSource string

// InstructionSource is a built-in instruction's name, or a [Path].
type InstructionSource string

func (Path) builtin() bool { return false }

func (d DataSource) builtin() bool {
	_, official := dataset.Official(string(d))
	return official
}

func (p PromptSource) builtin() bool {
	_, found := prompts.LookUp(string(p))
	return found
}

func (i InstructionSource) builtin() bool {
	_, found := i.lookUp()
	return found
}

func (i InstructionSource) lookUp() (instruction evaluator.Instruction, found bool) {
	for _, instruction := range evaluator.Instructions() {
		if strings.EqualFold(instruction.Name, string(i)) {
			return instruction, true
		}
	}
	return evaluator.Instruction{}, false
}

func isPath(value reflect.Value) bool {
	s, isSource := reflect.TypeAssert[source](value)
	return isSource && value.String() != "" && !s.builtin()
}

// resolve makes absolute a value that is the path of a file, starting from dir.
func resolve(value reflect.Value, dir string) error {
	if !isPath(value) || value.String() == "-" {
		return nil
	}
	path, err := filepath.Abs(join(dir, value.String()))
	value.SetString(path)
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

// paths yields every value in c that is a path, with its setting.
func (c *Config) paths() iter.Seq2[setting, reflect.Value] {
	return func(yield func(setting, reflect.Value) bool) {
		for _, s := range allSettings {
			values := []reflect.Value{s.in(c)}
			if list := values[0]; list.Kind() == reflect.Slice {
				for _, item := range list.Seq2() {
					values = append(values, item)
				}
			}
			for _, value := range values {
				if isPath(value) && !yield(s, value) {
					return
				}
			}
		}
	}
}

func pathStrings(paths []Path) []string {
	var all []string
	for _, path := range paths {
		all = append(all, string(path))
	}
	return all
}
