package lenient

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"encoding/json/jsontext"

	"github.com/tidwall/gjson"
)

var (
	errAmbiguous = errors.New("the reply holds several decisions that differ")
	errCutOff    = errors.New("the reply ends before its decision")
	errTwice     = errors.New("the reply gives a field twice")
)

// Decision reads the one decision of a judge's reply, which may hold other JSON: a quotation from
// what was judged, or a remark on what the decision could have been. Where the values that read
// accepts are not all the same, it takes
//
//   - the one that opens the reply, if all that differ lie within later sentences, or
//   - the one that stands alone at the reply's end, if all that differ are quoted in mid-sentence,
//
// and otherwise none, so that the judge is asked again. Nearly-JSON is repaired unless the reply was cut off.
func Decision[T any](
	text string, cutOff bool, read func(json.RawMessage) (T, error), same func(a, b T) bool,
) (T, error) {
	type candidate struct {
		block
		decision T
		err      error
	}
	var all, readable []candidate
	var none T
	err := errNoJSON
	for b := range blocks(text, !cutOff) {
		c := candidate{block: b, err: errNoJSON}
		if b.value.IsValid(jsontext.AllowInvalidUTF8(true)) {
			c.decision, c.err = read(b.value)
		} else if b.value != nil {
			c.err = errTwice
		}
		if all, err = append(all, c), c.err; err == nil {
			readable = append(readable, c)
		}
	}
	if len(readable) == 0 {
		return none, err
	}

	// contested reports whether a block differs from c. One that cannot be read may be the real decision.
	contested := func(c candidate, counts func(block) bool) bool {
		return slices.ContainsFunc(all, func(other candidate) bool {
			differs := other.err == nil && !same(c.decision, other.decision) ||
				other.err != nil && c.resembles(other.block)
			return differs && counts(other.block)
		})
	}
	first, last := readable[0], readable[len(readable)-1]
	switch {
	case first.opens() && !contested(first, block.standsAlone):
		return first.decision, nil
	case cutOff && !first.standsAlone():
		return none, errCutOff
	case !contested(last, func(block) bool { return true }),
		!cutOff && last.closes() && !contested(last, func(b block) bool { return !b.quoted() }):
		return last.decision, nil
	}
	return none, errAmbiguous
}

var (
	fenceBefore = regexp.MustCompile("```\\w*\\s*$")
	// sentenceGoesOn matches what follows a value that is a part of a sentence.
	sentenceGoesOn = regexp.MustCompile("^[`\"'”]?[ \\t]*[\\p{Ll},;)]")
)

// lead returns the prose before the block, without a code fence.
func (b block) lead() string {
	const longestFence = 32
	cut := max(0, len(b.before)-longestFence)
	return strings.TrimSpace(b.before[:cut] + fenceBefore.ReplaceAllString(b.before[cut:], ""))
}

func (b block) opens() bool { return b.lead() == "" && b.standsAlone() }

func (b block) closes() bool { return strings.Trim(b.after, "` \t\r\n") == "" && b.standsAlone() }

// standsAlone reports whether the block belongs to no sentence, and no colon introduces it.
func (b block) standsAlone() bool {
	lead := b.lead()
	return (lead == "" || strings.ContainsAny(lead[len(lead)-1:], ".!?}]`")) && !b.quoted()
}

// quoted reports whether the block lies in the middle of a sentence.
func (b block) quoted() bool {
	line := strings.TrimSpace(b.before[strings.LastIndexByte(b.before, '\n')+1:])
	begun := line != "" && !strings.ContainsAny(line[len(line)-1:], ".!?:}]") && !fenceBefore.MatchString(line)
	return begun || sentenceGoesOn.MatchString(b.after)
}

// resembles reports whether other may be an attempt at the kind of value that b is: it is faulty JSON,
// or an object that has a field of b's or that b may be a remark on.
func (b block) resembles(other block) bool {
	if other.value == nil || other.text[0] == '[' {
		return other.value == nil
	}
	if len(other.before) < len(b.before) && !b.standsAlone() {
		return true
	}
	for key := range gjson.ParseBytes(b.value).ForEach {
		if key.Str != "" && strings.Contains(other.text, key.Str) {
			return true
		}
	}
	return false
}
