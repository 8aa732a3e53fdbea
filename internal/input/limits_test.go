package input

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"hone/internal/fault"
)

// endless repeats one byte, and counts how many it gave.
type endless struct {
	fill byte
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return copy(p, bytes.Repeat([]byte{e.fill}, len(p))), nil
}

func readStream(l Layout, name string, content io.Reader, emit emitter) error {
	return l.readText(&source{Reader: bufio.NewReader(content), name: name}, emit)
}

func TestAnEndlessLineIsRefusedAtTheLimit(t *testing.T) {
	for _, c := range []struct {
		name, start string
		fill        byte
	}{
		{"a.jsonl", `{"prompt": "`, 'x'},
		{"a.jsonl", `{"a": NaN, "prompt": "`, 'x'},
		{"a.jsonl", `{"prompt": `, '['},
		{"a.jsonl", "", '['},
		{"a.jsonl", "", ' '},
		{"a.jsonl", "", 'x'},
		{"a.csv", "name,judge_score\n", 'x'},
		{"a.csv", "name,judge_score\n", ','},
		{"a.csv", "name,judge_score\n\"", '\n'},
		{"a.csv", "", 'x'},
	} {
		line := &endless{fill: c.fill}
		err := readStream(scoresLayout, c.name, io.MultiReader(strings.NewReader(c.start), line), func(r Record) error {
			return r.err
		})
		if !fault.IsMisuse(err) || line.read > maxRecordBytes+4*bufferSize {
			t.Errorf("%q then %q: read %d bytes, got %v", c.start, c.fill, line.read, err)
		}
	}
}

func TestAFileMayBeLargerThanARecord(t *testing.T) {
	cell, rows := strings.Repeat("x", 1<<20), maxRecordBytes>>20+2
	for _, content := range []string{
		`{"data": [` + strings.Repeat(`{"name": "`+cell+`"},`, rows) + "]}",
		"name,judge_score\n" + strings.Repeat(cell+",1\n", rows),
	} {
		n := 0
		if err := readStream(scoresLayout, "a", strings.NewReader(content), func(Record) error {
			n++
			return nil
		}); n != rows || err != nil {
			t.Errorf("%.20q: got %d records, %v", content, n, err)
		}
	}
}

func TestALongListIsRefused(t *testing.T) {
	if _, err := fieldOf("[" + strings.Repeat("0,", maxItems) + "0]").List(); err == nil ||
		!strings.Contains(err.Error(), "limit of 100000") {
		t.Errorf("got %v", err)
	}
}

func TestRecordsAreCutRightWhereverAReadEnds(t *testing.T) {
	tricky := rapid.StringOf(rapid.RuneFrom([]rune("\\\"{}[],:'/#\n é\u2028")))
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		var file bytes.Buffer
		var want, got []string
		for _, object := range rapid.SliceOf(rapid.MapOf(tricky, rapid.SliceOf(tricky))).Draw(t, "objects") {
			text, _ := json.Marshal(object)
			file.Write(text)
			want = append(want, string(text))
		}
		text := bufio.NewReader(iotest.OneByteReader(&file))
		err := scoresLayout.readJSON("a", text, func(r Record) error {
			if again := newRecord(r.at, "", r.value); !slices.Equal(r.fields, again.fields) {
				t.Fatalf("got the fields %v, want %v", r.fields, again.fields)
			}
			got = append(got, string(r.Raw()))
			return nil
		})
		if err != nil || strings.Join(got, "\n") != strings.Join(want, "\n") {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestNearJSONIsMendedAcrossReads(t *testing.T) {
	const rows = 5000 // a record's length is odd, so reads end at many places in it
	record := `{'name': 'it\'s', "met": False, "n": NaN, "l": [None,` + "\n],}, // it's\n"
	n := 0
	content := `{"bulk": [1, NaN], "meta": {"rows": [` + zoe + strings.Repeat(record, rows) + `], "bulk": [1,]}}`
	err := readStream(scoresLayout, "a", strings.NewReader(content), func(r Record) error {
		want := `{"name": "it's", "met": false, "n": null, "l": [null` + "\n]}"
		if n++; n > 1 && (string(r.Raw()) != want || r.at.line != 2*n-3) {
			t.Fatalf("%s: got %s", r.Position(), r.Raw())
		}
		return nil
	})
	if n != rows+1 || err != nil {
		t.Errorf("got %d records, %v", n, err)
	}
}

func BenchmarkJSON(b *testing.B) {
	criterion := `{"criterion": "` + strings.Repeat("some words ", 20) + `\n", "points": 5, "tags": ["axis:a", "b"]},`
	long := `{"name": "` + strings.Repeat(`A line of \"text\".\n`, 200) + `", "rubrics": [` +
		strings.Repeat(criterion, 12) + "{}]}\n"
	for name, record := range map[string]string{
		"short": zoe + "\n", "long": long, "NaN": strings.Replace(long, "{}", "NaN", 1),
	} {
		content := strings.Repeat(record, 4<<20/len(record))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				err := readStream(scoresLayout, "a", strings.NewReader(content), func(Record) error { return nil })
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// FuzzRecords checks that any bytes give either records of valid JSON or a misuse, and never a crash.
func FuzzRecords(f *testing.F) {
	for _, content := range ordinaryForms {
		f.Add(content)
	}
	for _, c := range badFiles {
		f.Add(c.content)
	}
	f.Add("name,judge_score\n\"[{'a': None, 'b': 'it\\'s'}]\",\"1,5\"\n")
	f.Fuzz(func(t *testing.T, content string) {
		var visit func(r Record, depth int)
		visit = func(r Record, depth int) {
			if !json.Valid(r.Raw()) {
				t.Fatalf("Raw gave %q", r.Raw())
			}
			_, _ = r.Bool()
			_, _ = r.Strings()
			if items, _ := r.List(); r.IsList() && depth < 3 {
				for _, item := range items {
					visit(item, depth+1)
				}
			}
			for _, member := range r.Fields() {
				if depth < 3 {
					visit(member, depth+1)
				}
			}
		}
		err := readStream(scoresLayout, "fuzz", strings.NewReader(content), func(r Record) error {
			visit(r, 0)
			return r.err
		})
		if err != nil && !fault.IsMisuse(err) {
			t.Fatalf("not a misuse: %v", err)
		}
	})
}
