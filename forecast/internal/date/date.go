// Package date holds the dates of a patient's record, each as exact as it was written.
package date

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// Date is a point in a record, as exact as it was written: a year, a month, a day, or a time
// with or without a zone. The zero Date is no date.
type Date struct {
	clock     int64 // its first second, on the clock that it was written in
	offset    int32 // seconds east of UTC, when zoned
	precision precision
}

type precision uint8

const (
	year precision = iota + 1
	month
	day
	clockTime
	zonedTime
)

// layouts holds only forms that start with the year: 01/02/2024 means two things.
var layouts = []struct {
	layout    string
	precision precision
}{
	{time.DateOnly, day},
	{time.RFC3339, zonedTime},
	{"2006-01-02T15:04:05", clockTime},
	{"2006-01-02T15:04", clockTime},
	{"2006-01-02T15:04Z07:00", zonedTime},
	{"2006-01-02T15:04:05Z0700", zonedTime},
	{"2006-01-02T15:04:05Z07", zonedTime},
	{"2006-1-2", day},
	{"20060102", day},
	{"2006-01", month},
	{"2006", year},
}

// Parse reads a date that starts with its year.
func Parse(text string) (Date, error) {
	plain := strings.ReplaceAll(strings.Replace(strings.TrimSpace(text), " ", "T", 1), "/", "-")
	hasTime := strings.Contains(plain, "T")
	for _, form := range layouts {
		if hasTime != (form.precision >= clockTime) {
			continue // a failed parse is the slow part
		}
		if t, err := time.ParseInLocation(form.layout, plain, time.UTC); err == nil {
			_, offset := t.Zone()
			return Date{t.Unix() + int64(offset), int32(offset), form.precision}, nil
		}
	}
	return Date{}, fmt.Errorf("must be a date such as 2024-03-10 or 2024-03-10T09:30:00-05:00, not %.40q", text)
}

// IsZero reports whether d is no date.
func (d Date) IsZero() bool { return d.precision == 0 }

// String gives the date as exactly as it is known.
func (d Date) String() string {
	switch d.precision {
	case 0:
		return ""
	case clockTime:
		return d.time().Format("2006-01-02T15:04:05")
	case zonedTime:
		return time.Unix(d.instant(), 0).In(time.FixedZone("", int(d.offset))).Format(time.RFC3339)
	}
	return d.Calendar()
}

// UnmarshalText is [Parse], with blank text for no date.
func (d *Date) UnmarshalText(text []byte) (err error) {
	*d = Date{}
	if written := strings.TrimSpace(string(text)); written != "" {
		*d, err = Parse(written)
	}
	return err
}

// Calendar gives the date without its time of day.
func (d Date) Calendar() string {
	text := d.time().Format(time.DateOnly)
	switch d.precision {
	case year:
		return text[:len("2006")]
	case month:
		return text[:len("2006-01")]
	}
	return text
}

func (d Date) time() time.Time { return time.Unix(d.clock, 0).UTC() }

func (d Date) zoned() bool { return d.precision == zonedTime }

func (d Date) instant() int64 { return d.clock - int64(d.offset) }

// lastClock is the last second that the date may mean.
func (d Date) lastClock() int64 {
	switch d.precision {
	case year:
		return d.time().AddDate(1, 0, 0).Unix() - 1
	case month:
		return d.time().AddDate(0, 1, 0).Unix() - 1
	case day:
		return d.clock + secondsPerDay - 1
	}
	return d.clock
}

// dayOf numbers the day on which a clock time falls, also before 1970.
func dayOf(clock int64) int {
	if clock < 0 {
		clock -= secondsPerDay - 1
	}
	return int(clock / secondsPerDay)
}

// OfDay returns the day with this number: see [Date.Day].
func OfDay(number int) Date { return Date{clock: int64(number) * secondsPerDay, precision: day} }

// HasDay reports whether d is exact to the day, or more so.
func (d Date) HasDay() bool { return d.precision >= day }

// Day numbers the first day that d may mean, from 1970.
func (d Date) Day() int { return dayOf(d.clock) }

// LastDay numbers the last day that d may mean.
func (d Date) LastDay() int { return dayOf(d.lastClock()) }

// Compare orders dates by their beginnings, as they were written.
func (d Date) Compare(other Date) int { return cmp.Compare(d.clock, other.clock) }

// After reports whether all of d lies after all of other, as they were written.
func (d Date) After(other Date) bool { return d.clock > other.lastClock() }

// YearsSince returns the age at d of someone born on the other date.
func (d Date) YearsSince(born Date) int {
	years := d.time().Year() - born.time().Year()
	if born.time().AddDate(years, 0, 0).After(d.time()) {
		years--
	}
	return years
}

// Latest returns the date that ends last, or no date when none is set.
func Latest(dates ...Date) Date {
	var last Date
	for _, d := range dates {
		switch {
		case d.IsZero():
		case last.IsZero():
			last = d
		case d.zoned() && last.zoned():
			if d.instant() > last.instant() {
				last = d
			}
		case d.lastClock() > last.lastClock():
			last = d
		}
	}
	return last
}
