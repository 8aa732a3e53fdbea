package main

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"hone/configs"
	"hone/internal/fault"
	"hone/internal/shell"
	"hone/internal/terminal"
	"hone/run"
)

// start is an engine's own command: it makes a new run, or extends one.
func (e engine) start(cmd *cobra.Command, args []string) error {
	for _, arg := range args {
		if err := cmd.Flags().Set(e.argument, arg); err != nil {
			return err
		}
	}
	file, found := valueOf(cmd, "config"), ""
	if file == "" && e.defaults.Simulation == nil {
		found = configs.FindFile()
	}
	s := sitting{engine: e, cmd: cmd, settings: new(e.defaults), dir: valueOf(cmd, "run")}
	if err := s.settings.Load(cmp.Or(file, found), cmd.Flags()); err != nil {
		return err
	}
	var err error
	if s.earlier, err = e.occupant(s.dir); err != nil {
		return err
	}
	if s.earlier != nil && s.settings.Budget == (configs.Budget{}) {
		s.settings.Budget = s.earlier.Settings.Budget
	}
	if found != "" {
		terminal.New(cmd.ErrOrStderr()).Verbatim("Settings:", found)
	}
	return s.hold()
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
	if other, _ := findEngine(saved.Command); !e.extends || !other.extends {
		return nil, fault.WithHint(fault.Misusef("%s already holds a run", dir), "continue it with: "+shell.Command("resume", dir))
	}
	return saved, nil
}
