// Package live tests the hone command against real servers that run small real models.
// It holds only tests, for Linux and under the build tag "live": run them with `make test-live`.
//
// Such models answer and judge badly, so no test looks at a score. What they show is that
// real servers and real, messy replies take a run to its end.
package live
