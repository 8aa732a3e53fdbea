//go:build live && linux

package live

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// The models, by the names under which they are served.
const (
	small = "smollm2-135m"
	large = "smollm2-360m"
)

var repositories = map[string]string{
	small: "HuggingFaceTB/SmolLM2-135M-Instruct",
	large: "HuggingFaceTB/SmolLM2-360M-Instruct",
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func output(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return out
}

// cached returns a path in the folder that keeps programs and models between runs, and whether it exists.
func cached(t *testing.T, elements ...string) (string, bool) {
	t.Helper()
	root, err := os.UserCacheDir()
	must(t, err)
	root = filepath.Join(root, "hone", "live")
	must(t, os.MkdirAll(root, 0o700))
	path := filepath.Join(root, filepath.Join(elements...))
	_, err = os.Stat(path)
	return path, err == nil
}

// condaProgram returns a program of a conda-forge package. Each package has a prefix of its own,
// since Ollama crashes if it finds llama.cpp's libraries.
func condaProgram(t *testing.T, pkg, name string) string {
	t.Helper()
	program, installed := cached(t, pkg, "bin", name)
	if !installed {
		prefix, _ := cached(t, pkg)
		output(t, exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", prefix,
			"--channel", "conda-forge", pkg+"=*=cpu*"))
	}
	return program
}

// nginxProgram returns the system's nginx, or else unpacks Debian's.
func nginxProgram(t *testing.T) string {
	t.Helper()
	if program, err := exec.LookPath("nginx"); err == nil {
		return program
	}
	program, installed := cached(t, "nginx", "usr", "sbin", "nginx")
	if !installed {
		prefix, _ := cached(t, "nginx")
		unpack := exec.Command("sh", "-c", `apt-get download nginx && dpkg-deb --extract nginx_*.deb "$0"`, prefix)
		unpack.Dir = t.TempDir()
		output(t, unpack)
	}
	return program
}

var weightFiles = []string{
	"config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "model.safetensors",
}

var blobLine = regexp.MustCompile(`(?m)^FROM (.+)$`)

// gguf returns a model's file for llama.cpp. Ollama makes it from the published weights, and so has the model too.
func gguf(t *testing.T, model string) string {
	t.Helper()
	path, made := cached(t, model+".gguf")
	if made {
		return path
	}
	weights := t.TempDir()
	for _, name := range weightFiles {
		download(t, "https://huggingface.co/"+repositories[model]+"/resolve/main/"+name, filepath.Join(weights, name))
	}
	recipe := filepath.Join(t.TempDir(), "Modelfile")
	must(t, os.WriteFile(recipe, []byte("FROM "+weights+"\n"), 0o600))

	ollama := startOllama(t)
	defer ollama.kill()
	output(t, ollamaCommand(t, ollama.address, "create", model, "--quantize", "q8_0", "--file", recipe))
	blob := blobLine.FindSubmatch(output(t, ollamaCommand(t, ollama.address, "show", model, "--modelfile")))
	if blob == nil {
		t.Fatalf("Ollama names no file for %s", model)
	}
	must(t, os.Link(string(blob[1]), path))
	return path
}

func download(t *testing.T, url, path string) {
	t.Helper()
	resp, err := http.Get(url)
	must(t, err)
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", url, resp.Status)
	}
	file, err := os.Create(path)
	must(t, err)
	defer file.Close()
	_, err = io.Copy(file, resp.Body)
	must(t, err)
}

// install fills the cache and builds the command there. Two tests must not do so at once.
func install(t *testing.T) {
	t.Helper()
	output(t, exec.Command(condaProgram(t, "llama.cpp", "llama-server"), "--version"))
	output(t, exec.Command(nginxProgram(t), "-v"))
	gguf(t, small)
	gguf(t, large)
	output(t, exec.Command("go", "build", "-o", honeProgram(t), "hone/cmd/hone"))
}

func honeProgram(t *testing.T) string {
	t.Helper()
	path, _ := cached(t, "hone")
	return path
}

// inParallel lets a test run beside the others. Each keeps about one core busy.
func inParallel(t *testing.T) {
	t.Helper()
	install(t)
	t.Parallel()
}

// TestInstall tells a failure to download apart from one of hone's.
func TestInstall(t *testing.T) { install(t) }
