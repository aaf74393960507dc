package qsub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/qpolicy/qpolicy/emit/filter"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/submitfilter"
	"github.com/qpolicy/qpolicy/policy"
)

const lostScriptMessage = `qpolicy: qsub passes its arguments to a shell, and one of these would make it lose the job's script.
  help: move an option that holds "#", ";" or "&" into a #PBS line, and use no -C prefix that begins with "#"
`

// Filter is one call of the submit filter.
type Filter struct {
	Variant    string // of a policy
	SitePaths  []string
	QsubArgs   []string
	Submitter  policy.Identity // the zero value selects the user who runs the filter
	Confirm    bool            // reject a job only if the live server confirms the site; implied for a digest under qsub
	Verbose    bool            // also print why a job is accepted
	UsageError error           // from parsing the filter's own flags; the job is accepted unchecked
}

// Run copies script to output, prints any message to messages, and reports whether the job must be rejected: it could never
// run, or its script would be truncated or lost. After any other failure of the filter, the job is accepted.
func (f Filter) Run(ctx context.Context, script io.Reader, output, messages io.Writer) (isRejected bool) {
	scriptPrefix, err := copyScript(output, script)
	if err != nil {
		fmt.Fprintf(messages, "qpolicy: the job's script was truncated: %v\n", err)
		return true
	}
	caller := findQsubProcess()
	if caller != nil && caller.losesScript {
		fmt.Fprint(messages, lostScriptMessage)
		return true
	}
	verdict, err := f.checkJob(ctx, scriptPrefix, caller)
	switch {
	case err != nil:
		fmt.Fprintln(messages, "qpolicy: the job was not checked:", format.SanitizeText(err.Error()))
	case verdict.IsRejected:
		fmt.Fprint(messages, filter.FormatRejection(verdict))
		return true
	case f.Verbose:
		fmt.Fprintln(messages, "qpolicy: let in:", format.SanitizeText(verdict.Message))
	}
	return false
}

// checkJob evaluates the submission, and confirms a rejection on the live server if Confirm is set, or if qsub runs the
// filter on a digest. A job whose request or site is not fully understood is accepted. An error, which includes a
// panic, is a fault for an admin to fix. caller may be nil; otherwise its arguments replace QsubArgs. It also makes the
// process collect garbage rarely.
func (f Filter) checkJob(ctx context.Context, scriptPrefix []byte, caller *qsubProcess) (verdict submitfilter.Verdict, err error) {
	if f.UsageError != nil {
		return verdict, f.UsageError
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	debug.SetGCPercent(2000) // the process is too short-lived to gain from garbage collection
	if caller != nil {
		f.QsubArgs = caller.args
		f.Confirm = f.Confirm || isDigestPath(f.SitePaths)
	}
	request, err := parseRequest(f.QsubArgs, scriptPrefix)
	if err != nil {
		return submitfilter.Verdict{Message: "unsure: " + err.Error()}, nil //nolint:nilerr // qsub reports a fault of the job itself
	}
	site, err := loadSite(f.SitePaths, f.Variant)
	if err != nil {
		return verdict, err
	}
	if site.limitation != "" {
		return submitfilter.Verdict{Message: "unsure: " + site.limitation}, nil
	}
	request.Identity = f.Submitter
	if f.Submitter.User == "" && f.Submitter.Groups == nil {
		request.Identity = lookupSubmitter(ctx)
	}
	server := getServerFromEnvironment()
	verdict = submitfilter.CheckSubmission(site.cluster, request, server)
	if !verdict.IsRejected || !f.Confirm {
		return verdict, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, confirmationTimeout, errors.New("timed out"))
	defer cancel()
	return confirmRejection(ctx, newLiveCluster(caller), site, request, server)
}
