package app

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"hone/llm"
)

// wholeBody is the path of an answer that is all of the response.
const wholeBody = "."

var index = regexp.MustCompile(`\[(\d+)\]`)

// answerPath turns a path as people write it, such as $.choices[0].text, into gjson's.
func answerPath(written string) string {
	path := strings.ReplaceAll(index.ReplaceAllString(cmp.Or(written, "text"), ".$1"), "[*]", ".#")
	return cmp.Or(strings.TrimLeft(path, "$."), wholeBody)
}

// readAnswer takes the answer from a response. In a stream of events or lines, it joins the pieces at the path.
func readAnswer(path, contentType, body string) (reply llm.Reply, err error) {
	body = strings.TrimPrefix(body, "\uFEFF")
	objects := objectsIn(contentType, body)
	isPage := strings.HasPrefix(contentType, "text/html") && strings.HasPrefix(strings.TrimSpace(body), "<")
	switch {
	case path == wholeBody && !isPage:
		reply.Message.Text = body
		return reply, nil
	case isPage: // from something in front of the application, so it is an outage
		return reply, &llm.Error{Class: llm.Transient, Message: "the server sent a web page, and no answer"}
	case len(objects) == 0:
		return reply, fmt.Errorf("the response is not JSON; if all of it is the answer, set answer: %q", wholeBody)
	}
	var answer strings.Builder
	found := false
	for _, object := range objects {
		readBill(object, &reply)
		if err := errorIn(object); err != nil {
			return reply, err
		}
		for _, piece := range object.Get(path).Array() { // of one item, unless it is a list
			found = found || piece.Type == gjson.String
			answer.WriteString(piece.Str)
		}
	}
	if !found {
		others := strings.Join(textPaths(objects[0], ""), ", ")
		message := fmt.Sprintf("the response has no text at %s; it has text at: %s", path, cmp.Or(others, "no path"))
		return reply, &llm.Error{Class: llm.Misconfigured, Message: message, MaybeBilled: true}
	}
	reply.Message.Text = answer.String()
	return reply, nil
}

func objectsIn(contentType, body string) (objects []gjson.Result) {
	if gjson.Valid(body) {
		return []gjson.Result{gjson.Parse(body)}
	}
	events := strings.HasPrefix(contentType, "text/event-stream")
	for line := range strings.Lines(body) {
		line, isData := strings.CutPrefix(line, "data:")
		switch {
		case gjson.Valid(line):
			objects = append(objects, gjson.Parse(line))
		case strings.TrimSpace(line) != "" && strings.TrimSpace(line) != "[DONE]" && (isData || !events):
			return nil // a part of an answer must not pass for the whole
		}
	}
	return objects
}

// textPaths returns the paths of the first few texts in a value.
func textPaths(value gjson.Result, prefix string) (paths []string) {
	const most = 12
	value.ForEach(func(key, item gjson.Result) bool {
		switch path := prefix + key.String(); {
		case item.Type == gjson.String:
			paths = append(paths, path)
		case item.Type == gjson.JSON && strings.Count(path, ".") < most:
			paths = append(paths, textPaths(item, path+".")...)
		}
		return len(paths) < most
	})
	return paths
}
