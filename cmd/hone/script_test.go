package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"hone/configs"
	"hone/dataset"
	"hone/run"
	"hone/sim"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"hone": main}) }

// scriptConfig is the hone.yaml of each script that has none of its own. It leaves out the budget.
const scriptConfig = `data: data.jsonl
targets: small
judges: judge
grading: rubric
concurrency: 4
models:
  - &served {name: small, provider: compatible, base_url: "${SERVER}", price: {input: 0.4, output: 1.6}}
  - {<<: *served, name: large}
  - {<<: *served, name: judge, price: {input: 1, output: 5}}
  - {<<: *served, name: other-judge, price: {input: 1, output: 5}}
`

// TestScripts runs the real command through each script in testdata. A script's folder holds data.jsonl
// and hone.yaml, and $SERVER is the address of its own simulated models.
func TestScripts(t *testing.T) {
	world := sim.New(1)
	var data bytes.Buffer
	if err := dataset.Write(&data, world.Examples(200)); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			s := &script{server: &modelServer{world: world}}
			server := httptest.NewServer(s.server)
			env.Defer(server.Close)
			env.Defer(s.server.mend)
			env.Setenv("SERVER", server.URL)
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv(dataset.MirrorVariable, server.URL)
			env.Setenv(dataset.CacheVariable, filepath.Join(env.WorkDir, ".cache"))
			s.variables, env.Values[scriptKey{}] = env.Vars, s
			config := []byte(os.Expand(scriptConfig, env.Getenv))
			return errors.Join(
				os.WriteFile(filepath.Join(env.WorkDir, "data.jsonl"), data.Bytes(), 0o600),
				os.WriteFile(filepath.Join(env.WorkDir, "hone.yaml"), config, 0o600))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   withScript((*script).exits),
			"start":   withScript((*script).start),
			"signal":  withScript((*script).signal),
			"unplug":  withScript((*script).unplug),
			"await":   withScript((*script).await),
			"ends":    withScript((*script).ends),
			"server":  withScript((*script).serve),
			"field":   withScript((*script).field),
			"replace": withScript((*script).replace),
			"nowhere": withScript((*script).nowhere),
			"unpack":  withScript((*script).unpack),
			"digest":  withScript((*script).digest),
		},
	})
}

type scriptKey struct{}

// script is the state behind one script's commands.
type script struct {
	*testscript.TestScript
	server    *modelServer
	variables []string
	process   *exec.Cmd // the one that start began
	reader    *os.File  // of its output, if that is piped
}

func withScript(command func(*script, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		s := ts.Value(scriptKey{}).(*script)
		s.TestScript = ts
		command(s, args)
	}
}

// exits CODE hone ARGS runs the command and checks its exit code.
func (s *script) exits(args []string) { s.checkExit(s.Exec(args[1], args[2:]...), args[0]) }

func (s *script) checkExit(err error, want string) {
	code := 0
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		code = exit.ExitCode()
	} else {
		s.Check(err)
	}
	if strconv.Itoa(code) != want {
		s.Fatalf("exit code %d, want %s", code, want)
	}
}

// start hone ARGS runs the command in the background, with its output in started.out and started.err.
// start piped hone ARGS sends both to a pipe instead.
func (s *script) start(args []string) {
	piped := args[0] == "piped"
	if piped {
		args = args[1:]
	}
	create := func(name string) *os.File {
		file, err := os.Create(s.MkAbs(name))
		s.Check(err)
		s.Defer(func() { file.Close() })
		return file
	}
	process := exec.Command(args[0], args[1:]...)
	process.Dir, process.Env = s.MkAbs("."), s.variables
	process.Stdout, process.Stderr = create("started.out"), create("started.err")
	if piped {
		reader, writer, err := os.Pipe()
		s.Check(err)
		defer writer.Close()
		s.reader, process.Stdout, process.Stderr = reader, writer, writer
	}
	s.Check(process.Start())
	s.Defer(func() { _ = process.Process.Kill() })
	s.process = process
}

// unplug closes the reading end of the started command's pipe.
func (s *script) unplug([]string) { s.Check(s.reader.Close()) }

var signalNames = map[string]os.Signal{
	"INT": os.Interrupt, "TERM": syscall.SIGTERM, "HUP": syscall.SIGHUP, "ALRM": syscall.SIGALRM, "KILL": os.Kill,
}

// signal NAME signals the started command.
func (s *script) signal(args []string) { s.Check(s.process.Process.Signal(signalNames[args[0]])) }

