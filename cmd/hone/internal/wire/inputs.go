package wire

import (
	"path/filepath"
	"slices"
	"strings"

	"hone/configs"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/input"
	"hone/run"
	"hone/search"
	"hone/strategies/prompts"
)

// loadPrompts returns the prompts that are named. Given none, an engine takes the task's built-in ones.
func (b *Builder) loadPrompts(sources []configs.PromptSource) ([]prompts.Prompt, error) {
	var refs []string
	var winners []prompts.Prompt
	for _, source := range sources {
		if source.Builtin() || !run.Exists(string(source)) {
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
func (b *Builder) panel(judge evaluator.Judge) ([]evaluator.Judge, error) {
	models, err := b.loadJudges()
	if err != nil {
		return nil, err
	}
	instructions, err := b.loadInstructions()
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
func (b *Builder) loadInstructions() ([]evaluator.Instruction, error) {
	var instructions []evaluator.Instruction
	for _, source := range b.Instructions {
		instruction, err := loadInstruction(source)
		if err != nil {
			return nil, err
		}
		sameName := func(other evaluator.Instruction) bool { return other.Name == instruction.Name }
		if slices.ContainsFunc(instructions, sameName) {
			return nil, fault.WithHint(fault.Misusef("two instructions are called %s", instruction.Name),
				"leave one out, or rename its file")
		}
		instructions = append(instructions, instruction)
	}
	return instructions, nil
}

func loadInstruction(source configs.InstructionSource) (evaluator.Instruction, error) {
	if instruction, found := source.LookUp(); found {
		return instruction, nil
	}
	path := string(source)
	text, err := input.ReadText(path)
	if text = strings.TrimSpace(text); err == nil && text == "" {
		err = fault.Misusef("%s is empty", path)
	}
	if err != nil {
		var names []string
		for _, instruction := range evaluator.Instructions() {
			names = append(names, instruction.Name)
		}
		return evaluator.Instruction{}, fault.WithHint(err,
			"an instruction is a UTF-8 text file, or one of: "+strings.Join(names, ", "))
	}
	return evaluator.Instruction{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), Text: text}, nil
}

// penalty returns the length penalty: the setting, or else the published one of the data set.
func (b *Builder) penalty() float64 {
	if b.LengthPenalty != nil {
		return *b.LengthPenalty
	}
	return evaluator.LengthPenalty(strings.ToLower(string(b.Data)))
}

func pathStrings(paths []configs.Path) []string {
	var all []string
	for _, path := range paths {
		all = append(all, string(path))
	}
	return all
}
