package loader

import (
	"cmp"
	"encoding/binary"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/policy"
)

// builder accumulates jobs in a compact form, a quarter of the size of policy.Job. The job count is unknown
// until the input ends, and a growing []policy.Job would need twice the memory of the result.
type builder struct {
	blocks             [][]compactJob // each holds blockSize jobs, except the last
	credentials        []credentials
	indexByCredentials map[string]int32
	nodeSpecs          []policy.NodeSpec
	hostlessNodeSpecs  map[int32]policy.NodeSpec // by index into nodeSpecs; see Workload.HostlessNodes
	relations          []jobRelations
	skipped            []workload.SkippedRecords
	notes              []string
	keyBuffer          []byte
}

const blockSize = 1024

// compactJob is a job whose repeated values are indexes into the builder's tables.
type compactJob struct {
	id                string
	submitTime        int64
	waitTime          int32
	walltime, runtime int32
	taskMemory        int32
	credentialsIndex  int32
	nodeSpecIndex     int32
	relationsNumber   int32 // the index plus 1; 0 for a job with no array and no dependency
	failed            bool
}

// maxCompactValue bounds the durations and the memory of a compactJob. It fits in an int32.
const maxCompactValue = int64(policy.Forever)

// maxNodeCount bounds a job's node and processor counts.
const maxNodeCount = 1 << 24

// clampCompactValue limits value to the range 0 to maxCompactValue.
func clampCompactValue(value int64) int32 { return int32(min(max(value, 0), maxCompactValue)) }

// credentials are the names that many jobs have in common.
type credentials struct{ user, group, account, queue, qos, partition, entryQueue string }

// jobRelations are a job's references to other jobs.
type jobRelations struct {
	array        *policy.Array
	dependencies []policy.Dependency
}

// makeKey encodes parts as one map key, which is several times faster to hash than a struct of strings.
// The result is valid until the next call.
func (b *builder) makeKey(parts ...string) []byte {
	key := b.keyBuffer[:0]
	for _, part := range parts {
		key = binary.AppendUvarint(key, uint64(len(part)))
		if part != "" {
			key = append(key, part...)
		}
	}
	b.keyBuffer = key
	return key
}

// internCredentials returns the index of names. It clones new names, so that no job retains its input line.
func (b *builder) internCredentials(names credentials) int32 {
	key := b.makeKey(names.user, names.group, names.account, names.queue, names.qos, names.partition, names.entryQueue)
	if index, found := b.indexByCredentials[string(key)]; found {
		return index
	}
	for _, name := range []*string{&names.user, &names.group, &names.account, &names.queue, &names.qos, &names.partition, &names.entryQueue} {
		*name = strings.Clone(*name)
	}
	if b.indexByCredentials == nil {
		b.indexByCredentials = map[string]int32{}
	}
	index := int32(len(b.credentials))
	b.indexByCredentials[string(key)] = index
	b.credentials = append(b.credentials, names)
	return index
}

// addNodeSpec stores spec and returns its index.
func (b *builder) addNodeSpec(spec policy.NodeSpec) int32 {
	b.nodeSpecs = append(b.nodeSpecs, spec)
	return int32(len(b.nodeSpecs) - 1)
}

// addRelations stores relations and returns the value for compactJob.relationsNumber.
func (b *builder) addRelations(relations jobRelations) int32 {
	b.relations = append(b.relations, relations)
	return int32(len(b.relations))
}

// addJob appends job, with a copy of its ID, so that it does not retain its input line.
func (b *builder) addJob(job compactJob) {
	if len(b.blocks) == 0 || len(b.blocks[len(b.blocks)-1]) == blockSize {
		b.blocks = append(b.blocks, make([]compactJob, 0, blockSize))
	}
	job.id = strings.Clone(job.id)
	b.blocks[len(b.blocks)-1] = append(b.blocks[len(b.blocks)-1], job)
}

