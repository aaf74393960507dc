package snapshot

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unique"

	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/engine/coverage"
	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/listing"
	"github.com/qpolicy/qpolicy/policy"
)

// ReadJobs adds the jobs of qstat -f or qstat -x to state, and replaces those with the same ID. The dates of
// qstat -f are parsed in the local time zone. An empty file has no jobs.
//
// An invalid value is not an error, but sets that job's ParseErrorRange. The caller sets HasAllJobs.
func ReadJobs(state *policy.Snapshot, file *diag.File) error {
	return newJobReader(state).readListing(file)
}

// jobReader converts qstat's records to jobs.
type jobReader struct {
	state         *policy.Snapshot
	arrays        map[string]*policy.Array
	resourceCache map[[2]string]policy.Value // by name and text, since most jobs request the same values
	attributes    policy.Settings            // of the current job, as Text, except its resources
	request       policy.Request             // the storage for newRequest
}

func newJobReader(state *policy.Snapshot) *jobReader {
	return &jobReader{state: state, arrays: map[string]*policy.Array{}, resourceCache: map[[2]string]policy.Value{}}
}

// readListing adds each job of qstat -f or qstat -x to the snapshot. It fails for malformed or truncated XML.
func (r *jobReader) readListing(file *diag.File) error { return listing.ParseJobs(file, r.addJob) }

// addJob converts one record of qstat, stores it in the snapshot, and advances the snapshot's Now to the job's
// latest timestamp. An invalid value sets the job's ParseErrorRange.
func (r *jobReader) addJob(record listing.Record) {
	live := &policy.LiveJob{FullID: record.Name.Text(), Range: record.Name}
	r.splitFields(live, record.Fields)
	attributes := r.attributes
	live.Job = pbsjob.Read(r.newRequest(), intern(attributes.Text("queue")), intern(attributes.Text("egroup")), live.Resources)
	live.ID = policy.TrimServerName(live.FullID)
	live.State = policy.JobState(attributes.Text("job_state"))
	live.StateRange = attributes.GetRange("job_state")
	live.SlotsRange = attributes.GetRange("exec_host")
	live.NotRerunnable = strings.EqualFold(attributes.Text("Rerunable"), "false")
	live.InRoute = attributes.Text("queue_type") == "R"
	live.Holds = strings.Trim(attributes.Text("Hold_Types"), "n")
	live.Submit = cmp.Or(r.parseTime(live, "qtime"), r.parseTime(live, "ctime")).Unix()
	live.Eligible = r.parseTime(live, "etime")
	live.NotBefore = r.parseTime(live, "Execution_Time")
	if !live.State.IsPending() { // a requeued job keeps the start_time and exec_host of its last run
		live.Start = r.parseTime(live, "start_time")
		live.Slots = policy.ParseExecHost(attributes.Text("exec_host"))
	}
	live.Failed = cmp.Or(attributes.Text("exit_status"), "0") != "0"
	live.After = parseDependencies(attributes.Text("depend"), live.FullID)
	live.DependRange = attributes.GetRange("depend")
	live.ParseErrorRange = cmp.Or(live.ParseErrorRange, record.Malformed)
	live.UnsupportedAttributes = coverage.ListUnsupportedAttributes(attributes, &live.Job)
	r.linkArray(live)
	r.state.Now = max(r.state.Now, policy.Timestamp(live.Submit), live.Start, r.parseTime(live, "mtime"))
	r.state.Jobs.Put(live.ID, live)
}

// newRequest returns the current job's user and account, and the QOS and partition of its x attribute. The result is valid
// until the next call. An x attribute that cannot be parsed is ignored.
func (r *jobReader) newRequest() *policy.Request {
	r.request = policy.Request{}
	request := &r.request
	if extensions := r.attributes.Text("x"); extensions != "" {
		if parsed, err := job.ParseArgs([]string{"-W", "x=" + extensions}); err == nil {
			request = parsed
		}
	}
	owner, _, _ := strings.Cut(r.attributes.Text("Job_Owner"), "@")
	request.User = intern(cmp.Or(r.attributes.Text("euser"), owner))
	request.Account = intern(r.attributes.Text("Account_Name"))
	return request
}

// intern returns the canonical copy of name. The engine compares names often, and copies scattered over a
// large file would each miss the CPU cache.
func intern(name string) string { return unique.Make(name).Value() }

