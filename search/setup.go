package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/llm"
	"hone/mutate"
	"hone/search/internal/step"
	"hone/strategies/prompts"
)

const (
	defaultHoldout      = 500
	defaultHoldoutShare = 0.4
	defaultMaxWords     = 400
	// leastTraining is the fewest examples from which a writer can tell a habit from a case.
	leastTraining = 4
)

// setup is a checked Config with its defaults, and what follows from it alone.
type setup struct {
	Config
	training, heldOut []*dataset.Example
	pinned            []string
	guard             *mutate.Guard
}

func newSetup(config Config) (*setup, error) {
	s := &setup{Config: config.withDefaults()}
	if err := s.check(); err != nil {
		return nil, fault.Misuse(err)
	}
	if err := evaluator.CheckJudges(s.Targets, s.Judges, s.AllowSelfJudge); err != nil {
		return nil, err
	}
	if err := s.shareSeeds(); err != nil {
		return nil, fault.Misuse(err)
	}
	if err := s.split(); err != nil {
		return nil, fault.Misuse(err)
	}
	seeds := make([]string, len(s.Seeds))
	for i, seed := range s.Seeds {
		seeds[i] = seed.Text
	}
	s.guard = mutate.NewGuard(s.training, seeds)
	return s, nil
}

func (c Config) withDefaults() Config {
	c.Task = evaluator.OrDefault(c.Task)
	c.Seeds = slices.Clone(c.Seeds)
	if len(c.Seeds) == 0 {
		c.Seeds = prompts.BuiltinFor(c.Task.Name())
	}
	if c.Writer == nil && len(c.Judges) > 0 {
		c.Writer = c.Judges[0]
	}
	c.Algorithm = cmp.Or(c.Algorithm, Directives)
	c.Holdout = cmp.Or(c.Holdout, defaultHoldout)
	c.HoldoutShare = cmp.Or(c.HoldoutShare, defaultHoldoutShare)
	return c
}

func (c Config) check() error {
	_, scored := c.Task.(evaluator.Scorer)
	switch {
	case len(c.Targets) == 0:
		return fault.WithHint(fault.Misusef("a search needs a target"), "name one, as in --target openai/gpt-4.1-mini")
	case len(c.Judges) == 0 && !scored:
		return fault.WithHint(fault.Misusef("a search needs a judge"), "name one, as in --judge anthropic/claude-haiku-4-5")
	case c.Writer == nil:
		return fault.Misusef("a search without a judge needs a writer")
	case algorithms[c.Algorithm] == nil:
		return fmt.Errorf("the algorithm %q is not one of %s", c.Algorithm, slices.Sorted(maps.Keys(algorithms)))
	case c.Grading != "" && c.Grading != evaluator.ByCriterion && c.Grading != evaluator.ByRubric:
		return fmt.Errorf("the grading %q is neither %s nor %s", c.Grading, evaluator.ByCriterion, evaluator.ByRubric)
	case c.Holdout < 0 || c.MaxWords < 0:
		return fault.Misusef("holdout and max_words cannot be negative")
	case !(c.HoldoutShare > 0 && c.HoldoutShare < 1):
		return fmt.Errorf("holdout_share is %v, and must lie between 0 and 1", c.HoldoutShare)
	}
	modelName := func(m *llm.Model) string { return m.Name }
	return cmp.Or(
		distinct("target", c.Targets, modelName), distinct("judge", c.Judges, modelName),
		distinct("prompt", c.Seeds, func(p prompts.Prompt) string { return p.Name }),
		dataset.Check(c.Examples),
	)
}

func distinct[T any](kind string, items []T, name func(T) string) error {
	seen := map[string]bool{}
	for _, item := range items {
		if seen[name(item)] {
			return fmt.Errorf("the %s %q is named twice", kind, name(item))
		}
		seen[name(item)] = true
	}
	return nil
}

// shareSeeds gives every seed the passages that any pins, so that no winner can lack them, and sets the length cap.
func (s *setup) shareSeeds() error {
	for _, seed := range s.Seeds {
		for _, pin := range seed.Pinned {
			if pin != "" && !slices.Contains(s.pinned, pin) {
				s.pinned = append(s.pinned, pin)
			}
		}
	}
	longest := 0
	for i := range s.Seeds {
		seed := &s.Seeds[i]
		seed.Text = mutate.WithPinned(seed.Text, s.pinned)
		words := mutate.Length(seed.Text)
		if s.MaxWords > 0 && words > s.MaxWords {
			return fault.WithHint(fmt.Errorf("the prompt %q has %d words, over max_words of %d", seed.Name, words, s.MaxWords), "raise max_words, or shorten it")
		}
		longest = max(longest, words)
	}
	s.MaxWords = cmp.Or(s.MaxWords, max(defaultMaxWords, longest*5/4))
	return nil
}

// split holds out up to half of the examples: those to confirm on, and as many again for an extension.
// An example that a seed was searched on is never held out.
func (s *setup) split() error {
	seen := prompts.Seen(s.Seeds, s.Examples)
	_, byRubric := s.Task.(evaluator.Rubric)
	var fresh, used []*dataset.Example
	for _, example := range s.Examples {
		if byRubric && len(example.Rubric) == 0 {
			return fmt.Errorf("example %s has no rubric to grade it by", example.ID)
		}
		if _, counts := s.Objective.Weights(example); !counts {
			continue
		}
		if seen(example) {
			used = append(used, example)
		} else {
			fresh = append(fresh, example)
		}
	}
	held := min(2*s.Holdout, (len(fresh)+len(used))/2)
	if s.SkipConfirmation {
		held = 0
	}
	s.training, s.heldOut = dataset.Split(fresh, held, s.Seed)
	if len(used) > 0 {
		s.training = dataset.Shuffle(append(s.training, used...), s.Seed)
	}
	if len(s.training) < leastTraining {
		return fmt.Errorf("%d of the %d examples count towards the %s, which leaves %d to search on; a search needs at least %d",
			len(fresh)+len(used), len(s.Examples), s.Objective, len(s.training), leastTraining)
	}
	return nil
}

// problem returns what an algorithm may know of the search for one target.
func (s *setup) problem(target *llm.Model) *step.Problem {
	p := &step.Problem{
		Task: s.Task, Objective: s.Objective, Training: s.training, Target: target, Writer: s.Writer,
		Judges: s.judges, Guard: s.guard, Pinned: s.pinned, MaxWords: s.MaxWords,
		SpendAll: s.SpendAll, SkipConfirmation: s.SkipConfirmation,
	}
	for _, seed := range s.Seeds {
		p.Seeds = append(p.Seeds, step.Seed{Name: seed.Name, Text: seed.Text})
	}
	return p
}

// judges returns the judges that confirm, or the ones that steer, grading in one way.
func (s *setup) judges(grading evaluator.Grading, confirming bool) []evaluator.Judge {
	models := s.Judges
	switch {
	case len(models) == 0:
		models = []*llm.Model{nil}
	case !confirming && !s.SteerByMean:
		models = models[:1]
	}
	judges := make([]evaluator.Judge, len(models))
	for i, model := range models {
		judges[i] = evaluator.Judge{Model: model, Instruction: s.Instruction, Grading: grading}
	}
	return judges
}

// named returns a grading as results name it: not at all for a task with only one way to grade.
func (s *setup) named(grading evaluator.Grading) evaluator.Grading {
	if _, byRubric := s.Task.(evaluator.Rubric); !byRubric {
		return ""
	}
	return grading
}

func (s *setup) models() []*llm.Model {
	return slices.Concat(s.Targets, s.Judges, []*llm.Model{s.Writer})
}
