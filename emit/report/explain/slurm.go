package explain

import (
	"fmt"
	"io"
	"strings"

	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/reason"
	slurmengine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// RenderSlurmText renders the partition, account, QOS, time limit and resources that slurmctld gives a request, and its
// outcome with the line that decides it.
func RenderSlurmText(request *slurm.Request, verdict *slurmengine.Verdict) string {
	var out strings.Builder
	fmt.Fprintln(&out, format.Bold.Sprint(format.SanitizeText(request.String())))
	writeSteps(&out, ListSlurmSteps(verdict), func(diag.Range) bool { return false })
	switch verdict.Outcome {
	case slurmengine.Runs:
		fmt.Fprintf(&out, "\n%s in partition %q\n", format.Success.Sprint(verdict.FormatOutcome()), verdict.Partition.Name)
	case slurmengine.Unknown:
		writeCause(&out, diag.Warning, verdict.FormatOutcome(), verdict.Reason)
	default:
		writeCause(&out, diag.Error, verdict.FormatOutcome(), verdict.Reason)
	}
	return out.String()
}

// WriteSlurmJSON writes the partition, account, QOS and resources that slurmctld gives a request, and its outcome.
func WriteSlurmJSON(w io.Writer, verdict *slurmengine.Verdict) error {
	cause := verdict.Reason
	document := struct {
		IsAccepted bool              `json:"accepted"`
		Queue      string            `json:"queue"`
		Account    string            `json:"account"`
		QOS        string            `json:"qos"`
		Resources  map[string]string `json:"resources"`
		IsRunnable *bool             `json:"runnable"` // null if unknown
		Reason     string            `json:"reason"`
		Cause      reason.Code       `json:"cause"`
		format.Location
		SlurmError  string              `json:"slurm_error"`
		SlurmReason string              `json:"slurm_reason"`
		Nodes       []string            `json:"nodes"`
		Steps       []format.Annotation `json:"steps"`
	}{
		IsAccepted:  verdict.IsAccepted(),
		Account:     verdict.Account,
		Resources:   map[string]string{},
		Reason:      cause.Message,
		Cause:       cause.Code,
		Location:    format.NewLocation(cause.Range.Or(cause.RequestRange)),
		SlurmError:  verdict.SlurmError,
		SlurmReason: verdict.SlurmReason,
		Nodes:       append([]string{}, verdict.ListCandidateNames()...),
		Steps:       format.NewAnnotations(ListSlurmSteps(verdict)),
	}
	if verdict.Outcome != slurmengine.Unknown {
		document.IsRunnable = new(verdict.Outcome == slurmengine.Runs)
	}
	if verdict.QOS != nil {
		document.QOS = verdict.QOS.Name
	}
	if verdict.IsAccepted() && verdict.Partition != nil {
		document.Queue = verdict.Partition.Name
	}
	if verdict.Minutes > 0 && verdict.Minutes != slurm.Unlimited {
		document.Resources["walltime"] = (policy.Duration(verdict.Minutes) * policy.Minute).String()
	}
	for _, item := range verdict.Allocation {
		if isReportedTRES(item) {
			document.Resources[item.Name] = item.FormatCount()
		}
	}
	return format.WriteJSON(w, document)
}

// isReportedTRES reports whether the output shows a TRES of the allocation. It omits billing, which TRESBillingWeights can change, and a count
// of 0, such as memory that Slurm does not allocate.
func isReportedTRES(item slurm.TRESCount) bool { return item.Count > 0 && item.Name != "billing" }

// ListSlurmSteps describes the partition, account, QOS, time limit, allocation and nodes that slurmctld gives a
// request, each with any line that it comes from. Slurm's error or pending reason comes last.
func ListSlurmSteps(verdict *slurmengine.Verdict) (steps []diag.Related) {
	addStep := func(source diag.Range, pattern string, args ...any) {
		steps = append(steps, diag.Related{Range: source, Message: fmt.Sprintf(pattern, args...)})
	}
	if verdict.Partition != nil {
		addStep(verdict.Partition.Range, "partition %q", verdict.Partition.Name)
	}
	if verdict.Association != nil {
		addStep(verdict.Association.Record.Range, "account %q", verdict.Association.Record.Account)
	}
	if verdict.QOS != nil {
		addStep(verdict.QOS.Range, "QOS %q", verdict.QOS.Name)
	}
	if verdict.Minutes > 0 {
		addStep(diag.Range{}, "time limit %s", slurm.FormatMinutes(verdict.Minutes))
	}
	var allocation []string
	for _, item := range verdict.Allocation {
		if isReportedTRES(item) {
			allocation = append(allocation, item.Name+"="+item.FormatCount())
		}
	}
	if allocation != nil {
		addStep(diag.Range{}, "allocation %s", strings.Join(allocation, ","))
	}
	if names := verdict.ListCandidateNames(); names != nil {
		addStep(diag.Range{}, "fits on %s: %s", diag.FormatCount(len(names), "node"), hostlist.Compress(names))
	}
	if verdict.SlurmError != "" {
		addStep(diag.Range{}, "sbatch: %s", verdict.SlurmError)
	}
	if verdict.Presumed == slurmengine.Pends {
		addStep(diag.Range{}, "squeue: Reason=%s", verdict.SlurmReason)
	}
	return steps
}
