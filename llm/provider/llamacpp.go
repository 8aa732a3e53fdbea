package provider

import (
	"fmt"
	"sync"

	"hone/llm"
)

// loadedModel is a model as a llama.cpp server names it in its replies.
type loadedModel struct{ address, name string }

// firstAskedFor maps each loadedModel to the id that first got a reply from it.
var firstAskedFor sync.Map

// checkLoaded refuses a second id for one loaded model. llama.cpp answers to any id, so a target
// and a judge that were given one server by mistake would be one model, and nothing would say so.
func (c *connection) checkLoaded(name string) error {
	if name == "" {
		return nil
	}
	first, _ := firstAskedFor.LoadOrStore(loadedModel{c.address.String(), name}, c.spec.Model)
	if llm.Same(&llm.Model{ID: first.(string)}, &llm.Model{ID: c.spec.Model}) {
		return nil
	}
	return &llm.Error{Class: llm.Misconfigured, Message: fmt.Sprintf(
		"the server at %s answers both %s and %s with %s: give each model its own server, or both the same `model`",
		c.address, first, c.spec.Model, name)}
}
