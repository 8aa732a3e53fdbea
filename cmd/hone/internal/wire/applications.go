package wire

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/placeholder"
	"hone/internal/secret"
	"hone/internal/worker"
	"hone/llm"
	"hone/llm/provider"
	"hone/strategies/prompts"
)

// Action is something that settings make hone do with the user's own rights: run a program, or send the value of an
// environment variable.
type Action struct {
	Who, What string // as they are shown
	Identity  string // all that decides what is done
	From      string // the run folder that asks for it, or "" if the user's own settings do
}

// Actions returns those of the inputs that were loaded. None has been taken yet.
func (b *Builder) Actions() []Action { return b.actions }

func (b *Builder) addAction(action Action) {
	if !slices.Contains(b.actions, action) {
		b.actions = append(b.actions, action)
	}
}

// willRun says that the engine will run a command for who. If a run folder named the command, that is from.
func (b *Builder) willRun(who string, command worker.Command, from string) {
	what := "runs " + command.String()
	if command.Dir != "" {
		command.Dir, _ = filepath.Abs(command.Dir) // without a working directory, nothing runs
		what += " (in " + command.Dir + ")"
	}
	b.addAction(Action{who, what, fmt.Sprintf("run %q in %q", command.Args, command.Dir), from})
}

// addApplication notes what an entry of models will do, if it is an application.
func (b *Builder) addApplication(spec provider.Spec, model *llm.Model) error {
	b.closers = append(b.closers, model.Close)
	from := b.ModelSavedIn(spec)
	request := fmt.Sprintf("%q %q %q", spec.URL, spec.Headers, spec.Body)
	if names := secret.References(request); len(names) > 0 {
		slices.Sort(names)
		what := fmt.Sprintf("sends $%s to %s", strings.Join(slices.Compact(names), ", $"), spec.URL)
		b.addAction(Action{model.Name, what, "send " + request, from})
	}
	if len(spec.Command) == 0 {
		return nil
	}
	b.willRun(model.Name, worker.Command{Args: spec.Command, Dir: spec.Dir}, from)
	return spec.CheckKey() // a plan needs no key, but should show a program that is not there
}

// applyDefaults gives each example the default of every variable that it lacks or leaves blank.
func (b *Builder) applyDefaults(examples []*dataset.Example) {
	if len(b.Variables) == 0 {
		return
	}
	for _, example := range examples {
		values := map[string]string{}
		maps.Copy(values, example.Variables)
		for name, value := range b.Variables {
			if key, found := placeholder.Key(example.Variables, name); !found {
				values[name] = value
			} else if strings.TrimSpace(values[key]) == "" {
				values[key] = value
			}
		}
		example.Variables = values
	}
}

// notePlaceholders says what becomes of those in the prompts. If one cannot be filled, the engine says that.
func (b *Builder) notePlaceholders(all []prompts.Prompt, targets []*llm.Model, examples []*dataset.Example) {
	use := evaluator.VariableUse{Examples: examples, Targets: targets, Prompts: prompts.Texts(all)}
	switch notes := use.Notes(); {
	case len(notes) > 0 && beganInFormat1(b.Dir):
		b.note("This run began before placeholders were filled, so it goes on sending them as they stand.")
	case use.Prepare() == nil:
		b.notes = append(b.notes, notes...)
	}
}
