package strategies

import (
	"cmp"
	"encoding/json"
	"slices"

	"hone/audit"
	"hone/dataset"
	"hone/evaluator"
	"hone/guard"
	"hone/internal/fault"
	"hone/llm"
	"hone/run"
)

// grid is a checked Config, laid out as the entrants, judges and examples of a run.
type grid struct {
	kind          string
	task          evaluator.Task
	seed          uint64
	repeats       int
	lengthPenalty float64

	prompts  []Prompt
	targets  []*llm.Model
	entrants []Entrant // those that are asked, then those that are stored, then Ideal
	// questions has an entry, without example or repeat, for each entrant that is asked.
	questions []evaluator.Question
	stored    *Stored
	ideal     bool
	judges    []gridJudge // those that are stored, in their order, then the new ones
	retests   []retested
	guards    []guard.Guard

	// What other runs have finished: jobs, and the entrants that some of them answer for.
	reusable       map[exampleJob]bool
	reusedEntrants map[int]bool

	order    []*dataset.Example // the sample, in the order in which it is worked through
	sample   Sample
	data     []*dataset.Example
	clusters dataset.Clusters // of data
	format1  bool             // the run began in that format, which read no variables
}

type gridJudge struct {
	evaluator.Judge
	name        string
	callable    bool // false for a judge known only by its stored grades
	calibration *audit.Calibration
}

// newGrid takes the run that the grid is for, or nil if there is none yet.
func newGrid(kind string, c Config, r *run.Run) (*grid, error) {
	c = c.forKind(kind)
	if err := c.check(kind); err != nil {
		return nil, err
	}
	format1 := r != nil && r.Client().Format1()
	if !format1 {
		if err := c.variableUse().Prepare(); err != nil {
			return nil, err
		}
	}
	g := &grid{
		kind: kind, task: c.Task, seed: c.Seed, repeats: c.Repeats, lengthPenalty: *c.LengthPenalty,
		targets: slices.Clone(c.Targets), stored: c.Stored, ideal: c.Ideal, data: c.pool(),
		clusters: dataset.FindClusters(c.pool()), format1: format1,
	}
	if err := g.layOut(c, r); err != nil {
		return nil, err
	}
	// Stored answers may hold the ideal ones already.
	if g.ideal = g.ideal && !slices.Contains(g.entrants, Ideal); g.ideal {
		g.prompts = append(g.prompts, Prompt{Name: Ideal.Prompt})
		g.targets = append(g.targets, &llm.Model{Name: Ideal.Target})
		g.entrants = append(g.entrants, Ideal)
	}
	g.mergeJudges(c.Judges, r)
	if err := evaluator.CheckJudges(g.targets, g.judgeModels(), c.AllowSelfJudge); err != nil {
		return nil, err
	}
	if err := g.calibrate(c.Audit); err != nil {
		return nil, err
	}
	if err := g.draw(c); err != nil {
		return nil, err
	}
	return g, g.checkStoredTargets()
}

// layOut lists the prompts, targets and entrants, other than Ideal.
func (g *grid) layOut(c Config, r *run.Run) error {
	if g.kind == KindGrade && c.Stored != nil {
		g.prompts, g.targets = slices.Clone(c.Stored.prompts), slices.Clone(c.Stored.targets)
		g.entrants, g.repeats = slices.Clone(c.Stored.entrants), c.Stored.repeats
		return nil
	}
	for _, prompt := range c.Prompts {
		if r != nil {
			prompt.Text = evaluator.TraitsOf(c.Task).PromptIn(r.Dir(), prompt.Name, prompt.Text)
		}
		g.prompts = append(g.prompts, Prompt{Name: prompt.Name, Text: prompt.Text})
	}
	if g.kind == KindCheck {
		return g.layOutRetests(c)
	}
	for _, prompt := range g.prompts {
		for _, target := range c.Targets {
			g.ask(prompt, target)
		}
	}
	return nil
}

func (g *grid) ask(prompt Prompt, target *llm.Model) {
	g.entrants = append(g.entrants, Entrant{Prompt: prompt.Name, Target: target.Name})
	g.questions = append(g.questions, evaluator.Question{Target: target, PromptName: prompt.Name, Prompt: prompt.Text})
}

// targetNames lists each name once, though the runs of stored answers may mean different models by it.
func (g *grid) targetNames() (names []string) {
	for _, target := range g.targets {
		names = withOnce(names, target.Name)
	}
	return names
}

// checkStoredTargets refuses to pay for grades of answers that could get no verdict.
func (g *grid) checkStoredTargets() error {
	if g.stored == nil {
		return nil
	}
	for _, model := range g.stored.served.Changed() {
		if model.Role == llm.Target && g.buys() {
			return fault.WithHint(fault.Misusef("%s in these answers, so they cannot be compared", model),
				"grade each model's answers by themselves, or generate them all again")
		}
	}
	return nil
}

