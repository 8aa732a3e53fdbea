package wire

import (
	"cmp"
	"context"
	"slices"

	"hone/dataset"
	"hone/evaluator"
	"hone/run"
	"hone/strategies"
)

// Comparison returns the run of compare, generate, grade or check that the settings describe.
// Call [Builder.Close] when done with it.
func (b *Builder) Comparison(ctx context.Context, kind string) (config strategies.Config, err error) {
	if kind == strategies.KindCheck {
		return b.check(ctx)
	}
	config = strategies.Config{
		Sample: b.Examples, Seed: b.Seed, Repeats: b.Repeats, Ideal: b.Ideal,
		AllowSelfJudge: b.AllowSelfJudge, Audit: string(b.AuditRun), Reuse: pathStrings(b.Reuse),
	}
	if b.LengthPenalty != nil || b.Data.Builtin() {
		config.LengthPenalty = new(b.penalty())
	}
	if kind != strategies.KindGrade {
		if config.Targets, err = b.loadTargets(); err != nil {
			return config, err
		}
		if config.Prompts, err = b.loadPrompts(b.Prompts); err != nil {
			return config, err
		}
		b.markSearched(config.Prompts)
	}
	if kind == strategies.KindCompare && !b.mayLackJudge() || kind == strategies.KindGrade && len(b.Judges) > 0 {
		judge := evaluator.Judge{Grading: evaluator.Grading(b.Grading), Variables: b.JudgeVariables}
		if config.Judges, err = b.panel(judge); err != nil {
			return config, err
		}
	}
	if kind == strategies.KindGrade {
		b.inheritTask()
	}
	if config.Task, err = b.loadTask(); err != nil {
		return config, err
	}
	// The data comes last, since it may download.
	switch {
	case kind == strategies.KindGrade && len(b.Answers) > 0:
		config.Stored, err = b.storedAnswers(ctx, pathStrings(b.Answers)...)
	case kind != strategies.KindGrade || b.Ideal:
		config.Examples, err = b.loadExamples(ctx, config.Prompts...)
		b.notePlaceholders(config.Prompts, config.Targets, config.Examples)
	}
	return config, err
}

func (b *Builder) storedAnswers(ctx context.Context, paths ...string) (*strategies.Stored, error) {
	reader, err := b.reader(nil)
	if err != nil {
		return nil, err
	}
	examples := func() ([]*dataset.Example, error) { return b.loadExamples(ctx) }
	if b.Data == "" && b.Rubric != "" {
		examples = nil // the user's own logs are no reason to download HealthBench
	}
	stored, err := strategies.ReadStoredWith(reader, examples, paths...)
	if err != nil {
		return nil, err
	}
	b.closers = append(b.closers, func() { _ = stored.Close() }) // it only reads
	if stored.LostGrades() {
		b.note("The shared rubric adds criteria, so the answers' earlier grades are left out.")
	}
	for _, path := range paths {
		err = cmp.Or(err, b.allowStoredCommands(path))
	}
	// A run's sample, unlike the user's logs, may lack a tag by chance.
	if err == nil && examples == nil && !slices.ContainsFunc(paths, run.Exists) {
		err = reader.Rubric.CheckTags(stored.Examples())
	}
	return stored, err
}
