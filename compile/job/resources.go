package job

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// addResources applies the value of -l. After a syntax error, which it returns, no item is applied; a rejected resource goes to
// Request.Errors instead. It also fails if procs= follows a comma in a list that has nodes=.
func (p *parser) addResources(list qsub.Word) error {
	if strings.Contains(list.Text, ",procs=") && strings.Contains(list.Text, "nodes=") {
		return errors.New("qsub refuses nodes and procs in one -l")
	}
	pairs, err := qsub.ParseResources(list)
	for _, pair := range pairs {
		p.addResource(pair.Name, pair.Value)
	}
	return err
}

// addResource sets one resource of -l in place of any earlier value, or records why it is rejected. An empty value unsets the
// resource, gpus=N becomes gres=gpus:N, and ncpus=N:gpus=M sets gpus too.
func (p *parser) addResource(name, value qsub.Word) {
	name.Text = name.Text[:strings.IndexAny(name.Text+" ", " \t")] // qsub ends a name at its first blank
	isGPUCount := strings.HasPrefix(name.Text, "gpus")
	if isGPUCount {
		// qsub sends gpus=N as the generic resource gres=gpus:N.
		value.Text = name.Text + ":" + value.Text
		name.Text = "gres"
	}
	if name.Text == "ncpus" {
		value = p.applyGPUSuffix(value)
	}
	var earlier *policy.Setting
	if resource := p.request.Resources.Find(name.Text); resource != nil {
		earlier = new(*resource)
	}
	p.unsetResource(name.Text)
	requestError := policy.RequestError{Kind: policy.RejectedByServer, Range: name.Range, Args: []string{"-l", name.Text + "=" + value.Text}}
	entry := schema.Lookup(schema.Resource, name.Text)
	switch {
	case entry == nil:
		requestError.Kind = policy.RejectedByQueue
		requestError.Message = fmt.Sprintf("Torque has no resource %q", name.Text)
		requestError.Help = diag.FormatSuggestion(name.Text, schema.ListNames(schema.Resource))
		if name.Text == "ppn" {
			requestError.Help = "ppn is part of nodes, after a colon: nodes=1:ppn=" + value.Text
		}
		p.addError(RuleUnknownResource, requestError)
	case entry.Role != "user":
		requestError.Message = fmt.Sprintf("users may not set the resource %q", name.Text)
		p.addError(RuleRefused, requestError)
	case value.Text != "": // an empty value leaves the resource unset
		parsed, err := parseRequestedValue(entry, value.Text)
		if err != nil {
			requestError.Range = value.Range
			requestError.Message = fmt.Sprintf("%s is refused: %v", name.Text, err)
			p.addError(RuleRefused, requestError)
			return
		}
		resource := policy.Setting{Name: entry.Name, Value: parsed, Range: value.Range}
		p.logOverride(earlier, resource)
		p.logMissingUnit(resource, value.Text)
		p.request.Resources.Set(resource)
		p.request.HasGPUsAsGres = p.request.HasGPUsAsGres || isGPUCount
	}
}

// applyGPUSuffix sets gpus from "ncpus=4:gpus=1", the only syntax with which a user can set that resource. It returns the value
// of ncpus without the suffix, or unchanged if it has no valid suffix.
func (p *parser) applyGPUSuffix(ncpus qsub.Word) qsub.Word {
	cpuText, gpuText, _ := strings.Cut(ncpus.Text, ":gpus=")
	if gpuCount, err := torque.ParseValue(schema.Lookup(schema.Resource, "gpus"), gpuText); err == nil {
		p.request.Resources.Set(policy.Setting{Name: "gpus", Value: gpuCount, Range: ncpus.Range})
		ncpus.Text = cpuText
	}
	return ncpus
}

// unsetResource removes an earlier value of a resource, and the server-side errors in it. qsub sends only the last value.
func (p *parser) unsetResource(name string) {
	p.request.Resources.Unset(name)
	p.request.Errors = slices.DeleteFunc(p.request.Errors, func(requestError policy.RequestError) bool {
		args := requestError.Args
		return requestError.Kind != policy.RejectedByQsub && len(args) == 2 && args[0] == "-l" && strings.HasPrefix(args[1], name+"=")
	})
}

// getNodesSyntax returns the only check that pbs_server applies to nodes= before the job reaches an execution queue.
var getNodesSyntax = sync.OnceValue(func() *regexp.Regexp {
	const word = `\s*(\d+|[A-Za-z][-\w.=]*)`
	return regexp.MustCompile(`^` + word + `([+:#]` + word + `)*$`)
})

// parseRequestedValue parses a resource value as pbs_server does at submission.
func parseRequestedValue(entry *schema.Setting, text string) (policy.Value, error) {
	if entry.Name == "nodes" && !getNodesSyntax().MatchString(text) {
		return nil, fmt.Errorf("%q is not a node specification such as 2:ppn=8", text)
	}
	return torque.ParseValue(entry, text)
}

// ParseReportedResource parses Resource_List.name of a job that pbs_server has accepted, as qstat or the
// accounting log prints it. A resource that the catalogue lacks is returned as Text.
func ParseReportedResource(name, text string) (policy.Value, error) {
	entry := schema.Lookup(schema.Resource, name)
	switch {
	case name == "nodes": // torque.ParseValue applies qmgr's length limit, which a host list may exceed
		_, err := policy.ParseNodeSpec(text)
		return policy.Text(text), err
	case entry == nil || name == "neednodes":
		return policy.Text(text), nil
	default:
		return torque.ParseValue(entry, text)
	}
}

// setMemoryFromSelect sets mem to the total of "select=2:mem=1gb". Torque does this for a command line, but not for a
// directive. A chunk without a valid mem= adds nothing, and a total of 0 leaves mem unchanged.
func (p *parser) setMemoryFromSelect(selection *policy.Setting) {
	total := policy.Size{Unit: policy.KiB}
	for chunk := range strings.SplitSeq(selection.Value.String(), "+") {
		countText, _, _ := strings.Cut(chunk, ":")
		count, _ := strconv.ParseUint(countText, 10, 16)
		_, afterLabel, _ := strings.Cut(chunk, "mem=")
		sizeText, _, _ := strings.Cut(afterLabel, ":")
		value, _ := torque.ParseValue(schema.Lookup(schema.Resource, "mem"), sizeText)
		if size, ok := value.(policy.Size); ok {
			total.Count += max(count, 1) * uint64(size.Bytes()>>policy.KiB)
		}
	}
	if total.Count > 0 {
		p.request.Resources.Set(setting.Resource.Mem.NewSetting(total, selection.Range))
	}
}

// checkExclusiveResources records an error if the request has more than one of nodes, size and mppwidth.
func (p *parser) checkExclusiveResources() {
	var present []*policy.Setting
	for _, name := range []string{"nodes", "size", "mppwidth"} {
		if resource := p.request.Resources.Find(name); resource != nil {
			present = append(present, resource)
		}
	}
	if len(present) < 2 {
		return
	}
	first, second := present[0], present[1]
	p.addErrorOnce(policy.RequestError{Range: second.Range, Message: fmt.Sprintf("qsub refuses %s beside %s", second.Name, first.Name)})
}
