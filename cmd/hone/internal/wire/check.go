package wire

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/shell"
	"hone/llm"
	"hone/run"
	"hone/search"
	"hone/strategies"
	"hone/strategies/prompts"
)

// reference is what a check needs to know of the run that it checks.
type reference struct {
	dir     string
	judges  []evaluator.Judge
	entries []storedPrompt // the recommended or best of each target first
	// byName lets a prompt be set against the stored one of its name. After a search, that could be the loser.
	byName bool
}

// storedPrompt is an entrant that has stored answers, with its prompt's text if that is known.
type storedPrompt struct {
	strategies.Entrant
	text   string
	chosen bool // the run says that it is the best of its target
}

func (b *Builder) check(ctx context.Context) (config strategies.Config, err error) {
	config = strategies.Config{
		Sample: b.Examples, Seed: b.Seed, AllowSelfJudge: b.AllowSelfJudge, Guards: b.GuardLimits(),
		Reuse: pathStrings(b.Reuse),
	}
	if config.Task, err = b.loadTask(); err != nil {
		return config, err
	}
	if config.Stored, err = b.storedAnswers(ctx, string(b.Reference)); err != nil {
		return config, err
	}
	ref, err := readReference(string(b.Reference), config.Stored.Entrants())
	if err != nil {
		return config, err
	}
	if config.Judges, err = b.checkingJudge(ref); err != nil {
		return config, err
	}
	if config.Retests, err = b.retests(ref); err != nil {
		return config, err
	}
	b.applyDefaults(config.Stored.Examples())
	if _, unknown := config.Guards.For(config.Task, config.Stored.Examples()); unknown != nil {
		config.Examples, _ = b.loadExamples(ctx) // they may have what a guard names; if not, the engine says so
	}
	return config, nil
}

func readReference(dir string, stored []strategies.Entrant) (reference, error) {
	var head run.Summary
	if err := run.ReadResult(dir, &head); err != nil {
		return reference{}, err
	}
	if head.Kind == search.Kind {
		return readSearch(dir, stored)
	}
	var result strategies.Result
	if err := run.ReadResult(dir, &result); err != nil {
		return reference{}, err
	}
	ref := reference{dir: dir, judges: result.Provenance.Judges, byName: true}
	for _, row := range result.Rows {
		if row.Judge == result.Rows[0].Judge && row.Rank > 0 {
			ref.entries = append(ref.entries, storedPrompt{row.Entrant, result.PromptOf(row.Entrant), true})
		}
	}
	for _, entrant := range stored {
		if !slices.ContainsFunc(ref.entries, func(p storedPrompt) bool { return p.Entrant == entrant }) {
			ref.entries = append(ref.entries, storedPrompt{Entrant: entrant, text: result.PromptOf(entrant)})
		}
	}
	ref.entries = slices.DeleteFunc(ref.entries, func(p storedPrompt) bool {
		return p.Entrant == strategies.Ideal || result.Check != nil && p.Run != "" // a check's own answers count
	})
	return ref, nil
}

func readSearch(dir string, stored []strategies.Entrant) (reference, error) {
	result, err := search.ReadResult(dir)
	if err != nil {
		return reference{}, err
	}
	ref := reference{dir: dir, judges: result.Provenance.Judges}
	for _, t := range result.Results {
		if t.Holdout != nil && len(ref.judges) > 0 {
			ref.judges[0].Grading = t.Holdout.Grading
		}
		for _, entrant := range stored {
			p := storedPrompt{Entrant: entrant, text: t.Candidate}
			if entrant.Prompt == t.Baseline {
				p.text = t.BaselinePrompt
			}
			switch p.chosen = p.text == t.Prompt; {
			case entrant.Target != t.Target:
			case p.chosen:
				ref.entries = slices.Insert(ref.entries, 0, p)
			default:
				ref.entries = append(ref.entries, p)
			}
		}
	}
	return ref, nil
}

