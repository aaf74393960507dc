// Package qsub is the submit filter's interface to its host. It reads the script, the arguments and the
// submitter that qsub provides, confirms a rejection against the live server, and refreshes the installed digest.
package qsub

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
)

const (
	// maxPrefixSize is how much of a script is searched for directives.
	maxPrefixSize = 256 << 10
	// maxLineLength is below the length at which qsub reads the rest of a line as another line.
	maxLineLength = 2000
)

// copyScript copies a script of any size, and returns its first maxPrefixSize bytes.
func copyScript(destination io.Writer, script io.Reader) ([]byte, error) {
	var prefix bytes.Buffer
	_, err := io.Copy(io.MultiWriter(destination, &prefix), io.LimitReader(script, maxPrefixSize))
	if err == nil && prefix.Len() == maxPrefixSize {
		_, err = io.Copy(destination, script)
	}
	return prefix.Bytes(), err
}

// parseRequest parses qsub's arguments and the start of the script. An error means that the request is not known for certain.
func parseRequest(args []string, scriptPrefix []byte) (*policy.Request, error) {
	file := diag.NewFile("script", scriptPrefix)
	request, err := job.ParseArgsWithScript(args, file, nil)
	if err != nil {
		return nil, err
	}
	directives := file.Text
	if firstCommand := qsub.ParseScript(file).FirstCommand; firstCommand.IsValid() {
		directives = directives[:firstCommand.Start]
	}
	isTooLong := func(line string) bool { return len(line) > maxLineLength }
	directivePrefix, isPrefixSet := os.LookupEnv("PBS_DPREFIX") // only some releases of qsub read it
	switch {
	case request.Options.Has("-C") || isPrefixSet && directivePrefix != qsub.Prefix:
		return nil, errors.New("the directives may have another prefix than " + qsub.Prefix)
	case len(directives) >= maxPrefixSize || slices.ContainsFunc(strings.Split(directives, "\n"), isTooLong):
		return nil, fmt.Errorf("the text before the first command is too long: over %d bytes in a line, or %d in all", maxLineLength, maxPrefixSize)
	case string(scriptPrefix) == "\n\n" && (!request.Interactive || request.Script != ""):
		// For an interactive job, qsub passes two newlines instead of a script. If the job has a
		// script, that came in an earlier call, and its directives are unknown here.
		return nil, errors.New("this call does not show the job's script")
	}
	return request, nil
}

// getServerFromEnvironment returns the host that PBS_DEFAULT or PBS_SERVER sends the job to, or "".
func getServerFromEnvironment() string {
	for _, name := range []string{"PBS_DEFAULT", "PBS_SERVER"} {
		if servers := os.Getenv(name); servers != "" {
			return servers[:strings.IndexAny(servers+",", ",:")]
		}
	}
	return ""
}
