// Package view shows what only the command has to show: errors, JSON, the state of a run and its live progress.
package view

import (
	"io"
	"sync"

	"hone/internal/terminal"
)

// Printer writes to one stream. But for [Printer.Aside], it is not safe for concurrent use.
type Printer struct {
	*terminal.Printer

	mu     sync.Mutex
	asides []string
}

// New returns a Printer that wraps and colours its text when out is a terminal.
func New(out io.Writer) *Printer { return &Printer{Printer: terminal.New(out)} }

// Aside has [Printer.Watch] show a text of several lines above its panel, such as a program's standard error.
func (p *Printer) Aside(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asides = append(p.asides, text)
}

func (p *Printer) takeAsides() (asides []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	asides, p.asides = p.asides, nil
	return asides
}

func field(label, value string) terminal.Field { return terminal.Field{Label: label, Value: value} }
