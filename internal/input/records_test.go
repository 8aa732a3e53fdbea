package input

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"hone/internal/fault"
)

func saved(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func utf16(order unicode.Endianness, bom unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, bom).NewEncoder().String(text)
	return encoded
}

var scoresLayout = Layout{
	Columns: []string{"name|who", "judge_score"}, Lists: []string{"data", "meta.rows"}, Skip: []string{"bulk"},
}

// readScores returns "name=score" for each record, as far as it gets.
func readScores(path string) (string, error) {
	var got []string
	for r, err := range scoresLayout.Records(path) {
		if err != nil {
			return strings.Join(got, " "), err
		}
		score, err := r.Get("judge_score").Number()
		if err != nil {
			return strings.Join(got, " "), err
		}
		got = append(got, fmt.Sprintf("%s=%g", r.Get("name", "who").String(), score))
	}
	return strings.Join(got, " "), nil
}

const (
	zoe        = `{"name": "Zoë", "judge_score": 0.5}`
	li         = `{"name": "李", "judge_score": -2}`
	cleanLines = zoe + "\n" + li + "\n"
	cleanTable = "name,judge_score\nZoë,0.5\n李,-2\n"
	wantScores = "Zoë=0.5 李=-2"
)

var ordinaryForms = map[string]string{
	"clean.jsonl":         cleanLines,
	"no-last-line-end":    zoe + "\n" + li,
	"crlf.jsonl":          zoe + "\r\n\r\n  \r\n" + li + "\r\n",
	"cr.jsonl":            zoe + "\r" + li,
	"bom.jsonl":           "\ufeff" + cleanLines,
	"joined.jsonl":        "\ufeff" + zoe + "\ufeff" + li,
	"comments.jsonl":      "# exported {today}\n" + zoe + "\n// checked\n" + li,
	"fenced":              "```json\n" + cleanLines + "```\n",
	"fenced.csv":          "```csv\n" + cleanTable + "```\n",
	"utf16le.jsonl":       utf16(unicode.LittleEndian, unicode.UseBOM, cleanLines),
	"utf16be.jsonl":       utf16(unicode.BigEndian, unicode.UseBOM, cleanLines),
	"zipped.jsonl.gz":     gzipped(cleanLines),
	"zipped-misnamed":     gzipped(zoe+"\n") + gzipped(li),
	"misnamed.csv":        cleanLines,
	"array.json":          "[\n" + zoe + ",\n" + li + "\n]",
	"trailing-commas":     `[{"name": "Zoë", "judge_score": 0.5,}, ` + li + `,]`,
	"pretty.json":         strings.ReplaceAll(cleanLines, " ", "\n  "),
	"wrapped.json":        `{"version": [1], "Data": [` + zoe + "," + li + `], "count": 2}`,
	"wrapped-deeper.json": `{"bulk": [["}"], "]"], "meta": {"rows": [` + zoe + "," + li + `]}}`,
	"own-data-field":      `{"data": [{"x": 1}], "name": "Zoë", "judge_score": 0.5}` + li,
	"python-nan.jsonl":    `{"name": "Zoë", "note": NaN, "judge_score": 0.5}` + li,
	"spellings.jsonl":     `{"Name": "Zo\u00eb", "Judge Score": " 0,5"} {"WHO": "李", "judgeScore": "−2"}`,
	"escapes.jsonl":       `{"a": "\\", "b": "\"}", "name": "Zoë", "judge_score": 5e-1}` + li,

	"clean.csv":      cleanTable,
	"excel.csv":      "\ufeffName;Judge Score\r\nZoë;0,5\r\n李;-2\r\n;\r\n",
	"sep-line.csv":   "sep=;\nname;judge_score\nZoë;0,500\n李;-2\n",
	"title.csv":      "[Draft] Scores, \"May\",,\n,,\n" + cleanTable,
	"unicode.txt":    utf16(unicode.LittleEndian, unicode.UseBOM, "name\tjudge_score\r\nZoë\t0.5\r\n李\t-2\r\n"),
	"mac.csv":        strings.ReplaceAll(cleanTable, "\n", "\r"),
	"mac-cells.csv":  "note,name,judge_score\r\"a\nb\",Zoë,0.5\r,李,-2",
	"spaces.csv":     "who , judge_score\n\"Zoë\", \"0,5\"\n\n李 , -2 ,,\n",
	"index.csv":      ",judge_score,name\n0,50%,Zoë\n1,-2.0,李\n",
	"joined.csv":     "\ufeffname,judge_score\nZoë,0.5\n\ufeffname,judge_score\n李,-2\n",
	"multi-line.csv": "note,name,judge_score\n\"a\nb, \"\"c\"\"\",Zoë,0.5\n,李,-2\n",
	"zipped.csv.gz":  gzipped(cleanTable),
}

