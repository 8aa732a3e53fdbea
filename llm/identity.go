package llm

import (
	"cmp"
	"slices"

	"hone/internal/modelid"
)

// Same reports whether a and b are one model, under any alias, provider prefix, dated snapshot or quantization.
func Same(a, b *Model) bool {
	return modelid.Same(a.identity(), b.identity()) || cmp.Or(a.ID, a.Name) == cmp.Or(b.ID, b.Name)
}

// Same is [Same] that also goes by the models that a's and b's replies have named. A private name that two
// servers both give, such as "default", says nothing.
func (c *Client) Same(a, b *Model) bool {
	names := func(m *Model) []string { return append(slices.Clip(c.Traits(m).Served), m.identity()) }
	for _, x := range names(a) {
		for _, y := range names(b) {
			if modelid.Same(x, y) && (a.Endpoint == b.Endpoint || modelid.Family(x) != "") {
				return true
			}
		}
	}
	return Same(a, b)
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
