package run

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"hone/internal/fault"
)

const (
	mostChangesNamed  = 12
	longestValueShown = 40
)

type frozen struct {
	Kind     string          `json:"kind"`
	Settings json.RawMessage `json:"settings"`
	Format   int             `json:"format,omitempty"` // absent in format 1
}

// optionalInFormat1 lists the settings that format 1 left out when they were unset. Any other that
// it lacks did not exist yet.
var optionalInFormat1 = []string{
	"api_key_env", "command", "confidence", "env", "exclude", "grading", "instruction", "length_penalty",
	"max_tokens", "options", "pinned", "reasoning_tokens", "seen", "servers", "tag", "temperature", "tools", "url",
}

// Freeze fixes what kind of run this is, and the settings that its results depend on. The first
// call stores their JSON. Later ones refuse any difference, and name each field that changed.
//
// A model's price is not compared, as the client watches over it. Against settings that format 1
// stored, neither is a field that only one of the two formats has; it is fixed from then on.
func (r *Run) Freeze(kind string, settings any) error {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return fmt.Errorf("freeze the settings: %w", err)
	}
	r.freezing.Lock()
	defer r.freezing.Unlock()
	var stored frozen
	found, err := r.get(settingsKey, &stored)
	if err != nil {
		return err
	}
	if !found {
		if err := r.put(settingsKey, frozen{kind, encoded, Format}); err != nil {
			return err
		}
		r.reporter.update(func() { r.reporter.kind = kind })
		return r.report(true)
	}
	if stored.Kind != kind {
		return fault.WithHint(fault.Misusef("%s holds a run of %s, not of %s", r.dir, stored.Kind, kind),
			"name a new folder")
	}
	before, after := generic(stored.Settings), generic(encoded)
	dropUncompared(before, after, stored.Format < Format)
	changes := differences("", before, after)
	if len(changes) == 0 && stored.Format < Format {
		return r.put(settingsKey, frozen{kind, encoded, Format})
	} else if len(changes) == 0 {
		return nil
	}
	if extra := len(changes) - mostChangesNamed; extra > 0 {
		changes = append(changes[:mostChangesNamed], fmt.Sprintf("and %d more", extra))
	}
	return fault.WithHint(fault.Misusef("the run in %s began with other settings or data: %s", r.dir,
		strings.Join(changes, "; ")),
		"put them back to resume it, or start a new run in another folder")
}

// generic decodes valid JSON, keeping numbers exact.
func generic(encoded []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// dropUncompared deletes from two JSON values the fields that [Run.Freeze] does not compare.
func dropUncompared(before, after any, acrossFormats bool) {
	oldItems, _ := before.([]any)
	newItems, _ := after.([]any)
	for i := range min(len(oldItems), len(newItems)) {
		dropUncompared(oldItems[i], newItems[i], acrossFormats)
	}
	oldFields, wasObject := before.(map[string]any)
	newFields, isObject := after.(map[string]any)
	if !wasObject || !isObject {
		return
	}
	_, isModel := oldFields["id"]
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(oldFields)), maps.Keys(newFields)) {
		_, was := oldFields[name]
		_, is := newFields[name]
		switch {
		case isModel && name == "price", acrossFormats && was != is && !slices.Contains(optionalInFormat1, name):
			delete(oldFields, name)
			delete(newFields, name)
		case name != "options" && name != "env": // their keys are the user's
			dropUncompared(oldFields[name], newFields[name], acrossFormats)
		}
	}
}

// differences describes where two JSON values differ.
func differences(path string, before, after any) (changes []string) {
	if reflect.DeepEqual(before, after) || isEmpty(before) && isEmpty(after) {
		return nil
	}
	oldFields, wasObject := before.(map[string]any)
	newFields, isObject := after.(map[string]any)
	oldItems, wasList := before.([]any)
	newItems, isList := after.([]any)
	switch {
	case wasObject && isObject:
		fields := maps.Clone(oldFields)
		maps.Copy(fields, newFields)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			changes = append(changes, differences(strings.TrimPrefix(path+"."+name, "."), oldFields[name],
				newFields[name])...)
		}
	case wasList && isList && len(oldItems) == len(newItems):
		for i := range oldItems {
			changes = append(changes, differences(fmt.Sprintf("%s[%d]", path, i), oldItems[i], newItems[i])...)
		}
	case wasList && isList:
		changes = []string{fmt.Sprintf("the number of %s was %d, is now %d", path, len(oldItems), len(newItems))}
	case len(show(before)) > longestValueShown || len(show(after)) > longestValueShown:
		changes = []string{path + " changed"}
	default:
		changes = []string{fmt.Sprintf("%s was %s, is now %s", path, show(before), show(after))}
	}
	return changes
}

// isEmpty lets a nil list or map equal an empty one.
func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil
}

func show(value any) string {
	if value == nil {
		return "unset"
	}
	encoded, _ := json.Marshal(value) // it came from JSON
	return string(encoded)
}
