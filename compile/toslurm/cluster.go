package toslurm

import (
	"cmp"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// lowerCluster converts the server attributes that have a slurm.conf parameter, and logs the keys of the cluster block. It
// skips a keep_completed, kill_delay or max_job_array_size outside 2 to 65532. Except under slurm_mapping = direct, it also
// sets EnforcePartLimits=ALL.
func (l *lowering) lowerCluster() {
	if !l.IsDirect {
		l.SetParameter("EnforcePartLimits", "ALL", l.Intent.Site.Range, "else a job over the limits of its partition is accepted and waits for ever")
	}
	for _, key := range []string{"targets", "slurm", "slurm_mapping"} {
		l.ClusterBlock.MarkCarried(key, "")
	}
	for _, key := range []string{"torque", "unmanaged", "odd_names"} {
		l.ClusterBlock.RecordStatus(key, migrationlog.Carried, "", "It describes the Torque site, and does nothing to jobs.")
	}
	for _, table := range []string{"queues", "nodes", "features", "partitions", "qos", "users", "reservations"} {
		l.ClusterBlock.RecordStatus("maui_build."+table, migrationlog.Carried, "", "Slurm has no such table to outgrow.")
	}
	l.ClusterBlock.MarkLost("node_order", "Slurm orders nodes by weight, then by name.")
	l.ClusterBlock.MarkLost("partition_order", noteNoMauiPartitions)

	for _, name := range []struct{ torque, slurm string }{
		{torque: "keep_completed", slurm: "MinJobAge"},
		{torque: "kill_delay", slurm: "KillWait"},
		{torque: "max_job_array_size", slurm: "MaxArraySize"},
	} {
		// MinJobAge=0 would keep jobs for ever, and KillWait and MaxArraySize have 16 and 22 bits.
		if n := l.Native.Server.Int(name.torque); n >= 2 && n < 65533 {
			if name.slurm == "MaxArraySize" {
				n++ // it limits the array index, which starts at 0
			}
			l.SetParameter(name.slurm, policy.Int(n).String(), l.Native.Server.GetRange(name.torque), "")
			l.RawBlocks.MarkCarried("torque."+name.torque, name.slurm)
		}
	}
	l.RawBlocks.MarkApproximated("torque.max_job_array_size", "", "Slurm bounds the highest index of an array, not its length.")
	if open, stated := setting.Server.QueryOtherJobs.Lookup(l.Native.Server); stated && !bool(open) {
		l.SetParameter("PrivateData", "jobs", setting.Server.QueryOtherJobs.GetRange(l.Native.Server), "")
		l.RawBlocks.MarkCarried("torque.query_other_jobs", "PrivateData")
	} else if stated {
		l.RawBlocks.MarkCarried("torque.query_other_jobs", "")
	} else {
		l.AddRemark("Users see each other's jobs, which Torque hides by default. `slurm { PrivateData = jobs }` hides them.")
	}
}

// getControllerHost returns the host of slurmctld: the cluster's server, else SERVERHOST, else server_name, without a
// port. It returns "localhost" if there is none or Slurm would misread it. A slurm block can still override it.
func (l *lowering) getControllerHost() string {
	address := cmp.Or(
		string(l.Intent.Site.Server.Value),
		string(setting.Maui.ServerHost.Get(l.Native.Maui.Parameters)),
		string(setting.Server.ServerName.Get(l.Native.Server)))
	host, _, _ := strings.Cut(address, ":")
	if host == "" || !slurm.IsSafeName(host) {
		return "localhost"
	}
	return host
}

// lowerSiteDefaults returns ClusterName, SlurmctldHost and, except under slurm_mapping = direct, defaults such as
// SlurmUser and the spool directories. It omits the parameters that are set already or by a slurm block. It logs the
// keys that become SlurmctldHost, and adds a remark if that is localhost.
func (l *lowering) lowerSiteDefaults() policy.Settings {
	var list policy.Settings
	add := func(name, value, explanation string) {
		if !l.Output.Parameters.Has(name) && !l.RawBlocks.HasKey("slurm."+name) {
			list.Set(policy.Setting{Name: name, Value: policy.Text(value), Range: l.Intent.Site.Range, Explanation: explanation})
		}
	}
	host := l.getControllerHost()
	add("ClusterName", slurm.ToDatabaseName(l.Intent.Site.Name), "")
	l.ClusterBlock.MarkCarried("server", "SlurmctldHost")
	if l.IsDirect {
		if l.Intent.Site.Server.IsSet {
			add("SlurmctldHost", host, "")
		}
		return list
	}
	if short := hostlist.TrimDomain(host); short != host {
		add("SlurmctldHost", short+"("+host+")", "")
	} else {
		add("SlurmctldHost", host, "")
	}
	if host == "localhost" && list.Has("SlurmctldHost") {
		l.AddRemark("The site names no server, so the controller is `localhost`, which other hosts cannot reach. Set `SlurmctldHost` in a `slurm` block.")
	}
	l.RawBlocks.MarkCarried("maui.SERVERHOST", "SlurmctldHost")
	add("SlurmUser", "slurm", "")
	add("StateSaveLocation", "/var/lib/slurm/slurmctld", "")
	add("SlurmdSpoolDir", "/var/lib/slurm/slurmd", "")
	add("ReturnToService", "1", "a node that answers again is used again")
	add("TaskPlugin", "task/affinity", "")
	add("MpiDefault", "none", "")
	if l.Output.Accounting.Enforced {
		add("AccountingStorageHost", host, "")
		add("JobAcctGatherType", "jobacct_gather/linux", "")
	}
	return list
}
