package audit

// SparseBelow is the number of records below which a criterion's own figures are mostly noise. It is a guess.
const SparseBelow = 10

// rankedAbove is the weight above which an expert is ranked. It is from HealthBench's reference implementation.
const rankedAbove = 50

// The other tuning constants are guesses.
const (
	// maxJudges is the most judges in one audit.
	maxJudges = 32
	// fewestRecords is the smallest audit that is worth paying for.
	fewestRecords = 30
	// firstProgress is the number of records at which a live run first publishes figures.
	// It does so again at each doubling.
	firstProgress = 100
	// mostFailures is the share of failed verdicts past which a judge is not recommended.
	// One failure loses a whole answer, and an answer has about a dozen criteria.
	mostFailures = 0.05
	// A conversation is a placeholder when more than one in placeholderPart of the prompt ids have it,
	// and more than fewestPlaceholder.
	placeholderPart   = 10
	fewestPlaceholder = 10
	// usefulSkill is the least Youden's J that the records must rule out before a judge is said to be at chance.
	usefulSkill = 0.2
	// fewestOfEachKind is the labels of met, and of not met, that a finding on skill needs.
	// With fewer, the imagined records of its interval would decide.
	fewestOfEachKind = 5
)
