package export

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"hone/audit"
	"hone/internal/sheet"
	"hone/search"
	"hone/strategies"
)

// table makes a row of each object that a path through result.json leads to.
// Its columns are the objects' fields, so that a figure has one name in both forms.
type table struct {
	name string
	// paths hold a field's name at each step. A step onto a list goes to each of its items.
	paths []string
	// keys are the fields of the enclosing objects that say whose a row is.
	keys []string
}

var (
	comparisonTables = []table{
		{"check", []string{"check.tests"}, nil},
		{"guards", []string{"check.tests.guards"}, []string{"prompt", "target"}},
		{"scores", []string{"rows"}, nil},
		{"spreads", []string{"spreads"}, nil},
		{"tags", []string{"rows.tags"}, []string{"run", "prompt", "target", "judge"}},
		{"tool-calls", []string{"rows.by_tool_calls"}, []string{"run", "prompt", "target", "judge"}},
		{"differences", []string{"differences"}, nil},
		{"tag-differences", []string{"differences.by_tag"}, []string{"judge", "a", "b"}},
		{"agreement", []string{"agreements"}, nil},
		{"preferences", []string{"preferences"}, nil},
		{"variance", []string{"variance.shares"}, nil},
		{"outputs", []string{"outputs"}, nil},
	}
	searchTables = []table{
		{
			"holdout", []string{"results.holdout", "results.other_judges"},
			[]string{"target", "baseline", "recommendation"},
		},
		{"guards", []string{"results.holdout.guards"}, []string{"target"}},
		{"rounds", []string{"results.rounds"}, []string{"target"}},
		{"seeds", []string{"results.holdout.seeds"}, []string{"target"}},
		{"tags", []string{"results.holdout.by_tag", "results.other_judges.by_tag"}, []string{"target", "judge"}},
		{"directive-search-estimates", []string{"results.search_estimates.directives"}, []string{"target"}},
		{"leaderboard", []string{"across.leaderboard"}, nil},
		{"transfer", []string{"across.transfer"}, nil},
	}
	auditTables = []table{
		{"judges", []string{"judges"}, nil},
		{"themes", []string{"themes.judges"}, []string{"name", "records"}},
		{"criteria", []string{"criteria.judges"}, []string{"category", "records", "majority", "share", "ties", "gap"}},
		{"pairs", []string{"pairs"}, nil},
		{"calibration", []string{"judges.calibration"}, nil},
	}
	spendTable = table{"spend", []string{"by_role"}, nil}
)

// named says what the field name holds in a table, so that one thing has one column in all of them.
var named = map[string]string{"seeds": "prompt", "judges": "judge", "themes": "theme", "guards": "guard"}

// bulky are the fields that would swamp a table with columns.
var bulky = []string{"stated", "by_tag", "judge"}

// tables returns those of a kind's tables that have rows.
func tables(kind string, result gjson.Result, from origins) []File {
	var offered []table
	switch {
	case strategies.IsKind(kind):
		offered = comparisonTables
	case kind == search.Kind:
		offered = searchTables
	case kind == audit.Kind:
		offered = auditTables
	}
	var files []File
	for _, t := range append(slices.Clip(offered), spendTable) {
		g := grid{from: from, named: named[t.name]}
		for _, path := range t.paths {
			g.walk(result, strings.Split(path, "."), t.keys, nil)
		}
		if len(g.rows) > 0 {
			files = append(files, File{Name: t.name + ".csv", Format: CSV, Table: t.name, write: g.write})
		}
	}
	return files
}

// grid is rows of named cells. Its columns are in order of first appearance.
type grid struct {
	from    origins
	named   string // the column of the field name
	columns []string
	rows    []map[string]any
}

func (g *grid) walk(value gjson.Result, path, keys []string, enclosing map[string]any) {
	if value.IsArray() {
		for _, item := range value.ForEach {
			g.walk(item, path, keys, enclosing)
		}
		return
	}
	if !value.IsObject() {
		return
	}
	row := map[string]any{}
	maps.Copy(row, enclosing)
	if len(path) == 0 {
		g.flatten(row, "", value)
		g.rows = append(g.rows, row)
		return
	}
	for _, key := range keys {
		g.flatten(row, key, value.Get(key))
	}
	g.walk(value.Get(path[0]), path[1:], keys, row)
}

// flatten names the fields of a nested object with dots, and numbers the items of worst_of. Other lists are left out.
func (g *grid) flatten(row map[string]any, name string, value gjson.Result) {
	switch {
	case value.IsObject() && !slices.Contains(bulky, name):
		for key, field := range value.ForEach {
			g.flatten(row, strings.TrimPrefix(name+"."+key.String(), "."), field)
		}
	case name == "worst_of":
		for i, item := range value.Array() {
			g.flatten(row, name+"."+strconv.Itoa(i+1), item)
		}
	case value.Type != gjson.JSON && value.Type != gjson.Null:
		if name == "name" {
			name = cmp.Or(g.named, name)
		}
		if name != "run" && !slices.Contains(g.columns, name) {
			g.columns = append(g.columns, name)
		}
		row[name] = value.Value()
	}
}

func (g *grid) write(w io.Writer) error {
	out := sheet.NewWriter(w, slices.Concat(originColumns, g.columns)...)
	for _, row := range g.rows {
		run, _ := row["run"].(string)
		cells := g.from[run].cells()
		for _, column := range g.columns {
			cells = append(cells, row[column])
		}
		out.Row(cells...)
	}
	return out.Flush()
}
