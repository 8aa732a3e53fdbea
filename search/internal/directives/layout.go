package directives

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"hone/evaluator"
	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/directives/form"
	"hone/search/internal/step"
)

// layout is all that a prompt is beside its seed and its choice of directives.
type layout struct {
	Form form.Form `json:"form"`
	// Most limits the directives that are added to the seed, unless it is 0.
	Most int `json:"most"`
	// Order lists directives as they are to stand. Any others follow them.
	Order   []int  `json:"order"`
	Example string `json:"example,omitempty"`
}

func (l layout) String() string {
	if l.Most == 0 {
		return string(l.Form)
	}
	return fmt.Sprintf("%s of %d", l.Form, l.Most)
}

// parts returns how many parts a template may have. Trials have one directive more than the limit, to try it out.
func (l layout) parts() int { return max(l.Most+1, fewDirectives) }

// overhead returns the most words that the layout adds to its directives.
func (l layout) overhead() int {
	if l.Form == form.Example {
		return mutate.Length(mutate.WithShots("", []string{l.Example}))
	}
	return l.Form.Overhead(l.parts())
}

// inOrder returns the directives that a prompt has.
func (l layout) inOrder(choice effects.Choice) []int {
	order := slices.DeleteFunc(slices.Clone(l.Order), func(j int) bool { return !choice.Has(j) })
	for j := range choice {
		if choice.Has(j) && !slices.Contains(order, j) {
			order = append(order, j)
		}
	}
	return order
}

// byReach returns a space's directives, those of the widest reach first, since models heed the first most.
func byReach(space effects.Space) []int {
	order := indexes(space.Directives)
	slices.SortStableFunc(order, func(j, k int) int {
		return cmp.Compare(space.Directives[k].Reach, space.Directives[j].Reach)
	})
	return order
}

func indexes[T any](items []T) (all []int) {
	for i := range items {
		all = append(all, i)
	}
	return all
}

// as returns a view of the pool that renders in another layout.
func (p *pool) as(l layout) *pool {
	view := *p
	view.Layout = l
	return &view
}

// forms returns those that hone can set directives in, on one seed. Where the task or the user's prompt
// dictates the answer's format, that wins. A structured prompt keeps its own sections.
func (p *pool) forms(s *step.Search, base int) []form.Form {
	switch {
	case evaluator.TraitsOf(s.Task).Structured || p.hasFormat(s, base):
		return []form.Form{form.List}
	case p.outline(s, base).Structured():
		return []form.Form{form.List, form.Sections, form.Outline, form.Example}
	}
	return []form.Form{form.List, form.Sections, form.Outline, form.Example, form.Branches}
}

func (p *pool) hasFormat(s *step.Search, base int) bool {
	return p.Bases != nil && mutate.DictatesFormat(s.Seeds[base].Text)
}

// render sets a choice of directives into a seed. If it has all the seed's own, the prompt holds the seed whole.
func (p *pool) render(s *step.Search, base int, choice effects.Choice) string {
	texts, fixed, added := p.sort(s, base, choice)
	standing := strings.Join(slices.Concat(texts, fixed), "\n")
	listed, closing := p.Layout.Form.Arrange(p.texts(added, choice), p.Layout.parts(), standing)

	byHeading := map[string][]string{}
	for _, j := range added {
		text, heading := p.text(j, choice[j]), p.Directives[j].Heading
		if i := slices.Index(listed, text); i >= 0 && heading != "" && base == p.Frame {
			listed, byHeading[heading] = slices.Delete(listed, i, i+1), append(byHeading[heading], text)
		}
	}
	prompt := mutate.Insert(p.outline(s, base).Render(texts, append(fixed, listed...)), byHeading)
	switch {
	case p.Layout.Form == form.Example:
		return mutate.WithShots(prompt, []string{p.Layout.Example})
	case closing == "" || prompt == "":
		return prompt + closing
	}
	return prompt + "\n\n" + closing
}

