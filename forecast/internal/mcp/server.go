// Package mcp calls the tools of Model Context Protocol servers, and keeps secrets out of what they return.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hone/internal/fault"
	"hone/internal/secret"
)

// defaultTimeout is how long a server gets for one call, and to start.
const defaultTimeout = 30 * time.Second

// Server says how to reach a server. The forecast package's Server describes the fields.
type Server struct {
	Name      string
	URL       string
	APIKeyEnv string
	Command   []string
	Env       []string
	Tools     []string
	Timeout   time.Duration
}

// basicEnv is all that a command inherits unasked, so that no provider's key reaches it.
var basicEnv = strings.Fields(`PATH HOME USER LOGNAME LANG LC_ALL TZ TMPDIR
	SYSTEMROOT SYSTEMDRIVE COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA TEMP TMP`)

var (
	serverName   = regexp.MustCompile(`^[A-Za-z][\w-]{0,23}$`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// Check refuses settings that cannot work, or that hold a secret.
func (s Server) Check() error {
	switch {
	case !serverName.MatchString(s.Name):
		return errors.New("its name must be a letter and up to 23 more letters, digits, - or _")
	case (s.URL == "") == (len(s.Command) == 0):
		return errors.New("it needs either a url or a command")
	case s.URL == "" && s.APIKeyEnv != "" || s.URL != "" && len(s.Env) > 0:
		return errors.New("api_key_env goes with a url, and env with a command")
	case s.Timeout < 0:
		return errors.New("its timeout is negative")
	case secret.Written(s.URL) || slices.ContainsFunc(s.Command, secret.Written):
		return fault.WithHint(errors.New("it holds a secret, which would be stored with the run"),
			"put the secret in a variable, and write ${NAME} in a url, or list NAME under env for a command")
	case slices.ContainsFunc(s.variables(), func(name string) bool { return !variableName.MatchString(name) }):
		return errors.New("env and api_key_env take the names of variables, not their values")
	case s.URL == "":
		return nil
	}
	parsed, err := url.Parse(secret.Reference.ReplaceAllString(s.URL, "0"))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("its url must be like https://host/mcp")
	}
	return nil
}

// variables names the environment variables whose values may be secret.
func (s Server) variables() []string {
	names := slices.Concat(s.Env, secret.References(s.URL))
	if s.APIKeyEnv != "" {
		names = append(names, s.APIKeyEnv)
	}
	return names
}

// redact takes the server's secrets out of text that is to be stored or shown.
func (s Server) redact(text string) string { return secret.Hider(s.variables()...)(text) }

func (s Server) timeout() time.Duration { return cmp.Or(s.Timeout, defaultTimeout) }

// transport returns a way to the server. A command writes its standard error to stderr, and is killed when ctx ends.
func (s Server) transport(ctx context.Context, stderr io.Writer) (sdk.Transport, error) {
	for _, name := range s.variables() {
		if os.Getenv(name) == "" {
			return nil, fmt.Errorf("the variable %s is not set", name)
		}
	}
	if s.URL == "" {
		command := exec.CommandContext(ctx, s.Command[0], s.Command[1:]...)
		command.Env, command.Stderr, command.WaitDelay = []string{}, stderr, time.Second
		for _, name := range slices.Concat(basicEnv, s.Env) {
			if value, set := os.LookupEnv(name); set {
				command.Env = append(command.Env, name+"="+value)
			}
		}
		return &sdk.CommandTransport{Command: command, TerminateDuration: time.Second}, nil
	}
	endpoint := secret.Reference.ReplaceAllStringFunc(s.URL, func(found string) string {
		return os.Getenv(strings.Trim(found, "${}"))
	})
	client := &http.Client{Transport: bearer(os.Getenv(s.APIKeyEnv)), CheckRedirect: stayOnHost}
	return &sdk.StreamableClientTransport{
		Endpoint: endpoint, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true,
	}, nil
}

// stayOnHost keeps a redirect from taking patient data or a token to a host that the user did not name.
func stayOnHost(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme || len(earlier) > 5 {
		return errors.New("the server redirects elsewhere")
	}
	return nil
}

// bearer adds a token, unless it is empty, to every request.
type bearer string

func (token bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if token != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+string(token))
	}
	return http.DefaultTransport.RoundTrip(request)
}
