package fhir

import (
	"maps"
	"net/url"
	"slices"

	"hone/internal/fault"
	"hone/internal/input"
)

// page is a bundle's place among the pages of a search. An absent link is empty.
type page struct{ self, next, previous string }

// notePage records a bundle's links. A bundle that comes twice counts once.
func (f *Reader) notePage(file string, bundle *resource) {
	var p page
	for _, link := range bundle.get("link").Array() {
		switch address := plainURL(link.Get("url").Str); link.Get("relation").Str {
		case "self":
			p.self = address
		case "next":
			p.next = address
		case "previous", "prev":
			p.previous = address
		}
	}
	if p != (page{}) {
		f.pages[p] = file
	} else if bundle.get("type").Str == "searchset" {
		f.linkless++
	}
}

// plainURL sorts a query, as a server need not echo one in the order in which it gave it.
func plainURL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	if query, err := url.ParseQuery(parsed.RawQuery); err == nil {
		parsed.RawQuery = query.Encode()
	}
	return parsed.String()
}

// CheckPages refuses data that surely lacks a page of a search: the actions on it would be missing from the
// truth, and a right forecast of them would lose score. Where a server's links do not tell, it counts them.
func (f *Reader) CheckPages() error {
	selves, nexts := map[string]bool{}, map[string]string{}
	for p, file := range f.pages {
		if selves[p.self] = true; p.next != "" {
			nexts[p.next] = max(nexts[p.next], file)
		}
	}
	// A page without a link to itself, or with one to an earlier page, may be a next page under another address.
	spare, hasFirst := f.linkless, false
	for p := range f.pages {
		switch _, linked := nexts[p.self]; {
		case linked:
		case p.self == "" && p.previous == "" && !hasFirst:
			hasFirst = true
		case p.self == "" || p.previous != "":
			spare++
		}
	}
	maps.DeleteFunc(nexts, func(next, _ string) bool { return selves[next] })
	if len(nexts) <= spare || f.Format1 {
		f.skipped.Pages = len(nexts)
		return nil
	}
	return fault.WithHint(
		fault.Misusef("%s is one page of a search, and its next page is not in the data",
			input.Name(slices.Max(slices.Collect(maps.Values(nexts))))),
		`save every page in one folder and give that as the data; or, to use only this part, remove the link "next"`)
}
