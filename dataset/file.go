package dataset

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	"hone/internal/fault"
	"hone/internal/input"
	"hone/internal/jsonl"
)

// Reader reads examples. The zero Reader takes every shape that hone knows, and adds nothing.
type Reader struct {
	Fields Fields
	Rubric SharedRubric
	// Placeholders names the variables that the prompts use. The records of one example must agree on them.
	Placeholders []string
}

// Read is [Reader.Read] with the zero Reader.
func Read(path string) ([]*Example, error) { return Reader{}.Read(path) }

// Parse is [Reader.Parse] for an object that holds much else, such as an answer's grades. Its other fields are ignored.
func Parse(object []byte) (*Example, error) { return Reader{}.parse(object, false) }

// Read returns the examples in the file at path, or on standard input for "-", in the file's order.
// It takes JSON Lines, a JSON array, YAML, Parquet, CSV or xlsx, gzipped or not. An exact repeat counts once.
// An example may have no rubric.
func (r Reader) Read(path string) ([]*Example, error) {
	all := collection{Reader: r, file: input.Name(path), byKey: map[string]*collected{}}
	layout, unseen := r.Fields.layout(), r.Fields.optionalPaths()
	// What a promptfoo config says of all its tests is known only at its end.
	var tests []input.Record
	var first, defaultTest input.Record
	layout.Wrapper = func(config input.Record) { defaultTest = config.Get("default_test") }
	for record, err := range layout.Records(path) {
		if err != nil {
			return nil, err
		}
		first = firstPresent(first, record)
		unseen = slices.DeleteFunc(unseen, func(path string) bool { return record.At(path).Present() })
		if r.Fields.isPromptfoo(record) {
			tests = append(tests, record)
		} else if err := all.addRead(r.Fields.read(record, true)); err != nil {
			return nil, err
		}
	}
	for _, test := range tests {
		if err := all.addRead(r.Fields.readPromptfoo(test, defaultTest)); err != nil {
			return nil, err
		}
	}
	switch {
	case len(all.examples) == 0:
		return nil, fault.Misusef("%s is empty: it holds no examples", all.file)
	case len(unseen) > 0:
		return nil, fault.WithHint(errLacks(first, name{unseen[0]}, unseen[0]),
			"the setting fields names it, but no record has it")
	}
	return all.finish()
}

func (c *collection) addRead(p *part, err error) error {
	if err != nil {
		return err
	}
	return c.add(p)
}

// Parse reads and checks one example from a JSON object.
// One without a prompt_id gets an id made from its conversation and rubric.
func (r Reader) Parse(object []byte) (*Example, error) { return r.parse(object, true) }

func (r Reader) parse(object []byte, withVariables bool) (*Example, error) {
	record, err := input.Parse(object)
	if err != nil {
		return nil, err
	}
	p, err := r.Fields.read(record, withVariables)
	if err != nil {
		return nil, err
	}
	p.ID = cmp.Or(p.ID, p.madeID())
	return r.complete(p)
}

// Write writes examples as JSON Lines, which [Read] gives back unchanged but for their Case.
// Read refuses those with a scoring command.
func Write(w io.Writer, examples []*Example) error {
	buffered := bufio.NewWriter(w)
	lines := jsonl.NewEncoder(buffered)
	for _, e := range examples {
		if err := lines.Encode(e); err != nil {
			return fmt.Errorf("write example %q: %w", e.ID, err)
		}
	}
	return buffered.Flush()
}
