//go:build !unix

package run

import "math"

func openFileLimit() int { return math.MaxInt32 }
