package config

import "github.com/qpolicy/qpolicy/policy/slurm"

// Difference is a behaviour that newer releases of Slurm have and older ones lack.
type Difference uint8

// The differences.
const (
	DefaultsToConsTRES Difference = iota
	DefaultsToOneNode
	MatchesParentAccounts
	AccountListsNeedEnforcement
	QueuesDeniedGroups
	ChoosesFromNodeList
	DerivesCountsFromTasksPerNode
	EnforcesTasksPerNode
	LimitsCPUsByGPUs
	RequiresGPUsForGPUOptions
	SpreadsRaisedCPUsOverTasks
	TestsNodesOfBlockedJobs
	RejectsFewerTasksThanNodes
	SharesNodesOfOneUser
	CountsRequestedCPUsUnderLinear
	NamesArrayErrors
	NamesPartitionCPULimit
	ExtendsMinTime
	differenceCount
)

// differences has the last release known to lack each Difference and the first known to have it.
// A release between them may or may not have it.
var differences = [differenceCount]struct {
	lastWithout, firstWith slurm.Release
	subject                string
}{
	DefaultsToConsTRES:             {2302, 2311, "the default of SelectType"},
	DefaultsToOneNode:              {2205, 2611, "whether MinNodes raises the size of a job without --nodes"},
	MatchesParentAccounts:          {2205, 2302, "whether AllowAccounts and DenyAccounts cover subaccounts"},
	AccountListsNeedEnforcement:    {2205, 2611, "whether AllowAccounts and DenyAccounts apply without AccountingStorageEnforce"},
	QueuesDeniedGroups:             {2205, 2302, "whether AllowGroups rejects a job without EnforcePartLimits"},
	ChoosesFromNodeList:            {2205, 2302, "whether --nodelist may have more nodes than the job"},
	DerivesCountsFromTasksPerNode:  {2205, 2611, "whether --ntasks-per-node sets the node count or the task count"},
	EnforcesTasksPerNode:           {2205, 2611, "whether --ntasks-per-node overrides --ntasks and --mincpus"},
	LimitsCPUsByGPUs:               {2205, 2611, "whether the CPUs for each GPU are also a maximum"},
	RequiresGPUsForGPUOptions:      {2205, 2311, "whether --cpus-per-gpu and --mem-per-gpu need a request for GPUs"},
	SpreadsRaisedCPUsOverTasks:     {2205, 2505, "how MaxMemPerCPU adds CPUs to a job with memory for each node"},
	TestsNodesOfBlockedJobs:        {2205, 2611, "whether a job that a partition's state or limits stop is rejected if it also fits no node"},
	RejectsFewerTasksThanNodes:     {2511, 2605, "whether a job with fewer tasks than MinNodes is rejected"},
	SharesNodesOfOneUser:           {2205, 2611, "whether MaxCPUsPerNode admits --exclusive=user"},
	CountsRequestedCPUsUnderLinear: {2205, 2611, "for how many CPUs MaxMemPerNode counts memory under select/linear"},
	NamesArrayErrors:               {2205, 2611, "the error for an index above MaxArraySize"},
	NamesPartitionCPULimit:         {2605, 2611, "the Reason of a job above a partition's CPU count"},
	ExtendsMinTime:                 {2205, 2611, "the time limit of a job that starts by --time-min"},
}

// Behavior says which of the Differences between releases are present. A difference is open if the site's range of
// releases does not decide it; Behavior then assumes an answer, and ListAlternatives gives the other.
type Behavior struct {
	present, open, consulted uint32 // sets of Difference
}

// NewBehavior returns the behaviour of a range of releases. A difference that only some of them may have is assumed
// present.
func NewBehavior(releases slurm.Releases) (b Behavior) {
	for index, entry := range differences {
		if releases.Newest > entry.lastWithout {
			b.present |= 1 << index
			if releases.Oldest < entry.firstWith {
				b.open |= 1 << index
			}
		}
	}
	return b
}

// Consult reports whether the difference is present. If the site's releases leave that open, it records the difference
// for ListAlternatives.
func (b *Behavior) Consult(difference Difference) bool {
	b.consulted |= b.open & (1 << difference)
	return b.Assumes(difference)
}

// Assumes reports whether the difference is present, and unlike Consult records nothing. It is for a detail that cannot
// change an outcome.
func (b *Behavior) Assumes(difference Difference) bool { return b.present&(1<<difference) != 0 }

// ListAlternatives returns one behaviour for each difference that Consult has recorded as undecided, in which that
// difference is absent. Applied recursively, it yields every combination of those differences once.
func (b *Behavior) ListAlternatives() (alternatives []Alternative) {
	open := b.open
	for index := range differences {
		if bit := uint32(1) << index; b.consulted&bit != 0 {
			open &^= bit
			alternatives = append(alternatives, Alternative{
				Behavior: Behavior{present: b.present &^ bit, open: open},
				Subject:  differences[index].subject,
			})
		}
	}
	return alternatives
}

// Alternative is the behaviour of an older release.
type Alternative struct {
	Behavior Behavior
	Subject  string // what differs
}
