package simulation

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// WriteTrace writes why, and for how long, the traced job waited. result.Trace must not be nil.
func WriteTrace(w io.Writer, result *replay.Result) error {
	run := result.Run
	index := result.Trace.JobIndex
	job := &run.Jobs[index]
	heading := fmt.Sprintf("job %s of %s, in queue %q: nodes=%s for %s",
		job.ID, cmp.Or(job.User, "no user"), job.Queue, job.Nodes, result.Trace.Walltime.FormatPolicySyntax())
	timeline := Timeline{SubmitTime: job.Submit, Waits: run.Holds, Outcome: run.Outcomes[index], Reason: run.Reasons[index]}
	_, err := fmt.Fprintf(w, "%s\n%s", format.Bold.Sprint(format.SanitizeText(heading)), timeline.Render(run.Config, time.DateTime))
	return err
}

// Timeline holds one job's events from its submission to its start.
type Timeline struct {
	SubmitTime int64
	Waits      []schedule.WaitInterval
	Outcome    schedule.Outcome
	Reason     *reason.Reason // why the job never starts; nil if it does
}

// Render returns one line for each event. timeLayout is a layout of package time.
func (t Timeline) Render(config *maui.Config, timeLayout string) string {
	var out strings.Builder
	addEvent := func(unixTime int64, duration, description string) {
		line := fmt.Sprintf("  %s  %8s  %s", time.Unix(unixTime, 0).UTC().Format(timeLayout), duration, description)
		fmt.Fprintln(&out, format.SanitizeText(line))
	}
	addEvent(t.SubmitTime, "", "submitted")
	for _, wait := range t.Waits {
		duration := "forever"
		if wait.Until != 0 {
			duration = format.RenderElapsedTime(wait.From, wait.Until)
		}
		addEvent(wait.From, duration, format.AppendLocation(wait.Message, wait.Range))
	}
	if t.Outcome.Result != schedule.Ran {
		message := "It never starts: " + format.AppendLocation(t.Reason.Message, t.Reason.Range)
		fmt.Fprintln(&out, format.SeverityColors[diag.Error].Sprint(format.SanitizeText(message)))
		return out.String()
	}
	nodes := config.NewNodeSet()
	for _, allocation := range t.Outcome.Nodes {
		nodes.Set(uint(allocation.Node))
	}
	addEvent(t.Outcome.Start, format.RenderElapsedTime(t.Outcome.Start, t.Outcome.End), "runs on "+config.FormatHostList(nodes))
	fmt.Fprintf(&out, "It waited %s.\n", policy.Duration(t.Outcome.Start-t.SubmitTime).FormatPolicySyntax())
	return out.String()
}