// split returns what a prompt has before the directives that are added to it, and those.
func (p *pool) split(s *step.Search, base int, choice effects.Choice) (opening string, directives []string) {
	texts, fixed, added := p.sort(s, base, choice)
	return p.outline(s, base).Render(texts, fixed), p.texts(added, choice)
}

// sort returns a text for each part of a seed's outline, the directives that always stay, and the others in order.
func (p *pool) sort(s *step.Search, base int, choice effects.Choice) (texts, fixed []string, added []int) {
	own, role := p.Seeds[base], p.Role
	for _, j := range p.Layout.inOrder(choice) {
		switch d := p.Directives[j]; {
		case own.Choice.Has(j):
		case d.Role:
			role = p.text(j, choice[j])
		case d.Fixed:
			fixed = append(fixed, p.text(j, choice[j]))
		default:
			added = append(added, j)
		}
	}
	for place, part := range p.outline(s, base).Parts() {
		if j := p.current(own.Parts[place]); part.Role {
			part.Text = cmp.Or(role, part.Text)
		} else if j != none && choice.Wording(j) != own.Choice.Wording(j) {
			part.Text = p.text(j, choice.Wording(j))
		}
		texts = append(texts, part.Text)
	}
	return texts, fixed, added
}

func (p *pool) texts(directives []int, choice effects.Choice) (texts []string) {
	for _, j := range directives {
		texts = append(texts, p.text(j, choice[j]))
	}
	return texts
}

// room returns the most words that the directives of a prompt built on a seed may have.
func (p *pool) room(s *step.Search, space effects.Space, base int) int {
	// Bullets and a heading for the added directives count as words too.
	free := s.MaxWords - mutate.Length(s.Seeds[base].Text) - p.Layout.overhead() - 2
	return space.Words(p.Seeds[base].Choice) + max(0, free)*5/6
}

// placing asks in which section of the user's prompt each directive belongs.
type placing struct {
	Sections   []mutate.Section `json:"sections"`
	Directives listing          `json:"directives"`
}

func (placing) Kind() string { return "placing" }

func (p placing) Do(ctx context.Context, w step.Worker) (step.Outcome, error) {
	found, err := w.Editor().Place(ctx, p.sectionTexts(), p.Directives.Texts)
	return step.Outcome{Links: found}, step.UnlessMissing(err)
}

func (p placing) sectionTexts() (texts []string) {
	for _, section := range p.Sections {
		texts = append(texts, section.Text)
	}
	return texts
}

// nextPlacing returns a request for the sections of the directives that are new, if the frame has sections.
// Until the writer answers, and where it names none, a directive's words decide.
// One that would dictate another format than the frame's has no place.
func (a *algorithm) nextPlacing() (step.Step, bool) {
	s, p := a.search, &a.Pool
	if !p.keepsFrame() || p.Placed == len(p.Directives) {
		return step.Step{}, false
	}
	request := placing{Sections: mutate.Sections(s.Seeds[p.Frame].Text, s.Pinned)}
	for l := &request.Directives; p.Placed < len(p.Directives); p.Placed++ {
		d := &p.Directives[p.Placed]
		switch text := d.Wordings[0].Text; {
		case d.InFrame || d.Retired:
		case mutate.DictatesFormat(text) && p.hasFormat(s, p.Frame):
			d.Contradicts, a.space = true, nil
		default:
			d.Heading = mutate.HeadingFor(request.Sections, text)
			l.Indexes, l.Texts = append(l.Indexes, p.Placed), append(l.Texts, text)
		}
	}
	texts := request.Directives.Texts
	nominal := s.EditCost(4*len(texts), slices.Concat(request.sectionTexts(), texts)...)
	return step.Step{Work: request, Nominal: nominal}, len(request.Sections) > 1 && len(texts) > 0
}

func (a *algorithm) tellPlacing(request placing, sections []int) {
	for i, section := range sections {
		if section != mutate.Unlinked {
			a.Pool.Directives[request.Directives.Indexes[i]].Heading = request.Sections[section].Heading
		}
	}
}
