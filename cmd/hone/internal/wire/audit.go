package wire

import (
	"context"
	"iter"

	"hone/audit"
	"hone/audit/calibration"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
)

// metaSet is the official data set that physicians have labelled.
const metaSet = "meta"

// Audit returns the audit that the settings describe.
func (b *Builder) Audit(ctx context.Context) (config audit.Config, err error) {
	config = audit.Config{
		Verdicts: pathStrings(b.Verdicts), Sample: b.Records, Splits: calibration.UsualSplits, Seed: b.Seed,
		Reuse: pathStrings(b.Reuse),
	}
	if b.callsJudges() {
		if config.Judges, err = b.panel(evaluator.Judge{Confidence: b.Confidence}); err != nil {
			return config, err
		}
	}
	config.Records, err = b.labelledRecords(ctx) // last, since it may download
	return config, err
}

// callsJudges keeps a config file's judges from spending money when flags bring verdicts that are paid for already.
func (b *Builder) callsJudges() bool {
	if b.Overridden("verdicts") || b.Overridden("labels") {
		return b.Overridden("judges")
	}
	return len(b.Judges) > 0 || len(b.Verdicts)+len(b.Labels) == 0
}

func (b *Builder) labelledRecords(ctx context.Context) (iter.Seq2[audit.Record, error], error) {
	set, official := dataset.Official(string(b.Data))
	flagged := b.Overridden("data")
	switch {
	case (len(b.Labels) > 0) != (b.SampledFrom != ""):
		return nil, fault.WithHint(fault.Misusef("labels and the run that they were sampled from go together"),
			"name both, as in: hone audit --labels sample.csv --sampled-from runs/first")
	case len(b.Labels) > 0 && flagged:
		return nil, fault.WithHint(fault.Misusef("both data and labels are named, and an audit reads one of them"),
			"leave out --data")
	case len(b.Labels) > 0:
		return audit.ReadLabels(string(b.SampledFrom), pathStrings(b.Labels)...), nil
	case b.Data != "" && !official:
		return audit.ReadMeta(string(b.Data)), nil
	case flagged && set.Name != metaSet:
		return nil, fault.WithHint(fault.Misusef("the %s set has no physicians' labels", set.Name),
			"leave out --data to audit on the meta set")
	}
	// A config file that searches on an official set is audited on the labels that go with them all.
	path, err := dataset.Fetch(ctx, metaSet, b.Progress)
	return audit.ReadMeta(path), err
}
