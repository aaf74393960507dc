package lint

import (
	"slices"
	"strings"
)

// Example is a small site for a rule's documentation and tests. Each text is appended to the same file of
// a base site that has no errors or warnings: queue batch, and node1 to node12 with 8 processors and one
// of the features ib, plain and bigmem. An example with one of Slurm's files has a Slurm site as its base:
// see baseSlurmConf and mergeSlurmText.
type Example struct {
	Qmgr, Nodes, Maui, MOM, Pbsnodes, Job, Rules string

	Slurm, Gres, Cgroup, Topology, DBD, Dump, Sbatch string // slurm.conf, ..., slurmdbd.conf, sacctmgr.dump, job.sbatch

	Policy string // for a rule about the policy language; the native files are then not read

	Qstat, Diagnose, Checkjob, Showconfig, Log string // command output and maui.log, which only doctor reads

	Whole bool // each non-empty text replaces the base file
}

const (
	baseQmgr = `create queue batch
set queue batch queue_type = Execution
set queue batch max_queuable = 1000
set queue batch resources_max.walltime = 24:00:00
set queue batch resources_default.nodes = 1
set queue batch resources_default.walltime = 01:00:00
set queue batch enabled = True
set queue batch started = True
set server scheduling = True
set server managers = root@head
set server default_queue = batch
`
	baseNodes = `node1 np=8 ib
node2 np=8 ib
node3 np=8 ib
node4 np=8 ib
node5 np=8 plain
node6 np=8 plain
node7 np=8 plain
node8 np=8 plain
node9 np=8 bigmem
node10 np=8 bigmem
node11 np=8 bigmem
node12 np=8 bigmem
`
	baseMaui = `SERVERHOST head
ADMIN1 root
RMCFG[head] TYPE=PBS
JOBNODEMATCHPOLICY EXACTNODE
ENABLEMULTIREQJOBS TRUE
`
)

// ExampleText is the text that an Example gives for one file.
type ExampleText struct{ Name, Text string }

// Texts returns one entry for every file that an Example can have, always in the same order. Each
// non-empty text ends in a newline.
func (e Example) Texts() []ExampleText {
	texts := []ExampleText{
		{Name: "site.qp", Text: e.Policy},
		{Name: "server.qmgr", Text: e.Qmgr},
		{Name: "nodes", Text: e.Nodes},
		{Name: "maui.cfg", Text: e.Maui},
		{Name: "mom_priv/config", Text: e.MOM},
		{Name: "pbsnodes.txt", Text: e.Pbsnodes},
		{Name: "job.pbs", Text: e.Job},
		{Name: slurmConfName, Text: e.Slurm},
		{Name: "gres.conf", Text: e.Gres},
		{Name: "cgroup.conf", Text: e.Cgroup},
		{Name: "topology.conf", Text: e.Topology},
		{Name: "slurmdbd.conf", Text: e.DBD},
		{Name: dumpName, Text: e.Dump},
		{Name: "job.sbatch", Text: e.Sbatch},
		{Name: "rules.cue", Text: e.Rules},
		{Name: "qstat-f.txt", Text: e.Qstat},
		{Name: "diagnose-n.txt", Text: e.Diagnose},
		{Name: "checkjob.txt", Text: e.Checkjob},
		{Name: "showconfig.txt", Text: e.Showconfig},
		{Name: "maui.log", Text: e.Log},
	}
	for i, file := range texts {
		if file.Text != "" {
			texts[i].Text = strings.TrimSuffix(file.Text, "\n") + "\n"
		}
	}
	return texts
}

// Files returns the complete content of each file of the site, by file name. The example's texts are added to the base site's files, or
// replace them if Whole is set.
func (e Example) Files() map[string]string {
	texts := slices.DeleteFunc(e.Texts(), func(file ExampleText) bool { return file.Text == "" })
	files := NewBaseFiles(texts)
	for _, file := range texts {
		if e.Whole {
			delete(files, file.Name)
		}
		files.Add(file)
	}
	return files
}

// ExampleFiles is the content of each file of an example site, by file name.
type ExampleFiles map[string]string

// NewBaseFiles returns the base site to which texts belong: Slurm's if one of them is a file of Slurm.
func NewBaseFiles(texts []ExampleText) ExampleFiles {
	hasFile := func(names ...string) bool {
		return slices.ContainsFunc(texts, func(file ExampleText) bool { return slices.Contains(names, file.Name) })
	}
	switch {
	case hasFile(dumpName):
		return ExampleFiles{slurmConfName: baseSlurmConf + baseAccounting, dumpName: baseDump}
	case hasFile(slurmConfName, "gres.conf", "cgroup.conf", "topology.conf", "slurmdbd.conf", "job.sbatch"):
		return ExampleFiles{slurmConfName: baseSlurmConf}
	}
	return ExampleFiles{"server.qmgr": baseQmgr, "nodes": baseNodes, "maui.cfg": baseMaui}
}

// Add appends the text of file to the file of that name. In slurm.conf and the dump, a line replaces an existing one with the same key.
func (files ExampleFiles) Add(file ExampleText) {
	if file.Name == slurmConfName || file.Name == dumpName {
		files[file.Name] = mergeSlurmText(files[file.Name], file.Text)
	} else {
		files[file.Name] += file.Text
	}
}
