package wire

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"hone/configs"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/placeholder"
	"hone/internal/worker"
	"hone/strategies/prompts"
)

// loadExamples returns the task's examples, with the shared rubric. It downloads an official set on first use.
// The prompts are those that they will be asked under.
func (b *Builder) loadExamples(ctx context.Context, under ...prompts.Prompt) ([]*dataset.Example, error) {
	reader, err := b.reader(under)
	if err != nil {
		return nil, err
	}
	examples, err := b.readExamples(ctx, reader, b.Data)
	if err != nil {
		return nil, err
	}
	return examples, reader.Rubric.CheckTags(examples)
}

// Summary checks the data, and counts what it holds. Without a task, a file that holds no examples may hold records
// for another.
func (b *Builder) Summary(ctx context.Context) (dataset.Summary, error) {
	examples, err := b.loadExamples(ctx)
	for _, name := range slices.Sorted(maps.Keys(tasks)) {
		if holds := tasks[name].holds; err != nil && b.Task == "" && holds != nil && holds(string(b.Data)) {
			b.Task, b.Rubric, b.rubric = name, "", nil
			b.note("Read as records for the task " + name + ".")
			examples, err = b.loadExamples(ctx)
		}
	}
	if err != nil {
		return dataset.Summary{}, err
	}
	return dataset.Summarize(examples), nil
}

// testExamples returns those of the user's own test file, if there is one.
func (b *Builder) testExamples(ctx context.Context, under []prompts.Prompt) ([]*dataset.Example, error) {
	if b.Test == "" || b.world != nil {
		return nil, nil
	}
	reader, err := b.reader(under)
	if err != nil {
		return nil, err
	}
	return b.readExamples(ctx, reader, b.Test)
}

func (b *Builder) readExamples(
	ctx context.Context, reader dataset.Reader, from configs.DataSource,
) (examples []*dataset.Example, err error) {
	if b.world == nil {
		examples, err = b.task().examples(b, ctx, reader, from)
	} else if examples, err = b.task().simulate(b, simulatedExamples); err == nil {
		examples, err = reader.Rubric.AddTo(examples)
	}
	b.applyDefaults(examples)
	return examples, err
}

func (b *Builder) rubricTask() (evaluator.Task, error) {
	b.closers = append(b.closers, b.commands.Close)
	_, err := b.reader(nil) // a fault in the rubric shows before any download
	return evaluator.Rubric{Commands: &b.commands}, err
}

func (b *Builder) rubricExamples(
	ctx context.Context, reader dataset.Reader, from configs.DataSource,
) ([]*dataset.Example, error) {
	return reader.Load(ctx, string(cmp.Or(from, "main")), b.Progress)
}

// reader reads the shared rubric on first use, and allows its scoring commands.
func (b *Builder) reader(under []prompts.Prompt) (reader dataset.Reader, err error) {
	if b.Rubric != "" && b.rubric == nil {
		if b.rubric, err = dataset.ReadRubric(string(b.Rubric)); err != nil {
			return reader, err
		}
		for _, c := range b.rubric {
			if err := b.allowCommand(c.Criterion, b.Rubric, b.SavedIn()); err != nil {
				return reader, err
			}
		}
	}
	reader = dataset.Reader{Fields: b.Fields.Paths(), Rubric: b.rubric, Placeholders: slices.Clone(b.JudgeVariables)}
	for _, prompt := range under {
		reader.Placeholders = append(reader.Placeholders, placeholder.Names(prompt.Text)...)
	}
	return reader, nil
}

// allowCommand lets a criterion's scoring command, if it has one, run beside the rubric's file.
// from is the run's folder that asks for it, if one does.
func (b *Builder) allowCommand(c dataset.Criterion, rubric configs.Path, from string) error {
	if c.Check == nil || len(c.Check.Command) == 0 {
		return nil
	}
	command := worker.Command{Args: c.Check.Command, Dir: filepath.Dir(string(rubric))}
	b.willRun("A check", command, from)
	return b.commands.Allow(command.Args, command.Dir, b.Report)
}

// allowStoredCommands allows those in the examples of the run in dir, with the user's consent.
// A shared rubric of the user's own takes their place.
func (b *Builder) allowStoredCommands(dir string) error {
	saved, err := configs.ReadSaved(dir)
	if err != nil || saved.Settings.Rubric == "" || b.Rubric != "" {
		return nil //nolint:nilerr // without a rubric's file there is no folder to run them in, and they are refused
	}
	examples, err := evaluator.ReadExamples(dir)
	seen := map[string]bool{}
	for _, example := range examples {
		for _, c := range example.Rubric {
			if c.Check != nil && !seen[c.Check.String()] {
				seen[c.Check.String()], err = true, cmp.Or(err, b.allowCommand(c, saved.Settings.Rubric, dir))
			}
		}
	}
	return err
}

// mayLackJudge reports that none is named, and that the examples are the user's own, which checks alone may grade.
// The engine then says whether they do.
func (b *Builder) mayLackJudge() bool { return len(b.Judges) == 0 && b.Data != "" && !b.Data.Builtin() }
