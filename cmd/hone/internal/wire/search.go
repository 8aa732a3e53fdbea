package wire

import (
	"context"
	"slices"
	"strings"

	"hone/audit"
	"hone/configs"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/search"
	"hone/strategies/prompts"
)

// Search returns the search that the settings describe.
func (b *Builder) Search(ctx context.Context) (search.Config, error) {
	config := search.Config{
		Algorithm: search.Algorithm(b.Algorithm), Seed: b.Seed, Grading: evaluator.Grading(b.Grading),
		Edit: search.Editing(b.Edit), SteerByMean: b.SteerByMean, AllowSelfJudge: b.AllowSelfJudge,
		HoldoutShare: b.HoldoutShare, MaxWords: b.MaxWords, SpendAll: b.SpendAll,
		SplitSeed: b.SplitSeed, Reuse: pathStrings(b.Reuse), Guards: b.GuardLimits(),
		JudgeVariables: b.JudgeVariables,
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
	if b.AuditRun != "" && len(config.Judges) > 0 {
		steering := evaluator.Judge{Model: config.Judges[0], Instruction: config.Instruction}
		if config.Objective.Exclude, err = audit.Exclusions(string(b.AuditRun), steering); err != nil {
			return config, err
		}
	}
	if config.Task, err = b.loadTask(); err != nil {
		return config, err
	}
	if config.Seeds, config.Baseline, err = b.seeds(config.Task); err != nil {
		return config, err
	}
	// The data comes last, since it may download.
	if config.Examples, err = b.loadExamples(ctx, config.Seeds...); err != nil {
		return config, err
	}
	if len(config.Judges) == 0 && evaluator.TraitsOf(config.Task).NeedsJudgeFor(config.Examples) {
		_, err = b.loadJudges() // which says that there is none
		return config, err
	}
	config.Test, err = b.testExamples(ctx, config.Seeds)
	b.notePlaceholders(config.Seeds, config.Targets, config.Examples)
	return config, err
}

// seeds returns the prompts to start from, and the name of the baseline if one is set.
// A baseline that is a file or a built-in prompt joins the others, and a file stands alone when there are none.
func (b *Builder) seeds(task evaluator.Task) (seeds []prompts.Prompt, baseline string, err error) {
	baseline = string(b.Baseline)
	sources, source := b.Prompts, configs.PromptSource(baseline)
	if baseline != "" && !b.Baseline.Builtin() {
		own, err := b.loadPrompts([]configs.PromptSource{source})
		if err != nil {
			return nil, "", err
		}
		if len(own) != 1 {
			return nil, "", fault.WithHint(fault.Misusef("the baseline %s holds %d prompts", source, len(own)),
				"give it to --prompts, and the name of one of them to --baseline")
		}
		if baseline = own[0].Name; !slices.Contains(sources, source) {
			sources = append(slices.Clip(sources), source)
		}
	}
	if seeds, err = b.loadPrompts(sources); err != nil || baseline == "" {
		return seeds, "", err
	}
	if len(seeds) == 0 {
		seeds = prompts.Seeds(task)
	}
	var names []string
	for _, seed := range seeds {
		if strings.EqualFold(seed.Name, baseline) {
			return seeds, seed.Name, nil
		}
		names = append(names, seed.Name)
	}
	if builtin, found := prompts.LookUp(baseline); found {
		return append(seeds, builtin), builtin.Name, nil
	}
	return nil, "", fault.WithHint(fault.Misusef("the baseline %q is neither a file nor a seed's name", baseline),
		configs.Suggest(baseline, names))
}

func (b *Builder) searchModels(config *search.Config) (err error) {
	if config.Targets, err = b.loadTargets(); err != nil {
		return err
	}
	if !b.mayLackJudge() {
		if config.Judges, err = b.loadJudges(); err != nil {
			return err
		}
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
		err = fault.WithHint(
			fault.Misusef("a search grades under one instruction, and %d are named", len(instructions)),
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
