package input

import (
	"bytes"
	"encoding/json"
	"slices"
)

// wrapper is what is known so far of a top-level object that may wrap the records.
type wrapper struct {
	field       string // the outermost one being read
	heldRecords bool
}

// enterField is called just inside a bracket. It streams or skips a list that the layout names,
// and leaves an empty one in its place.
func (j *jsonReader) enterField(scan *scanner, outer *wrapper) error {
	path, isList := openedField(j.object)
	if scan.depth == 2 {
		outer.field = path
	} else {
		path = outer.field + "." + path
	}
	named := func(name string) bool { return isList && sameName(name, path) }

	var read func() error
	switch {
	case slices.ContainsFunc(j.Skip, named):
		read = j.skipList
	case slices.ContainsFunc(j.Lists, named) && j.recordsFollow():
		read, outer.heldRecords = func() error { return j.readSequence(true) }, true
	default:
		return nil
	}
	j.object = append(j.object, ']')
	defer func(outside []byte) { j.object = outside }(j.object)
	j.object = nil
	scan.depth--
	return read()
}

// openedField returns the name of the field whose opening bracket ends the text, or "" for an item of a list.
func openedField(text []byte) (name string, isList bool) {
	isList = text[len(text)-1] == '['
	text, isField := bytes.CutSuffix(bytes.TrimSpace(text[:len(text)-1]), []byte(":"))
	if !isField {
		return "", isList
	}
	text = bytes.TrimSuffix(bytes.TrimSpace(text), []byte(`"`))
	return string(text[bytes.LastIndexByte(text, '"')+1:]), isList
}

// recordsFollow tells a wrapper's list from a field of an ordinary record that happens to have its name.
func (j *jsonReader) recordsFollow() bool {
	ahead, _ := j.text.Peek(bufferSize)
	if isObject := bytes.HasPrefix(bytes.TrimSpace(ahead), []byte("{")); !isObject || len(j.Columns) == 0 {
		return isObject
	}
	var first header
	tokens := json.NewDecoder(bytes.NewReader(ahead))
	for _, err := tokens.Token(); err == nil && tokens.More(); err = tokens.Decode(new(json.RawMessage)) {
		key, _ := tokens.Token()
		name, _ := key.(string)
		first.names = append(first.names, name)
	}
	return len(first.lacks(j.Columns)) < len(j.Columns)
}

func (j *jsonReader) skipList() error {
	for scan := (scanner{depth: 1}); scan.depth > 0; j.object = j.object[:0] {
		if err := j.advance(&scan); err != nil {
			return err
		}
	}
	return nil
}
