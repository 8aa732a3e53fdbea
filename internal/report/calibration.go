package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"hone/audit"
	"hone/audit/calibration"
	"hone/internal/phrase"
)

const calibrationKind = "calibration"

// Calibration writes the page of a calibrated file of scores, which has no run.
func Calibration(w io.Writer, r *calibration.Result) error {
	p := &page{Kind: calibrationKind, Answers: []answer{calibrationAnswer(r.Policies)}}
	p.add(section{Title: "The map", Parts: []part{calibrationMap(r.Map), probes(r.Policies), pooling("all", r.Pooling)}})
	p.add(section{Title: "How many labels it takes", Parts: labelBudget(r.Policies)})
	return p.render(w)
}

// AuditCalibration writes the page of an audit that was calibrated again.
func AuditCalibration(w io.Writer, r *audit.Calibrations) error {
	p := &page{Kind: calibrationKind, Answers: []answer{{Headline: "The experts' met rate, from each judge's scores"}}}
	if r.Simulated {
		p.Banners = []banner{simulatedBanner}
	}
	p.add(calibratedJudges(r.Policies))
	return p.render(w)
}

func calibrationAnswer(policies []calibration.Policy) answer {
	a := answer{
		Headline: "The labels support no estimate", Parts: []part{estimatesOf(policies)},
		Text: "An estimate is what a policy would score if experts labelled all of its answers. Its 95% interval allows for the error of the map from the judge's scores to their labels.",
	}
	given := where(policies, func(p calibration.Policy) bool { return p.Estimate != nil })
	if len(given) == 0 {
		return a
	}
	best := slices.MaxFunc(given, func(a, b calibration.Policy) int { return cmp.Compare(*a.Estimate, *b.Estimate) })
	rivals := where(given, func(p calibration.Policy) bool { return p.Policy != best.Policy && *p.High >= *best.Low })
	switch {
	case len(given) == 1:
		a.Headline = fmt.Sprintf("%s would score %s with the experts", best.Policy, phrase.Decimal(*best.Estimate))
	case len(rivals) > 0:
		a.Headline = best.Policy + " has the highest estimate, but no clear lead"
	default:
		a.Headline = best.Policy + " has the highest estimate"
	}
	return a
}

func estimatesOf(policies []calibration.Policy) part {
	estimates := part{
		Legend: []legendKey{{"", "calibrated"}, {"series-1 upright", "the judge's own mean"}},
		Table:  newTable(words("Estimate for"), scaled(phrase.Decimal), numbers("Calibrated"), numbers("Judge"), numbers("Labels"), words("Rests on")),
		Notes:  phrase.CalibrationLimits(policies),
	}
	for _, p := range policies {
		marks, calibrated := drawn(tick("series-1", p.Raw, "the judge's own mean")), text("", badge{unsure, "withheld"})
		if p.Estimate != nil {
			marks.Marks = append(marks.Marks, interval(plain, *p.Estimate, *p.Low, *p.High)...)
			calibrated = bounded(phrase.Decimal, *p.Estimate, *p.Low, *p.High)
		}
		estimates.Table.add(text(p.Policy), marks, calibrated, figure(phrase.Decimal, p.Raw),
			count(p.Labels).detailed("of "+phrase.Counted(p.Rows, "row")), text(string(p.Basis)))
	}
	return estimates
}

// calibratedJudges shows each judge's scores, in each format, calibrated to each endpoint.
func calibratedJudges(cells []audit.Calibrated) section {
	if len(cells) == 0 {
		return section{}
	}
	var policies []calibration.Policy
	var poolings []part
	for _, c := range cells {
		policy := c.Policy
		policy.Policy, policy.Basis = fmt.Sprintf("%s: %s score, %s endpoint", policy.Policy, c.Format, c.Endpoint), ""
		policies, poolings = append(policies, policy), append(poolings, pooling(policy.Policy, c.Pooling))
	}
	return section{
		Title: "Calibration", Text: "The experts' met rate as each judge's scores give it, before and after they are mapped to the labels.",
		Parts: slices.Concat([]part{estimatesOf(policies)}, labelBudget(policies),
			[]part{{Title: "A map for each criterion", Folded: true, Parts: filled(poolings)}}),
	}
}

func calibrationMap(knots []calibration.Knot) part {
	line := curve{Class: series(0), Join: straight}
	for _, k := range knots {
		line.Points = append(line.Points, point{X: k.Score, Y: k.Value,
			Tip: fmt.Sprintf("%s becomes %s\n%s", phrase.Decimal(k.Score), phrase.Decimal(k.Value), phrase.Counted(k.Labels, "label"))})
	}
	if len(knots) == 0 {
		return part{}
	}
	return part{Text: "What the experts say, on average, of answers that got each score from the judge.", Charts: []*chart{{
		Title: "The map from the judge's score to the experts' label", Curves: []curve{line},
		X: axis{Label: "The judge's score", Unit: inNumbers}, Y: axis{Label: "The experts' label", Unit: inNumbers},
	}}}
}

