package policy

// TorqueBehavior has a field for each difference between releases of Torque, apart from the attributes
// and defaults that the catalogue lists. Code reads these fields, and never compares release numbers.
type TorqueBehavior struct {
	// qsub

	MissingQsubOptions     []string // the flags that another release has and this one lacks
	ConvertsGPUsToGres     bool     // -l gpus=N is sent as gres=gpus:N; otherwise gpus is an unknown resource
	RejectsNcpusWithNodes  bool     // and with size or mppwidth
	HasFailureMailPoints   bool     // -m takes f and p
	TreatsGPUModeAsFeature bool     // "shared" in nodes=1:gpus=1:shared is a node property

	// Admission and routing

	ComparesNodesAsText            bool // against resources_min.nodes, and a routing queue's resources_max.nodes
	RejectsUnknownResourceEarly    bool // at submission, even to a routing queue
	ExemptsDefaultedProcct         bool // no procct limit binds a job that has been in a queue with resources_default.procct
	CountsArrayPerUser             bool // each member counts for a queue's max_user_queuable at submission
	CrashesOnProcsAfterNodeDefault bool // when a routed job exchanges resources_default.nodes for resources_default.procs
	MatchesNodesBelowNodect        bool // within resources_available.nodect, each part of nodes still needs one matching node
	LoopsOnRouteToSelf             bool // a routing queue that lists itself takes the job again
	RoutesHeldJobs                 bool // even without route_held_jobs
	EnforcesMaxProcs               bool // in an execution queue; procs is checked against the cluster's size only where that limit is set
	ChecksDefaultsAgainstMin       bool // a routed job's defaults count for the destination's resources_min
	KeepsSlotRequestExclusive      bool // a job that has had nodes, procs, ncpus or size gets no default for any of them
	CrashesOnLostNodeDefault       bool // when a job loses resources_default.nodes between two routing queues

	// qmgr and pbs_server

	AcceptsTextNodeLimit          bool // resources_max.nodes and resources_min.nodes need not be numbers
	PrintsProcct                  bool // "print server" and qstat show the procct settings
	LosesProcctAtRestart          bool // the procct settings are not in serverdb or the queue files
	ClosesIdleConnections         bool // after tcp_timeout, unnoticed by Maui
	LocksNewNodeState             bool // a node's state cannot be set while it has MOM-list-not-sent
	SavesNodesOnlyOnPropertyCount bool // "set node" rewrites the nodes file only if the number of properties changes
	CrashesOnLoweredGPUs          bool // "set node gpus" with a smaller positive number
	CrashesOnZeroGPUs             bool // "set node gpus = 0" on a node with GPUs
	CrashesOnEnabledEmptyRoute    bool // "create queue" for an enabled routing queue without route_destinations
	CrashesOnTimeSharedNode       bool // "create node NAME:ts"

	// Maui

	PrintsSlotRanges bool // exec_host is "node01/0-3", which a restarted Maui counts as one core
}

// GetBehavior returns how this release of Torque behaves where releases differ. Each field was observed on TestedReleases.
// For other releases it follows Torque's change history; where that is silent, a crash or a data loss is assumed to affect
// every release up to the next tested one.
func (v Version) GetBehavior() TorqueBehavior {
	since := func(first string, except ...string) bool {
		return v.isInRange(releaseRange{since: first, except: except})
	}
	behavior := TorqueBehavior{
		ConvertsGPUsToGres:     since("3.0"),
		RejectsNcpusWithNodes:  since("5.1.2", "6.0.0"),
		HasFailureMailPoints:   since("5.1.0"),
		TreatsGPUModeAsFeature: !since("3.0"),

		ComparesNodesAsText:            !since("4.2.7", "4.5"),
		RejectsUnknownResourceEarly:    since("6.1.0"),
		ExemptsDefaultedProcct:         since("3.0"),
		CountsArrayPerUser:             since("3.0"),
		CrashesOnProcsAfterNodeDefault: !since("3.0"),
		MatchesNodesBelowNodect:        !since("3.0"),
		LoopsOnRouteToSelf:             !since("4.1.4"),
		RoutesHeldJobs:                 since("5.1.2", "6.0.0"),
		EnforcesMaxProcs:               since("6.0.4", "6.1.0", "6.1.1"),
		ChecksDefaultsAgainstMin:       since("6.1.0"),
		KeepsSlotRequestExclusive:      since("6.0.3", "6.1.0"),
		CrashesOnLostNodeDefault:       !since("6.1.0"),

		AcceptsTextNodeLimit:          !since("4.1.5", "4.2.0", "4.2.1"),
		PrintsProcct:                  since("6.1.3"),
		LosesProcctAtRestart:          !since("3.0"),
		ClosesIdleConnections:         since("4.0") && !since("4.2.3"),
		LocksNewNodeState:             since("5.1.0"),
		SavesNodesOnlyOnPropertyCount: since("4.5"),
		CrashesOnLoweredGPUs:          !since("4.2.10"),
		CrashesOnZeroGPUs:             since("4.5"),
		CrashesOnEnabledEmptyRoute:    !since("4.2.10") || since("4.5"),
		CrashesOnTimeSharedNode:       !since("4.2.10"),

		PrintsSlotRanges: since("5.0"),
	}
	for _, option := range qsubOptionReleases {
		if !since(option.since) {
			behavior.MissingQsubOptions = append(behavior.MissingQsubOptions, option.flag)
		}
	}
	return behavior
}

// qsubOptionReleases lists the options that some release lacks, with the first release that has each.
var qsubOptionReleases = []struct{ flag, since string }{
	{flag: "-E", since: "3.0"},
	{flag: "-n", since: "3.0"},
	{flag: "-L", since: "6.0.0"},
	{flag: "-K", since: "6.0.1"},
	{flag: "-i", since: "6.1.0"},
}

// CrashesOnGPUChange reports whether pbs_server aborts when qmgr changes a node's gpus from current to target.
func (b *TorqueBehavior) CrashesOnGPUChange(current, target Int) bool {
	return target < current && (target > 0 && b.CrashesOnLoweredGPUs || target == 0 && b.CrashesOnZeroGPUs)
}
