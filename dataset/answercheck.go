package dataset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"hone/internal/input"
)

// AnswerCheck decides a criterion without a judge, and costs nothing. Exactly one of its kinds is set.
type AnswerCheck struct {
	Contains string `json:"contains,omitempty"` // this very text, in this letter case
	Matches  string `json:"matches,omitempty"`  // this regular expression, anywhere in the answer
	MaxWords int    `json:"max_words,omitempty"`
	// JSONSchema asks that the whole answer be JSON that is valid under it. The schema {} takes any JSON.
	JSONSchema json.RawMessage `json:"json_schema,omitempty"`
	// Command is a scoring program and its arguments. The evaluator runs it, if it is given leave to.
	Command []string `json:"command,omitempty"`

	// Not turns the check around: the criterion is met when the answer fails it.
	Not bool `json:"not,omitempty"`
}

// String words the check as a criterion.
func (c *AnswerCheck) String() string {
	verb := func(plain, negated string) string {
		if c.Not {
			return negated
		}
		return plain
	}
	switch {
	case c.Contains != "":
		return verb("Contains", "Does not contain") + ` the text "` + c.Contains + `".`
	case c.Matches != "":
		return verb("Matches", "Does not match") + " the pattern " + c.Matches
	case c.MaxWords != 0:
		return fmt.Sprintf("Has %s %d words.", verb("at most", "more than"), c.MaxWords)
	case string(c.JSONSchema) == "{}":
		return verb("Is", "Is not") + " valid JSON, with nothing around it."
	case c.JSONSchema != nil:
		return verb("Is", "Is not") + " JSON, with nothing around it, that is valid under " + string(c.JSONSchema)
	}
	return verb("Passes", "Fails") + " the scoring command " + strings.Join(c.Command, " ")
}

// Decide reports whether an answer meets the check, and what was found. It does not run a Command.
func (c *AnswerCheck) Decide(answer string) (met bool, finding string, err error) {
	switch {
	case c.Contains != "":
		met = strings.Contains(answer, c.Contains)
		finding = "The text is " + foundOrNot(met)
	case c.Matches != "":
		pattern, err := patterns.get(c.Matches)
		if err != nil {
			return false, "", fmt.Errorf("has a pattern that cannot be used: %w", err)
		}
		met = pattern.MatchString(answer)
		finding = "The pattern is " + foundOrNot(met)
	case c.MaxWords > 0:
		words := len(strings.Fields(answer))
		met, finding = words <= c.MaxWords, fmt.Sprintf("The answer's number of words is %d.", words)
	case c.JSONSchema != nil:
		schema, err := schemas.get(string(c.JSONSchema))
		if err != nil {
			return false, "", fmt.Errorf("has a JSON schema that cannot be used: %w", err)
		}
		met, finding = validUnder(schema, answer)
	default:
		return false, "", errors.New("checks nothing: max_words must be positive, and no other value empty")
	}
	return met != c.Not, finding, nil
}

func foundOrNot(found bool) string {
	if found {
		return "in the answer."
	}
	return "not in the answer."
}

func validUnder(schema *jsonschema.Resolved, answer string) (valid bool, finding string) {
	var value any
	if err := json.Unmarshal([]byte(answer), &value); err != nil {
		return false, fmt.Sprintf("The answer is not JSON: %v.", err)
	}
	if err := schema.Validate(value); err != nil {
		return false, fmt.Sprintf("The JSON breaks the schema: %.300s", err)
	}
	return true, "The JSON is valid."
}

// check goes on from the criterion's name.
func (c *AnswerCheck) check() error {
	kinds := 0
	for _, set := range []bool{c.Contains != "", c.Matches != "", c.MaxWords != 0, c.JSONSchema != nil, c.isCommand()} {
		if set {
			kinds++
		}
	}
	if kinds > 1 {
		return errors.New("has several checks: give each a criterion of its own")
	}
	if c.isCommand() {
		return nil
	}
	_, _, err := c.Decide("")
	return err
}

