package audit_test

import (
	"fmt"
	"testing"

	"hone/audit"
	"hone/audit/calibration"
	"hone/evaluator"
)

// BenchmarkAnalysis measures all but reading and grading, at the size of HealthBench's meta set and a tenth of it.
func BenchmarkAnalysis(b *testing.B) {
	for _, n := range []int{2_951, 29_511} {
		records := madeUp(n)
		for i := range records {
			records[i].Verdicts = map[string]evaluator.Verdict{}
			for j, judge := range []string{"a", "b"} {
				v := verdict(records[i].Labels[j].Met != (i%7 == 0))
				v.Confidence = new(v.Credit/2 + float64(i%11)/20)
				records[i].Verdicts[judge] = v
			}
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				perform(b, b.TempDir(), audit.Config{Records: each(records), Splits: calibration.UsualSplits}, plenty)
			}
		})
	}
}
