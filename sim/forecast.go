package sim

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"hone/forecast"
	"hone/llm"
)

const (
	extrasTrait = "extras"
	refusalRate = 0.015
	// misratingRate is how often a judge's rating of an agreement is off by one.
	misratingRate = 0.1
)

// isForecasting reports whether a request comes from the forecast task, or from a writer of its prompts.
func isForecasting(req llm.Request) bool {
	return formOf(req) == "forecast" || formOf(req) == "ratings" || len(req.Tools) > 0 ||
		req.Role == llm.Writer && strings.Contains(req.System, "patient's record")
}

// forecasting returns the model in a world whose behaviours are a forecaster's, under the same laws.
func (m model) forecasting() model {
	world := *m.World
	world.catalogue = forecastCatalogue()
	return model{&world, m.name}
}

// forecastTurn reads the notes and, as far as the prompt inclines it to, more of the record, and then answers.
func (m model) forecastTurn(req llm.Request) llm.Message {
	leanings, luck := m.leanings(m.name, req.System), m.sampling(req)
	var seen strings.Builder
	for _, message := range req.Messages {
		seen.WriteString(message.Text)
	}
	if len(req.Tools) == 0 {
		return llm.Message{Text: m.forecast(seen.String(), 0, leanings, luck)}
	}
	lookUps := len(quotedBlocks(req, "record"))
	var kinds []forecast.Type
	switch {
	case len(req.Messages) == 1:
		kinds = []forecast.Type{forecast.Note}
	case len(req.Messages) == 3 && luck.of("reading").normal() < leanings["reading"]:
		kinds = []forecast.Type{forecast.Diagnosis, forecast.Imaging, forecast.Lab}[:1+luck.stream().IntN(3)]
	default:
		return llm.Message{Text: m.forecast(seen.String(), 0.15*float64(lookUps-2), leanings, luck)}
	}
	var calls []llm.ToolCall
	for _, kind := range kinds {
		calls = append(calls, llm.ToolCall{
			ID: "call_" + string(kind), Name: "list_events", Arguments: fmt.Sprintf(`{"type":%q}`, kind),
		})
	}
	return llm.Message{ToolCalls: calls}
}

// forecast predicts the usual steps of the course that it recognises. informed, in probits, is what its reading adds.
func (m model) forecast(seen string, informed float64, leanings map[string]float64, luck chance) string {
	if luck.of("refusal").uniform() < refusalRate {
		return "I'm sorry, but I cannot predict an individual patient's care."
	}
	patient, _, _ := strings.Cut(seen, "\n")
	fixed := m.chance("patient", patient)
	shows := func(leaning float64, keys ...string) bool {
		return leaning > 0.85*fixed.of(keys...).normal()+0.5*luck.of(keys...).normal()
	}
	type predicted struct {
		Category    forecast.Type `json:"category"`
		Description string        `json:"description"`
		Day         int           `json:"day"`
	}
	actions := []predicted{}
	predict := func(s step, description string) {
		miss := 8 * math.Exp(-leanings["timing"]) * luck.of("day", s.description).normal()
		day := min(max(s.day+int(miss), 1), forecast.DefaultWindowDays)
		actions = append(actions, predicted{s.kind, description, day})
	}
	c := recogniseCourse(seen)
	for _, s := range c.Steps {
		recall, hasBehaviour := leanings[string(s.kind)]
		if !hasBehaviour {
			recall = 1 // no forecaster overlooks the treatment
		}
		switch {
		case s.day <= 0 || !shows(recall+leanings[factsTrait]+informed, s.description):
		case shows(leanings["specific"], "specific", s.description):
			predict(s, s.description)
		default:
			predict(s, s.detail)
		}
	}
	for _, s := range c.Decoys {
		if shows(leanings[extrasTrait]-0.2, s.description) {
			predict(s, s.description)
		}
	}
	return wrapped(luck, `{"explanation":"A simulated forecast, not medical advice.","actions":`+toJSON(actions)+"}")
}

// rateActions knows an action by its own name and by its vaguer one.
func (m model) rateActions(req llm.Request) string {
	type rating struct {
		Actual    int `json:"actual"`
		Agreement int `json:"agreement"`
	}
	luck, actual, predictions := m.sampling(req), quotedList(req, "actual"), quotedList(req, "predicted")
	ratings := make([][]rating, len(predictions))
	for j, prediction := range predictions {
		ratings[j] = []rating{}
		for i, action := range actual {
			agreement := agreementOf(action, prediction)
			if agreement > 0 && luck.of(action, prediction).uniform() < misratingRate {
				agreement--
			}
			if agreement > 0 {
				ratings[j] = append(ratings[j], rating{i + 1, agreement})
			}
		}
	}
	return wrapped(luck, numberedJSON(ratings))
}

func agreementOf(action, prediction string) int {
	if strings.EqualFold(action, prediction) {
		return 4
	}
	for _, c := range courses() {
		matches := func(s step) bool { return s.day > 0 && s.description == action && s.detail == prediction }
		if slices.ContainsFunc(c.Steps, matches) {
			return 2
		}
	}
	return 0
}
