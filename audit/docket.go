package audit

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"hone/dataset"
	"hone/internal/fault"
)

// docket holds the records of an audit, without their text, and the verdicts that they have so far.
type docket struct {
	items  items         // in an order in which every prefix is a sample stratified by category
	judges []JudgeResult // the models to call come first
	texts  map[string][]string
	hash   string // of the records and of the verdicts that came with them
	seed   uint64
	splits int
	// sample is the part of items to put to the models: those that every other judge has seen, up to the limit.
	sample    items
	unmatched int
	simulated bool
}

// newDocket reads the records once. It shows each to visit, which alone gets to see the text.
func newDocket(c Config, visit func(*item, Record) error) (*docket, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	d := &docket{seed: c.Seed, texts: map[string][]string{}}
	for _, judge := range c.Judges {
		d.judges = append(d.judges, JudgeResult{Name: judge.Name(), Judge: &judge})
	}
	byKey, err := d.read(c, visit)
	if err != nil {
		return nil, err
	}
	for _, path := range c.Verdicts {
		if err := d.readVerdicts(path); err != nil {
			return nil, err
		}
	}
	d.arrange(byKey)
	return d, d.chooseSample(len(c.Judges), c.Sample)
}

func (d *docket) read(c Config, visit func(*item, Record) error) (map[string]*item, error) {
	byKey, known := map[string]*item{}, map[[2]string]bool{}
	for record, err := range c.Records {
		if err != nil {
			return nil, err
		}
		it, err := newItem(record, len(d.items))
		if err != nil {
			return nil, err
		}
		if byKey[it.key] != nil {
			continue // an exact repeat counts once
		}
		byKey[it.key], d.items = it, append(d.items, it)
		d.simulated = d.simulated || record.Simulated
		if pair := [2]string{it.category, record.Criterion}; !known[pair] && !isOther(it.category) {
			known[pair] = true
			d.texts[it.category] = append(d.texts[it.category], record.Criterion)
		}
		for _, name := range slices.Sorted(maps.Keys(record.Verdicts)) {
			judge, err := d.judgeElsewhere(name)
			if err != nil {
				return nil, err
			}
			it.set(judge, &outcome{Verdict: record.Verdicts[name]})
		}
		if err := visit(it, record); err != nil {
			return nil, err
		}
	}
	if len(d.items) == 0 {
		return nil, fault.Misusef("the data holds no labelled record")
	}
	return byKey, nil
}

func newItem(r Record, position int) (*item, error) {
	if len(r.Labels) == 0 || r.PromptID == "" || strings.TrimSpace(r.Criterion) == "" {
		return nil, fault.Misusef("record %d needs a prompt id, a criterion and at least one label", position+1)
	}
	it := &item{position: position, promptID: r.PromptID, completionID: r.CompletionID, labels: r.Labels, criterion: categoryOfText(r.Criterion)}
	it.category = cmp.Or(r.Category, it.criterion)
	it.theme = cmp.Or(r.Theme, themeOf(it.category))

	hash := sha256.New()
	write := func(texts ...string) {
		for _, text := range texts {
			fmt.Fprint(hash, len(text), ":")
			_, _ = io.WriteString(hash, text)
		}
	}
	write(it.promptID, it.completionID, it.category, it.theme, r.Criterion, r.Completion, fmt.Sprint(r.Labels))
	for _, m := range r.Conversation {
		write(m.Role, m.Text)
		write(m.Images...)
	}
	it.key = hex.EncodeToString(hash.Sum(nil)[:16])
	return it, nil
}

func (it *item) set(judge int, o *outcome) {
	it.outcomes = append(it.outcomes, make([]*outcome, max(0, judge+1-len(it.outcomes)))...)
	it.outcomes[judge] = o
}

// judgeElsewhere returns the index of a judge whose verdicts are given, and adds the judge if it is new.
func (d *docket) judgeElsewhere(name string) (int, error) {
	i := slices.IndexFunc(d.judges, func(j JudgeResult) bool { return j.Name == name })
	switch {
	case i < 0 && len(d.judges) == MaxJudges:
		return 0, fault.Misusef("an audit takes at most %d judges, and %q would be one more", MaxJudges, name)
	case i < 0:
		d.judges = append(d.judges, JudgeResult{Name: name})
		return len(d.judges) - 1, nil
	case d.judges[i].Judge != nil:
		return 0, fault.WithHint(fault.Misusef("judge %q has given its verdicts already", name),
			"leave it out of the judges to call, or give the model another name")
	}
	return i, nil
}

// arrange puts the items in their stratified order, which does not depend on the file's, and hashes them.
func (d *docket) arrange(byKey map[string]*item) {
	stubs := make([]*dataset.Example, len(d.items))
	for i, it := range d.items {
		it.outcomes = append(it.outcomes, make([]*outcome, len(d.judges)-len(it.outcomes))...)
		stubs[i] = &dataset.Example{ID: it.key, Tags: []string{"theme:" + it.category}}
	}
	for i, stub := range dataset.Shuffle(stubs, d.seed) {
		d.items[i] = byKey[stub.ID]
	}
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		_, _ = io.WriteString(hash, key)
		for i, o := range byKey[key].outcomes {
			if o != nil {
				fmt.Fprintf(hash, "%q %s", d.judges[i].Name, o.summary())
			}
		}
	}
	d.hash = hex.EncodeToString(hash.Sum(nil))
}

// summary tells apart outcomes that would give different figures.
func (o *outcome) summary() string {
	switch {
	case o.Missing:
		return "no verdict"
	case o.Confidence == nil:
		return fmt.Sprint(o.Met())
	}
	return fmt.Sprint(o.Met(), " at ", *o.Confidence)
}

func (d *docket) chooseSample(models, limit int) error {
	if len(d.judges) == 0 {
		return fault.WithHint(fault.Misusef("there is no judge to audit"), "name one with --judge, or give verdicts with --verdicts")
	}
	d.sample = slices.DeleteFunc(slices.Clone(d.items), func(it *item) bool { return slices.Contains(it.outcomes[models:], nil) })
	if len(d.sample) == 0 {
		return fault.WithHint(fault.Misusef("no record has a verdict from every judge, so they cannot be compared"),
			"audit each judge in a run of its own")
	}
	if limit > 0 {
		d.sample = d.sample[:min(limit, len(d.sample))]
	}
	return nil
}

// judged returns the records of the sample that have been put to every judge.
func (d *docket) judged() items {
	return slices.DeleteFunc(slices.Clone(d.sample), func(it *item) bool { return slices.Contains(it.outcomes, nil) })
}
