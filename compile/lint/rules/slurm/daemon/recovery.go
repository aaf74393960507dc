package daemon

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// From unkillableTimeoutChecked on, the daemons expect UnkillableStepTimeout to be at least unkillableTimeoutFactor
// times MessageTimeout.
const (
	unkillableTimeoutChecked = slurm.Release(2405)
	unkillableTimeoutFactor  = 5
	maxMessageTimeout        = 100 // seconds; the daemons log an error above it
)

var timeoutMismatch = &lint.Rule{
	Name:     "slurm-timeout-mismatch",
	Severity: diag.Warning,
	Summary:  "A timeout is too short or too long for another timeout that it depends on.",
	Effect:   "Healthy nodes are drained or marked down, jobs are requeued, or a failed node is never detected.",
	Fix:      "Change one of the two timeouts, as the message says.",
	Bad:      lint.Example{Slurm: "# qpolicy: slurm 26.11\nMessageTimeout=60\nUnkillableStepTimeout=180"},
	Good:     lint.Example{Slurm: "# qpolicy: slurm 26.11\nMessageTimeout=60\nUnkillableStepTimeout=300"},
	Run: func(p *lint.Pass) {
		checkMessageTimeout(p)
		checkNodeTimeouts(p)
	},
}

// checkMessageTimeout reports a MessageTimeout that is too long in itself, for UnkillableStepTimeout or for SlurmdTimeout. It
// compares UnkillableStepTimeout only if that is set, and from unkillableTimeoutChecked on.
func checkMessageTimeout(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	timeout, source := keys.MessageTimeout.Get(parameters), keys.MessageTimeout.Find(parameters)
	if timeout > maxMessageTimeout {
		conf.ReportSettings(p, fmt.Sprintf("MessageTimeout=%d is above %d seconds, which delays the detection of failed nodes", timeout, maxMessageTimeout),
			"use at most 100", source)
	}
	unkillable, isSet := keys.UnkillableStepTimeout.Lookup(parameters)
	if minimum := unkillableTimeoutFactor * timeout; isSet && unkillable < minimum && p.Slurm.Releases.Oldest >= unkillableTimeoutChecked {
		finding := conf.NewFinding(fmt.Sprintf("UnkillableStepTimeout=%d is below %d times MessageTimeout=%d, so a slow reply can drain a node",
			unkillable, unkillableTimeoutFactor, timeout),
			fmt.Sprintf("set UnkillableStepTimeout=%d or more", minimum), keys.UnkillableStepTimeout.Find(parameters), source)
		finding.Fix = p.MakeReplacementEdit(finding.Range, strconv.Itoa(int(unkillable)), strconv.Itoa(int(minimum)))
		conf.Report(p, finding)
	}
	if slurmdTimeout := keys.SlurmdTimeout.Get(parameters); slurmdTimeout > 0 && slurmdTimeout <= timeout {
		conf.ReportSettings(p, fmt.Sprintf("SlurmdTimeout=%d is not above MessageTimeout=%d, so one lost message can mark a node down", slurmdTimeout, timeout),
			"raise SlurmdTimeout; its default is 300", keys.SlurmdTimeout.Find(parameters), source)
	}
}

// checkNodeTimeouts reports SlurmdTimeout=0, overlapping health checks, a BatchStartTimeout below the Prolog's timeout and,
// under power saving, a ResumeTimeout that is not above its default.
func checkNodeTimeouts(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	if keys.SlurmdTimeout.Get(parameters) == 0 {
		conf.ReportNote(p, "with SlurmdTimeout=0, a node that does not respond is never marked down, and its jobs keep their allocation",
			"set SlurmdTimeout=300", keys.SlurmdTimeout.Find(parameters))
	}
	interval := keys.HealthCheckInterval.Get(parameters)
	if timeout := keys.HealthCheckTimeout.Get(parameters); interval > 0 && timeout >= interval &&
		(keys.HealthCheckTimeout.IsSet(parameters) || p.Slurm.Releases.Oldest == slurm.NewestRelease) {
		conf.ReportSettings(p, fmt.Sprintf("HealthCheckTimeout=%d is not below HealthCheckInterval=%d, so health checks can overlap", timeout, interval),
			"raise HealthCheckInterval", keys.HealthCheckInterval.Find(parameters), keys.HealthCheckTimeout.Find(parameters))
	}
	prologKey := keys.PrologEpilogTimeout
	if keys.PrologTimeout.IsSet(parameters) {
		prologKey = keys.PrologTimeout
	}
	if start := keys.BatchStartTimeout.Get(parameters); start < prologKey.Get(parameters) && keys.Prolog.IsSet(parameters) {
		conf.ReportSettings(p, fmt.Sprintf("BatchStartTimeout=%d is below %s=%d, so a job whose Prolog is slow can be requeued as missing",
			start, prologKey.Name, prologKey.Get(parameters)),
			"raise BatchStartTimeout", keys.BatchStartTimeout.Find(parameters), prologKey.Find(parameters))
	}
	if resume := keys.ResumeTimeout.Get(parameters); resume <= keys.ResumeTimeout.Default &&
		keys.ResumeProgram.IsSet(parameters) && findSuspendTime(p.Slurm) != nil {
		conf.ReportNote(p, fmt.Sprintf("a node that takes more than ResumeTimeout=%d seconds to boot is marked down", resume),
			"set ResumeTimeout above the boot time", keys.ResumeTimeout.Find(parameters), keys.ResumeProgram.Find(parameters))
	}
}

