package prompts

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"hone/internal/fault"
	"hone/internal/input"
)

var (
	recordExtensions = []string{".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet"}
	yamlExtensions   = []string{".yaml", ".yml"}
	// refusedExtensions are those of documents and programs, whose markup would be sent with the prompt.
	refusedExtensions = strings.Fields(
		".rtf .doc .docx .odt .pages .pdf .htm .html .xls .xlsx .ods .toml .ini .ipynb .py .js .ts .go")

	// The fields of a record, in order of preference.
	textFields = []string{"system_prompt", "system", "prompt", "instructions", "text", "content", "raw"}
	nameFields = []string{"name", "prompt_name", "label", "title", "id"}
)

const formsHint = "give one prompt as plain text in a .txt or .md file, " +
	"several as a table with the columns name and prompt, or a list of messages with a system message"

// entry is a prompt as a file has it: with its pin tags, and perhaps without a name.
type entry struct{ name, marked string }

// readFile returns the prompts of a text file, a table or a list of messages.
func readFile(path string) ([]sourcedPrompt, error) {
	entries, err := readEntries(path)
	if err != nil {
		return nil, err
	}
	prompts := make([]sourcedPrompt, len(entries))
	for i, e := range entries {
		p, name := &prompts[i], input.Stem(path)
		if p.source = filepath.Clean(path); len(entries) > 1 {
			p.source, name = fmt.Sprintf("prompt %d of %s", i+1, p.source), fmt.Sprintf("%s-%d", name, i+1)
		}
		if p.Name = e.name; p.Name == "" {
			p.Name = name
		}
		if p.Text, p.Pinned, err = extractPins(lineEnds.Replace(e.marked)); err != nil {
			return nil, fault.Misusef("%s: %w", p.source, err)
		}
		if p.Text == "" {
			return nil, fault.Misusef("%s is empty: it holds no prompt", p.source)
		}
	}
	return prompts, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func readEntries(path string) ([]entry, error) {
	refuse := func(err error) error { return fault.WithHint(fault.Misusef("%s %w", input.Name(path), err), formsHint) }
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	var document any
	switch {
	case slices.Contains(refusedExtensions, extension):
		return nil, refuse(fmt.Errorf("is a %s file, which hone does not read prompts from", extension))
	case slices.Contains(recordExtensions, extension):
		var records []any
		for record, err := range input.Table(path, strings.Join(textFields, "|")) {
			if err != nil {
				return nil, fault.WithHint(err, formsHint)
			}
			records = append(records, gjson.ParseBytes(record.Raw()).Value())
		}
		document = records
	default:
		text, err := input.ReadText(path)
		if err != nil {
			return nil, err
		}
		switch trimmed := strings.TrimSpace(text); {
		case strings.HasPrefix(trimmed, `{\rtf`), strings.HasPrefix(trimmed, "%PDF-"):
			return nil, refuse(errors.New("is an RTF or PDF document, and not plain text"))
		case slices.Contains(yamlExtensions, extension):
			if document, err = yamlDocuments(text); err != nil {
				return nil, refuse(fmt.Errorf("cannot be read as %w", err))
			}
		case json.Valid([]byte(text)) && gjson.Get(text, "[0.role,messages.0.role].0").Exists():
			document = gjson.Parse(text).Value()
		default:
			return []entry{{marked: text}}, nil
		}
	}
	entries, err := entriesOf(document)
	if err == nil && len(entries) == 0 {
		err = errors.New("is empty: it holds no prompt")
	}
	if err != nil {
		return nil, refuse(err)
	}
	return entries, nil
}

func yamlDocuments(text string) (documents []any, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document any
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, err
		case document != nil:
			documents = append(documents, document)
		}
	}
}

// entriesOf finds the prompts in decoded JSON or YAML.
func entriesOf(value any) (entries []entry, err error) {
	switch value := value.(type) {
	case nil:
		return []entry{{}}, nil
	case string:
		if strings.HasPrefix(value, "file://") {
			return nil, fmt.Errorf("refers to %.80q in place of a prompt: name that file itself", value)
		}
		return []entry{{marked: value}}, nil
	case []any:
		if slices.ContainsFunc(value, isMessage) {
			return systemText(value)
		}
		for _, item := range value {
			found, err := entriesOf(item)
			if err != nil {
				return nil, err
			}
			entries = append(entries, found...)
		}
		return entries, nil
	case map[string]any:
		return entriesOfRecord(value)
	}
	return nil, fmt.Errorf("has %.40q where a prompt should be", fmt.Sprint(value))
}

func entriesOfRecord(record map[string]any) ([]entry, error) {
	if _, isExample := field(record, "rubrics", "rubric", "rubric_items"); isExample {
		return nil, errors.New("holds examples with rubrics, and not system prompts")
	}
	content, found := field(record, slices.Concat(textFields, []string{"messages", "prompts"})...)
	if !found {
		return nil, fmt.Errorf("has no field prompt, system or messages, but %.200q",
			strings.Join(slices.Sorted(maps.Keys(record)), ", "))
	}
	if text, isText := textOf(content); isText {
		content = text
	}
	entries, err := entriesOf(content)
	if name, _ := field(record, nameFields...); name != nil && len(entries) == 1 && entries[0].name == "" {
		entries[0].name = strings.Join(strings.Fields(fmt.Sprint(name)), " ")
	}
	return entries, err
}

// field returns the first of the named fields that a record has, however it spells them.
func field(value any, names ...string) (any, bool) {
	record, _ := value.(map[string]any)
	bare := strings.NewReplacer("_", "", "-", "").Replace
	for _, name := range names {
		for _, key := range slices.Sorted(maps.Keys(record)) {
			if bare(input.Keyword(key)) == bare(name) {
				return record[key], true
			}
		}
	}
	return nil, false
}

// isMessage tells a message from a row that has a column for, say, the role that its prompt gives the model.
func isMessage(value any) bool {
	return slices.Contains([]string{"system", "developer", "user", "assistant"}, roleOf(value))
}

func roleOf(message any) string {
	role, _ := field(message, "role")
	return input.Keyword(fmt.Sprint(role))
}

// systemText returns the one prompt of a list of messages. The examples take the place of the user's turn.
func systemText(messages []any) ([]entry, error) {
	var texts []string
	for _, message := range messages {
		content, _ := field(message, "content", "text")
		text, isText := textOf(content)
		switch role := roleOf(message); {
		case role == "user":
		case role != "system" && role != "developer":
			return nil, errors.New("has messages other than the system's and the user's, which hone would not send")
		case !isText:
			return nil, errors.New("has a system message that is not text")
		case len(texts) > 0 && roleOf(messages[len(texts)]) == "user":
			return nil, errors.New("has several conversations in one list of messages")
		default:
			texts = append(texts, strings.TrimSpace(text))
		}
	}
	if len(texts) == 0 {
		return nil, errors.New("has a list of messages without a system message")
	}
	return []entry{{marked: strings.Join(texts, "\n\n")}}, nil
}

// textOf reads a message's content: text, or a list of text parts.
func textOf(content any) (text string, ok bool) {
	parts, isList := content.([]any)
	if !isList {
		text, ok = content.(string)
		return text, ok
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		value, _ := field(part, "text")
		_, typed := field(part, "type")
		if texts[i], ok = value.(string); !ok || !typed {
			return "", false
		}
	}
	return strings.Join(texts, "\n\n"), ok
}
