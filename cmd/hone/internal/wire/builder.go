// Package wire builds what each engine takes from the settings: models, prompts, the task and its examples.
package wire

import (
	"slices"
	"time"

	"hone/configs"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
	"hone/sim"
)

// Builder loads what the settings name. Close it when the engine is done.
type Builder struct {
	*configs.Config
	// Dir is the folder of the run, if it has one yet.
	Dir string
	// Progress, when set, is told how far a download has come.
	Progress func(done, total int64)
	// Report, when set, is told how a user's program failed. It is called from many goroutines.
	Report func(text string)

	world   *sim.World // when set, it takes the place of the providers and the data
	made    []madeModel
	notes   []string
	actions []Action
	closers []func()

	rubric   dataset.SharedRubric // once it is read
	commands evaluator.Commands
}

// New returns a Builder. A simulated one needs no key and no network.
func New(settings *configs.Config, simulated bool) *Builder {
	b := &Builder{Config: settings}
	if simulated {
		b.world = sim.New(1)
	}
	return b
}

// note keeps something that the user should know about the inputs before money is spent on them.
func (b *Builder) note(text string) { b.notes = append(b.notes, text) }

// Notes returns what was noted while the inputs were loaded, and what is known of the models' prices and shutdowns.
func (b *Builder) Notes() []string {
	var models []*llm.Model
	for _, made := range b.made {
		models = append(models, made.model)
	}
	return slices.Concat(b.notes, llm.PriceNotes(time.Now(), models...))
}

// Close releases what was started, such as a task's tool servers.
func (b *Builder) Close() {
	for _, release := range b.closers {
		release()
	}
	b.closers = nil
}
