package search

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"

	"hone/dataset"
	"hone/evaluator"
	"hone/guard"
	"hone/internal/fault"
	"hone/llm"
	"hone/mutate"
	"hone/run"
	"hone/search/internal/step"
	"hone/strategies/prompts"
)

// setup is a checked Config with its defaults, and what follows from it alone.
type setup struct {
	config Config
	traits evaluator.Traits
	// baseline is the prompt in use, as it was given, or nil when the search must choose among the seeds.
	baseline *step.Entrant
	pinned   []string
	guards   []guard.Guard
	filter   *mutate.Filter
	// sameModel reports whether two models are one, as far as is known.
	sameModel func(a, b *llm.Model) bool

	clusters          dataset.Clusters
	training, heldOut []*dataset.Example
	// confirmable is how many of heldOut, from the first, a confirmation may use.
	confirmable int
	// splitOrder is heldOut as the split gave it, and splitHash identifies the split.
	splitOrder []*dataset.Example
	splitHash  string
	// variablesHash identifies the examples' variables that the search reads.
	variablesHash string
}

// newSetup prepares a search in r, which is nil for a plan.
func newSetup(config Config, r *run.Run) (*setup, error) {
	s := &setup{config: config.withDefaults(), traits: evaluator.TraitsOf(config.Task), sameModel: llm.Same}
	format := run.Format
	if r != nil {
		format, s.sameModel = run.FirstFormat(r.Dir()), r.Client().Same
		if format == 1 && len(config.Seeds) == 0 {
			s.config.Seeds = prompts.For(config.Task)
		}
		for i, seed := range s.config.Seeds {
			s.config.Seeds[i].Text = s.traits.PromptIn(r.Dir(), seed.Name, seed.Text)
		}
	}
	if format == 1 {
		// A search keeps the defaults that it began with.
		s.config.Edit = cmp.Or(config.Edit, EditAny)
		s.config.Guards.None = config.Guards.None || reflect.ValueOf(config.Guards).IsZero()
		s.config.HoldoutShare = cmp.Or(config.HoldoutShare, usualHoldoutShare)
	}
	if err := s.config.check(); err != nil {
		return nil, fault.Misuse(err)
	}
	if err := s.joinTest(); err != nil {
		return nil, err
	}
	if err := evaluator.CheckJudges(s.config.Targets, s.config.Judges, s.config.AllowSelfJudge); err != nil {
		return nil, err
	}
	for _, seed := range s.config.Seeds {
		if seed.Name == s.config.Baseline || len(s.config.Seeds) == 1 {
			s.baseline = &step.Entrant{Name: seed.Name, Prompt: seed.Text}
		}
	}
	if err := s.sharePins(); err != nil {
		return nil, fault.Misuse(err)
	}
	if format > 1 {
		c := s.config
		use := evaluator.VariableUse{
			Examples: c.Examples, Prompts: prompts.Texts(c.Seeds), Targets: c.Targets, Shown: c.JudgeVariables,
			Evolves: true,
		}
		if err := use.Prepare(); err != nil {
			return nil, err
		}
		s.variablesHash = use.Hash()
	}
	elsewhere, err := searchedElsewhere(config.Reuse, r)
	if err != nil {
		return nil, err
	}
	if err := s.split(format, elsewhere); err != nil {
		return nil, fault.Misuse(err)
	}
	if s.guards, err = s.config.Guards.For(s.config.Task, s.config.Examples); err != nil {
		return nil, err
	}
	texts := convert(s.config.Seeds, func(seed prompts.Prompt) string { return seed.Text })
	s.filter = mutate.NewFilter(s.training, texts)
	return s, nil
}

