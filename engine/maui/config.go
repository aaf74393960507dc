// Package maui resolves Maui's configuration: the nodes, partitions, credentials, limits and standing
// reservations that apply to a job. It holds the only implementation of each rule that does not depend
// on time or on other jobs. Package feasibility applies the rules to an empty cluster, and package
// schedule to a workload.
package maui

import (
	"slices"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Config is a cluster's resolved Maui configuration. It resolves credentials, queues and profiles on
// first use and caches them, so it is not safe for concurrent use. The node sets that its methods
// return are shared unless stated otherwise: clone one to modify it.
type Config struct {
	NodeTable
	Cluster       *policy.Cluster
	Reservations  []*Reservation // the standing ones
	Credentials   []*Credential  // those resolved so far, by Credential.Index
	ExactNode     bool           // JOBNODEMATCHPOLICY EXACTNODE
	ExactProc     bool           // JOBNODEMATCHPOLICY EXACTPROC
	SingleTask    bool           // NODEACCESSPOLICY SINGLETASK
	HasPreemptors bool           // some credential or QOS has the PREEMPTOR flag

	schedulerSections []*policy.Section // SCHEDCFG

	queues      map[string]*Queue
	credentials map[credentialKey]*Credential
	profiles    map[profileKey]*Profile
}

// New resolves the configuration of cluster, which must not change afterwards.
func New(cluster *policy.Cluster) *Config {
	c := &Config{
		Cluster:       cluster,
		NodeTable:     newNodeTable(cluster),
		ExactNode:     slices.Contains(setting.Maui.JobNodeMatchPolicy.Get(cluster.Maui.Parameters), "EXACTNODE"),
		ExactProc:     slices.Contains(setting.Maui.JobNodeMatchPolicy.Get(cluster.Maui.Parameters), "EXACTPROC"),
		SingleTask:    setting.Maui.NodeAccessPolicy.Get(cluster.Maui.Parameters) == "SINGLETASK",
		HasPreemptors: cluster.Maui.FindFlagSetting("PREEMPTOR") != nil,
		queues:        map[string]*Queue{},
		credentials:   map[credentialKey]*Credential{},
		profiles:      map[profileKey]*Profile{},
	}
	c.schedulerSections = cluster.Maui.ListSections(schema.SchedCfg)
	for _, section := range cluster.Maui.ListSections(schema.SRCfg) {
		c.Reservations = append(c.Reservations, newStandingReservation(section, c))
	}
	return c
}
