package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"hone/budget"
	"hone/internal/fault"
)

// Spec describes a model and where it is served. It is one entry of `models:` in a settings file.
// Only Provider, and Name or Model, are required. Its JSON form never holds a key.
type Spec struct {
	Name     string `yaml:"name" json:"name"`                       // what results call it; default: Model
	Provider string `yaml:"provider" json:"provider"`               // one of [Names]
	Model    string `yaml:"model,omitempty" json:"model,omitempty"` // the id sent; default: Name
	// Deployment is sent to Azure in place of Model, where the two differ.
	Deployment string `yaml:"deployment,omitempty" json:"deployment,omitempty"`

	BaseURL string `yaml:"base_url,omitempty" json:"base_url,omitempty"`
	// APIKeyEnv names the environment variable that holds the key. Without it, the provider's usual
	// variable is read, but only for the provider's own host.
	APIKeyEnv string `yaml:"api_key_env,omitempty" json:"api_key_env,omitempty"`

	// Price replaces the list price.
	Price *budget.Price `yaml:"price,omitempty" json:"price,omitempty"`
	// Flex asks for OpenAI's or Gemini's slower tier, at half the list price.
	Flex bool `yaml:"flex,omitempty" json:"flex,omitempty"`
	// Batch sends its calls in batches, where its provider has them. A settings file's `batch` is the default.
	Batch *bool `yaml:"batch,omitempty" json:"batch,omitempty"`
	// BatchRate is the part of the price that its server charges in a batch; default: 0.5.
	BatchRate float64 `yaml:"batch_rate,omitempty" json:"batch_rate,omitempty"`

	RPM     int           `yaml:"rpm,omitempty" json:"rpm,omitempty"`
	TPM     int           `yaml:"tpm,omitempty" json:"tpm,omitempty"`
	Timeout time.Duration `yaml:"timeout,omitempty" json:"timeout,omitempty"` // of one attempt

	Temperature *float64 `yaml:"temperature,omitempty" json:"temperature,omitempty"`
	// MaxTokens caps all output, thinking included.
	MaxTokens int `yaml:"max_tokens,omitempty" json:"max_tokens,omitempty"`
	// ReasoningEffort is none, minimal, low, medium, high, xhigh or max; default: the server's.
	ReasoningEffort string `yaml:"reasoning_effort,omitempty" json:"reasoning_effort,omitempty"`
	// ReasoningTokens is the room to think, on top of the cap that each call sets.
	// By default it follows the model's id, its effort and its probe.
	ReasoningTokens *int `yaml:"reasoning_tokens,omitempty" json:"reasoning_tokens,omitempty"`
	// ContextTokens is the context that Ollama loads the model with.
	ContextTokens int `yaml:"context_tokens,omitempty" json:"context_tokens,omitempty"`

	// ExtraBody is merged into every request. Fields that would change a call's cost are refused.
	ExtraBody map[string]any `yaml:"extra_body,omitempty" json:"extra_body,omitempty"`

	// Command is the program of the command provider, with its arguments. It runs in Dir, and no shell reads it.
	Command []string `yaml:"command,omitempty" json:"command,omitempty"`
	Dir     string   `yaml:"dir,omitempty" json:"dir,omitempty"`
	// Workers is the most requests that an application gets at once. Default: 16 for a command, and no limit for http.
	Workers int `yaml:"workers,omitempty" json:"workers,omitempty"`
	// Report is told how a command failed, with its standard error, from many goroutines. Default: print it.
	Report func(text string) `yaml:"-" json:"-"`

	// URL, Headers and Body are the templates of the http provider's request. In them {{name}} stands for a part of
	// the request or an example's variable, and ${NAME} for an environment variable.
	URL     string            `yaml:"url,omitempty" json:"url,omitempty"`
	Method  string            `yaml:"method,omitempty" json:"method,omitempty"` // default: POST
	Headers map[string]string `yaml:"headers,omitempty" json:"headers,omitempty"`
	Body    Body              `yaml:"body,omitempty" json:"body,omitempty"` // default: what a command reads
	// Answer is the path to the text in the response, such as choices.0.text, or "." for all of it. Default: text.
	Answer string `yaml:"answer,omitempty" json:"answer,omitempty"`
}

