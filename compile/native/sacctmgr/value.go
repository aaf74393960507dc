package sacctmgr

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/sacctmgr"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// maxResourceCount bounds the items of one TRES list.
const maxResourceCount = 1000

// refuseValue logs that sacctmgr load fails because the value of the option name is not what expected describes, such
// as "a time".
func (r *reader) refuseValue(name string, value slurmconf.Span, expected string) {
	r.refuse(diag.Finding{Rule: slurmlog.RuleBadValue, Range: value.Range, Message: fmt.Sprintf("%s=%.60s is not %s", name, value.Text, expected)})
}

// setCount sets a limit, a weight or a time in minutes. A negative number clears it. So does a number from MaxUint32
// on, and Fairshare=parent sets UsesParentFairshare instead.
func (r *reader) setCount(target target, field *slurm.Count, name string, value slurmconf.Span) {
	count, err := strconv.ParseInt(value.Text, 10, 64)
	isTime := strings.Contains(name, "Wall")
	seconds, isValidTime := int64(0), false
	if isTime {
		seconds, isValidTime = slurmconf.ParseTime(value.Text)
	}
	switch {
	case name == "Fairshare" && (count == math.MaxInt32 || strings.EqualFold(value.Text, "parent")):
		target.association.UsesParentFairshare = true
	case isValidTime:
		*field = policy.NewOptional((seconds+59)/60, value.Range)
	case err == nil && (count < 0 || count >= math.MaxUint32), isTime && slurmconf.IsUnlimited(value.Text):
		*field = slurm.Count{}
	case isTime:
		r.refuseValue(name, value, "a time")
	case err != nil:
		r.refuseValue(name, value, "a whole number")
	default:
		*field = policy.NewOptional(count, value.Range)
	}
}

// setFactor sets field to a finite number, and refuses other text. A negative number leaves field unchanged.
func (r *reader) setFactor(field *policy.Optional[float64], name string, value slurmconf.Span) {
	factor, err := strconv.ParseFloat(value.Text, 64)
	if err != nil || math.IsNaN(factor) || math.IsInf(factor, 0) {
		r.refuseValue(name, value, "a number")
	} else if factor >= 0 {
		*field = policy.NewOptional(factor, value.Range)
	}
}

// setName sets field to value, in lower case as the database stores it unless name is AdminLevel. -1 clears the field.
func setName(field *policy.Optional[string], name string, value slurmconf.Span) {
	switch {
	case value.Text == "-1":
		*field = policy.Optional[string]{}
	case name == "AdminLevel":
		*field = policy.NewOptional(value.Text, value.Range)
	default:
		*field = policy.NewOptional(strings.ToLower(value.Text), value.Range)
	}
}

// setTRES merges the NAME=COUNT items of list into field, and refuses invalid ones. NAME may be the ID of a built-in
// TRES.
func (r *reader) setTRES(field *slurm.TRES, list slurmconf.Span) {
	for item := range list.Items() {
		name, _, hasCount := strings.Cut(strings.ToLower(item.Text), "=")
		if id, err := strconv.Atoi(name); err == nil && id > 0 && id <= len(slurm.BuiltInTRES) {
			name = slurm.BuiltInTRES[id-1]
		}
		if !hasCount || !slices.Contains(slurm.BuiltInTRES, name) && !strings.Contains(name, "/") {
			r.refuse(diag.Finding{
				Rule: slurmlog.RuleBadValue, Range: item.Range, Message: fmt.Sprintf("%.60q is not a TRES with a count", item.Text),
				Help: "write cpu, mem, node, billing, gres/NAME or license/NAME, then =COUNT",
			})
			continue
		}
		r.setResource(field, name, item.From(strings.IndexByte(item.Text, '=')+1), item.Range)
	}
}

// setResource replaces the item name of field, a TRES list, with countText. A negative count only removes the item. Memory and
// burst buffers are in MiB, and a suffix scales by powers of 1024; any other suffix is logged as misread. More than
// maxResourceCount items set r.err.
func (r *reader) setResource(field *slurm.TRES, name string, countText slurmconf.Span, location diag.Range) {
	*field = slices.DeleteFunc(*field, func(item slurm.TRESCount) bool { return item.Name == name })
	count, suffix, _ := scan.CutInteger(countText.Text, 10)
	if count < 0 || count == math.MaxInt64 {
		return
	}
	if suffix != "" {
		exponent := strings.IndexByte("kmgtp", strings.ToLower(suffix)[0]) + 1
		isInMiB := name == "mem" || strings.HasPrefix(name, "bb/")
		if isInMiB {
			exponent -= 2
		}
		for range exponent {
			count = min(count, math.MaxInt64>>10) << 10
		}
		if exponent < 0 || exponent == 0 && !isInMiB {
			r.report(policy.Misread, diag.Finding{
				Rule: slurmlog.RuleMisreadValue, Range: location, Message: fmt.Sprintf("sacctmgr load reads %s=%.40s as %d", name, countText.Text, count),
				Help: "write a whole number, with an optional suffix M, G or T",
			})
		}
	}
	if len(*field) == maxResourceCount {
		r.err = fmt.Errorf("%s: %w", location, diag.NewLimitError("a TRES list may have at most %d items", maxResourceCount))
		return
	}
	*field = append(*field, slurm.TRESCount{Name: name, Count: count, Range: location})
}

// qosFlags are the flags of a QOS. A dump may abbreviate them, and the first match applies.
var qosFlags = []string{
	"DenyOnLimit", "EnforceUsageThreshold", "PartitionMinNodes", "PartitionMaxNodes", "PartitionTimeLimit", "RequiresReservation",
	"OverPartQOS", "NoReserve", "NoDecay", "Relative", "UsageFactorSafe", "PartQOS",
}

// setList appends the items of option to field: flags under their full names, preemption modes in upper case, or QOS
// names in lower case. With += or -=, each item of QOSLevel gets that sign; for other options, -= adds nothing. -1
// leaves field unchanged.
func (r *reader) setList(field *policy.Optional[[]string], name string, option sacctmgr.Option) {
	if option.Value.Text == "-1" {
		return
	}
	sign := strings.TrimSuffix(option.Operator, "=")
	items := field.Value
	for item := range option.Value.Items() {
		item = item.Trim()
		switch {
		case item.Text == "":
		case name == "QOSLevel":
			items = append(items, sign+strings.ToLower(item.Text))
		case sign == "-": // there is nothing to remove from a new QOS
		case name == "Flags":
			if flag := r.parseFlag(item); flag != "" {
				items = append(items, flag)
			}
		case name == "PreemptMode":
			items = append(items, strings.ToUpper(item.Text))
		default:
			items = append(items, strings.ToLower(item.Text))
		}
	}
	*field = policy.NewOptional(items, option.Value.Range)
}

// parseFlag returns the first QOS flag that item abbreviates. If there is none, it logs a refusal and returns "".
func (r *reader) parseFlag(item slurmconf.Span) string {
	for _, flag := range qosFlags {
		if len(item.Text) <= len(flag) && strings.EqualFold(item.Text, flag[:len(item.Text)]) {
			return flag
		}
	}
	r.refuse(diag.Finding{
		Rule: slurmlog.RuleBadValue, Range: item.Range, Message: fmt.Sprintf("%.60q is not a flag of a QOS", item.Text),
		Help: cmp.Or(diag.FormatSuggestion(item.Text, qosFlags), "choose from "+strings.Join(qosFlags, ", ")),
	})
	return ""
}
