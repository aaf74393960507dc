// Package setting has a typed key for each Torque, Maui and Slurm setting in the catalogue. The compiler checks
// the name and the value type, and the key supplies the catalogue's default:
//
//	setting.Maui.ResDepth.Get(cluster.Maui.Parameters)    // policy.Int; 24 if unset
//	setting.ResourcesMax.Walltime.Lookup(queue.Settings)  // policy.Duration, and whether it is set
//
// The keys are grouped by scope: Server, Queue, Node, Resource and MOM for Torque, with ResourcesMax,
// ResourcesMin, ResourcesDefault and ResourcesAvailable for the resource lists; Maui for the parameters of
// maui.cfg; Credential, NodeCfg, SRCfg, RMCfg, SchedCfg and AMCfg for the attributes of its statements.
// "go generate ./policy/schema" writes them.
//
// # Slurm
//
// Slurm has the global parameters of slurm.conf; SlurmNode, SlurmPartition, SlurmNodeSet and SlurmDownNodes
// the keys of its records; SlurmGres, Cgroup, SlurmSwitch and SlurmDBD those of gres.conf, cgroup.conf,
// topology.conf and slurmdbd.conf. An old name, such as Procs or Shared, is stored under the current one.
//
//	times (seconds, minutes, D-HH:MM:SS)  policy.Duration; MaxTime and DefaultTime are rounded up to minutes
//	integers, ports and megabytes         policy.Int; memory is in MiB
//	UNLIMITED and INFINITE                the constant Unlimited, as an Int or a Duration
//	YES and NO                            policy.Bool
//	enums and plugins                     policy.Text in the catalogue's spelling: "DRAIN", "select/cons_tres"
//	flags                                 policy.List in the catalogue's spelling: "CR_Core_Memory"
//	other comma-separated lists           policy.List as written, but account and QOS names in lower case
//	host lists and everything else        policy.Text as written; OverSubscribe in upper case: "FORCE:4"
//
// AllowAccounts, AllowGroups, AllowQos and AllocNodes keep the value ALL, as List{"ALL"}.
// A setting whose default depends on the release has a ReleaseKey:
//
//	setting.Slurm.SelectType.Get(cluster.Parameters, release)
package setting

import (
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Key identifies a setting whose value has type T.
type Key[T policy.Value] struct {
	Name    string // as in policy.Setting.Name
	Default T      // the daemon's default, or the zero value if the catalogue has none
}

// Get returns the value in settings, or Default if the setting is unset.
func (k Key[T]) Get(settings policy.Settings) T { return settings.GetOrDefault(k.Name, k.Default) }

// Lookup returns the value in settings and whether it is set. It does not apply Default.
func (k Key[T]) Lookup(settings policy.Settings) (T, bool) { return settings.Get[T](k.Name) }

// Find returns the setting with its source ranges, or nil if it is unset.
func (k Key[T]) Find(settings policy.Settings) *policy.Setting { return settings.Find(k.Name) }

// IsSet reports whether settings contains the setting.
func (k Key[T]) IsSet(settings policy.Settings) bool { return settings.Has(k.Name) }

// GetRange returns the source range of the value, or the zero range if the setting is unset.
func (k Key[T]) GetRange(settings policy.Settings) diag.Range { return settings.GetRange(k.Name) }

// NewSetting returns a setting of this key with the given value and source range.
func (k Key[T]) NewSetting(value T, source diag.Range) policy.Setting {
	return policy.Setting{Name: k.Name, Value: value, Range: source}
}

// WithIndex returns the key of an indexed Maui parameter, such as RESERVATIONDEPTH[1].
func (k Key[T]) WithIndex(index string) Key[T] {
	k.Name += "[" + index + "]"
	return k
}

// Unlimited is Slurm's UNLIMITED or INFINITE, as a policy.Int or a policy.Duration. It exceeds every
// other value, and its product with a count of CPUs or nodes does not overflow.
const Unlimited = 1 << 40

// ReleaseKey identifies a Slurm setting whose default depends on the release. Key.Default is the older default.
type ReleaseKey[T policy.Value] struct {
	Key[T]
	changedIn  int // the first slurm.Release with newDefault
	newDefault T
}

// Get returns the value in settings, or the default of release, a slurm.Release, if the setting is unset.
func (k ReleaseKey[T]) Get[Release ~int](settings policy.Settings, release Release) T {
	if int(release) >= k.changedIn {
		return settings.GetOrDefault(k.Name, k.newDefault)
	}
	return k.Key.Get(settings)
}
