package limits

import (
	"strings"

	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// measure is the quantity of a job that a limit bounds.
type measure uint8

const (
	total measure = iota
	perNode
	minimum // the total, bounded from below
	tresMinutes
	wallMinutes
	runningJobs
	submittedJobs
)

// kind describes one limit of the database, such as GrpTRES: what it bounds, and where a QOS and an association store
// it.
type kind struct {
	name          string
	measure       measure
	isGroup       bool // it holds for every ancestor of an association
	isBudget      bool // past usage counts, and only AccountingStorageEnforce=safe compares the job's own
	ofQOS         func(*slurm.QOSRecord) values
	ofAssociation func(*config.Association) values
	// reason is Slurm's name for a violation, after "QOS" or "Assoc". %s stands for the TRES.
	reason string
}

// values is the value of one limit in one QOS or association.
type values struct {
	tres  slurm.TRES
	count *slurm.Count
}

func (v values) isEmpty() bool { return len(v.tres) == 0 && (v.count == nil || !v.count.IsSet) }

// find returns the limit on the named TRES or, for a limit on a count, that count whatever tresName is. isSet is false
// for an absent or negative value, which means no limit.
func (v values) find(tresName string) (limit config.Limit, isSet bool) {
	if v.count != nil {
		return config.Limit{Value: v.count.Value, Range: v.count.Range}, v.count.IsSet && v.count.Value >= 0
	}
	if item := v.tres.Find(tresName); item != nil {
		return config.Limit{Value: item.Count, Range: item.Range}, item.Count >= 0
	}
	return limit, false
}

type (
	qos         = slurm.QOSRecord
	association = config.Association
)

var (
	grpTRES = &kind{
		name: "GrpTRES", isGroup: true, reason: "Grp%s",
		ofQOS:         func(q *qos) values { return values{tres: q.GrpTRES} },
		ofAssociation: func(a *association) values { return values{tres: a.Record.GrpTRES} },
	}
	grpTRESMins = &kind{
		name: "GrpTRESMins", measure: tresMinutes, isGroup: true, isBudget: true, reason: "Grp%sMinutes",
		ofQOS:         func(q *qos) values { return values{tres: q.GrpTRESMins} },
		ofAssociation: func(a *association) values { return values{tres: a.Record.GrpTRESMins} },
	}
	grpTRESRunMins = &kind{
		name: "GrpTRESRunMins", measure: tresMinutes, isGroup: true, reason: "Grp%sRunMinutes",
		ofQOS:         func(q *qos) values { return values{tres: q.GrpTRESRunMins} },
		ofAssociation: func(a *association) values { return values{tres: a.Record.GrpTRESRunMins} },
	}
	grpWall = &kind{
		name: "GrpWall", measure: wallMinutes, isGroup: true, isBudget: true, reason: "GrpWallLimit",
		ofQOS:         func(q *qos) values { return values{count: &q.GrpWall} },
		ofAssociation: func(a *association) values { return values{count: &a.Record.GrpWall} },
	}
	grpJobs = &kind{
		name: "GrpJobs", measure: runningJobs, isGroup: true, reason: "GrpJobsLimit",
		ofQOS:         func(q *qos) values { return values{count: &q.GrpJobs} },
		ofAssociation: func(a *association) values { return values{count: &a.Record.GrpJobs} },
	}
	grpSubmitJobs = &kind{
		name: "GrpSubmitJobs", measure: submittedJobs, isGroup: true, reason: "GrpSubmitJobsLimit",
		ofQOS:         func(q *qos) values { return values{count: &q.GrpSubmitJobs} },
		ofAssociation: func(a *association) values { return values{count: &a.Record.GrpSubmitJobs} },
	}
	maxTRESPerJob = &kind{
		name: "MaxTRESPerJob", reason: "Max%sPerJob",
		ofQOS:         func(q *qos) values { return values{tres: q.MaxTRESPerJob} },
		ofAssociation: func(a *association) values { return values{tres: a.MaxTRESPerJob} },
	}
	maxTRESPerNode = &kind{
		name: "MaxTRESPerNode", measure: perNode, reason: "Max%sPerNode",
		ofQOS:         func(q *qos) values { return values{tres: q.MaxTRESPerNode} },
		ofAssociation: func(a *association) values { return values{tres: a.MaxTRESPerNode} },
	}
	maxTRESMinsPerJob = &kind{
		name: "MaxTRESMinsPerJob", measure: tresMinutes, reason: "Max%sMinutesPerJob",
		ofQOS:         func(q *qos) values { return values{tres: q.MaxTRESMinsPerJob} },
		ofAssociation: func(a *association) values { return values{tres: a.MaxTRESMinsPerJob} },
	}
	maxWall = &kind{
		name: "MaxWall", measure: wallMinutes, reason: "MaxWallDurationPerJobLimit",
		ofQOS:         func(q *qos) values { return values{count: &q.MaxWallPerJob} },
		ofAssociation: func(a *association) values { return values{count: &a.MaxWallPerJob} },
	}
	maxJobs = &kind{ // either QOS limit on jobs replaces it
		name: "MaxJobs", measure: runningJobs, reason: "MaxJobsLimit",
		ofQOS:         func(q *qos) values { return values{count: new(q.MaxJobsPerUser.Or(q.MaxJobsPerAccount))} },
		ofAssociation: func(a *association) values { return values{count: &a.MaxJobs} },
	}
	maxSubmitJobs = &kind{
		name: "MaxSubmitJobs", measure: submittedJobs, reason: "MaxSubmitJobLimit",
		ofQOS:         func(q *qos) values { return values{count: new(q.MaxSubmitJobsPerUser.Or(q.MaxSubmitJobsPerAccount))} },
		ofAssociation: func(a *association) values { return values{count: &a.MaxSubmitJobs} },
	}

	minTRESPerJob = &kind{
		name: "MinTRESPerJob", measure: minimum, reason: "Min%s",
		ofQOS: func(q *qos) values { return values{tres: q.MinTRESPerJob} },
	}
	maxTRESPerUser = &kind{
		name: "MaxTRESPerUser", reason: "Max%sPerUser",
		ofQOS: func(q *qos) values { return values{tres: q.MaxTRESPerUser} },
	}
	maxTRESPerAccount = &kind{
		name: "MaxTRESPerAccount", reason: "Max%sPerAccount",
		ofQOS: func(q *qos) values { return values{tres: q.MaxTRESPerAccount} },
	}
	maxTRESRunMinsPerUser = &kind{
		name: "MaxTRESRunMinsPerUser", measure: tresMinutes, reason: "Max%sRunMinsPerUser",
		ofQOS: func(q *qos) values { return values{tres: q.MaxTRESRunMinsPerUser} },
	}
	maxTRESRunMinsPerAccount = &kind{
		name: "MaxTRESRunMinsPerAccount", measure: tresMinutes, reason: "Max%sRunMinsPerAccount",
		ofQOS: func(q *qos) values { return values{tres: q.MaxTRESRunMinsPerAccount} },
	}
	maxJobsPerUser = &kind{
		name: "MaxJobsPerUser", measure: runningJobs, reason: "MaxJobsPerUserLimit",
		ofQOS: func(q *qos) values { return values{count: &q.MaxJobsPerUser} },
	}
	maxJobsPerAccount = &kind{
		name: "MaxJobsPerAccount", measure: runningJobs, reason: "MaxJobsPerAccount",
		ofQOS: func(q *qos) values { return values{count: &q.MaxJobsPerAccount} },
	}
	maxSubmitJobsPerUser = &kind{
		name: "MaxSubmitJobsPerUser", measure: submittedJobs, reason: "MaxSubmitJobPerUserLimit",
		ofQOS: func(q *qos) values { return values{count: &q.MaxSubmitJobsPerUser} },
	}
	maxSubmitJobsPerAccount = &kind{
		name: "MaxSubmitJobsPerAccount", measure: submittedJobs, reason: "MaxSubmitJobsPerAccount",
		ofQOS: func(q *qos) values { return values{count: &q.MaxSubmitJobsPerAccount} },
	}
)

// Stage is a moment at which slurmctld applies limits. Its lists are in the order in which violations are reported.
type Stage struct{ ofQOS, ofAssociation []*kind }

// The stages.
var (
	Submission = &Stage{
		ofQOS: []*kind{
			maxTRESPerAccount, maxTRESPerUser, grpTRES, grpSubmitJobs, maxTRESMinsPerJob, grpTRESMins, grpTRESRunMins, maxTRESRunMinsPerAccount,
			maxTRESRunMinsPerUser, maxWall, grpWall, maxTRESPerJob, maxTRESPerNode, maxSubmitJobsPerAccount, maxSubmitJobsPerUser, minTRESPerJob,
		},
		ofAssociation: []*kind{
			grpTRES, grpSubmitJobs, grpTRESMins, grpTRESRunMins, grpWall, maxTRESPerJob, maxTRESPerNode, maxSubmitJobs, maxTRESMinsPerJob, maxWall,
		},
	}
	BeforeSelection = &Stage{
		ofQOS:         []*kind{grpJobs, grpWall, maxJobsPerAccount, maxJobsPerUser, maxWall},
		ofAssociation: []*kind{grpJobs, grpWall, maxJobs, maxWall},
	}
	// NodeCount compares only the job's least number of nodes.
	NodeCount = &Stage{
		ofQOS:         []*kind{maxTRESPerAccount, maxTRESPerJob, maxTRESPerUser, grpTRES},
		ofAssociation: []*kind{grpTRES, maxTRESPerJob},
	}
	AfterSelection = &Stage{
		ofQOS: []*kind{
			grpTRESMins, grpTRES, grpTRESRunMins, maxTRESMinsPerJob, maxTRESPerJob, maxTRESPerNode, minTRESPerJob,
			maxTRESPerAccount, maxTRESPerUser, maxTRESRunMinsPerAccount, maxTRESRunMinsPerUser,
		},
		ofAssociation: []*kind{grpTRESMins, grpTRES, grpTRESRunMins, maxTRESMinsPerJob, maxTRESPerJob, maxTRESPerNode},
	}
)

// irregularReasons has the Reason names, without "QOS" or "Assoc", that do not follow kind.reason.
var irregularReasons = map[string]string{
	"GrpCpu": "GrpCpuLimit", "GrpMemory": "GrpMemLimit", "GrpNode": "GrpNodeLimit",
	"GrpCpuMinutes": "GrpCPUMinutesLimit", "GrpCpuRunMinutes": "GrpCPURunMinutesLimit",
	"MaxCpuPerJob": "MaxCpuPerJobLimit", "MaxNodePerJob": "MaxNodePerJobLimit", "MaxCpuMinutesPerJob": "MaxCpuMinutesPerJobLimit",
	"MaxCpuPerUser": "MaxCpuPerUserLimit", "MaxNodePerUser": "MaxNodePerUserLimit", "MinCpu": "MinCpuNotSatisfied",
}

var tresWords = map[string]string{"cpu": "Cpu", "mem": "Memory", "node": "Node", "billing": "Billing", "gres": "GRES", "license": "License"}

// formatReason returns the Reason that squeue shows for a violation.
func (k *kind) formatReason(tresName string, isQOS bool) string {
	tresType, _, _ := strings.Cut(tresName, "/")
	name := strings.Replace(k.reason, "%s", tresWords[tresType], 1)
	if irregular, found := irregularReasons[name]; found {
		name = irregular
	}
	switch {
	case !isQOS:
		return "Assoc" + strings.Replace(name, "Memory", "Mem", 1)
	case strings.HasSuffix(name, "PerAccount") || strings.Contains(name, "RunMins"):
		return name
	}
	return "QOS" + name
}
