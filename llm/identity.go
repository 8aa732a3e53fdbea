package llm

import (
	"cmp"

	"hone/internal/modelid"
)

// Same reports whether a and b are one model, under any alias, provider prefix, dated snapshot or quantization.
func Same(a, b *Model) bool {
	return modelid.Canonical(a.identity()) == modelid.Canonical(b.identity()) ||
		cmp.Or(a.ID, a.Name) == cmp.Or(b.ID, b.Name)
}

// Family returns the line of models that m belongs to, such as "gpt", "claude" or "llama", or "" when it is unknown.
func Family(m *Model) string { return modelid.Family(m.identity()) }

// identity is the model's id, unless only its name says what it is, as with a private deployment.
func (m *Model) identity() string {
	if m.ID == "" || modelid.Family(m.ID) == "" && modelid.Family(m.Name) != "" {
		return m.Name
	}
	return m.ID
}
