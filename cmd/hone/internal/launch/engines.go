package launch

import (
	"context"

	"hone/audit"
	"hone/budget"
	"hone/cmd/hone/internal/wire"
	"hone/configs"
	"hone/run"
	"hone/search"
	"hone/strategies"
)

// engines are keyed by their commands' names, which a run's saved settings hold too.
var engines = map[string]engine{
	"demo":     {steps: searchSteps, simulated: true, defaults: demoSettings},
	"search":   {steps: searchSteps},
	"audit":    {steps: auditSteps},
	"compare":  {steps: comparisonSteps(strategies.KindCompare, strategies.Compare), extends: true},
	"generate": {steps: comparisonSteps(strategies.KindGenerate, strategies.Generate), extends: true},
	"check":    {steps: comparisonSteps(strategies.KindCheck, strategies.Check)},
	"grade":    {steps: comparisonSteps(strategies.KindGrade, strategies.Grade), extends: true},
}

var demoSettings = configs.Config{
	Targets: []string{"target"}, Judges: []string{"judge"}, Budget: configs.Budget{USD: 5},
	Mode: "agent", // of a forecast
}

var searchSteps = steps[search.Config, search.Plan, search.Result]{
	configure: (*wire.Builder).Search,
	plan:      search.NewPlan,
	planFor:   search.PlanFor,
	estimate:  func(p search.Plan) budget.Amount { return p.Estimate },
	run:       search.Run,
	read:      search.ReadResult,
}

var auditSteps = steps[audit.Config, audit.Plan, audit.Result]{
	configure: (*wire.Builder).Audit,
	free:      func(c audit.Config) bool { return len(c.Judges) == 0 },
	plan:      audit.NewPlan,
	planFor:   audit.PlanFor,
	estimate:  func(p audit.Plan) budget.Amount { return p.Cost },
	run:       audit.Run,
	read:      readResult[audit.Result],
}

func comparisonSteps(
	kind string, do func(context.Context, *run.Run, strategies.Config) (*strategies.Result, error),
) anySteps {
	return steps[strategies.Config, strategies.Plan, strategies.Result]{
		configure: func(b *wire.Builder, ctx context.Context) (strategies.Config, error) {
			return b.Comparison(ctx, kind)
		},
		free: func(c strategies.Config) bool { return !c.NeedsBudget(kind) },
		plan: func(c strategies.Config, caps budget.Amount) (strategies.Plan, error) {
			return strategies.NewPlan(kind, c, caps)
		},
		planFor: func(r *run.Run, c strategies.Config) (strategies.Plan, error) {
			return strategies.PlanFor(r, kind, c)
		},
		estimate: func(p strategies.Plan) budget.Amount { return p.Estimate },
		run:      do,
		read:     readResult[strategies.Result],
	}
}
