package plan

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Drift is a parameter whose value in the running Maui differs from maui.cfg: someone ran changeparam,
// or edited the file without a restart.
type Drift struct {
	Name            string
	File, Running   *policy.Setting // nil if the parameter has its default value there
	ShowconfigRange diag.Range      // where showconfig prints the running value
}

// ToEdit returns the change that a restart of Maui makes to the parameter.
func (d Drift) ToEdit() Edit { return newEdit(d.Running, d.File) }

// FindDrift returns the global parameters whose values differ between configured, read from maui.cfg, and running, read from
// showconfig, which may be nil. It omits those that showconfig does not print faithfully, and returns nil for Moab. showconfig
// prints too little of USERCFG and the other *CFG statements to compare them. If configured has no SERVERHOST, it counts as a
// fragment, and the parameters that it does not set are omitted.
func FindDrift(configured, running *policy.Cluster) []Drift {
	if running == nil || len(running.Maui.Parameters) == 0 || configured.Maui.Moab {
		return nil
	}
	printedLines := indexLinesByParameter(running.Maui.Parameters[0].Range.File)
	isCompleteFile := setting.Maui.ServerHost.IsSet(configured.Maui.Parameters)
	var drifts []Drift
	for _, object := range Compute(selectMauiParameters(running), selectMauiParameters(configured)).Objects {
		for _, edit := range object.Edits {
			drift := Drift{
				Name:            edit.Setting,
				File:            configured.Maui.Parameters.Find(edit.Setting),
				Running:         running.Maui.Parameters.Find(edit.Setting),
				ShowconfigRange: printedLines[edit.Setting],
			}
			if drift.Running != nil {
				drift.ShowconfigRange = drift.Running.Range
			}
			if drift.ShowconfigRange.IsValid() && (drift.File != nil || isCompleteFile) && isComparable(drift) {
				drifts = append(drifts, drift)
			}
		}
	}
	return drifts
}

// AddDrift appends to c.Drift each parameter of liveDrift whose value in the running Maui differs from that in desired too,
// and recomputes c.Restarts. liveDrift holds the parameters that differ between the live maui.cfg and running.
func (c *Changes) AddDrift(liveDrift []Drift, desired, running *policy.Cluster) {
	for _, drift := range FindDrift(desired, running) {
		if slices.ContainsFunc(liveDrift, func(other Drift) bool { return other.Name == drift.Name }) {
			c.Drift = append(c.Drift, drift)
		}
	}
	c.Restarts = listRestarts(c)
}

// selectMauiParameters returns a cluster that has only the global parameters of cluster's maui.cfg, which the two share.
func selectMauiParameters(cluster *policy.Cluster) *policy.Cluster {
	return &policy.Cluster{LoadedComponents: cluster.LoadedComponents & policy.MauiComponent, Maui: policy.Maui{Parameters: cluster.Maui.Parameters}}
}

// indexLinesByParameter returns the first line that showconfig prints for each global parameter.
func indexLinesByParameter(showconfig *diag.File) map[string]diag.Range {
	lines := map[string]diag.Range{}
	for line := range showconfig.Lines() {
		if words := line.Fields(); len(words) > 0 {
			name := strings.TrimSuffix(words[0].Text(), "[0]")
			lines[name] = lines[name].Or(line.Trim())
		}
	}
	return lines
}

// isComparable reports whether a difference between showconfig and maui.cfg is real drift. It is false for parameters that have no effect,
// that Maui fills in or expands, and that showconfig prints with the same text as the file.
func isComparable(drift Drift) bool {
	entry := schema.Lookup(schema.Parameter, drift.Name)
	if entry == nil || entry.Effect == schema.NoEffect || strings.HasPrefix(entry.Name, "SIM") {
		return false
	}
	if isPath := strings.HasSuffix(entry.Name, "DIR") || strings.HasSuffix(entry.Name, "FILE"); isPath {
		return false
	}
	if drift.File == nil {
		return entry.Type != schema.AttributeList && entry.Name != setting.Maui.ServerName.Name
	}
	words := drift.ShowconfigRange.Line().Fields()
	if len(words) < 2 {
		return true
	}
	printed := words[1].Through(words[len(words)-1]).Text()
	configured := drift.File.Range.Text()
	if strings.Contains(configured, "PROCS") { // showconfig prints the resource PROCS as [DEFAULT]
		printed = strings.ReplaceAll(printed, "[DEFAULT]", "PROCS")
	}
	return !slices.Equal(strings.Fields(printed), strings.Fields(configured))
}
