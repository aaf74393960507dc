package source

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/qpolicy/qpolicy/lang/scan"
)

// Skip is a file, or a range of its lines, that was not read.
type Skip struct {
	File      string `json:"file"`
	FirstLine int    `json:"line,omitzero"` // 0 for the whole file
	LastLine  int    `json:"end_line,omitzero"`
	Reason    string `json:"reason"`
}

// FormatLocation returns "file", "file:7" or "file:7-12".
func (s Skip) FormatLocation() string {
	switch s.FirstLine {
	case 0:
		return s.File
	case s.LastLine:
		return fmt.Sprintf("%s:%d", s.File, s.FirstLine)
	}
	return fmt.Sprintf("%s:%d-%d", s.File, s.FirstLine, s.LastLine)
}

// IsRecognised reports whether the skipped text was identified.
func (s Skip) IsRecognised() bool {
	return s.Reason != reasonUnknownFile && s.Reason != reasonUnknownText
}

const (
	reasonUnknownFile   = "not a policy, a configuration file that qpolicy reads, or the output of a command of Torque or Maui"
	reasonUnknownText   = "not recognised as configuration or as the output of a command"
	reasonJoinedOutputs = "the output of pbsnodes starts in the middle of a qmgr statement, so neither can be read"
	reasonSecretKeys    = "secret keys, which are never read"
	reasonMarkdown      = "a Markdown page; name it as an argument to read it"
	reasonBackupCopy    = "a backup copy; name it as an argument to read it"
	reasonBesideTorque  = "a file of Slurm among those of Torque; name Slurm's files as arguments to read them"
	reasonBesidePolicy  = "the directory has a policy, which replaces native files"
)

// ListSkips returns the skips that cover the text of input.
func (input Input) ListSkips(reason string) []Skip {
	if len(input.lineSpans) == 0 {
		return []Skip{{File: input.File.Name, Reason: reason}}
	}
	skips := make([]Skip, len(input.lineSpans))
	for i, span := range input.lineSpans {
		skips[i] = Skip{File: input.File.Name, FirstLine: span[0], LastLine: span[1], Reason: reason}
	}
	return skips
}

const reasonLiveState = "the state of jobs or of Maui, which only qpolicy doctor reads"

// unreadOutput is output that is recognised, and that no command reads as a site or as a snapshot.
type unreadOutput struct {
	commands []string // the first names the output
	heading  string   // the words that start one of its lines; "" if none is distinctive
	markers  []string // texts that only this output has, anywhere in a line
	advice   string
}

const (
	jobStateAdvice = "give that of checkjob, showq, pbsnodes -a or qstat -f"
	rankingAdvice  = "shows the order of jobs and not what stops them: " + jobStateAdvice
)

var unreadOutputs = []unreadOutput{
	{commands: []string{"diagnose -f", "mdiag -f"}, heading: "FairShare Information", advice: rankingAdvice},
	{commands: []string{"diagnose -p", "mdiag -p"}, heading: "diagnosing job priority information", advice: rankingAdvice},
	{commands: []string{"diagnose -r", "mdiag -r"}, advice: "lacks its heading: give all of it, or that of showres -n"},
	{commands: []string{"diagnose -Q"}, heading: "QOS Status", advice: "omits settings: give maui.cfg, or the output of showconfig"},
	{commands: []string{"diagnose -c"}, heading: "Class/Queue Status", advice: `omits settings: give that of qmgr -c "print server", and maui.cfg`},
	{commands: []string{"diagnose -u"}, heading: "Displaying user information...", advice: "omits settings: give maui.cfg"},
	{commands: []string{"diagnose -g"}, heading: "Displaying group information...", advice: "omits settings: give maui.cfg"},
	{commands: []string{"diagnose -a"}, heading: "Displaying account information...", advice: "omits settings: give maui.cfg"},
	{commands: []string{"diagnose -t"}, heading: "Displaying Partition Status", advice: "shows only totals: give that of diagnose -n"},
	{commands: []string{"showbf"}, heading: "backfill window", advice: "shows only totals: give that of diagnose -n and showres -n"},
	{commands: []string{"showstats"}, heading: "maui active for", advice: "shows only totals: " + jobStateAdvice},
	{commands: []string{"showstart"}, heading: "Earliest start in", advice: "shows only an estimate: give that of checkjob"},
	{commands: []string{"showstate"}, heading: "cluster state summary for", advice: "shows only a map: give that of diagnose -n and showq"},
	{commands: []string{"qstat -B"}, heading: "Server Max Tot Que", advice: `shows only totals: give that of qmgr -c "print server"`},
	{commands: []string{"pbsnodes -l", "pbsnodes -ln", "qnodes -l"}, advice: "shows only the states of nodes: give that of pbsnodes -a"},
	{commands: []string{"momctl"}, heading: "HomeDirectory:", advice: "is not read: give that of pbsnodes -a, and mom_priv/config"},
	{commands: []string{"tracejob"}, advice: "shows the history of a job: give that of qstat -f and checkjob"},
}

