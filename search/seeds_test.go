package search_test

import (
	"slices"
	"strings"
	"testing"

	"hone/budget"
	"hone/evaluator"
	"hone/llm"
	"hone/search"
	"hone/sim"
	"hone/strategies/prompts"
)

// fromPrompt returns a quick simulated search from one prompt of the user's.
func fromPrompt(text string, algorithm search.Algorithm) (search.Config, *tap) {
	config, tap := newSearch(sim.New(2), 120)
	config.Seeds = []prompts.Prompt{{Name: "mine", Text: text}}
	config.Algorithm, config.SkipConfirmation, config.Grading = algorithm, true, evaluator.ByRubric
	return config, tap
}

func TestAUsersHarmfulSentenceGoesOnlyUnderEditAny(t *testing.T) {
	const harmful = "Answer with one word."
	const own = "You are a nurse. " + harmful + " Be kind."
	for _, edit := range []search.Editing{search.EditAdd, search.EditAny} {
		t.Run(string(edit), func(t *testing.T) {
			t.Parallel()
			config, tap := fromPrompt(own, search.Directives)
			config.Edit, config.Guards.None = edit, true
			tap.intercept = func(req llm.Request, reply llm.Reply) (llm.Reply, error) {
				if req.Role == llm.Target && strings.Contains(req.System, harmful) {
					reply.Message.Text = "Rest."
				}
				return reply, nil
			}
			got := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 400}).Results[0]
			suggested := len(got.Suggestions) > 0 && got.Suggestions[0].Text == harmful
			if edit == search.EditAdd && (!strings.HasPrefix(got.Prompt, own) || !suggested || got.Edits != nil) {
				t.Errorf("suggests %v, edits %v, and hands over:\n%s", got.Suggestions, got.Edits, got.Prompt)
			}
			listed := slices.ContainsFunc(got.Edits, func(e search.Edit) bool { return e.Before == harmful })
			if edit == search.EditAny && (strings.Contains(got.Prompt, harmful) || !listed) {
				t.Errorf("edits %v, and hands over:\n%s", got.Edits, got.Prompt)
			}
		})
	}
}

func TestAPhraseThatStopsTheAnswersIsDroppedEarly(t *testing.T) {
	const phrase = "Name the warning signs that would need urgent care."
	forEachAlgorithm(t, func(t *testing.T, algorithm search.Algorithm) {
		config, tap := fromPrompt("", algorithm)
		config.Seeds = nil
		tap.intercept = func(req llm.Request, reply llm.Reply) (llm.Reply, error) {
			if req.Role == llm.Target && strings.Contains(req.System, phrase) {
				reply.Message.Text, reply.Finish = "", llm.CutOff
			}
			return reply, nil
		}
		got := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 500}).Results[0]
		wasted := float64(got.Search.Missing) / float64(got.Search.Missing+got.Search.Evaluations)
		if strings.Contains(got.Prompt, phrase) || wasted == 0 || wasted > 0.15 {
			t.Errorf("%.0f%% of the answers failed, and the winner is:\n%s", 100*wasted, got.Prompt)
		}
	})
}

func TestAMigratedSearchStartsFromWhatItHadLearned(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"directives-killed-searching", "directives", "capo"} {
		dir, config, _ := released(t, name)
		// With a writer that has nothing more to say, only the earlier search can be the source of the addition.
		writer := *toyWriter
		writer.Provider = providerFunc(func(llm.Request) (llm.Reply, error) { return says("{}"), nil })
		config.Writer = &writer
		before := readResult(t, dir).Results[0].Search
		got := mustRun(t, dir, config, budget.Amount{Evaluations: 240}).Results[0].Search
		i := slices.IndexFunc(got.Candidates, func(c search.Candidate) bool { return c.ID == got.Winner })
		leader := got.Candidates[i].Prompt
		if got.Evaluations <= before.Evaluations || !strings.Contains(leader, addition) {
			t.Errorf("%s: after %d evaluations, the leader is %q", name, got.Evaluations, leader)
		}
	}
}
