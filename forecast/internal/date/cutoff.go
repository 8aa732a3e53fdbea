package date

import "math"

// Cutoff parts a record's dates in three: those that have surely passed, those that are surely ahead,
// and those too vague to tell.
type Cutoff struct {
	at Date
	// zonedEnd is the first instant that is past the cutoff, for times that carry a zone.
	zonedEnd int64
}

// NewCutoff returns the cutoff at a date, for a record with these dates.
func NewCutoff(at Date, dates []Date) Cutoff {
	if at.zoned() {
		return Cutoff{at, at.instant() + 1}
	}
	// The cutoff names no zone and the record may mix several. It has passed
	// as soon as any entry says so, or an evening note could describe an action dated tomorrow.
	c := Cutoff{at, math.MaxInt64}
	for _, d := range dates {
		if d.zoned() && d.After(at) {
			c.zonedEnd = min(c.zonedEnd, d.instant())
		}
	}
	return c
}

// Passed reports whether all of d lies at or before the cutoff.
func (c Cutoff) Passed(d Date) bool {
	switch {
	case d.IsZero():
		return false
	case d.zoned():
		return d.instant() < c.zonedEnd
	}
	return d.lastClock() <= c.at.lastClock()
}

// Ahead reports whether all of d lies after the cutoff.
func (c Cutoff) Ahead(d Date) bool { return !d.IsZero() && c.clock(d) > c.at.lastClock() }

// DaysTo counts the days from the cutoff's to d's.
func (c Cutoff) DaysTo(d Date) int { return dayOf(c.clock(d)) - c.at.Day() }

// clock reads d on the cutoff's clock where both name a zone, and otherwise as it was written.
func (c Cutoff) clock(d Date) int64 {
	if d.zoned() && c.at.zoned() {
		return d.instant() + int64(c.at.offset)
	}
	return d.clock
}
