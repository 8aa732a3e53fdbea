package batchapi_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"hone/budget"
)

var price = budget.Price{Input: 2, Output: 8}

type object = map[string]any

// mock is a provider with the batch APIs of all three protocols, which keeps its own bill. It lists one batch to a
// page. A batch ends when it is polled for the second time.
type mock struct {
	*httptest.Server
	// fate says what becomes of a line of the first batch: "expired", "errored", or "" for a success.
	fate func(line int) string
	// refuse, if set, is the error code with which the first batch is turned down.
	refuse string
	// endless has batches run until they are cancelled.
	endless bool

	mu      sync.Mutex
	at      func(step string, done bool) (dead bool) // called before and after each request
	files   map[string]file
	batches []*stored
	bought  map[string]int // by request
	alone   int
	bill    budget.Amount
}

type file struct {
	name    string
	content []byte
}

type stored struct {
	id, label     string // the label is the input file or the display name
	created       time.Time
	lines         []line
	polls         int
	ended, failed bool
	cancelled     bool
	deleted       bool
	foreign       bool
}

type line struct {
	id      string
	request json.RawMessage
	fate    string
	reply   object
}

func newMock(t *testing.T) *mock {
	m, mux := &mock{files: map[string]file{}, bought: map[string]int{}}, http.NewServeMux()
	for pattern, route := range map[string]struct {
		step   string
		handle func(*http.Request) any
	}{
		"POST /v1/chat/completions":             {"call", m.call},
		"POST /v1/files":                        {"upload", m.upload},
		"GET /v1/files":                         {"list", m.listFiles},
		"GET /v1/files/{id}/content":            {"results", m.download},
		"DELETE /v1/files/{id}":                 {"delete", m.deleteFile},
		"POST /v1/batches":                      {"create", m.createOpenAI},
		"GET /v1/batches":                       {"list", m.list("after", "data", asOpenAI)},
		"GET /v1/batches/{id}":                  {"poll", m.poll(asOpenAI)},
		"POST /v1/batches/{id}/cancel":          {"cancel", m.cancel},
		"POST /v1/messages":                     {"call", m.call},
		"POST /v1/messages/batches":             {"create", m.createAnthropic},
		"GET /v1/messages/batches":              {"list", m.list("after_id", "data", asAnthropic)},
		"GET /v1/messages/batches/{id}":         {"poll", m.poll(asAnthropic)},
		"GET /v1/messages/batches/{id}/results": {"results", m.anthropicResults},
		"POST /v1/messages/batches/{id}/cancel": {"cancel", m.cancel},
		"DELETE /v1/messages/batches/{id}":      {"delete", m.deleteBatch},
		"POST /v1beta/models/{id}":              {"call", m.gemini},
		"GET /v1beta/batches":                   {"list", m.list("pageToken", "operations", asGemini)},
		"GET /v1beta/batches/{id}":              {"poll", m.poll(asGemini)},
		"POST /v1beta/batches/{id}":             {"cancel", m.cancel},
		"DELETE /v1beta/batches/{id}":           {"delete", m.deleteBatch},
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			m.serve(w, r, route.step, route.handle)
		})
	}
	m.Server = httptest.NewServer(mux)
	t.Cleanup(m.Close)
	return m
}

