package importer

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
)

// FormatSummary returns what was imported, and the commands to run next. outputPath is "" if the policy
// went to standard output, and inputPaths is empty if it came from the running cluster.
func (r *Result) FormatSummary(outputPath string, inputPaths []string) string {
	var summary strings.Builder
	fmt.Fprintf(&summary, "Imported %s. The policy compiles to the same configuration.\n", strings.Join(listComponents(r.site), ", "))
	if r.IneffectiveLineCount > 0 {
		fmt.Fprintf(&summary, "Kept as comments: %s that the daemons ignore, refuse, override or misread.\n", diag.FormatCount(r.IneffectiveLineCount, "line"))
	}
	if r.UnsupportedLineCount > 0 {
		fmt.Fprintf(&summary, "Not carried, but named in comments: %s.\n", diag.FormatCount(r.UnsupportedLineCount, "line"))
	}
	for _, caveat := range r.Warnings {
		fmt.Fprintf(&summary, "Note: %s.\n", caveat)
	}
	if outputPath == "" {
		outputPath = "cluster.qp"
		summary.WriteString("Save it as cluster.qp. ")
	}
	if r.site.IsNativeSlurm() {
		fmt.Fprintf(&summary, "Next:\n  qpolicy check %s\n  qpolicy build %[1]s -o out\n", quotePath(outputPath))
		return summary.String()
	}
	planArguments := []string{quotePath(outputPath)}
	if len(inputPaths) > 0 {
		planArguments = append(planArguments, "--from")
	}
	for _, path := range inputPaths {
		planArguments = append(planArguments, quotePath(path))
	}
	fmt.Fprintf(&summary, "Next:\n  qpolicy check %s\n  qpolicy plan %s --force\n", quotePath(outputPath), strings.Join(planArguments, " "))
	return summary.String()
}

// listComponents returns a phrase for each imported part of site, such as "3 queues" or "maui.cfg".
func listComponents(site *compile.Site) []string {
	if site.IsNativeSlurm() {
		return listSlurmComponents(site.Slurm)
	}
	cluster := site.Cluster
	var components []string
	if cluster.LoadedComponents.Has(policy.ServerComponent) {
		components = append(components, diag.FormatCount(cluster.Queues.Len(), "queue"))
	}
	if cluster.LoadedComponents.Has(policy.NodesComponent) {
		components = append(components, diag.FormatCount(cluster.Nodes.Len(), "node"))
	}
	if cluster.LoadedComponents.Has(policy.MauiComponent) {
		components = append(components, "maui.cfg")
	}
	return components
}

// quotePath formats a path as a shell word that is safe to print.
func quotePath(path string) string { return format.SanitizeText(qsub.Quote(path)) }
