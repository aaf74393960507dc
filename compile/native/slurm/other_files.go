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

// findUnusedReason returns why the daemons do not read the current file, or "" if they do or may.
func (r *reader) findUnusedReason() string {
	if r.format.file == slurm.TopologyConf && r.cluster.ReadsYAMLFile(slurm.TopologyYAML) {
		return "since Slurm 25.05 it reads topology.yaml in place of topology.conf"
	}
	parameters := r.cluster.Parameters
	if !r.cluster.LoadedFiles.Has(slurm.SlurmConf) || len(r.Unsupported) > 0 {
		return ""
	}
	switch {
	case r.format.file == slurm.GresConf && !setting.Slurm.GresTypes.IsSet(parameters):
		return "it does not read gres.conf without GresTypes"
	case r.format.file == slurm.TopologyConf && !r.cluster.ReadsTopologyConf():
		return "it does not read topology.conf with this TopologyPlugin"
	}
	return ""
}

// readCgroupPair reads a parameter of cgroup.conf, and returns rest, the unused text of its line.
func (r *reader) readCgroupPair(pair slurmconf.Pair, rest slurmconf.Span) slurmconf.Span {
	r.readSetting(schema.SlurmCgroup, &r.cluster.CgroupParameters, pair)
	return rest
}

// readDBDPair reads a parameter of slurmdbd.conf, and returns rest, the unused text of its line.
func (r *reader) readDBDPair(pair slurmconf.Pair, rest slurmconf.Span) slurmconf.Span {
	r.readSetting(schema.SlurmDBD, &r.cluster.DBDParameters, pair)
	return rest
}

// finishDBDFile reports a slurmdbd.conf that has no StorageType.
func (r *reader) finishDBDFile(file *diag.File) {
	r.requireKeys(file, r.cluster.DBDParameters, setting.SlurmDBD.StorageType.Name)
}

// readRecordLine returns the settings of a line of gres.conf or topology.conf, which is pair followed by rest. It logs a
// refusal and returns false unless the line starts with one of firstKeys and a valid value.
func (r *reader) readRecordLine(pair slurmconf.Pair, rest slurmconf.Span, firstKeys ...string) (settings policy.Settings, ok bool) {
	r.readSetting(r.format.scope, &settings, pair)
	isKnown := len(settings) > 0
	r.readPairs(r.format.scope, &settings, rest)
	r.resolveAliases(r.format.scope, &settings)
	for _, key := range firstKeys {
		if isKnown && settings[0].Name == key {
			return settings, true
		}
	}
	if isKnown {
		r.Report(policy.Refused, diag.Finding{
			Rule: slurmlog.RuleUnknownKey, Range: pair.Key.Range, Help: fmt.Sprintf(`start it with %s; if it continues a line, end that one with "\"`, strings.Join(firstKeys, " or ")),
			Message: fmt.Sprintf("a line of %s cannot start with %s", r.format.scope, settings[0].Name),
		})
		r.AddUnsupported(pair.Key.Range, "Slurm cannot parse this line")
	}
	return nil, false
}

// readGresPair reads a line of gres.conf. One that only sets AutoDetect is a record too. It returns the text that it
// did not use.
func (r *reader) readGresPair(pair slurmconf.Pair, rest slurmconf.Span) slurmconf.Span {
	keys := &setting.SlurmGres
	record := &slurm.GresRecord{Range: pair.Key.Range.Through(pair.Value.Range)}
	if strings.EqualFold(pair.Key.Text, keys.AutoDetect.Name) {
		r.readSetting(schema.SlurmGres, &record.Settings, pair)
		r.cluster.GresRecords = append(r.cluster.GresRecords, record)
		return rest
	}
	var ok bool
	record.Settings, ok = r.readRecordLine(pair, rest, keys.NodeName.Name, keys.Name.Name)
	if ok && r.completeGresRecord(record) {
		r.cluster.GresRecords = append(r.cluster.GresRecords, record)
	}
	return slurmconf.Span{}
}

// completeGresRecord expands NodeName and File into record.NodeNames and record.Files, and returns whether slurmd uses the
// line. It logs misplaced keys, and removes an AutoDetect that slurmd ignores.
func (r *reader) completeGresRecord(record *slurm.GresRecord) (ok bool) {
	keys := &setting.SlurmGres
	if hosts := keys.NodeName.Find(record.Settings); hosts != nil {
		if hosts != &record.Settings[0] {
			r.Report(policy.Refused, diag.Finding{Rule: slurmlog.RuleUnknownKey, Range: hosts.Range, Message: "NodeName is not the first key of its line", Help: "move it to the start of the line"})
		}
		if record.NodeNames, ok = r.expandHosts(hosts.Value.String(), hosts.Range, policy.Refused); !ok {
			return false
		}
	}
	if !keys.Name.IsSet(record.Settings) && !keys.AutoDetect.IsSet(record.Settings) {
		r.Report(policy.Ignored, diag.Finding{
			Rule: slurmlog.RuleMissingKey, Severity: diag.Warning, Range: record.Range, Message: "the line has no Name, so slurmd ignores it", Help: "add the name of the GRES, such as Name=gpu",
		})
		return false
	}
	if detection := keys.AutoDetect.Find(record.Settings); detection != nil && record.NodeNames == nil {
		r.Report(policy.Ignored, diag.Finding{
			Rule: slurmlog.RuleIgnoredValue, Range: detection.Range, Message: "slurmd ignores AutoDetect on a line that has Name and no NodeName", Help: "move it to a line of its own",
		})
		record.Settings.Unset(keys.AutoDetect.Name)
	}
	if files := keys.File.Find(record.Settings); files != nil {
		record.Files, ok = r.expandHosts(files.Value.String(), files.Range, policy.Refused)
		return ok
	}
	return true
}

// readTopologyPair reads a line of topology.conf. A block or a ring is stored as a switch. It returns the text that
// it did not use.
func (r *reader) readTopologyPair(pair slurmconf.Pair, rest slurmconf.Span) slurmconf.Span {
	keys := &setting.SlurmSwitch
	if strings.EqualFold(pair.Key.Text, keys.BlockSizes.Name) || strings.EqualFold(pair.Key.Text, keys.BlockLevels.Name) {
		record := &slurm.Record{Scope: schema.SlurmTopology, Range: pair.Value.Range}
		r.readSetting(schema.SlurmTopology, &record.Settings, pair)
		r.cluster.OtherRecords = append(r.cluster.OtherRecords, record)
		return rest
	}
	settings, ok := r.readRecordLine(pair, rest, keys.SwitchName.Name, keys.BlockName.Name, keys.RingName.Name)
	if !ok {
		return slurmconf.Span{}
	}
	record := &slurm.Switch{Name: pair.Value.Text, Range: pair.Value.Range, Settings: settings}
	if nodes := keys.Nodes.Get(settings); nodes != "" {
		record.Nodes, _ = r.expandHosts(string(nodes), keys.Nodes.GetRange(settings), policy.Refused)
	}
	if children := keys.Switches.Get(settings); children != "" {
		record.Switches, _ = r.expandHosts(string(children), keys.Switches.GetRange(settings), policy.Refused)
	}
	r.cluster.Switches = append(r.cluster.Switches, record)
	return slurmconf.Span{}
}
