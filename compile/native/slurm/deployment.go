package slurm

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// ReadDeployment returns the cluster that the daemons would hold after reading the slurm.conf, gres.conf, cgroup.conf and
// topology.conf of a deployment. Its values, and the findings that it adds to log, have the ranges of the policy. It fails only
// for an exceeded limit, and the cluster is then incomplete but not nil.
func ReadDeployment(log *policy.StatementLog, deployment *slurm.Deployment, releases slurm.Releases) (*slurm.Cluster, error) {
	var findings policy.StatementLog
	r := newReader(&findings)
	r.includes.main.File = diag.NewFile("", nil)
	r.setFormat(listFormats()[0])
	r.cluster.LoadedFiles = slurm.SlurmConf
	for _, parameter := range deployment.Parameters {
		for _, line := range slurm.SplitParameter(parameter) {
			r.readParameter(newPair(line.Name, line.Value.String(), line.Range))
		}
	}
	for _, group := range deployment.Nodes {
		r.readRecord(&slurm.Record{Scope: schema.SlurmNode, Name: slurm.FormatHostList(group.Hosts), Range: group.Range, Settings: group.Settings})
	}
	for _, record := range deployment.Records {
		if record.Scope.IsSlurmRecord() {
			r.readRecord(record)
		}
	}
	for _, partition := range deployment.Partitions.All() {
		r.readRecord(&slurm.Record{Scope: schema.SlurmPartition, Name: partition.Name, Range: partition.Range, Settings: partition.Settings})
	}
	r.resolveMainFile()
	for _, name := range []string{setting.Slurm.ClusterName.Name, setting.Slurm.SlurmctldHost.Name} {
		if !r.cluster.Parameters.Has(name) {
			r.Report(policy.Refused, diag.Finding{Rule: slurmlog.RuleMissingKey, Range: deployment.Range, Message: "slurm.conf has no " + name, Help: "set it in a slurm block"})
		}
	}
	for _, fileFormat := range listFormats()[1:] {
		r.setFormat(fileFormat)
		for _, record := range deployment.Records {
			if record.Scope == r.format.scope && len(record.Settings) > 0 {
				r.cluster.LoadedFiles |= r.format.file
				r.readOtherRecord(record)
			}
		}
	}
	if !releases.IsStated {
		r.KeepNewestFindings()
	}
	r.finishCluster(releases)
	for _, entry := range findings {
		if entry.Status != policy.Applied {
			entry.Fix = nil // it is in Slurm's syntax
			log.Add(entry.Status, entry.Finding)
		}
	}
	return r.cluster, r.err
}

// newPair returns key=value as if a file had it, with location as the range of each part.
func newPair(key, value string, location diag.Range) slurmconf.Pair {
	return slurmconf.Pair{Key: slurmconf.NewSpan(key, location), Operator: slurmconf.NewSpan("=", location), Value: slurmconf.NewSpan(value, location)}
}

// parseSettings converts settings from the syntax of Slurm's files. It logs and omits those that Slurm refuses.
func (r *reader) parseSettings(scope schema.Scope, settings policy.Settings) (parsed policy.Settings) {
	for _, item := range settings {
		r.readSetting(scope, &parsed, newPair(item.Name, item.Value.String(), item.Range))
	}
	return parsed
}

// readRecord parses a record of a policy that is a line of slurm.conf, such as a node or a partition, and adds it to
// the cluster.
func (r *reader) readRecord(record *slurm.Record) {
	r.addRecord(record.Scope, newPair(string(record.Scope), record.Name, record.Range), r.parseSettings(record.Scope, record.Settings))
}

// readOtherRecord reads a record of the current file, which is not slurm.conf, as the text of its lines.
func (r *reader) readOtherRecord(record *slurm.Record) {
	for settings := range record.SplitLines() {
		first := settings[0]
		var rest strings.Builder
		for _, item := range settings[1:] {
			fmt.Fprintf(&rest, ` %s="%s"`, item.Name, item.Value)
		}
		r.checkEndOfLine(r.format.readPair(r, newPair(first.Name, first.Value.String(), first.Range), slurmconf.NewSpan(rest.String(), record.Range)))
	}
}
