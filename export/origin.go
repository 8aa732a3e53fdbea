package export

import (
	"cmp"

	"github.com/tidwall/gjson"

	"hone/configs"
	"hone/run"
)

// origin says which run a row or a line comes from, so that the exports of several can be stacked.
type origin struct {
	Run  string  `json:"run"`
	Seed *uint64 `json:"seed"`
}

func (o origin) cells() []any {
	if o.Seed == nil {
		return []any{o.Run, nil}
	}
	return []any{o.Run, *o.Seed}
}

var originColumns = []string{"run", "seed"}

// origins holds the exported run under "", and each run that its answers name.
type origins map[string]origin

func readOrigins(dir string, result gjson.Result) origins {
	seed := func(value gjson.Result) *uint64 {
		if !value.Exists() {
			return nil
		}
		return new(value.Uint())
	}
	own := origin{
		run.Names([]string{dir})[0], cmp.Or(seed(result.Get("provenance.seed")), seed(result.Get("data.seed"))),
	}
	if own.Seed == nil { // format 1 has it only in its settings
		if saved, err := configs.ReadSaved(dir); err == nil {
			own.Seed = &saved.Settings.Seed
		}
	}
	all := origins{"": own}
	for _, source := range result.Get("runs").Array() {
		name := source.Get("name").String()
		all[name] = origin{name, seed(source.Get("seed"))}
	}
	return all
}
