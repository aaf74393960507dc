package typecheck

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/rawsetting"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// bindRawKeys returns the torque, maui and slurm blocks of one object.
func bindRawKeys(raw *policy.Raw, torqueScope, mauiScope, slurmScope schema.Scope) []Key {
	return []Key{newRawKey("torque", &raw.Torque, torqueScope), newRawKey("maui", &raw.Maui, mauiScope), newRawKey("slurm", &raw.Slurm, slurmScope)}
}

// bindSiteRawKeys returns the torque, maui and slurm blocks whose settings apply to the whole site.
func bindSiteRawKeys(intent *policy.Intent) []Key {
	return bindRawKeys(&intent.Raw, schema.Server, schema.Parameter, schema.SlurmConf)
}

// newRawKey returns the key of the raw block called name, whose items are checked against scope of the catalogue and stored in
// settings. If the block is written as "name override", they may replace derived settings.
func newRawKey(name string, settings *[]policy.RawSetting, scope schema.Scope) Key {
	return Key{
		Name:  name,
		Doc:   "native settings, checked against the catalogue",
		Scope: scope,
		clear: func() { *settings = nil },
		unparse: func() []*OutputNode {
			if len(*settings) == 0 {
				return nil
			}
			return []*OutputNode{{Key: name, Scope: scope, Settings: *settings}}
		},
		read: func(c *checker, item *lang.Item) {
			if item.Name != nil && !item.Name.Is("override") {
				c.ReportError(errorlist.RuleBadName, item.Name.Range, "write "+name+" { ... } or "+name+" override { ... }", "%s takes no name", name)
			}
			// An object's setting may replace its template's. A site-wide setting has no template, so a second one is a duplicate.
			definitions := map[string]diag.Range{}
			if scope == schema.Server || scope == schema.Parameter || scope == schema.SlurmConf {
				definitions = indexRawSettings(*settings)
			}
			c.readRawBlock(settings, scope, item, item.Name != nil, definitions)
		},
	}
}

// indexRawSettings returns the source range of each of settings, by its name.
func indexRawSettings(settings []policy.RawSetting) map[string]diag.Range {
	definitions := make(map[string]diag.Range, len(settings))
	for _, raw := range settings {
		definitions[raw.Name] = raw.Range
	}
	return definitions
}

// readRawBlock adds the items of block to settings, where each replaces an inherited setting of its name, and to
// definitions. A name that is already in definitions is reported as a duplicate. A nested block becomes a section or a
// record of the intent.
func (c *checker) readRawBlock(settings *[]policy.RawSetting, scope schema.Scope, block *lang.Item, isOverride bool, definitions map[string]diag.Range) {
	for _, item := range block.Items {
		switch {
		case item.Value == nil && scope == schema.Parameter:
			c.readRawSection(item, isOverride)
		case item.Value == nil && scope == schema.SlurmConf:
			c.readSlurmRecord(item, isOverride)
		case item.Value == nil:
			c.ReportError(errorlist.RuleWrongType, item.Range, "write NAME = value", "expected a native setting, found a block")
		case !item.Value.IsInvalid():
			parsed, ok := rawsetting.Parse(c.Context, scope, item, isOverride)
			if ok && c.AddUniqueName(definitions, parsed.Name, item.Range) {
				*settings = slices.DeleteFunc(*settings, func(inherited policy.RawSetting) bool { return inherited.Name == parsed.Name })
				*settings = append(*settings, policy.RawSetting{Setting: parsed, Override: isOverride})
			}
		}
	}
}

// readRawSection reads a maui.cfg statement with attributes, such as RMCFG head { TYPE = PBS }. It merges the statement
// into an earlier one of the same scope and name.
func (c *checker) readRawSection(item *lang.Item, isOverride bool) {
	var scopeNames []string
	for _, scope := range schema.Scopes {
		if !scope.IsTorque() && scope != schema.Parameter {
			scopeNames = append(scopeNames, string(scope))
		}
	}
	scopeName := item.Key.Text
	if !slices.Contains(scopeNames, scopeName) {
		help := cmp.Or(diag.FormatSuggestion(scopeName, scopeNames), "choose from "+strings.Join(scopeNames, ", "))
		c.ReportError(errorlist.RuleUnknownKey, item.Key.Range, help, "Maui has no statement %.70q", scopeName)
		return
	}
	scope := schema.Scope(scopeName)
	if !c.checkItemForm(&Key{Name: scopeName, IsNamed: scope != schema.SysCfg}, item) {
		return
	}
	name := ""
	if item.Name != nil {
		name = item.Name.Text
		rawsetting.CheckMauiIndex(c.Context, *item.Name, name)
	}
	label := scopeName + " " + name
	section := c.rawSections[label]
	if section == nil {
		section = &policy.RawSection{Scope: scope, Name: name, Range: item.Range}
		c.rawSections[label] = section
		c.intent.RawSections = append(c.intent.RawSections, section)
	}
	c.readRawBlock(&section.Settings, scope, item, isOverride, indexRawSettings(section.Settings))
}

// slurmRecordScopes has the blocks that a top-level slurm block may contain. Each is one line of a file, except cgroup.
var slurmRecordScopes = map[string]schema.Scope{
	"NodeSet": schema.SlurmNodeSet, "DownNodes": schema.SlurmDownNodes, "PowerAction": schema.SlurmPowerAction,
	"gres": schema.SlurmGres, "cgroup": schema.SlurmCgroup, "topology": schema.SlurmTopology,
}

// readSlurmRecord reads a block inside a top-level slurm block, such as NodeSet or gres, and adds it to the intent's
// SlurmRecords.
func (c *checker) readSlurmRecord(item *lang.Item, isOverride bool) {
	record := &policy.RawSection{Scope: slurmRecordScopes[item.Key.Text], Range: item.Range}
	if record.Scope == "" {
		help := "choose from " + strings.Join(slices.Sorted(maps.Keys(slurmRecordScopes)), ", ")
		c.ReportError(errorlist.RuleUnknownKey, item.Key.Range, help, "slurm has no block %.70q", item.Key.Text)
		return
	}
	if !c.checkItemForm(&Key{Name: item.Key.Text, IsNamed: record.Scope.IsSlurmRecord()}, item) {
		return
	}
	if item.Name != nil {
		record.Name = rawsetting.ParseSlurmName(c.Context, item.Key.Text, *item.Name)
	}
	c.readRawBlock(&record.Settings, record.Scope, item, isOverride, map[string]diag.Range{})
	c.intent.SlurmRecords = append(c.intent.SlurmRecords, record)
}

// unparseSlurmRecord returns a slurm block that contains only record.
func unparseSlurmRecord(record *policy.RawSection) *OutputNode {
	node := &OutputNode{Key: strings.TrimSuffix(string(record.Scope), ".conf"), Ranges: []diag.Range{record.Range}, Scope: record.Scope, Settings: record.Settings}
	if record.Name != "" {
		node.Name = lang.FormatAtom(record.Name)
	}
	return &OutputNode{Key: "slurm", Items: []*OutputNode{node}}
}
