package slurm

import (
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Database is the content of slurmdbd for one cluster, as sacctmgr dump prints it.
type Database struct {
	ClusterName string
	QOS         []*QOSRecord
	// Associations has the root account first, and each account before its children.
	Associations []*Association
	Users        []*UserRecord
}

// TRES is a count for each of some trackable resources, in the order written.
type TRES []TRESCount

// BillingTRES is the name of the TRES whose count follows from a partition's TRESBillingWeights.
const BillingTRES = "billing"

// BuiltInTRES lists the resources that every database tracks, in the order of their ids, which start at 1.
var BuiltInTRES = []string{"cpu", "mem", "energy", "node", BillingTRES, "fs/disk", "vmem", "pages", "pids"}

// TRESCount is one item of a TRES list. Memory is in MiB.
type TRESCount struct {
	Name  string // "cpu", "mem", "node", "gres/gpu", "gres/gpu:a100"
	Count int64
	Range diag.Range
}

// Find returns the item with the given name, or nil.
func (list TRES) Find(name string) *TRESCount {
	for i := range list {
		if list[i].Name == name {
			return &list[i]
		}
	}
	return nil
}

// Count is a limit or a weight of the database. Zero is a value: a limit of 0 admits no job.
type Count = policy.Optional[int64]

// SharedLimits are the limits that both an association and a QOS have. Times are in minutes.
type SharedLimits struct {
	GrpJobs, GrpJobsAccrue, GrpSubmitJobs, GrpWall Count
	MaxWallPerJob, MinPrioThreshold                Count

	GrpTRES, GrpTRESMins, GrpTRESRunMins             TRES
	MaxTRESPerJob, MaxTRESPerNode, MaxTRESMinsPerJob TRES
}

// Association is an account, or a user within an account. It holds its own values only: an unset Max limit,
// QOS list or default QOS is inherited from Parent, and the Grp limits of every ancestor apply as well.
type Association struct {
	Account   string
	User      string // empty for an account
	Partition string // empty if it holds in every partition
	Parent    *Association
	Range     diag.Range // the name on its line

	SharedLimits
	MaxJobs, MaxJobsAccrue, MaxSubmitJobs Count
	MaxTRESRunMins                        TRES

	Fairshare, Priority Count
	UsesParentFairshare bool
	QOS                 policy.Optional[[]string] // a name may begin with + or -, to change the inherited list
	DefaultQOS          policy.Optional[string]
	OtherSettings       policy.Settings // Description, Organization and the like
}

// UserRecord holds the values that all associations of a user share.
type UserRecord struct {
	Name                                     string
	Range                                    diag.Range
	DefaultAccount, DefaultWCKey, AdminLevel policy.Optional[string]
	OtherSettings                            policy.Settings
}

// QOSRecord is one quality of service.
type QOSRecord struct {
	Name  string
	Range diag.Range // the name on its line

	SharedLimits
	MaxJobsPerUser, MaxJobsAccruePerUser, MaxSubmitJobsPerUser          Count
	MaxJobsPerAccount, MaxJobsAccruePerAccount, MaxSubmitJobsPerAccount Count

	MinTRESPerJob                                   TRES
	MaxTRESPerUser, MaxTRESPerAccount               TRES
	MaxTRESRunMinsPerUser, MaxTRESRunMinsPerAccount TRES

	Priority                    Count
	Flags, Preempt, PreemptMode policy.Optional[[]string]
	UsageFactor, LimitFactor    policy.Optional[float64]
	OtherSettings               policy.Settings // Description, GraceTime and the like
}
