package sim

import (
	"strconv"
	"strings"

	"hone/llm"
)

// cutBlocks returns the texts that [llm.Quote] set under a label, and what stands outside them.
func cutBlocks(text, label string) (blocks []string, outside string) {
	opening, closing, _ := strings.Cut(llm.Quote(label, "…"), "…")
	for {
		before, rest, opened := strings.Cut(text, opening)
		block, after, closed := strings.Cut(rest, closing)
		if !opened || !closed {
			return blocks, outside + text
		}
		blocks, outside, text = append(blocks, block), outside+before, after
	}
}

// quotedBlocks returns the blocks with a label in a request's messages.
func quotedBlocks(req llm.Request, label string) []string {
	var all []string
	for _, message := range req.Messages {
		blocks, _ := cutBlocks(message.Text, label)
		all = append(all, blocks...)
	}
	return all
}

func quoted(req llm.Request, label string) string {
	return strings.Join(quotedBlocks(req, label), "\n")
}

// quotedList returns the items of the lists with a label.
func quotedList(req llm.Request, label string) (items []string) {
	for _, block := range quotedBlocks(req, label) {
		items = append(items, listItems(block)...)
	}
	return items
}

// listItems returns the items of a list numbered from 1. An item may run over several lines.
func listItems(list string) (items []string) {
	for line := range strings.Lines(list) {
		line = strings.TrimSuffix(line, "\n")
		if item, ok := strings.CutPrefix(line, itemKey(len(items))+". "); ok {
			items = append(items, item)
		} else if len(items) > 0 {
			items[len(items)-1] += "\n" + line
		}
	}
	return items
}

// numberedJSON is an object that maps 1, 2, … to the values.
func numberedJSON[T any](values []T) string {
	members := make([]string, len(values))
	for i, value := range values {
		members[i] = `"` + itemKey(i) + `":` + toJSON(value)
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func itemKey(index int) string { return strconv.Itoa(index + 1) }

// wrapped now and then puts a fence or chatter around JSON, as models without structured output do.
func wrapped(c chance, reply string) string {
	switch u := c.of("wrapping").uniform(); {
	case u < 0.1:
		return "```json\n" + reply + "\n```"
	case u < 0.15:
		return "Here is my reply:\n" + reply
	}
	return reply
}
