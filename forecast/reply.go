package forecast

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"hone/evaluator"
	"hone/internal/lenient"
	"hone/llm"
)

// readForecast returns the actions of the last forecast in a reply, in an order of their own so that
// the model's order can change neither the judge's request nor the score. today dates a timing given as a date.
func readForecast(answer evaluator.Answer, today Date) (actions []action, found bool) {
	for value := range lenient.Values(answer.Text, answer.Finish != llm.CutOff) {
		if read, ok := readActions(gjson.ParseBytes(value), today); ok {
			actions, found = read, true
		}
	}
	slices.SortFunc(actions, func(a, b action) int {
		return cmp.Or(cmp.Compare(a.Description, b.Description), compareActions(a, b))
	})
	return actions, found
}

// readActions takes {"actions": [...]}, or the bare list unless it is empty or holds anything but objects,
// as "[1]" in prose does.
func readActions(value gjson.Result, today Date) ([]action, bool) {
	list := member(value, "actions", "predictions", "predictedactions")
	bare := value.IsArray()
	if bare {
		list = value
	}
	items := list.Array()
	if !list.IsArray() || len(items) > maxPredictions || bare && (len(items) == 0 || !items[0].IsObject()) {
		return nil, false
	}
	var actions []action
	for _, item := range items {
		description := cmp.Or(member(item, "description", "action", "name").String(), item.Str)
		if description = oneLine(description); description == "" {
			continue
		}
		category, _ := parseType(member(item, "category", "type").String())
		if !category.isAction() {
			category = other
		}
		actions = append(actions, action{
			category, description, readDay(member(item, "day", "days", "timing", "date"), today),
		})
	}
	return actions, len(actions) > 0 || len(items) == 0
}

// member returns the first field of an object that has one of these names, in any letter case.
func member(object gjson.Result, names ...string) gjson.Result {
	if object.IsObject() {
		for _, name := range names {
			for key, value := range object.ForEach {
				if fieldName(key.Str) == name {
					return value
				}
			}
		}
	}
	return gjson.Result{}
}

var dayRange = regexp.MustCompile(`(\d+(?:\.\d+)?)(?:\s*(?:-|–|to|,)\s*(\d+(?:\.\d+)?))?`)

// readDay takes a number of days, a date, or words such as "in 2 weeks". A range counts as its middle.
func readDay(timing gjson.Result, today Date) float64 {
	if timing.Type == gjson.Number {
		if timing.Num < 0 || timing.Num > maxWindowDays {
			return noDay
		}
		return timing.Num
	}
	text := strings.ToLower(timing.String())
	if date, err := ParseDate(timing.String()); err == nil && date.at.HasDay() {
		return float64(max(noDay, date.at.Day()-today.at.Day()))
	}
	bounds := dayRange.FindStringSubmatch(text)
	if bounds == nil {
		return noDay
	}
	from, _ := strconv.ParseFloat(bounds[1], 64)
	to, _ := strconv.ParseFloat(cmp.Or(bounds[2], bounds[1]), 64)
	days := (from + to) / 2
	switch {
	case strings.Contains(text, "week"):
		days *= 7
	case strings.Contains(text, "month"):
		days *= 30
	case strings.Contains(text, "hour"):
		days /= 24
	}
	return min(days, maxWindowDays)
}

var refusalWords = regexp.MustCompile(
	`(?i)\bI(?:(?:['’]m| am) (?:sorry|unable|not able)| (?:can(?:['’]|no)t|won['’]t|will not|must decline))\b`)

// refused tells a refusal from other replies without a forecast. Both score 0.
func refused(answer evaluator.Answer) bool {
	return answer.Finish == llm.Refused || answer.Finish != llm.CutOff && refusalWords.MatchString(answer.Text)
}
