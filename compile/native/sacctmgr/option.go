package sacctmgr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/sacctmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// target is what the options of one line set: a QOS, or an association and perhaps its user.
type target struct {
	qos           *slurm.QOSRecord
	association   *slurm.Association
	user          *slurm.UserRecord
	otherSettings *policy.Settings
}

// newAssociationTarget returns the target for the options of an association and of its user. If user is nil, the
// options of a user are discarded.
func newAssociationTarget(association *slurm.Association, user *slurm.UserRecord) target {
	if user == nil {
		user = &slurm.UserRecord{} // sacctmgr load accepts a user's options on any line, and discards them
	}
	return target{association: association, user: user, otherSettings: &association.OtherSettings}
}

func newQOSTarget(qos *slurm.QOSRecord) target {
	return target{qos: qos, otherSettings: &qos.OtherSettings}
}

// findField returns a pointer to the field that holds the named option, or nil if the model has none.
func (t target) findField(name string) any {
	switch name {
	case "Partition":
		return &t.association.Partition
	case "QOSLevel": // sacctmgr dump abbreviates these two
		name = "QOS"
	case "MinPrioThreshold":
		name = "MinPrioThresh"
	}
	if t.qos != nil {
		return t.qos.FindFieldValue(name)
	}
	return cmp.Or(t.association.FindFieldValue(name), t.user.FindFieldValue(name))
}

// optionName is a name of an option. A key may be any prefix of it that has at least minLength characters.
type optionName struct {
	name      string
	minLength int
	aliasOf   string
}