func (c *AnswerCheck) isCommand() bool { return c != nil && len(c.Command) > 0 }

// compiled keeps what each source text compiles to, since many examples share one check.
type compiled[T any] struct {
	compile func(string) (T, error)
	cache   sync.Map
}

func (c *compiled[T]) get(source string) (T, error) {
	if known, ok := c.cache.Load(source); ok {
		return known.(T), nil
	}
	value, err := c.compile(source)
	if err == nil {
		c.cache.Store(source, value)
	}
	return value, err
}

var (
	patterns = compiled[*regexp.Regexp]{compile: regexp.Compile}
	schemas  = compiled[*jsonschema.Resolved]{compile: compileSchema}
)

// compileSchema follows no reference to a file or a URL.
func compileSchema(source string) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(source), &schema); err != nil {
		return nil, err
	}
	// The library would fail every answer under a draft or a type that it does not know.
	switch {
	case strings.Contains(schema.Schema, "draft-0"):
		schema.Schema = "http://json-schema.org/draft-07/schema#"
	default:
		schema.Schema = ""
	}
	if len(schema.Extra) > 0 && schema.Type == "" && schema.Types == nil && schema.Properties == nil {
		return nil, errors.New(`it states no "type", and its other keys are not those of a schema`)
	}
	return schema.Resolve(nil)
}

// checkNames are the fields that make a criterion a check.
var checkNames = []string{"contains", "matches", "regex", "max_words", "json_schema", "not"}

// readCheck returns the check among a criterion's fields, or in its field "check". It is nil when there is none.
func readCheck(r input.Record, withCommand bool) (c *AnswerCheck, err error) {
	if nested := r.Get("check"); nested.IsObject() && (nested.Has(checkNames...) || nested.Has("command")) {
		r, withCommand = nested, true
	}
	contains, matches, words := r.Get("contains"), r.Get("matches", "regex"), r.Get("max_words")
	schema, command := r.Get("json_schema"), r.Get("command")
	if withCommand = withCommand && command.Present(); !withCommand &&
		!contains.Present() && !matches.Present() && !words.Present() && !schema.Present() {
		return nil, nil
	}
	c = new(AnswerCheck)
	err = cmp.Or(
		optional(&c.Contains, contains, input.Record.Text), optional(&c.Matches, matches, input.Record.Text),
		optional(&c.MaxWords, words, wordCount), optional(&c.JSONSchema, schema, readSchema),
		optional(&c.Not, r.Get("not"), input.Record.Bool))
	if err == nil && withCommand {
		c.Command, err = readCommand(command)
	}
	if err != nil {
		return nil, err
	}
	if err := c.check(); err != nil {
		return nil, r.Errorf("%w", err)
	}
	return c, nil
}

func wordCount(r input.Record) (int, error) {
	n, err := r.Number()
	if err == nil && (n < 1 || n != float64(int32(n))) {
		err = r.Errorf("must be a whole number from 1")
	}
	return int(n), err
}

// readSchema takes true for any JSON.
func readSchema(r input.Record) (json.RawMessage, error) {
	if anyJSON, _ := r.Bool(); anyJSON {
		return json.RawMessage("{}"), nil
	}
	if !r.IsObject() {
		return nil, r.Errorf("must be the schema itself, or true for any JSON")
	}
	if r.IsText() {
		r, _ = input.Parse([]byte(r.String())) // it spells an object
	}
	return json.Marshal(r.Raw()) // compacts it
}

func readCommand(r input.Record) (args []string, err error) {
	if !r.IsList() && strings.ContainsAny(r.String(), " \t") {
		return nil, r.Errorf("must be a list, as in [python, score.py]: no shell reads it")
	}
	items, err := r.List()
	for _, item := range items {
		arg, itemErr := item.Text()
		args, err = append(args, arg), cmp.Or(err, itemErr)
	}
	return args, err
}
