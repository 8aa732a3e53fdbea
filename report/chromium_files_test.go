//go:build browser

package report

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/internal/phrase"
	"hone/report/internal/doc"
	"hone/run"
)

func TestBrowserCopiesTables(t *testing.T) {
	var table doc.Table
	for i, name := range []string{`=HYPERLINK("x"),a;@b`, "[*50%_&\n<b>|\\{$~^}", "-3"} {
		table.Add(doc.Label("+Name", name), doc.PlotFromZero(phrase.Gain, doc.Dot(doc.Plain, 0, "")),
			doc.Estimate("Gain", phrase.Gain, -0.02, -0.05, 0.01).With(when(i == 0, "p<0.001")).If(i < 2),
			doc.Count("Calls", 1200), doc.Label("Verdict", "", doc.Good.Says("held")))
	}
	r, dir := &Report{&doc.Document{Sections: []doc.Block{{Table: table}}}}, t.TempDir()
	if err := run.WriteFile(dir, File, r.WriteHTML); err != nil {
		t.Fatal(err)
	}
	b := newTabWithClipboard(t)
	b.open(t, filepath.Join(dir, File), 1100)
	for format, want := range map[string][]string{
		"csv": {
			`"'+Name","Gain","Gain low","Gain high","Gain note","Calls","Verdict"`,
			`"'=HYPERLINK(""x""),a;'@b",-2.0,-5.0,1.0,"p<0.001",1200,"held"`,
			`"[*50%_& <b>|\{$~^}",-2.0,-5.0,1.0,,1200,"held"`,
			`"'-3",,,,,1200,"held"`,
		},
		"markdown": {
			`| +Name | Gain | Calls | Verdict |`,
			`| --- | ---: | ---: | --- |`,
			`| =HYPERLINK("x"),a;@b | -2.0 (-5.0 to +1.0; p\<0.001) | 1,200 | held |`,
			`| \[\*50%\_\& \<b\>\|\\{\$\~^} | -2.0 (-5.0 to +1.0) | 1,200 | held |`,
			`| -3 |  | 1,200 | held |`,
		},
		"latex": {
			`\begin{tabular}{lrrl}`, `\hline`, `+Name & Gain & Calls & Verdict \\`, `\hline`,
			`=HYPERLINK(''x''),a;@b & $-$2.0 ($-$5.0 to +1.0; p\textless{}0.001) & 1,200 & held \\`,
			`{[}{*}50\%\_\& \textless{}b\textgreater{}\textbar{}\textbackslash{}\{\$\textasciitilde{}` +
				`\textasciicircum{}\} & $-$2.0 ($-$5.0 to +1.0) & 1,200 & held \\`,
			`$-$3 &  & 1,200 & held \\`, `\hline`, `\end{tabular}`,
		},
	} {
		got := b.copied(t, "[data-format="+format+"]")
		if diff := cmp.Diff(strings.Join(want, "\n")+"\n", got); diff != "" {
			t.Errorf("%s: %s", format, diff)
		}
	}
}

// savedCharts presses every button that saves a chart, and returns each file with the words that it must hold.
const savedCharts = `{
	const blobs = [];
	URL.createObjectURL = blob => (blobs.push(blob), "");
	HTMLAnchorElement.prototype.click = () => {};
	Promise.all([...document.querySelectorAll("[data-save]")].map(async button => {
		button.click();
		const frame = button.closest("figure") ?? button.closest(".table").parentElement;
		const words = frame.querySelectorAll(
			":scope > .legend span, :scope > .table thead button, :scope > [data-chart] text");
		return {Words: [...words].map(e => e.textContent), SVG: await blobs.at(-1).text()};
	}))
}`

func TestBrowserSavesCompleteCharts(t *testing.T) {
	b := newTab(t)
	b.emulate(t, "screen", "dark")
	for _, f := range []fixture{searchRun, compareRun, auditRun} {
		b.open(t, written(t)(save(f.dir(t))), 1100)
		charts := eval[[]struct {
			Words []string
			SVG   string
		}](t, b, savedCharts)
		if len(charts) < 3 {
			t.Fatalf("%s has %d charts", f.name, len(charts))
		}
		for i, chart := range charts {
			if err := xml.Unmarshal([]byte(chart.SVG), new(struct{})); err != nil {
				t.Errorf("%s, chart %d: %v", f.name, i, err)
			}
			text := strings.ReplaceAll(textOf(chart.SVG), " ", "")
			for _, words := range append(chart.Words, "Simulated") {
				says(t, text, strings.ReplaceAll(words, " ", ""))
			}
			says(t, chart.SVG, `xmlns="http://www.w3.org/2000/svg"`, `fill="#ffffff"`, `stroke="rgb(`)
			omits(t, strings.ToLower(chart.SVG), "var(", "class=", "currentcolor", "<img")
			if folder := os.Getenv("HONE_SCREENSHOTS"); folder != "" {
				path := filepath.Join(folder, fmt.Sprintf("%s-%d.svg", f.name, i))
				written(t)(path, os.WriteFile(path, []byte(chart.SVG), 0o600))
			}
		}
	}
}
