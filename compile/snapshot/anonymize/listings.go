package anonymize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/listing"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// The job attributes and node status items that are kept. All others are omitted.
var (
	jobNameAttributes  = strings.Fields("queue Job_Owner euser egroup Account_Name")
	jobValueAttributes = strings.Fields("job_state Hold_Types Priority Rerunable depend exec_host substate queue_type node_exclusive " +
		"ctime qtime etime mtime start_time comp_time Execution_Time start_count exit_status job_array_id job_array_request interactive")
	statusValueItems = strings.Fields("rectime state loadave ncpus physmem availmem totmem idletime nusers nsessions")
)

// writeField writes one "name = value" line of a listing, with each run of white space in value replaced by one space.
func writeField(out *strings.Builder, name, value string) {
	fmt.Fprintf(out, "    %s = %s\n", name, strings.Join(strings.Fields(value), " "))
}

// rewriteJobs regenerates qstat -f or -x as qstat -f, with pseudonyms, because line wrapping in the original may split a name.
// It omits the attributes that doctor does not need, and keeps only the names of those that the engine does not model.
// A job with a parse error gets an additional, invalid walltime, so that its copy has a parse error too.
func (a *anonymizer) rewriteJobs(file *diag.File, state *policy.Snapshot) string {
	var out strings.Builder
	_ = listing.ParseJobs(file, func(record listing.Record) { // snapshot.Read has already parsed the file without error
		fmt.Fprintln(&out, "Job Id:", a.replaceText(record.Name.Text()))
		job := state.Jobs.Get(policy.TrimServerName(record.Name.Text()))
		for _, field := range record.Fields {
			switch {
			case field.Name == "exec_host":
				writeField(&out, field.Name, a.rewriteExecHost(field.Value))
			case slices.Contains(jobNameAttributes, field.Name):
				writeField(&out, field.Name, a.replaceNames("name", field.Value))
			case slices.Contains(jobValueAttributes, field.Name):
				writeField(&out, field.Name, a.replaceText(field.Value))
			case field.Name == "x" || strings.HasPrefix(field.Name, "Resource_List."):
				writeField(&out, a.rewriteSettingName(field.Name), a.rewriteValue(field.Name, field.Value))
			case job != nil && job.UnsupportedAttributes.Has(field.Name): // its presence affects the diagnosis
				writeField(&out, a.rewriteSettingName(field.Name), snapshot.Removed)
			}
		}
		if job != nil && job.ParseErrorRange.IsValid() {
			writeField(&out, "Resource_List.walltime", snapshot.Removed)
		}
		out.WriteByte('\n')
	})
	return out.String()
}

// rewriteExecHost replaces the hosts of "a/0+b/0-3", and keeps the slot indexes.
func (a *anonymizer) rewriteExecHost(execHost string) string {
	entries := strings.Split(execHost, "+")
	for i, entry := range entries {
		hostLength := strings.IndexByte(entry+"/", '/')
		entries[i] = a.replaceNames("host", entry[:hostLength]) + a.replaceText(entry[hostLength:])
	}
	return strings.Join(entries, "+")
}

// rewriteListing regenerates a text or XML listing of nodes, queues or the server as text, with pseudonyms. It keeps only the
// catalogued attributes other than *_status, and status, state, jobs, pcpus and state_count. Free text becomes
// snapshot.Removed.
func (a *anonymizer) rewriteListing(file *diag.File) string {
	records := listing.Parse(file)
	if len(records) == 0 {
		records, _ = listing.ParseXML(file) // snapshot.Read has already parsed the file without error
	}
	headings := map[string]string{"queue": "Queue: ", "server": "Server: "}
	var out strings.Builder
	for _, record := range records {
		fmt.Fprintln(&out, headings[record.Kind]+a.replaceNames("name", record.Name.Text()))
		for _, field := range record.Fields {
			attribute, _, _ := strings.Cut(field.Name, ".")
			switch {
			case field.Name == "status":
				writeField(&out, field.Name, a.rewriteStatus(field.Value))
			case slices.Contains([]string{"state", "jobs", "pcpus", "state_count"}, field.Name):
				writeField(&out, field.Name, a.replaceText(field.Value))
			case isFreeText(field.Name), schema.Lookup(schema.Scope(record.Kind), attribute) != nil && !strings.HasSuffix(attribute, "_status"):
				writeField(&out, a.rewriteSettingName(field.Name), a.rewriteValue(field.Name, field.Value))
			}
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// rewriteStatus anonymizes a node's status attribute, and omits the items that doctor does not read. Of message it keeps only a
// leading "ERROR:".
func (a *anonymizer) rewriteStatus(status string) string {
	var items []string
	for item := range strings.SplitSeq(status, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(item), "=")
		switch {
		case name == "jobs":
			ids, _, _ := strings.Cut(value, "(") // later releases append each job's resource usage
			value = a.replaceText(ids)
		case slices.Contains(statusValueItems, name):
			value = a.replaceText(value)
		case name == "opsys" || name == "arch":
			value = a.replaceNames("name", value)
		case name == "version":
			value = extractVersion(value)
		case name == "uname": // its last word is the machine type
			value = a.replaceText(value[strings.LastIndexByte(value, ' ')+1:])
		case name == "message" && strings.HasPrefix(value, "ERROR:"): // Maui treats the node as down
			value = "ERROR: " + snapshot.Removed
		default:
			continue
		}
		items = append(items, name+"="+value)
	}
	return strings.Join(items, ",")
}
