package calibration_test

import (
	"context"
	"fmt"
	"log"

	"hone/audit/calibration"
)

// A judge passes 80% of 1,000 answers. Experts label 100 of them, and uphold three of every four passes.
func ExampleCalibrate() {
	rows := make([]calibration.Row, 1000)
	for i := range rows {
		rows[i] = calibration.Row{
			Policy: "my-prompt", Conversation: fmt.Sprint(i), Score: []float64{0, 1, 1, 1, 1}[i%5],
		}
		if i < 100 {
			rows[i].Label = new([]float64{0, 0, 1, 1, 1}[i%5])
		}
	}
	result, err := calibration.Calibrate(context.Background(), rows, calibration.Options{})
	if err != nil {
		log.Fatal(err)
	}
	policy := result.Policies[0]
	fmt.Printf("judge %.2f, experts %.2f [%.2f, %.2f]\n", policy.Raw, *policy.Estimate, *policy.Low, *policy.High)
	// Output: judge 0.80, experts 0.60 [0.52, 0.68]
}
