// Package lenient reads JSON as models write it: inside code fences or prose, with booleans
// and numbers in quotes.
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

// maxFalseStarts bounds the work on text that is full of brackets.
const maxFalseStarts = 64

var errNoJSON = errors.New("the reply holds no complete JSON")

// Values yields the outermost JSON objects and arrays of text, in order.
// It ends at a value that the text cuts off, so that no part is mistaken for the whole.
func Values(text string) iter.Seq[json.RawMessage] {
	return func(yield func(json.RawMessage) bool) {
		for rest, falseStarts := text, 0; falseStarts < maxFalseStarts; {
			start := strings.IndexAny(rest, "{[")
			if start < 0 {
				return
			}
			var value json.RawMessage
			var syntax *json.SyntaxError
			switch err := json.NewDecoder(strings.NewReader(rest[start:])).Decode(&value); {
			case errors.As(err, &syntax):
				rest = rest[start+max(1, int(syntax.Offset)-1):]
				falseStarts++
			case err != nil || !yield(value):
				return
			default:
				rest = rest[start+len(value):]
			}
		}
	}
}

// Decode stores in the value that into points to the last JSON value of text that fits its type.
// The last counts because models think aloud, and quote, before they answer.
func Decode(text string, into any) error {
	target := reflect.ValueOf(into).Elem()
	err := errNoJSON
	for value := range Values(text) {
		fresh := reflect.New(target.Type())
		if misfit := json.Unmarshal(value, fresh.Interface()); misfit == nil {
			target.Set(fresh.Elem())
			err = nil
		} else if err != nil {
			err = misfit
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
