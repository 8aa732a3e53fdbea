package lenient_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"hone/internal/lenient"
)

func TestDecodeFindsTheLastValueThatFits(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": "x"}`: "x",
		"Sure!\n```json\n{\"a\": \"x\"}\n```\nOK?": "x",
		`See [1] and {this}: {"a": "x"} [2]`:       "x",
		`It said {"a": "no"}, but {"a": "x"}`:      "x",
		`{"a": "brace } and \" inside"}`:           `brace } and " inside`,
		`{"wrap": {"a": "inner"}, "b": "cut of`:    "",
		`no JSON at all`:                           "",
		strings.Repeat("[", 100_000):               "",
	} {
		var got struct{ A string }
		if err := lenient.Decode(text, &got); got.A != want || (err == nil) != (want != "") {
			t.Errorf("%.60q: got %q, %v; want %q", text, got.A, err, want)
		}
	}
}

func TestNumberedNeverShiftsAnItem(t *testing.T) {
	for text, want := range map[string][]lenient.Bool{
		`{"2": false, "1": "Yes"}`:                    {true, false},
		`{"criterion_1": true, "criterion_2": false}`: {true, false},
		`{"verdicts": [true, "false"]}`:               {true, false},
		`[true]`:                                      nil,
		`[true, false, true]`:                         nil,
		`{"0": true, "1": false}`:                     nil,
		`{"1": true, "01": false}`:                    nil,
		`{"1": true, "2": null}`:                      nil,
		`{"1": true, "2": "partly"}`:                  nil,
	} {
		if got, err := lenient.Numbered[lenient.Bool](text, 2); !slices.Equal(got, want) ||
			(err == nil) != (want != nil) {
			t.Errorf("%s: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestNumberIsFinite(t *testing.T) {
	var got []lenient.Number
	if err := json.Unmarshal([]byte(`[0.5, "3"]`), &got); err != nil || !slices.Equal(got, []lenient.Number{0.5, 3}) {
		t.Errorf("got %v, %v", got, err)
	}
	if err := json.Unmarshal([]byte(`["NaN"]`), &got); err == nil {
		t.Error("NaN was read as a number")
	}
}
