package plan

import (
	"fmt"
	"io"
	"strings"

	"github.com/qpolicy/qpolicy/emit/qmgr"
)

// WriteQmgrScript writes the plan as a qmgr script, with comments for what qmgr cannot do. The commands
// are not redacted, because they must set the real values. It fails, and writes nothing, if a script
// cannot express a value.
func (r *Report) WriteQmgrScript(w io.Writer) error {
	var script strings.Builder
	script.WriteString(qmgr.FormatComment(r.formatSummary()))
	for _, step := range r.Changes.Steps {
		line, err := step.ToRequest().FormatLine()
		if err != nil {
			return fmt.Errorf("%s: %w; use qpolicy apply instead of a script", FormatLabel(step.Scope, step.Object), err)
		}
		script.WriteString(line + "\n")
	}
	if r.Changes.ChangesMaui() {
		script.WriteString(qmgr.FormatComment("maui.cfg changes too: qpolicy build writes it."))
	}
	for _, notes := range r.listNoteSections() {
		script.WriteString(qmgr.FormatComment(notes.title + ":"))
		for _, line := range notes.lines {
			script.WriteString(qmgr.FormatComment("  " + line))
		}
	}
	_, err := io.WriteString(w, script.String())
	return err
}