func TestEveryOrdinaryFormReadsAlike(t *testing.T) {
	for name, content := range ordinaryForms {
		if got, err := readScores(saved(t, name, content)); got != wantScores || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestStandardInput(t *testing.T) {
	file, err := os.Open(saved(t, "in", gzipped(cleanLines)))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = file
	if got, err := readScores("-"); got != wantScores || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

var badFiles = []struct{ name, content, want string }{
	{"a.jsonl", zoe + "\n\n" + `{"name": "x"}`, "a.jsonl: line 3 (record 2): judge_score is missing"},
	{"a.jsonl", `{"judge_score": "\u001b[2Jhigh"}`, `line 1: judge_score must be a number, not "\x1b[2Jhigh"`},
	{"a.jsonl", `{"judge_score": 1, "Judge_Score": 2}`, "has two different values for judge_score"},
	{
		"a.jsonl", zoe + "\n" + `{"name": "x", "judge_score": 1` + "\n" + li,
		"line 2: is not valid JSON: invalid character '{'",
	},
	{"a.jsonl", zoe + "\n" + `{"name": "a "b" c"}`, `line 2: is not valid JSON: invalid character 'b'`},
	{"a.jsonl", zoe + "\n" + li[:20], "line 2: is cut short"},
	{"a.json", "[" + zoe + ",", "its list has no closing ] after record 1"},
	{"a.json", `{"data": [` + zoe + `]`, "is cut short"},
	{"a.json", `{"bulk": ["x"`, "is cut short"},
	{"a.jsonl", zoe + "\n42\n", `line 2: a record must be a JSON object, not "42"`},
	{"a.jsonl", "<!DOCTYPE html>", `not "<!DOCTYPE html>"`},
	{"a.jsonl", `{"a":` + strings.Repeat("[", maxDepth), "nested deeper than the limit of 64"},
	{"a.jsonl", li + "\n{\"name\": \"Zo\xeb\"}", "line 2 is not UTF-8 text"},
	{"a.jsonl", "\ufeff{\"name\": \"Zo\xeb\"}", "line 1 is not UTF-8 text"},
	{"a.jsonl", "\xe9" + cleanLines, "line 1 is not UTF-8 text"},
	{"a.jsonl", utf16(unicode.LittleEndian, unicode.IgnoreBOM, zoe), "line 1 is not UTF-8 text"},
	{"a.jsonl.gz", gzipped(cleanLines)[:40], "the file is cut short"},
	{"a.jsonl.gz", gzipped(cleanLines)[:5], "the file is cut short"},
	{"a.xlsx", "PK\x03\x04", "is a damaged or unfinished workbook"},
	{"a.parquet", "PAR1 and no more", "damaged or unfinished Parquet file"},
	{"a.csv", "name,judge_score\nx,1\nZo\xeb,1\n", "line 3 is not UTF-8 text"},
	{"a.csv", "Title\nname,score\nx,1\n", "line 2: the header has no column judge_score"},
	{"a.csv", "x,1\ny,2\n", "nor a table whose header has name, judge_score"},
	{"a.csv", "Title\nname,judge_score\nx,0,5\n", "line 3 (record 1): has 3 cells, but the header has 2"},
	{"a.csv", "name,judge_score,\nx,0,5\n", "has 3 cells, but the header has 2"},
	{"a.csv", "name,judge_score\nx,\"1,250\"\n", "is ambiguous: write \"1,250\" as 1250 or 1.250"},
	{"a.csv", "name,judge_score\n\"x,1\ny,2\n", "line 2 (record 1): has a stray or unclosed quotation mark"},
	{"a.csv", "name,judge_score,judge_score\nx,1,2\n", "has two different values"},
}

func TestBadFilesGetAMessageThatNamesTheCause(t *testing.T) {
	for _, c := range badFiles {
		_, err := readScores(saved(t, c.name, c.content))
		if !fault.IsMisuse(err) || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.name) {
			t.Errorf("%.60q: got %v, want %s", c.content, err, c.want)
		}
	}
	for path, want := range map[string]string{t.TempDir(): "cannot read", "absent.jsonl": "cannot read absent.jsonl"} {
		if _, err := readScores(path); !fault.IsMisuse(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
}

func TestEmptyFilesHaveNoRecords(t *testing.T) {
	for _, content := range []string{"", "\ufeff", " \r\n", "[]", gzipped(""), "name,judge_score\n"} {
		if got, err := readScores(saved(t, "empty", content)); got != "" || err != nil {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
}

func TestWrapperIsHandedOverWithoutItsBulk(t *testing.T) {
	bulk := strings.Repeat(`"`+strings.Repeat("x", 1<<20)+`",`, maxRecordBytes>>20)
	path := saved(t, "a.json", `{"bulk": [`+bulk+`""], "meta": {"rows": [`+zoe+`], "n": 1}, "score": 3}`)
	layout := scoresLayout
	var seen []string
	layout.Wrapper = func(r Record) { seen = append(seen, string(r.Raw())) }
	for r, err := range layout.Records(path) {
		if err != nil {
			t.Fatal(err)
		}
		seen = append(seen, string(r.Raw()))
	}
	if want := []string{zoe, `{"bulk": [], "meta": {"rows": [], "n": 1}, "score": 3}`}; !slices.Equal(seen, want) {
		t.Errorf("got %q, want %q", seen, want)
	}
}

func TestACallerMayStopEarly(t *testing.T) {
	for name, content := range ordinaryForms {
		for r, err := range scoresLayout.Records(saved(t, name, content)) {
			if got := r.Get("name", "who").String(); got != "Zoë" || err != nil {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
			break
		}
	}
}

func TestHeaderIsFoundWithoutColumns(t *testing.T) {
	var rows []string
	for r, err := range Table(saved(t, "a.csv", "Scores\n\na;b\n1;\"x\"\"\"\n")) {
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, r.Position()+" "+string(r.Raw()))
	}
	if want := []string{`line 4 (record 1) {"a":"1","b":"x\""}`}; !slices.Equal(rows, want) {
		t.Errorf("got %q, want %q", rows, want)
	}
}

func TestReadTextGivesPlainLines(t *testing.T) {
	for _, content := range []string{
		"é\nb\n", "\ufeffé\r\nb\r", utf16(unicode.LittleEndian, unicode.UseBOM, "é\r\nb\r\n"), gzipped("é\nb\n"),
	} {
		if got, err := ReadText(saved(t, "a.txt", content)); got != "é\nb\n" || err != nil {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
	if _, err := ReadText(saved(t, "a.txt", "a\ncaf\xe9")); !fault.IsMisuse(err) ||
		!strings.Contains(err.Error(), "line 2 is not UTF-8") {
		t.Errorf("Latin-1 text: got %v", err)
	}
}
