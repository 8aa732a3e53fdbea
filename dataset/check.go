package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"hone/internal/fault"
	"hone/llm"
)

// maxCriteria is the most criteria that one example may have.
const maxCriteria = 500

// maxPoints keeps every sum of points finite.
const maxPoints = 1e6

// Check holds examples that were built in code to the rules for a file: there is at least one,
// ids are distinct, a conversation awaits an answer, and a rubric has positive points.
// An example may have no rubric at all, for a task that scores answers in its own way.
func Check(examples []*Example) error {
	if len(examples) == 0 {
		return fault.Misusef("there are no examples")
	}
	first := make(map[string]int, len(examples))
	for i, e := range examples {
		if e == nil || e.ID == "" {
			return fault.Misusef("example %d has no id", i+1)
		}
		if earlier, clash := first[e.ID]; clash {
			return fault.Misusef("examples %d and %d have the same id, %q", earlier+1, i+1, e.ID)
		}
		first[e.ID] = i
		if err := e.check(); err != nil {
			return fault.Misusef("example %q: %w", e.ID, err)
		}
		if _, err := json.Marshal(e.Case); err != nil {
			return fault.Misusef("example %q: its Case has no JSON form: %w", e.ID, err)
		}
	}
	return nil
}

// check names fields as a file does.
func (e *Example) check() error {
	if len(e.Conversation) == 0 {
		return errors.New("prompt is missing")
	}
	for i, m := range e.Conversation {
		if err := checkMessage(m); err != nil {
			return fmt.Errorf("prompt[%d] %w", i, err)
		}
	}
	if last := e.Conversation[len(e.Conversation)-1].Role; last != llm.User && last != llm.ToolResult {
		return fmt.Errorf("prompt ends with the %s's turn, so there is nothing to answer", last)
	}
	if len(e.Rubric) > maxCriteria {
		return fmt.Errorf("rubrics has %d criteria, and the limit is %d", len(e.Rubric), maxCriteria)
	}
	for i, c := range e.Rubric {
		if strings.TrimSpace(c.Text) == "" {
			return fmt.Errorf("rubrics[%d].criterion is empty", i)
		}
		if c.Check != nil {
			if err := c.Check.check(); err != nil {
				return fmt.Errorf("rubrics[%d] %w", i, err)
			}
		}
		if math.IsNaN(c.Points) || math.Abs(c.Points) > maxPoints {
			return fmt.Errorf("rubrics[%d].points is %g, and the limit is ±%.0f", i, c.Points, maxPoints)
		}
	}
	if len(e.Rubric) > 0 && e.Possible() < 1/maxPoints {
		return errors.New("rubrics has no criterion with positive points, so no answer can be scored")
	}
	return nil
}

func checkMessage(m llm.Message) error {
	switch {
	case !slices.Contains([]string{llm.System, llm.User, llm.Assistant, llm.ToolResult}, m.Role):
		return fmt.Errorf("has the role %.40q, which is not user, assistant, system or tool", m.Role)
	case m.Role != llm.ToolResult && strings.TrimSpace(m.Text) == "" && len(m.Images)+len(m.ToolCalls) == 0:
		return errors.New("has no content")
	}
	for _, image := range m.Images {
		// A path is never followed: a data file could otherwise send any local file to a provider.
		if !strings.HasPrefix(image, "data:image/") && !strings.HasPrefix(image, "https://") {
			return fmt.Errorf("has the image %.40q, which is neither a data:image/ nor an https:// URL", image)
		}
	}
	return nil
}
