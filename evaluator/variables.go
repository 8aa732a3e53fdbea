package evaluator

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hone/dataset"
	"hone/internal/fault"
	"hone/internal/placeholder"
	"hone/llm"
)

// VariableUse is all in a run that reads its examples' variables: the placeholders in its prompts, the applications
// among its targets, and the judges that are shown some. A run that began in format 1 reads none.
type VariableUse struct {
	Examples []*dataset.Example
	Prompts  []string
	Targets  []*llm.Model
	Shown    []string // to a judge
	// Evolves says that the prompts will be changed, as in a search.
	Evolves bool
}

// probedExamples is how many examples lend their values to an application's probes, one to each attempt.
const probedExamples = 3

const valuesHint = "give the examples a field or a column of that name, or a default, as in --variable "

// Prepare refuses a run in which a value would be missing, and gives each application values for its probe.
func (u VariableUse) Prepare() error {
	for _, target := range u.Targets {
		if err := u.prepareApplication(target); err != nil {
			return err
		}
	}
	var unfilled []string
	var first error
	for _, p := range u.placeholders() {
		// An application fills what it is left, and single braces around a name without any value are text.
		if len(u.lacking(p.Name)) == len(u.Examples) && !p.Double || !slices.ContainsFunc(u.Targets, isModel) {
			continue
		}
		if err := u.require(p.Name, "the prompt's "+p.Written); err != nil {
			unfilled, first = append(unfilled, p.Written), cmp.Or(first, err)
		}
	}
	if len(unfilled) > 1 {
		first = fmt.Errorf("%w; nor can %s be filled", first, strings.Join(unfilled[1:], ", "))
	}
	if first != nil {
		return fault.WithHint(first, fault.Hint(first)+"\nto send it as it stands, write \\"+unfilled[0])
	}
	for _, name := range u.Shown {
		if err := u.require(name, "the judge's variable "+name); err != nil {
			return err
		}
	}
	return nil
}

func (u VariableUse) prepareApplication(target *llm.Model) error {
	if isModel(target) || len(u.Examples) == 0 {
		return nil
	}
	if target.Application.IgnoresPrompt && (u.Evolves || len(u.Prompts) > 1) {
		return fault.WithHint(fault.Misusef("%s is never sent the prompt, so no prompt can differ on it", target.Name),
			"put {{system}} or {{chat}} in its body; to score it as it is, compare with a single prompt")
	}
	for _, name := range target.Application.Needs {
		if err := u.require(name, "{{"+name+"}} in the request to "+target.Name); err != nil {
			return err
		}
	}
	var samples []map[string]string
	for _, example := range u.Examples[:min(len(u.Examples), probedExamples)] {
		samples = append(samples, example.Variables)
	}
	target.Application.ProbeWith(samples...)
	return nil
}

func isModel(target *llm.Model) bool { return target.Application == nil }

// require returns an error that calls a variable what, unless every example has it.
func (u VariableUse) require(name, what string) error {
	lacking := u.lacking(name)
	switch {
	case len(lacking) == 0:
		return nil
	case len(lacking) < len(u.Examples):
		return fault.WithHint(fault.Misusef("%s has no value in %d of the %d examples, such as %q",
			what, len(lacking), len(u.Examples), lacking[0].ID), valuesHint+name+"=VALUE")
	}
	hint := valuesHint + name + "=VALUE"
	if known := slices.Sorted(maps.Keys(u.Examples[0].Variables)); len(known) > 0 {
		hint += "; the first example has " + strings.Join(known, ", ")
	}
	return fault.WithHint(fault.Misusef("%s has no value", what), hint)
}

func (u VariableUse) lacking(name string) (lacking []*dataset.Example) {
	for _, example := range u.Examples {
		if _, found := placeholder.Key(example.Variables, name); !found {
			lacking = append(lacking, example)
		}
	}
	return lacking
}

func (u VariableUse) placeholders() []placeholder.Placeholder {
	return placeholder.In(strings.Join(u.Prompts, "\n\"\n")) // no placeholder spans a quotation mark
}

// Notes says which placeholders are filled, and which are sent as they stand.
func (u VariableUse) Notes() (notes []string) {
	var filled, left []string
	for _, p := range u.placeholders() {
		if len(u.lacking(p.Name)) == 0 {
			filled = append(filled, p.Written)
		} else {
			left = append(left, p.Written)
		}
	}
	if len(filled) > 0 {
		notes = append(notes, "Filled in for each example: "+strings.Join(filled, ", ")+".")
	}
	if len(left) > 0 && slices.ContainsFunc(u.Targets, isModel) {
		notes = append(notes, "Sent as text, since no field or default has that name: "+strings.Join(left, ", ")+".")
	} else if len(left) > 0 {
		notes = append(notes, "Left for the application to fill: "+strings.Join(left, ", ")+".")
	}
	return notes
}

// Hash identifies the values that are read, which [dataset.Hash] leaves out. It is "" when none is.
func (u VariableUse) Hash() string {
	names := slices.Clone(u.Shown)
	for _, p := range u.placeholders() {
		names = append(names, p.Name)
	}
	all := slices.ContainsFunc(u.Targets, func(target *llm.Model) bool { return !isModel(target) })
	var digests []string
	for _, example := range u.Examples {
		read := example.Variables
		if !all {
			read = map[string]string{}
			for _, name := range names {
				if value, found := placeholder.Value(example.Variables, name); found {
					read[name] = value
				}
			}
		}
		if len(read) > 0 { // maps print in order
			digests = append(digests, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", example.ID, read))))
		}
	}
	if len(digests) == 0 {
		return ""
	}
	slices.Sort(digests)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(digests, ""))))
}

// filled returns q with its prompt as the target gets it. Format 1 sent placeholders as they stood.
func (e Evaluator) filled(q Question) Question {
	if q.Example != nil && (e.Client == nil || !e.Client.Format1()) {
		q.Prompt = placeholder.Fill(q.Prompt, q.Example.Variables)
	}
	return q
}

// variables returns those that are sent with the question: all of them to an application, and none to a model.
func (q Question) variables() map[string]string {
	if q.Target == nil || isModel(q.Target) {
		return nil
	}
	return q.Example.Variables
}

// context returns the blocks that show a judge its variables, or "".
func (j Judge) context(example *dataset.Example) string {
	if len(j.Variables) == 0 {
		return ""
	}
	blocks := []string{"The assistant was given this context with the conversation. It is no part of the answer."}
	for _, name := range j.Variables {
		value, _ := placeholder.Value(example.Variables, name)
		blocks = append(blocks, llm.Quote("context", name+":\n"+value))
	}
	return strings.Join(blocks, "\n") + "\n"
}
