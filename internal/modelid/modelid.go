// Package modelid reads what the id of a model says about it.
package modelid

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	snapshot = regexp.MustCompile(`([-@]20\d\d-?[01]\d-?[0-3]\d|-latest)$`)
	// hosting is what a cloud, a router or a file format adds to the id that the maker chose.
	hosting = regexp.MustCompile(`^([a-z-]+\.)?(anthropic|meta|mistral|openai|amazon|cohere|deepseek|qwen|google)\.` +
		`|^(databricks-)?meta-|^databricks-|-v?\d:\d$|-v\d@\d+$` +
		`|:(latest|free|nitro|floor|online|thinking|extended|exacto)$|\.gguf$`)
	// edition is a part that tells apart builds of one well-known model, or a host's offers of it.
	// In other ids it could mean anything.
	edition = regexp.MustCompile(`[-:._](i?q\d(_[a-z0-9]+)*|(b|mx|nv)?fp?(4|8|16|32)|int[48]|\dbit|w\da\d+` +
		`|awq|gptq|gguf|mlx|bnb|qat|ud|dynamic|instruct|it|chat|preview|exp` +
		`|00\d|[01]\d-(20)?\d\d|(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])|2\d(0[1-9]|1[0-2]))$`)
	// offer is what a host says of its service or of a model's build, after the size of an open model.
	offer = regexp.MustCompile(`[-:._](versatile|instant|turbo|specdec|fast|lite|free|tput|cloud|maas|hf` +
		`|a\d+b|\d+e|8192|32768|\d+k)$`)
	// size is the number of parameters, which the ids of open models hold.
	size = regexp.MustCompile(`[-:_]\d+(\.\d+)?[bm]\b`)
	// point is how some hosts spell the dot of a version, as in llama-v3p3.
	point   = regexp.MustCompile(`(\d)p(\d)`)
	word    = regexp.MustCompile(`\pL+|\d+`)
	oSeries = regexp.MustCompile(`^o\d(-|$)`)
	version = regexp.MustCompile(`^[a-z-]+-(\d{1,2})(?:[.-](\d))?(?:\D|$)`)
)

// aliases maps names that makers and clouds use for one model onto each other, in canonical form.
var aliases = map[string]string{
	"chatgpt-4-o":  "gpt-4-o",
	"gpt-35-turbo": "gpt-3-5-turbo",
	"gpt-5-6":      "gpt-5-6-sol",
}

// families maps a word in an id to the line of models that it belongs to.
var families = map[string]string{
	"gpt": "gpt", "chatgpt": "gpt", "claude": "claude", "gemini": "gemini", "gemma": "gemma", "medgemma": "gemma",
	"llama": "llama", "qwen": "qwen", "qwq": "qwen", "deepseek": "deepseek", "grok": "grok", "phi": "phi",
	"mistral": "mistral", "mixtral": "mistral", "ministral": "mistral", "magistral": "mistral",
	"kimi": "kimi", "glm": "glm", "minimax": "minimax", "nemotron": "nemotron", "granite": "granite",
	"olmo": "olmo", "smollm": "smollm",
}

// Undated returns id without a trailing date or "-latest".
func Undated(id string) string { return snapshot.ReplaceAllString(id, "") }

// Base returns id in lower case, without its date or what a host has added to it.
func Base(id string) string {
	id = strings.ToLower(strings.TrimSpace(id))
	id = strings.TrimRight(id, "/")
	id = id[strings.LastIndexAny(id, `/\`)+1:]
	return Undated(hosting.ReplaceAllString(id, ""))
}

// Same reports whether two ids are one model, in any spelling, snapshot or quantization.
func Same(a, b string) bool { return Canonical(a) == Canonical(b) }

// Canonical returns a form of id that all spellings, snapshots and quantizations of one model share.
func Canonical(id string) string {
	base, family := Base(id), Family(id)
	if family == "" {
		return base
	}
	for trimmed := ""; trimmed != base; {
		trimmed = base
		base = Undated(edition.ReplaceAllString(base, ""))
		if shorter := offer.ReplaceAllString(base, ""); size.MatchString(shorter) {
			base = shorter
		}
	}
	words := word.FindAllString(point.ReplaceAllString(base, "$1.$2"), -1)
	words = slices.DeleteFunc(words, func(w string) bool { return w == "v" }) // deepseek-v3, llama-v3p3
	if family == "claude" {
		// Both claude-4-sonnet and claude-sonnet-4-0 are in use.
		words = slices.DeleteFunc(words, func(w string) bool { return w == "0" })
		slices.SortStableFunc(words, func(a, b string) int { return digits(a) - digits(b) })
	}
	canonical := strings.Join(words, "-")
	if alias, ok := aliases[canonical]; ok {
		return alias
	}
	return canonical
}

// digits is 1 for a word of digits and 0 for a word of letters.
func digits(word string) int {
	if word[0] <= '9' {
		return 1
	}
	return 0
}

// Family returns the line of models that id belongs to, such as "gpt" or "claude", or "" when it is unknown.
func Family(id string) string {
	base := strings.TrimPrefix(Base(id), "ft:")
	if oSeries.MatchString(base) {
		return "gpt"
	}
	for _, w := range word.FindAllString(base, -1) {
		if family, ok := families[w]; ok {
			return family
		}
	}
	return ""
}

// Version returns the generation in an id, such as 4.1 for gpt-4.1-mini and 4.5 for claude-haiku-4-5, or 0.
func Version(id string) float64 {
	match := version.FindStringSubmatch(strings.Replace(Base(id), "gpt-35", "gpt-3.5", 1))
	if match == nil {
		return 0
	}
	number, _ := strconv.ParseFloat(match[1]+"."+match[2], 64) // the pattern admits only digits
	return number
}
