// Package directmap maps the keys of users, accounts and QOS one to one to the values of Slurm's database. Building
// and importing use the same table, in opposite directions.
package directmap

import (
	"math"
	"slices"
	"strconv"

	"github.com/qpolicy/qpolicy/compile/internal/literal"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// gpuTRES is the trackable resource of GPUs of any type.
const gpuTRES = "gres/gpu"

// Binding pairs a numeric key of one declaration with the value of one database record.
type Binding struct {
	Key     string // with dots between blocks: "max.cores"
	Setting string // "MaxTRESPerJob=cpu"

	accessor accessor
	count    *slurm.Count // the value, unless it is an item of list
	list     *slurm.TRES
	item     string
}

// accessor reads and writes a field of a policy in the unit of the database.
type accessor struct {
	get func() slurm.Count
	set func(slurm.Count) bool // returns false if the language has no such value
}

// newCountAccessor returns the accessor of a count. It reads unlimited as unset, and refuses to write less than
// minimum.
func newCountAccessor(field *policy.Optional[policy.Int], minimum int64) accessor {
	return newScaledAccessor(field, 1, minimum, math.MaxInt32)
}

// newScaledAccessor returns the accessor of a field whose unit is 1/scale of the database's. get rounds up, and returns
// unlimited as unset. set refuses a value below minimum, which is in the database's unit, or above maximum, which is in
// the field's.
func newScaledAccessor[T ~int64](field *policy.Optional[T], scale, minimum, maximum int64) accessor {
	return accessor{
		get: func() slurm.Count {
			if !field.IsSet || field.Value == policy.Unlimited {
				return slurm.Count{}
			}
			return policy.NewOptional((int64(field.Value)+scale-1)/scale, field.Range)
		},
		set: func(count slurm.Count) bool {
			isValid := minimum <= count.Value && count.Value <= maximum/scale
			if isValid {
				*field = policy.NewOptional(T(count.Value*scale), count.Range)
			}
			return isValid
		},
	}
}

// newMinuteAccessor returns the accessor of a field in seconds, which the database holds in minutes.
func newMinuteAccessor[T ~int64](field *policy.Optional[T]) accessor {
	return newScaledAccessor(field, int64(policy.Minute), 1, int64(policy.Forever)-1)
}

// newMemoryAccessor returns the accessor of a size, which the database holds in MiB. It reads a smaller size as 1 MiB.
func newMemoryAccessor(field *policy.Optional[policy.Size]) accessor {
	return accessor{
		get: func() slurm.Count {
			return slurm.Count{Value: max(field.Value.MB(), 1), Range: field.Range, IsSet: field.IsSet}
		},
		set: func(count slurm.Count) bool {
			size, isValid := ToSize(count.Value)
			if isValid {
				*field = policy.NewOptional(size, count.Range)
			}
			return isValid
		},
	}
}

// ToSize converts MiB to a size of the policy language. The second result is false if mebibytes is not positive, is
// unlimited, or is too large for the language.
func ToSize(mebibytes int64) (policy.Size, bool) {
	size, isValid := literal.ParseSize(strconv.FormatInt(mebibytes, 10) + "MiB")
	return size.Normalize(), isValid && mebibytes > 0 && mebibytes < setting.Unlimited
}

// Lower copies the value of the policy key, if it has one, to the database record.
func (b Binding) Lower() {
	switch value := b.accessor.get(); {
	case !value.IsSet:
	case b.list != nil:
		b.list.Set(b.item, value)
	default:
		*b.count = value
	}
}

// Lift moves the value of the database record to the policy key, and unsets it in the record. It does nothing if the
// record has no value, or the key cannot hold it.
func (b Binding) Lift() {
	switch target := b.GetTarget(); {
	case !target.IsSet || !b.accessor.set(target):
	case b.list == nil:
		*b.count = slurm.Count{}
	default:
		*b.list = slices.DeleteFunc(slices.Clone(*b.list), func(other slurm.TRESCount) bool { return other.Name == b.item })
	}
}

// bindCount returns the binding of the policy key to count, a value of a record that sacctmgr calls name.
func bindCount(key, name string, field accessor, count *slurm.Count) Binding {
	return Binding{Key: key, Setting: name, accessor: field, count: count}
}

// bindItem returns the binding of the policy key to one item, such as "cpu", of a TRES list that sacctmgr calls name.
func bindItem(key, name string, field accessor, list *slurm.TRES, item string) Binding {
	return Binding{Key: key, Setting: name + "=" + item, accessor: field, list: list, item: item}
}

// bindJobSize returns the bindings of cores, memory, nodes and gpus in the policy's block, max or min, to the items of
// list, which sacctmgr calls name.
func bindJobSize(block, name string, size *policy.JobSize, list *slurm.TRES) []Binding {
	return []Binding{
		bindItem(block+".cores", name, newCountAccessor(&size.Cores, 1), list, "cpu"),
		bindItem(block+".memory", name, newMemoryAccessor(&size.Memory), list, "mem"),
		bindItem(block+".nodes", name, newCountAccessor(&size.Nodes, 1), list, "node"),
		bindItem(block+".gpus", name, newCountAccessor(&size.GPUs, 0), list, gpuTRES),
	}
}

// bindUsage is bindJobSize for the hard levels of a limit or limit_per_user block.
func bindUsage(block, name string, limits *policy.Limits, list *slurm.TRES) []Binding {
	return []Binding{
		bindItem(block+".cores", name, newCountAccessor(&limits.Cores.Hard, 1), list, "cpu"),
		bindItem(block+".memory", name, newMemoryAccessor(&limits.Memory), list, "mem"),
		bindItem(block+".nodes", name, newCountAccessor(&limits.Nodes, 1), list, "node"),
		bindItem(block+".gpus", name, newCountAccessor(&limits.GPUs, 0), list, gpuTRES),
	}
}

// bindSharedLimits returns the bindings of the limits that both a QOS and an association have: max, max_queued and
// limit.
func bindSharedLimits(credential *policy.CredentialPolicy, record *slurm.SharedLimits) []Binding {
	limits := &credential.Limits
	return slices.Concat([]Binding{
		bindCount("max.walltime", "MaxWall", newMinuteAccessor(&credential.Max.Walltime), &record.MaxWallPerJob),
		bindCount("max_queued", "GrpSubmitJobs", newCountAccessor(&credential.MaxQueued, 1), &record.GrpSubmitJobs),
		bindCount("limit.jobs", "GrpJobs", newCountAccessor(&limits.Jobs.Hard, 1), &record.GrpJobs),
		bindCount("limit.idle_jobs", "GrpJobsAccrue", newCountAccessor(&limits.Jobs.Idle, 1), &record.GrpJobsAccrue),
		bindItem("limit.core_time", "GrpTRESRunMins", newMinuteAccessor(&limits.CoreTime.Hard), &record.GrpTRESRunMins, "cpu"),
	}, bindJobSize("max", "MaxTRESPerJob", &credential.Max, &record.MaxTRESPerJob), bindUsage("limit", "GrpTRES", limits, &record.GrpTRES))
}

// bindPriority returns the binding of the key priority to the Priority of a record.
func bindPriority(credential *policy.CredentialPolicy, priority *slurm.Count) Binding {
	const maxPriority = 1e9
	return bindCount("priority", "Priority", newScaledAccessor(&credential.Priority, 1, 0, maxPriority), priority)
}

// BindQOS pairs each numeric key of a QOS, or of a queue, with its value in record, the Slurm QOS for it. It copies
// nothing.
func BindQOS(credential *policy.CredentialPolicy, record *slurm.QOSRecord) []Binding {
	return slices.Concat([]Binding{
		bindPriority(credential, &record.Priority),
		bindCount("limit_per_user.jobs", "MaxJobsPerUser", newCountAccessor(&credential.PerUser.Jobs.Hard, 1), &record.MaxJobsPerUser),
		bindCount("max_queued_per_user", "MaxSubmitJobsPerUser", newCountAccessor(&credential.MaxQueuedPerUser, 1), &record.MaxSubmitJobsPerUser),
	}, bindSharedLimits(credential, &record.SharedLimits),
		bindJobSize("min", "MinTRESPerJob", &credential.Min, &record.MinTRESPerJob),
		bindUsage("limit_per_user", "MaxTRESPerUser", &credential.PerUser, &record.MaxTRESPerUser))
}

// BindAssociation pairs each numeric key of an account, a group, a user or a member with its value in record. It copies
// nothing.
func BindAssociation(credential *policy.Credential, record *slurm.Association) []Binding {
	bindings := append(bindSharedLimits(&credential.CredentialPolicy, &record.SharedLimits),
		bindPriority(&credential.CredentialPolicy, &record.Priority),
		bindCount("shares", "Fairshare", newCountAccessor(&credential.Shares, 0), &record.Fairshare))
	if credential.Scope != schema.AccountCfg {
		return bindings
	}
	return append(bindings, // each association below the account inherits these
		bindCount("limit_per_user.jobs", "MaxJobs", newCountAccessor(&credential.PerUser.Jobs.Hard, 1), &record.MaxJobs),
		bindCount("max_queued_per_user", "MaxSubmitJobs", newCountAccessor(&credential.MaxQueuedPerUser, 1), &record.MaxSubmitJobs))
}

// GetValue returns the value of the policy key, in the unit of the database.
func (b Binding) GetValue() slurm.Count { return b.accessor.get() }

// CountsGPUs reports whether the binding limits GPUs, which AccountingStorageTRES must then list.
func (b Binding) CountsGPUs() bool { return b.item == gpuTRES && b.accessor.get().IsSet }

// GetTarget returns the value that the database record has now, which may be unset.
func (b Binding) GetTarget() slurm.Count {
	if b.list == nil {
		return *b.count
	}
	if item := b.list.Find(b.item); item != nil {
		return policy.NewOptional(item.Count, item.Range)
	}
	return slurm.Count{}
}