const dumpAdvice = "omits or truncates limits: give the file that sacctmgr dump writes"

var slurmOutputs = []unreadOutput{
	{commands: []string{"scontrol show config"}, markers: []string{"Configuration data as of", "SLURM_VERSION   "}, advice: "is not in the syntax of slurm.conf and has no nodes or partitions: give slurm.conf"},
	{commands: []string{"scontrol show partition", "scontrol show partitions", "scontrol show part"}, markers: []string{" TotalCPUs="}, advice: "is not in the syntax of slurm.conf: give slurm.conf"},
	{commands: []string{"scontrol show node", "scontrol show nodes"}, markers: []string{" CPUAlloc="}, advice: "is not in the syntax of slurm.conf: give slurm.conf"},
	{commands: []string{"scontrol show job"}, markers: []string{" JobState="}, advice: "is not read: give the job script and slurm.conf"},
	{commands: []string{"sacctmgr show", "sacctmgr list"}, markers: []string{"Cluster|Account|User", "Name|Priority|GraceTime", "Priority  GraceTime", "Account       User  Partition"}, advice: dumpAdvice},
	{commands: []string{"sinfo"}, markers: []string{"AVAIL  TIMELIMIT"}, advice: "omits settings: give slurm.conf"},
	{commands: []string{"squeue"}, markers: []string{"JOBID PARTITION"}, advice: "is not read: give the job script and slurm.conf"},
}

// The outputs that are recognised by the form of their lines.
var (
	accountingLog = unreadOutput{advice: "a Torque accounting log, which is a workload: give it to qpolicy simulate --jobs"}
	daemonLog     = unreadOutput{advice: "a log of pbs_server or pbs_mom, which is not read: give the output of qstat -f and pbsnodes -a, and maui.log"}
)

// describeSkipReason returns the reason for skipping the output, with advice on what to give instead.
func (o *unreadOutput) describeSkipReason() string {
	if len(o.commands) == 0 {
		return o.advice
	}
	return fmt.Sprintf("the output of %s, which %s", o.commands[0], o.advice)
}

var (
	getLogLinePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\d\d/\d\d/\d{4} \d\d:\d\d:\d\d(?:\.\d+)?(;[A-Z];|;| +[SMLA] )`)
	})
	getNodeStatePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\w.-]+ +(?:(?:down|offline|state-unknown|job-exclusive),?)+$`)
	})
)

// findOutputByLine returns the unread output that a trimmed line belongs to, or nil.
func findOutputByLine(line string) *unreadOutput {
	if index := slices.IndexFunc(unreadOutputs, func(o unreadOutput) bool { return o.heading != "" && HasWordPrefix(line, o.heading) }); index >= 0 {
		return &unreadOutputs[index]
	}
	if scan.StartsWithDigit(line) && len(line) > 2 && line[2] == '/' {
		switch match := getLogLinePattern().FindStringSubmatch(line); {
		case match == nil:
		case match[1] == ";":
			return &daemonLog
		case match[1][0] == ';':
			return &accountingLog
		default:
			return findOutputByCommand("tracejob")
		}
	}
	if (strings.HasSuffix(line, "down") || strings.HasSuffix(line, "offline")) && getNodeStatePattern().MatchString(line) {
		return findOutputByCommand("pbsnodes -l")
	}
	return nil
}

// findOutputByCommand returns the unread output that command prints, or nil.
func findOutputByCommand(command string) *unreadOutput {
	isPrefix := func(prefix string) bool { return strings.HasPrefix(command+" ", prefix+" ") }
	for _, outputs := range [][]unreadOutput{unreadOutputs, slurmOutputs} {
		if index := slices.IndexFunc(outputs, func(o unreadOutput) bool { return slices.ContainsFunc(o.commands, isPrefix) }); index >= 0 {
			return &outputs[index]
		}
	}
	return nil
}

// describeCommandOutput returns the reason for skipping text of no known type that follows command, which may be "".
func describeCommandOutput(command string) string {
	if output := findOutputByCommand(command); output != nil {
		return output.describeSkipReason()
	}
	return reasonUnknownText
}

// NewUnusableInputError returns an error that says why nothing in fileName can be used: the reason of the first recognised
// entry of skips, or else that the file is of no known type.
func NewUnusableInputError(fileName string, skips []Skip) error {
	index := slices.IndexFunc(skips, Skip.IsRecognised)
	switch {
	case index < 0:
		return fmt.Errorf("%s: %s", fileName, reasonUnknownFile)
	case skips[index].Reason == reasonLiveState:
		return fmt.Errorf(`%s: this is %s; for the configuration, give the output of qmgr -c "print server" and pbsnodes -a, and maui.cfg`, skips[index].File, reasonLiveState)
	}
	return fmt.Errorf("%s: this is %s", skips[index].File, skips[index].Reason)
}
