package terminal

// Exported lists the files that were written.
func (p *Printer) Exported(paths []string) {
	for _, path := range paths {
		p.Verbatim("Wrote", path)
	}
}
