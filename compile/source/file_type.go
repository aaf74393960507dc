// Package source finds a site's input files, reads them within size limits, detects their types, and splits a paste
// into its parts.
package source

import (
	"math"
	"strings"
)

// FileType is the format of an input file, or of the saved output of a command.
type FileType int

// The file types, in read order. Of two types that report the same state, the more detailed comes later.
const (
	Unknown FileType = iota
	Policy
	Rules    // site-specific lint rules, in CUE
	ServerDB // serverdb, or a queue's XML file
	Nodes
	Qmgr
	QueueListing // qstat -Qf, qstat -Bf, or qmgr's "list"
	QueueTable   // qstat -q, qstat -Q
	NodeListing  // pbsnodes -a
	NodeXML      // pbsnodes -x
	MOM
	Maui
	Showconfig
	SlurmConf // slurm.conf, or a file that it includes
	SlurmGres
	SlurmCgroup
	SlurmTopology
	SlurmDBD
	SlurmDump         // sacctmgr dump
	SlurmSubmitScript // job_submit.lua
	SlurmTopologyYAML
	SlurmResourcesYAML
	SlurmTPUYAML
	Script
	SlurmScript // with #SBATCH directives, and none for qsub
	JobTable    // qstat, qstat -a
	JobListing  // qstat -f
	JobXML      // qstat -x
	Pestat
	Showq
	DiagnoseJobs // diagnose -j
	Checkjob
	DiagnoseBlocked // diagnose -q
	DiagnoseNodes   // diagnose -n
	Showres
	DiagnoseReservations // diagnose -r
	Checknode
	MauiLog
	CollectionMetadata // gathered.txt
	FileTypeCount
)

// CollectionHeading starts a CollectionMetadata file.
const CollectionHeading = "qpolicy gathered at"

// role is a set of flags that says what a file type describes.
type role uint8

const (
	siteFile   role = 1 << iota // compile.LoadInputs reads it
	liveState                   // the current state of nodes or jobs
	mauiReport                  // the output of a Maui client command other than showconfig
	slurmFile                   // part of the configuration of Slurm
)

// Token limits. Torque's output has many tokens for each node, so only its node count is limited.
const (
	defaultMaxTokens = 4_000_000
	unlimitedTokens  = math.MaxInt
)

// fileTypes holds the properties of each file type.
var fileTypes = [FileTypeCount]struct {
	fileName  string // the name under which it is saved
	role      role
	maxTokens int      // 0 means defaultMaxTokens
	headings  []string // words that start a line only in this type
}{
	Policy:               {fileName: "policy.qp", role: siteFile},
	Rules:                {fileName: "rules.cue", role: siteFile},
	ServerDB:             {fileName: "serverdb.xml", role: siteFile},
	Nodes:                {fileName: "nodes", role: siteFile},
	Qmgr:                 {fileName: "server.qmgr", role: siteFile, maxTokens: unlimitedTokens, headings: []string{"create queue", "create node", "set queue", "set server"}},
	QueueListing:         {fileName: "qstat-Qf.txt", role: siteFile, maxTokens: unlimitedTokens},
	QueueTable:           {fileName: "qstat-q.txt", role: siteFile | liveState, headings: []string{"Queue Memory CPU Time", "Queue Max Tot Ena"}},
	NodeListing:          {fileName: "pbsnodes-a.txt", role: siteFile | liveState, maxTokens: unlimitedTokens},
	NodeXML:              {fileName: "pbsnodes-x.xml", role: siteFile | liveState, maxTokens: unlimitedTokens},
	MOM:                  {fileName: "mom.config", role: siteFile, maxTokens: 30_000},
	Maui:                 {fileName: "maui.cfg", role: siteFile},
	Showconfig:           {fileName: "showconfig.txt", role: siteFile, headings: []string{"# Maui version", "# Maui scheduler version", "# Moab scheduler version"}},
	SlurmConf:            {fileName: "slurm.conf", role: siteFile | slurmFile},
	SlurmGres:            {fileName: "gres.conf", role: siteFile | slurmFile},
	SlurmCgroup:          {fileName: "cgroup.conf", role: siteFile | slurmFile},
	SlurmTopology:        {fileName: "topology.conf", role: siteFile | slurmFile},
	SlurmDBD:             {fileName: "slurmdbd.conf", role: siteFile | slurmFile},
	SlurmDump:            {fileName: "sacctmgr.dump", role: siteFile | slurmFile},
	SlurmSubmitScript:    {fileName: "job_submit.lua", role: siteFile | slurmFile},
	SlurmTopologyYAML:    {fileName: "topology.yaml", role: siteFile | slurmFile},
	SlurmResourcesYAML:   {fileName: "resources.yaml", role: siteFile | slurmFile},
	SlurmTPUYAML:         {fileName: "tpu.yaml", role: siteFile | slurmFile},
	Script:               {fileName: "job.pbs", role: siteFile, maxTokens: 20_000, headings: []string{"#PBS"}},
	SlurmScript:          {fileName: "job.sbatch", role: siteFile, maxTokens: 20_000},
	JobTable:             {fileName: "qstat.txt", role: liveState, headings: []string{"Job id Name User", "Job ID Username Queue"}},
	JobListing:           {fileName: "qstat-f.txt", role: liveState, headings: []string{"Job Id:"}},
	JobXML:               {fileName: "qstat-x.xml", role: liveState},
	Pestat:               {fileName: "pestat.txt", role: liveState, headings: []string{"node state load"}},
	Showq:                {fileName: "showq.txt", role: liveState | mauiReport, headings: []string{"JOBNAME USERNAME STATE"}},
	DiagnoseJobs:         {fileName: "diagnose-j.txt", role: liveState | mauiReport, headings: []string{"Name State Par Proc"}},
	Checkjob:             {fileName: "checkjob.txt", role: liveState | mauiReport, headings: []string{"checking job"}},
	DiagnoseBlocked:      {fileName: "diagnose-q.txt", role: liveState | mauiReport, headings: []string{"Diagnosing blocked jobs"}},
	DiagnoseNodes:        {fileName: "diagnose-n.txt", role: liveState | mauiReport, headings: []string{"diagnosing node table", "Name State Procs Memory"}},
	Showres:              {fileName: "showres.txt", role: liveState | mauiReport, headings: []string{"ReservationID Type S", "NodeName Type ReservationID"}},
	DiagnoseReservations: {fileName: "diagnose-r.txt", role: liveState | mauiReport, headings: []string{"Diagnosing Reservations", "ResID Type Par"}},
	Checknode:            {fileName: "checknode.txt", role: liveState | mauiReport, headings: []string{"checking node"}},
	MauiLog:              {fileName: "maui.log", role: liveState},
	CollectionMetadata:   {fileName: "gathered.txt", role: liveState, headings: []string{CollectionHeading}},
}

