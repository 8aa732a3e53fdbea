package input

import (
	"io/fs"
	"os"
	"strings"
)

// IsStream reports whether a later process would not find the same bytes at path.
func IsStream(path string) bool {
	if path == "-" || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}
