package slurmtest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// gpuDeviceCount is the number of devices /dev/nvidiaN that gres.conf may name.
const gpuDeviceCount = 8

// LoadWithNodes starts a controller on the slurm.conf and gres.conf of files, and a slurmd for each of nodeNames, so that jobs
// run. It loads sacctmgr.dump if there is one, and writes its own cgroup.conf. Call it once for a Lab. Like Load, it discards
// the earlier jobs and accounts.
func (l *Lab) LoadWithNodes(t testing.TB, files map[string]string, nodeNames []string) {
	t.Helper()
	// A first controller registers AccountingStorageTRES, which the limits of the dump name.
	directory := t.TempDir()
	accounting := strings.Join(accountingLines.FindAllString(files["slurm.conf"], -1), "\n")
	requireNoError(t, os.WriteFile(filepath.Join(directory, "slurm.conf"), []byte(accounting+"\nSelectType=select/cons_tres\nNodeName=n\nPartitionName=p Nodes=n\n"), 0o644))
	l.Load(t, directory)
	l.controller.stop(t)
	requireNoError(t, os.RemoveAll(l.getPath("state")))
	if dump, hasDump := files["sacctmgr.dump"]; hasDump {
		l.loadDump(t, dump)
	}

	var hosts strings.Builder
	hosts.WriteString("127.0.0.1 localhost\n")
	for index, name := range nodeNames {
		fmt.Fprintf(&hosts, "127.1.0.%d %s\n", index+1, name)
	}
	l.writeFile(t, "hosts", hosts.String(), 0o644)
	l.MustRun(t, "sh", "-ec", `mkdir -p "$0/dev" "$0/spool"; for i in $(seq 0 "$1"); do mknod "$0/dev/nvidia$i" c 1 3; done`, l.dir, fmt.Sprint(gpuDeviceCount-1))
	l.writeFile(t, "etc/gres.conf", strings.ReplaceAll(files["gres.conf"], "/dev/", l.getPath("dev")+"/"), 0o644)
	cgroupPlugin := "disabled"
	if l.GetRelease(t) < 2405 {
		cgroupPlugin = "cgroup/v1"
	}
	l.writeFile(t, "etc/cgroup.conf", "CgroupPlugin="+cgroupPlugin+"\n", 0o644)
	l.writeNodeConfig(t, files["slurm.conf"])
	l.controller = l.startDaemon(t, "slurmctld", "-D", "-c")
	l.controller.waitForPort(t, controllerPort)
	for _, name := range nodeNames {
		l.startDaemon(t, "unshare", "--uts", "sh", "-ec", `hostname "$0"; exec slurmd -D -N "$0"`, name)
	}
	l.controller.waitUntilSuccess(t, "sh", "-c", `nodes=$(scontrol show nodes) && ! echo "$nodes" | grep -q SlurmdStartTime=None`)
}

// writeNodeConfig writes a slurm.conf under which each slurmd binds its node's address and reports the
// hardware that the file declares.
func (l *Lab) writeNodeConfig(t testing.TB, conf string) {
	t.Helper()
	l.writeFile(t, "etc/slurm.conf", strings.Join([]string{
		strings.TrimPrefix(l.localizeConfig(conf), "NodeName=DEFAULT State=CLOUD\n"),
		"CommunicationParameters=NoInAddrAny", "SlurmdParameters=config_overrides", "ProctrackType=proctrack/linuxproc",
		"SlurmdSpoolDir=" + l.getPath("spool", "%n"), "SlurmdPidFile=" + l.getPath("slurmd-%n.pid"), "",
	}, "\n"), 0o644)
}

var (
	accountingLines = regexp.MustCompile(`(?m)^(ClusterName|AccountingStorageType|AccountingStorageTRES|GresTypes)=.*$`)
	qosLine         = regexp.MustCompile(`(?m)^QOS - '([^']+)':(.*)\n`)
	clusterQOS      = regexp.MustCompile(`(?m)^Cluster - .*:QOS='([^']+)'`)
	qosOption       = regexp.MustCompile(`:([A-Z])`)
)

// loadDump fills the database. Each QOS is created by a command, because sacctmgr load cannot do that in every release.
func (l *Lab) loadDump(t testing.TB, dump string) {
	t.Helper()
	for _, match := range qosLine.FindAllStringSubmatch(dump, -1) {
		if match[1] != "normal" {
			l.MustRun(t, "sacctmgr", "-i", "add", "qos", match[1])
		}
		options := strings.Split(qosOption.ReplaceAllString(strings.ReplaceAll(match[2], "'", ""), "\n$1"), "\n")
		l.MustRun(t, append([]string{"sacctmgr", "-i", "modify", "qos", match[1], "set"}, options...)...)
	}
	// sacctmgr load of 22.05 replaces the cluster's QOS list with the names that it lacks.
	if match := clusterQOS.FindStringSubmatch(dump); match != nil && match[1] != "normal" {
		l.MustRun(t, "sacctmgr", "-i", "modify", "account", "root", "set", "qos="+match[1])
	}
	l.writeFile(t, "etc/sacctmgr.dump", qosLine.ReplaceAllString(dump, ""), 0o644)
	l.MustRun(t, "sacctmgr", "-i", "load", "file=sacctmgr.dump")
}
