package provider

import (
	"encoding/json"
	"errors"
	"net/http"

	"hone/budget"
	"hone/internal/fault"
	"hone/internal/secret"
	"hone/internal/worker"
	"hone/llm"
	"hone/llm/provider/internal/app"
)

// newApplication returns the model for a user's own application. Without a price, its calls are free.
func newApplication(spec Spec) (*llm.Model, error) {
	options, _ := json.Marshal(struct { // what can change a reply; it holds only text
		Provider string   `json:"provider"`
		Command  []string `json:"command,omitempty"`
		Body     Body     `json:"body,omitempty"`
		Answer   string   `json:"answer,omitempty"`
	}{spec.Provider, spec.Command, spec.Body, spec.Answer})
	m := &llm.Model{
		Name: spec.Name, ID: spec.Model, Price: &budget.Price{}, Options: options, NoReasoningRoom: true,
		MaxTokens: spec.MaxTokens, RPM: spec.RPM, TPM: spec.TPM, Timeout: spec.Timeout, Concurrency: spec.Workers,
	}
	if spec.Price != nil {
		*m.Price = *spec.Price
	}
	p := &app.Provider{ByTokens: m.Price.ByTokens()}
	if err := spec.kind().application(spec, m, p); err != nil {
		return nil, fault.Misusef("model %s: %w", spec.Name, err)
	}
	hide := p.Hide
	p.Hide = func(text string) string { return printable(hide(text)) }
	m.Provider = p
	return m, nil
}

func connectProgram(spec Spec, m *llm.Model, p *app.Provider) error {
	program, err := app.NewProgram(
		worker.Command{Args: spec.Command, Dir: spec.Dir, Workers: spec.Workers, Report: spec.Report})
	m.Application, m.Concurrency = new(llm.Application), program.Size()
	p.Application, p.Hide, p.HideInAnswer = program, program.Hide, secret.AnswerHider(secret.InEnvironment()...)
	return err
}

func connectEndpoint(spec Spec, m *llm.Model, p *app.Provider) error {
	endpoint, err := app.NewEndpoint(app.HTTP{
		URL: spec.URL, Method: spec.Method, Headers: spec.Headers, Body: string(spec.Body), Answer: spec.Answer,
		Send: sendToApplication,
	})
	if err != nil {
		return err
	}
	m.Application, p.Application = endpoint.Describe(), endpoint
	p.Hide, p.HideInAnswer = secret.Hider(endpoint.Environment()...), secret.AnswerHider(endpoint.Credentials()...)
	return nil
}

// sendToApplication follows no redirect, so no header or conversation goes to a host that the user did not name.
func sendToApplication(req *http.Request) (contentType string, body []byte, err error) {
	ctx, _ := beginAttempt(req.Context())
	attempt, req := traced(req.WithContext(ctx))
	resp, err := pool.RoundTrip(req)
	if err != nil {
		return "", nil, attempt.failure(err)
	}
	body, err = readBody(resp)
	switch {
	case resp.StatusCode >= http.StatusMultipleChoices:
		failure := rejectionIn(resp, body).failure()
		// The application may have paid its own model before it broke.
		failure.MaybeBilled = failure.MaybeBilled || resp.StatusCode == http.StatusInternalServerError
		return "", nil, failure
	case err != nil:
		return "", nil, attempt.failure(err)
	}
	return resp.Header.Get("Content-Type"), body, nil
}

// checkApplication reports what the environment lacks for an application: its program, or a variable.
func (s Spec) checkApplication() error {
	m, err := newApplication(s)
	if err != nil {
		return err
	}
	if err := m.Provider.(*app.Provider).Check(); err != nil {
		return fault.Misusef("model %s: %w", s.Name, err)
	}
	return nil
}

// checkNoModelSettings refuses settings that an application would never be sent.
func (s Spec) checkNoModelSettings() error {
	switch {
	case s.BaseURL != "" || s.APIKeyEnv != "":
		return errors.New("an application has no base_url or api_key_env: " +
			"an endpoint takes url, and headers such as {Authorization: 'Bearer ${APP_KEY}'}")
	case s.Temperature != nil, s.ReasoningEffort != "", s.ReasoningTokens != nil, len(s.ExtraBody) > 0:
		return errors.New("an application sets its own sampling: leave out temperature, reasoning and extra_body")
	}
	return nil
}
