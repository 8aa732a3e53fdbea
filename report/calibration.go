package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"hone/audit"
	"hone/audit/calibration"
	"hone/internal/phrase"
	"hone/report/internal/doc"
)

const (
	calibrationKind = "calibration"
	quoteCalibrated = "Quote the calibrated estimate with its interval, and not the judge's own mean."
)

// calibration is the report of a calibrated file of scores.
func (b *builder) calibration(r *calibration.Result) {
	b.Kind, b.Findings = calibrationKind, []doc.Finding{calibrationFinding(r.Policies)}
	b.About = "A judge scored every answer, and experts labelled some. An estimate is what a policy would score if " +
		"they had labelled all of its answers. Its 95% interval allows for the error of the map from scores to labels."
	b.add(
		doc.Block{Title: "The map", Blocks: []doc.Block{
			calibrationMap(r.Map), probes(r.Policies), poolings([]string{"all"}, []*calibration.Pooling{r.Pooling}),
		}},
		doc.Block{Title: "How many labels it takes", Blocks: labelBudget(r.Policies)})
}

// auditCalibration is the report of an audit that was calibrated again.
func (b *builder) auditCalibration(r *audit.Calibrations) {
	b.Kind = calibrationKind
	if r.Simulated {
		b.Banners = []doc.Banner{simulatedBanner}
	}
	section := calibratedJudges(r.Policies)
	f := doc.Finding{Headline: noEstimate, Blocks: section.Blocks[:1]}
	var errs []string
	for _, c := range where(r.Policies, func(c audit.Calibrated) bool { return c.Estimate != nil }) {
		judge := c.Policy.Policy + when(c.Format != r.Policies[0].Format, "'s "+c.Format)
		errs = append(errs, judge+" is "+judgeError(c.Policy)+" against the experts' "+c.Endpoint)
	}
	if len(errs) > 0 {
		f.Headline, f.Action = "The judge "+errs[0], quoteCalibrated
		f.Text = when(len(errs) > 1, strings.Join(errs[1:], "; ")+".")
	}
	f.Notes, f.Blocks[0].Notes = f.Blocks[0].Notes, nil
	b.Findings, b.About = []doc.Finding{f}, section.Text+" A rate runs from 0 to 1."
	section.Text, section.Blocks = "", section.Blocks[1:]
	b.add(section)
}

const noEstimate = "The labels support no estimate"

// judgeError says how far the judge's own mean is from an estimate, and admits when chance could explain that.
func judgeError(p calibration.Policy) string {
	gap := phrase.Decimal(math.Abs(p.Raw - *p.Estimate))
	switch {
	case p.Raw > *p.High:
		return gap + " too high"
	case p.Raw < *p.Low:
		return gap + " too low"
	}
	return "not clearly off (" + phrase.SignedDecimal(p.Raw-*p.Estimate) + ")"
}

func calibrationFinding(policies []calibration.Policy) doc.Finding {
	f := doc.Finding{Headline: noEstimate, Blocks: []doc.Block{calibratedEstimates(policies)}}
	f.Notes, f.Blocks[0].Notes = f.Blocks[0].Notes, nil
	given := where(policies, func(p calibration.Policy) bool { return p.Estimate != nil })
	given = highestFirst(given, func(p calibration.Policy) float64 { return *p.Estimate })
	if len(given) == 0 {
		f.Action = "Have experts label more answers, chosen at random."
		return f
	}
	var errs []string
	for _, p := range given {
		errs = append(errs, judgeError(p)+" on "+p.Policy)
	}
	f.Text, f.Action = "The judge is "+listed(errs)+".", quoteCalibrated
	switch best := given[0]; {
	case len(given) == 1:
		f.Headline = "The judge is " + judgeError(best)
		f.Text = fmt.Sprintf("It gives %s %s, where the experts would give %s.",
			best.Policy, phrase.Decimal(best.Raw), phrase.Decimal(*best.Estimate))
	case slices.ContainsFunc(given[1:], func(p calibration.Policy) bool { return *p.High >= *best.Low }):
		f.Headline = best.Policy + " has the highest estimate, but no clear lead"
	default:
		f.Headline = best.Policy + " has the highest estimate"
	}
	return f
}

