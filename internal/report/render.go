package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"
)

// The page's own files, and Observable Plot with D3, which it stands on: see assets/plot/LICENSE.
//
//go:embed assets/*.tmpl assets/*.css assets/*.js assets/plot/*.js assets/plot/LICENSE
var assets embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(assets, "assets/*.tmpl"))
})

// document is a page with the files that it needs, inlined.
type document struct {
	*page
	Policy   string
	Style    template.CSS
	Scripts  []template.JS
	Licences string
}

func (p *page) render(w io.Writer) error {
	d := document{page: p, Style: template.CSS(asset("page.css") + asset("figures.css"))}
	scripts := []string{"copy.js", "tables.js"}
	if p.Browser != nil {
		scripts, d.Style = append(scripts, "browser.js"), d.Style+template.CSS(asset("browser.css"))
	}
	if p.HasCharts() {
		scripts, d.Licences = append(scripts, "plot/d3.min.js", "plot/plot.umd.min.js", "charts.js"), asset("plot/LICENSE")
	}
	var hashes []string
	for _, name := range scripts {
		script := asset(name)
		sum := sha256.Sum256([]byte(script))
		d.Scripts, hashes = append(d.Scripts, template.JS(script)), append(hashes, "'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'")
	}
	// Nothing may be fetched, and only these very scripts may run. The chart library writes styles of its own.
	d.Policy = "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; script-src " + strings.Join(hashes, " ")
	if err := templates().ExecuteTemplate(w, "page.tmpl", d); err != nil {
		return fmt.Errorf("render the report: %w", err)
	}
	return nil
}

// asset returns an embedded file with the line ends that a browser hashes, however it was checked out.
func asset(name string) string {
	data, _ := assets.ReadFile("assets/" + name) // every name is a constant, and tested
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}
