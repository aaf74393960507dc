package slurmprove

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// The axes of a Region. A search splits the first ones first: a limit on a job's total is a threshold on
// each of them once the node count is fixed.
const (
	MinutesAxis = iota
	GresAxis    // for each node
	MemoryAxis  // MiB, for each unit of Form.Memory
	TasksAxis   // for each node if NodesAxis is set, and otherwise for the job
	NodesAxis
	axisCount
)

// UnlimitedMinutes is the coordinate of --time=UNLIMITED. It exceeds every finite limit that a search distinguishes.
const UnlimitedMinutes = 1 << 24

// Submission is the submitter of a request, and the options that name its partition, account and QOS.
type Submission struct {
	policy.Identity
	Partition, Account, QOS string // "" if the option is absent
}

// GPU is the name of the generic resource that the --*-per-gpu options refer to.
const GPU = "gpu"

// CountOptions returns how many of --partition, --account and --qos the submission has.
func (s Submission) CountOptions() int {
	return len(slices.DeleteFunc([]string{s.Partition, s.Account, s.QOS}, func(value string) bool { return value == "" }))
}

// GresKind is a generic resource, with a type or without.
type GresKind struct{ Name, Type string }

func (k GresKind) String() string {
	if k.Type == "" {
		return k.Name
	}
	return k.Name + ":" + k.Type
}

// Form is the options of a request that are neither in its Submission nor coordinates.
type Form struct {
	Memory        slurm.MemoryBasis
	Gres          GresKind
	Feature, Host string
	CPUsPerGPU    int64
	IsExclusive   bool
}

// Region is the requests that differ only in their coordinates.
type Region struct {
	Submission
	Form
	Box space.Box
}

// makeRequest returns the request at a point of the region.
func (r *Region) makeRequest(p space.Point) *slurm.Request {
	request := &slurm.Request{
		Identity:   r.Identity,
		Account:    r.Account,
		QOS:        r.QOS,
		Minutes:    p[MinutesAxis],
		MinNodes:   p[NodesAxis],
		MaxNodes:   p[NodesAxis],
		Constraint: r.Feature,
		NodeList:   r.Host,
		CPUsPerGPU: r.CPUsPerGPU,
	}
	if r.Partition != "" {
		request.Partitions = []string{r.Partition}
	}
	if request.Minutes == UnlimitedMinutes {
		request.Minutes = slurm.Unlimited
	}
	if p[NodesAxis] == space.Unset {
		request.Tasks = p[TasksAxis]
	} else {
		request.TasksPerNode = p[TasksAxis]
	}
	if p[MemoryAxis] != space.Unset {
		request.Memory = slurm.Memory{Basis: r.Memory, MiB: p[MemoryAxis]}
	}
	if p[GresAxis] != space.Unset {
		request.Gres = []slurm.GresRequest{{Name: r.Gres.Name, Type: r.Gres.Type, Count: p[GresAxis]}}
	}
	if r.IsExclusive {
		request.Sharing = slurm.Exclusive
	}
	return request
}

// countOptions returns how many options the region's requests have beyond those of the Submission.
func (r *Region) countOptions() int {
	count := 0
	for axis := range r.Box {
		if r.Box.IsSet(axis) {
			count++
		}
	}
	for _, isSet := range []bool{r.Feature != "", r.Host != "", r.CPUsPerGPU != 0, r.IsExclusive} {
		if isSet {
			count++
		}
	}
	return count
}

// hardware is the largest amounts, the GRES and the features of the nodes that a request can reach on any site. It
// bounds the regions.
type hardware struct {
	nodeCount, cpuCount  int64
	nodeCPUs, nodeMemory int64 // of the largest node
	gresKinds            []GresKind
	nodeGres             map[GresKind]int64 // of the node that has the most
	features             []string           // one for each set of node shapes, except the set of all
	hosts                []string           // one of each node shape
}

