// Package page draws a document as one HTML file that works offline.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hone/report/internal/doc"
	"hone/report/internal/glossary"
)

// The page's own files, and Observable Plot with D3, which it stands on: see assets/plot/LICENSE.
//
//go:embed assets/*.tmpl assets/*.css assets/*.js assets/plot/*.js assets/plot/LICENSE
var assets embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"blocks": doc.Page.Blocks, "facts": doc.Page.Facts, "layout": layOut, "minus": minus,
		"json": func(c doc.Chart) (string, error) {
			data, err := json.Marshal(c)
			return string(data), err
		},
	}).ParseFS(assets, "assets/*.tmpl"))
})

// page is a document with the files that it needs, inlined.
type page struct {
	*doc.Document
	Terms    []glossary.Term
	Policy   string
	Style    template.CSS
	Scripts  []template.JS
	Licences string
}

// Write draws d. Every text in it is escaped.
func Write(w io.Writer, d *doc.Document) error {
	p := page{Document: d, Terms: glossary.Of(d), Style: template.CSS(asset("page.css") + asset("figures.css"))}
	scripts := []string{"copy.js", "tables.js", "formats.js", "save.js"}
	if d.Browser != nil {
		scripts, p.Style = append(scripts, "browser.js"), p.Style+template.CSS(asset("browser.css"))
	}
	if hasCharts(d.Sections) {
		scripts = append(scripts, "plot/d3.min.js", "plot/plot.umd.min.js", "charts.js")
		p.Licences = asset("plot/LICENSE")
	}
	// Nothing may be fetched, and only these very scripts may run. The chart library writes styles of its own.
	p.Policy = "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; script-src"
	for _, name := range scripts {
		script := asset(name)
		sum := sha256.Sum256([]byte(script))
		p.Scripts = append(p.Scripts, template.JS(script))
		p.Policy += " 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	if err := templates().ExecuteTemplate(w, "page.tmpl", p); err != nil {
		return fmt.Errorf("render the report: %w", err)
	}
	return nil
}

func hasCharts(blocks []doc.Block) bool {
	return slices.ContainsFunc(blocks, func(b doc.Block) bool { return len(b.Charts) > 0 || hasCharts(b.Blocks) })
}

// asset returns an embedded file with the line ends that a browser hashes, however it was checked out.
func asset(name string) string {
	data, _ := assets.ReadFile("assets/" + name) // every name is a constant, and tested
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

var negative = regexp.MustCompile(`(^|[ (])-(\d)`)

// minus gives the negative figures in one of hone's own sentences a true minus sign.
func minus(text string) string { return negative.ReplaceAllString(text, "$1−$2") }
