package reason

// Code classifies a Reason. Its values are stable: they are the "cause" of the JSON output and of the
// log of qpolicy run, and acknowledgement keys contain them.
type Code string

// The codes of Torque's admission and routing, roughly in the order of its checks.
const (
	InvalidRequest   Code = "misspelt" // one of policy.Request.Errors
	HostDenied       Code = "host-denied"
	UserDenied       Code = "user-denied"
	NoDefaultQueue   Code = "no-default-queue"
	UnknownQueue     Code = "unknown-queue"
	RootDenied       Code = "root-denied"
	UntrustedHost    Code = "untrusted-host"
	NotInGroup       Code = "not-in-group"
	TypeDisallowed   Code = "type-disallowed"
	GroupDenied      Code = "group-denied"
	QueueDisabled    Code = "disabled"
	QueueFull        Code = "queue-full" // max_queuable
	UserFull         Code = "user-full"  // max_user_queuable
	RouteOnly        Code = "route-only"
	BelowMin         Code = "below-min"
	AboveMax         Code = "above-max"
	BadNodeSpec      Code = "bad-node-spec"
	UnknownFeature   Code = "unknown-feature"
	TooFewNodes      Code = "too-few-nodes" // also from Maui, for the nodes that match the request
	TooFewCores      Code = "too-few-cores"
	NoQueueType      Code = "no-queue-type"
	ArrayTooLarge    Code = "array-too-large"
	SlotLimitTooHigh Code = "slot-limit-too-high"
	QueueNotStarted  Code = "stopped"
	HeldInRoute      Code = "held-in-route"
	DeferredInRoute  Code = "deferred-in-route"
	NoDestination    Code = "no-destination"
	DestinationsBusy Code = "destinations-busy"
	RouteExpired     Code = "route-expired"
	RouteLoop        Code = "route-loop"
	CrashesServer    Code = "crashes-server"
	OtherServer      Code = "other-server"
)

// The codes of admission that only Torque 5 and 6 have.
const (
	GhostQueue            Code = "ghost-queue"
	IdleSlotLimitTooHigh  Code = "idle-slot-limit-too-high"
	RequestSyntaxConflict Code = "request-syntax-conflict" // -L and -l
	TaskAboveMax          Code = "task-above-max"
	TaskBelowMin          Code = "task-below-min"
)

// The codes of a job that Maui cannot start even on an empty cluster.
const (
	NotScheduling        Code = "not-scheduling"
	MultiRequestDisabled Code = "multi-part-request"
	TooManyParts         Code = "too-many-parts"
	QOSForbidden         Code = "qos-forbidden"
	AboveHardLimit       Code = "above-hard-limit"
	AboveWalltime        Code = "above-walltime-limit"
	TooManyTasks         Code = "too-many-tasks"
	NoPartition          Code = "no-partition"
	NoQueueHosts         Code = "no-queue-hosts"
	NoQueueFeature       Code = "no-queue-feature"
	NoFeature            Code = "no-feature"
	HostOutsideQueue     Code = "host-outside-queue"
	NodesTooSmall        Code = "nodes-too-small"
	TooLittleMemory      Code = "too-little-memory"
	SpansPartitions      Code = "spans-partitions"
	Reserved             Code = "reserved"
	LoadBands            Code = "load-bands"
	TooLittleSwap        Code = "too-little-swap"
	TooLittleDisk        Code = "too-little-disk"
	NoPlatform           Code = "no-platform" // arch or opsys
	NoSoftware           Code = "no-software"
	NoReservation        Code = "no-reservation"
	NoNodeSet            Code = "no-node-set"
	NoExactCores         Code = "no-exact-cores"
	NotContiguous        Code = "not-contiguous"
)

// The codes of an unknown verdict. It also uses UnsupportedRequest.
const (
	UnsupportedSetting   Code = "unsupported-setting"
	UnsupportedAdmission Code = "unsupported-admission" // a setting of pbs_server, which can also change the queue
	MissingInput         Code = "missing-input"
)

// The codes of a job that waits, in the order in which a job meets them.
const (
	InRoute                   Code = "route-queue"
	StoppedQueue              Code = "stopped-queue"
	Held                      Code = "held" // also of a simulated job that Maui holds on arrival
	StartTime                 Code = "start-time"
	Dependency                Code = "dependency"
	UnsatisfiableDependency   Code = "unsatisfiable-dependency"
	ArraySlotLimit            Code = "array-slot-limit"
	NextIteration             Code = "next-iteration"
	Deferred                  Code = "deferred"
	NodesDown                 Code = "nodes-down"
	HardLimit                 Code = "hard-limit"
	IdleLimit                 Code = "idle-limit"
	PreemptionFails           Code = "preemption-fails"
	NodesBusy                 Code = "nodes-busy"
	NegativePriority          Code = "negative-priority"
	StandingReservation       Code = "standing-reservation"
	AdministrativeReservation Code = "administrative-reservation"
	RequiredReservation       Code = "required-reservation" // the reservation of ADVRES has not begun
	JobReservation            Code = "job-reservation"
	SoftLimit                 Code = "soft-limit"
	UnreachedReservation      Code = "unreached-reservation" // the job's own is due, but no priority pass reaches the job
	HigherPriorityJobs        Code = "higher-priority-jobs"
	AllocationPolicy          Code = "allocation-policy"
	Preempted                 Code = "preempted"
	CanNeverRun               Code = "can-never-run"
	Unknown                   Code = "unknown" // the available input does not show the cause
)

// The codes of a job that never starts in a simulation, where no code of the empty cluster applies.
const (
	TooWide         Code = "too-wide"
	NoFeasibleNodes Code = "no-place"
	OverLimit       Code = "over-limit"
	Starved         Code = "stalled"
	Thrashed        Code = "thrashed"
	NotAdmitted     Code = "not-admitted"
	UnmetDependency Code = "unmet-dependency"
	NoArraySlot     Code = "no-array-slot"
)

// The codes of a live job that qpolicy run withholds from scheduling. It also uses UnknownQueue.
const (
	LiveQueueStopped   Code = "queue-stopped"
	UnreadableRequest  Code = "unreadable"
	UnsupportedRequest Code = "unsupported-request"
	StartFailed        Code = "start-failed"
)