func probes(policies []calibration.Policy) part {
	t := newTable(words("Policy"), fromZero(phrase.SignedDecimal), numbers("Map − probes"), numbers("Probes"), words("Check"))
	for _, p := range where(policies, func(p calibration.Policy) bool { return p.Probe != nil }) {
		check := badge{plain, "no sign of error"}
		if p.Probe.Failed {
			check = badge{bad, "failed"}
		}
		t.add(text(p.Policy), drawn(interval(check.Tone, p.Probe.Gap, p.Probe.Low, p.Probe.High)...),
			bounded(phrase.SignedDecimal, p.Probe.Gap, p.Probe.Low, p.Probe.High), count(p.Probe.N), text("", check))
	}
	return part{Title: "Does it carry over?", Text: "What the map predicts for a policy's probed rows, less their labels.", Table: t}
}

func pooling(name string, p *calibration.Pooling) part {
	if p == nil {
		return part{}
	}
	t := newTable(words("Criterion"), numbers("Labels"), numbers("Judge"), numbers("One map"), numbers("Its own map"))
	for _, c := range p.Criteria {
		t.add(text(phrase.Category(c.Criterion)), count(c.Labels), figure(phrase.Decimal, c.Raw), figure(phrase.Decimal, c.Overall), figure(phrase.Decimal, c.Pooled))
	}
	return part{Title: "By criterion (" + name + ")", Folded: true, Table: t, Text: fmt.Sprintf(
		"On labels left out, the squared error is %s under one map, and %s under a map for each criterion.",
		phrase.Decimal(p.OverallError), phrase.Decimal(p.PooledError))}
}

// labelBudget shows what fewer labels would have given, and how many a precision needs.
func labelBudget(policies []calibration.Policy) []part {
	plot := &chart{
		Title: "The width of the interval against the share of labels kept",
		X:     axis{Label: "Share of the labels kept", Unit: inPercent, Log: true}, Y: axis{Label: "Half the width of the 95% interval", Unit: inNumbers, Zero: true},
	}
	sweep := newTable(words("Estimate for"), numbers("Share"), numbers("Labels"), scaled(phrase.Decimal), numbers("Calibrated"))
	coverage := newTable(words("Estimate for"), numbers("Share"), numbers("Draws"), numbers("Held the truth"), numbers("Mean ±"))
	for i, p := range where(policies, func(p calibration.Policy) bool { return len(p.Sweep) > 0 }) {
		line := curve{Name: p.Policy, Class: series(i), Join: straight}
		for _, s := range p.Sweep {
			line.Points = append(line.Points, point{X: s.Share, Y: (s.High - s.Low) / 2, Tip: fmt.Sprintf("%s\n%s with %s",
				p.Policy, phrase.Interval(phrase.Decimal, s.Estimate, s.Low, s.High), phrase.Counted(s.Labels, "label"))})
			sweep.add(text(p.Policy), figure(phrase.Percent, s.Share), count(s.Labels), drawn(interval(plain, s.Estimate, s.Low, s.High)...),
				bounded(phrase.Decimal, s.Estimate, s.Low, s.High))
			if c := s.Coverage; c != nil {
				coverage.add(text(p.Policy), figure(phrase.Percent, s.Share), count(c.Splits), figure(phrase.FinePercent, c.Covered), figure(phrase.Decimal, c.HalfWidth))
			}
		}
		plot.Curves = append(plot.Curves, line)
	}
	fewer := part{Title: "With fewer labels"}
	if !sweep.Empty() {
		fewer.Charts, fewer.Parts = []*chart{plot}, []part{{Title: "The estimate at each share", Folded: true, Table: sweep}}
	}
	return []part{fewer, {Title: "How often the 95% interval held the truth", Table: coverage}, labelsNeeded(policies)}
}

func labelsNeeded(policies []calibration.Policy) part {
	t := newTable(words("Estimate for"))
	for _, p := range where(policies, func(p calibration.Policy) bool { return len(p.Needed) > 0 }) {
		row := []cell{text(p.Policy)}
		for _, need := range p.Needed {
			if t.Empty() {
				t.addColumns(fmt.Sprintf("±%.3g", need.Precision))
			}
			if need.Labels == nil {
				row = append(row, text("too few rows"))
			} else {
				row = append(row, count(*need.Labels))
			}
		}
		t.add(row...)
	}
	return part{Title: "Labels needed for a precision", Table: t}
}
