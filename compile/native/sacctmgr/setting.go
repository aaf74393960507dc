package sacctmgr

import (
	"errors"
	"slices"

	"github.com/qpolicy/qpolicy/lang/sacctmgr"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// ListSettableOptions returns the options of a QOS, or of an association and its user, that a policy may set, under
// the names that sacctmgr dump prints. It omits the old names, and the options that place a record or reset its usage.
func ListSettableOptions(isQOS bool) (names []string) {
	for _, option := range listOptions(isQOS) {
		_, isOld := singleResourceOptions[option.name]
		switch {
		case option.name == "QOSLevel":
			names = append(names, "QOS")
		case !isOld && option.aliasOf == "" && !slices.Contains([]string{"Parent", "Partition", "DefaultAccount", "AdminLevel", "RawUsage"}, option.name):
			names = append(names, option.name)
		}
	}
	return names
}

// SetQOSOption applies an option in the syntax of a dump to a QOS.
func SetQOSOption(qos *slurm.QOSRecord, option policy.Setting) error {
	return applyOption(newQOSTarget(qos), option)
}

// SetAssociationOption applies an option in the syntax of a dump to an association, or to its user unless that is nil.
func SetAssociationOption(association *slurm.Association, user *slurm.UserRecord, option policy.Setting) error {
	return applyOption(newAssociationTarget(association, user), option)
}

// applyOption stores option in target; an empty value is skipped. It returns an error if sacctmgr would refuse, ignore or
// misread the option, and may have modified target even then.
func applyOption(target target, option policy.Setting) error {
	var log policy.StatementLog
	r := reader{cluster: &slurm.Cluster{}, log: &log, keys: optionCache{}}
	parsed := sacctmgr.Option{Key: slurmconf.NewSpan(option.Name, option.Range), Operator: "=", Value: slurmconf.NewSpan(option.Value.String(), option.Range)}
	r.readOptions(sacctmgr.Record{Options: []sacctmgr.Option{parsed}}, target)
	if len(log) > 0 {
		return errors.New(log[0].Message)
	}
	return r.err
}
