package sbatch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/lang/sbatch"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// parseResult is how sbatch takes an option's value.
type parseResult uint8

const (
	invalid parseResult = iota
	valid
	unsupported
)

// toResult returns valid or invalid.
func toResult(isValid bool) parseResult {
	if isValid {
		return valid
	}
	return invalid
}

// applyOption stores an option in Request.Options and in its typed field; --tasks-per-node is an alias of --ntasks-per-node. It
// records an invalid value in Request.Errors, and one that is not modelled in Request.Unsupported.
func (p *parser) applyOption(option sbatch.Option) {
	name, value := option.Name, option.Value.Text
	if name == "tasks-per-node" {
		name = "ntasks-per-node"
	}
	p.request.Options.Set(policy.Setting{Name: name, Value: policy.Text(value), Range: option.Range})
	switch p.parseValue(name, value) {
	case invalid:
		help := ""
		if strings.Contains(value, "$") {
			help = "sbatch expands no variable in a directive"
		}
		p.addError(option.Range, fmt.Sprintf("%.60q is not a valid value of --%s", value, name), help)
	case unsupported:
		p.addUnsupported(option.Range, fmt.Sprintf("--%s is not modelled", strings.TrimSuffix(name+"="+value, "=")))
	case valid:
	}
}

// maxCount bounds every count and amount, so that their products do not overflow. slurmctld keeps
// the counts for one node or task in 16 bits, and what it makes of a greater one is not modelled.
const (
	maxCount        = 1<<31 - 1
	maxCountPerNode = 1<<16 - 3
)

// parseValue stores value in the request's field for the option with the given long name, and returns how sbatch takes
// it.
func (p *parser) parseValue(name, value string) parseResult {
	r := p.request
	if field := map[string]*string{
		"account": &r.Account, "qos": &r.QOS, "reservation": &r.Reservation, "constraint": &r.Constraint, "prefer": &r.Prefer,
	}[name]; field != nil {
		*field = value
		return valid
	}
	if field := map[string]*int64{
		"ntasks": &r.Tasks, "cpus-per-task": &r.CPUsPerTask, "mincpus": &r.MinCPUsPerNode, "cpus-per-gpu": &r.CPUsPerGPU,
		"ntasks-per-node": &r.TasksPerNode, "ntasks-per-socket": &r.TasksPerSocket, "ntasks-per-core": &r.TasksPerCore, "ntasks-per-gpu": &r.TasksPerGPU,
		"sockets-per-node": &r.SocketsPerNode, "cores-per-socket": &r.CoresPerSocket, "threads-per-core": &r.ThreadsPerCore,
	}[name]; field != nil {
		count, err := strconv.ParseInt(value, 10, 32)
		if err == nil && count > maxCountPerNode && name != "ntasks" {
			return unsupported
		}
		*field = max(count, 0)
		return toResult(err == nil && count > 0)
	}
	switch name {
	case "partition":
		r.Partitions = strings.FieldsFunc(value, func(c rune) bool { return c == ',' })
		return requireSupport(len(r.Partitions) > 0) // only some releases reject an empty list
	case "time":
		return parseMinutes(value, &r.Minutes)
	case "time-min":
		return parseMinutes(value, &r.MinMinutes)
	case "nodes":
		return p.parseNodeRange(value)
	case "mem", "mem-per-cpu", "mem-per-gpu":
		return p.parseMemory(name, value)
	case "tmp":
		return parseMiB(value, &r.TmpDisk)
	case "gres", "gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task":
		return p.parseGresOptions()
	case "gres-flags":
		r.GresFlag = slurm.GresFlag(strings.ToLower(value))
		return requireSupport(r.GresFlag == slurm.EnforceBinding || r.GresFlag == slurm.DisableBinding)
	case "nodelist":
		return parseHostList(value, &r.NodeList)
	case "exclude":
		return parseHostList(value, &r.ExcludeNodes)
	case "licenses":
		r.Licenses = value
		return requireSupport(!strings.ContainsAny(value, "|*()@;=") && !strings.Contains(value+",", ":,")) // only some releases accept NAME=COUNT, or NAME:
	case "exclusive":
		return p.parseExclusive(value)
	case "oversubscribe":
		r.Sharing = slurm.Oversubscribe
	case "overcommit":
		r.Overcommit = true
	case "hold":
		r.Held = true
	case "array":
		return p.parseArray(value)
	case "distribution":
		return requireSupport(slices.Contains([]string{"block", "cyclic", "block:block", "block:cyclic", "cyclic:block", "cyclic:cyclic"}, value))
	default:
		return requireSupport(isNeutral(name, value))
	}
	return valid
}

