package input

import (
	"slices"
	"testing"

	"github.com/tidwall/gjson"
)

func fieldOf(json string) Record {
	return newRecord(&origin{file: "a.json", line: 1, number: 1}, "",
		valueOf(gjson.Parse(`{"field": `+json+`}`))).Get("field")
}

func TestNumber(t *testing.T) {
	for json, want := range map[string]float64{
		`5`: 5, `"+５"`: 5, `" 5.0 "`: 5, `"−7"`: -7, `"0,125"`: 0.125, `"12,5"`: 12.5, `"1,234.5"`: 1234.5,
		`"1,234,567"`: 1234567, `"8.2 %"`: 0.082, `"1E-2"`: 0.01, `".5"`: 0.5,
	} {
		if got, err := fieldOf(json).Number(); got != want || err != nil {
			t.Errorf("%s: got %g, %v; want %g", json, got, err, want)
		}
	}
	for _, json := range []string{
		`null`, `""`, `"NaN"`, `"Inf"`, `1e999`, `"0x1p2"`, `"1_0"`, `"1,234"`, `"1,2,3"`, `"5 6"`, `true`, `[5]`, `{}`,
	} {
		if got, err := fieldOf(json).Number(); err == nil {
			t.Errorf("%s: got %g, want an error", json, got)
		}
	}
}

func TestBool(t *testing.T) {
	for json, want := range map[string]bool{
		`true`: true, `"TRUE"`: true, `"Ｙes."`: true, `1.0`: true, `"met"`: true, `false`: false, `"Not met"`: false,
		`"0"`: false,
	} {
		if got, err := fieldOf(json).Bool(); got != want || err != nil {
			t.Errorf("%s: got %t, %v", json, got, err)
		}
	}
	for _, json := range []string{`null`, `""`, `"maybe"`, `2`, `0.5`} {
		if got, err := fieldOf(json).Bool(); err == nil {
			t.Errorf("%s: got %t, want an error", json, got)
		}
	}
}

func TestStrings(t *testing.T) {
	for json, want := range map[string][]string{
		`["a, b", " c", "", null]`: {"a, b", "c"},
		`"a, b;c"`:                 {"a", "b", "c"},
		`"[\"a\", 7]"`:             {"a", "7"},
		`"['it\\'s', \"\\xe9\"]"`:  {"it's", "é"},
		`"[True, None]"`:           {"true"},
		`null`:                     nil,
	} {
		if got, err := fieldOf(json).Strings(); !slices.Equal(got, want) || err != nil {
			t.Errorf("%s: got %q, %v; want %q", json, got, err, want)
		}
	}
	// NumPy prints a list without commas, and a spreadsheet cuts a long cell.
	for _, json := range []string{`"['a' 'b']"`, `"[\"a\", \"b"`, `[{}]`} {
		if got, err := fieldOf(json).Strings(); err == nil {
			t.Errorf("%s: got %q, want an error", json, got)
		}
	}
}

func TestID(t *testing.T) {
	for json, want := range map[string]string{
		`7`: "7", `7.0`: "7", `" 7 "`: "7", `"007"`: "007", `"v1.0"`: "v1.0",
		`12345678901234567890`: "12345678901234567890",
	} {
		if got, err := fieldOf(json).ID(); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", json, got, err, want)
		}
	}
}

func TestBlankIsNotZero(t *testing.T) {
	for json, want := range map[string]bool{
		`null`: true, `" "`: true, `"NA"`: true, `"#N/A"`: true, `0`: false, `"0"`: false, `false`: false,
	} {
		if got := fieldOf(json).Blank(); got != want {
			t.Errorf("%s: got %t", json, got)
		}
	}
}

func TestAnErrorNamesTheWholePath(t *testing.T) {
	items, _ := fieldOf(`[{}, {"usage": {}}]`).List()
	_, err := items[1].Get("usage").Get("tokens").Number()
	if want := "a.json: line 1: field[1].usage.tokens is missing"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
