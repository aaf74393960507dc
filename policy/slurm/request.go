package slurm

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
)

// Unlimited is the value of a time limit or another maximum that does not restrict. It exceeds every other value.
const Unlimited int64 = math.MaxInt64

// Request is one invocation of sbatch. A zero number or an empty string means that the option is absent.
type Request struct {
	// An empty User stands for a submitter who passes every access list and has no association limits.
	policy.Identity

	Partitions                []string
	Account, QOS, Reservation string
	Minutes, MinMinutes       int64 // --time and --time-min; may be Unlimited

	MinNodes, MaxNodes int64 // --nodes=N sets both; MaxNodes 0 means MinNodes
	Tasks, CPUsPerTask int64
	MinCPUsPerNode     int64 // --mincpus

	TasksPerNode, TasksPerSocket, TasksPerCore, TasksPerGPU int64
	SocketsPerNode, CoresPerSocket, ThreadsPerCore          int64

	Memory  Memory
	TmpDisk int64 // --tmp, in MiB

	Gres       []GresRequest // --gres, --gpus and --gpus-per-*
	CPUsPerGPU int64
	GresFlag   GresFlag

	Constraint, Prefer     string
	NodeList, ExcludeNodes string // host lists
	Licenses               string
	Sharing                Sharing
	Overcommit, Held       bool
	Array                  *ArrayRequest

	Script      string         // the script operand of the command line, if any
	Errors      []diag.Related // the options that sbatch rejects on any site
	Unsupported []diag.Related // the options that could change the verdict and are not modelled

	Range   diag.Range      // the command line, or the script's first directive
	Options policy.Settings // each option as Text under its long name ("mem"), with its source range
}

// MemoryBasis is what an amount of memory is counted for.
type MemoryBasis uint8

// The bases.
const (
	NoMemory MemoryBasis = iota // unset
	PerNode
	PerCPU
	PerGPU
)

// Memory is a request, a default or a maximum. A request for 0 per node means all the memory of each node.
type Memory struct {
	Basis MemoryBasis
	MiB   int64
}

// GetOptionName returns the long name of the sbatch option for the basis, or "" for NoMemory.
func (b MemoryBasis) GetOptionName() string {
	return [...]string{PerNode: "mem", PerCPU: "mem-per-cpu", PerGPU: "mem-per-gpu"}[b]
}

// GresScope is what a count of generic resources is counted for.
type GresScope uint8

// The scopes.
const (
	GresPerNode   GresScope = iota // --gres and --gpus-per-node
	GresPerJob                     // --gpus
	GresPerSocket                  // --gpus-per-socket
	GresPerTask                    // --gpus-per-task
)

// GresRequest is one item of a GRES option. Only GPUs have a Scope other than GresPerNode.
type GresRequest struct {
	Name, Type string
	Count      int64
	Scope      GresScope
}

// GetOptionName returns the long name of the sbatch option for the scope.
func (s GresScope) GetOptionName() string {
	return [...]string{"gres", "gpus", "gpus-per-socket", "gpus-per-task"}[s]
}

// GresFlag is the value of --gres-flags.
type GresFlag string

// The values that are modelled.
const (
	EnforceBinding GresFlag = "enforce-binding"
	DisableBinding GresFlag = "disable-binding"
)

// Sharing is the option that says whether the job shares its nodes.
type Sharing string

// The options.
const (
	Exclusive     Sharing = "--exclusive"
	ExclusiveUser Sharing = "--exclusive=user"
	Oversubscribe Sharing = "--oversubscribe"
)

// ArrayRequest is the value of --array.
type ArrayRequest struct {
	Text                string
	TaskCount, MaxIndex int64
	MaxStep             int64 // the greatest step that a range states; 0 if none does
}

// JobCount returns the number of jobs that the request creates.
func (r *Request) JobCount() int64 {
	if r.Array == nil {
		return 1
	}
	return r.Array.TaskCount
}

// FormatMinutes formats a time limit as Slurm prints it: "01:30:00", "2-00:00:00" or "UNLIMITED".
func FormatMinutes(minutes int64) string {
	const minutesPerDay = 24 * 60
	switch {
	case minutes == Unlimited:
		return "UNLIMITED"
	case minutes >= minutesPerDay:
		return fmt.Sprintf("%d-%s", minutes/minutesPerDay, FormatMinutes(minutes%minutesPerDay))
	}
	return fmt.Sprintf("%02d:%02d:00", minutes/60, minutes%60)
}

// argumentList accumulates long options.
type argumentList []string

// addText appends --name=value, unless value is empty.
func (list *argumentList) addText(name, value string) {
	if value != "" {
		*list = append(*list, "--"+name+"="+value)
	}
}