// Body is the template of a request's body. A settings file may give a JSON one as a mapping.
type Body string

// Parse reads a reference of the form provider/model, such as "ollama/llama3.2".
func Parse(ref string) (Spec, error) {
	ref = strings.TrimSpace(ref)
	name, id, _ := strings.Cut(ref, "/")
	name = strings.ToLower(name)
	if kindOf(name).application != nil {
		return Spec{}, fault.WithHint(fault.Misusef("unknown model %q", ref),
			"give an application an entry under `models` in the config file, and use that entry's name")
	}
	if kindOf(name).name == "" || id == "" {
		return Spec{}, fault.WithHint(fault.Misusef("unknown model %q", ref),
			"name an entry of `models`, or write provider/model with one of: "+strings.Join(Names(), ", "))
	}
	return Spec{Name: ref, Provider: name, Model: id}, nil
}

// MarshalJSON leaves out whatever could be a key that was typed in the wrong place.
func (s Spec) MarshalJSON() ([]byte, error) {
	type fields Spec
	s.BaseURL = withoutCredentials(s.BaseURL)
	if !isVariableName(s.APIKeyEnv) {
		s.APIKeyEnv = ""
	}
	if checkExtraBody(s.ExtraBody) != nil {
		s.ExtraBody = nil
	}
	if _, err := New(s); err != nil {
		s.Command, s.URL, s.Headers, s.Body = nil, "", nil, ""
	}
	return json.Marshal(fields(s))
}

// check returns the first fault in a Spec whose defaults are filled in.
func (s Spec) check() error {
	_, knownEffort := reasoningTokensByEffort[s.ReasoningEffort]
	switch {
	case s.Model == "":
		return errors.New("name or model is required")
	case s.APIKeyEnv != "" && !isVariableName(s.APIKeyEnv):
		return errors.New("api_key_env must be the name of an environment variable, not the key itself")
	case min(s.RPM, s.TPM, s.MaxTokens, s.ContextTokens, s.Workers) < 0,
		s.ReasoningTokens != nil && *s.ReasoningTokens < 0:
		return errors.New("rpm, tpm, workers and numbers of tokens cannot be negative")
	case s.MaxTokens > 0 && s.ReasoningTokens != nil && *s.ReasoningTokens > 0:
		return errors.New("set max_tokens or reasoning_tokens, not both: max_tokens already includes thinking")
	case s.Timeout != 0 && s.Timeout < time.Millisecond:
		return errors.New("timeout must be a positive time with a unit, such as 90s")
	case s.Temperature != nil && !(*s.Temperature >= 0 && *s.Temperature <= 2):
		return errors.New("temperature must be between 0 and 2")
	case s.ReasoningEffort != "" && !knownEffort:
		efforts := slices.Sorted(maps.Keys(reasoningTokensByEffort))
		return fmt.Errorf("reasoning_effort %q is not one of: %s", s.ReasoningEffort, strings.Join(efforts, ", "))
	case !(s.BatchRate >= 0 && s.BatchRate <= 1):
		return errors.New("batch_rate is a part of the price, such as 0.5, and at most 1")
	case s.Price != nil && !validPrice(*s.Price):
		return errors.New("a price must be zero or more dollars per million tokens")
	}
	for setting, set := range map[string]bool{
		"flex": s.Flex, "deployment": s.Deployment != "", "context_tokens": s.ContextTokens != 0,
		"command": len(s.Command) > 0, "dir": s.Dir != "", "workers": s.Workers != 0,
		"url": s.URL != "", "method": s.Method != "", "headers": len(s.Headers) > 0,
		"body": s.Body != "", "answer": s.Answer != "",
	} {
		if providers := namesWith(setting); set && !slices.Contains(providers, s.Provider) {
			return fmt.Errorf("%s is only for the %s provider", setting, strings.Join(providers, " or "))
		}
	}
	return checkExtraBody(s.ExtraBody)
}

func validPrice(p budget.Price) bool {
	return min(p.Input, p.CachedInput, p.CacheWrite, p.Output, p.Call) >= 0 &&
		!math.IsInf(p.Input+p.CachedInput+p.CacheWrite+p.Output+p.Call, 0) &&
		(p.Long == nil || validPrice(p.Long.Price))
}
