// Package sim is a small offline world of simulated models, for the demo, the tests and the benchmarks.
// Nothing measured in it is evidence about a real model, and nothing that it says is medical advice.
//
// A target's answer is a set of traits, each a sentence: facts, a myth, and the marks of some thirty
// behaviours that a prompt can ask for in its own words. A rubric's criteria look for traits, a judge
// finds them with some error, and a writer proposes instructions as messily as a real one does.
// Because the chance of each trait is known, so is the true score of any prompt: see [World.Truth].
//
// The laws are those that make a real search hard. Facts are out of a prompt's reach, some behaviours
// are useless or harmful, some clash, some need another, and wording, position and layout matter.
// Many requests share a target's attention, and models differ by name.
// Noise is set near what public graded runs of HealthBench show.
//
// A world keeps no state. A reply depends only on the seed, the model's name and the request,
// so a run that is resumed in a new process sees the same models.
package sim

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"hone/budget"
	"hone/llm"
)

// World is a family of simulated models and the examples that they answer. It is safe for concurrent use.
type World struct {
	*catalogue
	seed           uint64
	flat, reckless bool

	partialJudge, favourite string
	// worth is what each trait adds to the mean score of the world's examples when it shows.
	worth func() map[string]float64
}

// New returns the world with this seed.
func New(seed uint64) *World {
	w := &World{catalogue: theCatalogue(), seed: seed}
	w.worth = sync.OnceValue(w.measureWorth)
	return w
}

// Flat returns a world like w in which every prompt is equally good, so that any gain found is false.
func (w *World) Flat() *World {
	flat := *w
	flat.flat = true
	return &flat
}

// Favouring returns a world like w in which one judge knows one target by its style, and is lenient with it.
func (w *World) Favouring(judge, target string) *World {
	partial := *w
	partial.partialJudge, partial.favourite = judge, target
	return &partial
}

// Model returns the model with this name, which can play any role. It is priced like a small
// hosted model or, when its name holds "judge", like a mid-sized one.
func (w *World) Model(name string) *llm.Model {
	price := budget.Price{Input: 0.4, Output: 1.6}
	if strings.Contains(name, "judge") {
		price = budget.Price{Input: 1, Output: 5}
	}
	return &llm.Model{
		Name: name, ID: name, Price: &price, Provider: model{w, name}, Endpoint: "simulated",
		Options: fmt.Appendf(nil, `{"provider":"simulated","world":"%d"}`, w.seed),
	}
}

// model is the [llm.Provider] of a simulated model.
type model struct {
	*World
	name string
}

// Simulated marks every result that the model has a part in.
func (model) Simulated() bool { return true }

const (
	bytesPerToken = 4
	messageTokens = 4 // that frame each message
)

// Complete implements [llm.Provider].
func (m model) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	reply := llm.Reply{Message: m.respond(req), Finish: llm.Complete}
	reply.Message.Role = llm.Assistant
	if limit := req.MaxTokens * bytesPerToken; limit > 0 && len(reply.Message.Text) > limit {
		reply.Message.Text, reply.Finish = strings.ToValidUTF8(reply.Message.Text[:limit], ""), llm.CutOff
	}
	reply.Usage = budget.Usage{Input: tokens(len(req.System)), Output: tokens(messageBytes(reply.Message))}
	for _, message := range req.Messages {
		reply.Usage.Input += messageTokens + tokens(messageBytes(message))
	}
	for _, tool := range req.Tools {
		reply.Usage.Input += tokens(len(tool.Name) + len(tool.Description) + len(tool.Parameters))
	}
	return reply, nil
}

func (m model) respond(req llm.Request) llm.Message {
	if isForecasting(req) {
		if m = m.forecasting(); req.Role == llm.Target {
			return m.forecastTurn(req)
		}
	}
	text := "OK" // to a probe
	switch form := formOf(req); {
	case form == "ratings":
		text = m.rateActions(req)
	case form == "verdict":
		text = m.gradeCriterion(req)
	case form == "verdicts":
		text = m.gradeRubric(req)
	case form == "instructions":
		text = m.writeInstructions(req)
	case form == "links":
		text = m.writeLinks(req)
	case form == "repeats":
		text = m.writeRepeats(req)
	case form == "opposites":
		text = m.writeOpposites(req)
	case form == "same", form == "kept", form == "added":
		text = m.writeMatches(req)
	case form == "places":
		text = m.writePlaces(req)
	case form == "composition":
		text = m.writeComposition(req)
	case form == "example":
		text = m.writeExample(req)
	case form == "prompt":
		text = m.writePrompt(req)
	case req.Role == llm.Target && (req.MaxTokens == 0 || req.MaxTokens > probeTokens):
		text = m.answer(req)
	}
	return llm.Message{Text: text}
}

// probeTokens is the largest output cap that is taken for a probe's.
const probeTokens = 16

func formOf(req llm.Request) string {
	if req.Schema == nil {
		return ""
	}
	return req.Schema.Name
}

func tokens(bytes int) int64 { return int64((bytes + bytesPerToken - 1) / bytesPerToken) }

func messageBytes(m llm.Message) int {
	n := len(m.Text)
	for _, call := range m.ToolCalls {
		n += len(call.Name) + len(call.Arguments)
	}
	return n
}

// toJSON is for values that always have a JSON form.
func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
