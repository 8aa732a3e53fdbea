package fhir

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"mime"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hone/forecast/internal/date"
)

// attachment is an Attachment, or the Binary that holds its content.
type attachment struct {
	mediaType, charset string
	data               string // kept only for a type that is read
	binary             string // the name of the Binary that holds the data instead
}

func (a attachment) isHTML() bool { return strings.Contains(a.mediaType, "html") }

func (a attachment) isText() bool {
	return a.isHTML() || a.mediaType == "text/plain" || a.mediaType == "text/markdown"
}

// content reads the fields that an Attachment and a Binary share.
func (r *resource) content(holder *resource) attachment {
	contentType := holder.text("contentType")
	_, parameters, _ := mime.ParseMediaType(contentType)
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	a := attachment{mediaType: strings.TrimSpace(mediaType), charset: parameters["charset"]}
	if a.isText() {
		data, err := base64.StdEncoding.DecodeString(holder.get("data").String())
		if err != nil && r.err == nil {
			r.err = fmt.Errorf("%s has an attachment that is not base64", r.kind)
		}
		a.data = string(data)
	}
	return a
}

// attachments returns those at path that have content, and the latest date on which any was made.
func (r *resource) attachments(path string) (all []attachment, created date.Date) {
	for _, item := range r.get(path).Array() {
		created = date.Latest(created, r.parseDate("attachment.creation", item.Get("creation")))
		holder := newResource(item)
		a := r.content(holder)
		if holder.get("data").String() == "" {
			if a.binary = referenceName(holder.text("url")); a.binary == "" {
				continue
			}
			if binary := r.contained(a.binary); binary != nil && !r.format1 {
				a = a.from(r.content(binary))
			}
		}
		all = append(all, a)
	}
	return all, created
}

// from returns the attachment with the content of its Binary.
func (a attachment) from(binary attachment) attachment {
	binary.charset = cmp.Or(binary.charset, a.charset)
	return binary
}

// attachedText returns the text of an entry's attachments. Those of one media type are the parts
// of a note, and those of another the same note again.
func (f *Reader) attachedText(e *entry) string {
	var parts []string
	mediaType, whole := "", true
	for _, a := range e.attachments {
		if a.binary != "" && !f.Format1 {
			a = a.from(f.binaries.get(e.file, a.binary))
		}
		if a.data == "" || len(parts) > 0 && (a.mediaType != mediaType || f.Format1) {
			continue
		}
		text, intact := a.text(f.Format1)
		if text != "" && !slices.Contains(parts, text) {
			parts, mediaType, whole = append(parts, text), a.mediaType, whole && intact
		}
	}
	switch {
	case len(parts) == 0 && len(e.attachments) > 0:
		f.skipped.Attachments++
	case !whole:
		f.skipped.Characters++
	}
	return strings.Join(parts, " ")
}

var markup = regexp.MustCompile(`(?is)<(?:style|script)\b.*?</(?:style|script)>|<[^<>]*>`)

// text decodes the data by its byte order mark, its charset or else as UTF-8, and reports whether all of it could be.
func (a attachment) text(alwaysUTF8 bool) (text string, intact bool) {
	text = strings.ToValidUTF8(a.data, "\ufffd")
	if encoding, err := htmlindex.Get(cmp.Or(a.charset, "utf-8")); err == nil && !alwaysUTF8 {
		text, _, _ = transform.String(unicode.BOMOverride(encoding.NewDecoder()), a.data)
	}
	if a.isHTML() {
		text = html.UnescapeString(markup.ReplaceAllString(text, " "))
	}
	return strings.Join(strings.Fields(text), " "), !strings.ContainsAny(text, "\ufffd\x00")
}
