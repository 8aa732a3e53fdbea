package lenient

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Numbered reads the [Items] of the last JSON value of text that has n.
func Numbered[T any](text string, n int) ([]T, error) {
	var items []T
	for value := range Values(text, false) {
		if read, err := Items[T](value, n); err == nil {
			items = read
		}
	}
	if items == nil {
		return nil, errCount(n)
	}
	return items, nil
}

// Items reads exactly n items from an object with the keys "1" to "n", a list, or either as the only
// field of an object. More or fewer are an error, since they cannot be told apart.
func Items[T any](value json.RawMessage, n int) ([]T, error) {
	if items, ok := numbered[T](value, n, true); ok {
		return items, nil
	}
	return nil, errCount(n)
}

func errCount(n int) error {
	return fmt.Errorf("the reply holds no JSON with exactly %d readable items", n)
}

func numbered[T any](value json.RawMessage, n int, mayUnwrap bool) ([]T, bool) {
	var items []T
	if value[0] == '[' {
		err := json.Unmarshal(value, &items)
		return items, err == nil && len(items) == n
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) != nil {
		return nil, false
	}
	if items, ok := byKey[T](fields, n); ok {
		return items, true
	}
	if mayUnwrap && len(fields) == 1 {
		return numbered[T](slices.Collect(maps.Values(fields))[0], n, false)
	}
	return nil, false
}

// byKey also takes keys that end in the number, such as "criterion_3".
func byKey[T any](fields map[string]json.RawMessage, n int) ([]T, bool) {
	if len(fields) != n {
		return nil, false
	}
	items, seen := make([]T, n), make([]bool, n)
	for key, field := range fields {
		number, err := strconv.Atoi(strings.TrimLeftFunc(key, func(r rune) bool { return !unicode.IsDigit(r) }))
		if err != nil || number < 1 || number > n || seen[number-1] || json.Unmarshal(field, &items[number-1]) != nil {
			return nil, false
		}
		seen[number-1] = true
	}
	return items, true
}