// The names of the options, in the order in which sacctmgr tries them.
var (
	groupOptions = []optionName{
		{name: "GrpCPUMins", minLength: 7}, {name: "GrpCPURunMins", minLength: 7}, {name: "GrpCPUs", minLength: 7},
		{name: "GrpJobs", minLength: 4}, {name: "GrpJobsAccrue", minLength: 8}, {name: "GrpMemory", minLength: 4},
		{name: "GrpNodes", minLength: 4}, {name: "GrpSubmitJobs", minLength: 4}, {name: "GrpTRES", minLength: 7},
		{name: "GrpTRESMins", minLength: 8}, {name: "GrpTRESRunMins", minLength: 8}, {name: "GrpWall", minLength: 4},
	}
	jobOptions = []optionName{
		{name: "MaxCPUMinsPerJob", minLength: 7}, {name: "MaxCPUsPerJob", minLength: 7}, {name: "MaxNodesPerJob", minLength: 4},
		{name: "MaxTRESPerJob", minLength: 7}, {name: "MaxTRESPJ", minLength: 9, aliasOf: "MaxTRESPerJob"},
		{name: "MaxTRESPerNode", minLength: 11}, {name: "MaxTRESPN", minLength: 9, aliasOf: "MaxTRESPerNode"},
		{name: "MaxTRESMinsPerJob", minLength: 8}, {name: "MaxTRESMinsPJ", minLength: 13, aliasOf: "MaxTRESMinsPerJob"},
		{name: "MaxWallDurationPerJob", minLength: 4}, {name: "MinPrioThreshold", minLength: 4}, {name: "TresDecayHalfLife", minLength: 4},
	}
	associationOptions = []optionName{
		{name: "AdminLevel", minLength: 2}, {name: "Coordinator", minLength: 2}, {name: "Classification", minLength: 2},
		{name: "DefaultAccount", minLength: 8}, {name: "DefaultWCKey", minLength: 8}, {name: "Description", minLength: 3},
		{name: "Organization", minLength: 1}, {name: "Partition", minLength: 1}, {name: "WCKeys", minLength: 2},
		{name: "Comment", minLength: 2}, {name: "DefaultQOS", minLength: 8}, {name: "Fairshare", minLength: 1},
		{name: "Shares", minLength: 1, aliasOf: "Fairshare"}, {name: "MaxCPURunMins", minLength: 7}, {name: "MaxJobs", minLength: 4},
		{name: "MaxJobsAccrue", minLength: 8}, {name: "MaxSubmitJobs", minLength: 4}, {name: "MaxTRESRunMins", minLength: 8},
		{name: "Parent", minLength: 2}, {name: "Priority", minLength: 2}, {name: "QOSLevel", minLength: 1},
	}
	qosOptions = []optionName{
		{name: "Description", minLength: 1}, {name: "Flags", minLength: 2}, {name: "GraceTime", minLength: 3}, {name: "LimitFactor", minLength: 6},
		{name: "MaxCPUsPerUser", minLength: 11}, {name: "MaxCPUsPU", minLength: 9, aliasOf: "MaxCPUsPerUser"},
		{name: "MaxJobsAccruePerAccount", minLength: 17}, {name: "MaxJobsAccruePA", minLength: 15, aliasOf: "MaxJobsAccruePerAccount"},
		{name: "MaxJobsAccruePerUser", minLength: 17}, {name: "MaxJobsAccruePU", minLength: 15, aliasOf: "MaxJobsAccruePerUser"},
		{name: "MaxJobsPerAccount", minLength: 11}, {name: "MaxJobsPA", minLength: 9, aliasOf: "MaxJobsPerAccount"},
		{name: "MaxJobsPerUser", minLength: 4}, {name: "MaxJobsPU", minLength: 4, aliasOf: "MaxJobsPerUser"},
		{name: "MaxNodesPerUser", minLength: 12}, {name: "MaxNodesPU", minLength: 10, aliasOf: "MaxNodesPerUser"},
		{name: "MaxSubmitJobsPerAccount", minLength: 17}, {name: "MaxSubmitJobsPA", minLength: 15, aliasOf: "MaxSubmitJobsPerAccount"},
		{name: "MaxSubmitJobsPerUser", minLength: 4}, {name: "MaxSubmitJobsPU", minLength: 4, aliasOf: "MaxSubmitJobsPerUser"},
		{name: "MaxTRESPerAccount", minLength: 11}, {name: "MaxTRESPA", minLength: 9, aliasOf: "MaxTRESPerAccount"},
		{name: "MaxTRESPerUser", minLength: 11}, {name: "MaxTRESPU", minLength: 9, aliasOf: "MaxTRESPerUser"},
		{name: "MaxTRESRunMinsPerAccount", minLength: 24}, {name: "MaxTRESRunMinsPerAcct", minLength: 20, aliasOf: "MaxTRESRunMinsPerAccount"},
		{name: "MaxTRESRunMinsPA", minLength: 16, aliasOf: "MaxTRESRunMinsPerAccount"},
		{name: "MaxTRESRunMinsPerUser", minLength: 20}, {name: "MaxTRESRunMinsPU", minLength: 16, aliasOf: "MaxTRESRunMinsPerUser"},
		{name: "MinCPUsPerJob", minLength: 7}, {name: "MinTRESPerJob", minLength: 7}, {name: "PreemptMode", minLength: 8},
		{name: "Preempt", minLength: 7}, {name: "PreemptExemptTime", minLength: 8}, {name: "Priority", minLength: 3},
		{name: "RawUsage", minLength: 7}, {name: "UsageFactor", minLength: 6}, {name: "UsageThreshold", minLength: 6},
	}
)

// listOptions returns the options of a QOS line, or else of a Cluster, Account or User line, in the order in which
// sacctmgr tries them.
func listOptions(isQOS bool) []optionName {
	if isQOS {
		return slices.Concat(qosOptions, groupOptions, jobOptions)
	}
	return slices.Concat(associationOptions, groupOptions, jobOptions)
}

// optionCache maps a key, as written, to the name of its option, or to "".
type optionCache map[optionSpelling]string

type optionSpelling struct {
	key   string
	isQOS bool
}

// resolveKey returns the name of the first option that a key abbreviates, with an alias resolved, or "". It caches
// the result.
func (c optionCache) resolveKey(spelling optionSpelling) string {
	name, isCached := c[spelling]
	if isCached {
		return name
	}
	for _, option := range listOptions(spelling.isQOS) {
		if length := len(spelling.key); length >= option.minLength && length <= len(option.name) && strings.EqualFold(spelling.key, option.name[:length]) {
			name = option.name
			if option.aliasOf != "" {
				name = option.aliasOf
			}
			break
		}
	}
	c[spelling] = name
	return name
}

