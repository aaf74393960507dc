package slurm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// readParameter stores a global parameter of slurm.conf in the cluster, and logs an unknown key or a refused value. It replaces
// an earlier value, except that each SlurmctldHost line adds a controller.
func (r *reader) readParameter(pair slurmconf.Pair) {
	key := setting.Slurm.SlurmctldHost
	if !strings.EqualFold(pair.Key.Text, key.Name) {
		r.readSetting(schema.SlurmConf, &r.cluster.Parameters, pair)
		return
	}
	host, address, hasAddress := strings.Cut(pair.Value.Text, "(")
	if strings.Contains(host, ")") || hasAddress && strings.IndexByte(address, ')') != max(len(address)-1, 0) {
		r.RefuseValue(r.findEntry(schema.SlurmConf, key.Name), pair.Value, "has unmatched parentheses", "write HOST or HOST(ADDRESS)")
	}
	r.addController(pair.Value.Text, pair.Value.Range)
}

// addController appends HOST or HOST(ADDRESS) to SlurmctldHost. A host that is already listed is reported and omitted. More
// than 100 controllers set r.err.
func (r *reader) addController(controller string, location diag.Range) {
	const maxControllerCount = 100
	key := setting.Slurm.SlurmctldHost
	if !key.IsSet(r.cluster.Parameters) {
		r.cluster.Parameters.Set(key.NewSetting(nil, location))
	}
	hosts := key.Find(r.cluster.Parameters)
	list := key.Get(r.cluster.Parameters)
	host, _, _ := strings.Cut(controller, "(")
	switch index := slices.IndexFunc(list, func(other string) bool { return other == host || strings.HasPrefix(other, host+"(") }); {
	case index >= 0:
		r.reportDuplicate("the controller "+host, location, hosts.ItemRanges[index], "remove one of the two lines")
	case len(list) == maxControllerCount:
		r.err = fmt.Errorf("%s: %w", location, diag.NewLimitError("a site may have at most %d SlurmctldHost lines", maxControllerCount))
	default:
		hosts.Value = slices.Concat(list, policy.List{controller})
		hosts.ItemRanges = append(hosts.ItemRanges, location)
	}
}

// resolveControllers converts ControlMachine, BackupController and their addresses to SlurmctldHost, unless that is set.
func (r *reader) resolveControllers() {
	parameters := &r.cluster.Parameters
	if setting.Slurm.SlurmctldHost.IsSet(*parameters) {
		return
	}
	for _, names := range [][2]string{{"ControlMachine", "ControlAddr"}, {"BackupController", "BackupAddr"}} {
		host, address := parameters.Find(names[0]), parameters.Find(names[1])
		switch {
		case host != nil && address != nil:
			r.addController(fmt.Sprintf("%s(%s)", host.Value, address.Value), host.Range)
		case host != nil:
			r.addController(host.Value.String(), host.Range)
		case address != nil && !r.isIncomplete:
			r.Report(policy.Refused, diag.Finding{Rule: slurmlog.RuleMissingKey, Range: address.Range, Message: names[1] + " is set without " + names[0], Help: "write SlurmctldHost=HOST(ADDRESS)"})
		}
		parameters.Unset(names[0])
		parameters.Unset(names[1])
	}
}

// resolveMainFile does what needs all the lines of slurm.conf: it resolves old parameter names, DownNodes and the node lists of
// node sets and partitions, and reports invalid values and combinations. It adds options that are not modelled to
// Cluster.Unsupported.
func (r *reader) resolveMainFile() {
	r.resolveControllers()
	if plugin := r.cluster.Parameters.Find("CryptoType"); plugin != nil { // slurmctld renames the plugin with the key
		plugin.Value = policy.Text(strings.Replace(plugin.Value.String(), "crypto", "cred", 1))
	}
	r.resolveAliases(schema.SlurmConf, &r.cluster.Parameters)
	r.resolveNodeLists()
	r.checkCombinations()
	r.checkBounds()
	r.recordUnsupportedOptions()
	for _, record := range r.cluster.Nodes {
		r.checkSocketCPUs(record)
	}
}

// finishMainFile calls resolveMainFile and sets Cluster.IsPartial. Unless lines are missing, it reports unused DEFAULT
// lines, and the required keys that file lacks.
func (r *reader) finishMainFile(file *diag.File) {
	r.resolveMainFile()
	r.cluster.IsPartial = r.isIncomplete
	if r.isIncomplete {
		return
	}
	r.reportUnusedDefaults()
	r.requireKeys(file, r.cluster.Parameters, setting.Slurm.ClusterName.Name, setting.Slurm.SlurmctldHost.Name)
	if len(r.cluster.Partitions) == 0 && !r.isExcerpt(file) {
		r.ReportIn(slurmlog.SelectReleases("", "22.05"), policy.Refused, diag.Finding{
			Rule: slurmlog.RuleMissingKey, Range: findFirstLine(file), Message: "slurm.conf defines no partition", Help: "add a PartitionName line",
		})
	}
}

// isExcerpt reports whether file may be only some lines of a configuration file, because it is pasted or has another name.
func (r *reader) isExcerpt(file *diag.File) bool { return !r.hasMainName(file) }

