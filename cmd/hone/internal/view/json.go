package view

import (
	"encoding/json"
	"fmt"
	"strings"

	"hone/internal/terminal"
)

// JSON writes value as indented JSON, with every character that a terminal would obey as an escape.
func (p *Printer) JSON(value any) error {
	var encoded, safe strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("encode the result: %w", err)
	}
	for _, r := range encoded.String() {
		if terminal.Acts(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	p.Raw(safe.String())
	return p.Err()
}
