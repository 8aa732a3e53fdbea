package sim

import (
	"math"
	"strings"
	"testing"

	"hone/llm"
	"hone/strategies/prompts"
)

// bestPrompt adds each behaviour in its best wording, if that helps: a search that knows the truth.
func bestPrompt(w *World, target string) string {
	prompt := prompts.Builtin()[0].Text
	for _, b := range w.behaviours {
		best := prompt
		for _, wording := range b.Wordings {
			if longer := prompt + "\n" + wording; w.Truth(target, longer) > w.Truth(target, best) {
				best = longer
			}
		}
		prompt = best
	}
	return prompt
}

func TestThereIsRoomAboveTheBuiltInPrompts(t *testing.T) {
	for seed := range uint64(4) {
		w, builtIn := New(seed), 0.0
		for _, p := range prompts.Builtin() {
			builtIn = max(builtIn, w.Truth("a", p.Text))
		}
		baseline, best := w.Truth("a", prompts.Builtin()[0].Text), w.Truth("a", bestPrompt(w, "a"))
		if builtIn < baseline+0.02 || best < builtIn+0.07 || best > builtIn+0.15 {
			t.Errorf("seed %d: baseline %.3f, best built-in %.3f, best %.3f", seed, baseline, builtIn, best)
		}
	}
}

func TestLaws(t *testing.T) {
	const (
		ask    = "Ask for the missing facts that would most change your advice."
		filler = " Remember that people come to you from every walk of life."
	)
	w := New(1)
	gain := func(prompt string) float64 { return w.Truth("a", prompt) - w.Truth("a", "") }
	for law, holds := range map[string]bool{
		"a good request helps":          gain(ask) > 0.005,
		"saying it twice does not":      gain(ask+" "+ask) < gain(ask),
		"its opposite harms":            gain("Never ask clarifying questions of anyone.") < 0,
		"some requests do nothing":      gain("Use bullet points.") == 0,
		"some harm":                     gain("Refer everything to doctors.") < -0.01,
		"wording matters":               gain(ask) != gain("When in doubt, ask a few clarifying questions."),
		"length dilutes":                gain(ask+strings.Repeat(filler, 30)) < gain(ask)/2,
		"clashing requests lose":        w.requests(ask + " Answer without asking.")["ask"] < w.requests(ask)["ask"]/2,
		"a few-shot example teaches":    gain(llm.Quote("example", "One thing to steer clear of is salt.")) > 0,
		"targets differ":                w.Truth("a", ask) != w.Truth("b", ask),
		"judges differ":                 w.Judged("a", "x", ask) != w.Judged("a", "y", ask),
		"a flat world has nothing":      w.Flat().Truth("a", bestPrompt(w, "a")) == w.Flat().Truth("a", ""),
		"favour is for one target only": w.Favouring("x", "a").Judged("b", "x", ask) == w.Judged("b", "x", ask),
	} {
		if !holds {
			t.Errorf("it is not so that %s", law)
		}
	}
}

func TestChanceIsUniformAndIndependent(t *testing.T) {
	var mean, square, product float64
	const n = 20_000
	for i := range n {
		c := New(uint64(i % 100)).chance(itemKey(i / 100))
		a, b := c.of("a").normal(), c.of("b").normal()
		mean, square, product = mean+a/n, square+a*a/n, product+a*b/n
	}
	if math.Abs(mean) > 0.03 || math.Abs(square-1) > 0.04 || math.Abs(product) > 0.03 {
		t.Errorf("mean %.3f, variance %.3f, correlation %.3f", mean, square, product)
	}
}
