package report

import (
	"fmt"
	"slices"
	"strings"

	"hone/audit"
	"hone/internal/phrase"
)

// metRates shows where the judges part from each other, and from the experts.
func (a audited) metRates() part {
	t := newTable(words("Criterion"), fromZero(phrase.Percent), numbers("Gap"), numbers("Experts"))
	t.addColumns(a.names()...)
	for _, c := range a.Criteria {
		experts := figure(phrase.Percent, c.Share).detailed("majority " + phrase.Percent(c.Majority))
		row := []cell{criterionName(c), drawn(tick("", c.Share, "the share of experts")), figure(phrase.Points, c.Gap), experts}
		for i, j := range c.Judges {
			met := figure(phrase.Percent, j.Met)
			met.Badges = skillBadges(j.Skill)
			row[1].Marks = append(row[1].Marks, dot(series(i), j.Met, j.Judge+": "+met.Text))
			row = append(row, met)
		}
		if c.Records < audit.SparseBelow {
			row[0].Badges, row[1] = []badge{{unsure, "too few"}}, cell{}
		}
		t.add(row...)
	}
	gap := "between the highest and the lowest judge"
	if len(a.judges) == 1 {
		gap = "between the judge and the share of experts"
	}
	var notes []string
	if slices.ContainsFunc(a.Criteria, func(c audit.Criterion) bool { return strings.HasPrefix(c.Category, "criterion:") }) {
		notes = []string{"The run's " + audit.CriteriaFile + " has the text of each criterion."}
	}
	return part{
		Notes: notes,
		Text: "How often each criterion is found met. The widest gap, in points " + gap + ", comes first. " +
			"A judge at chance tells nothing about the experts' labels on that criterion.",
		Legend: a.legend(legendKey{"upright", "the share of experts"}), Table: t,
	}
}

func criterionName(c audit.Criterion) cell {
	return text(phrase.Category(c.Category)).detailed(phrase.Counted(c.Records, "record"))
}

func (a audited) criterionScores() part {
	t := newTable(words("Criterion"), numbers("Experts"))
	t.addColumns(a.names()...)
	for _, c := range a.Criteria {
		row := []cell{criterionName(c), maybe(phrase.Decimal, c.ExpertMacroF1)}
		for _, j := range c.Judges {
			row = append(row, maybe(phrase.Decimal, j.MacroF1).detailed(string(j.Skill.Finding)))
		}
		t.add(row...)
	}
	return part{Title: "Macro-F1 by criterion", Folded: true, Table: t}
}

// confidence draws a reliability curve for each endpoint.
func (a audited) confidence() section {
	gaps := part{Table: newTable(words("Judge"), numbers("Mean probability"), numbers("Points over majority"), numbers("Points over share"))}
	stated := axis{Label: "Stated probability of met", Unit: inPercent}
	majority := &chart{Title: "Reliability against the majority", X: stated, Y: axis{Label: "Met by the majority", Unit: inPercent}, Diagonal: true}
	share := &chart{Title: "Reliability against the share", X: stated, Y: axis{Label: "Share of experts who said met", Unit: inPercent}, Diagonal: true}
	for i, j := range a.judges {
		c := j.Confidence
		if c == nil {
			continue
		}
		gaps.Table.add(text(j.Name), figure(phrase.FinePercent, c.Mean), within(phrase.Gain, &c.GapMajority), within(phrase.Gain, &c.GapShare))
		gaps.Notes = append(gaps.Notes, phrase.Contradictions(j)...)
		majority.Curves = append(majority.Curves, reliability(j, i, func(b audit.Bin) float64 { return b.Majority }))
		share.Curves = append(share.Curves, reliability(j, i, func(b audit.Bin) float64 { return b.Share }))
	}
	if gaps.Table.Empty() {
		return section{}
	}
	return section{
		Title: "Reliability", Text: "A judge whose probabilities can be taken at their word follows the diagonal. Below it, the judge overstates how often a criterion is met.",
		Parts: []part{{Charts: []*chart{majority, share}}, gaps},
	}
}

func reliability(j audit.JudgeResult, index int, endpoint func(audit.Bin) float64) curve {
	line := curve{Name: j.Name, Class: series(index), Join: straight}
	for _, b := range j.Confidence.Reliability {
		line.Points = append(line.Points, point{X: b.Confidence, Y: endpoint(b), Tip: fmt.Sprintf("%s\nstated %s, met %s\n%s",
			j.Name, phrase.Percent(b.Confidence), phrase.Percent(endpoint(b)), phrase.Counted(b.N, "record"))})
	}
	return line
}
