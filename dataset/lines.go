package dataset

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"hone/internal/fault"
	"hone/internal/input"
)

// This file reads criteria that people have typed as the lines of one cell.

const (
	signed = `[-+−–]\d+(?:[.,]\d+)?`
	small  = `\d\d?(?:[.,]\d+)?` // so that "Says to call (911)" has no points
	number = `(` + signed + `|` + small + `)`
	unit   = `\s*(?i:points?|pts?)\.?`
)

var (
	bullet = regexp.MustCompile(`^(?:[•·▪◦]|[-*–—]\s|\(?\d{1,3}[.)]\s|\[ ?]\s)\s*`)
	// pointsMarks each match the points in a line, with what sets them off. Their group is the number.
	pointsMarks = []*regexp.Regexp{
		regexp.MustCompile(`^[[(]` + number + `(?:` + unit + `)?[])][\s:]*`),
		regexp.MustCompile(`^` + number + unit + `[\s:|]+`),
		regexp.MustCompile(`^(` + signed + `)[\s:|]+`),
		regexp.MustCompile(`^(` + small + `)\s*\|\s*`),
		regexp.MustCompile(`\s*[[(]` + number + `(?:` + unit + `)?[])]\.?$`),
		regexp.MustCompile(`\s*\|\s*` + number + `(?:` + unit + `)?$`),
		regexp.MustCompile(`\s*(?:[:,]|\s[-–—])\s+` + number + unit + `$`),
		regexp.MustCompile(`:?\s+(` + signed + `)(?:` + unit + `)?$`),
	}
)

// lines returns those of a cell that are not blank, without bullets or numbering.
func lines(cell input.Record) (lines []string) {
	for line := range strings.Lines(strings.ReplaceAll(cell.String(), "\r", "\n")) {
		if line = bullet.ReplaceAllString(strings.TrimSpace(line), ""); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func isSeveral(cell input.Record) bool { return len(lines(cell)) > 1 }

// readLines reads a criterion from each line, with its points in front or behind: "[+5] Asks…", "Guesses… (-3)".
func (p *part) readLines(cell input.Record) error {
	all := lines(cell)
	counts := len(all) > 1 // whether the marks so far could be a numbering
	for i, line := range all {
		text, written := cutPoints(line)
		c := Criterion{Text: text, Points: 1}
		if written == "" {
			p.noPoints = cmp.Or(p.noPoints, errSomePoints(cell, "has no points in its line %d", i+1))
		} else if points, err := input.ParseNumber(written); err == nil {
			c.Points, p.weighted = points, true
		} else {
			return cell.Errorf("has points in its line %d, which %w", i+1, err)
		}
		counts = counts && c.Points == float64(i+1) && strings.HasPrefix(line, fmt.Sprintf("[%d]", i+1))
		p.Rubric = append(p.Rubric, c)
	}
	if counts {
		return fault.WithHint(cell.Errorf("starts its lines with [1], [2] and so on, which may be points or not"),
			"write points as [+1], or number the lines as 1.")
	}
	return nil
}

func cutPoints(line string) (text, points string) {
	for _, mark := range pointsMarks {
		if at := mark.FindStringSubmatchIndex(line); at != nil && at[1]-at[0] < len(line) {
			return line[:at[0]] + line[at[1]:], line[at[2]:at[3]]
		}
	}
	return line, ""
}

// readParallelLines reads criteria from the lines of one cell, and their points from those of another.
func (p *part) readParallelLines(texts, points input.Record) error {
	criteria, numbers := lines(texts), strings.Fields(points.String())
	if len(criteria) != len(numbers) {
		return points.Errorf("has %d numbers for %d lines of criteria", len(numbers), len(criteria))
	}
	for i, text := range criteria {
		n, err := input.ParseNumber(numbers[i])
		if err != nil {
			return points.Errorf("%w", err)
		}
		p.Rubric, p.weighted = append(p.Rubric, Criterion{Text: text, Points: n}), true
	}
	return nil
}
