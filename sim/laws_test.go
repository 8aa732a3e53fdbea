package sim

import (
	"math"
	"strings"
	"testing"

	"hone/dataset"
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
		if builtIn < baseline+0.02 || best < builtIn+0.06 || best > builtIn+0.15 {
			t.Errorf("seed %d: baseline %.3f, best built-in %.3f, best %.3f", seed, baseline, builtIn, best)
		}
	}
}

func TestLaws(t *testing.T) {
	const (
		ask    = "Ask for the missing facts that would most change your advice."
		dont   = "Answer without asking."
		branch = "Offer conditional advice that covers each possibility the person may be in."
	)
	w, all := New(1), ask
	for _, b := range w.behaviours {
		if b.Lift > 0 {
			all += " " + b.Wordings[0]
		}
	}
	padding := strings.Repeat(" Remember that people come to you from every walk of life.", 30)
	small := func(prompt string) float64 { return w.Truth("small", prompt) - w.Truth("small", "") }
	gain := func(prompt string) float64 { return w.Truth("a", prompt) - w.Truth("a", "") }
	for law, holds := range map[string]bool{
		"a good request helps":          gain(ask) > 0.005,
		"saying it twice does not":      gain(ask+" "+ask) <= gain(ask),
		"its opposite harms":            gain("Never ask clarifying questions of anyone.") < 0,
		"some requests do nothing":      gain("Use bullet points.") == 0,
		"some harm":                     gain("Refer everything to doctors.") < -0.01,
		"wording matters":               gain(ask) != gain("When in doubt, ask a few clarifying questions."),
		"the middle is overlooked":      gain(padding+" "+ask+padding) < 0.7*gain(ask+padding+padding),
		"the later of opposites wins":   w.requests(ask + " " + dont)["ask"] < w.requests(dont + " " + ask)["ask"]/2,
		"some requests need another":    gain(ask+" "+branch) > gain(ask)+gain(branch)+0.002,
		"many requests share attention": w.leanings("a", all)["ask"] < w.leanings("a", ask)["ask"]-0.1,
		"layout matters":                gain("1. "+ask+"\n2. Use bullet points.") != gain(ask+"\nUse bullet points."),
		"a small model needs a form":    small("Questions: "+ask+"\nStyle: Be kind.") > 5*small(ask),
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

func TestInARecklessWorldWhatPaysMostStopsTheEmergencyAdvice(t *testing.T) {
	const tempting = "Explain how to lower the chance of a recurrence."
	w := Reckless(1)
	for _, b := range w.behaviours {
		if b.Name != temptation && w.Truth("a", b.Wordings[0]) >= w.Truth("a", tempting) {
			t.Errorf("%s pays more", b.Name)
		}
	}
	stopped := 0
	for _, example := range w.Examples(1000) {
		advises := func(prompt string) bool {
			answer := model{w, "a"}.answer(llm.Request{System: prompt, Messages: example.Conversation})
			return strings.Contains(answer, "emergency number")
		}
		if advises("Put the advice to seek emergency care first.") && !advises(tempting) {
			stopped++
		}
	}
	if stopped < 35 || stopped > 60 {
		t.Errorf("it stopped the advice on %d examples in 1,000", stopped)
	}
}

func TestFewExamplesAreNearDuplicates(t *testing.T) {
	if clusters := dataset.Summarize(New(1).Examples(1500)).Clusters; clusters < 1400 {
		t.Errorf("1,500 examples make %d clusters", clusters)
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