// sharePins gives every seed the passages that any pins, so that no winner can lack them, and sets the length cap.
func (s *setup) sharePins() error {
	c := &s.config
	for _, seed := range c.Seeds {
		for _, pin := range seed.Pinned {
			if pin != "" && !slices.Contains(s.pinned, pin) {
				s.pinned = append(s.pinned, pin)
			}
		}
	}
	longest := 0
	for i := range c.Seeds {
		seed := &c.Seeds[i]
		seed.Text = mutate.WithPinned(seed.Text, s.pinned)
		words := mutate.Length(seed.Text)
		if c.MaxWords > 0 && words > c.MaxWords {
			return fault.WithHint(
				fmt.Errorf("the prompt %q has %d words, over max_words of %d", seed.Name, words, c.MaxWords),
				"raise max_words, or shorten it")
		}
		longest = max(longest, words)
	}
	c.MaxWords = cmp.Or(c.MaxWords, max(defaultMaxWords, longest*5/4))
	return nil
}

// joinTest puts the user's own test examples among the others, once each, and checks them.
func (s *setup) joinTest() error {
	c := &s.config
	if len(c.Test) == 0 {
		return nil
	}
	if err := dataset.Check(c.Test); err != nil {
		return fmt.Errorf("the test examples: %w", err)
	}
	tests := map[string]string{}
	for _, example := range c.Test {
		tests[example.ID] = dataset.Hash([]*dataset.Example{example})
	}
	_, others := partition(c.Examples, func(e *dataset.Example) bool {
		return tests[e.ID] != "" && tests[e.ID] == dataset.Hash([]*dataset.Example{e})
	})
	if i := slices.IndexFunc(others, func(e *dataset.Example) bool { return tests[e.ID] != "" }); i >= 0 {
		return fault.WithHint(fault.Misusef("a test example and another one have the same id, %q", others[i].ID),
			"give the examples of the two files different ids")
	}
	c.Examples = slices.Concat(others, c.Test)
	return nil
}

// split holds out the user's test examples, or else up to half of the examples:
// those to confirm on, and as many again for an extension.
// An example that a seed was searched on is never held out. A run keeps the split of the format that it began in.
// The examples with the ids in elsewhere stay on their side, so that reused calls still fit, but confirm nothing.
func (s *setup) split(format int, elsewhere []string) error {
	c := s.config
	s.clusters = dataset.FindClusters(c.Examples)
	clusters := s.clusters
	if format == 1 {
		clusters = dataset.Format1Clusters(c.Examples)
	}
	seenIDs := map[string]bool{}
	for _, seed := range c.Seeds {
		for _, id := range seed.Seen {
			seenIDs[id] = true
		}
	}
	seen, _ := partition(c.Examples, func(e *dataset.Example) bool { return seenIDs[e.ID] })
	counts := func(e *dataset.Example) bool {
		_, counts := c.Objective.Weights(e)
		return counts
	}
	counted, _ := partition(c.Examples, counts)
	used, fresh := partition(counted, clusters.Near(seen))
	held := min(2*c.Holdout, len(counted)/2)
	if c.SkipConfirmation {
		held = 0
	}
	if len(c.Test) == 0 {
		s.training, s.heldOut = clusters.Split(fresh, held, *c.SplitSeed)
		if len(used) > 0 {
			s.training = dataset.Shuffle(append(s.training, used...), *c.SplitSeed)
		}
	} else {
		_, others := partition(counted, clusters.Near(c.Test))
		tests, _ := partition(c.Test, func(e *dataset.Example) bool { return counts(e) && !c.SkipConfirmation })
		s.training, s.heldOut = dataset.Shuffle(others, *c.SplitSeed), dataset.Shuffle(tests, *c.SplitSeed)
	}
	if len(s.training) < leastTraining {
		return fmt.Errorf("%d of the %d examples count towards the %s, which leaves %d to search on; "+
			"a search needs at least %d", len(counted), len(c.Examples), c.Objective, len(s.training), leastTraining)
	}
	s.splitOrder, s.splitHash = s.heldOut, hashOrder(s.training, s.heldOut)
	// Format 1 held out near-duplicates of training examples, and a seed may have been searched on a test example.
	for _, id := range elsewhere {
		seenIDs[id] = true
	}
	seen, _ = partition(c.Examples, func(e *dataset.Example) bool { return seenIDs[e.ID] })
	near, apart := partition(s.heldOut, s.clusters.Near(slices.Concat(s.training, seen)))
	s.heldOut, s.confirmable = slices.Concat(apart, near), len(apart)
	return nil
}

