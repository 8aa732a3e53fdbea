package configs

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hone/guard"
	"hone/internal/fault"
)

// Guards are a search's [guard.Limits] as people write them, by name. Any name that is not a guard's is a tag.
type Guards struct {
	None     bool               `yaml:"none,omitempty"`
	Limits   map[string]float64 `yaml:"limits,omitempty"`
	Criteria []string           `yaml:"criteria,omitempty"`
}

const (
	lengthGuard, fallGuard, costGuard, criteriaGuard = "length", "fall", "usd_per_answer", "criteria"

	guardsHint = "write none, or limits such as length=1.5, fall=3, usd_per_answer=0.01, criteria=TEXT or theme:NAME=0"
)

var (
	guardNames = []string{lengthGuard, fallGuard, costGuard, criteriaGuard}
	// nextGuard finds a comma between two guards, and none inside a criterion's text.
	nextGuard = regexp.MustCompile(`,\s*([^\s,=]+=)`)
)

// GuardLimits returns the limits that the setting guards gives.
func (c *Config) GuardLimits() guard.Limits {
	limits := guard.Limits{None: c.Guards.None, Criteria: c.Guards.Criteria}
	tags := map[string]float64{}
	for name, limit := range c.Guards.Limits {
		switch name {
		case lengthGuard:
			limits.Length = limit
		case fallGuard:
			limits.Fall = &limit
		case costGuard:
			limits.USDPerAnswer = limit
		default:
			tags[name], limits.Tags = limit, tags
		}
	}
	return limits
}

func (*Guards) split(text string) []string {
	return strings.Split(nextGuard.ReplaceAllString(text, "\x00$1"), "\x00")
}

func (g *Guards) merge(pairs []pair, from origin, key string) error {
	if len(pairs) == 0 {
		return nil
	}
	if len(pairs) == 1 && pairs[0].bare && strings.EqualFold(pairs[0].name, "none") {
		*g = Guards{None: true}
		return nil
	}
	merged := Guards{Limits: map[string]float64{}, Criteria: slices.Clone(g.Criteria)}
	maps.Copy(merged.Limits, g.Limits)
	for _, p := range pairs {
		if err := merged.add(p); err != nil {
			return from.at(p.line, key, err)
		}
	}
	*g = merged
	return nil
}

func (g *Guards) add(p pair) error {
	name, value := keySpelling.Replace(strings.ToLower(p.name)), plainText(p.value)
	switch {
	case name == "none":
		return errors.New("none lifts every guard, so it stands alone")
	case name == "" || value == "":
		return fault.WithHint(fmt.Errorf("%q needs a name and a value", p.name), guardsHint)
	case name == criteriaGuard:
		if !slices.Contains(g.Criteria, value) {
			g.Criteria = append(g.Criteria, value)
		}
		return nil
	case p.listed:
		return fmt.Errorf("%s takes a single value", p.name)
	case !slices.Contains(guardNames, name):
		name = p.name // a tag, which the search checks against the examples
	}
	limit, err := parseDecimal(value)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case strings.HasSuffix(value, "%"):
		return fault.WithHint(fmt.Errorf("%s: it must be a number, not %q", name, value), guardsHint)
	case limit < 0:
		return fault.WithHint(fmt.Errorf("%s: it cannot be negative", name), "give the points that may be lost")
	case limit == 0 && (name == lengthGuard || name == costGuard):
		return fault.WithHint(fmt.Errorf("%s: it must be above 0", name), "0 never means unlimited")
	}
	g.Limits[name] = limit
	return nil
}