func calibratedEstimates(policies []calibration.Policy) doc.Block {
	const own = "the judge's own mean"
	block := doc.Block{Legend: []doc.LegendKey{{Name: "calibrated"}, {Name: own, Colour: doc.Series(1), Tick: true}}}
	for _, p := range policies {
		plot := doc.Plot(phrase.Decimal, doc.Tick(doc.Series(1), p.Raw, own))
		calibrated := doc.Maybe("Calibrated", phrase.Decimal, nil).Badged(withheld)
		if p.Estimate != nil {
			plot.Shapes = append(plot.Shapes, doc.Interval(doc.Plain, *p.Estimate, *p.Low, *p.High)...)
			calibrated = doc.Estimate("Calibrated", phrase.Decimal, *p.Estimate, *p.Low, *p.High)
		}
		block.Table.Add(doc.Label("Estimate for", p.Policy), plot, calibrated,
			doc.Figure("Judge", phrase.Decimal, p.Raw),
			doc.Figure("Its error", phrase.SignedDecimal, p.Raw-orZero(p.Estimate)).If(p.Estimate != nil).Deciding(),
			doc.Count("Rows", p.Rows), doc.Count("Labels", p.Labels), doc.Label("Rests on", string(p.Basis)))
		if p.Withheld != "" {
			block.Notes = append(block.Notes, p.Policy+" is withheld: "+p.Withheld+".")
		}
	}
	if slices.ContainsFunc(policies, func(p calibration.Policy) bool { return p.Basis == calibration.Unchecked }) {
		block.Notes = append(block.Notes, fmt.Sprintf("An unchecked estimate holds only if the judge errs on that "+
			"policy as it does on the labelled rows. To check, label %d or more of its rows, at random, "+
			"under probe_label.", calibration.MinLabels))
	}
	return block
}

// calibratedJudges shows each judge's scores, in each format, calibrated to each endpoint. The estimates come first.
func calibratedJudges(cells []audit.Calibrated) doc.Block {
	var names []string
	var policies []calibration.Policy
	var pooled []*calibration.Pooling
	for _, c := range cells {
		policy := c.Policy
		policy.Policy, policy.Basis = fmt.Sprintf("%s: %s score, %s endpoint", policy.Policy, c.Format, c.Endpoint), ""
		names, policies, pooled = append(names, policy.Policy), append(policies, policy), append(pooled, c.Pooling)
	}
	return doc.Block{
		Title: "Calibration",
		Text:  "The experts' met rate as each judge's scores give it, before and after they are mapped to the labels.",
		Blocks: slices.Concat(
			[]doc.Block{calibratedEstimates(policies)}, labelBudget(policies), []doc.Block{poolings(names, pooled)}),
	}
}

func calibrationMap(knots []calibration.Knot) doc.Block {
	if len(knots) == 0 {
		return doc.Block{}
	}
	line := doc.Curve{Colour: doc.Series(0), Join: doc.Straight}
	for _, k := range knots {
		tip := fmt.Sprintf("%s becomes %s\n%s",
			phrase.Decimal(k.Score), phrase.Decimal(k.Value), phrase.Counted(k.Labels, "label"))
		line.Points = append(line.Points, doc.Point{X: k.Score, Y: k.Value, Tip: tip})
	}
	return doc.Block{
		Text: "What the experts say, on average, of answers that got each score from the judge.",
		Charts: []doc.Chart{{
			Title: "The map from the judge's score to the experts' label", Curves: []doc.Curve{line},
			X: doc.Axis{Label: "The judge's score", Unit: doc.InNumbers},
			Y: doc.Axis{Label: "The experts' label", Unit: doc.InNumbers},
		}},
	}
}

func probes(policies []calibration.Policy) doc.Block {
	block := doc.Block{
		Title: "Does it carry over?", Help: "What the map predicts for a policy's probed rows, less their labels.",
	}
	for _, p := range where(policies, func(p calibration.Policy) bool { return p.Probe != nil }) {
		probe, check := p.Probe, doc.Plain.Says("no sign of error")
		if probe.Failed {
			check = doc.Bad.Says("failed")
		}
		block.Table.Add(
			doc.Label("Policy", p.Policy), doc.Count("Probes", probe.N), doc.Figure("Mean", phrase.Decimal, probe.Mean),
			doc.PlotFromZero(phrase.SignedDecimal, doc.Interval(check.Tone, probe.Gap, probe.Low, probe.High)...),
			doc.Estimate("Map − probes", phrase.SignedDecimal, probe.Gap, probe.Low, probe.High),
			doc.Label("Check", "", check).Deciding())
	}
	return block
}

