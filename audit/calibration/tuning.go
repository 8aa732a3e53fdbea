package calibration

// The tuning constants. All are guesses; the tests measure the coverage that they give on simulated data.
const (
	// MinLabels is the fewest labelled conversations that support an estimate.
	MinLabels = 10
	// DefaultResamples is the default of [Options.Resamples].
	DefaultResamples = 500
	// UsualSplits is a value of [Options.Splits] that measures coverage to within about 2 points.
	UsualSplits  = 500
	minResamples = 100
	maxRepeats   = 100_000

	// folds is the number of parts that the labelled conversations are dealt into for cross-fitting.
	folds = 5
	// maxLevels bounds the work of fitting a map. Judges seldom use more than 20 distinct scores.
	maxLevels = 128
	// maxOutside is the share of a policy's scores that may lie beyond the labelled ones.
	maxOutside = 0.05
	// implausible is the chance below which a policy's labels are not taken for a random sample of its rows.
	implausible = 0.001
)

var (
	// strengths are the weights, in labels, that cross-validation may give to the overall map.
	strengths = []float64{1000, 300, 100, 30, 10, 3, 1}
	// sweepShares are the shares of the labels that a sweep tries.
	sweepShares = []float64{1, 0.5, 0.25, 0.1, 0.05}
)
