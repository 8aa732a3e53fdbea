package launch

import (
	"cmp"
	"io"

	"hone/cmd/hone/internal/view"
	"hone/report"
)

// Console is where a command writes: results to Stdout, and all else to Stderr.
type Console struct {
	Stdout, Stderr io.Writer
	JSON           bool
}

// Print writes a result: as JSON if that was asked for, and otherwise through show.
func (c Console) Print(result any, show func(*view.Printer)) error {
	out := view.New(c.Stdout)
	if c.JSON {
		return out.JSON(result)
	}
	show(out)
	return out.Err()
}

// present saves the report of the run in dir, finished or not, and prints its result.
// A check that has not passed is an error.
func (c Console) present(dir string, result any) error {
	page, err := report.Read(dir)
	if err != nil {
		return cmp.Or(c.Print(result, func(*view.Printer) {}), err)
	}
	path, saveErr := page.Save() // if it fails, the result is printed all the same
	forCI, verdict := concludeCheck(dir, result, page)
	printErr := c.Print(result, func(p *view.Printer) {
		_ = page.WriteText(p) // the printer keeps the error
		if saveErr == nil {
			p.Blank()
			p.Verbatim("Report:", path)
		}
		for _, path := range forCI {
			p.Verbatim("For CI:", path)
		}
	})
	return cmp.Or(printErr, saveErr, verdict)
}
