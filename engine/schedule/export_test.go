package schedule

// WithIndexThreshold returns options with which the queue indexes jobs once more than jobCount are listed.
func WithIndexThreshold(jobCount int, options Options) Options {
	options.indexThreshold = jobCount
	return options
}
