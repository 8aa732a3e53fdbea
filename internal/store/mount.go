package store

import (
	"path/filepath"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A Disk supplies the file system each time a store is opened. Calling fail puts that store out of use.
type Disk func(fail func(error)) vfs.FS

var mounts sync.Map // folder → Disk

// Mount puts the stores opened directly inside folder on disk, for tests of crashes and failing disks.
func Mount(folder string, disk Disk) (unmount func()) {
	mounts.Store(folder, disk)
	return func() { mounts.Delete(folder) }
}

func mountFor(dir string) Disk {
	mounted, _ := mounts.Load(filepath.Dir(dir))
	disk, _ := mounted.(Disk)
	return disk
}
