package snapshot

// The test helpers that package snapshot_test uses.
var (
	LoadTestFiles  = loadDirectory
	ReadRecording  = readRecording
	DescribeBundle = describeBundle
)

const ExpectedRecording = expectedRecording
