package main

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hone/configs"
	"hone/internal/suggested"
)

var hostedModel = regexp.MustCompile(`\b(?:openai|anthropic|gemini)/(?:gpt|claude|gemini)-[\w.-]+`)

// When a suggested model is replaced, this lists the examples that still name the old one.
func TestExamplesNameTheSuggestedModels(t *testing.T) {
	current := []string{
		suggested.Target, suggested.Judge, suggested.OtherTarget, suggested.OtherJudge, suggested.OpenRouterJudge,
	}
	check := func(t *testing.T, text string) {
		for _, model := range hostedModel.FindAllString(text, -1) {
			if !slices.Contains(current, model) {
				t.Errorf("%s is not one of the suggested models", model)
			}
		}
	}
	forEachPage(t, func(t *testing.T, p page) {
		check(t, strings.Join(slices.Concat(p.blocks("sh"), p.blocks("console"), p.blocks("yaml")), "\n"))
	})
	hosted, err := fs.ReadFile(configs.Examples, "examples/hosted.yaml")
	if err != nil {
		t.Fatal(err)
	}
	check(t, string(hosted))
}
