package policy

import "github.com/qpolicy/qpolicy/lang/diag"

// Snapshot is the run-time state of a cluster, parsed from the output of Torque's and Maui's commands.
// Torque's node status is not here but in Node.State.
type Snapshot struct {
	Now          Timestamp // the latest time in the output; 0 if it has none
	ZoneOffset   int64     // the server's UTC offset in seconds; standing reservations use local time
	HasAllJobs   bool      // Jobs is Torque's complete job list, not an excerpt
	Jobs         OrderedMap[LiveJob]
	MauiJobs     OrderedMap[MauiJob]
	MauiNodes    OrderedMap[MauiNode]
	Reservations []LiveReservation
	Log          []diag.Range // the lines of maui.log, and the warnings in the output of Maui's commands

	Queues             OrderedMap[LiveQueue] // from qstat -q or qstat -Q
	IsSimultaneous     bool                  // all commands ran at Now, as when doctor runs them
	HasAllMauiJobs     bool                  // MauiJobs is Maui's complete job list, not an excerpt
	HasAllReservations bool                  // Reservations has all of showres or diagnose -r, not an excerpt
	CommandFailures    []CommandFailure      // the commands that failed during collection
	NoMauiProcessors   diag.Range            // the line "0 of 0 Processors Active" of showq: Maui has no node in service
}

// CommandFailure is a command that failed or timed out.
type CommandFailure struct {
	Program string     // such as "showq"
	Range   diag.Range // the error message
}

// LiveJob is a job as qstat reports it. Its key in Snapshot.Jobs is the ID without the server name, as in Maui's output.
type LiveJob struct {
	Job // the request as Maui interprets it; Runtime is 0

	FullID                 string     // such as "12.head"
	Range                  diag.Range // the job ID in the output
	State                  JobState
	Eligible               Timestamp // etime: when the job last became eligible to run
	Start                  Timestamp // start_time; 0 unless the job has started
	NotBefore              Timestamp // Execution_Time (qsub -a); 0 if unset
	Slots                  []Slots   // exec_host
	Resources              Settings  // Resource_List, with the catalogue's types
	UnsupportedAttributes  Settings  // the attributes outside Resource_List that the engine does not model
	StateRange, SlotsRange diag.Range
	DependRange            diag.Range // the depend attribute
	NotRerunnable          bool       // Rerunable is False
	InRoute                bool       // queue_type is R: the job is in a routing queue
	Holds                  string     // Hold_Types: the letters u, o and s; "" for no hold
	ArraySize              int        // the array size if this entry summarizes a whole array ("12[]"); otherwise 0
	IsTableRow             bool       // only plain qstat or qstat -a shows the job, and neither has the whole request
	ParseErrorRange        diag.Range // a value that could not be parsed; if valid, Job may be inaccurate
}

// LiveQueue is a queue as qstat -q or qstat -Q reports it.
type LiveQueue struct {
	Name        string
	Range       diag.Range // its row
	IsStarted   bool
	QueuedCount int
}

// MauiJob is a job as showq, diagnose or checkjob report it.
type MauiJob struct {
	Job // the fields that the output contains

	Range      diag.Range // the first line that names the job
	State      MauiJobState
	Slots      []Slots            // the allocated or reserved nodes
	Messages   []diag.Range       // the lines in which Maui states why the job does not start
	TimeQueued Optional[Duration] // the Total of "Time Queued" in checkjob, by Maui's clock
	Blocked    bool               // the job is not eligible: it is held, deferred or over a limit
}

// MauiNode is a node as diagnose -n or checknode report it. A number that the output lacks is -1.
type MauiNode struct {
	Name             string
	Range            diag.Range
	State            MauiNodeState
	Cores, FreeCores int
	Memory, Swap     int64 // configured, in megabytes
	Load             float64
	ReservationCount int // the Res column
	Features         List
	Classes          []ClassSlots
}

// ClassSlots is the number of class initiators that Maui has for one queue on one node.
type ClassSlots struct {
	Queue       string
	Free, Total int
}

// LiveReservation is a reservation as showres, diagnose -r or checknode report it.
type LiveReservation struct {
	Name             string
	Range            diag.Range
	IsJobReservation bool     // false for an administrative (setres) or standing reservation
	Running          bool     // the reservation's job is running
	Start, End       Duration // relative to the time of the output
	Nodes            int
	Cores            int
	Slots            []Slots // the task count on each host, if the output names the hosts

	// The remaining fields come from diagnose -r.
	HasACL    bool     // ACL and TaskCores describe the whole reservation
	ACL       Settings // USERLIST and the other access lists, as in an SRCFG
	TaskCores int      // the processors of one task; 0 if a task is a whole node
}
