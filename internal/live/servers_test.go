//go:build live && linux

package live

import (
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"hone/llm/provider"
)

// threads is how many each server computes with: $HONE_LIVE_THREADS, or 1, since several run at once.
func threads() int {
	n, _ := strconv.Atoi(os.Getenv("HONE_LIVE_THREADS"))
	return max(n, 1)
}

// server is a process that listens on loopback until it is killed or its test ends.
type server struct {
	address string
	log     string // the file that holds its output
	kill    func()
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// start runs cmd and waits until it serves the path ready.
func start(t *testing.T, cmd *exec.Cmd, address, ready string) *server {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	// Its children die with it, and it dies with a test that times out or is interrupted.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	must(t, cmd.Start())
	s := &server{address, log.Name(), sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // it may have died already
		_ = cmd.Wait()
	})}
	t.Cleanup(s.kill)
	if !eventually(2*time.Minute, func() bool { return s.get(ready) != "" }) {
		t.Fatalf("%s did not start:\n%s", cmd, s.logged(t))
	}
	return s
}

func eventually(limit time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

// get returns what the server has at path, or "" if it does not serve it.
func (s *server) get(path string) string {
	resp, err := http.Get("http://" + s.address + path)
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != http.StatusOK {
		return ""
	}
	return string(body)
}

func (s *server) logged(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(s.log)
	must(t, err)
	return string(text)
}

func startLlamaCpp(t *testing.T, model string) *server {
	t.Helper()
	address := freeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	cmd := exec.Command(condaProgram(t, "llama.cpp", "llama-server"), "--model", gguf(t, model),
		"--host", host, "--port", port, "--threads", strconv.Itoa(threads()),
		"--ctx-size", "16384", "--parallel", "2", "--chat-template", "chatml")
	return start(t, cmd, address, "/health")
}

func ollamaCommand(t *testing.T, address string, args ...string) *exec.Cmd {
	t.Helper()
	home, _ := cached(t, "home")
	models, _ := cached(t, "ollama-models")
	cmd := exec.Command(condaProgram(t, "ollama", "ollama"), args...)
	cmd.Env = append(os.Environ(), "HOME="+home, "OLLAMA_MODELS="+models, "OLLAMA_HOST="+address, "OLLAMA_NO_CLOUD=1")
	return cmd
}

func startOllama(t *testing.T) *server {
	t.Helper()
	address := freeAddress(t)
	return start(t, ollamaCommand(t, address, "serve"), address, "/api/version")
}

// startNginx balances calls over two replicas. It logs each one's replica and status.
func startNginx(t *testing.T, first, second *server) *server {
	t.Helper()
	template, err := os.ReadFile(filepath.Join("testdata", "nginx.conf"))
	must(t, err)
	dir, address := t.TempDir(), freeAddress(t)
	config := strings.NewReplacer(
		"127.0.0.1:8080", address, "127.0.0.1:8081", first.address, "127.0.0.1:8082", second.address,
	).Replace(string(template))
	must(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600))
	s := start(t, exec.Command(nginxProgram(t), "-p", dir, "-c", "nginx.conf", "-e", "stderr"), address, "/health")
	s.log = filepath.Join(dir, "calls.log")
	return s
}

func onLlamaCpp(s *server, model string) provider.Spec {
	return provider.Spec{Name: model, Provider: "llamacpp", BaseURL: "http://" + s.address}
}

func onOllama(s *server, model string) provider.Spec {
	return provider.Spec{
		Name: model, Provider: "ollama", BaseURL: "http://" + s.address,
		ExtraBody: map[string]any{"options": map[string]any{"num_thread": threads()}},
	}
}
