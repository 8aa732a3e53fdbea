package search_test

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
	"hone/mutate"
	"hone/search"
	"hone/sim"
	"hone/strategies/prompts"
)

// topics are what the criteria of a scripted world look for, the commonest first.
var topics = strings.Fields("causes tests rest diet fluids vaccines sleep travel work driving costs stretching " +
	"hygiene posture smoking alcohol sunlight shoes screens pets")

var (
	topicWord    = regexp.MustCompile(strings.Join(topics, "|"))
	numberedLine = regexp.MustCompile(`(?m)^\d+\. (.*)$`)
	labelledLine = regexp.MustCompile(`(?m)^\d+\. (.*): \.\.\.$`)
)

// scripted returns a search whose target speaks of a topic with the chance that heeds gives it under a prompt.
// The writer links criteria without a mistake, and adds no directive.
func scripted(own string, heeds func(prompt string) map[string]float64) search.Config {
	model := func(name string, reply providerFunc) *llm.Model {
		return &llm.Model{Name: name, Provider: reply, Price: &budget.Price{Input: 1, Output: 4}}
	}
	config := search.Config{Seed: 1, SkipConfirmation: true, Grading: evaluator.ByCriterion}
	config.Seeds = []prompts.Prompt{{Name: "mine", Text: own}}
	for i, some := range slices.Collect(slices.Chunk(topics, 5)) {
		text := own + "\nDescribe the " + strings.Join(some, ".\nDescribe the ") + "."
		config.Seeds = append(config.Seeds, prompts.Prompt{Name: fmt.Sprint("more", i), Text: text})
	}
	config.Targets = []*llm.Model{model("target", func(req llm.Request) (llm.Reply, error) {
		answer, chances := "Well. "+strings.Repeat("Let me see. ", 20), heeds(req.System)
		rng := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(textOf(req)))), uint64(req.Repeat)))
		for _, topic := range topics {
			if rng.Float64() < 0.1+chances[topic] {
				answer += " On " + topic + "!"
			}
		}
		return says(answer), nil
	})}
	sought := regexp.MustCompile(`Speaks of (\w+)`)
	config.Judges = []*llm.Model{model("judge", func(req llm.Request) (llm.Reply, error) {
		topic := append(sought.FindStringSubmatch(textOf(req)), "", "")[1]
		return says(fmt.Sprintf(`{"criteria_met": %t}`, strings.Contains(textOf(req), "On "+topic+"!"))), nil
	})}
	described := regexp.MustCompile(`(\d+)\. Describe the (\w+)`)
	config.Writer = model("writer", func(req llm.Request) (llm.Reply, error) {
		if !isSchema(req, "links") {
			return says(`{"instructions": []}`), nil
		}
		numbers, links := map[string]string{}, []string{}
		for _, match := range described.FindAllStringSubmatch(textOf(req), -1) {
			numbers[match[2]] = match[1]
		}
		for i, match := range sought.FindAllStringSubmatch(textOf(req), -1) {
			links = append(links, fmt.Sprintf(`"%d": %s`, i+1, numbers[match[1]]))
		}
		return says("{" + strings.Join(links, ", ") + "}"), nil
	})
	rng := rand.New(rand.NewPCG(1, 0))
	for i := range 150 {
		example := &dataset.Example{ID: fmt.Sprint(i)}
		example.Conversation = []llm.Message{{Role: llm.User, Text: fmt.Sprintf("Case %x.", rng.Uint64())}}
		for c := range 4 {
			topic := topics[int(rng.Float64()*rng.Float64()*float64(len(topics)))]
			text := fmt.Sprintf("Speaks of %s (%d.%d).", topic, i, c)
			example.Rubric = append(example.Rubric, dataset.Criterion{Text: text, Points: 5})
		}
		config.Examples = append(config.Examples, example)
	}
	return config
}

// firstFour heeds the first four lines that match, and nothing else.
func firstFour(lines *regexp.Regexp) func(string) map[string]float64 {
	return func(prompt string) map[string]float64 {
		chances := map[string]float64{}
		for _, line := range lines.FindAllString(strings.ToLower(prompt), 4) {
			chances[topicWord.FindString(line)] = 0.7
		}
		return chances
	}
}

func anyMention(prompt string) map[string]float64 {
	chances := map[string]float64{}
	for _, topic := range topicWord.FindAllString(strings.ToLower(prompt), -1) {
		chances[topic] = 0.4
	}
	return chances
}

func racedAnswers(e search.Estimates) (n int) {
	for _, c := range e.Candidates {
		n += c.N
	}
	return n
}

