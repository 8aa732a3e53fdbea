package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// reservedFields are the fields that extra_body may not set, under each reason, as [fold] spells them.
var reservedFields = map[string][]string{
	"the budget must know the output cap; set max_tokens on the model": {
		"maxtokens", "maxcompletiontokens", "maxoutputtokens", "maxnewtokens", "npredict", "numpredict",
	},
	"the budget reserves one reply per call": {"n", "ncmpl", "bestof", "candidatecount", "usebeamsearch"},
	"it changes the price behind the budget's back": {
		"servicetier", "speed", "inferencegeo", "websearchoptions", "plugins", "prediction",
		"cachecontrol", "promptcacheoptions", "cachedcontent", "models", "fallbacks", "mcpservers",
	},
	"a prompt is never cut short in silence": {"truncate", "shift", "truncateprompttokens", "transforms"},
	"keys come from the environment":         {"apikey", "authorization", "extraheaders"},
	"set temperature on the model":           {"temperature"},
	"hone writes that field of every request": {
		"model", "messages", "contents", "input", "system", "systeminstruction", "instructions", "tools", "stream",
		"responseformat",
	},
}

// samplingSections are where Gemini and Ollama keep what other servers have at the top level.
var samplingSections = []string{"generationconfig", "options"}

// fold gives one spelling to a field's name, since servers take several.
func fold(name string) string {
	return strings.ToLower(strings.ToUpper(strings.ReplaceAll(name, "_", "")))
}

func checkExtraBody(extra map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		for reason, reserved := range reservedFields {
			if slices.Contains(reserved, fold(name)) {
				return fmt.Errorf("extra_body cannot set %s: %s", name, reason)
			}
		}
		if !slices.Contains(samplingSections, fold(name)) {
			continue
		}
		section, ok := extra[name].(map[string]any)
		if !ok {
			return fmt.Errorf("extra_body: %s must be a map of fields", name)
		}
		if err := checkExtraBody(section); err != nil {
			return err
		}
	}
	return nil
}

// mergeJSON returns the object body with the fields of extra. Objects merge; other values are replaced.
func mergeJSON(body []byte, extra map[string]any) ([]byte, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil {
		return nil, err
	}
	spelling := make(map[string]string, len(fields))
	for name := range fields {
		spelling[fold(name)] = name
	}
	for name, value := range extra {
		if ours, ok := spelling[fold(name)]; ok {
			name = ours
		}
		var err error
		if section, ok := value.(map[string]any); ok && bytes.HasPrefix(fields[name], []byte("{")) {
			fields[name], err = mergeJSON(fields[name], section)
		} else {
			fields[name], err = json.Marshal(value)
		}
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(fields)
}
