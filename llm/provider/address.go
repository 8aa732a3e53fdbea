package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"hone/internal/fault"
)

// address returns the root of the Spec's API. Its errors do not quote base_url, which might hold a secret.
func (s Spec) address() (*url.URL, error) {
	k := s.kind()
	text := cmp.Or(strings.TrimSpace(s.BaseURL), k.baseURL, os.Getenv(k.baseURLEnv))
	if text == "" {
		return nil, fmt.Errorf("the %s provider needs a base_url", s.Provider)
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("base_url must be an http:// or https:// address, such as http://127.0.0.1:8000/v1")
	}
	query := u.Query()
	query.Del(k.ignoredQuery)
	if u.User != nil || len(query) > 0 {
		return nil, errors.New("base_url cannot hold a user, a password or a query: " +
			"put the key in an environment variable, and name that in api_key_env")
	}
	apiRoot := k.protocol.apiRoot
	if k.apiRoot != nil {
		apiRoot = k.apiRoot
	}
	path := apiRoot(strings.TrimRight(u.Path, "/"))
	return &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: path}, nil
}

// without returns an apiRoot that takes each of the suffixes off a path in turn.
func without(suffixes ...string) func(path string) string {
	return func(path string) string {
		for _, suffix := range suffixes {
			path = strings.TrimSuffix(path, suffix)
		}
		return path
	}
}

// chatRoot returns an apiRoot for the chat protocol, which a bare host serves under the usual path.
func chatRoot(usual string) func(path string) string {
	return func(path string) string { return without("/chat/completions", "/responses")(cmp.Or(path, usual)) }
}

// azureRoot leads from any of a resource's addresses, such as a deployment's, to its v1 API.
func azureRoot(path string) string {
	gateway, _, _ := strings.Cut(path+"/", "/openai/")
	return strings.TrimSuffix(gateway, "/") + "/openai/v1"
}

// region returns the region that a provider's host is held to, or "".
func (k kind) region(address *url.URL) string {
	if region, found := strings.CutSuffix(address.Hostname(), "."+k.regionalHost); found && k.regionalHost != "" {
		return region
	}
	return ""
}

// keyVariables returns the environment variables whose value may be sent to address.
func (s Spec) keyVariables(address *url.URL) []string {
	if s.APIKeyEnv != "" {
		return []string{s.APIKeyEnv}
	}
	k := s.kind()
	own := strings.HasPrefix(k.baseURL+"/", "https://"+address.Host+"/") ||
		slices.ContainsFunc(k.ownHosts, func(own string) bool { return strings.HasSuffix(address.Host, "."+own) })
	if own && address.Scheme == "https" {
		return k.keyEnvs
	}
	return nil
}

// CheckKey reports a key that the model needs and the environment lacks, or an application's program or variable.
// [New] does not, so that a run can be planned without keys.
func (s Spec) CheckKey() error {
	s, address, err := s.resolve()
	if err != nil {
		return err
	}
	if s.kind().application != nil {
		return s.checkApplication()
	}
	variables := s.keyVariables(address)
	names := strings.Join(variables, " or ")
	switch key := firstSet(variables); {
	case len(variables) > 0 && key == "":
		return fault.WithHint(fault.Misusef("model %s needs a key, and %s is not set", s.Name, names),
			"export "+variables[len(variables)-1]+"=...")
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return fault.Misusef("model %s: %s holds a space or a character that no key has", s.Name, names)
	}
	return nil
}

func firstSet(variables []string) string {
	for _, name := range variables {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			return value
		}
	}
	return ""
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	randomRun  = regexp.MustCompile(`[A-Za-z0-9]{24}`)
)

// isVariableName tells the name of a variable from a key, some of which are valid names too.
func isVariableName(text string) bool {
	return identifier.MatchString(text) && !randomRun.MatchString(text)
}

func withoutCredentials(baseURL string) string {
	u, err := url.Parse(strings.TrimSpace(baseURL))
	if err != nil || u.Host == "" {
		return ""
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}
