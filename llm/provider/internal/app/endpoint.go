package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"hone/internal/fault"
	"hone/internal/secret"
	"hone/llm"
)

const defaultBody = `{"system":{{system}},"messages":{{messages}},"variables":{{variables}}}`

// HTTP describes an endpoint. The provider package's Spec describes the fields.
type HTTP struct {
	URL, Method  string
	Headers      map[string]string
	Body, Answer string
	// Send makes one attempt, and returns a successful response's type and body. A failure is an [*llm.Error].
	Send func(*http.Request) (contentType string, body []byte, err error)
}

// Endpoint is an application that answers HTTP requests.
type Endpoint struct {
	method    string
	url, body template
	headers   map[string]template
	answer    string
	send      func(*http.Request) (string, []byte, error)
}

var (
	headerName = regexp.MustCompile(`^[\w!#$%&'*+.^|~-]+$`)
	// fixedHost matches an address in which no text of a request can come before the path.
	fixedHost = regexp.MustCompile(`^((?i:https?)://|\$\{\w+\})(\$\{\w+\}|[^{/?])*([/?].*)?$`)
	jsonField = regexp.MustCompile(`"([\w-]+)"\s*:\s*"[^"{]{16,}"`)
)

// NewEndpoint reaches no server, and needs no variable yet. Its errors quote no setting, which might hold a secret.
func NewEndpoint(s HTTP) (e *Endpoint, err error) {
	e = &Endpoint{
		method: strings.ToUpper(cmp.Or(s.Method, http.MethodPost)), url: parseURL(s.URL),
		headers: map[string]template{}, answer: answerPath(s.Answer), send: s.Send,
	}
	switch {
	case !fixedHost.MatchString(s.URL):
		return nil, errors.New("it needs a url such as https://host/chat, with no {{placeholder}} before the path")
	case !slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodGet}, e.method):
		return nil, errors.New("method must be POST, PUT or GET")
	case e.method == http.MethodGet && s.Body != "":
		return nil, errors.New("a GET request has no body: put the {{placeholders}} in the url")
	case s.holdsSecret():
		return nil, fault.WithHint(errors.New("it holds a secret, which would be stored with the run"),
			"put the secret in an environment variable, and write ${NAME} in its place")
	}
	header := http.Header{}
	if e.method != http.MethodGet {
		header.Set("Content-Type", "application/json")
	}
	for name, value := range s.Headers {
		if !headerName.MatchString(name) || strings.ContainsAny(value, "\r\n") {
			return nil, errors.New("a header is a name without spaces, and a value on one line")
		}
		header.Set(name, value)
	}
	for name := range header {
		e.headers[name] = parse(header.Get(name), inHeader)
	}
	if e.method != http.MethodGet {
		e.body, err = parseBody(cmp.Or(s.Body, defaultBody), header.Get("Content-Type"))
	}
	if err == nil && !e.sends("messages", "chat", "input", "transcript") {
		err = fault.WithHint(errors.New("it would never be sent the conversation"),
			"put {{messages}}, {{chat}}, {{input}} or {{transcript}} in its body")
	}
	return e, err
}

func (s HTTP) holdsSecret() bool {
	for name, value := range s.Headers {
		if secret.Named(name) && !slot.MatchString(value) {
			return true
		}
	}
	return secret.Written(s.URL) || secret.Written(s.Body) ||
		slices.ContainsFunc(jsonField.FindAllStringSubmatch(s.Body, -1), func(field []string) bool {
			return secret.Named(field[1])
		})
}

// parseBody chooses the escaping that a type of content needs.
func parseBody(text, contentType string) (template, error) {
	mediaType, _, _ := mime.ParseMediaType(contentType) // one that does not parse is refused below
	asJSON := parseJSON(text)
	isJSON := json.Valid([]byte(asJSON.fill(request{})))
	switch {
	case strings.HasSuffix(mediaType, "json") && isJSON:
		return asJSON, nil
	case strings.HasSuffix(mediaType, "json"):
		return nil, fault.WithHint(errors.New("its body is not JSON"),
			`write it as in body: {question: "{{input}}"}, or name another Content-Type under headers`)
	case isJSON && strings.HasPrefix(asJSON[0].text, "{"):
		return nil, errors.New("its body is JSON, and its Content-Type is not: write it as text, as in q={{input}}")
	case mediaType == "application/x-www-form-urlencoded":
		return parse(text, inURL), nil
	case strings.HasSuffix(mediaType, "xml"):
		return parse(text, inXML), nil
	case mediaType == "text/plain":
		return parse(text, asText), nil
	}
	return nil, errors.New("its Content-Type must be JSON, XML, text/plain or application/x-www-form-urlencoded")
}

func (e *Endpoint) names(fromEnv bool) []string {
	names := slices.Concat(e.url, e.body, slices.Concat(slices.Collect(maps.Values(e.headers))...)).names(fromEnv)
	slices.Sort(names)
	return slices.Compact(names)
}

func (e *Endpoint) sends(parts ...string) bool {
	return slices.ContainsFunc(e.names(false), func(name string) bool { return slices.Contains(parts, name) })
}

// Describe returns what a run must know of the endpoint.
func (e *Endpoint) Describe() *llm.Application {
	return &llm.Application{
		Needs:         slices.DeleteFunc(e.names(false), func(name string) bool { return builtins[name] != nil }),
		IgnoresPrompt: !e.sends("system", "chat"),
	}
}

// Environment returns the variables whose values are sent.
func (e *Endpoint) Environment() []string { return e.names(true) }

// Credentials returns those of them that are secrets by their name or their place, and not the likes of a host.
func (e *Endpoint) Credentials() []string {
	names := slices.DeleteFunc(e.Environment(), func(name string) bool { return !secret.Named(name) })
	for _, header := range e.headers {
		names = append(names, header.names(true)...)
	}
	return names
}

// Check implements [Application].
func (e *Endpoint) Check() error {
	for _, name := range e.Environment() {
		if strings.TrimSpace(os.Getenv(name)) == "" {
			return fault.WithHint(fmt.Errorf("the variable %s is not set", name), "export "+name+"=...")
		}
	}
	u, err := url.Parse(e.url.fill(request{}))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.HasSuffix(u.Host, ":") {
		return errors.New("its url is not an http:// or https:// address")
	}
	return nil
}

// Close implements [Application].
func (*Endpoint) Close() {}

// Complete implements [llm.Provider].
func (e *Endpoint) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if err := e.Check(); err != nil {
		return llm.Reply{}, &llm.Error{Class: llm.Misconfigured, Message: err.Error()}
	}
	r := requestOf(req)
	outgoing, err := http.NewRequestWithContext(ctx, e.method, e.url.fill(r), strings.NewReader(e.body.fill(r)))
	if err != nil { // its words would quote the address
		return llm.Reply{}, &llm.Error{Class: llm.Misconfigured, Message: "its url is not an address"}
	}
	for name, value := range e.headers {
		outgoing.Header.Set(name, value.fill(r))
	}
	if password, given := outgoing.URL.User.Password(); given {
		outgoing.SetBasicAuth(outgoing.URL.User.Username(), password)
	}
	outgoing.Host = cmp.Or(outgoing.Header.Get("Host"), outgoing.Host)
	contentType, body, err := e.send(outgoing)
	if err != nil {
		return llm.Reply{}, err
	}
	return readAnswer(e.answer, contentType, string(body))
}