// FileName returns the name under which a file of this type is saved.
func (t FileType) FileName() string { return fileTypes[t].fileName }

// IsSiteFile reports whether the type contributes to a compile.Site.
func (t FileType) IsSiteFile() bool { return fileTypes[t].role&siteFile != 0 }

// IsLiveState reports whether the type describes the current state of nodes or jobs.
func (t FileType) IsLiveState() bool { return fileTypes[t].role&liveState != 0 }

// IsMauiReport reports whether the type is the output of a Maui client command other than showconfig.
func (t FileType) IsMauiReport() bool { return fileTypes[t].role&mauiReport != 0 }

// IsScript reports whether the type is a job script.
func (t FileType) IsScript() bool { return t == Script || t == SlurmScript }

// IsSlurm reports whether the type is part of the configuration of Slurm.
func (t FileType) IsSlurm() bool { return fileTypes[t].role&slurmFile != 0 }

// IsTorqueConfiguration reports whether the type is a file or an output that describes the configuration of Torque or Maui.
func (t FileType) IsTorqueConfiguration() bool { return ServerDB <= t && t <= Showconfig }

// IsNodeReport reports whether the type is the output of pbsnodes.
func (t FileType) IsNodeReport() bool { return t == NodeListing || t == NodeXML }

// MatchHeading returns the type whose heading starts line, or Unknown. line has no leading white space.
func MatchHeading(line string) FileType {
	for fileType := range FileTypeCount {
		for _, heading := range fileTypes[fileType].headings {
			// A comment in maui.cfg may name the version too, but only showconfig prints the process ID.
			if HasWordPrefix(line, heading) && (fileType != Showconfig || strings.Contains(line, "(PID:")) {
				return fileType
			}
		}
	}
	return Unknown
}

// HasWordPrefix reports whether text starts with the space-separated words, ignoring case and the
// amount of white space between them.
func HasWordPrefix(text, words string) bool {
	const lowerCaseBit = 0x20
	if text == "" || text[0]|lowerCaseBit != words[0]|lowerCaseBit {
		return false
	}
	for word := range strings.SplitSeq(words, " ") {
		if len(text) < len(word) || !strings.EqualFold(text[:len(word)], word) {
			return false
		}
		rest := text[len(word):]
		text = strings.TrimLeft(rest, " \t")
		if text == rest && rest != "" {
			return false
		}
	}
	return true
}
