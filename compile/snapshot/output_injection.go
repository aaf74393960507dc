package snapshot

import (
	"strings"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/listing"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/policy"
)

// A user may put newlines into a job's account or paths, and Maui prints them unescaped.

// FindInjectedJobs returns the IDs of the jobs in qstat -x whose attributes, or whose malformed XML, could add lines to Maui's
// reports.
func FindInjectedJobs(xml *diag.File) map[string]bool {
	injected := map[string]bool{}
	_ = listing.ParseJobs(xml, func(job listing.Record) { // Read reports a truncated list
		for _, field := range job.Fields {
			if !isEnvironment(field.Name) && strings.Contains(field.Range.Text(), "\n") {
				injected[policy.TrimServerName(job.Name.Text())] = true
			}
		}
		if strings.Contains(job.Malformed.Text(), "\n") {
			injected[policy.TrimServerName(job.Name.Text())] = true
		}
	})
	return injected
}

// FilterLogLines returns log without paste decorations, and with each line emptied that would be detected as the start
// of another output.
func FilterLogLines(log string) string {
	var kept strings.Builder
	for line := range (&diag.File{Text: log}).Lines() {
		text := paste.StripDecorations(line.Text())
		if !source.StartsOtherOutput(text, log[line.End:]) {
			kept.WriteString(text)
		}
		kept.WriteByte('\n')
	}
	return kept.String()
}

// isEnvironment reports whether an attribute is a job's environment or arguments, which Maui does not read.
func isEnvironment(name string) bool {
	return name == "Variable_List" || name == "submit_args" || name == "job_arguments"
}
