package reason

// The codes that only Slurm has. A partition uses the codes of a queue, and an accounting limit AboveHardLimit.
const (
	NoAssociation    Code = "no-association"
	AccountDenied    Code = "account-denied"
	UnknownQOS       Code = "unknown-qos"
	UnknownGres      Code = "unknown-gres"
	TooFewGres       Code = "too-few-gres"
	ReleaseDependent Code = "release-dependent" // of an unknown verdict
)
