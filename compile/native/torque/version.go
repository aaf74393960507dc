package torque

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// FindReportedVersion returns the release that the output of qmgr, qstat or pbsnodes in file shows. The readers need it before
// they reach that line. It returns the zero Version if there is none, and for PBS Pro's output. It examines only the first
// occurrence of each label, such as "pbs_version = ".
func FindReportedVersion(file *diag.File) policy.Version {
	if strings.Contains(file.Text, "pcpus = ") || strings.Contains(file.Text, " Begun:") { // PBS Pro has its own numbers
		return policy.Version{}
	}
	var version policy.Version
	for _, label := range []struct {
		text   string
		source policy.VersionSource
	}{
		{text: "pbs_version = ", source: policy.VersionFromServer},
		{text: "<pbs_version>", source: policy.VersionFromServer},
		{text: ",version=", source: policy.VersionFromNode},
		{text: "status += version=", source: policy.VersionFromNode},
	} {
		_, rest, isFound := file.FullRange().Cut(label.text)
		if !isFound {
			continue
		}
		length := strings.IndexAny(rest.Text(), ",<"+diag.Whitespace)
		if length >= 0 {
			rest = rest.Slice(0, length)
		}
		if policy.CheckVersionNumber(rest.Text()) == nil && !strings.HasPrefix(rest.Line().Trim().Text(), "#") {
			version = version.Merge(policy.Version{Number: rest.Text(), Source: label.source, Range: rest})
		}
	}
	return version
}

// InferVersion returns the newest tested release if cluster has a setting that policy.DefaultRelease lacks. It returns the
// oldest if cluster was printed with that release's tcp_timeout, without job_stat_rate, and has nothing newer. Otherwise it
// returns the zero Version.
func InferVersion(cluster *policy.Cluster) policy.Version {
	newest := policy.Version{Number: policy.NewestTestedRelease, Source: policy.VersionInferred}
	if evidence := findMissingSetting(cluster, policy.Version{}); evidence != nil {
		newest.Range = evidence.Range
		return newest
	}
	// Every later release has another default for tcp_timeout, and prints job_stat_rate even after an upgrade.
	oldest := policy.Version{Number: policy.OldestTestedRelease, Source: policy.VersionInferred}
	keys := &setting.Server
	timeout := keys.TCPTimeout.Find(cluster.Server)
	isOldestDump := timeout != nil && timeout.Value.String() == oldest.GetDefault(schema.Lookup(schema.Server, timeout.Name)) &&
		cluster.HidesProcct && keys.NodeCheckRate.IsSet(cluster.Server) && !keys.JobStatRate.IsSet(cluster.Server)
	if !isOldestDump || findMissingSetting(cluster, oldest) != nil {
		return policy.Version{}
	}
	oldest.Range = timeout.Range
	return oldest
}

// findMissingSetting returns a setting of cluster that version lacks, or nil.
func findMissingSetting(cluster *policy.Cluster, version policy.Version) *policy.Setting {
	var missing *policy.Setting
	isMissingByName := map[settingID]bool{}
	search := func(scope schema.Scope, settings policy.Settings) {
		for i := 0; missing == nil && i < len(settings); i++ {
			id := settingID{object: objectID{scope: scope}, name: settings[i].Name}
			isMissing, isCached := isMissingByName[id]
			if !isCached {
				isMissing = FindMissingEntry(version, scope, id.name) != nil
				isMissingByName[id] = isMissing
			}
			if isMissing {
				missing = &settings[i]
			}
		}
	}
	search(schema.Server, cluster.Server)
	for _, queue := range cluster.Queues.All() {
		search(schema.Queue, queue.Settings)
	}
	for _, node := range cluster.Nodes.All() {
		search(schema.Node, node.Settings)
		search(schema.Node, node.State)
	}
	return missing
}

// FindMissingEntry returns the catalogue entry of the attribute or the resource in a setting's name
// that version lacks, or nil.
func FindMissingEntry(version policy.Version, scope schema.Scope, name string) *schema.Setting {
	attribute, member, _ := strings.Cut(name, ".")
	entries := []*schema.Setting{schema.Lookup(scope, attribute)}
	if entries[0] != nil && entries[0].HasMembers() {
		entries = append(entries, entries[0].LookupMember(member))
	}
	if index := slices.IndexFunc(entries, func(entry *schema.Setting) bool { return entry != nil && !version.HasSetting(entry) }); index >= 0 {
		return entries[index]
	}
	return nil
}
