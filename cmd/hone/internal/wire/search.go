package wire

import (
	"context"
	"strings"

	"hone/audit"
	"hone/configs"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/search"
)

// Search returns the search that the settings describe.
func (b *Builder) Search(ctx context.Context) (search.Config, error) {
	config := search.Config{
		Algorithm: search.Algorithm(b.Algorithm), Seed: b.Seed, Grading: evaluator.Grading(b.Grading),
		SteerByMean: b.SteerByMean, AllowSelfJudge: b.AllowSelfJudge,
		HoldoutShare: b.HoldoutShare, MaxWords: b.MaxWords, SpendAll: b.SpendAll,
	}
	if b.Holdout != nil {
		config.Holdout, config.SkipConfirmation = *b.Holdout, *b.Holdout == 0
	}
	err := b.searchModels(&config)
	if err != nil {
		return config, err
	}
	if config.Instruction, err = b.oneInstruction(); err != nil {
		return config, err
	}
	if config.Objective, err = b.objective(); err != nil {
		return config, err
	}
	if b.AuditRun != "" {
		steering := evaluator.Judge{Model: config.Judges[0], Instruction: config.Instruction}
		if config.Objective.Exclude, err = audit.Exclusions(string(b.AuditRun), steering); err != nil {
			return config, err
		}
	}
	if config.Seeds, err = b.loadPrompts(); err != nil {
		return config, err
	}
	if config.Task, err = b.loadTask(); err != nil {
		return config, err
	}
	config.Examples, err = b.loadExamples(ctx) // last, since it may download
	return config, err
}

func (b *Builder) searchModels(config *search.Config) (err error) {
	if config.Targets, err = b.loadTargets(); err != nil {
		return err
	}
	if config.Judges, err = b.loadJudges(); err != nil {
		return err
	}
	if b.Writer != "" {
		if config.Writer, err = b.model(b.Writer); err != nil {
			return err
		}
	}
	return evaluator.CheckJudges(config.Targets, config.Judges, b.AllowSelfJudge)
}

func (b *Builder) oneInstruction() (evaluator.Instruction, error) {
	instructions, err := b.loadInstructions()
	if len(instructions) == 0 {
		return evaluator.Instruction{}, err
	}
	if len(instructions) > 1 {
		err = fault.WithHint(fault.Misusef("a search grades under one instruction, and %d are named", len(instructions)),
			"choose one with --instruction; hone compare takes several")
	}
	return instructions[0], err
}

func (b *Builder) objective() (evaluator.Objective, error) {
	var objective evaluator.Objective
	kind, name, isTag := strings.Cut(b.Objective, ":")
	kind, name = strings.ReplaceAll(strings.ToLower(kind), "_", "-"), strings.TrimSpace(name)
	switch {
	case b.Objective == "" || !isTag && kind == "score":
	case !isTag && kind == "length-adjusted":
		objective.LengthPenalty = b.penalty()
	case name != "" && (kind == "axis" || kind == "theme"):
		objective.Tag = kind + ":" + name
	default:
		return objective, fault.WithHint(fault.Misusef("there is no objective %q", b.Objective),
			configs.Suggest(b.Objective, []string{"score", "length-adjusted", "axis:NAME", "theme:NAME"}))
	}
	return objective, nil
}
