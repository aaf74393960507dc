package coverage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// EvaluatedJob is the model's result for one request on an empty cluster.
type EvaluatedJob struct {
	Request *policy.Request
	Outcome *torque.Outcome

	// The other fields are set only if the job is in an execution queue.
	Job           *policy.Job
	Profile       *maui.Profile
	Nodes         *bitset.BitSet // nil unless the job is feasible on known nodes
	Infeasibility *reason.Reason
}

// VerdictScope finds the unsupported inputs that could change a verdict on one cluster.
type VerdictScope struct {
	config   *maui.Config
	settings []verdictSetting
}

// verdictSetting is an unsupported setting that the catalogue marks as able to change a verdict.
type verdictSetting struct {
	UnsupportedSetting
	owner     string // the name of its queue, node or section
	canChange condition
}

// NewVerdictScope collects the unsupported settings of pbs_server and Maui that can change a verdict.
func NewVerdictScope(config *maui.Config) *VerdictScope {
	s := &VerdictScope{config: config}
	cluster := config.Cluster
	s.addSettings(schema.Server, "", "server", cluster.Server)
	for _, queue := range cluster.Queues.All() {
		s.addSettings(schema.Queue, queue.Name, "queue "+queue.Name, queue.Settings)
	}
	for _, node := range cluster.Nodes.All() {
		s.addSettings(schema.Node, node.Name, "node "+node.Name, node.Settings)
	}
	s.addSettings(schema.Parameter, "", "", cluster.Maui.Parameters)
	for _, section := range cluster.Maui.Sections.All() {
		s.addSettings(section.Scope, section.Name, section.Label(), section.Settings)
	}
	return s
}

// addSettings records those of settings that are unsupported and can change a verdict. owner is the name of their queue, node or section,
// and label names it in messages.
func (s *VerdictScope) addSettings(scope schema.Scope, owner, label string, settings policy.Settings) {
	for index := range settings {
		source := &settings[index]
		entry := LookupEntry(scope, source.Name)
		if entry != nil && !entry.CanChangeVerdict(source.Value) && !IsFairshareCap(source.Value) {
			continue
		}
		value := findUnsupportedValueOf(entry, source, schema.Explanation)
		if value == "" {
			continue
		}
		unsupported := UnsupportedSetting{Scope: scope, Object: label, Name: source.Name, Value: value, Range: source.Range}
		unsupported.RestrictsOnly = entry != nil && entry.RestrictsOnly
		if canChange := selectCondition(s.config, unsupported); canChange != nil {
			s.settings = append(s.settings, verdictSetting{UnsupportedSetting: unsupported, owner: owner, canChange: canChange})
		}
	}
}

// HasUnsupportedSettings reports whether the configuration has a setting that is not modelled and can change some
// verdict. A Moab configuration counts as one.
func (s *VerdictScope) HasUnsupportedSettings() bool {
	return len(s.settings) > 0 || s.config.Cluster.Maui.Moab
}

// ListSettings returns the unsupported settings that could change the verdict of some job.
func (s *VerdictScope) ListSettings() []UnsupportedSetting {
	settings := make([]UnsupportedSetting, len(s.settings))
	for index := range s.settings {
		settings[index] = s.settings[index].UnsupportedSetting
	}
	return settings
}

// FindUnsupportedInput returns the reason for the first unsupported setting, resource or qsub option, or missing file, that
// could change whether the job starts, or nil. For a job that does not reach Maui, only the settings of pbs_server count. If
// Maui is not scheduling, the job's resources and options do not count.
func (s *VerdictScope) FindUnsupportedInput(job *EvaluatedJob) *reason.Reason {
	for index := range s.settings {
		if candidate := &s.settings[index]; s.isInScope(candidate, job) && candidate.canChange(job) {
			code := reason.UnsupportedSetting
			if candidate.Scope.IsTorque() {
				code = reason.UnsupportedAdmission
			}
			return &reason.Reason{Code: code, Range: candidate.Range, Message: candidate.String() + " is not modelled"}
		}
	}
	if !job.Outcome.IsSchedulable() {
		return nil
	}
	if job.Infeasibility != nil && job.Infeasibility.Code == reason.NotScheduling {
		return nil
	}
	return cmp.Or(s.findUnsupportedResource(job), findUnsupportedOption(job.Request), s.findMissingComponent(job))
}

// isInScope reports whether a setting belongs to one of the job's queues, credentials, nodes or
// reservations, and acts in the direction that would change the job's verdict.
func (s *VerdictScope) isInScope(candidate *verdictSetting, job *EvaluatedJob) bool {
	switch {
	case candidate.Scope == schema.Server:
		return true
	case candidate.Scope == schema.Queue:
		return slices.ContainsFunc(job.Outcome.Steps, func(step torque.Step) bool { return step.Queue != nil && step.Queue.Name == candidate.owner })
	case !job.Outcome.IsSchedulable():
		return candidate.Scope == schema.Node && job.Outcome.StopCode() == reason.TooFewNodes
	case job.Infeasibility != nil && (candidate.RestrictsOnly || job.Infeasibility.Code == reason.NotScheduling):
		return false
	case candidate.Scope == schema.Node || candidate.Scope == schema.NodeCfg:
		index, isNode := s.config.FindNodeIndex(candidate.owner)
		return !isNode || job.Nodes == nil || job.Nodes.Test(uint(index))
	case candidate.Scope == schema.SRCfg:
		return s.isReservationInScope(candidate.owner, job)
	case candidate.Scope.IsCredential() && candidate.Scope != schema.SysCfg:
		return slices.ContainsFunc(job.Profile.Credentials[:], func(credential *maui.Credential) bool {
			return credential != nil && (containsCandidate(credential.Settings, candidate) || containsCandidate(credential.DefaultSettings, candidate))
		})
	}
	return true
}

