package policy

import (
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// Optional is a value that a policy may set, with its source range. The zero value is unset.
type Optional[T any] struct {
	Value T
	Range diag.Range
	IsSet bool
}

// NewOptional returns an Optional that is set.
func NewOptional[T any](value T, at diag.Range) Optional[T] {
	return Optional[T]{Value: value, Range: at, IsSet: true}
}

// Or returns s if it is set, or else other.
func (s Optional[T]) Or(other Optional[T]) Optional[T] {
	if s.IsSet {
		return s
	}
	return other
}

// Names is a list of names, each with its own source range.
type Names = Optional[[]Optional[Text]]

// Intent is a type-checked policy, with its templates applied. Enum fields hold the values of the language, not
// native ones.
type Intent struct {
	Site         SiteIntent
	Classes      OrderedMap[NodeClass]
	Hosts        []*HostException
	Queues       OrderedMap[QueueIntent] // routes too
	Reservations OrderedMap[Reservation]
	Credentials  []*Credential // users, groups, accounts and QOS
	Allocation   Allocation
	NodeSets     NodeSets
	Preemption   Optional[Text]
	Fairshare    Fairshare
	Priority     Factors[Int]
	MOM          MOMIntent
	Raw          Raw // the server's attributes, Maui's parameters, and slurm.conf's
	RawSections  []*RawSection
	SlurmRecords []*RawSection // lines of Slurm's files, such as NodeSet or one of gres.conf
	Tests        []*Test
}

// SiteIntent is the cluster block.
type SiteIntent struct {
	Name                          string
	Range                         diag.Range
	Server, Version, DefaultQueue Optional[Text]
	SlurmVersion, SlurmMapping    Optional[Text]
	Admins, Operators             Names
	SubmitHosts, NodeOrder        Optional[List]
	Max, Default                  JobSize
	MaxQueuedPerUser              Optional[Int]
	Build                         MauiBuild
	Unmanaged                     Names // the components that the policy does not configure
	PartitionOrder                Names
	Targets                       Names // the schedulers that the policy is for; Torque if unset
	IrregularNames                Names // odd_names: exempt from the naming rules
}

// The schedulers that a policy can be built for.
const (
	TorqueTarget = "torque" // with Maui
	SlurmTarget  = "slurm"
)

// DirectMapping is the value of slurm_mapping with which each key becomes one setting of Slurm, and nothing is added.
const DirectMapping = "direct"

// HasDirectMapping reports whether the policy has slurm_mapping = direct.
func (in *Intent) HasDirectMapping() bool { return in.Site.SlurmMapping.Value == DirectMapping }

// HasTarget reports whether the policy targets scheduler. A nil intent, as for native files, targets Torque.
func (in *Intent) HasTarget(scheduler Text) bool {
	if in == nil || !in.Site.Targets.IsSet {
		return scheduler == TorqueTarget
	}
	return slices.ContainsFunc(in.Site.Targets.Value, func(target Optional[Text]) bool { return target.Value == scheduler })
}

// MauiBuild holds the table sizes of a recompiled Maui.
type MauiBuild struct{ Queues, Nodes, Features, Partitions, QOS, Users, Reservations Optional[Int] }

// Hardware describes each host of a node class.
type Hardware struct {
	Cores, GPUs, Priority Optional[Int]
	Memory                Optional[Size]
	Speed                 Optional[Float]
	Features              Names
	Partition, GPUType    Optional[Text]
	State, Note           Optional[Text] // the operator's if unset
	MOM                   MOMIntent
	Raw                   Raw
}

// NodeClass is a set of identical hosts.
type NodeClass struct {
	Name                    string
	Range                   diag.Range
	Hosts                   Optional[List]
	Dedicated, ClassFeature Optional[Bool]
	Hardware
}

// HostException is a host block: hosts of one class that differ from it. Hardware is complete, with the values
// inherited from the class.
type HostException struct {
	Hosts Optional[List]
	Hardware
}

// JobSize is a limit on, or the default for, the resources that one job requests.
type JobSize struct {
	Walltime, CPUTime                    Optional[Duration]
	Nodes, Cores, CoresPerNode, GPUs     Optional[Int]
	Memory, MemoryPerCore, VirtualMemory Optional[Size]
}

// AccessList selects the jobs that a queue or reservation allows or denies. One match is enough.
type AccessList struct {
	Users, Groups, Accounts, Queues, QOS Names
	Walltime                             Optional[Duration] // any job with at most this walltime
	Nobody                               Optional[Bool]
}

// QueueIntent is a queue or a route.
type QueueIntent struct {
	Name                   string
	Range                  diag.Range
	IsRoute                bool
	To                     Names
	RunsOn, RunsOnFeatures Names // node classes; features that each node must have
	RunsOnHosts            Optional[List]
	State                  Optional[Text]
	Default                JobSize
	Allow, Deny            AccessList
	RouteOnly, Exclusive   Optional[Bool]
	Partial                Optional[Bool] // the queue already exists, and its other attributes are unknown
	CredentialPolicy
}

// CredentialPolicy holds the priorities and limits of a user, group, account, QOS or queue.
type CredentialPolicy struct {
	Priority                         Optional[Int]
	Share, MinShare, MaxShare        Optional[Float] // percent
	Limits, PerUser                  Limits
	Max, Min                         JobSize
	MaxQueued, MaxQueuedPerUser      Optional[Int]
	DefaultQOS, DefaultPartition     Optional[Text]
	AllowedQOS, AllowedPartitions    Names
	Preemptible, Preempts, Backfills Optional[Bool]
	Raw                              Raw
}

// Credential is a user, group, account or QOS. The one that supplies defaults is named Default.
type Credential struct {
	Scope    schema.Scope
	Name     string
	Range    diag.Range
	Account  Optional[Text]
	Override Limits // of a QOS: these replace the limits of a job's other credentials
	Shares   Optional[Int]
	CredentialPolicy

	// The fields below are those of an account.
	Parent       Optional[Text]
	Members      Names
	MemberBlocks []*Member
}

// Member is the association of one user with an account, where it has values of its own.
type Member struct {
	Credential
	Queue Optional[Text] // the only queue in which it applies
}

// Limits holds the usage limits on all jobs of a credential.
type Limits struct {
	Jobs, Cores, CoreEquivalents, CoreTime, Walltime LimitLevels
	Nodes, GPUs                                      Optional[Int]
	Memory                                           Optional[Size]
}

// LimitLevels holds the limits on one metric: a count, a number of seconds, or Unlimited.
type LimitLevels struct{ Hard, Soft, Idle Optional[Int] }

// Weekday counts from Sunday, as Maui does.
type Weekday int

// Window is a range of clock times. It crosses midnight if To is not after From.
type Window struct{ From, To Duration }

// Reservation is a standing reservation, or a dated one if From is set. With no days, hours or start it does not recur.
type Reservation struct {
	Name                string
	Range               diag.Range
	Hosts               Optional[List]
	Classes, Features   Names
	Nodes, Cores, Depth Optional[Int]
	Days                Optional[[]Weekday]
	Hours               Optional[Window]
	Starts, Ends        Optional[Duration] // from the start of Sunday
	From, Until         Optional[DateTime]
	Allow, Deny         AccessList
	Raw                 Raw
}

// Allocation holds the node allocation and backfill policies.
type Allocation struct {
	Prefer, Access, Backfill, NodeMatch Optional[Text]
	Score                               Factors[Float]
	Reserve                             Optional[Int]
	MultiPart                           Optional[Bool]
}

// NodeSets is the node_sets block, which keeps each job on nodes that share one of Features where possible.
type NodeSets struct {
	Range    diag.Range
	Features Names
	Choose   Optional[Text]
}

// Fairshare is the fairshare block: the metric, the windows and the decay with which past usage is counted.
type Fairshare struct {
	Range   diag.Range
	Usage   Optional[Text]
	Window  Optional[Duration]
	Windows Optional[Int]
	Decay   Optional[Float]
}

// Factors is a weighted sum, in the order written.
type Factors[T any] []Factor[T]

// Factor is one term of Factors. Name is its key in the policy language, and the value is its weight.
type Factor[T any] struct {
	Name string
	Optional[T]
}

// Raw holds the native settings of one object. Each Slurm value is a Text or a List in the syntax of slurm.conf.
type Raw struct{ Torque, Maui, Slurm []RawSetting }

// RawSetting is a native setting in a raw block. A nil Value is "none": the setting stays unset even if lowering
// would derive it.
type RawSetting struct {
	Setting
	Override bool // it may replace a derived setting
}

// RawSection is an XCFG statement for something that the policy need not declare, or a line of one of Slurm's files.
type RawSection struct {
	Scope    schema.Scope
	Name     string
	Range    diag.Range
	Settings []RawSetting
}