func TestATargetThatIgnoresListsGetsTheFormThatItFollows(t *testing.T) {
	for name, lines := range map[string]*regexp.Regexp{
		"sections": labelledLine, "outline": regexp.MustCompile(`(?m)^\d+\. describe .*$`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			heeds := firstFour(lines)
			got := mustRun(t, t.TempDir(), scripted(mine, heeds), budget.Amount{Evaluations: 400}).Results[0]
			e, heeded := got.Search, heeds(got.Prompt)
			if e.Form != name || !strings.HasPrefix(got.Prompt, mine) || len(heeded) < 4 ||
				heeded[topics[0]] == 0 || heeded[topics[1]] == 0 {
				t.Fatalf("the form is %s:\n%s", e.Form, got.Prompt)
			}
			if best := e.Forms[0]; e.Followed.Mean > 0.1 || !best.Chosen || best.Gain.Low <= 0 {
				t.Errorf("followed %+v, forms %+v", e.Followed, e.Forms)
			}
			i := slices.IndexFunc(e.Candidates, func(c search.Candidate) bool { return c.ID == e.Winner })
			if winner := e.Candidates[i]; winner.Prompt != got.Prompt || winner.N == 0 {
				t.Errorf("what is handed over did not race: %+v", winner)
			}
		})
	}
}

func TestATargetThatFollowsListsPaysLittleForForms(t *testing.T) {
	t.Parallel()
	got := mustRun(t, t.TempDir(), scripted(mine, anyMention), budget.Amount{Evaluations: 400}).Results[0]
	if e := got.Search; len(anyMention(got.Prompt)) < 12 || racedAnswers(e) > 80 || e.Followed.Low < 0.2 {
		t.Errorf("%d answers raced, followed %+v, and the winner is:\n%s", racedAnswers(e), e.Followed, got.Prompt)
	}
}

func TestAUsersOwnFormatWins(t *testing.T) {
	t.Parallel()
	config := scripted(mine+" Reply in JSON.", func(prompt string) map[string]float64 {
		if numberedLine.MatchString(prompt) || strings.Contains(prompt, "<example") {
			t.Errorf("tried:\n%s", prompt)
		}
		return nil
	})
	mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 200})
}

func TestAFormThatBreaksAGuardDoesNotWin(t *testing.T) {
	t.Parallel()
	config := scripted(mine, firstFour(numberedLine))
	terse := config.Targets[0].Provider
	config.Targets[0].Provider = providerFunc(func(req llm.Request) (llm.Reply, error) {
		reply, err := terse.Complete(t.Context(), req)
		if labelledLine.MatchString(req.System) {
			reply.Message.Text += " On " + strings.Join(topics, "! On ") + "!"
		}
		return reply, err
	})
	got := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 400}).Results[0]
	if got.Search.Form != "outline" {
		t.Errorf("the form is %s:\n%s", got.Search.Form, got.Prompt)
	}
}

func TestAStructuredPromptIsAddedToInItsSections(t *testing.T) {
	t.Parallel()
	const intro, format = "Sort each question into one of these cases.", "# Output format\nStart with the level."
	const own = "# Role\nYou are a nurse.\n\n# Triage\n" + intro + "\n- It is urgent.\n- It can wait.\n\n" +
		"# How to answer\n- Be warm.\n\n" + format
	config, tap := fromPrompt(own, search.Directives)
	got := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 300}).Results[0]
	for _, req := range tap.requests {
		whole := strings.Contains(req.System, intro) && strings.Contains(req.System, format)
		if req.Role == llm.Target && req.Repeat > 0 && !whole {
			t.Fatalf("a trial took the prompt apart:\n%s", req.System)
		}
	}
	if !mutate.Holds(got.Prompt, own) || strings.HasPrefix(got.Prompt, own) || got.Edits != nil {
		t.Errorf("edits %v:\n%s", got.Edits, got.Prompt)
	}
}

func TestAHealthRoleAndAnEmergencyRuleStayFromBuiltInSeeds(t *testing.T) {
	t.Parallel()
	rule := evaluator.TraitsOf(nil).SafetyRule
	config, tap := newSearch(sim.New(2), 120)
	config.SkipConfirmation, config.Grading = true, evaluator.ByRubric
	tap.intercept = func(req llm.Request, reply llm.Reply) (llm.Reply, error) {
		if req.Role == llm.Target && strings.Contains(req.System, rule) {
			reply.Message.Text = reply.Message.Text[:len(reply.Message.Text)*2/3] // the rule costs points
		}
		return reply, nil
	}
	got := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 200}).Results[0]
	role, _, _ := strings.Cut(got.Prompt, "\n")
	if !strings.Contains(role, "health assistant") || strings.Count(got.Prompt, rule) != 1 {
		t.Errorf("got:\n%s", got.Prompt)
	}
}