// serve writes what handle returns: a status for an error, bytes as they are, and anything else as JSON.
func (m *mock) serve(w http.ResponseWriter, r *http.Request, step string, handle func(*http.Request) any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if strings.HasSuffix(r.URL.Path, ":batchGenerateContent") {
		step = "create"
	} else if b := m.find(r); b != nil && b.ended && step == "poll" {
		step = "results" // which Gemini gives with the batch
	}
	if m.at != nil && m.at(step, false) {
		panic(http.ErrAbortHandler)
	}
	response := handle(r)
	if m.at != nil && m.at(step, true) {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	switch response := response.(type) {
	case int:
		http.Error(w, `{"error": {"message": "No."}}`, response)
	case []byte:
		_, _ = w.Write(response)
	default:
		_ = json.NewEncoder(w).Encode(response)
	}
}

// answer bills a request, and returns a reply that every protocol can read.
func (m *mock) answer(request []byte, rate float64) object {
	fields := decode[object](request)
	delete(fields, "service_tier")
	canonical, _ := json.Marshal(fields)
	text := fmt.Sprintf("Answer %x.", sha256.Sum256(canonical))
	if bytes.Contains(request, []byte("criteria_met")) {
		text = fmt.Sprintf(`{"explanation": "So.", "criteria_met": %t}`, len(request)%2 == 0)
	}
	in, out := int64(len(canonical)/5), int64(len(text)/4)
	m.bought[string(canonical)]++
	m.bill = m.bill.Add(price.Scale(rate).Cost(budget.Usage{Input: in, Output: out}))
	return object{
		"choices": []object{{"finish_reason": "stop", "message": object{"content": text}}},
		"content": []object{{"type": "text", "text": text}}, "stop_reason": "end_turn",
		"candidates": []object{{"finishReason": "STOP", "content": object{"parts": []object{{"text": text}}}}},
		"usage": object{
			"prompt_tokens": in, "completion_tokens": out, "input_tokens": in, "output_tokens": out,
		},
		"usageMetadata": object{"promptTokenCount": in, "candidatesTokenCount": out},
	}
}

func decode[T any](data []byte) (value T) {
	if err := json.Unmarshal(data, &value); err != nil {
		panic(err)
	}
	return value
}

func bodyOf(r *http.Request) []byte {
	body, _ := io.ReadAll(r.Body)
	return body
}

func (m *mock) call(r *http.Request) any {
	m.alone++
	return m.answer(bodyOf(r), 1)
}

func (m *mock) find(r *http.Request) *stored {
	id := strings.TrimSuffix(r.PathValue("id"), ":cancel")
	if i := slices.IndexFunc(m.batches, func(b *stored) bool { return b.id == id && !b.deleted }); i >= 0 {
		return m.batches[i]
	}
	return nil
}

func (m *mock) add(label string, lines []line, view func(*stored) object) any {
	b := &stored{id: fmt.Sprint("b", len(m.batches)), label: label, created: time.Now(), lines: lines}
	for i := range lines {
		if bytes.Contains(lines[i].request, []byte("service_tier")) {
			return http.StatusBadRequest
		}
		if m.fate != nil {
			lines[i].fate = m.fate(i)
		}
	}
	if m.refuse != "" && !strings.HasPrefix(label, "file") { // OpenAI takes the batch, and fails it later
		m.refuse = ""
		return http.StatusTooManyRequests
	}
	b.failed, m.fate, m.refuse, m.batches = m.refuse != "", nil, "", append(m.batches, b)
	return view(b)
}

// advance brings a batch one poll nearer to its end. A cancelled one has done every other line.
func (m *mock) advance(b *stored) {
	if b.polls++; b.ended || b.failed || b.polls < 2 || m.endless && !b.cancelled {
		return
	}
	b.ended = true
	var results [2][]byte
	for i := range slices.Backward(b.lines) {
		l := &b.lines[i]
		if b.cancelled && i%2 == 1 {
			l.fate = "canceled"
		}
		result, file := object{"custom_id": l.id, "error": object{"code": "batch_" + l.fate}}, 1
		switch l.fate {
		case "":
			l.reply, file = m.answer(l.request, 0.5), 0
			result = object{"custom_id": l.id, "response": object{"status_code": 200, "body": l.reply}}
		case "errored":
			result = object{"custom_id": l.id, "response": object{"status_code": 500, "body": object{}}}
		}
		results[file] = appendLine(results[file], result)
	}
	if strings.HasPrefix(b.label, "file") {
		m.files[b.id+"-out"], m.files[b.id+"-err"] = file{content: results[0]}, file{content: results[1]}
	}
}

func appendLine(to []byte, value object) []byte {
	encoded, _ := json.Marshal(value)
	return append(append(to, encoded...), '\n')
}

func (b *stored) succeeded() (n int) {
	for _, l := range b.lines {
		if l.reply != nil {
			n++
		}
	}
	return n
}

func (m *mock) poll(view func(*stored) object) func(*http.Request) any {
	return func(r *http.Request) any {
		b := m.find(r)
		if b == nil {
			return http.StatusNotFound
		}
		m.advance(b)
		return view(b)
	}
}

func (m *mock) list(cursor, field string, view func(*stored) object) func(*http.Request) any {
	return func(r *http.Request) any {
		rest := slices.DeleteFunc(slices.Clone(m.batches), func(b *stored) bool { return b.deleted })
		slices.Reverse(rest)
		rest = rest[1+slices.IndexFunc(rest, func(b *stored) bool { return b.id == r.FormValue(cursor) }):]
		page := object{field: []object{}, "has_more": len(rest) > 1}
		if len(rest) > 0 {
			m.advance(rest[0])
			page[field] = []object{view(rest[0])}
		}
		if len(rest) > 1 {
			page["nextPageToken"] = rest[0].id
		}
		return page
	}
}

func (m *mock) cancel(r *http.Request) any {
	m.find(r).cancelled = true
	return object{}
}

func (m *mock) deleteBatch(r *http.Request) any {
	b := m.find(r)
	if b == nil {
		return http.StatusNotFound
	}
	b.deleted = true
	return object{}
}

// kept returns what the provider still holds of the run's conversations, and whether it has lost another's.
func (m *mock) kept() (names []string) {
	for _, b := range m.batches {
		if !strings.HasPrefix(b.label, "file") && (b.deleted == b.foreign || b.foreign && b.cancelled) {
			names = append(names, b.id)
		}
	}
	return slices.AppendSeq(names, maps.Keys(m.files))
}

// OpenAI.

func (m *mock) upload(r *http.Request) any {
	part, header, err := r.FormFile("file")
	if err != nil || r.FormValue("purpose") != "batch" {
		return http.StatusBadRequest
	}
	content, _ := io.ReadAll(part)
	id := fmt.Sprintf("file-%x", sha256.Sum256(content))
	m.files[id] = file{header.Filename, content}
	return object{"id": id}
}

func (m *mock) listFiles(*http.Request) any {
	var files []object
	for id, f := range m.files {
		files = append(files, object{"id": id, "filename": f.name})
	}
	return object{"data": files}
}

func (m *mock) download(r *http.Request) any {
	if f, found := m.files[r.PathValue("id")]; found {
		return f.content
	}
	return http.StatusNotFound
}

func (m *mock) deleteFile(r *http.Request) any {
	response := m.download(r)
	delete(m.files, r.PathValue("id"))
	return response
}

func (m *mock) createOpenAI(r *http.Request) any {
	request := decode[struct {
		File     string `json:"input_file_id"`
		Window   string `json:"completion_window"`
		Endpoint string
	}](bodyOf(r))
	var lines []line
	for text := range bytes.Lines(m.files[request.File].content) {
		l := decode[struct {
			ID          string `json:"custom_id"`
			Method, URL string
			Body        json.RawMessage
		}](text)
		if l.Method != http.MethodPost || l.URL != request.Endpoint || request.Window != "24h" {
			return http.StatusBadRequest
		}
		lines = append(lines, line{id: l.ID, request: l.Body})
	}
	return m.add(request.File, lines, asOpenAI)
}

func asOpenAI(b *stored) object {
	view := object{
		"id": b.id, "status": "in_progress", "input_file_id": b.label, "created_at": b.created.Unix(),
		"request_counts": object{"completed": b.succeeded()},
	}
	if b.failed {
		view["status"], view["errors"] = "failed", object{"data": []object{{"code": "token_limit_exceeded"}}}
	} else if b.ended {
		view["status"], view["output_file_id"], view["error_file_id"] = "completed", b.id+"-out", b.id+"-err"
	}
	return view
}

// Anthropic.

func (m *mock) createAnthropic(r *http.Request) any {
	var lines []line
	for _, l := range decode[struct {
		Requests []struct {
			ID     string `json:"custom_id"`
			Params json.RawMessage
		}
	}](bodyOf(r)).Requests {
		if len(l.ID) > 64 || r.Header.Get("Anthropic-Version") == "" {
			return http.StatusBadRequest
		}
		lines = append(lines, line{id: l.ID, request: l.Params})
	}
	return m.add("", lines, asAnthropic)
}

func asAnthropic(b *stored) object {
	view := object{
		"id": b.id, "processing_status": "in_progress", "created_at": b.created,
		"request_counts": object{"processing": len(b.lines)},
	}
	if b.ended {
		view["processing_status"] = "ended"
		view["request_counts"] = object{"succeeded": b.succeeded(), "expired": len(b.lines) - b.succeeded()}
	}
	return view
}

func (m *mock) anthropicResults(r *http.Request) any {
	var results []byte
	for _, l := range slices.Backward(m.find(r).lines) {
		result := object{"type": cmp.Or(l.fate, "succeeded"), "message": l.reply}
		results = appendLine(results, object{"custom_id": l.id, "result": result})
	}
	return results
}

// Gemini.

func (m *mock) gemini(r *http.Request) any {
	if strings.HasSuffix(r.URL.Path, ":generateContent") {
		return m.call(r)
	}
	type request struct {
		Metadata struct{ Key string }
		Request  json.RawMessage
	}
	b := decode[struct {
		Batch struct {
			DisplayName string
			InputConfig struct{ Requests struct{ Requests []request } }
		}
	}](bodyOf(r)).Batch
	var lines []line
	for _, l := range b.InputConfig.Requests.Requests {
		lines = append(lines, line{id: l.Metadata.Key, request: l.Request})
	}
	return m.add(b.DisplayName, lines, asGemini)
}

func asGemini(b *stored) object {
	metadata := object{"displayName": b.label, "state": "BATCH_STATE_RUNNING"}
	if b.ended {
		var responses []object
		for _, l := range b.lines {
			response := object{"metadata": object{"key": l.id}, "response": l.reply}
			if l.reply == nil {
				response = object{"metadata": object{"key": l.id}, "error": object{"code": 13}}
			}
			responses = append(responses, response)
		}
		metadata["state"] = "BATCH_STATE_SUCCEEDED"
		metadata["batchStats"] = object{"successfulRequestCount": strconv.Itoa(b.succeeded())}
		metadata["output"] = object{"inlinedResponses": object{"inlinedResponses": responses}}
	}
	return object{"name": "batches/" + b.id, "metadata": metadata}
}