var tableTooSmall = &lint.Rule{
	Name:     "slurm-table-too-small",
	Severity: diag.Warning,
	Summary:  "MaxJobCount is below the size of one permitted job array, or MaxTasksPerNode is below the CPU count of a node.",
	Effect:   "One array can fill the job table, and sbatch then fails for every user. A job gets a whole node, but srun cannot start a task on each CPU.",
	Fix:      "Raise MaxJobCount to several times MaxArraySize, and MaxTasksPerNode to the greatest CPU count.",
	Bad:      lint.Example{Slurm: "MaxArraySize=50000"},
	Good:     lint.Example{Slurm: "MaxArraySize=50000\nMaxJobCount=200000"},
	Run:      checkJobAndTaskCounts,
}

// checkJobAndTaskCounts reports a job array limit above MaxJobCount, and the first node with more CPUs than MaxTasksPerNode.
func checkJobAndTaskCounts(p *lint.Pass) {
	parameters, resolved := p.Slurm.Parameters, p.SlurmConfig()
	// MaxArraySize is one more than the highest index, so 10001 is the usual way to allow 10000 tasks.
	taskCount := min(resolved.MaxArraySize.Value-1, resolved.MaxArrayTasks.Value)
	if jobCount := int64(keys.MaxJobCount.Get(parameters)); jobCount > 0 && taskCount > jobCount {
		conf.ReportSettings(p, fmt.Sprintf("an array may have %d tasks, but MaxJobCount admits only %d jobs in all", taskCount, jobCount),
			"raise MaxJobCount", keys.MaxArraySize.Find(parameters), keys.MaxJobCount.Find(parameters))
	}
	for _, shape := range resolved.Shapes {
		if limit := int64(keys.MaxTasksPerNode.Get(parameters)); limit < shape.UsableCPUs {
			record := shape.Records[0]
			finding := conf.NewFinding(fmt.Sprintf("srun cannot start more than MaxTasksPerNode=%d tasks on the %d CPUs of %s",
				limit, shape.UsableCPUs, conf.FormatNodes(record.Names)),
				"raise MaxTasksPerNode", keys.MaxTasksPerNode.Find(parameters))
			conf.Report(p, lint.AddRelated(finding, record.Range, "the nodes"))
			return
		}
	}
}

var stateNotDurable = &lint.Rule{
	Name:     "slurm-state-not-durable",
	Severity: diag.Warning,
	Summary:  "StateSaveLocation is in a directory that a reboot or a cleaner empties.",
	Effect:   "slurmctld then loses every pending and running job.",
	Fix:      "Use a persistent directory, such as /var/spool/slurmctld.",
	Bad:      lint.Example{Slurm: "StateSaveLocation=/tmp/slurm"},
	Good:     lint.Example{Slurm: "StateSaveLocation=/var/spool/slurmctld"},
	Run: func(p *lint.Pass) {
		directory := path.Clean(string(keys.StateSaveLocation.Get(p.Slurm.Parameters)))
		isInside := func(parent string) bool { return strings.HasPrefix(directory+"/", parent+"/") }
		if slices.ContainsFunc([]string{"/tmp", "/run", "/var/run", "/dev/shm"}, isInside) {
			conf.ReportSettings(p, fmt.Sprintf("all jobs are lost when %s is emptied, as it is at a reboot", directory), "use /var/spool/slurmctld",
				keys.StateSaveLocation.Find(p.Slurm.Parameters))
		}
	},
}

var nodeStaysDown = &lint.Rule{
	Name:     "slurm-node-stays-down",
	Severity: diag.Note,
	Summary:  "ReturnToService is 0, its default, or 1.",
	Effect:   "With 0, a node that was unreachable stays down until an administrator resumes it. With 0 or 1, so does a node that rebooted unexpectedly.",
	Fix:      "Set ReturnToService=2, unless each such node is to be inspected.",
	Bad:      lint.Example{Slurm: "ReturnToService=0"},
	Good:     lint.Example{Slurm: "ReturnToService=2"},
	Run: func(p *lint.Pass) {
		parameters := p.Slurm.Parameters
		mode := keys.ReturnToService.Get(parameters)
		if mode >= 2 || len(p.Slurm.Nodes) == 0 || p.Slurm.HasDerivedSettings() {
			return
		}
		cause := "was unreachable for SlurmdTimeout"
		if mode == 1 {
			cause = "rebooted unexpectedly"
		}
		finding := conf.NewFinding(fmt.Sprintf("with ReturnToService=%d, a node that %s stays down until it is resumed", mode, cause),
			"set ReturnToService=2", keys.ReturnToService.Find(parameters), keys.SlurmdTimeout.Find(parameters))
		finding.Range = finding.Range.Or(p.Slurm.Nodes[0].Range)
		conf.Report(p, finding)
	},
}
