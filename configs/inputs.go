package configs

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"hone/dataset"
	"hone/evaluator"
	"hone/forecast"
	"hone/internal/fault"
	"hone/internal/input"
	"hone/run"
	"hone/search"
	"hone/strategies/prompts"
)

// loadTask returns the task to score. Call [Config.Close] when done with it.
func (c *Config) loadTask() (evaluator.Task, error) {
	if c.Task == forecast.Name {
		return c.forecastTask()
	}
	return evaluator.Rubric{}, nil
}

// loadExamples returns all of the task's examples. It downloads an official set on first use.
func (c *Config) loadExamples(ctx context.Context) ([]*dataset.Example, error) {
	if c.Simulation != nil {
		return c.Simulation.Examples(c.Task)
	}
	if c.Task == forecast.Name {
		return c.forecastExamples(ctx)
	}
	return dataset.Load(ctx, string(cmp.Or(c.Data, "main")), c.Progress)
}

// loadPrompts returns the prompts, which are the built-in ones unless others are named.
func (c *Config) loadPrompts() ([]prompts.Prompt, error) {
	if len(c.Prompts) == 0 {
		return prompts.BuiltinFor(c.Task), nil
	}
	var refs []string
	var winners []prompts.Prompt
	for _, source := range c.Prompts {
		if source.builtin() || !run.Exists(string(source)) {
			refs = append(refs, string(source))
			continue
		}
		found, err := search.Winners(string(source))
		if err != nil {
			return nil, err
		}
		winners = append(winners, found...)
	}
	if len(refs) == 0 {
		return winners, nil
	}
	loaded, err := prompts.Load(refs...)
	return append(loaded, winners...), err
}

// panel returns every judge under every instruction, each otherwise like the given one.
func (c *Config) panel(judge evaluator.Judge) ([]evaluator.Judge, error) {
	models, err := c.loadJudges()
	if err != nil {
		return nil, err
	}
	instructions, err := c.loadInstructions()
	if err != nil {
		return nil, err
	}
	if len(instructions) == 0 {
		instructions = []evaluator.Instruction{{}}
	}
	var judges []evaluator.Judge
	for _, model := range models {
		for _, instruction := range instructions {
			judge.Model, judge.Instruction = model, instruction
			judges = append(judges, judge)
		}
	}
	return judges, nil
}

// loadInstructions returns the judge's instructions that are named, which may be none.
func (c *Config) loadInstructions() ([]evaluator.Instruction, error) {
	var instructions []evaluator.Instruction
	for _, source := range c.Instructions {
		instruction, err := source.load()
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(instructions, func(other evaluator.Instruction) bool { return other.Name == instruction.Name }) {
			return nil, fault.WithHint(fault.Misusef("two instructions are called %s", instruction.Name), "leave one out, or rename its file")
		}
		instructions = append(instructions, instruction)
	}
	return instructions, nil
}

func (i InstructionSource) load() (evaluator.Instruction, error) {
	if instruction, found := i.lookUp(); found {
		return instruction, nil
	}
	path := string(i)
	text, err := input.ReadText(path)
	if text = strings.TrimSpace(text); err == nil && text == "" {
		err = fault.Misusef("%s is empty", path)
	}
	if err != nil {
		var names []string
		for _, instruction := range evaluator.Instructions() {
			names = append(names, instruction.Name)
		}
		return evaluator.Instruction{}, fault.WithHint(err, "an instruction is a UTF-8 text file, or one of: "+strings.Join(names, ", "))
	}
	return evaluator.Instruction{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), Text: text}, nil
}

// penalty returns the length penalty: the setting, or else the published one of the data set.
func (c *Config) penalty() float64 {
	if c.LengthPenalty != nil {
		return *c.LengthPenalty
	}
	return evaluator.LengthPenalty(strings.ToLower(string(c.Data)))
}