// requireSupport returns valid if isModelled is set, and otherwise unsupported.
func requireSupport(isModelled bool) parseResult {
	if isModelled {
		return valid
	}
	return unsupported
}

// parseMinutes stores a time in minutes, rounded up. 0, -1 and UNLIMITED give slurm.Unlimited, and more than maxCount seconds
// is unsupported. It overwrites minutes even if text is invalid.
func parseMinutes(text string, minutes *int64) parseResult {
	seconds, ok := slurmconf.ParseTime(text)
	*minutes = (seconds + 59) / 60
	if seconds == 0 {
		*minutes = slurm.Unlimited
	}
	if seconds > maxCount {
		return unsupported
	}
	return toResult(ok || text == "-1" || slurmconf.IsUnlimited(text))
}

// parseMiB stores an amount of memory in mib, rounded up and clamped to maxCount. text is a number with an optional suffix K,
// M, G or T, which may be followed by B. The default is M.
func parseMiB(text string, mib *int64) parseResult {
	count, suffix, ok := scan.CutUnsigned(text)
	kib, isSuffix := map[string]int64{"": 1 << 10, "k": 1, "kb": 1, "m": 1 << 10, "mb": 1 << 10, "g": 1 << 20, "gb": 1 << 20, "t": 1 << 30, "tb": 1 << 30}[strings.ToLower(suffix)]
	if !ok || !isSuffix {
		return invalid
	}
	*mib = min((min(count, maxCount)*kib+1023)/1024, maxCount)
	return valid
}

// parseMemory sets Request.Memory from the option name, which is mem, mem-per-cpu or mem-per-gpu.
func (p *parser) parseMemory(name, value string) parseResult {
	memory := &p.request.Memory
	for memory.Basis = slurm.PerNode; memory.Basis.GetOptionName() != name; {
		memory.Basis++
	}
	return parseMiB(value, &memory.MiB)
}

// parseNodeRange sets MinNodes and MaxNodes from N or MIN-MAX. A list of counts, a step and 0 are unsupported.
func (p *parser) parseNodeRange(text string) parseResult {
	minText, maxText, isRange := strings.Cut(text, "-")
	if !isRange {
		maxText = minText
	}
	minNodes, isMinValid := slurmconf.ParseCount(minText)
	maxNodes, isMaxValid := slurmconf.ParseCount(maxText)
	switch {
	case strings.ContainsAny(text, ",:") || isMinValid && minNodes == 0:
		return unsupported
	case !isMinValid || !isMaxValid || maxNodes < minNodes || maxNodes > maxCount:
		return invalid
	}
	p.request.MinNodes, p.request.MaxNodes = minNodes, maxNodes
	return valid
}

// parseHostList stores text in list if it is empty or a valid host list. Other text is unsupported, such as a path,
// which names a file of hosts.
func parseHostList(text string, list *string) parseResult {
	if _, err := hostlist.Expand(text); text != "" && (err != nil || strings.ContainsAny(text, "/{ ")) {
		return unsupported
	}
	*list = text
	return valid
}

// parseExclusive sets Request.Sharing from the value of --exclusive. Only "", its synonym "exclusive", and "user" are modelled.
func (p *parser) parseExclusive(value string) parseResult {
	switch strings.ToLower(value) {
	case "", "exclusive":
		p.request.Sharing = slurm.Exclusive
	case "user":
		p.request.Sharing = slurm.ExclusiveUser
	case "mcs", "topo", "allocation", "oversubscribe":
		return unsupported
	default:
		return invalid
	}
	return valid
}

