package input

import (
	"path/filepath"
	"slices"
	"strings"
)

// Name is what messages call the file at path.
func Name(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// Stem returns a file's name without its folder, its extension or a .gz after that.
func Stem(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), ".gz")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// NamedJSON reports whether a file's name says that it holds JSON, gzipped or not.
func NamedJSON(path string) bool {
	return slices.Contains([]string{".json", ".jsonl", ".ndjson"}, Extension(path))
}

// Extension returns a file's extension in lower case, without a .gz after it.
func Extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}
