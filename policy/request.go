package policy

import (
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
)

// Identity is the submitter of a job. An empty field is unknown, and passes every access list.
type Identity struct {
	User   string
	Groups []string // the primary group first
	Host   string   // the submit host; "" for the server's own host
}

// Request is one invocation of qsub.
type Request struct {
	Identity
	Queue     string   // -q; "" for the server's default_queue
	Resources Settings // -l, by resource name, with the catalogue's types
	Account   string   // -A
	Group     string   // -W group_list=
	QOS       string   // -W x=QOS:
	Partition string   // -W x=PARTITION:
	Held      bool     // -h
	Deferred  bool     // -a
	Array     int      // -t: the number of members, or 0
	Slots     int      // -t ...%N: the maximum number of running members, or 0

	Tasks         []TaskRequest // each -L
	HasGPUsAsGres bool          // the gres resource was written as -l gpus=N

	Interactive   bool // -I
	NotRerunnable bool // -r n
	FaultTolerant bool // -f

	Script string         // the script operand of the command line, if any
	Errors []RequestError // the options that qsub or pbs_server rejects on any site

	Range   diag.Range // the command line, or the script's first directive
	Options Settings   // each option except -l, as Text under its flag ("-q", "-W x"), with its source range
}

// RequestError is an invalid option of a request.
type RequestError struct {
	Kind    RequestErrorKind
	Message string
	Help    string
	Range   diag.Range
	Args    []string // the qsub arguments that reproduce the error
}

// RequestErrorKind identifies the stage of submission that detects a RequestError.
type RequestErrorKind uint8

// The kinds, in the order of the stages.
const (
	RejectedByQsub    RequestErrorKind = iota // before qsub contacts the server
	RejectedByServer                          // an invalid value, or a resource that users may not set
	RejectedByQueue                           // an unknown name, which routing queues accept and execution queues reject
	InvalidArrayRange                         // an invalid -t, which the server parses last
)

// JobCount returns the number of jobs that the request creates.
func (r *Request) JobCount() int { return max(r.Array, 1) }

// Args returns the qsub arguments that affect the request's admission and scheduling, followed by the invalid ones of
// r.Errors. They are not shell-quoted.
func (r *Request) Args() []string {
	var args []string
	appendIf := func(isSet bool, words ...string) {
		if isSet {
			args = append(args, words...)
		}
	}
	appendIf(r.Queue != "", "-q", r.Queue)
	for _, list := range r.formatResourceLists() {
		args = append(args, "-l", list)
	}
	for _, task := range r.Tasks {
		args = append(args, "-L", task.Text)
	}
	appendIf(r.Account != "", "-A", r.Account)
	appendIf(r.Group != "", "-W", "group_list="+r.Group)
	for _, extension := range r.listExtensions() {
		args = append(args, "-W", "x="+extension)
	}
	arrayRange := "1-" + strconv.Itoa(r.Array)
	if r.Slots > 0 {
		arrayRange += "%" + strconv.Itoa(r.Slots)
	}
	appendIf(r.Array > 0, "-t", arrayRange)
	appendIf(r.Options.Has("-i"), "-i", r.Options.Text("-i"))
	appendIf(r.Held, "-h")
	appendIf(r.Deferred, "-a", string(r.Options.GetOrDefault("-a", Text("2359"))))
	appendIf(r.Interactive, "-I")
	appendIf(r.NotRerunnable, "-r", "n")
	appendIf(r.FaultTolerant, "-f")
	for _, requestError := range r.Errors {
		args = append(args, requestError.Args...)
	}
	return args
}

// listExtensions returns the items of "-W x=": r.QOS and r.Partition if they are set, and then the other items as written.
func (r *Request) listExtensions() []string {
	var items []string
	if r.QOS != "" {
		items = append(items, "QOS:"+r.QOS)
	}
	if r.Partition != "" {
		items = append(items, "PARTITION:"+r.Partition)
	}
	for item := range strings.SplitSeq(r.Options.Text("-W x"), ";") {
		if item != "" && !strings.HasPrefix(item, "QOS") && !strings.HasPrefix(item, "PARTITION") {
			items = append(items, item)
		}
	}
	return items
}

// formatResourceLists returns the value of each -l option. Resources share one option, except a value that
// contains a comma, and procs beside nodes, which qsub rejects in a single -l.
func (r *Request) formatResourceLists() []string {
	var sharedItems, separateLists []string
	for _, resource := range r.Resources {
		if resource.Name == "gpus" && r.Resources.Has("ncpus") {
			continue // it is written as a suffix of ncpus
		}
		value := resource.Value.String()
		if gpus := r.Resources.Find("gpus"); gpus != nil && resource.Name == "ncpus" {
			value += ":gpus=" + gpus.Value.String()
		}
		switch {
		case strings.Contains(value, ","):
			separateLists = append(separateLists, resource.Name+`="`+value+`"`)
		case resource.Name == "procs" && r.Resources.Has("nodes"):
			separateLists = append(separateLists, resource.Name+"="+value)
		default:
			sharedItems = append(sharedItems, resource.Name+"="+value)
		}
	}
	if len(sharedItems) == 0 {
		return separateLists
	}
	return append([]string{strings.Join(sharedItems, ",")}, separateLists...)
}

// String returns the request as a shell-quoted qsub command.
func (r *Request) String() string { return qsub.NewCommandLine(r.Args()).Text() }