// ends CODE waits for the started command. One that was killed has the code -1.
func (s *script) ends(args []string) {
	err := s.process.Wait()
	fmt.Fprint(s.Stdout(), s.ReadFile("started.out"))
	fmt.Fprint(s.Stderr(), s.ReadFile("started.err"))
	s.checkExit(err, args[0])
}

// await FILE TEXT waits until the file holds the text.
func (s *script) await(args []string) {
	s.until(func() bool {
		text, _ := os.ReadFile(s.MkAbs(args[0]))
		return strings.Contains(string(text), args[1])
	})
}

func (s *script) until(done func() bool) {
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting; the command wrote:\n%s", s.ReadFile("started.err"))
		}
	}
}

// serve is the server command:
//
//	server hold N             hold each request after the next N
//	server held N             wait until N requests are held
//	server refuse KIND N      refuse each request after the next N, for its key or for credit
//	server mend               serve them all again
//	server bill               print the calls served and the last key sent
//	server billed FILE        check that the spend in a result is the server's own bill, within the budget
func (s *script) serve(args []string) {
	server := s.server
	number := func() int {
		n, err := strconv.Atoi(args[len(args)-1])
		s.Check(err)
		return n
	}
	switch args[0] {
	case "hold":
		server.locked(func() { server.gate, server.normal = make(chan struct{}), number() })
	case "held":
		s.until(func() (enough bool) {
			server.locked(func() { enough = server.waiting >= number() })
			return enough
		})
	case "refuse":
		server.locked(func() { server.refusal, server.normal = args[1], number() })
	case "mend":
		server.mend()
	case "bill":
		server.locked(func() {
			fmt.Fprintf(s.Stdout(), "calls %d, key %q\n", server.bill.Calls, server.lastKey)
		})
	case "billed":
		var result run.Summary
		s.Check(json.Unmarshal([]byte(s.ReadFile(args[1])), &result))
		server.locked(func() {
			if math.Abs(result.Spent.USD-server.bill.USD) > 1e-6 || server.bill.Share(result.Budget) > 1 {
				s.Fatalf("the server billed %v; hone reports %v of %v", server.bill, result.Spent.Amount, result.Budget)
			}
		})
	default:
		s.Fatalf("unknown action %q", args[0])
	}
}

// field FILE PATH prints one part of a JSON file, such as results.0.prompt.
func (s *script) field(args []string) {
	var value any
	s.Check(json.Unmarshal([]byte(s.ReadFile(args[0])), &value))
	for step := range strings.SplitSeq(args[1], ".") {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(parent) {
				value, found = parent[i], true
			}
		}
		if !found {
			s.Fatalf("%s has no %s", args[0], args[1])
		}
	}
	s.Check(json.NewEncoder(s.Stdout()).Encode(value))
}

// replace FILE OLD NEW edits a file, once. NEW may hold Go's escapes.
func (s *script) replace(args []string) {
	text := s.ReadFile(args[0])
	replacement, err := strconv.Unquote(`"` + args[2] + `"`)
	s.Check(err)
	if !strings.Contains(text, args[1]) {
		s.Fatalf("%s does not hold %q", args[0], args[1])
	}
	s.Check(os.WriteFile(s.MkAbs(args[0]), []byte(strings.Replace(text, args[1], replacement, 1)), 0o600))
}

// nowhere FOLDER TEXT checks that no file under the folder holds the text.
func (s *script) nowhere(args []string) {
	s.Check(filepath.WalkDir(s.MkAbs(args[0]), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(s.ReadFile(path), args[1]) {
			return fmt.Errorf("%s holds %q", path, args[1])
		}
		return err
	}))
}

// digest FOLDER prints the name and the hash of every file under the folder.
func (s *script) digest(args []string) {
	s.Check(filepath.WalkDir(s.MkAbs(args[0]), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			fmt.Fprintf(s.Stdout(), "%s %x\n", entry.Name(), sha256.Sum256([]byte(s.ReadFile(path))))
		}
		return err
	}))
}

// unpack ARCHIVE extracts recorded runs from testdata, and fills in $WORK and $SERVER in their settings.
func (s *script) unpack(args []string) {
	archive, err := zip.OpenReader(filepath.Join("testdata", args[0]))
	s.Check(err)
	defer archive.Close()
	s.Check(os.CopyFS(s.MkAbs("."), archive))
	files, err := filepath.Glob(s.MkAbs(filepath.Join("*", configs.SavedFile)))
	s.Check(err)
	for _, file := range files {
		s.Check(os.WriteFile(file, []byte(os.Expand(s.ReadFile(file), s.Getenv)), 0o600))
	}
}
