package run

import "testing"

func TestConcurrencyFitsTheLimitOnOpenFiles(t *testing.T) {
	for _, test := range []struct{ asked, limit, want int }{{0, 1024, 0}, {0, 128, 26}, {500, 1024, 325}, {8, 20, 1}} {
		options := Options{Concurrency: test.asked}
		notes := options.fitOpenFiles(test.limit)
		if options.Concurrency != test.want || (len(notes) > 0) != (test.want != test.asked) {
			t.Errorf("%+v: got %d and %q", test, options.Concurrency, notes)
		}
	}
}
