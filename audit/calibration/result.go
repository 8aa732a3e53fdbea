package calibration

// Result is what [Calibrate] found.
type Result struct {
	Policies  []Policy `json:"policies"`
	Map       []Knot   `json:"map,omitempty"`
	Pooling   *Pooling `json:"pooling,omitempty"` // only when the rows name several criteria
	Resamples int      `json:"resamples"`
}

// Policy is the estimate of one policy's mean label.
type Policy struct {
	Policy string `json:"policy"`
	// Estimate, with its 95% interval, is nil exactly when Withheld gives a reason.
	Estimate *float64 `json:"estimate"`
	Low      *float64 `json:"low"`
	High     *float64 `json:"high"`
	Withheld string   `json:"withheld,omitempty"`
	Basis    Basis    `json:"basis,omitempty"`

	Raw    float64 `json:"raw"` // the mean judge score
	Rows   int     `json:"rows"`
	Labels int     `json:"labels"` // rows with an oracle label

	Probe  *Probe       `json:"probe,omitempty"`
	Sweep  []SweepPoint `json:"sweep,omitempty"`
	Needed []Need       `json:"labels_needed,omitempty"`
}

// Basis is what an estimate rests on.
type Basis string

// The bases of an estimate, from the firmest.
const (
	OwnLabels Basis = "own labels" // a sample of the policy's own rows is labelled
	Probed    Basis = "probed"     // a borrowed map, which the policy's probe labels do not contradict
	Unchecked Basis = "unchecked"  // a borrowed map
)

// Probe compares a policy's probe labels with what the map predicts for the same rows.
type Probe struct {
	N    int     `json:"n"`
	Mean float64 `json:"mean"`
	// Gap is the prediction minus the label, with its 95% interval.
	Gap  float64 `json:"gap"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Failed says that the gap is more than chance, allowing for the number of policies probed.
	Failed bool `json:"failed"`
}

// SweepPoint is the estimate that a share of the labels would have given.
type SweepPoint struct {
	Share    float64 `json:"share"`  // of the labelled conversations
	Labels   int     `json:"labels"` // rows with a label, over all policies
	Estimate float64 `json:"estimate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
	// Coverage is measured at the smallest share, where intervals are the hardest to get right.
	Coverage *Coverage `json:"coverage,omitempty"`
}

// Coverage is how intervals fared on data sets drawn from a policy's labelled conversations,
// whose true mean is therefore known.
type Coverage struct {
	Splits    int     `json:"splits"`
	Covered   float64 `json:"covered"`    // the share of intervals that held the truth
	HalfWidth float64 `json:"half_width"` // their mean
	Error     float64 `json:"error"`      // the estimates' root mean square error
}

// Need is how many labelled rows, over all policies, would give an interval of ± Precision.
type Need struct {
	Precision float64 `json:"precision"`
	Labels    *int    `json:"labels"` // nil when labelling every row would not do
}

// Knot is a point of the map. Between knots it is straight, and beyond them flat.
type Knot struct {
	Score  float64 `json:"score"`
	Value  float64 `json:"value"`
	Labels int     `json:"labels"`
}

// Pooling compares one overall map with a map for each criterion.
type Pooling struct {
	// Strength is how many of a criterion's labels the overall map counts for.
	Strength float64 `json:"strength"`
	// The mean squared errors on labels that the maps were not fitted to.
	OverallError float64         `json:"overall_error"`
	PooledError  float64         `json:"pooled_error"`
	Criteria     []CriterionRate `json:"criteria"`
}

// CriterionRate is a criterion's mean over all of its rows, as the judge and the two kinds of map see it.
type CriterionRate struct {
	Criterion string  `json:"criterion"`
	Rows      int     `json:"rows"`
	Labels    int     `json:"labels"`
	Raw       float64 `json:"raw"`
	Overall   float64 `json:"overall"`
	Pooled    float64 `json:"pooled"`
}
