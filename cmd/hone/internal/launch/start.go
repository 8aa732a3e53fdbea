package launch

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/spf13/pflag"

	"hone/cmd/hone/internal/view"
	"hone/configs"
	"hone/internal/fault"
	"hone/internal/shell"
	"hone/run"
	"hone/strategies"
)

// Request is a command line that asks for work on a run.
type Request struct {
	Console
	Flags      *pflag.FlagSet // those that [configs.AddFlags] defined are read as settings
	ConfigFile string
	Dir        string // the run's folder
	DryRun     bool
	Trust      bool // take the actions that a run's folder asks for
	// OnOpen is called before the run is opened. From then on, a process that ends at once loses paid calls.
	OnOpen func()
}

// Start makes a new run with the engine of the named command, or extends one.
func Start(ctx context.Context, command string, request Request) (err error) {
	e, found := engines[command], ""
	if request.ConfigFile == "" && !e.simulated {
		found = configs.FindFile()
	}
	s := session{engine: e, Request: request, command: command, settings: new(e.defaults)}
	if err := s.settings.Load(cmp.Or(s.ConfigFile, found), s.Flags); err != nil {
		return err
	}
	if command == strategies.KindCheck {
		if err := s.inherit(cmp.Or(s.ConfigFile, found)); err != nil {
			return err
		}
	}
	if s.earlier, err = e.occupant(s.Dir); err != nil {
		return err
	}
	if s.earlier != nil && s.settings.Budget == (configs.Budget{}) {
		s.settings.Budget = s.earlier.Settings.Budget
	}
	if found != "" {
		view.New(s.Stderr).Verbatim("Settings:", found)
	}
	return s.run(ctx)
}

// occupant returns how the run in dir was started, if e may extend it, or nil if dir holds none.
func (e engine) occupant(dir string) (*configs.Saved, error) {
	if dir == "" || !run.Exists(dir) {
		return nil, nil
	}
	saved, err := configs.ReadSaved(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if status, err := run.ReadStatus(dir); err == nil && status.Kind == "" && status.Spent.Calls == 0 {
			return nil, nil // its process died before it began
		}
		return nil, fault.WithHint(fault.Misusef("%s already holds a run", dir), "name another folder with --run")
	} else if err != nil {
		return nil, err
	}
	if !e.extends || !engines[saved.Command].extends {
		return nil, fault.WithHint(fault.Misusef("%s already holds a run", dir),
			"continue it with: "+shell.Command("resume", dir))
	}
	return saved, nil
}