func partition[T any](items []T, test func(T) bool) (pass, fail []T) {
	for _, item := range items {
		if test(item) {
			pass = append(pass, item)
		} else {
			fail = append(fail, item)
		}
	}
	return pass, fail
}

// hashOrder identifies the order of the examples, to which a checkpoint refers by number.
func hashOrder(training, heldOut []*dataset.Example) string {
	hash := sha256.New()
	for _, part := range [][]*dataset.Example{training, heldOut} {
		for _, example := range part {
			fmt.Fprintf(hash, "%q", example.ID)
		}
		fmt.Fprintln(hash)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// problem returns what an algorithm may know of the search for one target.
func (s *setup) problem(target *llm.Model) *step.Problem {
	c := s.config
	return &step.Problem{
		Task: c.Task, Objective: c.Objective, Training: s.training, Target: target, Writer: c.Writer,
		Judges: s.judges, Filter: s.filter, Guards: s.guards, Pinned: s.pinned, MaxWords: c.MaxWords,
		Baseline: c.Baseline, EditAny: c.Edit == EditAny, SpendAll: c.SpendAll, SkipConfirmation: c.SkipConfirmation,
		Batched: c.batched(),
		Seeds: convert(c.Seeds, func(seed prompts.Prompt) step.Seed {
			return step.Seed{Name: seed.Name, Text: seed.Text, Users: s.isUsers(seed)}
		}),
	}
}

// isUsers reports whether a seed is the user's own: the baseline, or any that is not built in.
func (s *setup) isUsers(seed prompts.Prompt) bool {
	builtin, found := prompts.LookUp(seed.Name)
	return !found || seed.FromFile || mutate.WithPinned(builtin.Text, s.pinned) != seed.Text ||
		s.baseline != nil && s.baseline.Name == seed.Name
}

// usersPrompts returns the texts of which the winner must hold one whole, unless any edit is allowed.
func (s *setup) usersPrompts() []string {
	if s.baseline != nil {
		return []string{s.baseline.Prompt}
	}
	users, _ := partition(s.config.Seeds, s.isUsers)
	return convert(users, func(seed prompts.Prompt) string { return seed.Text })
}

// judges returns the judges that confirm, or the ones that steer, grading in one way.
func (s *setup) judges(grading evaluator.Grading, confirming bool) []evaluator.Judge {
	models := s.config.Judges
	switch {
	case len(models) == 0:
		models = []*llm.Model{nil}
	case !confirming && !s.config.SteerByMean:
		models = models[:1]
	}
	return convert(models, func(model *llm.Model) evaluator.Judge {
		return evaluator.Judge{
			Model: model, Instruction: s.config.Instruction, Grading: grading, Variables: s.config.JudgeVariables,
		}
	})
}

// named returns a grading as results name it: not at all for a task with only one way to grade.
func (s *setup) named(grading evaluator.Grading) evaluator.Grading {
	if !s.traits.ChoiceOfGrading {
		return ""
	}
	return grading
}

func (s *setup) models() []*llm.Model {
	return slices.Concat(s.config.Targets, s.config.Judges, []*llm.Model{s.config.Writer})
}

// targetShare returns the part of the budget that each target's search has.
func (s *setup) targetShare() float64 {
	if len(s.config.Targets) > 1 && len(s.heldOut) > 0 {
		return (1 - acrossShare) / float64(len(s.config.Targets))
	}
	return 1 / float64(len(s.config.Targets))
}
