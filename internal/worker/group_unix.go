//go:build unix

package worker

import (
	"io"
	"os/exec"
	"syscall"
)

// watch waits for the end of its input, which comes when this process ends in any way, and then kills its own group.
const watch = "trap '' HUP INT TERM; read -r _; kill -s KILL 0"

// group is a process group apart from the terminal's, so that Ctrl-C lets a reply in flight be finished.
// A watchdog leads it: the kernel's parent-death signal is Linux's alone, and misses what a wrapper script starts.
type group struct {
	id       int
	watchdog *exec.Cmd // nil on a system without a shell
	lifeline io.Closer
}

func startInGroup(cmd *exec.Cmd) (*group, error) {
	g := new(group)
	watchdog := exec.Command("/bin/sh", "-c", watch) //nolint:noctx // it outlives the call that starts it
	watchdog.Env, watchdog.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	if lifeline, err := watchdog.StdinPipe(); err == nil && watchdog.Start() == nil {
		g = &group{watchdog.Process.Pid, watchdog, lifeline}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if err := cmd.Start(); err != nil {
		g.kill()
		return nil, err
	}
	return g, nil
}

func (g *group) kill() {
	if g.watchdog == nil {
		return
	}
	_ = syscall.Kill(-g.id, syscall.SIGKILL) // the id cannot be another's before the watchdog is waited for
	_ = g.lifeline.Close()
	_ = g.watchdog.Wait()
}
