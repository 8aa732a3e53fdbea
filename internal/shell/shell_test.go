package shell

import (
	"runtime"
	"testing"
)

func TestAShellTakesAPathWhole(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("these are a Unix shell's quotes")
	}
	for path, want := range map[string]string{
		"runs/first":  "hone resume runs/first",
		"my runs/a":   "hone resume 'my runs/a'",
		"ana's $HOME": `hone resume 'ana'\''s $HOME'`,
		"-first":      "hone resume ./-first",
	} {
		if got := Command("resume", path); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
