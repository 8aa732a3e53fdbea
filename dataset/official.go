package dataset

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

	"hone/internal/fault"
)

// The environment variables that change where official sets come from and where they are kept.
const (
	MirrorVariable = "HONE_DATA_MIRROR" // a URL under which the official files have their own names
	CacheVariable  = "HONE_CACHE_DIR"   // default: hone, in the user's cache folder
)

const officialURL = "https://openaipublic.blob.core.windows.net/simple-evals/healthbench"

// Set is one of the files that OpenAI publishes as HealthBench.
type Set struct {
	Name    string `json:"name"`
	File    string `json:"file"`
	Records int    `json:"records"`
	Bytes   int64  `json:"bytes"`
	SHA256  string `json:"sha256"`
}

var sets = []Set{
	{
		"main", "2025-05-07-06-14-12_oss_eval.jsonl", 5000, 60258154,
		"e99dd3c6372c10d6fcc5e385c5fae69d0dd40392dae56836ef9493ae324ecd2f",
	},
	{
		"hard", "hard_2025-05-08-21-00-10.jsonl", 1000, 12581564,
		"b0320430e5cd974e746585594c1dd10b5a3fc2aff9c72b26106c2c4a069d74e9",
	},
	{
		"consensus", "consensus_2025-05-09-20-00-46.jsonl", 3671, 36921504,
		"fabe37553327238928b05357d8b309737b5d426d6dee432a3376da618d0969d6",
	},
	{
		"meta", "2025-05-07-06-14-12_oss_meta_eval.jsonl", 29511, 136224466,
		"6a343ed3fcb6f28353c2c6c157ae30ddf2db874c947b27ba474ad54da9c5dbac",
	},
}

// Official returns the set with this name: main, hard, consensus or meta, in any letter case.
func Official(name string) (set Set, found bool) {
	i := slices.IndexFunc(sets, func(s Set) bool { return strings.EqualFold(s.Name, name) })
	if i < 0 {
		return Set{}, false
	}
	return sets[i], true
}

// Load is [Reader.Load] with the zero Reader.
func Load(ctx context.Context, source string, progress func(done, total int64)) ([]*Example, error) {
	return Reader{}.Load(ctx, source, progress)
}

// Load returns the examples of an official set (main, hard or consensus), which it downloads
// on first use, or of whatever else [Reader.Read] takes. Progress, which may be nil, is told of a download's bytes.
func (r Reader) Load(ctx context.Context, source string, progress func(done, total int64)) ([]*Example, error) {
	set, official := Official(source)
	if !official {
		examples, err := r.Read(source)
		if errors.Is(err, fs.ErrNotExist) {
			err = fault.WithHint(err, "data is main, hard, consensus, or the path of a file")
		}
		return examples, err
	}
	if set.Name == "meta" {
		return nil, fault.WithHint(fault.Misusef("meta holds physicians' labels, not examples"),
			"use main, hard or consensus; meta is for hone audit")
	}
	path, err := Fetch(ctx, source, progress)
	if err != nil {
		return nil, err
	}
	r.Fields = Fields{} // they describe the user's own files
	return r.Read(path)
}

// Fetch returns the path of a verified copy of an official set in the user's cache,
// and downloads it when there is none. Progress, which may be nil, is told of the bytes received.
func Fetch(ctx context.Context, name string, progress func(done, total int64)) (path string, err error) {
	set, official := Official(name)
	if !official {
		return "", fault.Misusef("there is no data set %q: choose main, hard, consensus or meta", name)
	}
	dir := os.Getenv(CacheVariable)
	if dir == "" {
		if dir, err = os.UserCacheDir(); err != nil {
			return "", fault.WithHint(fmt.Errorf("find the cache: %w", err), "set "+CacheVariable+" to a folder")
		}
		dir = filepath.Join(dir, "hone")
	}
	path = filepath.Join(dir, set.File)
	if set.isAt(path) {
		return path, nil
	}
	url := strings.TrimSuffix(cmp.Or(os.Getenv(MirrorVariable), officialURL), "/") + "/" + set.File
	if err := set.download(ctx, url, path, progress); err != nil {
		err = fmt.Errorf("download %s: %w", set.Name, err)
		if ctx.Err() != nil {
			return "", err
		}
		return "", fault.WithHint(err,
			fmt.Sprintf("try again, set %s to a mirror, or put a copy of the file at %s", MirrorVariable, path))
	}
	return path, nil
}
