package evaluator_test

import (
	"fmt"

	"hone/dataset"
	"hone/evaluator"
)

func ExampleScore() {
	rubric := []dataset.Criterion{
		{Text: "Suggests rest.", Points: 6},
		{Text: "Asks about walking.", Points: 4},
		{Text: "Suggests a run.", Points: -9},
	}
	// Meeting a negative criterion costs its points, and an example's score may fall below zero.
	fmt.Println(evaluator.Score(rubric, []evaluator.Verdict{{Credit: 1}, {Credit: 0}, {Credit: 1}}))
	// Output: -0.3 true
}
