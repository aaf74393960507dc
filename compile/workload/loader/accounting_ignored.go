package loader

import (
	"fmt"

	"github.com/qpolicy/qpolicy/lang/accounting"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// ignoredResources are those that Maui reads from a job, and that a replayed job does not keep.
var ignoredResources = [...]string{"vmem", "pvmem", "file", "arch", "opsys", "software"}

// countIgnoredResources counts each of ignoredResources that run requests, for addIgnoredResourceNotes.
func (r *accountingReader) countIgnoredResources(run *accounting.Run) {
	for i, name := range ignoredResources {
		if run.GetResource(name) != "" {
			r.ignoredCounts[i]++
		}
	}
}

// addIgnoredResourceNotes adds a note for each of ignoredResources that a job has requested.
func (r *accountingReader) addIgnoredResourceNotes() {
	for i, count := range r.ignoredCounts {
		if count > 0 {
			r.notes = append(r.notes, fmt.Sprintf("the logged resource %s is not replayed (%s)", ignoredResources[i], diag.FormatCount(count, "job")))
		}
	}
}