// buys reports whether any example needs an answer or a grade.
func (g *grid) buys() bool {
	return slices.ContainsFunc(g.order, func(e *dataset.Example) bool { return len(g.jobs(e)) > 0 })
}

// calibrate takes from an audit what it knows of each judge, and refuses one that serves none.
func (g *grid) calibrate(dir string) error {
	if dir == "" {
		return nil
	}
	var refusal error
	for j, judge := range g.judges {
		calibration, err := audit.LoadCalibration(dir, judge.Judge)
		switch {
		case err == nil:
			g.judges[j].calibration = calibration
		case fault.IsMisuse(err):
			refusal = cmp.Or(refusal, err)
		default:
			return err
		}
	}
	if slices.ContainsFunc(g.judges, func(j gridJudge) bool { return j.calibration != nil }) {
		return nil
	}
	return refusal
}

// mergeJudges keeps the stored judges beside the new ones, so that the two can be compared.
// A new judge takes over the grades of a stored one that is the same in every setting, and is the same model.
func (g *grid) mergeJudges(judges []evaluator.Judge, r *run.Run) {
	if g.stored != nil {
		for _, judge := range g.stored.judges {
			g.judges = append(g.judges, gridJudge{Judge: judge, name: judge.Name()})
		}
	}
	for _, judge := range judges {
		added := gridJudge{Judge: judge, name: judge.Name(), callable: true}
		at := slices.IndexFunc(g.judges, func(j gridJudge) bool { return j.name == added.name })
		if at >= 0 && definition(g.judges[at].Judge) == definition(judge) && !g.stored.outdated(judge, r) {
			g.judges[at] = added
			continue
		}
		if at >= 0 {
			g.judges[at] = g.judges[at].earlier(g.judges)
		}
		g.judges = append(g.judges, added)
	}
}

// earlier renames a stored judge whose name a different judge has taken.
func (j gridJudge) earlier(others []gridJudge) gridJudge {
	model := *j.Model
	model.ID = cmp.Or(model.ID, model.Name)
	for j.Model = &model; slices.ContainsFunc(others, func(o gridJudge) bool { return o.name == j.Name() }); {
		model.Name = "earlier " + model.Name
	}
	j.name = j.Name()
	return j
}

// definition is all of a judge that can change its verdicts.
func definition(judge evaluator.Judge) string {
	judge.Model = unpriced(judge.Model)
	text, _ := json.Marshal(judge) // it holds nothing but text, numbers and JSON
	return string(text)
}

func unpriced(model *llm.Model) *llm.Model {
	if model == nil {
		return nil
	}
	bare := *model
	bare.Price = nil
	return &bare
}

func (g *grid) judgeNames() []string {
	names := make([]string, len(g.judges))
	for i, judge := range g.judges {
		names[i] = judge.name
	}
	return names
}

// judgeModels returns the models of the judges that can be called.
func (g *grid) judgeModels() []*llm.Model {
	var callable []evaluator.Judge
	for _, judge := range g.judges {
		if judge.callable {
			callable = append(callable, judge.Judge)
		}
	}
	return evaluator.Models(callable)
}

// seen returns a function that reports whether any of the prompts was searched on an example, or on its cluster.
func (g *grid) seen(prompts []Prompt) func(*dataset.Example) bool {
	clusters := map[string]bool{}
	for _, prompt := range prompts {
		for _, id := range prompt.Seen {
			if cluster, known := g.clusters[id]; known {
				clusters[cluster] = true
			}
		}
	}
	return func(example *dataset.Example) bool { return clusters[g.clusters[example.ID]] }
}

// draw takes the sample from the examples that every entrant can be scored on.
func (g *grid) draw(c Config) error {
	seen := g.seen(c.Prompts)
	for _, example := range dataset.Shuffle(c.pool(), c.Seed) {
		switch {
		case seen(example):
			g.sample.Seen++
		case g.ideal && example.Ideal == "", g.stored != nil && !g.stored.covers(example):
			g.sample.Unshared++
		case c.Sample == 0 || len(g.order) < c.Sample:
			g.order = append(g.order, example)
		}
	}
	g.sample.Planned = len(g.order)
	switch {
	case len(g.order) > 0:
		return nil
	case g.sample.Unshared == 0:
		return fault.WithHint(
			fault.Misusef("a prompt was searched on all %d examples, so none is left to score it on", g.sample.Seen),
			"compare it on other data")
	case g.stored == nil:
		return fault.WithHint(fault.Misusef("no example has an ideal answer"), "leave out --ideal")
	}
	return fault.WithHint(
		fault.Misusef("no example has an answer from every prompt and target, so they cannot be compared"),
		"grade each set of answers by itself")
}