// checkingJudge returns today's first judge, which grades in the way that the run's did.
func (b *Builder) checkingJudge(ref reference) ([]evaluator.Judge, error) {
	if len(b.Judges) == 0 {
		return nil, nil
	}
	model, err := b.model(b.Judges[0])
	if err != nil {
		return nil, err
	}
	var judge evaluator.Judge
	if len(ref.judges) > 0 {
		same := func(j evaluator.Judge) bool { return j.Model != nil && j.Model.Name == model.Name }
		judge = ref.judges[max(slices.IndexFunc(ref.judges, same), 0)]
	}
	judge.Model, judge.Variables = model, b.JudgeVariables
	judge.Grading = cmp.Or(evaluator.Grading(b.Grading), judge.Grading)
	return []evaluator.Judge{judge}, nil
}

// retests sets each target, under each prompt that is named or else under the run's own, against stored answers.
func (b *Builder) retests(ref reference) (retests []strategies.Retest, err error) {
	targets, err := b.loadTargets()
	if err != nil {
		return nil, err
	}
	named := []prompts.Prompt{{}}
	if len(b.Prompts) > 0 {
		if named, err = b.loadPrompts(b.Prompts); err != nil {
			return nil, err
		}
	}
	for _, target := range targets {
		for _, prompt := range named {
			stored, err := ref.choose(b.Against, target, prompt.Name)
			if err != nil {
				return nil, err
			}
			if prompt.Name == "" && stored.text == "" {
				return nil, fault.WithHint(
					fault.Misusef("%s does not hold the text of the prompt %q", ref.dir, stored.Prompt),
					"give it with --prompts")
			} else if prompt.Name == "" {
				prompt = prompts.Prompt{Name: stored.Prompt, Text: stored.text}
			}
			retests = append(retests, strategies.Retest{Prompt: prompt, Target: target, Stored: stored.Entrant})
		}
	}
	return retests, nil
}

// choose finds the stored answers for a target and a prompt's name, which may be "".
func (ref reference) choose(against string, target *llm.Model, prompt string) (storedPrompt, error) {
	entries := ref.entries
	narrow := func(keep func(storedPrompt) bool) bool {
		kept := slices.DeleteFunc(slices.Clone(entries), func(p storedPrompt) bool { return !keep(p) })
		if len(kept) > 0 {
			entries = kept
		}
		return len(kept) > 0
	}
	var names []string
	for _, p := range entries {
		names = append(names, p.Prompt+" on "+p.Target)
	}
	hint := "choose with --against, by a prompt, a target or both: " + strings.Join(names, "; ")
	if against != "" && !narrow(func(p storedPrompt) bool {
		return slices.Contains([]string{p.Prompt, p.Target, p.Prompt + " on " + p.Target}, against)
	}) {
		return storedPrompt{}, fault.WithHint(fault.Misusef("%s has no answers of %q", ref.dir, against), hint)
	}
	narrow(func(p storedPrompt) bool { return p.Target == target.Name })
	narrow(func(p storedPrompt) bool { return ref.byName && p.Prompt == prompt })
	switch {
	case len(entries) == 0:
		return storedPrompt{}, fault.WithHint(fault.Misusef("%s has no answers to check against", ref.dir),
			"buy some, and check that run: "+shell.Command("compare --prompts", ref.dir))
	case slices.ContainsFunc(entries, func(p storedPrompt) bool { return p.Target != entries[0].Target }),
		!entries[0].chosen && (len(entries) > 1 || !ref.byName && against == ""):
		return storedPrompt{}, fault.WithHint(
			fault.Misusef("it is unclear which answers of %s to set %s against", ref.dir, target.Name), hint)
	}
	return entries[0], nil
}

// markSearched keeps the examples that a reused search worked on from scoring a prompt that came out of it,
// also when that prompt is given as a file.
func (b *Builder) markSearched(all []prompts.Prompt) {
	for _, dir := range pathStrings(b.Reuse) {
		result, err := search.ReadResult(dir)
		if err != nil { // it is another kind of run, or the engine will say what is wrong with it
			continue
		}
		for i, prompt := range all {
			for _, t := range result.Results {
				if t.Shaped(prompt.Text) {
					all[i].Seen = slices.Concat(all[i].Seen, t.Search.ExampleIDs)
				}
			}
		}
	}
}
