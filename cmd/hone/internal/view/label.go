package view

import (
	"hone/audit/labels"
	"hone/internal/phrase"
)

// Sample says what to do with a sample for experts. next is the command that reads it back.
func (p *Printer) Sample(sample labels.Sample, next string) {
	p.Line("Drew %s of the run's %s at random.",
		phrase.Count(sample.Rows), phrase.Counted(sample.Verdicts, "verdict"))
	p.Verbatim("File:", sample.File)
	p.Blank()
	p.Line(`Ask your experts to write yes under "met" where the criterion describes the answer, ` +
		`even if it describes a fault, and no where it does not. A blank cell skips the row. ` +
		`Give each expert a copy of the file.`)
	p.Blank()
	p.Verbatim("Then:", next)
}
