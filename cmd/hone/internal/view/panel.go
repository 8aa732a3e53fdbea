package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"hone/internal/terminal"
)

// panel is a few lines at the foot of a terminal that are redrawn in place.
type panel struct {
	*Printer
	height int
}

// draw shows a bar over the fields. The bar is never full, since it is shown only while work remains.
func (p *panel) draw(progress float64, fields []terminal.Field) {
	const gap = "  "
	const labelWidth, widestBar, tallestField = 6, 50, 3
	width := p.Columns() - 1 // a character in the last column makes some terminals wrap
	progress = min(max(progress, 0), 0.99)
	length := min(width-len(gap+gap+"99%"), widestBar)
	filled := int(progress * float64(length))
	bar := p.Paint(terminal.Good, strings.Repeat("█", filled)) +
		p.Paint(terminal.Faint, strings.Repeat("░", length-filled))
	lines := []string{fmt.Sprintf("%s%s%s%2d%%", gap, bar, gap, int(100*progress))}
	for _, field := range fields {
		if field.Value == "" {
			continue
		}
		prefix := gap + p.Paint(terminal.Faint, fmt.Sprintf("%-*s ", labelWidth, field.Label))
		indent := ansi.StringWidth(prefix)
		wrapped := strings.SplitN(terminal.Wrap(terminal.OneLine(field.Value), width-indent), "\n", tallestField)
		for _, line := range wrapped {
			lines = append(lines, prefix+ansi.Truncate(strings.ReplaceAll(line, "\n", " "), width-indent, "…"))
			prefix = strings.Repeat(" ", indent)
		}
	}
	p.replace(append([]string{""}, lines...))
}

func (p *panel) erase() {
	if p.height > 0 {
		p.replace(nil)
	}
}

// replace writes over the old lines in one write, which does not flicker.
func (p *panel) replace(lines []string) {
	var frame strings.Builder
	frame.WriteString("\r")
	if p.height > 0 {
		frame.WriteString(ansi.CursorUp(p.height))
	}
	for _, line := range lines {
		frame.WriteString(line + ansi.EraseLineRight + "\n")
	}
	p.Raw(frame.String() + ansi.EraseScreenBelow)
	p.height = len(lines)
}

// Download returns the function to tell of a download's bytes, from one goroutine, and the one to call when it ends.
func (p *Printer) Download() (progress func(done, total int64), end func()) {
	view := panel{Printer: p}
	var shown time.Time
	return func(done, total int64) {
		text := fmt.Sprintf("%.0f of %.0f MB downloaded", float64(done)/1e6, float64(total)/1e6)
		switch since := time.Since(shown); {
		case p.Columns() > 0 && since >= redrawEvery:
			view.draw(float64(done)/float64(max(total, 1)), []terminal.Field{field("data", text)})
		case since >= logEvery:
			p.Line("data: %s", text)
		default:
			return
		}
		shown = time.Now()
	}, view.erase
}