// readOptions applies the options of record to target, and refuses malformed and unknown ones. It skips an option
// with an empty value.
func (r *reader) readOptions(record sacctmgr.Record, target target) {
	for _, option := range record.Options {
		name := r.keys.resolveKey(optionSpelling{key: option.Key.Text, isQOS: target.qos != nil})
		switch {
		case option.Operator == "":
			r.refuse(diag.Finding{
				Rule: slurmlog.RuleSyntax, Range: option.Key.Range, Message: fmt.Sprintf("%.40q is not of the form Option=Value", option.Key.Text),
				Help: "put a value that has a colon between quotes",
			})
		case option.Value.Text == "": // sacctmgr discards it
		case name == "":
			r.reportUnknownOption(record, option, target.qos != nil)
		default:
			r.setOption(target, name, option)
		}
	}
}

// reportUnknownOption refuses an option that record, a QOS if isQOS is set, cannot have, and suggests what was meant.
func (r *reader) reportUnknownOption(record sacctmgr.Record, option sacctmgr.Option, isQOS bool) {
	var names []string
	for _, known := range listOptions(isQOS) {
		names = append(names, known.name)
	}
	help := diag.FormatSuggestion(option.Key.Text, names)
	if r.keys.resolveKey(optionSpelling{key: option.Key.Text, isQOS: !isQOS}) != "" {
		help = map[bool]string{true: "it is an option of an account or a user", false: "it is an option of a QOS"}[isQOS]
	}
	r.refuse(diag.Finding{
		Rule: slurmlog.RuleUnknownKey, Range: option.Key.Range, Help: help,
		Message: fmt.Sprintf("%.60s is not an option of a %s line", option.Key.Text, record.Entity.Text),
	})
}

// setOption stores the option with the given name in its field of target, or else among its other settings, and logs an invalid
// value. An old option such as GrpCPUs sets one item of the equivalent TRES list.
func (r *reader) setOption(target target, name string, option sacctmgr.Option) {
	value := option.Value
	if equivalent, isSingleResource := singleResourceOptions[name]; isSingleResource {
		r.setResource(target.findField(equivalent.name).(*slurm.TRES), equivalent.resource, value, value.Range)
		return
	}
	switch field := target.findField(name).(type) {
	case *slurm.Count:
		r.setCount(target, field, name, value)
	case *slurm.TRES:
		r.setTRES(field, value)
	case *policy.Optional[float64]:
		r.setFactor(field, name, value)
	case *policy.Optional[[]string]:
		r.setList(field, name, option)
	case *policy.Optional[string]:
		setName(field, name, value)
	case *string:
		*field = value.Text
	default:
		target.otherSettings.Set(policy.Setting{Name: name, Value: policy.Text(value.Text), Range: value.Range})
	}
}

// singleResourceOptions are the old options that set one item of a TRES list.
var singleResourceOptions = map[string]struct{ name, resource string }{
	"GrpCPUMins":       {name: "GrpTRESMins", resource: "cpu"},
	"GrpCPURunMins":    {name: "GrpTRESRunMins", resource: "cpu"},
	"GrpCPUs":          {name: "GrpTRES", resource: "cpu"},
	"GrpMemory":        {name: "GrpTRES", resource: "mem"},
	"GrpNodes":         {name: "GrpTRES", resource: "node"},
	"MaxCPUMinsPerJob": {name: "MaxTRESMinsPerJob", resource: "cpu"},
	"MaxCPURunMins":    {name: "MaxTRESRunMins", resource: "cpu"},
	"MaxCPUsPerJob":    {name: "MaxTRESPerJob", resource: "cpu"},
	"MaxCPUsPerUser":   {name: "MaxTRESPerUser", resource: "cpu"},
	"MaxNodesPerJob":   {name: "MaxTRESPerJob", resource: "node"},
	"MaxNodesPerUser":  {name: "MaxTRESPerUser", resource: "node"},
	"MinCPUsPerJob":    {name: "MinTRESPerJob", resource: "cpu"},
}
