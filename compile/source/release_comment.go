package source

import (
	"iter"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// FindReleaseComments yields the release and the range of each "# qpolicy: SCHEDULER RELEASE" line of file. SCHEDULER must
// equal scheduler, and text after "--" is ignored. The release is not validated.
func FindReleaseComments(file *diag.File, scheduler string) iter.Seq2[string, diag.Range] {
	return func(yield func(string, diag.Range) bool) {
		if !strings.Contains(file.Text, "qpolicy:") {
			return
		}
		for line := range file.Lines() {
			comment, isComment := strings.CutPrefix(line.Trim().Text(), "#")
			body, isDirective := strings.CutPrefix(strings.TrimSpace(comment), "qpolicy:")
			if !isComment || !isDirective {
				continue
			}
			command, _, _ := strings.Cut(body, "--")
			if words := strings.Fields(command); len(words) == 2 && words[0] == scheduler && !yield(words[1], line.Trim()) {
				return
			}
		}
	}
}
