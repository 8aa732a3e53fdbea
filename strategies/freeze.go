package strategies

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/shell"
	"hone/llm"
	"hone/run"
)

// freeze fixes what a run's results depend on.
// Prompts, targets and judges may come and go, but a name keeps the meaning that it first had.
func (g *grid) freeze(r *run.Run, dataHash string) error {
	if kind := r.Status().Kind; IsKind(kind) && kind != g.kind {
		return fault.WithHint(fault.Misusef("%s holds a run of %s, not of %s", r.Dir(), kind, g.kind),
			"name a new folder; to grade its answers there without buying them again: "+
				shell.Command("grade", r.Dir())+" --judge MODEL")
	}
	settings := map[string]any{"task": g.task.Name(), "task_settings": g.task, "data": dataHash, "seed": g.seed}
	if g.kind == KindCheck { // it takes one look, so it cannot grow
		settings["examples"], settings["entrants"], settings["guards"] = g.sample.Planned, g.entrants, g.guards
	}
	if err := r.Freeze(g.kind, settings); err != nil {
		return err
	}

	var changed []string
	unknown := map[string][]byte{}
	for _, m := range g.definitions() {
		key, sum := "compare/meaning/"+m.name, sha256.Sum256([]byte(m.text))
		switch first, found, err := r.Load(key); {
		case err != nil:
			return err
		case !found:
			unknown[key] = sum[:]
		case string(first) != string(sum[:]):
			changed = append(changed, m.name)
		}
	}
	if len(changed) > 0 {
		return fault.WithHint(
			fault.Misusef("the run in %s began with another version of %s", r.Dir(), strings.Join(changed, ", ")),
			"put it back with the variables that it reads, give the new version a name of its own, "+
				"or start a new run in another folder")
	}
	for key, sum := range unknown {
		if err := r.Save(key, sum); err != nil {
			return err
		}
	}
	return nil
}

type namedDefinition struct{ name, text string }

func (g *grid) definitions() []namedDefinition {
	var definitions []namedDefinition
	add := func(what, name, text string) {
		definitions = append(definitions, namedDefinition{what + " " + strconv.Quote(name), text})
	}
	// The values that a prompt, a target or a judge reads are part of what it is.
	values := func(use evaluator.VariableUse) string {
		if use.Examples = g.data; g.format1 {
			return ""
		}
		return use.Hash()
	}
	if len(g.questions) > 0 {
		for _, prompt := range g.prompts {
			add("the prompt", prompt.Name, prompt.Text+values(evaluator.VariableUse{Prompts: []string{prompt.Text}}))
		}
		for _, target := range g.targets {
			add("the target", target.Name,
				definition(evaluator.Judge{Model: target})+values(evaluator.VariableUse{Targets: []*llm.Model{target}}))
		}
	}
	if g.stored != nil {
		for e, entrant := range g.stored.entrants {
			add(fmt.Sprintf("the answers by %q under the prompt", entrant.servedName()), entrant.Prompt,
				fmt.Sprint(g.stored.about[e].checksum))
		}
	}
	for _, judge := range g.judges {
		if judge.callable {
			add("the judge", judge.name, definition(judge.Judge)+values(evaluator.VariableUse{Shown: judge.Variables}))
		}
	}
	return definitions
}
