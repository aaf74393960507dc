package typecheck

import (
	"math"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/literal"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/internal/valuetype"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const momDoc = "pbs_mom's configuration"

// newMOMKey returns the key of the mom block inside a nodes or host block, bound to config. "mom = none" also clears what it
// inherits.
func newMOMKey(config *policy.MOMIntent) Key {
	key := newBlockKey("mom", momDoc+", where it differs", func() []Key { return bindMOMKeys(config) })
	key.clear = func() { *config = policy.MOMIntent{} }
	key.unparse = func() []*OutputNode {
		if config.IsEmpty() {
			return nil
		}
		return []*OutputNode{{Key: "mom", Items: unparseKeys(bindMOMKeys(config))}}
	}
	return key
}

// bindMOMKeys returns a key for each directive of the catalogue, named without its "$", and the blocks resources and
// health_check.
func bindMOMKeys(config *policy.MOMIntent) []Key {
	var keys []Key
	for _, name := range schema.ListNames(schema.MOM) {
		keys = append(keys, newDirectiveKey(config, schema.Lookup(schema.MOM, name)))
	}
	check := &config.HealthCheck
	return append(keys, newStaticResourcesKey(config), newBlockKey("health_check", "a script whose ERROR output marks the node down", func() []Key {
		return []Key{
			newScalarKey("script", &check.Script, valuetype.NewMOMText(setting.MOM.NodeCheckScript.Name), "its absolute path on the node"),
			newScalarKey("interval", &check.Interval, valuetype.PositiveDuration, "the maximum time between two runs"),
			newScalarKey("on_job_start", &check.OnJobStart, valuetype.Boolean, "it also runs before each job"),
			newScalarKey("on_job_end", &check.OnJobEnd, valuetype.Boolean, "it also runs after each job"),
		}
	}))
}

// newDirectiveKey returns the key for one directive of pbs_mom, with the type of its catalogue entry.
func newDirectiveKey(config *policy.MOMIntent, entry *schema.Setting) Key {
	name := strings.TrimPrefix(entry.Name, "$")
	doc := strings.TrimSuffix(entry.Name+": "+entry.Note, ": ")
	switch entry.Type {
	case schema.Boolean:
		return bindMOMScalar(config, entry.Name, valuetype.Boolean, doc)
	case schema.Integer:
		return bindMOMScalar(config, entry.Name, valuetype.NewInteger(math.MinInt32, math.MaxInt32), doc)
	case schema.Float:
		return bindMOMScalar(config, entry.Name, valuetype.NewDecimal(-1e9, 1e9), doc)
	case schema.StringList:
		var lines policy.Names
		key := newListKey(name, &lines, valuetype.NewMOMText(entry.Name), doc)
		key.Form = valuetype.TextForm // an item may contain spaces
		return bindMOMSetting(config, entry.Name, key, func() policy.Value { return policy.ListNames(lines) })
	}
	return bindMOMScalar(config, entry.Name, valuetype.NewMOMText(entry.Name), doc)
}

// bindMOMScalar returns a key, named settingName without its "$", that stores one atom in config.Settings.
func bindMOMScalar[T policy.Value](config *policy.MOMIntent, settingName string, scalar valuetype.Type[T], doc string) Key {
	var field policy.Optional[T]
	key := newScalarKey(strings.TrimPrefix(settingName, "$"), &field, scalar, doc)
	return bindMOMSetting(config, settingName, key, func() policy.Value { return field.Value })
}

// bindMOMSetting makes key store its value, which getValue returns after a read, in config.Settings. "= none" is stored too,
// because it also suppresses a derived directive. It returns the changed copy of key.
func bindMOMSetting(config *policy.MOMIntent, settingName string, key Key, getValue func() policy.Value) Key {
	isSetting := func(raw policy.RawSetting) bool { return raw.Name == settingName }
	store := func(value policy.Value, location diag.Range) {
		config.Settings = append(slices.DeleteFunc(config.Settings, isSetting), policy.RawSetting{Name: settingName, Value: value, Range: location})
	}
	readValue := key.read
	key.clear = func() { store(nil, diag.Range{}) }
	key.read = func(c *checker, item *lang.Item) {
		reportCount := c.ReportCount
		readValue(c, item)
		if c.ReportCount == reportCount {
			store(getValue(), item.Range)
		}
	}
	key.unparse = func() []*OutputNode {
		if i := slices.IndexFunc(config.Settings, isSetting); i >= 0 {
			return []*OutputNode{unparseMOMSetting(config.Settings[i])}
		}
		return nil
	}
	return key
}

// unparseMOMSetting returns the assignment of one directive or static resource, without a leading "$". A nil value is
// written as none.
func unparseMOMSetting(raw policy.RawSetting) *OutputNode {
	node := &OutputNode{Key: lang.FormatAtom(strings.TrimPrefix(raw.Name, "$")), Ranges: append([]diag.Range{raw.Range}, raw.ItemRanges...)}
	switch value := raw.Value.(type) {
	case nil:
		node.Terms = []string{"none"}
	case policy.List:
		node.IsList = len(value) > 1
		for _, line := range value {
			node.Terms = append(node.Terms, lang.FormatAtom(line))
		}
	default:
		node.Terms = []string{literal.FormatAtom(value)}
	}
	return node
}

// newStaticResourcesKey returns the key of the resources block inside a mom block, whose items are stored in config.Settings.
// They may have any name but that of a directive.
func newStaticResourcesKey(config *policy.MOMIntent) Key {
	isResource := func(raw policy.RawSetting) bool { return !strings.HasPrefix(raw.Name, "$") }
	key := newBlockKey("resources", `static resources that the node reports, such as arch = x86_64`, func() []Key { return nil })
	key.clear = func() { config.Settings = slices.DeleteFunc(config.Settings, isResource) }
	key.read = func(c *checker, block *lang.Item) {
		var keys []Key
		for _, item := range block.Items {
			name := item.Key.Text
			if schema.Lookup(schema.MOM, "$"+strings.TrimPrefix(name, "$")) != nil {
				c.ReportError(errorlist.RuleBadName, item.Key.Range, "move it out of resources", "%s is a directive of pbs_mom", name)
				return
			}
			if !c.CheckName(naming.Block, item.Key) {
				return
			}
			keys = append(keys, bindMOMScalar(config, name, valuetype.NewMOMText(name), ""))
		}
		c.readItems("resources", keys, block.Items)
	}
	key.unparse = func() []*OutputNode {
		block := &OutputNode{Key: key.Name}
		for _, raw := range config.Settings {
			if isResource(raw) {
				block.Items = append(block.Items, unparseMOMSetting(raw))
			}
		}
		if len(block.Items) == 0 {
			return nil
		}
		return []*OutputNode{block}
	}
	return key
}
