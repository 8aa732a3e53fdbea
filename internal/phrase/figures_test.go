package phrase

import (
	"testing"
	"time"
)

func TestFigures(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{Counted(1, "call"), "1 call"},
		{Counted(12500, "call"), "12,500 calls"},
		{Points(-0.031), "-3.1"},
		{Gain(-0.0004), "0.0"},
		{Whole(1234.6), "1,235"},
		{PValue(0.0004), "p<0.001"},
		{PValue(0.049), "p=0.049"},
		{Clock(90 * time.Minute), "1h30m"},
		{Sentence("état missing."), "État missing."},
		{Sentence(""), ""},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