// poolings compares one map with a map for each criterion.
func poolings(names []string, all []*calibration.Pooling) doc.Block {
	block := doc.Block{Title: "A map for each criterion", Text: "The squared error on labels left out.", Folded: true}
	for i, p := range all {
		if p == nil {
			continue
		}
		block.Table.Add(doc.Label("Estimate for", names[i]),
			doc.Figure("One map", phrase.Decimal, p.OverallError),
			doc.Figure("A map for each", phrase.Decimal, p.PooledError))
		each := doc.Block{Title: "By criterion (" + names[i] + ")", Folded: true, Only: doc.Page}
		for _, c := range p.Criteria {
			each.Table.Add(criterionName(c.Criterion), doc.Count("Labels", c.Labels),
				doc.Figure("Judge", phrase.Decimal, c.Raw),
				doc.Figure("One map", phrase.Decimal, c.Overall), doc.Figure("Its own map", phrase.Decimal, c.Pooled))
		}
		block.Blocks = append(block.Blocks, each)
	}
	return block
}

// labelBudget shows what fewer labels would have given, and how many a precision needs.
func labelBudget(policies []calibration.Policy) []doc.Block {
	plot := doc.Chart{
		Title: "The width of the interval against the share of labels kept",
		X:     doc.Axis{Label: "Share of the labels kept", Unit: doc.InPercent, Log: true},
		Y:     doc.Axis{Label: "Half the width of the 95% interval", Unit: doc.InNumbers, Zero: true},
	}
	fewer, sweep := doc.Block{Title: "With fewer labels"}, doc.Block{Title: "The estimate at each share", Folded: true}
	coverage := doc.Block{Title: "How often the 95% interval held the truth"}
	for i, p := range where(policies, func(p calibration.Policy) bool { return len(p.Sweep) > 0 }) {
		name := doc.Label("Estimate for", p.Policy)
		line := doc.Curve{Name: p.Policy, Colour: doc.Series(i), Join: doc.Straight}
		for _, s := range p.Sweep {
			share := doc.Figure("Share", phrase.Percent, s.Share)
			tip := fmt.Sprintf("%s\n%s with %s\n%s", p.Policy, phrase.Decimal(s.Estimate),
				phrase.Counted(s.Labels, "label"), interval(usualConfidence, phrase.Decimal, s.Low, s.High))
			line.Points = append(line.Points, doc.Point{X: s.Share, Y: (s.High - s.Low) / 2, Tip: tip})
			sweep.Table.Add(name, share, doc.Count("Labels", s.Labels),
				doc.Plot(phrase.Decimal, doc.Interval(doc.Plain, s.Estimate, s.Low, s.High)...),
				doc.Estimate("Calibrated", phrase.Decimal, s.Estimate, s.Low, s.High))
			if c := s.Coverage; c != nil {
				coverage.Table.Add(name, share, doc.Count("Draws", c.Splits),
					doc.Figure("Held the truth", phrase.FinePercent, c.Covered),
					doc.Figure("Mean ±", phrase.Decimal, c.HalfWidth))
			}
		}
		plot.Curves = append(plot.Curves, line)
		fewer.Charts, fewer.Blocks = []doc.Chart{plot}, []doc.Block{sweep}
	}
	return []doc.Block{fewer, coverage, labelsNeeded(policies)}
}

func labelsNeeded(policies []calibration.Policy) doc.Block {
	block := doc.Block{Title: "Labels needed for a precision"}
	for _, p := range where(policies, func(p calibration.Policy) bool { return len(p.Needed) > 0 }) {
		row := []doc.Cell{doc.Label("Estimate for", p.Policy)}
		for _, need := range p.Needed {
			labels := doc.Count(fmt.Sprintf("±%.3g", need.Precision), orZero(need.Labels))
			if need.Labels == nil {
				labels.Text, labels.Value = "too few rows", nil
			}
			row = append(row, labels)
		}
		block.Table.Add(row...)
	}
	return block
}
