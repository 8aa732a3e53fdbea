package input

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Text returns text as it stands, which may be empty, and a number or truth value as the file spells it.
// An absent or null value is an error.
func (r Record) Text() (string, error) {
	// A copy, so that a short text does not keep its whole record in memory.
	text, err := r.scalar("text")
	return strings.Clone(text), err
}

// String returns the text without surrounding space, or "" where [Record.Text] would fail.
// It suits optional names and labels.
func (r Record) String() string {
	if r.value.kind == gjson.Null || r.value.kind == gjson.JSON {
		return ""
	}
	text, _ := r.Text()
	return strings.TrimSpace(text)
}

// Keyword gives one spelling to a word from a short list, such as a role or a theme, however it was typed:
// in lower case and ordinary letters, with _ for spaces and no full stop.
func Keyword(text string) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), "_"), ".")
}

// ID returns an identifier, the same whether the file has 7, 7.0 or " 7". A blank one is an error.
func (r Record) ID() (string, error) {
	text, err := r.Text()
	if err == nil && !r.Present() {
		err = r.Errorf("is missing")
	}
	if r.value.kind == gjson.Number {
		text = strings.TrimSuffix(text, ".0")
	}
	return strings.TrimSpace(text), err
}

func (r Record) scalar(want string) (string, error) {
	switch {
	case r.err != nil:
		return "", r.err
	case r.value.kind == gjson.Null:
		return "", r.Errorf("is missing")
	case r.value.kind == gjson.String:
		return r.value.text, nil
	case r.value.kind != gjson.JSON:
		return r.value.raw, nil
	case r.IsObject():
		return "", r.Errorf("must be %s, not an object", want)
	}
	return "", r.Errorf("must be %s, not a list", want)
}

// Blank reports whether a number or truth value was left out: it is not present,
// or is one of the marks that R, pandas and spreadsheets write for that, such as NA.
func (r Record) Blank() bool {
	switch strings.ToLower(strings.TrimSpace(r.value.text)) {
	case "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "–", "—":
		return true
	}
	return !r.Present()
}

var (
	numberMarks = strings.NewReplacer("−", "-", "–", "-", "\u00a0", "", "\u202f", "")
	// thousands is a number whose one comma could as well set off thousands.
	thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	// grouped is a number whose commas can only set off thousands.
	grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d{3})+\.\d+|(,\d{3}){2,})$`)
)

// Number returns a finite number, as [ParseNumber] reads it.
func (r Record) Number() (float64, error) {
	text, err := r.required("a number")
	if err != nil {
		return 0, err
	}
	number, err := parseNumber(text, r.at.decimalComma)
	if err != nil {
		return 0, r.Errorf("%w", err)
	}
	return number, nil
}

// Bool returns a truth value, as [ParseBool] reads it.
func (r Record) Bool() (bool, error) {
	text, err := r.required("true or false")
	if err != nil {
		return false, err
	}
	truth, err := parseBool(text, r.at.decimalComma)
	if err != nil {
		return false, r.Errorf("%w", err)
	}
	return truth, nil
}

func (r Record) required(want string) (string, error) {
	text, err := r.scalar(want)
	if err == nil && !r.Present() {
		err = r.Errorf("is missing")
	}
	return text, err
}

// ParseNumber reads a finite number, which may have a decimal comma or separators of thousands, or be a percentage.
// Its error goes on from the value's name: `must be a number, not "x"`.
func ParseNumber(text string) (float64, error) { return parseNumber(text, false) }

// ParseBool reads true or false, yes or no, on or off, met or not met, 1 or 0, in any letter case.
// Its error goes on from the value's name, like that of [ParseNumber].
func ParseBool(text string) (bool, error) { return parseBool(text, false) }

func parseNumber(text string, decimalComma bool) (float64, error) {
	digits, percent := strings.CutSuffix(numberMarks.Replace(strings.TrimSpace(width.Narrow.String(text))), "%")
	digits = strings.TrimSpace(digits)
	switch {
	case !strings.Contains(digits, ","):
	case grouped.MatchString(digits):
		digits = strings.ReplaceAll(digits, ",", "")
	case thousands.MatchString(digits) && !decimalComma:
		return 0, fmt.Errorf("is ambiguous: write %s as %s or %s", quote(text),
			strings.Replace(digits, ",", "", 1), strings.Replace(digits, ",", ".", 1))
	default:
		digits = strings.Replace(digits, ",", ".", 1)
	}
	if percent {
		digits += "e-2" // exact, where dividing by 100 would round twice
	}
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) || strings.ContainsAny(digits, "xX_") {
		return 0, fmt.Errorf("must be a number, not %s", quote(text))
	}
	return number, nil
}

func parseBool(text string, decimalComma bool) (bool, error) {
	switch Keyword(text) {
	case "true", "t", "yes", "y", "on", "met":
		return true, nil
	case "false", "f", "no", "n", "off", "not_met", "unmet":
		return false, nil
	}
	if number, err := parseNumber(text, decimalComma); err == nil && (number == 0 || number == 1) {
		return number == 1, nil
	}
	return false, fmt.Errorf("must be true or false, not %s", quote(text))
}

// Strings returns a list of names or labels, without blank ones.
// Plain text is split at commas, semicolons and bars.
func (r Record) Strings() ([]string, error) {
	items, err := r.List()
	if err != nil {
		return nil, err
	}
	var labels []string
	for _, item := range items {
		if !item.Present() {
			continue
		}
		text, err := item.Text()
		if err != nil {
			return nil, err
		}
		parts := []string{text}
		if item.path == r.path {
			parts = strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(",;|", c) })
		}
		for _, part := range parts {
			if part = strings.TrimSpace(part); part != "" {
				labels = append(labels, part)
			}
		}
	}
	return labels, nil
}