// containsCandidate reports whether settings has candidate's setting, with the same name and source range.
func containsCandidate(settings policy.Settings, candidate *verdictSetting) bool {
	source := settings.Find(candidate.Name)
	return source != nil && source.Range == candidate.Range
}

// isReservationInScope reports whether the named standing reservation could affect the job's verdict: it may hold one of the job's nodes
// or, for an infeasible job, the cause involves any reservation.
func (s *VerdictScope) isReservationInScope(name string, job *EvaluatedJob) bool {
	if cause := job.Infeasibility; cause != nil {
		return cause.Code == reason.Reserved || cause.Code == reason.NoReservation || cause.Code == reason.Starved
	}
	return slices.ContainsFunc(s.config.Reservations, func(reservation *maui.Reservation) bool {
		return reservation.Name == name && (job.Nodes == nil || len(reservation.PartialCores) > 0 || reservation.Nodes.IntersectionCardinality(job.Nodes) > 0)
	})
}

// findUnsupportedResource returns the reason for the first of the job's resources that is not modelled, or nil. It includes the defaults of
// the job's queues.
func (s *VerdictScope) findUnsupportedResource(job *EvaluatedJob) *reason.Reason {
	resources := job.Outcome.Resources
	for _, resource := range resources {
		entry := schema.Lookup(schema.Resource, resource.Name)
		isSupported := entry != nil && entry.Support != schema.Unsupported
		switch resource.Name {
		case setting.Resource.Nodes.Name:
			isSupported = !strings.Contains(resource.Value.String(), "#") // Maui reads "#shared" as part of the preceding word
		case setting.Resource.Neednodes.Name:
			isSupported = setting.Resource.Nodes.IsSet(resources) || s.isNeednodesSupported(job, resource.Value.String())
		case setting.Resource.Host.Name:
			isSupported = !strings.ContainsAny(resource.Value.String(), ":+") || pbsjob.FindNodeSpec(resources) == nil ||
				job.Infeasibility != nil && job.Infeasibility.Resource == resource.Name // the list has too few tasks
		}
		if !isSupported {
			return newRequestReason(resource.Name+"="+resource.Value.String(), resource.Range)
		}
	}
	return nil
}

// isNeednodesSupported reports whether the engine models neednodes, the value of that resource in a queued job without nodes.
// It models one part with a node count, the features in the default of the job's queue, and one word that is no node's name,
// which Maui ignores. A host name or further features can only restrict a job, so they do not matter to an infeasible one.
func (s *VerdictScope) isNeednodesSupported(job *EvaluatedJob, neednodes string) bool {
	isQueueDefault := neednodes == string(setting.ResourcesDefault.Neednodes.Get(job.Outcome.Queue.Settings))
	switch {
	case !isQueueDefault && pbsjob.UsesNeednodes(job.Outcome.Resources):
		return !strings.ContainsAny(neednodes, "+#") // here several parts do not need ENABLEMULTIREQJOBS
	case job.Infeasibility != nil:
		return true
	}
	firstWord, _, _ := strings.Cut(neednodes, ":")
	_, isNode := s.config.FindNodeIndex(firstWord)
	return !isNode && (isQueueDefault || !strings.ContainsAny(neednodes, ":+#"))
}

// findUnsupportedOption returns the reason for the first qsub option, other than -l, that is not modelled, or nil.
func findUnsupportedOption(request *policy.Request) *reason.Reason {
	for _, option := range request.Options {
		value := option.Value.String()
		switch option.Name {
		case "-W x":
			if item := pbsjob.ParseExtensions(value).Unsupported; item != "" {
				return newRequestReason("-W x="+item, option.Range)
			}
		case "-u", "-P", "-W User_List":
			if value != request.User {
				return newRequestReason(fmt.Sprintf("running as user %q (%s)", value, option.Name), option.Range)
			}
		case "-L", "-W stagein", "-W login_property":
			return newRequestReason(option.Name+" "+value, option.Range)
		}
	}
	return nil
}

// newRequestReason returns the UnsupportedRequest reason for subject, a part of the request at source.
func newRequestReason(subject string, source diag.Range) *reason.Reason {
	return &reason.Reason{Code: reason.UnsupportedRequest, RequestRange: source, Message: subject + " is not modelled"}
}

// findMissingComponent returns the reason for a part of the configuration that the verdict needs and the input lacks, or for a
// scheduler that is Moab. It returns nil if there is none. A job that is already infeasible needs no further part.
func (s *VerdictScope) findMissingComponent(job *EvaluatedJob) *reason.Reason {
	cluster := s.config.Cluster
	switch {
	case cluster.Maui.Moab:
		return &reason.Reason{Code: reason.UnsupportedSetting, Message: "the scheduler is Moab, which is not modelled"}
	case job.Infeasibility != nil:
		return nil
	case !cluster.LoadedComponents.Has(policy.NodesComponent):
		return &reason.Reason{Code: reason.MissingInput, Message: "the input does not list the nodes", Help: "add the nodes file, or the output of pbsnodes -a"}
	case !cluster.LoadedComponents.Has(policy.MauiComponent):
		return &reason.Reason{Code: reason.MissingInput, Message: "the input lacks Maui's limits and reservations", Help: "add maui.cfg"}
	}
	return nil
}
