package evaluator

import (
	"fmt"
	"slices"
	"strings"

	"hone/llm"
)

// servedSeparator joins the models that replied, when the calls of one answer or grade met several.
const servedSeparator = ", "

// ServedModel lists the models that replied under the name of one target or judge.
type ServedModel struct {
	Role   llm.Role `json:"role"`
	Name   string   `json:"name"`   // an [Answer]'s Target or a [Grade]'s Judge
	Served []string `json:"served"` // sorted
}

func (m ServedModel) String() string {
	return fmt.Sprintf("the %s %s replied as %s", m.Role, m.Name, strings.Join(m.Served, " and as "))
}

// ServedModels finds a model that changes behind its name. Scores from either side of such a change
// cannot be compared. The zero value is ready to use.
type ServedModels []ServedModel

// Add notes the models behind an answer and its grades. A reply that names no model says nothing.
func (s *ServedModels) Add(e Evaluation) {
	s.add(llm.Target, e.Target, e.Served)
	for _, grade := range e.Grades {
		s.add(llm.Judge, grade.Judge, grade.Served)
	}
}

func (s *ServedModels) add(role llm.Role, name, served string) {
	if served == "" {
		return
	}
	i := slices.IndexFunc(*s, func(m ServedModel) bool { return m.Role == role && m.Name == name })
	if i < 0 {
		i, *s = len(*s), append(*s, ServedModel{Role: role, Name: name})
	}
	model := &(*s)[i]
	for id := range strings.SplitSeq(served, servedSeparator) {
		if at, known := slices.BinarySearch(model.Served, id); !known {
			model.Served = slices.Insert(model.Served, at, id)
		}
	}
}

// Changed returns the targets and judges behind which more than one model replied.
func (s ServedModels) Changed() []ServedModel {
	return slices.DeleteFunc(slices.Clone(s), func(m ServedModel) bool { return len(m.Served) < 2 })
}
