package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Unsupported has the cluster-wide inputs that are not modelled, by the jobs that they can affect.
// A field is nil if there is none.
type Unsupported struct {
	AllJobs         *reason.Reason
	SubmitPlugins   *reason.Reason // all jobs, unless the rules of job_submit.lua are known
	JobsWithFeature *reason.Reason
	MultiNodeJobs   *reason.Reason
	OtherLicenses   *reason.Reason // jobs that request a license which the Licenses parameter lacks
}

// findUnsupported returns the unreadable inputs and the global parameters that are not modelled, by the jobs whose
// verdict they make unknown.
func findUnsupported(cluster *slurm.Cluster) (found Unsupported) {
	found.OtherLicenses = explainYAMLFile(cluster, slurm.ResourcesYAML, "can define a license that Licenses lacks")
	for _, input := range slices.Backward(cluster.Unsupported) {
		found.AllJobs = &reason.Reason{Code: reason.MissingInput, Range: input.Range, Message: input.Message}
	}
	for index, parameter := range cluster.Parameters {
		switch cause := findUnsupportedSetting(schema.SlurmConf, cluster.Parameters[index:index+1]); {
		case cause == nil:
		case parameter.Name == setting.Slurm.JobSubmitPlugins.Name:
			cause.Message = fmt.Sprintf("JobSubmitPlugins=%s can change or reject any job", parameter.Value)
			found.SubmitPlugins = cause
		case parameter.Name == setting.Slurm.NodeFeaturesPlugins.Name:
			found.JobsWithFeature = cause
		case parameter.Name == setting.Slurm.TopologyPlugin.Name:
			isModelled := strings.HasSuffix(parameter.Value.String(), "tree") && isOneTree(cluster)
			if !isModelled && !cluster.ReadsYAMLFile(slurm.TopologyYAML) { // topology.yaml replaces TopologyPlugin
				found.MultiNodeJobs = cause
			}
		case found.AllJobs == nil:
			found.AllJobs = cause
		}
	}
	return found
}

// isOneTree reports whether topology.conf has exactly one switch that is not below another.
func isOneTree(cluster *slurm.Cluster) bool {
	childSwitches := map[string]bool{}
	for _, record := range cluster.Switches {
		for _, name := range record.Switches {
			childSwitches[name] = true
		}
	}
	return len(cluster.Switches) == len(childSwitches)+1
}

// findUnsupportedSetting returns the first of settings that can change a verdict and is not modelled, or nil. It
// ignores a value that disables the setting, such as 0 or a plugin named none.
func findUnsupportedSetting(scope schema.Scope, settings policy.Settings) *reason.Reason {
	for _, item := range settings {
		entry := schema.Lookup(scope, item.Name)
		if entry != nil && (entry.Support != schema.Unsupported || !entry.CanAffect(schema.Verdict)) {
			continue
		}
		value := item.Value.String()
		if pluginName := value[strings.LastIndexByte(value, '/')+1:]; !slices.Contains([]string{"", "0", "none", "default", "flat"}, pluginName) {
			return &reason.Reason{Code: reason.UnsupportedSetting, Range: item.Range, Message: fmt.Sprintf("%s=%s is not modelled", item.Name, value)}
		}
	}
	return nil
}
