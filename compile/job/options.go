package job

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
)

// addOption applies option to the request, or records why it is rejected.
func (p *parser) addOption(option qsub.Option) {
	requestError := policy.RequestError{Range: option.Range, Args: []string{option.Flag}}
	err := option.Err
	if err == nil {
		requestError.Range = option.Value.Range
		requestError.Args = append(requestError.Args, option.Value.Text)
		err = p.applyOption(option)
	}
	if err == nil {
		return
	}
	requestError.Message = err.Error()
	if option.Flag == "-t" {
		requestError.Kind = policy.InvalidArrayRange
	}
	p.addError(RuleRefused, requestError)
}

// applyOption applies an option to the request, and returns the reason if qsub rejects it. An invalid -t, -L, -i or
// -K is still stored in Request.Options.
func (p *parser) applyOption(option qsub.Option) (err error) {
	value := option.Value.Text
	if err := checkSyntax(option.Flag, value); err != nil {
		return err
	}
	switch option.Flag {
	case "-l":
		return p.addResources(option.Value)
	case "-W":
		return p.addAttribute(option.Value)
	case "-L":
		err = p.addTaskRequest(option.Value)
	case "-i", "-K":
		err = checkPositiveOption(option.Flag, value)
	case "-q":
		p.request.Queue = value
	case "-A":
		p.request.Account = value
	case "-a":
		p.request.Deferred = true
	case "-h":
		p.request.Held = true
	case "-I":
		p.request.Interactive = true
	case "-f":
		p.request.FaultTolerant = true
	case "-r":
		p.request.NotRerunnable = value == "n"
	case "-x":
		if !p.request.Interactive {
			return errors.New("-x needs an earlier -I")
		}
	case "-t":
		p.request.Array, p.request.Slots, err = parseArrayRange(value)
	}
	p.storeOption(option.Flag, option.Value)
	return err
}

// storeOption saves an option's text and source range in Request.Options. It replaces an earlier value, and logs
// that.
func (p *parser) storeOption(flag string, value qsub.Word) {
	option := policy.Setting{Name: flag, Value: policy.Text(value.Text), Range: value.Range}
	p.logOverride(p.request.Options.Find(flag), option)
	p.request.Options.Set(option)
}

// checkProxyOptions records an error for -J without -P. -J gives the job id of a job that a manager submits for a user.
func (p *parser) checkProxyOptions() {
	jobID := p.request.Options.Find("-J")
	if jobID == nil || p.request.Options.Has("-P") {
		return
	}
	p.addErrorOnce(policy.RequestError{
		Range:   jobID.Range,
		Args:    []string{"-J", jobID.Value.String()},
		Message: "qsub accepts -J only with -P",
		Help:    "request an array with -t",
	})
}

// maxArrayIndex is the highest array index that pbs_server accepts.
const maxArrayIndex = 99999

// parseArrayRange returns the number of indexes in the value of -t, such as "1-10,15%4", and the limit after "%", or 0. A
// single number is an index, not a count. It fails for a malformed range, or a repeated or too large index.
func parseArrayRange(text string) (memberCount, slotLimit int, err error) {
	if text == "" {
		return 0, 0, nil
	}
	ranges, limitText, _ := strings.Cut(text, "%")
	slotLimit, _ = strconv.Atoi(limitText) // pbs_server reads a non-numeric limit as 0
	var indexes bitset.BitSet
	for item := range strings.SplitSeq(ranges, ",") {
		firstText, lastText, isRange := strings.Cut(item, "-")
		if !isRange {
			lastText = firstText
		}
		first, firstErr := strconv.ParseUint(firstText, 10, 32)
		last, lastErr := strconv.ParseUint(lastText, 10, 32)
		if firstErr != nil || lastErr != nil || last < first || last > maxArrayIndex {
			return 0, 0, fmt.Errorf("-t takes indices up to %d, as in 1-10,15, not %q", maxArrayIndex, item)
		}
		if index, exists := indexes.NextSet(uint(first)); exists && index <= uint(last) {
			return 0, 0, fmt.Errorf("-t lists the index %d twice", index)
		}
		indexes.FlipRange(uint(first), uint(last)+1)
	}
	return int(indexes.Count()), slotLimit, nil
}

// settableAttributes are the job attributes that a user can set with -W.
var settableAttributes = []string{
	"Account_Name", "Checkpoint", "Error_Path", "Execution_Time", "Hold_Types", "Job_Name", "Join_Path", "Keep_Files",
	"Mail_Points", "Mail_Users", "Output_Path", "Priority", "Rerunable", "Shell_Path_List", "User_List", "Variable_List",
	"checkpoint_dir", "checkpoint_name", "comment", "depend", "fault_tolerant", "forward_x11", "group_list", "init_work_dir",
	"interactive", "job_arguments", "job_array_request", "job_radix", "jobtype", "login_property", "node_exclusive", "stagein", "stageout", "umask", "x",
}

// flagByAttribute holds the attributes that -W cannot set. qsub appends the value to its own default, and
// pbs_server rejects the result.
var flagByAttribute = map[string]string{"Hold_Types": "-h", "Priority": "-p", "Rerunable": "-r"}

// addAttribute applies the value of -W, and returns the reason if qsub rejects it. A repeated x= is joined to the
// earlier ones. An unknown attribute is recorded in Request.Errors, and not returned as an error.
func (p *parser) addAttribute(text qsub.Word) error {
	if text.Trim().Text == "" {
		return nil // qsub prints a message, and submits the job
	}
	pair := qsub.ParseAttribute(text)
	name, value := pair.Name.Text, pair.Value.Text
	if flag := flagByAttribute[name]; flag != "" {
		return fmt.Errorf("-W cannot set %s: use %s", name, flag)
	}
	if err := checkSyntax("-W "+name, value); err != nil {
		return err
	}
	switch name {
	case "depend":
		if err := checkDependencies(pair.Value); err != nil {
			p.storeOption("-W "+name, pair.Value) // a policy's test may name its jobs instead of job IDs
			return err
		}
		p.logJobDependenciesOnArrays(pair.Value)
	case "group_list":
		p.request.Group = value[:strings.IndexAny(value+",", ",@")]
	case "fault_tolerant":
		p.request.FaultTolerant = strings.IndexAny(value, "TtYy") == 0
	case "interactive":
		p.request.Interactive = true
	}
	p.logEmbeddedAttribute(pair)
	if name == "x" {
		if previous := p.request.Options.Text("-W x"); previous != "" {
			pair.Value.Text = previous + ";" + value
		}
		extensions := pbsjob.ParseExtensions(pair.Value.Text)
		p.request.QOS = extensions.QOS
		p.request.Partition = extensions.Partition
	}
	p.storeOption("-W "+name, pair.Value)
	if !slices.ContainsFunc(settableAttributes, func(known string) bool { return strings.EqualFold(known, name) }) {
		p.addError(RuleRefused, policy.RequestError{
			Kind:    policy.RejectedByQueue,
			Range:   pair.Name.Range,
			Args:    []string{"-W", name + "=" + value},
			Message: fmt.Sprintf("a job has no attribute %q", name),
			Help:    diag.FormatSuggestion(name, settableAttributes),
		})
	}
	return nil
}
