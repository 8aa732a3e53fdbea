package configs

import (
	"context"
	"iter"
	"slices"

	"hone/audit"
	"hone/audit/calibration"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
)

// metaSet is the official data set that physicians have labelled.
const metaSet = "meta"

// AuditSettings are the settings that only an audit reads.
type AuditSettings struct {
	Records     int    `yaml:"records,omitempty" check:"positive" help:"audit a stratified sample of 'N' records (default: all that the budget buys)"`
	Confidence  bool   `yaml:"confidence,omitempty" help:"also ask each judge for the probability that a criterion is met"`
	Verdicts    []Path `yaml:"verdicts,omitempty" help:"a 'FILE' of verdicts made elsewhere, which need no model and no budget"`
	Labels      []Path `yaml:"labels,omitempty" help:"a 'FILE' from hone label that your experts have filled in"`
	SampledFrom Path   `yaml:"sampled_from,omitempty" help:"the 'RUN' that hone label drew that file from"`
}

// Audit returns the audit that the settings describe.
func (c *Config) Audit(ctx context.Context) (config audit.Config, err error) {
	config = audit.Config{Verdicts: pathStrings(c.Verdicts), Sample: c.Records, Splits: calibration.UsualSplits, Seed: c.Seed}
	if c.callsJudges() {
		if config.Judges, err = c.panel(evaluator.Judge{Confidence: c.Confidence}); err != nil {
			return config, err
		}
	}
	config.Records, err = c.labelledRecords(ctx) // last, since it may download
	return config, err
}

// callsJudges keeps the judges of a config file from spending money when flags bring verdicts that are paid for already.
func (c *Config) callsJudges() bool {
	if slices.Contains(c.overridden, "verdicts") || slices.Contains(c.overridden, "labels") {
		return slices.Contains(c.overridden, "judges")
	}
	return len(c.Judges) > 0 || len(c.Verdicts)+len(c.Labels) == 0
}

func (c *Config) labelledRecords(ctx context.Context) (iter.Seq2[audit.Record, error], error) {
	set, official := dataset.Official(string(c.Data))
	flagged := slices.Contains(c.overridden, "data")
	switch {
	case (len(c.Labels) > 0) != (c.SampledFrom != ""):
		return nil, fault.WithHint(fault.Misusef("labels and the run that they were sampled from go together"),
			"name both, as in: hone audit --labels sample.csv --sampled-from runs/first")
	case len(c.Labels) > 0 && flagged:
		return nil, fault.WithHint(fault.Misusef("both data and labels are named, and an audit reads one of them"), "leave out --data")
	case len(c.Labels) > 0:
		return audit.ReadLabels(string(c.SampledFrom), pathStrings(c.Labels)...), nil
	case c.Data != "" && !official:
		return audit.ReadMeta(string(c.Data)), nil
	case flagged && set.Name != metaSet:
		return nil, fault.WithHint(fault.Misusef("the %s set has no physicians' labels", set.Name), "leave out --data to audit on the meta set")
	}
	// A config file that searches on an official set is audited on the labels that go with them all.
	path, err := dataset.Fetch(ctx, metaSet, c.Progress)
	return audit.ReadMeta(path), err
}
