package configs

// CompareSettings are the settings that only compare, generate and grade read.
type CompareSettings struct{}
