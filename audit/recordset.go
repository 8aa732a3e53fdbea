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

// recordSet holds the records of an audit, without their text, and the verdicts that they have so far.
type recordSet struct {
	items  items         // in an order in which every prefix is a sample stratified by category
	judges []JudgeResult // the models to call come first
	texts  map[string][]string
	hash   string // of the records and of the verdicts that came with them
	seed   uint64
	splits int
	looks  []int // the numbers of judged records at which judges have been tested, in order
	// sample is the part of items to put to the models: those that every other judge has seen, up to the limit.
	sample    items
	unmatched int
	simulated bool
}

// readRecordSet reads the records once. It shows each to visit, which alone gets to see the text.
func readRecordSet(c Config, visit func(*item, Record) error) (*recordSet, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	set := &recordSet{seed: c.Seed, texts: map[string][]string{}}
	for _, judge := range c.Judges {
		set.judges = append(set.judges, JudgeResult{Name: judge.Name(), Judge: &judge})
	}
	byKey, err := set.read(c, visit)
	if err != nil {
		return nil, err
	}
	for _, path := range c.Verdicts {
		if err := set.readVerdicts(path); err != nil {
			return nil, err
		}
	}
	set.arrange(byKey)
	return set, set.chooseSample(len(c.Judges), c.Sample)
}

func (set *recordSet) read(c Config, visit func(*item, Record) error) (map[string]*item, error) {
	byKey, known := map[string]*item{}, map[[2]string]bool{}
	conversations := map[string]*dataset.Example{}
	for record, err := range c.Records {
		if err != nil {
			return nil, err
		}
		it, err := newItem(record, len(set.items))
		if err != nil {
			return nil, err
		}
		if byKey[it.key] != nil {
			continue // an exact repeat counts once
		}
		byKey[it.key], set.items = it, append(set.items, it)
		set.simulated = set.simulated || record.Simulated
		if pair := [2]string{it.category, record.Criterion}; !known[pair] && !isOther(it.category) {
			known[pair] = true
			set.texts[it.category] = append(set.texts[it.category], record.Criterion)
		}
		for _, name := range slices.Sorted(maps.Keys(record.Verdicts)) {
			judge, err := set.judgeElsewhere(name)
			if err != nil {
				return nil, err
			}
			it.set(judge, &judgement{Verdict: record.Verdicts[name], Served: record.Served[name]})
		}
		if e := conversationOf(record); len(e.Conversation) > 0 && conversations[e.ID] == nil {
			conversations[e.ID] = e
		}
		if err := visit(it, record); err != nil {
			return nil, err
		}
	}
	if len(set.items) == 0 {
		return nil, fault.Misusef("the data holds no labelled record")
	}
	set.findClusters(slices.Collect(maps.Values(conversations)))
	return byKey, nil
}

// conversationOf returns a record's conversation as an example, in the group of its prompt id.
func conversationOf(r Record) *dataset.Example {
	e := &dataset.Example{Conversation: r.Conversation, Group: r.PromptID}
	e.ID = dataset.Hash([]*dataset.Example{e})
	return e
}

// findClusters joins the prompt ids that have nearly the same conversation. One that stands for a large part of all
// the ids is taken for a placeholder, as in a file that was made for its labels alone, and joins none.
func (set *recordSet) findClusters(conversations []*dataset.Example) {
	clusters := dataset.FindClusters(conversations)
	byPromptID, sizes := map[string]string{}, map[string]int{}
	for _, e := range conversations {
		if byPromptID[e.Group] == "" {
			byPromptID[e.Group] = clusters[e.ID]
			sizes[clusters[e.ID]]++
		}
	}
	for _, it := range set.items {
		it.cluster = byPromptID[it.promptID]
		if it.cluster == "" || sizes[it.cluster] > max(fewestPlaceholder, len(byPromptID)/placeholderPart) {
			it.cluster = it.promptID
		}
	}
}

func newItem(r Record, position int) (*item, error) {
	if len(r.Labels) == 0 || r.PromptID == "" || strings.TrimSpace(r.Criterion) == "" {
		return nil, fault.Misusef("record %d needs a prompt id, a criterion and at least one label", position+1)
	}
	it := &item{
		position: position, promptID: r.PromptID, completionID: r.CompletionID, labels: r.Labels,
		criterion: categoryOfText(r.Criterion),
	}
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

func (it *item) set(judge int, o *judgement) {
	it.judgements = append(it.judgements, make([]*judgement, max(0, judge+1-len(it.judgements)))...)
	it.judgements[judge] = o
}

// judgeElsewhere returns the index of a judge whose verdicts are given, and adds the judge if it is new.
func (set *recordSet) judgeElsewhere(name string) (int, error) {
	i := slices.IndexFunc(set.judges, func(j JudgeResult) bool { return j.Name == name })
	switch {
	case i < 0 && len(set.judges) == maxJudges:
		return 0, fault.Misusef("an audit takes at most %d judges, and %q would be one more", maxJudges, name)
	case i < 0:
		set.judges = append(set.judges, JudgeResult{Name: name})
		return len(set.judges) - 1, nil
	case set.judges[i].Judge != nil:
		return 0, fault.WithHint(fault.Misusef("judge %q has given its verdicts already", name),
			"leave it out of the judges to call, or give the model another name")
	}
	return i, nil
}

// arrange puts the items in their stratified order, which does not depend on the file's, and hashes them.
func (set *recordSet) arrange(byKey map[string]*item) {
	stubs := make([]*dataset.Example, len(set.items))
	for i, it := range set.items {
		it.judgements = append(it.judgements, make([]*judgement, len(set.judges)-len(it.judgements))...)
		stubs[i] = &dataset.Example{ID: it.key, Tags: []string{"theme:" + it.category}}
	}
	for i, stub := range dataset.Shuffle(stubs, set.seed) {
		set.items[i] = byKey[stub.ID]
	}
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		_, _ = io.WriteString(hash, key)
		for i, o := range byKey[key].judgements {
			if o != nil {
				fmt.Fprintf(hash, "%q %s", set.judges[i].Name, o.summary())
			}
		}
	}
	set.hash = hex.EncodeToString(hash.Sum(nil))
}

// summary tells apart judgements that would give different figures.
func (o *judgement) summary() string {
	switch {
	case o.Missing:
		return "no verdict"
	case o.Confidence == nil:
		return fmt.Sprint(o.Met())
	}
	return fmt.Sprint(o.Met(), " at ", *o.Confidence)
}

func (set *recordSet) chooseSample(models, limit int) error {
	if len(set.judges) == 0 {
		return fault.WithHint(fault.Misusef("there is no judge to audit"),
			"name one with --judge, or give verdicts with --verdicts")
	}
	set.sample = slices.DeleteFunc(slices.Clone(set.items), func(it *item) bool {
		return slices.Contains(it.judgements[models:], nil)
	})
	if len(set.sample) == 0 {
		return fault.WithHint(fault.Misusef("no record has a verdict from every judge, so they cannot be compared"),
			"audit each judge in a run of its own")
	}
	if limit > 0 {
		set.sample = set.sample[:min(limit, len(set.sample))]
	}
	return nil
}

// judged returns the records of the sample that have been put to every judge.
func (set *recordSet) judged() items {
	return slices.DeleteFunc(slices.Clone(set.sample), func(it *item) bool { return !it.judged() })
}
