package dataset

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hone/internal/fault"
	"hone/internal/input"
)

// spellsList matches the start of text that was meant as a list, and not as "[5] Asks…".
var spellsList = regexp.MustCompile(`^\s*\[\s*[]{"']`)

// readRubric adds a record's criteria to p, in whichever shape it has them. It returns the record's other fields.
func (f Fields) readRubric(p *part, r input.Record) (others input.Record, err error) {
	rubric, points := rubricName.in(r, f.Rubrics), pointsName.in(r, f.Points)
	others = r.Without(rubricName.or(f.Rubrics)...)
	isText := rubric.IsText() && !rubric.IsObject() && !spellsList.MatchString(rubric.String())
	switch {
	case rubric.Present() && !isText:
		return others, f.readList(p, rubric)
	case r.Has(columnName.or(f.Criterion)...) && !rubric.Present():
		rubric = columnName.in(r, f.Criterion)
	case rubric.Present() && points.Present() && strings.Contains(points.String(), "\n"):
		p.shape = inCells
		return others.Without(pointsName.or(f.Points)...), p.readParallelLines(rubric, points)
	case rubric.Present() && !points.Present() && (isSeveral(rubric) || !r.Has(pointsName.or(f.Points)...)):
		p.shape = inCells
		return others, p.readLines(rubric)
	case !rubric.Present():
		p.shape = inCells
		return p.readNumbered(others)
	}
	p.shape = perCriterion
	others = others.Without(slices.Concat(columnName.or(f.Criterion), pointsName.or(f.Points), axisName.or(f.Axis),
		checkNames, name{"criterion_tags"})...)
	return others, p.add(entry{
		in: r, text: rubric, points: points, tags: r.Get("criterion_tags"), axis: axisName.in(r, f.Axis),
	})
}

func (f Fields) readList(p *part, rubric input.Record) error {
	items, err := rubric.List()
	text, points := f.inItem(f.Criterion), f.inItem(f.Points)
	for _, item := range items {
		e := entry{text: item}
		if item.IsObject() {
			e = entry{
				in: item, text: textName.in(item, text), points: pointsName.in(item, points),
				tags: item.Get("tags"), axis: axisName.in(item, f.inItem(f.Axis)),
			}
		}
		before := len(p.Rubric)
		switch err := p.add(e); {
		case err != nil:
			return err
		case len(p.Rubric) == before && (!item.IsObject() || item.Has(textName.or(text)...)):
			return e.text.Errorf("is empty")
		case len(p.Rubric) == before:
			return errLacks(item, textName, text)
		case !e.points.Present() && item.Has(pointsName...) && points == "":
			return e.points.Errorf("is missing")
		case item.IsObject() && !e.points.Present() && (points != "" || hasOtherFields(item, text)):
			// Equal weights would be a guess, where the points may be under another name.
			return errLacks(item, pointsName, points)
		}
	}
	return err
}

func hasOtherFields(item input.Record, text string) bool {
	for range item.Without(slices.Concat(textName.or(text), pointsName, checkNames,
		name{"id", "tags", "axis", "check", "criteria_met", "explanation"})...).Fields() {
		return true
	}
	return false
}

// entry is where a file has the parts of one criterion. Any may be absent.
type entry struct {
	in                       input.Record // may hold a check
	text, points, tags, axis input.Record
}

// read returns a criterion without a Text when the entry is blank. One without points has 1.
func (e entry) read(withCommand bool) (c Criterion, err error) {
	if c.Check, err = readCheck(e.in, withCommand); err != nil {
		return c, err
	}
	if c.Points = 1; c.Check != nil {
		c.Text = c.Check.String()
	}
	if c.Tags, err = tags(e.tags, "axis:", e.axis); err != nil {
		return c, err
	}
	return c, cmp.Or(optional(&c.Text, e.text, input.Record.Text), optional(&c.Points, e.points, input.Record.Number))
}

// totalRow matches what stands for the criterion in a sheet's row of sums.
var totalRow = regexp.MustCompile(`(?i)^\s*((sub|grand )?total|sum)( points)?:?\s*$`)

// add passes over a blank entry, and a row of sums.
func (p *part) add(e entry) error {
	c, err := e.read(!e.text.Present())
	switch {
	case err != nil:
		return err
	case c.Check.isCommand():
		return fault.WithHint(e.in.Errorf("has a scoring command, which hone never takes from a file of examples"),
			"put it in the file that --rubric names")
	case c.Text == "" && e.points.Present() && p.shape != listed:
		return e.text.Errorf("is missing")
	case c.Text == "" || p.shape != listed && totalRow.MatchString(c.Text):
		return nil
	case e.points.Present():
		p.weighted = true
	case p.noPoints == nil && e.in.IsObject():
		p.noPoints = errSomePoints(e.points, "is missing")
	case p.noPoints == nil:
		p.noPoints = errSomePoints(e.text, "has no points")
	}
	if p.shape != listed {
		c.Text = strings.TrimSpace(c.Text)
	}
	p.Rubric = append(p.Rubric, c)
	return nil
}

func errSomePoints(r input.Record, format string, args ...any) error {
	return fault.WithHint(r.Errorf(format+", although other criteria have points", args...),
		"give points to every criterion of an example, or to none for equal weights")
}

// numberedColumn matches "Criterion 2", "points_2" and "Criterion 2 points".
var numberedColumn = regexp.MustCompile(`(?i)^(criteri(?:on|a)|rubrics?|points?|pts|weight|score|axis)` +
	`[\pZ_#-]*(\d{1,3})[\pZ_(-]*(points|pts|weight|axis)?\)?$`)

// readNumbered reads a column for each criterion, and returns the record's other fields.
func (p *part) readNumbered(r input.Record) (others input.Record, err error) {
	entries := map[int]entry{}
	var used []string
	for name, cell := range r.Fields() {
		match := numberedColumn.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		number, _ := strconv.Atoi(match[2])
		e := entries[number]
		switch kind := strings.ToLower(cmp.Or(match[3], match[1])); {
		case kind == "axis":
			e.axis = cell
		case strings.HasPrefix(kind, "criteri") || strings.HasPrefix(kind, "rubric"):
			e.text = cell
		default:
			e.points = cell
		}
		entries[number], used = e, append(used, name)
	}
	for _, number := range slices.Sorted(maps.Keys(entries)) {
		e := entries[number]
		switch {
		case e.text.Present() && !e.points.Present() && !e.axis.Present() && !isSeveral(e.text):
			err = p.readLines(e.text) // which may hold its points
		case e.text.IsText() || e.text.Present():
			err = p.add(e)
		}
		if err != nil {
			return r, err
		}
	}
	if others = r.Without(used...); len(p.Rubric) == 0 {
		for name, field := range others.Fields() {
			if misspelt.MatchString(name) && field.Present() {
				return others, errLacks(r, rubricName, "")
			}
		}
	}
	return others, nil
}

// misspelt matches a field that was likely meant as the rubric, which must not be lost among the variables.
var misspelt = regexp.MustCompile(`(?i)rubri|criteri`)
