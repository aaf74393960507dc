package slurmtest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/policy/hostlist"
)

const controllerPort, accountingPort = "6817", "6819"

// Load restarts slurmdbd and slurmctld with an empty database and no saved state, so earlier jobs and accounts are
// lost. They run on a copy of the files in dir, with the lab's addresses and paths. It runs sacctmgr.sh once, as
// slurmctld does not start without the QOS of its partitions, and no other script.
func (l *Lab) Load(t testing.TB, dir string) {
	t.Helper()
	for _, d := range []*daemon{l.controller, l.accounting} {
		if d != nil {
			d.stop(t)
		}
	}
	l.controller = nil
	l.accounting = nil
	requireNoError(t, os.RemoveAll(l.getPath("state")))
	requireNoError(t, os.RemoveAll(l.getPath("etc")))
	requireNoError(t, os.CopyFS(l.getPath("etc"), os.DirFS(dir)))
	conf, err := os.ReadFile(filepath.Join(dir, "slurm.conf"))
	requireNoError(t, err)
	l.writeHostsFile(t, string(conf))
	l.writeFile(t, "etc/slurm.conf", l.localizeConfig(string(conf)), 0o644)

	l.loadCount++
	l.writeFile(t, "etc/slurmdbd.conf", fmt.Sprintf("AuthInfo=socket=%s\nDbdHost=localhost\nDbdPort=%s\nSlurmUser=root\nPidFile=%s\n"+
		"StorageType=accounting_storage/mysql\nStorageHost=127.0.0.1\nStorageUser=root\nStorageLoc=load%d\n",
		l.getPath("munge"), accountingPort, l.getPath("slurmdbd.pid"), l.loadCount), 0o600)
	l.accounting = l.startDaemon(t, "slurmdbd", "-D")
	l.accounting.waitForPort(t, accountingPort)
	// Status 3 means that the limits on some TRES need a second run, once slurmctld has registered them.
	if out, err := l.Run("sh", "-c", "[ ! -f sacctmgr.sh ] || sh sacctmgr.sh || [ $? = 3 ]"); err != nil {
		t.Fatalf("sacctmgr.sh: %s", out)
	}
	l.controller = l.startDaemon(t, "slurmctld", "-D", "-c")
	l.controller.waitForPort(t, controllerPort)
	l.controller.waitUntilSuccess(t, "scontrol", "ping")
}

// writeHostsFile rewrites the lab's /etc/hosts so that every node of conf, the text of slurm.conf, is 127.0.0.1.
func (l *Lab) writeHostsFile(t testing.TB, conf string) {
	t.Helper()
	var hosts strings.Builder
	hosts.WriteString("127.0.0.1 localhost\n")
	for _, match := range regexp.MustCompile(`(?m)^NodeName=(\S+)`).FindAllStringSubmatch(conf, -1) {
		names, err := hostlist.Expand(match[1])
		requireNoError(t, err)
		for _, name := range names {
			fmt.Fprintln(&hosts, "127.0.0.1", name)
		}
	}
	l.writeFile(t, "hosts", hosts.String(), 0o644)
}

// Errors returns the error and fatal lines of the controller's log so far. It omits those that appear on any
// configuration: about missing saved state, PMIx, the HTTP parser and high latency.
func (l *Lab) Errors() []string {
	always := regexp.MustCompile(`High latency|mpi/pmix|http_parser|Could not open \w+ state file|Trying backup state save file|No fed_mgr state file`)
	return slices.DeleteFunc(regexp.MustCompile(`(?m)^.*\b(error|fatal): .*$`).FindAllString(l.Log(), -1), always.MatchString)
}

// Log returns the controller's log.
func (l *Lab) Log() string { return l.controller.readLog() }

// localizeConfig returns conf with the lab's addresses, paths and accounts in place of the site's, with SlurmdTimeout=0 and
// PrivateData=cloud, and with State=CLOUD as the default of every node.
func (l *Lab) localizeConfig(conf string) string {
	own := []string{
		"SlurmctldHost=localhost(127.0.0.1)", "SlurmctldPort=" + controllerPort, "SlurmUser=root",
		"AuthType=auth/munge", "CredType=cred/munge", "AuthInfo=socket=" + l.getPath("munge"),
		"AccountingStorageHost=127.0.0.1", "AccountingStoragePort=" + accountingPort, "AccountingStoragePass=" + l.getPath("munge"),
		"StateSaveLocation=" + l.getPath("state"), "SlurmctldPidFile=" + l.getPath("slurmctld.pid"),
		"SlurmctldLogFile=" + l.getPath("log", "slurmctld.log"), "MailProg=/bin/true",
		"SlurmdTimeout=0",   // no slurmd answers
		"PrivateData=cloud", // shows cloud nodes
	}
	replaced := map[string]bool{}
	for _, setting := range own {
		key, _, _ := strings.Cut(setting, "=")
		replaced[strings.ToLower(key)] = true
	}
	var out strings.Builder
	for line := range strings.Lines(conf) {
		key, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(line)), "=")
		if !replaced[key] {
			out.WriteString(line)
		}
	}
	// Cloud nodes count as available, though no slurmd has registered them.
	return fmt.Sprintf("NodeName=DEFAULT State=CLOUD\n%s\n%s\n", &out, strings.Join(own, "\n"))
}
