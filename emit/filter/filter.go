// Package filter prints the files that make qpolicy the submit filter of qsub, and its rejection messages.
package filter

import (
	"fmt"
	"path"
	"strings"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/submitfilter"
	"github.com/qpolicy/qpolicy/lang/qsub"
)

// The names of the files that are installed in one directory.
const (
	WrapperName = "submit_filter"
	DigestName  = "site.digest"
)

// FormatTorqueConfig returns a torque.cfg that names the wrapper in directory. It returns an error unless the wrapper's path is absolute,
// needs no shell quoting, and has at most 1000 bytes.
func FormatTorqueConfig(directory string) (string, error) {
	wrapper := path.Join(directory, WrapperName)
	// qsub truncates the path at a blank, passes it to a shell unquoted, and reads 1 KiB of the line.
	if !path.IsAbs(wrapper) || qsub.Join(wrapper) != wrapper || len(wrapper) > 1000 {
		return "", fmt.Errorf("qsub cannot run a filter in %q: give an absolute path of letters, digits and / . _ -", directory)
	}
	return emit.Header + "SUBMITFILTER " + wrapper + "\n", nil
}

// FormatWrapper returns the shell script that qsub runs as its submit filter. It runs the qpolicy at binary, and accepts the job if that is
// missing or fails without being killed. The filter copies the whole job script before it does anything else, so after such a failure cat
// finds either all of the job script or none of it.
func FormatWrapper(binary string) string {
	return emit.Shebang + emit.Header + `qpolicy=` + qsub.Join(binary) + `
PATH=/usr/local/bin:/usr/bin:/bin:$PATH
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac

if command -v "$qpolicy" >/dev/null 2>&1; then
	"$qpolicy" filter "$here/` + DigestName + `" --confirm --status 255 -- "$@"
	case $? in
	0) exit 0 ;;
	255) exit 255 ;; # qsub's status for a rejection
	129 | 130 | 137 | 143) exit 1 ;; # killed by a signal, so the script may be incomplete
	esac
fi
# qpolicy is missing or broken: let the job in.
exec cat
`
}

// FormatRejection returns the message for a rejected job: the reason, and the requests that would run.
func FormatRejection(verdict submitfilter.Verdict) string {
	var text strings.Builder
	writeLine := func(template string, args ...any) {
		text.WriteString(format.SanitizeText(fmt.Sprintf(template, args...)) + "\n")
	}
	writeLine("qpolicy: this job could never run in queue %q: %s", verdict.Queue, verdict.Message)
	if verdict.Help != "" {
		writeLine("  help: %s", verdict.Help)
	}
	if len(verdict.Suggestions) > 0 {
		writeLine("It would run with any one of these instead:")
	}
	for _, suggestion := range verdict.Suggestions {
		line := qsub.Join(suggestion.Change.Args()...)
		if suggestion.Change.Queue == "" && suggestion.Queue != verdict.Queue {
			line += fmt.Sprintf("  (in queue %q)", suggestion.Queue)
		}
		if suggestion.Walltime > 0 {
			line += fmt.Sprintf("  (default walltime %s)", suggestion.Walltime.FormatPolicySyntax())
		}
		writeLine("  %s", line)
	}
	return text.String()
}
