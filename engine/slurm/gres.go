package slurm

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/engine/slurm/selection"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// deriveGres sets s.gres to the GRES options, merged by name and type, and adjusts the counts of tasks, nodes and CPUs to them.
// It refuses an unknown GRES and options that contradict each other. A GPU option that is not modelled for the release makes
// the verdict unknown.
func (s *size) deriveGres() *refusal {
	r := &s.request
	hasGPUs := false
	for _, item := range r.Gres {
		if !s.Config.HasGresType(item.Name) {
			return newRefusal(errorGres, reason.UnknownGres, diag.Range{}, "GresTypes does not list %q", item.Name).forOption("gres")
		}
		index := slices.IndexFunc(s.gres, func(gres selection.Gres) bool { return gres.Name == item.Name && gres.Type == item.Type })
		if index < 0 {
			if slices.ContainsFunc(s.gres, func(gres selection.Gres) bool { return gres.Name == item.Name && (gres.Type == "" || item.Type == "") }) {
				return newRefusal(errorGresType, reason.InvalidRequest, diag.Range{}, "gres/%s is requested with and without a type", item.Name).forOption("gres")
			}
			index = len(s.gres)
			s.gres = append(s.gres, selection.Gres{Name: item.Name, Type: item.Type})
		}
		switch gres := &s.gres[index]; item.Scope {
		case slurm.GresPerNode:
			gres.PerNode = item.Count
		case slurm.GresPerJob:
			gres.PerJob = item.Count
		case slurm.GresPerSocket:
			gres.PerSocket = item.Count
		case slurm.GresPerTask:
			gres.PerTask = item.Count
		}
		hasGPUs = hasGPUs || item.Name == "gpu"
	}
	if !hasGPUs && r.TasksPerGPU == 0 && (r.CPUsPerGPU > 0 || r.Memory.Basis == slurm.PerGPU) {
		if !s.behavior.Consult(config.RequiresGPUsForGPUOptions) {
			s.noteUnsupportedOption("cpus-per-gpu", "--cpus-per-gpu and --mem-per-gpu without GPUs are not modelled for this release")
		}
		return newRefusal(errorGres, reason.InvalidRequest, diag.Range{}, "--cpus-per-gpu and --mem-per-gpu need a request for GPUs").forOption("memory")
	}
	if problem := s.applyTasksPerGPU(hasGPUs); problem != "" {
		return newRefusal(errorGres, reason.InvalidRequest, diag.Range{}, "%s", problem).forOption("ntasks-per-gpu")
	}
	for index := range s.gres {
		if problem := s.reconcileGres(&s.gres[index]); problem != "" {
			return newRefusal(errorGres, reason.InvalidRequest, diag.Range{}, "%s", problem).forOption("gres")
		}
	}
	return nil
}

// applyTasksPerGPU applies --ntasks-per-gpu: it sets the task count if the request hasGPUs, and otherwise adds the GPUs that
// the tasks need. It returns a message if the options contradict each other, or else "". The verdict becomes unknown in an
// older release, and if the tasks are too few for one GPU.
func (s *size) applyTasksPerGPU(hasGPUs bool) string {
	tasksPerGPU := s.request.TasksPerGPU
	if tasksPerGPU == 0 {
		return ""
	}
	if !s.behavior.Consult(config.LimitsCPUsByGPUs) {
		s.noteUnsupportedOption("ntasks-per-gpu", "--ntasks-per-gpu is not modelled for this release")
	}
	if hasGPUs {
		s.tasks = tasksPerGPU * (&selection.Job{Request: &s.request, Gres: s.gres}).CountGPUs(max(s.minNodes, 1))
		return ""
	}
	if s.minNodes == s.maxNodes {
		s.tasks = cmp.Or(s.tasks, s.minNodes*tasksPerGPU)
	}
	if 0 < s.tasks && s.tasks < tasksPerGPU {
		s.noteUnsupportedOption("ntasks-per-gpu", "--ntasks below --ntasks-per-gpu is not modelled: slurmctld may start the job without a GPU")
		return ""
	}
	if s.tasks == 0 || s.tasks%tasksPerGPU != 0 || !s.Config.HasGresType("gpu") {
		return "--ntasks-per-gpu needs GPUs, or a number of tasks that is a multiple of it"
	}
	s.gres = append(s.gres, selection.Gres{Name: "gpu", PerJob: s.tasks / tasksPerGPU})
	return ""
}

// reconcileGres adjusts the counts of tasks, nodes and CPUs to one GRES. It returns a message if the options contradict
// each other, or else "".
func (s *size) reconcileGres(gres *selection.Gres) string {
	r := &s.request
	if gres.PerSocket > 0 && r.SocketsPerNode == 0 {
		return "--gpus-per-socket needs --sockets-per-node"
	}
	if gres.PerJob > 0 && gres.PerNode > 0 {
		nodeCount := gres.PerJob / gres.PerNode
		if gres.PerJob%gres.PerNode != 0 || nodeCount < s.minNodes || s.maxNodes > 0 && nodeCount > s.maxNodes {
			return "--gpus is not the GPUs of each node times the number of nodes"
		}
		s.minNodes, s.maxNodes = nodeCount, nodeCount
	}
	if gres.PerTask > 0 {
		if problem := s.reconcileGresPerTask(gres); problem != "" {
			return problem
		}
	}
	if gres.PerJob > 0 {
		if gres.PerJob < s.minNodes {
			return "the job has fewer GPUs than nodes"
		}
		s.maxNodes = min(s.maxNodes, gres.PerJob)
	}
	if gres.Name == "gpu" {
		s.cpus = max(s.cpus, r.CPUsPerGPU*max(gres.PerJob, gres.PerNode*max(s.minNodes, 1)))
	}
	s.cpus = max(s.cpus, s.tasks*s.cpusPerTask)
	return ""
}

// reconcileGresPerTask sets the unset task, CPU and GPU counts that --gpus-per-task implies. It returns a message if
// the options contradict each other, or else "".
func (s *size) reconcileGresPerTask(gres *selection.Gres) string {
	if s.tasks == 0 && s.minNodes == s.maxNodes && (s.tasksPerNode > 0 || s.cpusPerTask == 0) {
		s.tasks = s.minNodes * max(s.tasksPerNode, 1)
	}
	s.tasks = cmp.Or(s.tasks, gres.PerJob/gres.PerTask)
	gres.PerJob = cmp.Or(gres.PerJob, s.tasks*gres.PerTask)
	s.tasksPerNode = cmp.Or(s.tasksPerNode, gres.PerNode/gres.PerTask)
	s.cpusPerTask = cmp.Or(s.cpusPerTask, s.request.CPUsPerGPU*gres.PerTask)
	switch {
	case gres.PerJob == 0:
		return "--gpus-per-task needs --gpus or --ntasks"
	case gres.PerJob != s.tasks*gres.PerTask:
		return "--gpus is not --gpus-per-task times the number of tasks"
	case gres.PerNode > 0 && gres.PerNode != s.tasksPerNode*gres.PerTask:
		return "the GPUs of each node are not --gpus-per-task times its number of tasks"
	}
	return ""
}