// parseGresOptions rebuilds Request.Gres from the current values of --gres, --gpus and --gpus-per-*, without "none" and items
// with a count of 0. It returns unsupported if any item is not modelled.
func (p *parser) parseGresOptions() parseResult {
	r := p.request
	r.Gres = nil
	result := valid
	for _, option := range []struct {
		name, prefix string
		scope        slurm.GresScope
	}{
		{name: "gpus-per-node", prefix: "gpu:", scope: slurm.GresPerNode},
		{name: "gres", scope: slurm.GresPerNode},
		{name: "gpus", prefix: "gpu:", scope: slurm.GresPerJob},
		{name: "gpus-per-socket", prefix: "gpu:", scope: slurm.GresPerSocket},
		{name: "gpus-per-task", prefix: "gpu:", scope: slurm.GresPerTask},
	} {
		for item := range strings.FieldsFuncSeq(r.Options.Text(option.name), func(c rune) bool { return c == ',' }) {
			switch gres, ok := slurm.ParseGres(option.prefix + strings.TrimPrefix(item, "gres/")); {
			case strings.EqualFold(item, "none"):
			// Whether a word that starts with a digit, such as 2080ti, is a type depends on the release.
			case !ok || gres.Name == "mps" || gres.Name == "shard" || strings.ContainsAny(item, "=$(") || gres.Name == "gpu" && gres.Count > maxCountPerNode:
				result = unsupported
			case gres.Count > 0:
				r.Gres = append(r.Gres, slurm.GresRequest{Name: gres.Name, Type: gres.Type, Count: gres.Count, Scope: option.scope})
			}
		}
	}
	return result
}

// parseArray sets Request.Array from indexes such as "1-9:2,20%4". Like Slurm, it ignores the text from a "%" to the next
// comma. A "%" without an index, on which releases differ, is unsupported, and a list with millions of indexes can be.
func (p *parser) parseArray(text string) parseResult {
	const maxIndex = 4_000_000 // no MaxArraySize admits a greater one
	array := &slurm.ArrayRequest{Text: text}
	var indexes bitset.BitSet
	var indexCount int64 // with repetitions
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		item, _, _ = strings.Cut(item, "%")
		if item == "" {
			return unsupported
		}
		first, rest, ok := scan.CutUnsigned(strings.Trim(item, "[]"))
		last, step := first, int64(1)
		if after, isRange := strings.CutPrefix(rest, "-"); ok && isRange {
			last, rest, ok = scan.CutUnsigned(after)
			if after, hasStep := strings.CutPrefix(rest, ":"); ok && hasStep {
				step, rest, ok = scan.CutUnsigned(after)
				array.MaxStep = max(array.MaxStep, step)
			}
		}
		if !ok || rest != "" || last < first || step == 0 {
			return invalid
		}
		array.MaxIndex = max(array.MaxIndex, last)
		indexCount += min(last-first, maxIndex) / step
		if indexCount > 2*maxIndex {
			return unsupported
		}
		for index := first; index <= last && array.MaxIndex <= maxIndex; index += min(step, maxIndex) {
			indexes.Set(uint(index))
		}
	}
	if strings.Trim(text, ",") == "" {
		return invalid
	}
	array.TaskCount = max(int64(indexes.Count()), 1)
	p.request.Array = array
	return valid
}

// applyHint sets the request's threads and cores from --hint, or records an invalid value. Like sbatch, it ignores --hint
// beside --ntasks-per-core, --threads-per-core, --cores-per-socket or --sockets-per-node.
func (p *parser) applyHint() {
	r := p.request
	hint := r.Options.Find("hint")
	if hint == nil || r.TasksPerCore+r.ThreadsPerCore+r.CoresPerSocket+r.SocketsPerNode > 0 {
		return
	}
	switch strings.ToLower(hint.Value.String()) {
	case "nomultithread", "compute_bound":
		r.ThreadsPerCore = 1
	case "memory_bound":
		r.ThreadsPerCore, r.CoresPerSocket = 1, 1
	case "multithread":
	default:
		p.addError(hint.Range, fmt.Sprintf("%.60q is not a valid value of --hint", hint.Value), "")
	}
}