// measureHardware returns the largest amounts, the GRES and the distinct features among the nodes of partitions.
func measureHardware(partitions []*config.Partition) *hardware {
	h := &hardware{nodeGres: map[GresKind]int64{}}
	featureSignatures := space.Signatures{}
	var features []string
	groupCounts := map[string]int{} // by feature
	for _, partition := range partitions {
		h.nodeCount = max(h.nodeCount, partition.NodeCount, partition.MinNodes.Value)
		h.cpuCount = max(h.cpuCount, partition.CPUCount)
		for _, group := range partition.Groups {
			h.nodeCPUs = max(h.nodeCPUs, int64(group.CPUs), int64(group.Sockets*group.CoresPerSocket*group.ThreadsPerCore))
			h.nodeMemory = max(h.nodeMemory, group.UsableMemory)
			h.addGres(group.Shape)
			h.hosts = append(h.hosts, group.Members[0].Names[0])
			featureSignatures.AddMarker(formatInts(int64(len(h.hosts))), group.Features)
			features = append(features, group.Features...)
			for _, feature := range policy.Deduplicate(group.Features) {
				groupCounts[feature]++
			}
		}
	}
	// Requiring a feature that every node has changes no verdict.
	features = slices.DeleteFunc(policy.Deduplicate(features), func(feature string) bool { return groupCounts[feature] == len(h.hosts) })
	h.features = featureSignatures.ListRepresentatives(features)
	return h
}

// addGres adds the GRES of shape to h.gresKinds, with and without their types, and raises their maximums in h.nodeGres.
func (h *hardware) addGres(shape *config.Shape) {
	for _, item := range shape.Gres {
		for _, kind := range []GresKind{{Name: item.Name}, {Name: item.Name, Type: item.Type}} {
			if !slices.Contains(h.gresKinds, kind) {
				h.gresKinds = append(h.gresKinds, kind)
			}
			h.nodeGres[kind] = max(h.nodeGres[kind], shape.CountGres(kind.Name, kind.Type))
		}
	}
}

// makeRegion returns the requests of submission and form that specify the amounts of axes and no others. Each amount
// runs from 1 to one more than the hardware has, and the time limit to UnlimitedMinutes.
func (h *hardware) makeRegion(submission Submission, form Form, axes ...int) Region {
	highs := [axisCount]int64{
		MinutesAxis: UnlimitedMinutes,
		GresAxis:    h.nodeGres[form.Gres] + 1,
		MemoryAxis:  h.nodeMemory + 1,
		TasksAxis:   h.cpuCount + 1,
		NodesAxis:   h.nodeCount + 1,
	}
	if slices.Contains(axes, NodesAxis) {
		highs[TasksAxis] = h.nodeCPUs + 1
	}
	box := make(space.Box, axisCount)
	for _, axis := range axes {
		box[axis] = space.Interval{Low: 1, High: highs[axis]}
	}
	return Region{Submission: submission, Form: form, Box: box}
}

// Options selects the options that ListRegions varies, besides the size, the memory and the time limit.
type Options struct{ Gres, Features, Exclusive bool }

// ListRegions returns one region for each combination of size, memory and time limit options, and of those that options
// selects, in a request to partition. Those with the fewest options come first. The caller sets their Submission.
func (p *Prover) ListRegions(partition string, options Options) []Region {
	h := p.getHardware(partition)
	forms := []Form{{}, {Memory: slurm.PerNode}, {Memory: slurm.PerCPU}}
	multiplyForms := func(variantCount int, modify func(form *Form, index int)) {
		for _, form := range forms {
			for index := range variantCount {
				modify(&form, index)
				forms = append(forms, form)
			}
		}
	}
	if options.Gres {
		multiplyForms(len(h.gresKinds), func(form *Form, index int) { form.Gres = h.gresKinds[index] })
	}
	if options.Exclusive {
		multiplyForms(1, func(form *Form, _ int) { form.IsExclusive = true })
	}
	if options.Features {
		multiplyForms(len(h.features), func(form *Form, index int) { form.Feature = h.features[index] })
	}
	var regions []Region
	for _, form := range forms {
		for _, sizeAxes := range [][]int{nil, {TasksAxis}, {NodesAxis}, {NodesAxis, TasksAxis}} {
			axes := slices.Concat(sizeAxes, form.listAxes())
			regions = append(regions, h.makeRegion(Submission{}, form, axes...), h.makeRegion(Submission{}, form, append(axes, MinutesAxis)...))
		}
	}
	slices.SortStableFunc(regions, func(a, b Region) int { return cmp.Compare(a.countOptions(), b.countOptions()) })
	return regions
}

// listAxes returns the axes that give the amounts of the form's options.
func (f Form) listAxes() (axes []int) {
	if f.Memory != slurm.NoMemory {
		axes = append(axes, MemoryAxis)
	}
	if f.Gres.Name != "" {
		axes = append(axes, GresAxis)
	}
	return axes
}