// addCount appends --name=count, unless count is 0.
func (list *argumentList) addCount(name string, count int64) {
	if count != 0 {
		list.addText(name, strconv.FormatInt(count, 10))
	}
}

// addMinutes appends --name=TIME, unless minutes is 0.
func (list *argumentList) addMinutes(name string, minutes int64) {
	if minutes != 0 {
		list.addText(name, FormatMinutes(minutes))
	}
}

// addFlag appends argument if isSet is true.
func (list *argumentList) addFlag(argument string, isSet bool) {
	if isSet {
		*list = append(*list, argument)
	}
}

// Args returns the sbatch arguments for the typed fields of the request, in long form and in a fixed order. It omits Script,
// and the options that only Options has, such as --job-name.
func (r *Request) Args() []string {
	var args argumentList
	args.addText("partition", strings.Join(r.Partitions, ","))
	args.addText("account", r.Account)
	args.addText("qos", r.QOS)
	args.addText("reservation", r.Reservation)
	if r.MaxNodes > r.MinNodes {
		args.addText("nodes", fmt.Sprintf("%d-%d", r.MinNodes, r.MaxNodes))
	} else {
		args.addCount("nodes", r.MinNodes)
	}
	args.addCount("ntasks", r.Tasks)
	args.addCount("ntasks-per-node", r.TasksPerNode)
	args.addCount("ntasks-per-socket", r.TasksPerSocket)
	args.addCount("ntasks-per-core", r.TasksPerCore)
	args.addCount("ntasks-per-gpu", r.TasksPerGPU)
	args.addCount("cpus-per-task", r.CPUsPerTask)
	args.addCount("mincpus", r.MinCPUsPerNode)
	args.addCount("sockets-per-node", r.SocketsPerNode)
	args.addCount("cores-per-socket", r.CoresPerSocket)
	args.addCount("threads-per-core", r.ThreadsPerCore)
	if r.Memory.Basis != NoMemory {
		args.addText(r.Memory.Basis.GetOptionName(), FormatMiB(r.Memory.MiB))
	}
	args.addCount("tmp", r.TmpDisk)
	for scope := range GresPerTask + 1 {
		args.addText(scope.GetOptionName(), r.formatGres(scope))
	}
	args.addCount("cpus-per-gpu", r.CPUsPerGPU)
	args.addText("gres-flags", string(r.GresFlag))
	args.addText("constraint", r.Constraint)
	args.addText("prefer", r.Prefer)
	args.addText("nodelist", r.NodeList)
	args.addText("exclude", r.ExcludeNodes)
	args.addText("licenses", r.Licenses)
	args.addFlag(string(r.Sharing), r.Sharing != "")
	args.addFlag("--overcommit", r.Overcommit)
	args.addFlag("--hold", r.Held)
	args.addMinutes("time", r.Minutes)
	args.addMinutes("time-min", r.MinMinutes)
	if r.Array != nil {
		args.addText("array", r.Array.Text)
	}
	return args
}

// FormatMiB formats an amount of memory with the largest exact suffix: "4G", "3500M" or "0".
func FormatMiB(mib int64) string {
	if mib == 0 {
		return "0"
	}
	suffixes := "MGT"
	for mib%1024 == 0 && len(suffixes) > 1 {
		mib, suffixes = mib/1024, suffixes[1:]
	}
	return strconv.FormatInt(mib, 10) + suffixes[:1]
}

// formatGres returns the request's GRES with the given scope as the value of that scope's option, such as "gpu:a100:2"
// for --gres, or "".
func (r *Request) formatGres(scope GresScope) string {
	var items []string
	for _, gres := range r.Gres {
		if gres.Scope != scope {
			continue
		}
		item := strconv.FormatInt(gres.Count, 10)
		if gres.Type != "" {
			item = gres.Type + ":" + item
		}
		if scope == GresPerNode {
			item = gres.Name + ":" + item
		}
		items = append(items, item)
	}
	return strings.Join(items, ",")
}

// String returns Args as a shell-quoted sbatch command.
func (r *Request) String() string { return qsub.Join(append([]string{"sbatch"}, r.Args()...)...) }

// ParseLicense parses an item of Licenses or --licenses: NAME or NAME:COUNT. The count defaults to 1, and ok is false
// if it is malformed or negative.
func ParseLicense(item string) (name string, count int64, ok bool) {
	name, countText, hasCount := strings.Cut(item, ":")
	if !hasCount {
		return name, 1, true
	}
	count, err := strconv.ParseInt(countText, 10, 32)
	return name, count, err == nil && count >= 0
}

// FormatCount formats the count as squeue does: memory has a suffix.
func (c TRESCount) FormatCount() string {
	if c.Name == "mem" {
		return FormatMiB(c.Count)
	}
	return strconv.FormatInt(c.Count, 10)
}
