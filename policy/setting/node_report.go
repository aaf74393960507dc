package setting

import "github.com/qpolicy/qpolicy/policy"

// NodeReport has the keys of policy.Node.State: what pbsnodes reports of a node at run time. These are not
// configuration, so the catalogue lacks them. Each value is the text as printed.
var NodeReport = struct {
	State, Jobs Key[policy.Text] // from pbs_server

	// The items of the status attribute, from the node's pbs_mom.
	MOMJobs, SessionCount, ReportTime, Version, Arch, Opsys      Key[policy.Text]
	CPUCount, Load, PhysicalMemory, TotalMemory, AvailableMemory Key[policy.Text]
	DiskSize                                                     Key[policy.Text] // AVAILABLE:TOTAL
}{
	State:           Key[policy.Text]{Name: "state"},
	Jobs:            Key[policy.Text]{Name: "jobs"},
	MOMJobs:         Key[policy.Text]{Name: "status.jobs"},
	SessionCount:    Key[policy.Text]{Name: "status.nsessions"},
	ReportTime:      Key[policy.Text]{Name: "status.rectime"},
	Version:         Key[policy.Text]{Name: "status.version"},
	Arch:            Key[policy.Text]{Name: "status.arch"},
	Opsys:           Key[policy.Text]{Name: "status.opsys"},
	CPUCount:        Key[policy.Text]{Name: "status.ncpus"},
	Load:            Key[policy.Text]{Name: "status.loadave"},
	PhysicalMemory:  Key[policy.Text]{Name: "status.physmem"},
	TotalMemory:     Key[policy.Text]{Name: "status.totmem"},
	AvailableMemory: Key[policy.Text]{Name: "status.availmem"},
	DiskSize:        Key[policy.Text]{Name: "status.size"},
}
