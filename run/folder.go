package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"hone/internal/fault"
	"hone/internal/shell"
	"hone/internal/store"
)

// Format is the version of the run folder that this package writes. It also reads format 1, and
// [Open] upgrades such a folder.
const Format = 2

const (
	formatFile = "hone-run.json"
	lockFile   = "hone-run.lock"
	storeDir   = "store"
	statusFile = "status.json"
	resultFile = "result.json"
	tempPrefix = ".hone-tmp-"

	// A reader of the status holds the lock for an instant, and a killed process takes one to let go.
	lockPatience = 500 * time.Millisecond
	lockRetry    = 10 * time.Millisecond
)

// clutter is what file managers leave in a folder that the user sees as empty.
var clutter = []string{".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}

// format is the content of formatFile.
type format struct {
	Format int `json:"format"`
	First  int `json:"first_format,omitempty"` // of a folder that was upgraded
}

// FirstFormat returns the format in which the run in dir began, which tells what the defaults were
// then. It is [Format] where there is no run yet.
func FirstFormat(dir string) int {
	var found format
	_ = readJSON(dir, formatFile, &found) // opening the run reports what is wrong with it
	return cmp.Or(found.First, found.Format, Format)
}

// stampFormat marks the folder as a run in today's format. Its one rename is the whole upgrade from
// format 1, whose records in the store are valid in format 2, so a crash leaves either format whole.
func (r *Run) stampFormat() error {
	stamp := format{Format: Format}
	if first := FirstFormat(r.dir); first != Format {
		stamp.First = first
	}
	var found format
	if readJSON(r.dir, formatFile, &found) == nil && found == stamp {
		return nil
	}
	if err := r.writeJSON(formatFile, stamp); err != nil {
		return err
	}
	// An older hone must refuse the folder before it holds anything that only this one understands.
	folder, err := os.Open(r.dir)
	if err != nil {
		return err
	}
	_ = folder.Sync() // not every system can sync a folder
	return folder.Close()
}

// Exists reports whether dir holds a run.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, formatFile))
	return err == nil
}

// checkFormat returns an error unless dir holds a run that this package can read.
func checkFormat(dir string) error {
	if !Exists(dir) {
		return fault.WithHint(fault.Misusef("%s holds no run", dir),
			"name the run's own folder: the one with "+formatFile+" in it")
	}
	var found format
	if err := readJSON(dir, formatFile, &found); err != nil {
		return err
	}
	if found.Format < 1 || found.Format > Format {
		err := fault.Misusef("%s holds a run in format %d, and this version of hone reads formats 1 to %d",
			dir, found.Format, Format)
		return fault.WithHint(err, "use the version of hone that made the run")
	}
	return nil
}

// claimFolder makes dir private and locks it. It leaves alone a folder that is no run's.
func claimFolder(dir string) (*flock.Flock, error) {
	check := checkUnused
	if Exists(dir) {
		check = checkFormat
	}
	if err := check(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, store.DirMode); err != nil {
		return nil, store.Explain(fmt.Errorf("create the run's folder: %w", err))
	}
	_ = os.Chmod(dir, store.DirMode) // fails where the user does not own it; what goes in it is private even so

	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(store.FileMode))
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, lockRetry); errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.WithHint(fault.Misusef("%s is in use by another process", dir),
			"wait for it or stop it; to watch it: "+shell.Command("status", dir))
	} else if err != nil {
		return nil, store.Explain(fmt.Errorf("lock the run's folder: %w", err))
	}
	removeTemporaries(dir)
	return lock, nil
}

// checkUnused accepts a folder that is missing, empty, or left by a crash while a run was being created.
func checkUnused(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fault.Misusef("%s is a file, and a run needs a folder", dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("open the run's folder: %w", err)
	}
	begun := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == lockFile })
	for _, entry := range entries {
		name := entry.Name()
		ours := begun && (name == lockFile || name == storeDir || strings.HasPrefix(name, tempPrefix))
		if !ours && !slices.Contains(clutter, name) && !Exists(dir) {
			return fault.WithHint(fault.Misusef("%s is not a run's folder, and is not empty: it holds %q", dir, name),
				"name a new or empty folder")
		}
	}
	return nil
}

// removeTemporaries tidies up after a process that died while writing a file.
func removeTemporaries(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), tempPrefix) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// inUse reports whether a process has the run in dir open. The system drops the lock of one that dies.
func inUse(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
