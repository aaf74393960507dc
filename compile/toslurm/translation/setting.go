package translation

import (
	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// SourceSetting is a Torque or Maui setting in force, with the policy key that it comes from. Setting is nil if it is
// unset.
type SourceSetting struct {
	*policy.Setting
	Subject migrationlog.Subject // the declaration that has Key
	Key     string
}

// IsDerived reports whether lowering to Torque added the setting, so that no key of the policy states it.
func (s SourceSetting) IsDerived() bool { return s.Setting != nil && s.Explanation != "" }

// FormatValue returns the setting's native text, or "" if it is unset.
func (s SourceSetting) FormatValue() string {
	if s.Setting == nil {
		return ""
	}
	return s.Value.String()
}

// GetAmount returns the value as a number: a count, seconds, MiB, the hard level of a limit, or the node count of a
// node specification with one chunk. It is 0 for any other value, and for an unset or unlimited one.
func (s SourceSetting) GetAmount() int64 {
	if s.Setting == nil {
		return 0
	}
	switch v := s.Value.(type) {
	case policy.Int:
		return max(int64(v), 0)
	case policy.Duration:
		return int64(v)
	case policy.Size:
		return max(v.MB(), min(v.Bytes(), 1))
	case policy.Limit:
		return max(v.Hard, 0)
	}
	if spec, err := policy.ParseNodeSpec(s.Value.String()); err == nil && len(spec) == 1 {
		return int64(spec[0].Count)
	}
	return 0
}

// CarryAmount returns GetAmount, and logs that the setting becomes slurmName: as carried over or, if note describes a
// difference, as approximated. It logs nothing if the amount is 0.
func (s SourceSetting) CarryAmount(slurmName, note string) int64 {
	switch {
	case s.GetAmount() == 0:
	case note == "":
		s.Subject.MarkCarried(s.Key, slurmName)
	default:
		s.Subject.MarkApproximated(s.Key, slurmName, note)
	}
	return s.GetAmount()
}

// CarryCount is CarryAmount for a value of Slurm's database: the result has the setting's range, and is unset if the
// amount is 0.
func (s SourceSetting) CarryCount(slurmName, note string) slurm.Count {
	if s.CarryAmount(slurmName, note) == 0 {
		return slurm.Count{}
	}
	return policy.NewOptional(s.GetAmount(), s.Range)
}
