package launch

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"hone/cmd/hone/internal/wire"
	"hone/internal/fault"
	"hone/internal/input"
	"hone/internal/terminal"
)

// A run's folder may come from anyone, and its settings can name a program. So what the user has agreed to is kept
// outside it, in their own config folder: one empty file for each pair of a run's real path and an action.

// consent shows every action. For one that a run's folder asks for, it needs a record, --trust or a yes.
func (s *session) consent(ctx context.Context) error {
	var doubtful *wire.Action
	for _, action := range s.inputs.Actions() {
		s.stderr.Verbatim(action.Who+":", action.What)
		if action.From != "" && !isTrusted(action.From, action) {
			doubtful = &action
		}
	}
	if doubtful == nil || s.DryRun {
		return nil
	}
	problem := doubtful.From + " asks for what is shown above, and you have not agreed to that in this folder before"
	if !s.Trust && !s.agrees(ctx, problem) {
		return fault.WithHint(fault.Misusef("%s", problem),
			"nothing was run; if you trust the folder, add --trust or set HONE_TRUST=true")
	}
	for _, action := range s.inputs.Actions() {
		if action.From != "" {
			_ = trust(action.From, action) // without a record, the user is asked again
		}
	}
	return nil
}

// agrees asks the user, if one is at a terminal.
func (s *session) agrees(ctx context.Context, problem string) bool {
	if !terminal.Is(os.Stdin) || !terminal.Is(s.Stderr) {
		return false
	}
	s.stderr.Say(terminal.Caution, "%s.", problem)
	s.stderr.Raw("Go ahead? [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		yes, err := input.ParseBool(line)
		return yes && err == nil
	case <-ctx.Done():
		return false
	}
}

// recordConsent lets the run resume without asking.
func (s *session) recordConsent() {
	for _, action := range s.inputs.Actions() {
		if err := trust(s.Dir, action); err != nil {
			s.stderr.Notes(fmt.Sprintf("To resume this run you will need --trust, as no record can be kept: %v.", err))
			return
		}
	}
}

func isTrusted(dir string, action wire.Action) bool {
	record, err := recordOf(dir, action)
	if err == nil {
		_, err = os.Stat(record)
	}
	return err == nil
}

func trust(dir string, action wire.Action) error {
	record, err := recordOf(dir, action)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(record), 0o700); err != nil {
		return err
	}
	return os.WriteFile(record, nil, 0o600)
}

func recordOf(dir string, action wire.Action) (path string, err error) {
	config, err := os.UserConfigDir()
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	name := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", dir, action.Identity)))
	return filepath.Join(config, "hone", "trusted", name), err
}
