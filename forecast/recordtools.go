package forecast

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"hone/forecast/internal/mcp"
	"hone/internal/lenient"
	"hone/llm"
)

const pageBytes = mcp.MaxResultBytes

const (
	listEvents   = "list_events"
	searchEvents = "search_events"

	pageParameter = `"page":{"type":"integer","description":"From 1"}`
)

var recordTools = []llm.Tool{
	{
		Name:        listEvents,
		Description: "Lists the events of the patient's record, newest first. Each argument is optional.",
		Parameters: json.RawMessage(`{"type":"object","properties":{` +
			`"type":{"type":"string","enum":["` + joinTypes(eventTypes, `","`) + `"]},` +
			`"from":{"type":"string","description":"First date, as YYYY-MM-DD"},` +
			`"to":{"type":"string","description":"Last date, as YYYY-MM-DD"},` + pageParameter + `}}`),
	},
	{
		Name:        searchEvents,
		Description: "Finds the events of the patient's record that hold all the given words, newest first.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"words":{"type":"string"},` + pageParameter +
			`},"required":["words"]}`),
	},
}

type recordQuery struct {
	Type     string
	From, To Date
	Words    string
	Page     *lenient.Number
}

// splitLine reads a line as [cutoff.writeRecord] wrote it.
func splitLine(line string) (date string, kind Type) {
	head, _, _ := strings.Cut(line, ": ")
	date, name, _ := strings.Cut(head, " ")
	return date, Type(name)
}

// outline tells an agent what there is to read.
func outline(record string) string {
	counts := map[Type]int{}
	for line := range strings.Lines(record) {
		_, kind := splitLine(line)
		counts[kind]++
	}
	var parts []string
	for _, kind := range eventTypes {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%s: %d", kind, counts[kind]))
		}
	}
	first, _ := splitLine(record)
	return fmt.Sprintf("The patient's record begins at %s and holds these events (%s).", first,
		strings.Join(parts, ", "))
}

// readRecord runs a tool of the record. It is given only the text that was known at the cutoff,
// so no argument can reach beyond it.
func readRecord(record string, call llm.ToolCall) mcp.Result {
	if call.Name != listEvents && call.Name != searchEvents {
		return mcp.Failure("there is no tool %.80q.", call.Name)
	}
	var query recordQuery
	if err := decodeArguments(call.Arguments, &query); err != nil {
		return mcp.Failure("the arguments cannot be read: %v.", err)
	}
	kind, known := parseType(query.Type)
	if !known && query.Type != "" {
		return mcp.Failure("the types are %s.", joinTypes(eventTypes, ", "))
	}
	wanted := words(query.Words)
	var found []string
	for line := range strings.Lines(record) {
		if query.covers(line, kind) && (len(wanted) == 0 || containsAll(strings.ToLower(line), wanted)) {
			found = append(found, line)
		}
	}
	if len(found) == 0 {
		return mcp.Result{Text: "No event matches."}
	}
	slices.Reverse(found)
	pages := paginate(strings.Join(found, ""))
	page := max(1, float64(*cmp.Or(query.Page, new(lenient.Number))))
	if page > float64(len(pages)) {
		return mcp.Failure("the last page is %d.", len(pages))
	}
	return mcp.Result{Text: fmt.Sprintf("Events: %d. Page %d of %d.\n%s", len(found), int(page), len(pages),
		llm.Quote("record", pages[int(page)-1]))}
}

func (q recordQuery) covers(line string, wanted Type) bool {
	written, kind := splitLine(line)
	if wanted != "" && kind != wanted {
		return false
	}
	if q.From.IsZero() && q.To.IsZero() {
		return true
	}
	date, _ := ParseDate(written)
	return (q.From.IsZero() || !q.From.at.After(date.at)) && (q.To.IsZero() || !date.at.After(q.To.at))
}

// paginate cuts text into pages, at the end of a line where there is one.
func paginate(text string) []string {
	var pages []string
	for len(text) > pageBytes {
		end := strings.LastIndexByte(text[:pageBytes], '\n') + 1
		if end == 0 {
			for end = pageBytes; end > pageBytes-utf8.UTFMax && !utf8.RuneStart(text[end]); {
				end--
			}
		}
		pages, text = append(pages, text[:end]), text[end:]
	}
	return append(pages, text)
}
