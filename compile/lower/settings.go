package lower

import (
	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// setDerived sets key to a value that follows from the source at location. The emitters write a
// non-empty explanation as a comment, so changing one changes the generated files.
func setDerived[T policy.Value](settings *policy.Settings, key setting.Key[T], value T, location diag.Range, explanation string) {
	settings.Set(policy.Setting{Name: key.Name, Value: value, Range: location, Explanation: explanation})
}

// setOptional sets key to the value of field, if that is set.
func setOptional[T policy.Value](settings *policy.Settings, key setting.Key[T], field policy.Optional[T]) {
	if field.IsSet {
		settings.Set(key.NewSetting(field.Value, field.Range))
	}
}

// setNames sets key to names, if they are set, and keeps the range of each.
func setNames(settings *policy.Settings, key setting.Key[policy.List], names policy.Names) {
	if names.IsSet {
		settings.Set(policy.Setting{Name: key.Name, Value: policy.ListNames(names), Range: names.Range, ItemRanges: listRanges(names)})
	}
}

// setEnum sets key to the native equivalent of field, if that is set.
func setEnum(settings *policy.Settings, key setting.Key[policy.Text], field policy.Optional[policy.Text], values keyword.Table) {
	if field.IsSet {
		settings.Set(key.NewSetting(policy.Text(values.ToNative(string(field.Value))), field.Range))
	}
}

// addFlag appends flag to the list of key, if field is true.
func addFlag(settings *policy.Settings, key setting.Key[policy.List], flag string, field policy.Optional[policy.Bool]) {
	if field.Value {
		flags, _ := key.Lookup(*settings)
		settings.Set(key.NewSetting(append(flags, flag), key.GetRange(*settings).Or(field.Range)))
	}
}

func listRanges(names policy.Names) []diag.Range {
	var ranges []diag.Range
	for _, name := range names.Value {
		ranges = append(ranges, name.Range)
	}
	return ranges
}
