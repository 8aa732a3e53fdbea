package configs

import (
	"context"
	"strings"

	"hone/audit"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/search"
)

// SearchSettings are the settings that only a search reads.
type SearchSettings struct {
	Writer       string  `yaml:"writer,omitempty" help:"the 'MODEL' that edits prompts (default: the first judge)"`
	Algorithm    string  `yaml:"algorithm,omitempty" oneof:"directives,capo" help:"the 'ALGORITHM': directives (default) or capo"`
	Objective    string  `yaml:"objective,omitempty" help:"the 'FIGURE' to raise: score (default), length-adjusted, axis:NAME or theme:NAME"`
	Holdout      *int    `yaml:"holdout,omitempty" help:"confirm on at most 'N' examples (default 500); 0 skips confirmation"`
	HoldoutShare float64 `yaml:"holdout_share,omitempty" check:"share" help:"the 'SHARE' of the budget set aside for confirmation (default 0.4)"`
	MaxWords     int     `yaml:"max_words,omitempty" check:"positive" help:"keep prompts within 'N' words (default 400, or more for long seeds)"`
	SteerByMean  bool    `yaml:"steer_by_mean,omitempty" help:"steer by the mean of all judges, not by the first"`
	SpendAll     bool    `yaml:"spend_all,omitempty" help:"keep searching when more is unlikely to pay"`
}

// Search returns the search that the settings describe.
func (c *Config) Search(ctx context.Context) (search.Config, error) {
	config := search.Config{
		Algorithm: search.Algorithm(c.Algorithm), Seed: c.Seed, Grading: evaluator.Grading(c.Grading),
		SteerByMean: c.SteerByMean, AllowSelfJudge: c.AllowSelfJudge,
		HoldoutShare: c.HoldoutShare, MaxWords: c.MaxWords, SpendAll: c.SpendAll,
	}
	if c.Holdout != nil {
		config.Holdout, config.SkipConfirmation = *c.Holdout, *c.Holdout == 0
	}
	err := c.searchModels(&config)
	if err != nil {
		return config, err
	}
	if config.Instruction, err = c.oneInstruction(); err != nil {
		return config, err
	}
	if config.Objective, err = c.objective(); err != nil {
		return config, err
	}
	if c.AuditRun != "" {
		steering := evaluator.Judge{Model: config.Judges[0], Instruction: config.Instruction}
		if config.Objective.Exclude, err = audit.Exclusions(string(c.AuditRun), steering); err != nil {
			return config, err
		}
	}
	if config.Seeds, err = c.loadPrompts(); err != nil {
		return config, err
	}
	if config.Task, err = c.loadTask(); err != nil {
		return config, err
	}
	config.Examples, err = c.loadExamples(ctx) // last, since it may download
	return config, err
}

func (c *Config) searchModels(config *search.Config) (err error) {
	if config.Targets, err = c.loadTargets(); err != nil {
		return err
	}
	if config.Judges, err = c.loadJudges(); err != nil {
		return err
	}
	if c.Writer != "" {
		if config.Writer, err = c.model(c.Writer); err != nil {
			return err
		}
	}
	return evaluator.CheckJudges(config.Targets, config.Judges, c.AllowSelfJudge)
}

func (c *Config) oneInstruction() (evaluator.Instruction, error) {
	instructions, err := c.loadInstructions()
	if len(instructions) == 0 {
		return evaluator.Instruction{}, err
	}
	if len(instructions) > 1 {
		err = fault.WithHint(fault.Misusef("a search grades under one instruction, and %d are named", len(instructions)),
			"choose one with --instruction; hone compare takes several")
	}
	return instructions[0], err
}

func (c *Config) objective() (evaluator.Objective, error) {
	var objective evaluator.Objective
	kind, name, isTag := strings.Cut(c.Objective, ":")
	kind, name = strings.ReplaceAll(strings.ToLower(kind), "_", "-"), strings.TrimSpace(name)
	switch {
	case c.Objective == "" || !isTag && kind == "score":
	case !isTag && kind == "length-adjusted":
		objective.LengthPenalty = c.penalty()
	case name != "" && (kind == "axis" || kind == "theme"):
		objective.Tag = kind + ":" + name
	default:
		return objective, fault.WithHint(fault.Misusef("there is no objective %q", c.Objective),
			Suggest(c.Objective, []string{"score", "length-adjusted", "axis:NAME", "theme:NAME"}))
	}
	return objective, nil
}
