package audit

import (
	"fmt"
	"slices"
	"strings"

	"hone/evaluator"
	"hone/internal/fault"
	"hone/llm"
)

// Exclusions returns the criteria on which the audit in dir found a judge no better than chance,
// as tags and texts for [evaluator.Objective.Exclude]. It refuses an audit of another judge.
//
// Criteria with too few records stay in, and so do those that were audited only as a group.
func Exclusions(dir string, judge evaluator.Judge) ([]string, error) {
	result, name, err := readAuditOf(dir, judge)
	if err != nil {
		return nil, err
	}
	texts, err := readTexts(dir)
	if err != nil {
		return nil, err
	}
	var excluded, candidates []string
	for _, c := range result.Criteria {
		atChance := slices.ContainsFunc(c.Judges, func(j CriterionJudge) bool {
			return j.Judge == name && j.Skill.Finding == AtChance
		})
		if !atChance {
			continue
		}
		if strings.HasPrefix(c.Category, clusterPrefix) {
			excluded = append(excluded, c.Category)
		}
		candidates = append(candidates, texts[c.Category]...)
		delete(texts, c.Category)
	}
	// HealthBench words some criteria alike in several clusters. Such a text cannot stand for one of them.
	kept := map[string]bool{}
	for _, others := range texts {
		for _, text := range others {
			kept[text] = true
		}
	}
	excluded = append(excluded, slices.DeleteFunc(candidates, func(text string) bool { return kept[text] })...)
	slices.Sort(excluded)
	return slices.Compact(excluded), nil
}

// readAuditOf returns the result of the audit in dir, and the name that it has for a judge.
func readAuditOf(dir string, judge evaluator.Judge) (result *Result, name string, err error) {
	if result, err = readResult(dir); err != nil {
		return nil, "", err
	}
	var audited []string
	var found *JudgeResult
	for i, candidate := range result.Judges {
		audited = append(audited, fmt.Sprintf("%q", candidate.Name))
		if candidate.is(judge) && (found == nil || candidate.Name == judge.Name()) {
			found = &result.Judges[i]
		}
	}
	switch {
	case found == nil:
		return nil, "", fault.WithHint(
			fault.Misusef("the audit in %s is of %s, and says nothing about judge %q",
				dir, strings.Join(audited, ", "), judge.Name()),
			"audit this judge, with the same model and instruction, or use one that was audited")
	case result.Data.Compared == 0 || found.Withheld != "":
		return nil, "", fault.Misusef("the audit in %s has too few verdicts of judge %q", dir, found.Name)
	}
	return result, found.Name, nil
}

// is reports whether this is an audit of the same model under the same instruction.
// Of verdicts made elsewhere only the judge's name is known, and they pass for the default instruction's.
func (j JudgeResult) is(judge evaluator.Judge) bool {
	if judge.Model == nil {
		return false
	}
	audited := j.Judge
	if audited == nil {
		if j.Name == judge.Name() {
			return true
		}
		audited = &evaluator.Judge{Model: &llm.Model{Name: j.Name}}
	}
	return llm.Same(audited.Model, judge.Model) && audited.Instruction.Wording() == judge.Instruction.Wording()
}
