package dataset

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"hone/internal/fault"
	"hone/internal/input"
	"hone/internal/jsonl"
)

var layout = input.Layout{
	Columns: []string{strings.Join(promptNames, "|"), strings.Join(rubricNames, "|")},
	Lists:   []string{"examples", "data", "records", "items", "rows", "results"},
}

// Read returns the examples in the file at path, or on standard input for "-", in the file's order.
// It takes JSON Lines, a JSON array, Parquet or CSV, gzipped or not. An exact repeat counts once.
func Read(path string) ([]*Example, error) {
	type sighting struct {
		example  *Example
		position string
	}
	var examples []*Example
	seen := map[string]sighting{}
	for record, err := range layout.Records(path) {
		if err != nil {
			return nil, err
		}
		example, err := fromRecord(record)
		if err != nil {
			return nil, err
		}
		first, repeated := seen[example.ID]
		if !repeated {
			seen[example.ID] = sighting{example, record.Position()}
			examples = append(examples, example)
		} else if first.example.digest() != example.digest() {
			return nil, fault.WithHint(
				fault.Misusef("%s: %s and %s have the same prompt_id, %q, but %s",
					input.Name(path), first.position, record.Position(), example.ID,
					difference(first.example, example)),
				"remove one of them, or give each its own prompt_id")
		}
	}
	if len(examples) == 0 {
		return nil, fault.Misusef("%s is empty: it holds no examples", input.Name(path))
	}
	return examples, nil
}

func difference(a, b *Example) string {
	switch {
	case (&Example{Conversation: a.Conversation}).digest() != (&Example{Conversation: b.Conversation}).digest():
		return "different conversations"
	case (&Example{Rubric: a.Rubric}).digest() != (&Example{Rubric: b.Rubric}).digest():
		return "different rubrics"
	}
	return "different tags, groups or ideal answers"
}

// Write writes examples as JSON Lines, which [Read] gives back unchanged but for their Case.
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
