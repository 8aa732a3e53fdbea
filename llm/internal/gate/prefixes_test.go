package gate

import (
	"fmt"
	"testing"
)

func TestPrefixTableIsBounded(t *testing.T) {
	var gate Prefixes
	for i := range 5 * warmPrefixes {
		leave, err := gate.Enter(t.Context(), []string{fmt.Sprint(i)})
		if err != nil {
			t.Fatal(err)
		}
		leave(true)
	}
	if size := len(gate.warm) + len(gate.older) + len(gate.warming); size > 2*warmPrefixes {
		t.Errorf("%d prefixes are remembered", size)
	}
}
