package pbsjob

import (
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// AmountKind is a resource that Maui divides among a job's processors.
type AmountKind int

// The kinds of amount.
const (
	Pmem AmountKind = iota
	Mem
	Pvmem
	Vmem
	File
	Cput
	AmountKindCount
)

// String returns the name of the resource.
func (k AmountKind) String() string {
	return [...]string{"pmem", "mem", "pvmem", "vmem", "file", "cput"}[k]
}

// IsPerJob reports whether the amount is for the whole job. The others are for each task.
func (k AmountKind) IsPerJob() bool { return k == Mem || k == Vmem || k == Cput }

// Amounts holds a job's amounts by kind: seconds of cput, and otherwise megabytes.
type Amounts [AmountKindCount]int64

// ReadAmounts returns the amounts that Maui reads from a job's resources.
func ReadAmounts(resources policy.Settings) Amounts {
	keys := &setting.Resource
	return Amounts{
		Pmem:  readMegabytes(keys.Pmem, resources),
		Mem:   readMegabytes(keys.Mem, resources),
		Pvmem: readMegabytes(keys.Pvmem, resources),
		Vmem:  readMegabytes(keys.Vmem, resources),
		File:  readMegabytes(keys.File, resources),
		Cput:  int64(keys.Cput.Get(resources)),
	}
}

// CoreShare is what each processor of a job needs. Sizes are in megabytes.
type CoreShare struct {
	Memory, Swap, Disk int64
	Walltime           policy.Duration // from cput; Maui uses it if the job has no walltime
}

// Divide returns the memory, swap and disk of each processor of spec, and the walltime that follows from cput.
// isNcpusTask says that the processors of spec form one task, as with ncpus.
func (a Amounts) Divide(spec policy.NodeSpec, isNcpusTask bool) CoreShare {
	firstPartCores := int64(countFirstPartCores(spec))
	coresPerTask := int64(1)
	if isNcpusTask {
		coresPerTask = firstPartCores
	}
	taskCount := max(int64(spec.Cores())/coresPerTask, 1)
	return CoreShare{
		Memory:   max(a[Pmem]/coresPerTask, a[Mem]/firstPartCores),
		Swap:     max(a[Pvmem]/coresPerTask, a[Vmem]/firstPartCores),
		Disk:     a[File] / coresPerTask,
		Walltime: policy.Duration(a[Cput] / taskCount),
	}
}

// countFirstPartCores returns the processors among which Maui divides mem and vmem: those of the named
// hosts and of the first counted part.
func countFirstPartCores(spec policy.NodeSpec) int {
	cores := 0
	hasCountedPart := false
	for _, chunk := range spec {
		if chunk.Host == "" && hasCountedPart {
			break
		}
		hasCountedPart = hasCountedPart || chunk.Host == ""
		cores += chunk.Count * chunk.PPN
	}
	return cores
}

// readMegabytes returns a size resource as Maui reads it: at least 1 MB unless it is 0. Maui does not
// know the prefix "p", and reads such a count as kilobytes.
func readMegabytes(key setting.Key[policy.Size], resources policy.Settings) int64 {
	size := key.Get(resources)
	if size.Count == 0 {
		return 0
	}
	if size.Unit == policy.PiB {
		size.Unit = policy.KiB
	}
	return max(size.MB(), 1)
}
