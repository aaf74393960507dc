package waiting

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/coverage"
	"github.com/qpolicy/qpolicy/engine/feasibility"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// unsupportedInputFinder finds what may stop a job although the engine does not model it: a part of the job's
// request, a setting, a reservation on unknown nodes, or a running job that may have a node to itself.
type unsupportedInputFinder struct {
	cache              *feasibility.Cache
	scope              *coverage.VerdictScope
	settingByResult    map[*feasibility.Result]*reason.Reason
	schedulingSettings []coverage.UnsupportedSetting // those that may change when a feasible job starts
	reservations       []*policy.LiveReservation     // those whose hosts are unknown
	exclusiveRequests  []exclusiveRequest            // one for each distinct request
}

// exclusiveRequest is an unsupported request of running jobs, with their nodes.
type exclusiveRequest struct {
	request *policy.Setting
	nodes   *bitset.BitSet
}

// newUnsupportedInputFinder collects the inputs that do not depend on the waiting job: the unsupported settings, the
// reservations whose hosts are unknown, and the exclusive requests of running jobs.
func newUnsupportedInputFinder(snapshot *policy.Snapshot, cache *feasibility.Cache) *unsupportedInputFinder {
	cluster := cache.Cluster
	finder := &unsupportedInputFinder{
		cache:              cache,
		scope:              coverage.NewVerdictScope(cache.Config),
		settingByResult:    map[*feasibility.Result]*reason.Reason{},
		schedulingSettings: coverage.ListUnsupported(cluster, schema.Simulation),
	}
	for _, reservation := range livestate.ListAdministrativeReservations(cluster, snapshot) {
		if len(livestate.ListReservedHosts(cluster, reservation)) == 0 {
			finder.reservations = append(finder.reservations, reservation)
		}
	}
	nodesByRequest := map[string]*bitset.BitSet{}
	for _, job := range snapshot.Jobs.All() {
		request := findExclusiveRequest(job)
		if request == nil {
			continue
		}
		text := formatRequest(request)
		if nodesByRequest[text] == nil {
			nodesByRequest[text] = cache.NewNodeSet()
			finder.exclusiveRequests = append(finder.exclusiveRequests, exclusiveRequest{request: request, nodes: nodesByRequest[text]})
		}
		nodesByRequest[text].InPlaceUnion(newNodeSet(cache.Config, job.Slots))
	}
	return finder
}

// findExclusiveRequest returns an unsupported part of an active job's request that can keep other jobs off its nodes: any
// unsupported attribute, the resource naccesspolicy, flags, jobflags, tpn or procs, or a suffix of nodes such as #excl. It
// returns nil if there is none.
func findExclusiveRequest(job *policy.LiveJob) *policy.Setting {
	if !job.State.IsActive() {
		return nil
	}
	if len(job.UnsupportedAttributes) > 0 {
		return &job.UnsupportedAttributes[0]
	}
	for i, resource := range job.Resources {
		hasSuffix := resource.Name == setting.Resource.Nodes.Name && strings.Contains(resource.Value.String(), "#")
		if hasSuffix || slices.Contains([]string{"naccesspolicy", "flags", "jobflags", "tpn", "procs"}, resource.Name) {
			return &job.Resources[i]
		}
	}
	return nil
}

// formatRequest returns one item of a job's request as NAME=VALUE.
func formatRequest(request *policy.Setting) string {
	return request.Name + "=" + request.Value.String()
}

// listUnsupportedInputs returns the inputs that the engine does not model and that may stop job. isStartable means that the
// engine would start the job now; the result then also has the inputs that can only delay it.
func (f *unsupportedInputFinder) listUnsupportedInputs(job *livestate.Job, isStartable bool) []reason.Reason {
	cluster := f.cache.Cluster
	var inputs []reason.Reason
	if job.Torque != nil {
		if request := coverage.FindUnsupportedRequest(job.Torque, cluster.Queues.Get(job.Queue)); request != nil {
			inputs = append(inputs, reason.Reason{Range: request.Range, Message: fmt.Sprintf("the job requests %s, which qpolicy does not model", formatRequest(request))})
		}
	}
	if why := f.findUnsupportedSetting(job.Job); why != nil {
		inputs = append(inputs, *why)
	} else if isStartable && len(f.schedulingSettings) > 0 {
		inputs = append(inputs, reason.Reason{Range: f.schedulingSettings[0].Range, Message: f.schedulingSettings[0].String() + " is not modelled"})
	}
	overlapsWalltime := func(reservation *policy.LiveReservation) bool {
		return job.Walltime == 0 || reservation.Start < job.Walltime
	}
	if index := slices.IndexFunc(f.reservations, overlapsWalltime); index >= 0 {
		inputs = append(inputs, newUnknownACLReason(cluster, f.reservations[index]))
	}
	mayShareNode := func(exclusive exclusiveRequest) bool {
		return isStartable && mayUseAnyNode(f.cache, job.Job, exclusive.nodes)
	}
	if index := slices.IndexFunc(f.exclusiveRequests, mayShareNode); index >= 0 {
		request := f.exclusiveRequests[index].request
		message := fmt.Sprintf("a job that runs on its feasible nodes requests %s, which qpolicy does not model", formatRequest(request))
		inputs = append(inputs, reason.Reason{Range: request.Range, Message: message})
	}
	return inputs
}

// findUnsupportedSetting returns the reason for an unsupported setting, or an unknown node capacity, that could change whether
// the job is feasible. It returns nil if there is none.
func (f *unsupportedInputFinder) findUnsupportedSetting(job *policy.Job) *reason.Reason {
	if len(job.Nodes) == 0 || !f.scope.HasUnsupportedSettings() && !f.cache.MayBeUncertain(job) {
		return nil
	}
	result := f.cache.GetResult(job)
	why, isCached := f.settingByResult[result]
	if isCached {
		return why
	}
	queue := f.cache.Cluster.Queues.Get(job.Queue)
	why = f.scope.FindUnsupportedInput(&coverage.EvaluatedJob{
		Request:       &policy.Request{},
		Outcome:       &torque.Outcome{Queue: queue, Steps: []torque.Step{{Queue: queue}}},
		Job:           job,
		Profile:       result.Profile,
		Nodes:         result.Nodes,
		Infeasibility: result.Infeasibility,
	})
	if why != nil && why.Code != reason.UnsupportedSetting {
		why = nil
	}
	if why == nil && result.Nodes != nil {
		why = f.cache.FindUncertainty(job)
	}
	f.settingByResult[result] = why
	return why
}

// newUnknownACLReason returns a reason which says that reservation may exclude a job, and which command would show its nodes,
// if those are unknown, or else its ACL.
func newUnknownACLReason(cluster *policy.Cluster, reservation *policy.LiveReservation) reason.Reason {
	message := fmt.Sprintf("reservation %q overlaps the job's walltime, and only showres -n shows its nodes", reservation.Name)
	if hosts := livestate.ListReservedHosts(cluster, reservation); len(hosts) > 0 {
		message = fmt.Sprintf("reservation %q on %s overlaps the job's walltime, and only diagnose -r shows who may use it", reservation.Name, formatSlotHosts(hosts))
	}
	return reason.Reason{Range: reservation.Range, Message: message}
}