// requireKeys reports each of the keys names that settings lack, unless file is an excerpt, an included file is missing, or a
// line with the key was refused.
func (r *reader) requireKeys(file *diag.File, settings policy.Settings, names ...string) {
	for _, name := range names {
		if !settings.Has(name) && !r.isExcerpt(file) && !r.isIncomplete && !r.hasRefusedLine(name) {
			r.Report(policy.Refused, diag.Finding{
				Rule: slurmlog.RuleMissingKey, Range: findFirstLine(file), Message: fmt.Sprintf("%s has no %s", r.format.scope, name), Help: fmt.Sprintf("add a %s line", name),
			})
		}
	}
}

// hasRefusedLine reports whether a line that starts with key has been logged as refused.
func (r *reader) hasRefusedLine(key string) bool {
	return slices.ContainsFunc(*r.Log, func(entry policy.StatementResult) bool {
		return entry.Status == policy.Refused && strings.HasPrefix(entry.Range.Line().Trim().Text(), key)
	})
}

// findFirstLine returns the first line of file that is not a comment, or else its start.
func findFirstLine(file *diag.File) diag.Range {
	for line := range slurmconf.Lines(file) {
		return line.Trim().Range
	}
	return file.FullRange().Slice(0, 0)
}

// checkCombinations reports the lists of which a daemon refuses a combination of valid items.
func (r *reader) checkCombinations() {
	keys := &setting.Slurm
	r.checkExclusiveItems(keys.SelectTypeParameters.Find(r.cluster.Parameters),
		"CR_CPU", "CR_CPU_Memory", "CR_Core", "CR_Core_Memory", "CR_Socket", "CR_Socket_Memory", "CR_Memory")
	r.checkExclusiveItems(keys.TaskPluginParam.Find(r.cluster.Parameters), "None", "Sockets", "Cores", "Threads")
	r.checkExclusiveItems(keys.PreemptMode.Find(r.cluster.Parameters), preemptModes...)
	for _, partition := range r.cluster.Partitions {
		r.checkExclusiveItems(setting.SlurmPartition.PreemptMode.Find(partition.Settings), preemptModes...)
	}
}

// checkBounds reports the values that some releases refuse, and that the catalogue cannot describe.
func (r *reader) checkBounds() {
	const maxNodeCount, maxScriptSize = 1 << 16, 512 << 20
	keys := &setting.Slurm
	parameters := r.cluster.Parameters
	refuseSince := func(release, name, predicate string) {
		r.ReportIn(slurmlog.SelectReleases(release, ""), policy.Refused, diag.Finding{Rule: slurmlog.RuleBadValue, Range: parameters.GetRange(name), Message: name + " " + predicate})
	}
	if keys.MaxNodeCount.Get(parameters) > maxNodeCount {
		refuseSince("24.11", keys.MaxNodeCount.Name, fmt.Sprintf("is above the maximum of %d", maxNodeCount))
	}
	if keys.SlurmUser.Get(parameters) == "nobody" {
		refuseSince("25.11", keys.SlurmUser.Name, "is nobody")
	}
	if user := keys.SlurmdUser.Get(parameters); user != "root" && user != keys.SlurmUser.Get(parameters) && !scan.IsDigits(string(user)) && !r.isIncomplete {
		refuseSince("26.11", keys.SlurmdUser.Name, "is neither root nor SlurmUser")
	}
	if keys.SlurmSchedLogLevel.Get(parameters) > 0 && !keys.SlurmSchedLogFile.IsSet(parameters) && !r.isIncomplete {
		refuseSince("", keys.SlurmSchedLogLevel.Name, "is set without SlurmSchedLogFile")
	}
	for _, option := range keys.SchedulerParameters.Get(parameters) {
		if argument, isSize := strings.CutPrefix(option, "max_script_size="); isSize {
			if size, _, _ := scan.CutUnsigned(argument); size > maxScriptSize {
				refuseSince("", keys.SchedulerParameters.Name, fmt.Sprintf("has a max_script_size above the maximum of %d", maxScriptSize))
			}
		}
	}
}

// recordUnsupportedOptions adds to Cluster.Unsupported the options of SchedulerParameters that make slurmctld accept a
// job whose features no node has.
func (r *reader) recordUnsupportedOptions() {
	key := setting.Slurm.SchedulerParameters
	for index, option := range key.Get(r.cluster.Parameters) {
		if option == "ignore_constraint_validation" || option == "ignore_prefer_validation" {
			r.AddUnsupported(key.Find(r.cluster.Parameters).GetItemRange(index), fmt.Sprintf("%s=%s is not modelled", key.Name, option))
		}
	}
}

var preemptModes = []string{"OFF", "CANCEL", "REQUEUE", "SUSPEND"}

// checkExclusiveItems reports a list, which may be nil, that has more than one of items. It reports each source range once.
func (r *reader) checkExclusiveItems(list *policy.Setting, items ...string) {
	if list == nil || r.isReported[list.Range] {
		return
	}
	found := slices.DeleteFunc(slices.Clone(policy.ListItemNames(list.Value)), func(item string) bool { return !slices.Contains(items, item) })
	if len(found) > 1 {
		r.isReported[list.Range] = true
		r.Report(policy.Refused, diag.Finding{
			Rule: slurmlog.RuleBadValue, Range: list.Range, Message: fmt.Sprintf("%s has both %s and %s", list.Name, found[0], found[1]),
			Help: "keep one of " + strings.Join(items, ", "),
		})
	}
}
