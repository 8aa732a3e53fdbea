package main

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"

	"hone/budget"
	"hone/llm"
	"hone/sim"
)

// modelServer serves a simulated world over OpenAI's chat protocol, and keeps its own bill.
type modelServer struct {
	world *sim.World

	mu      sync.Mutex
	bill    budget.Amount
	lastKey string
	refusal string        // a key of refusals, given to each request once normal runs out
	normal  int           // requests to serve before the refusal or the gate applies
	gate    chan struct{} // while open, requests wait for it to close
	waiting int
}

var refusals = map[string]struct {
	status int
	body   string
}{
	"key": {http.StatusUnauthorized,
		`{"error":{"message":"Incorrect API key \u001b[2J\u001b]0;title\u0007","code":"invalid_api_key"}}`},
	"credit": {http.StatusTooManyRequests,
		`{"error":{"message":"You exceeded your quota","type":"insufficient_quota"}}`},
}

type chatRequest struct {
	Model    string
	Messages []struct {
		Role    string
		Content string
	}
	MaxTokens int `json:"max_tokens"`
	Format    *struct {
		Schema struct {
			Name   string
			Schema json.RawMessage
		} `json:"json_schema"`
	} `json:"response_format"`
}

func (c chatRequest) request() llm.Request {
	req := llm.Request{Role: llm.Target, MaxTokens: c.MaxTokens}
	if c.Format != nil {
		req.Role, req.Schema = llm.Judge, &llm.Schema{Name: c.Format.Schema.Name, Definition: c.Format.Schema.Schema}
	}
	for _, m := range c.Messages {
		if m.Role == "system" {
			req.System = m.Content
			continue
		}
		message := llm.Message{Role: llm.User, Text: m.Content}
		if m.Role == "assistant" {
			message.Role = llm.Assistant
		}
		req.Messages = append(req.Messages, message)
	}
	return req
}

func (s *modelServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var chat chatRequest
	if !strings.HasSuffix(r.URL.Path, "/chat/completions") || json.NewDecoder(r.Body).Decode(&chat) != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if refusal, refused := refusals[s.admit(r)]; refused {
		w.WriteHeader(refusal.status)
		_, _ = io.WriteString(w, refusal.body)
		return
	}
	model := s.world.Model(chat.Model)
	reply, _ := model.Provider.Complete(r.Context(), chat.request())
	s.locked(func() { s.bill = s.bill.Add(model.Price.Cost(reply.Usage)) })
	finish := "stop"
	if reply.Finish == llm.CutOff {
		finish = "length"
	}
	_ = json.NewEncoder(w).Encode(map[string]any{
		"choices": []any{map[string]any{
			"finish_reason": finish, "message": map[string]any{"content": reply.Message.Text},
		}},
		"usage": map[string]any{"prompt_tokens": reply.Usage.Input, "completion_tokens": reply.Usage.Output},
	})
}

// admit holds a request at the gate, and returns the refusal that it gets, if any.
func (s *modelServer) admit(r *http.Request) (refusal string) {
	var gate chan struct{}
	s.locked(func() {
		s.lastKey = cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), s.lastKey)
		if s.normal--; s.normal < 0 {
			refusal, gate = s.refusal, s.gate
		}
		if gate != nil {
			s.waiting++
		}
	})
	if gate != nil {
		<-gate
	}
	return refusal
}

// mend makes the server serve every request again, those at the gate too.
func (s *modelServer) mend() {
	s.locked(func() {
		if s.gate != nil {
			close(s.gate)
		}
		s.gate, s.refusal, s.waiting = nil, "", 0
	})
}

func (s *modelServer) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}