func (b *builder) countJobs() int {
	if len(b.blocks) == 0 {
		return 0
	}
	return (len(b.blocks)-1)*blockSize + len(b.blocks[len(b.blocks)-1])
}

func (b *builder) getJob(index int) *compactJob { return &b.blocks[index/blockSize][index%blockSize] }

// position is a line of an input file.
type position struct {
	file string
	line int
}

func (p position) String() string { return p.file + ":" + strconv.Itoa(p.line) }

// The reasons for skipping a record that does not stand for any use of the cluster.
const (
	reasonDeletedBeforeStart   = "deleted before it started"
	reasonAbortedBeforeStart   = "aborted before it started"
	reasonCancelledBeforeStart = "cancelled before it started"
	reasonNoStart              = "queued, but the log has no start for it"
	reasonDuplicate            = "it repeats an earlier record"
	reasonPartOfJob            = "part of a job that has a line for the whole"
)

var noUsageReasons = []string{
	reasonDeletedBeforeStart, reasonAbortedBeforeStart, reasonCancelledBeforeStart, reasonNoStart, reasonDuplicate, reasonPartOfJob,
}

// skipRecord counts a record that yields no job under reason, and keeps the position of the first such record. reason
// must not quote the input, because the reasons are searched linearly.
func (b *builder) skipRecord(reason string, source position) {
	index := slices.IndexFunc(b.skipped, func(skipped workload.SkippedRecords) bool { return skipped.Reason == reason })
	if index < 0 {
		index = len(b.skipped)
		b.skipped = append(b.skipped, workload.SkippedRecords{Reason: reason, First: source.String(), MayHaveRun: !slices.Contains(noUsageReasons, reason)})
	}
	b.skipped[index].Count++
}

// buildWorkload returns the Workload of the added jobs, each converted to a policy.Job. If hasWaitTimes is true, it also fills in
// StartTimes.
func (b *builder) buildWorkload(format workload.Format, hasWaitTimes bool) *workload.Workload {
	const largeJobCount = 1 << 18
	if b.countJobs() > largeJobCount {
		debug.FreeOSMemory() // the job slice is too large to reuse the heap fragments that the input lines left
	}
	loaded := &workload.Workload{Jobs: make([]policy.Job, 0, b.countJobs()), Format: format, Skipped: b.skipped, Notes: b.notes, HostlessNodes: map[int]policy.NodeSpec{}}
	if hasWaitTimes {
		loaded.StartTimes = make([]int64, b.countJobs())
	}
	wasRouted := func(names credentials) bool { return names.entryQueue != "" && names.entryQueue != names.queue }
	if slices.ContainsFunc(b.credentials, wasRouted) {
		loaded.EntryQueues = make([]string, b.countJobs())
	}
	for i := range b.countJobs() {
		compact := b.getJob(i)
		names := &b.credentials[compact.credentialsIndex]
		job := policy.Job{
			ID: compact.id, Submit: compact.submitTime, Failed: compact.failed,
			User: names.user, Group: names.group, Account: names.account, Queue: names.queue, QOS: names.qos, Partition: names.partition,
			Nodes: b.nodeSpecs[compact.nodeSpecIndex], TaskMemory: int64(compact.taskMemory),
			Walltime: policy.Duration(compact.walltime), Runtime: policy.Duration(compact.runtime),
		}
		if spec, found := b.hostlessNodeSpecs[compact.nodeSpecIndex]; found {
			loaded.HostlessNodes[i] = spec
		}
		if compact.relationsNumber > 0 {
			relations := b.relations[compact.relationsNumber-1]
			job.Array = relations.array
			job.After = relations.dependencies
		}
		loaded.Jobs = append(loaded.Jobs, job)
		if loaded.EntryQueues != nil {
			loaded.EntryQueues[i] = cmp.Or(names.entryQueue, names.queue)
		}
		if hasWaitTimes {
			loaded.StartTimes[i] = compact.submitTime + int64(compact.waitTime)
		}
	}
	return loaded
}