// splitFields stores the Resource_List fields in live.Resources, and the others in r.attributes. An invalid resource
// is omitted, and sets live.ParseErrorRange.
func (r *jobReader) splitFields(live *policy.LiveJob, fields []listing.Field) {
	const prefix = "Resource_List."
	resourceCount := 0
	for i := range fields {
		if strings.HasPrefix(fields[i].Name, prefix) {
			resourceCount++
		}
	}
	live.Resources = make(policy.Settings, 0, resourceCount)
	r.attributes = r.attributes[:0]
	for _, field := range fields {
		name, isResource := strings.CutPrefix(field.Name, prefix)
		if !isResource {
			r.attributes = append(r.attributes, policy.Setting{Name: name, Value: policy.Text(field.Value), Range: field.Range})
		} else if value := r.parseResource(name, field.Value); value != nil {
			live.Resources = append(live.Resources, policy.Setting{Name: name, Value: value, Range: field.Range})
		} else {
			live.ParseErrorRange = field.Range
		}
	}
}

// parseResource returns the typed value of a resource, or nil if it is invalid. It caches the result.
func (r *jobReader) parseResource(name, text string) policy.Value {
	key := [2]string{name, text}
	if value, found := r.resourceCache[key]; found {
		return value
	}
	value, err := job.ParseReportedResource(name, text)
	if err != nil {
		value = nil
	}
	r.resourceCache[key] = value
	return value
}

// parseTime parses an attribute that is a Unix time in qstat -x and a local date in qstat -f. It returns 0 if
// the attribute is absent or invalid. An invalid one also sets live.ParseErrorRange.
func (r *jobReader) parseTime(live *policy.LiveJob, name string) policy.Timestamp {
	text := r.attributes.Text(name)
	if text == "" {
		return 0
	}
	if text[0] <= '9' {
		if seconds, err := strconv.ParseInt(text, 10, 64); err == nil {
			return policy.Timestamp(seconds)
		}
	}
	date, err := time.ParseInLocation(time.ANSIC, text, time.Local)
	if err != nil {
		live.ParseErrorRange = r.attributes.GetRange(name)
		return 0
	}
	return policy.Timestamp(date.Unix())
}

// linkArray sets the Array of an array member or of an array's summary entry ("12[]"), and the ArraySize of the latter. It also
// sets the array's slot limit from job_array_request. An invalid job_array_request is ignored.
func (r *jobReader) linkArray(live *policy.LiveJob) {
	arrayID := policy.GetArrayID(live.ID)
	isSummary := strings.HasSuffix(live.ID, "[]")
	if isSummary {
		arrayID = live.ID
		live.ArraySize = 1
	} else if arrayID == "" {
		return
	}
	if r.arrays[arrayID] == nil {
		r.arrays[arrayID] = &policy.Array{ID: arrayID}
	}
	live.Array = r.arrays[arrayID]
	indexes := r.attributes.Text("job_array_request")
	hasNewSlotLimit := live.Array.Slots == 0 && strings.Contains(indexes, "%")
	if indexes == "" || !isSummary && !hasNewSlotLimit {
		return
	}
	if request, err := job.ParseArgs([]string{"-t", indexes}); err == nil {
		live.Array.Slots = request.Slots
		live.ArraySize *= request.JobCount()
	}
}

// parseDependencies parses a job's depend attribute, and converts each target to a key of Snapshot.Jobs. A target on another
// server than that of the job fullID keeps its server name. Malformed items, and unsupported types such as beforeok, are
// omitted.
func parseDependencies(value, fullID string) []policy.Dependency {
	dependencies, _ := policy.ParseDependencies(value)
	for i := range dependencies {
		id := dependencies[i].TargetID
		if server, ownServer := extractServerHost(id), extractServerHost(fullID); server != ownServer && server != "" && ownServer != "" {
			continue
		}
		if array, _, hasCount := strings.Cut(id, "[]["); hasCount {
			id = array + "[]"
		}
		dependencies[i].TargetID = policy.TrimServerName(id)
	}
	return dependencies
}

// extractServerHost returns "head" for "12.head.example.org" and for "12.head@head", or "" if jobID names no server.
func extractServerHost(jobID string) string {
	_, server, _ := strings.Cut(jobID, ".")
	return server[:strings.IndexAny(server+".", ".@")]
}
