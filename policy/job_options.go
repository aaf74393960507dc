package policy

// JobOptions holds the parts of a request that few jobs have, as Maui reads them. It is comparable, and
// the zero value requests nothing.
type JobOptions struct {
	TaskSwap int64  // megabytes of virtual memory per processor, from pvmem and vmem
	TaskDisk int64  // megabytes of local disk per processor, from file
	Arch     string // the arch that a node must report
	Opsys    string // the opsys that a node must report
	Software string // a generic resource, such as a licence
	Host     string // the host resource, beside a nodes resource that names no host

	IsNcpusTask   bool // ncpus makes all its processors one task
	NotRerunnable bool // qsub -r n: Torque refuses to requeue it

	// The remaining fields come from "-W x=".
	Extensions          string // the whole value, if it sets one of these fields
	RequiresReservation bool   // ADVRES: it runs only within a reservation
	Reservation         string // the name of that reservation; "" for any
	NodeAccess          NodeAccess
	NodeSet             NodeSetRequest
}

// NodeAccess is a node access policy that one job requests. The zero value leaves NODEACCESSPOLICY in force.
type NodeAccess string

// The policies that Maui accepts from a job.
const (
	SingleJobAccess  NodeAccess = "SINGLEJOB"
	SingleTaskAccess NodeAccess = "SINGLETASK"
)

// NodeSetRequest is the extension NODESET:Policy:Attribute:Members.
type NodeSetRequest struct {
	Policy    string // ONEOF, ANYOF or FIRSTOF; "" if the job requests no node set
	Attribute string // such as FEATURE
	Members   string // joined by ":"; "" for all
}

// GetOptions returns the job's options, or the zero value if it has none.
func (j *Job) GetOptions() JobOptions {
	if j.Options == nil {
		return JobOptions{}
	}
	return *j.Options
}
