package labels

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hone/internal/fault"
	"hone/internal/input"
	"hone/internal/sheet"
)

// Read returns the rows of the run in dir that have a label in these sheets, in the run's order.
//
// An expert writes yes or no under "met", and leaves it blank to skip the row. Several experts may each have a file,
// a column such as "met_ana", or rows that carry their name under "expert".
func Read(dir string, files ...string) ([]Row, error) {
	examples, err := readExamples(dir)
	if err != nil {
		return nil, err
	}
	filled := filledRows{}
	for _, file := range files {
		if err := filled.read(file, fmt.Sprint("file ", slices.Index(files, file)+1)); err != nil {
			return nil, err
		}
	}
	var labelled []Row
	for row, err := range rows(dir, examples) {
		if err != nil {
			return nil, err
		}
		if found := filled[row.ID]; found != nil {
			row.Met = found.met
			labelled = append(labelled, row)
			delete(filled, row.ID)
		}
	}
	if len(filled) > 0 {
		id := filled[slices.Min(slices.Collect(maps.Keys(filled)))].id
		return nil, fault.WithHint(
			id.Errorf("%.40q is no verdict of the run in %s (labelled rows like it: %d)",
				id.String(), dir, len(filled)),
			"name the run that the sample was drawn from, and leave the ids as they were")
	}
	return labelled, nil
}

// filledRows are the labels in filled-in sheets, by the id of their row.
type filledRows map[string]*filledRow

type filledRow struct {
	id  input.Record
	met map[string]bool // by expert
}

var (
	// labelHeading matches "met", and "met_ana" or "Met (Ana)" with the expert's name as its group.
	labelHeading = regexp.MustCompile(`(?i)^met(?:[^\pL]+(.*?))?[^\pL\pN]*$|^met(\d+)$`)
	expertFields = []string{"expert", "rater", "annotator", "reviewer"}
)

// column is what one column of a file holds.
type column struct {
	yes, no, other int
	cross          input.Record // the first x, if any
	first          input.Record
}

// read adds the labels of a file. Those that name no expert are taken to be the given one's.
func (f filledRows) read(path, expert string) error {
	columns := map[string]*column{}
	for row, err := range input.Table(path, idColumn) {
		if err != nil {
			return err
		}
		for heading, cell := range row.Fields() {
			if columns[heading] == nil {
				columns[heading] = &column{}
			}
			met, given, err := columns[heading].read(cell)
			name := labelHeading.FindStringSubmatch(heading)
			switch {
			case name == nil || !given:
				continue
			case err != nil:
				return fault.WithHint(err, "write yes or no, or leave the cell blank to skip the row")
			}
			by := cmp.Or(row.Get(expertFields...).String(), name[1]+name[2], expert)
			if err := f.add(row.Get(idColumn), strings.ToLower(by), met); err != nil {
				return err
			}
		}
	}
	return checkColumns(path, columns)
}

func (c *column) read(cell input.Record) (met, given bool, err error) {
	switch text := strings.ToLower(cell.String()); text {
	case "?", "unsure", "skip":
		return false, false, nil
	case "x":
		if met = true; !c.cross.Present() {
			c.cross = cell
		}
	case "✓", "✔", "✔️", "✅", "☑", "ja", "oui", "sí", "si", "sim", "wahr", "vrai", "verdadero":
		met = true
	case "✗", "✘", "❌", "nein", "non", "não", "falsch", "faux", "falso":
	default:
		if cell.Blank() {
			return false, false, nil
		}
		met, err = cell.Bool()
	}
	switch {
	case err != nil:
		c.other++
	case met:
		c.yes++
	default:
		c.no++
	}
	if !c.first.Present() {
		c.first = cell
	}
	return met, true, err
}

func (f filledRows) add(idCell input.Record, expert string, met bool) error {
	id, err := idCell.ID()
	if err != nil {
		return err
	}
	id = strings.ToLower(id)
	if f[id] == nil {
		f[id] = &filledRow{id: idCell, met: map[string]bool{}}
	}
	if earlier, given := f[id].met[expert]; given && earlier != met {
		return fault.WithHint(idCell.Errorf("%.40q is labelled both yes and no by one expert", id),
			`if these are two experts, name them in a column "expert"`)
	}
	f[id].met[expert] = met
	return nil
}

// checkColumns refuses a file whose labels could be read in two ways.
func checkColumns(path string, columns map[string]*column) error {
	labels := 0
	for _, heading := range slices.Sorted(maps.Keys(columns)) {
		c := columns[heading]
		known := input.HasName(expertFields, heading) ||
			slices.ContainsFunc(sampleColumns, func(c sheet.Column) bool { return strings.EqualFold(c.Name, heading) })
		switch isLabel := labelHeading.MatchString(heading); {
		case isLabel && c.cross.Present() && c.no == 0:
			return fault.WithHint(c.cross.Errorf("has x but never no, so it is unclear what x and a blank cell mean"),
				"write yes or no in every row that was looked at")
		case isLabel:
			labels += c.yes + c.no
		case !known && c.other == 0 && c.yes > 0 && c.no > 0:
			return fault.WithHint(c.first.Errorf("is a column of yes and no that is not marked as labels"),
				fmt.Sprintf("rename it %.60q if it holds an expert's labels, and otherwise delete it",
					labelColumn+"_"+heading))
		}
	}
	if labels == 0 {
		return fault.WithHint(fault.Misusef("%s holds no label", path),
			`write yes or no in the column "`+labelColumn+`"`)
	}
	return nil
}
