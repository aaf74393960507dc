package policy

// TaskRequest is the value of one qsub -L option, which Torque 6 has.
type TaskRequest struct {
	Text string // as written: "tasks=2:lprocs=4"
	// Amounts holds what each task requests, under the keys of req_information_max: lprocs, memory,
	// socket and so on. lprocs is always set, and is AllProcessors for lprocs=all.
	Amounts   Settings
	UsesCores bool // usecores or place=core: lprocs counts cores, not hardware threads
}

// AllProcessors is the value of lprocs=all.
const AllProcessors Int = -1

// ResourcesExcludedByTasks are the resources of -l that a job cannot have together with -L.
var ResourcesExcludedByTasks = []string{
	"nodes", "size", "mppwidth", "mem", "hostlist", "ncpus", "procs", "pvmem", "pmem", "vmem", "reqattr",
	"software", "geometry", "opsys", "tpn", "trl",
}
