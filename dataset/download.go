package dataset

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

// stallLimit is how long a download may go without a byte.
var stallLimit = time.Minute

func (s Set) isAt(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return s.verify(file) == nil
}

// verify reads no more than a byte past the set's size.
func (s Set) verify(content io.Reader) error {
	hash := sha256.New()
	size, err := io.Copy(hash, io.LimitReader(content, s.Bytes+1))
	switch sum := hex.EncodeToString(hash.Sum(nil)); {
	case err != nil:
		return err
	case size < s.Bytes:
		return fmt.Errorf("the file has %d bytes, and the official one has %d", size, s.Bytes)
	case sum != s.SHA256:
		return fmt.Errorf("the file's SHA-256 is %s, and the official one's is %s", sum, s.SHA256)
	}
	return nil
}

// download leaves either the whole, verified file at path or nothing.
func (s Set) download(ctx context.Context, url, path string, progress func(done, total int64)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	removeAbandoned(filepath.Dir(path), s.File)
	part, err := os.CreateTemp(filepath.Dir(path), s.File+".*.part")
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	if err := errors.Join(s.receive(ctx, url, part, progress), part.Close()); err != nil {
		return err
	}
	return os.Rename(part.Name(), path)
}

// removeAbandoned clears what killed downloads left. A live one has written within the stall limit.
func removeAbandoned(dir, file string) {
	parts, _ := fs.Glob(os.DirFS(dir), file+".*.part")
	for _, part := range parts {
		path := filepath.Join(dir, part)
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > 2*stallLimit {
			os.Remove(path)
		}
	}
}

func (s Set) receive(ctx context.Context, url string, into io.Writer, progress func(done, total int64)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	limit := stallLimit
	stall := time.AfterFunc(limit, func() { cancel(fmt.Errorf("the server sent nothing for %v", limit)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %d %s", request.URL.Host, response.StatusCode,
			http.StatusText(response.StatusCode))
	}
	var done int64
	meter := byteCounter(func(n int) {
		stall.Reset(limit)
		if done += int64(n); progress != nil {
			progress(min(done, s.Bytes), s.Bytes)
		}
	})
	return s.verify(io.TeeReader(response.Body, io.MultiWriter(into, meter)))
}

// byteCounter is a writer that is told only how much was written.
type byteCounter func(n int)

func (count byteCounter) Write(p []byte) (int, error) {
	count(len(p))
	return len(p), nil
}
