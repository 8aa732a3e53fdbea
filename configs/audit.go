package configs

// AuditSettings are the settings that only an audit reads.
type AuditSettings struct{}
