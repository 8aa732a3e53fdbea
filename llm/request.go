package llm

import (
	"encoding/json"

	"hone/budget"
)

// Role is the part that a model plays in a call. Spending is reported by role.
type Role string

// The roles of a run.
const (
	Target Role = "target"
	Judge  Role = "judge"
	Writer Role = "writer"
)

// Request is one call to a model.
type Request struct {
	Role     Role
	System   string
	Messages []Message
	Tools    []Tool
	// Variables are an example's own values, for an [Application].
	Variables map[string]string
	// Schema asks for structured output. Not every server has it, so the text must ask for the same form.
	Schema *Schema
	// Questions are yes-or-no questions about the messages, for a model that [Model.Decides]. The reply's text is
	// a JSON list of the probability of a yes to each, with null where the model refuses.
	Questions []string

	// MaxTokens caps the visible reply and Temperature sets the sampling, unless the Model has its own.
	// A MaxTokens of zero means 1,024.
	MaxTokens   int
	Temperature *float64

	// Repeat tells apart requests that are otherwise the same, so that each gets its own reply.
	Repeat int
	// Accept, when set, says whether a reply is usable. One that is not is paid for,
	// asked for again a few times, and never journaled as the result. It also sees a replayed reply.
	Accept func(Reply) error
}

// Schema is a named JSON Schema for an object: all properties required, no others allowed, no $ref.
type Schema struct {
	Name       string
	Definition json.RawMessage
}

// Finish is why a model stopped writing.
type Finish string

// The ways in which a reply ends.
const (
	Complete Finish = "complete" // also when it ends in tool calls
	CutOff   Finish = "cut_off"
	Refused  Finish = "refused"
)

// Reply is a model's answer to a Request. Its text holds no reasoning.
// What a server does not state is empty, as it is in replies that older runs journaled.
type Reply struct {
	Message Message `json:"message"`
	Finish  Finish  `json:"finish"`
	// Refusal is the server's category for a Refused reply, such as "content_filter" or "reasoning_extraction".
	Refusal string `json:"refusal,omitempty"`
	// Served is the model that the server says answered. It may be a snapshot of the one asked for, or another.
	Served string `json:"served,omitempty"`
	// Thought says that the model reasoned first. A Provider need not set it where Usage counts the reasoning.
	Thought bool `json:"thought,omitempty"`

	Usage budget.Usage `json:"usage"`
	// Tier is the service tier that the server billed, in lower case, such as "default", "flex" or "priority".
	Tier string `json:"tier,omitempty"`
	// Region is where the call was processed, if it was held to one region, such as "us" or "eu".
	Region string `json:"region,omitempty"`
	// Cost is set by the Client. A Provider sets USD only where its server states the charge.
	Cost budget.Amount `json:"cost"`
	// Origin names the run that bought the reply, if that is another. Cost is then what that run paid.
	Origin string `json:"origin,omitempty"`
}
