//go:build unix

package main

import (
	"context"
	"io"
	"os"
	"testing"
)

func TestAReaderThatLeavesStopsTheRun(t *testing.T) {
	reader, file, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	ctx, drain := context.WithCancel(t.Context())
	defer drain()
	progress := drainOnBrokenPipe(file, drain)
	if _, err := io.WriteString(progress, "read"); err != nil || ctx.Err() != nil {
		t.Fatalf("with a reader: %v, and the run: %v", err, ctx.Err())
	}
	reader.Close()
	// A process that another test is starting may hold the reader for an instant.
	for err == nil {
		_, err = io.WriteString(progress, "unread")
	}
	if ctx.Err() == nil {
		t.Errorf("the run goes on after: %v", err)
	}
}
