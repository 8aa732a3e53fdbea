package dataset

import (
	"cmp"
	"slices"
	"strings"

	"hone/dataset/chat"
	"hone/internal/fault"
	"hone/internal/input"
	"hone/llm"
)

// shape is how a record holds its criteria, and so how it relates to other records.
type shape int

const (
	listed       shape = iota // as a list: the record is a whole example
	inCells                   // as text, or not at all: other records may add to the example
	perCriterion              // one: the rest of its row may say other things of each criterion
)

// part is what one record says about an example. Its ID is empty if it has none, and so is its Conversation.
type part struct {
	Example
	shape shape
	place input.Record
	// weighted says that some criterion has points. noPoints is about the first one that has none.
	weighted bool
	noPoints error
	noPrompt error
}

// unusedNames are HealthBench's fields that would make no sense as variables, or would give an answer away.
var unusedNames = []string{
	"", "canary", "canary_string", "ideal_completions_data", "physician_response", "variables", "vars",
}

// read returns what a record says. With all, its other fields become variables too.
func (f Fields) read(r input.Record, all bool) (*part, error) {
	prompt := promptName.in(r, f.Prompt)
	switch {
	case prompt.Get("0").Present():
		return nil, fault.WithHint(r.Errorf("holds a table by columns, not an example"),
			`in pandas, save it with to_json(orient="records")`)
	case r.Get("binary_labels").Present():
		return nil, fault.WithHint(r.Errorf("holds physicians' labels, not an example"),
			"such a file is for hone audit")
	}
	p := &part{place: r.Place()}
	if err := p.readConversation(prompt); err != nil {
		return nil, err
	}
	if p.Conversation == nil {
		p.noPrompt = errLacks(r, promptName, f.Prompt)
	}
	others, err := f.readRubric(p, r)
	// Only a row that can join another may leave its prompt to that one.
	joins := p.shape == perCriterion || p.shape == inCells && (len(p.Rubric) > 0 || idName.in(r, f.ID).Present())
	if p.noPrompt != nil && !joins {
		return nil, p.noPrompt
	}
	p.trimMessage()
	if err = cmp.Or(err, f.readLabels(p, r)); err != nil {
		return nil, err
	}
	if all {
		p.addVariables("", others.Without(slices.Concat(unusedNames, promptName.whole(f.Prompt), idName.whole(f.ID),
			themeName.whole(f.Theme), tagsName.whole(f.Tags), groupName.whole(f.Group), idealName.whole(f.Ideal),
			answerName.whole(f.Answer))...))
	}
	p.addVariables("", r.Get("variables", "vars"))
	return p, nil
}

// readConversation takes the assistant's turn at the end of a log for the stored answer.
func (p *part) readConversation(prompt input.Record) (err error) {
	if messages := prompt.Get("messages"); messages.IsList() && !prompt.IsText() { // HealthBench Professional
		prompt = messages
	}
	if err := optional(&p.Conversation, prompt, chat.Messages); err != nil || len(p.Conversation) < 2 {
		return err
	}
	end := len(p.Conversation) - 1
	if last := p.Conversation[end]; last.Role == llm.Assistant && len(last.ToolCalls) == 0 {
		p.Conversation, p.Answer = p.Conversation[:end], last.Text
	}
	return nil
}

// trimMessage drops the stray spaces of a cell, which nobody sees.
func (p *part) trimMessage() {
	if p.shape != listed && len(p.Conversation) == 1 {
		p.Conversation[0].Text = strings.TrimSpace(p.Conversation[0].Text)
	}
}

// readLabels reads all but the conversation, the rubric and the variables.
func (f Fields) readLabels(p *part, r input.Record) (err error) {
	ideal, theme := idealName.in(r, f.Ideal), themeName.in(r, f.Theme)
	if !ideal.Present() {
		ideal = r.Get("ideal_completions_data").Get("ideal_completion")
	}
	var more []string
	if professional := r.Get("conversation"); !professional.IsText() && professional.Has("messages") {
		ideal, theme = firstPresent(ideal, r.Get("physician_response")), firstPresent(theme, r.Get("use_case"))
		for _, kind := range []string{"type", "difficulty", "specialty"} {
			if name := r.Get(kind).String(); name != "" {
				more = append(more, kind+":"+input.Keyword(name))
			}
		}
	}
	if p.Tags, err = tags(tagsName.in(r, f.Tags), themeTag, theme); err != nil {
		return err
	}
	if p.Tags = append(p.Tags, more...); p.shape == perCriterion && len(p.Rubric) == 1 {
		p.moveCriterionTags()
	}
	return cmp.Or(
		optional(&p.ID, idName.in(r, f.ID), input.Record.ID),
		optional(&p.Group, groupName.in(r, f.Group), input.Record.ID),
		optional(&p.Ideal, ideal, input.Record.Text),
		optional(&p.Answer, answerName.in(r, f.Answer), input.Record.Text))
}

func firstPresent(field, other input.Record) input.Record {
	if field.Present() {
		return field
	}
	return other
}

// moveCriterionTags gives a row's one criterion those of the row's tags that can only be a criterion's.
func (p *part) moveCriterionTags() {
	p.Tags = slices.DeleteFunc(p.Tags, func(tag string) bool {
		kind, _, _ := strings.Cut(tag, ":")
		moves := kind == "axis" || kind == "level" || kind == "cluster"
		if moves {
			p.Rubric[0].Tags = union(p.Rubric[0].Tags, []string{tag})
		}
		return moves
	})
}

// addVariables names a field inside another as outer.inner, and keeps a list as JSON.
func (e *Example) addVariables(prefix string, object input.Record) {
	for name, field := range object.Fields() {
		value := ""
		switch {
		case !field.Present():
			continue
		case field.IsObject() && !field.IsText():
			e.addVariables(prefix+name+".", field)
			continue
		case field.IsList() && !field.IsText():
			value = string(field.Raw())
		default:
			value, _ = field.Text() // it is present, and neither a list nor an object
		}
		if e.Variables == nil {
			e.Variables = map[string]string{}
		}
		e.Variables[strings.Clone(prefix+name)] = value
	}
}

// tags reads a list of tags, and the one that a file may give bare in a field of its own, as theme.
func tags(list input.Record, prefix string, bare input.Record) ([]string, error) {
	labels, err := list.Strings()
	if err != nil {
		return nil, err
	}
	names, err := bare.Strings()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		labels = append(labels, prefix+strings.TrimPrefix(input.Keyword(name), prefix))
	}
	for i, label := range labels {
		labels[i] = normalTag(label)
	}
	return union(nil, labels), nil
}

// union adds the tags that are new. One that came twice would count its example or criterion twice.
func union(tags, more []string) []string {
	for _, tag := range more {
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags
}

// normalTag gives one spelling to the kinds of tag that scores are broken down by.
func normalTag(tag string) string {
	kind, name, _ := strings.Cut(tag, ":")
	switch kind = input.Keyword(kind); kind {
	case "theme", "axis", "level":
		if name != "" {
			return kind + ":" + input.Keyword(name)
		}
	}
	return tag
}
