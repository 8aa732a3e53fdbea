package audit_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"hone/audit"
	"hone/run"
)

// Verdicts that were made elsewhere need no model and no budget.
func ExampleRun() {
	dir, err := os.MkdirTemp("", "audit")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	r, err := run.Open(dir, run.Options{NoCalls: true})
	if err != nil {
		log.Panic(err)
	}
	defer r.Close()

	result, err := audit.Run(context.Background(), r, audit.Config{
		Records:  audit.ReadMeta("testdata/meta.jsonl"),
		Verdicts: []string{"testdata/verdicts.csv"},
	})
	if err != nil {
		log.Panic(err)
	}
	for _, judge := range result.Judges {
		fmt.Printf("%s: macro-F1 %.2f\n", judge.Name, judge.MacroF1.Value)
	}
	fmt.Println("use", result.Choice.Judge)
	// Output:
	// careful: macro-F1 0.71
	// lenient: macro-F1 0.55
	// use careful
}
