package policy

import "cmp"

// BuildLimits holds the sizes of Maui's compile-time tables. A zero field means the size in a default
// build, so read the sizes through WithDefaults.
type BuildLimits struct {
	Queues               int // MAX_MCLASS, less the slots that Maui uses itself
	Nodes                int // MAX_MNODE
	Features             int // MAX_MATTR, less one
	Partitions           int // named ones; MAX_MPAR, less ALL and DEFAULT
	QOS                  int // MAX_MQOS, less the slots that Maui uses itself
	Users                int // MAX_MUSER plus the hash overflow slots; also the number of groups and of accounts
	StandingReservations int // MAX_MSRES
	Jobs                 int // MMAX_JOB, less one
	Reservations         int // MAX_MRES, of all kinds: each running job uses one
	TasksPerJob          int // MAX_MTASK
	NodesPerJob          int // MAX_MNODE_PER_JOB
}

// WithDefaults returns the limits with each zero field set to its size in a default build of Maui 3.3.1.
func (l BuildLimits) WithDefaults() BuildLimits {
	return BuildLimits{
		Queues:               cmp.Or(l.Queues, 13),
		Nodes:                cmp.Or(l.Nodes, 5120),
		Features:             cmp.Or(l.Features, 127),
		Partitions:           cmp.Or(l.Partitions, 2),
		QOS:                  cmp.Or(l.QOS, 126),
		Users:                cmp.Or(l.Users, 1790),
		StandingReservations: cmp.Or(l.StandingReservations, 128),
		Jobs:                 cmp.Or(l.Jobs, 4095),
		Reservations:         cmp.Or(l.Reservations, 1024),
		TasksPerJob:          cmp.Or(l.TasksPerJob, 4096),
		NodesPerJob:          cmp.Or(l.NodesPerJob, 1024),
	}
}

// ToLimits returns the sizes that a policy's maui_build block declares.
func (b MauiBuild) ToLimits() BuildLimits {
	return BuildLimits{
		Queues:               int(b.Queues.Value),
		Nodes:                int(b.Nodes.Value),
		Features:             int(b.Features.Value),
		Partitions:           int(b.Partitions.Value),
		QOS:                  int(b.QOS.Value),
		Users:                int(b.Users.Value),
		StandingReservations: int(b.Reservations.Value),
	}
}
