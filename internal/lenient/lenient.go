// Package lenient reads JSON as models write it: inside code fences or prose, with booleans
// and numbers in quotes, and with slips such as Python's True or an unescaped quotation mark.
package lenient

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"reflect"
	"strconv"
	"strings"
)

var errNoJSON = errors.New("the reply holds no complete JSON")

// Values yields the outermost JSON objects and arrays of text, in order, and nearly-JSON too if it may repair it.
// A text that was cut off must not be repaired, as what is left of a value can pass for the whole.
func Values(text string, repair bool) iter.Seq[json.RawMessage] {
	return func(yield func(json.RawMessage) bool) {
		for b := range blocks(text, repair) {
			if b.value != nil && !yield(b.value) {
				return
			}
		}
	}
}

// Decode stores in the value that into points to the last JSON value of text that fits its type.
// The last counts because models think aloud, and quote, before they answer. For a verdict use [Decision].
func Decode(text string, into any) error {
	target := reflect.ValueOf(into).Elem()
	err := errNoJSON
	for value := range Values(text, false) {
		fresh := reflect.New(target.Type())
		if unfit := json.Unmarshal(value, fresh.Interface()); unfit == nil {
			target.Set(fresh.Elem())
			err = nil
		} else if err != nil {
			err = unfit
		}
	}
	return err
}

// Bool is true or false, also in quotes or as yes or no. Anything else, null too, is an error.
type Bool bool

// UnmarshalJSON implements [json.Unmarshaler].
func (b *Bool) UnmarshalJSON(data []byte) error {
	switch strings.ToLower(unquote(data)) {
	case "true", "yes":
		*b = true
	case "false", "no":
		*b = false
	default:
		return fmt.Errorf("%.40s is neither true nor false", data)
	}
	return nil
}

// Number is a finite number, also in quotes.
type Number float64

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Number) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseFloat(unquote(data), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return fmt.Errorf("%.40s is not a number", data)
	}
	*n = Number(value)
	return nil
}

func unquote(data []byte) string { return strings.Trim(string(data), `" `) }
