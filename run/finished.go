package run

// Finished reports whether the run has done all that its budget asks for, so that a resume has nothing to add.
func (s Stop) Finished() bool { return s == Done || s == Budget || s == Converged }
