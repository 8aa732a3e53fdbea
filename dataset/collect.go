package dataset

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"hone/internal/fault"
	"hone/internal/input"
)

// collection joins the records of a file into examples.
type collection struct {
	Reader
	file     string
	examples []*collected
	byKey    map[string]*collected
	previous *collected // that of the row above
}

type collected struct {
	*part
	disputed []string // the variables on which its records disagree
}

func (c *collection) add(p *part) error {
	if p.place.IsFirst() {
		c.previous = nil
	}
	if p.ID == "" && p.Conversation == nil && len(p.Rubric) == 0 {
		return nil // a row of sums
	}
	key := p.key()
	into := c.byKey[key]
	if above := c.previous; p.ID == "" && above != nil && above.shape != listed && p.continues(above.part) {
		into = above
	}
	if into == nil {
		c.previous = &collected{part: p}
		c.examples, c.byKey[key] = append(c.examples, c.previous), c.previous
		return nil
	}
	c.previous = into
	problem := into.merge(p)
	if problem == "" {
		problem = into.mergeVariables(p, c.Placeholders)
	}
	if problem == "" {
		return nil
	}
	same := "are one example"
	if p.ID != "" || p.shape == listed {
		same = fmt.Sprintf("have the same prompt_id, %q", cmp.Or(p.ID, p.madeID()))
	}
	return fault.WithHint(
		fault.Misusef("%s: %s and %s %s, but %s", c.file, into.place.Position(), p.place.Position(), same, problem),
		"remove or mend one of them, or give each its own prompt_id")
}

// key is the same for the records of one example.
func (p *part) key() string {
	switch {
	case p.ID != "":
		return p.ID
	case p.shape == listed:
		return p.madeID()
	}
	key := "\x00" + p.asTyped() + (&Example{Answer: p.Answer}).digest()
	if p.shape == inCells {
		key += p.variablesDigest()
	}
	return key
}

// continues reports whether a row without an id belongs to the example above it: it leaves the prompt blank,
// or has one more criterion for the same.
func (p *part) continues(above *part) bool {
	return p.Conversation == nil || p.shape == perCriterion && p.asks(above)
}

// asks reports whether two records have the same conversation. Where people type it again for each row, its
// spacing may differ.
func (p *part) asks(other *part) bool {
	return sameJSON(Example{Conversation: p.Conversation}, Example{Conversation: other.Conversation}) ||
		p.shape != listed && p.asTyped() == other.asTyped()
}

// asTyped is a digest of the conversation, apart from its spacing.
func (p *part) asTyped() string {
	messages := slices.Clone(p.Conversation)
	for i, m := range messages {
		messages[i].Text = strings.Join(strings.Fields(norm.NFC.String(m.Text)), " ")
	}
	return (&Example{Conversation: messages}).digest()
}

// madeID is the id of an example that has none. Run folders hold it, so it may never change.
func (p *part) madeID() string {
	return (&Example{Conversation: p.Conversation, Rubric: p.Rubric, Answer: p.Answer}).digest()[:16]
}

func (p *part) variablesDigest() string {
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendf(nil, "%q", p.Variables)))
}

// merge adds a later record to an example, or says how they differ.
func (e *collected) merge(p *part) (problem string) {
	if e.Conversation == nil {
		e.Conversation, e.noPrompt = p.Conversation, p.noPrompt
	}
	if p.Conversation != nil && !p.asks(e.part) {
		return "different conversations"
	}
	if e.shape == listed && p.shape == listed {
		switch a, b := e.Example, p.Example; {
		case !sameJSON(Example{Rubric: a.Rubric}, Example{Rubric: b.Rubric}):
			return "different rubrics"
		case !slices.Equal(a.Tags, b.Tags) || a.Group != b.Group || a.Ideal != b.Ideal || a.Answer != b.Answer:
			return "different tags, groups or ideal answers"
		}
		return ""
	}
	theme := e.Theme()
	if !agree(&theme, p.Theme()) || !agree(&e.Group, p.Group) ||
		!agree(&e.Ideal, p.Ideal) || !agree(&e.Answer, p.Answer) {
		return "different themes, groups or answers"
	}
	for _, criterion := range p.Rubric {
		switch i := slices.IndexFunc(e.Rubric, func(c Criterion) bool { return c.Text == criterion.Text }); {
		case len(e.Rubric) > maxCriteria:
			return fmt.Sprintf("more than the limit of %d criteria", maxCriteria)
		case i < 0:
			e.Rubric = append(e.Rubric, criterion)
		case !reflect.DeepEqual(e.Rubric[i], criterion):
			return "different points, tags or checks for one criterion"
		}
	}
	e.Tags, e.weighted, e.noPoints = union(e.Tags, p.Tags), e.weighted || p.weighted, cmp.Or(e.noPoints, p.noPoints)
	return ""
}

func sameJSON(a, b Example) bool { return reflect.DeepEqual(a, b) || a.digest() == b.digest() }

// agree fills a blank, and reports whether the two are now the same or the other is blank.
func agree(into *string, other string) bool {
	*into = cmp.Or(*into, other)
	return other == "" || *into == other
}

// mergeVariables drops those on which the records disagree, such as a row's number or a note on its criterion.
func (e *collected) mergeVariables(p *part, placeholders []string) (problem string) {
	for _, name := range slices.Sorted(maps.Keys(p.Variables)) {
		value := e.Variables[name]
		switch _, notNumber := input.ParseNumber(p.Variables[name]); {
		case slices.Contains(e.disputed, name):
		case agree(&value, p.Variables[name]):
			if e.Variables == nil {
				e.Variables = map[string]string{}
			}
			e.Variables[name] = value
		case input.HasName(placeholders, name):
			return fmt.Sprintf("different values for {{%s}}", name)
		case !e.weighted && p.shape != listed && notNumber == nil && !numbersRows.MatchString(name):
			return fmt.Sprintf("no points, and different numbers under %.40q: if those are the points, "+
				"call the column so", name)
		default:
			e.disputed = append(e.disputed, name)
			delete(e.Variables, name)
		}
	}
	return ""
}

// numbersRows matches the name of a column whose numbers only count its rows.
var numbersRows = regexp.MustCompile(`(?i)(id|index|no|nr|number|row|item|order|#)\.?$|^unnamed`)

// finish gives the examples their ids and the shared rubric, and checks them.
func (c *collection) finish() ([]*Example, error) {
	taken := map[string]int{}
	made := map[*part]bool{}
	for _, e := range c.examples {
		if e.ID == "" {
			e.ID, made[e.part] = e.madeID(), true
		}
		taken[e.ID]++
	}
	examples := make([]*Example, len(c.examples))
	for i, e := range c.examples {
		if made[e.part] && taken[e.ID] > 1 { // they differ only in their variables
			e.ID = e.ID + "-" + e.variablesDigest()
		}
		var err error
		if examples[i], err = c.complete(e.part); err != nil {
			return nil, err
		}
	}
	return examples, nil
}

// complete returns the example of a part that has its id.
func (r Reader) complete(p *part) (*Example, error) {
	if p.weighted && p.noPoints != nil {
		return nil, p.noPoints
	}
	if p.noPrompt != nil {
		return nil, p.noPrompt
	}
	if len(p.Variables) == 0 {
		p.Variables = nil
	}
	e, err := r.Rubric.addTo(&p.Example)
	if err != nil {
		return nil, p.place.Errorf("%w", err)
	}
	return e, nil
}
