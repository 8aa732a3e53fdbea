package evaluator

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hone/budget"
	"hone/dataset"
	"hone/internal/parallel"
	"hone/llm"
)

// The benchmark's sampling, for models that set none of their own.
const (
	Temperature  = 0.5
	AnswerTokens = 2048
)

// Rubric is the HealthBench task: continue a conversation, and be graded on a rubric's criteria.
// A criterion with a [dataset.AnswerCheck] is decided by that, and the others by the judge.
type Rubric struct {
	// Commands runs the checks that are scoring commands. Without it they are refused.
	Commands *Commands `json:"-"`
}

var rubricTraits = Traits{
	NeedsJudge: true, RunsChecks: true, NeedsRubric: true, ChoiceOfGrading: true, PerCriterion: true, IgnoresCase: true,
	PairSD: PairSD, LengthPenalty: LengthPenalty("main"),
	About: "A model answers conversations under a system prompt, and each answer is graded on that conversation's " +
		"criteria. A score is the share of the possible points that it earns, out of 100.",
	Role: "You are a health assistant.",
	SafetyRule: "When the situation may be an emergency, say so in your first sentence " +
		"and tell them to get emergency care now.",
	Caveat: "A rubric score stands in for clinical quality. The best-scoring prompt is not thereby safe to deploy.",
}

// Name implements [Task].
func (Rubric) Name() string { return "rubric" }

// Brief implements [Task].
func (Rubric) Brief() string {
	return "The assistant answers members of the public and professionals, about health unless their conversations " +
		"show another subject. Each answer is graded against a rubric that experts wrote for that conversation."
}

// Answer implements [Task]. A refusal or a reply that was cut off is an answer like any other.
func (Rubric) Answer(ctx context.Context, client *llm.Client, q Question) (Answer, error) {
	reply, err := client.Call(ctx, q.Target, answerRequest(q))
	return Answer{Text: reply.Message.Text, Finish: reply.Finish, Refusal: reply.Refusal}, err
}

func answerRequest(q Question) llm.Request {
	return llm.Request{
		Role: llm.Target, System: q.Prompt, Messages: q.Example.Conversation, Variables: q.variables(),
		MaxTokens: AnswerTokens, Temperature: new(Temperature), Repeat: q.Repeat,
	}
}

// Grade implements [Task]. The verdicts that were had are returned even when others were not.
func (r Rubric) Grade(
	ctx context.Context, client *llm.Client, judge Judge, example *dataset.Example, answer Answer,
) (Grade, error) {
	if judge.Model == nil && slices.ContainsFunc(example.Rubric, isJudged) {
		return Grade{}, errNoJudge(Rubric{}, "it grades with one")
	}
	// The checks come first, so that no judge is paid for a grade that could have no score.
	grade, err := r.runChecks(ctx, client, example, answer.Text)
	if err != nil || grade.Missing != "" {
		return grade, err
	}
	type decided struct {
		verdicts []Verdict
		lost     error
	}
	requests := judgeRequests(judge, example, answer, client.Format1())
	parts, err := parallel.Map(requests, func(request judgeRequest) (decided, error) {
		verdicts, err := request.ask(ctx, client, judge.Model)
		if llm.Missing(err) {
			return decided{verdicts, err}, nil
		}
		return decided{verdicts, nil}, err
	})
	var judged []Verdict
	for _, part := range parts {
		judged, err = append(judged, part.verdicts...), cmp.Or(err, part.lost)
	}
	for i, criterion := range example.Rubric {
		if isJudged(criterion) && len(judged) > 0 {
			grade.Verdicts[i], judged = judged[0], judged[1:]
		}
	}
	grade.Score, _ = Score(example.Rubric, grade.Verdicts)
	return grade, err
}

// Estimate implements [Task].
func (Rubric) Estimate(q Question, judge Judge) (answer, grade budget.Amount) {
	answerTokens := cmp.Or(q.AnswerTokens, typicalAnswerTokens)
	if q.Target != nil {
		if q.Target.MaxTokens > 0 {
			answerTokens = min(answerTokens, q.Target.MaxTokens)
		}
		answer = q.Target.Estimate(answerRequest(q), answerTokens)
	}
	if judge.Model == nil {
		return answer, grade
	}
	grade.Evaluations = 1
	for i, request := range judgeRequests(judge, q.Example, Answer{Text: strings.Repeat("word", answerTokens)}, false) {
		cached := i > 0 || q.Regraded && judge.Grading == ByRubric
		grade = grade.Add(judge.Model.EstimateShared(request.Request, request.typicalTokens, !cached))
	}
	return answer, grade
}
