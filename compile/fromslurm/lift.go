// Package fromslurm converts the native files of Slurm to a policy with slurm_mapping = direct, and compares two
// clusters to verify the result. A value that has a key of the language becomes that key; the others go in slurm blocks.
package fromslurm

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/internal/slurmvalue"
	"github.com/qpolicy/qpolicy/compile/toslurm/directmap"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// lifter holds the state of one call of ToIntent.
type lifter struct {
	cluster *slurm.Cluster
	intent  *policy.Intent

	classByRecord map[*slurm.NodeRecord]*policy.NodeClass
	classCounts   map[string]int // by the prefix of their names
	isDeclared    map[declaration]bool
	isHostDefined map[string]bool // in lower case
	isIrregular   map[string]bool
}

type declaration struct {
	scope schema.Scope
	name  string
}

// ToIntent converts a cluster to a policy with slurm_mapping = direct. The result is for printing only: unlike a
// type-checked Intent's, its slurm blocks hold the value types of package setting.
func ToIntent(cluster *slurm.Cluster) *policy.Intent {
	l := &lifter{
		cluster: cluster, intent: &policy.Intent{},
		classByRecord: map[*slurm.NodeRecord]*policy.NodeClass{}, classCounts: map[string]int{},
		isDeclared: map[declaration]bool{}, isHostDefined: map[string]bool{}, isIrregular: map[string]bool{},
	}
	l.liftParameters()
	l.liftNodes()
	if cluster.LoadedFiles.Has(slurm.DatabaseDump) {
		l.liftDatabase()
	}
	for _, partition := range cluster.Partitions {
		l.liftPartition(partition)
	}
	for _, record := range listRecords(cluster) {
		l.intent.SlurmRecords = append(l.intent.SlurmRecords, &policy.RawSection{Scope: record.Scope, Name: record.Name, Range: record.Range, Settings: toRawSettings(record.Scope, record.Settings)})
	}
	return l.intent
}

// listRecords returns the lines of a cluster that are neither parameters, nodes nor partitions.
func listRecords(cluster *slurm.Cluster) (records []*slurm.Record) {
	for _, set := range cluster.NodeSets {
		records = append(records, &slurm.Record{Scope: schema.SlurmNodeSet, Name: set.Name, Range: set.Range, Settings: set.Settings})
	}
	for _, record := range cluster.OtherRecords {
		if record.Scope != schema.SlurmConf {
			records = append(records, record)
		}
	}
	for _, line := range cluster.GresRecords {
		records = append(records, &slurm.Record{Scope: schema.SlurmGres, Range: line.Range, Settings: line.Settings})
	}
	for _, line := range cluster.Switches {
		records = append(records, &slurm.Record{Scope: schema.SlurmTopology, Range: line.Range, Settings: line.Settings})
	}
	if len(cluster.CgroupParameters) > 0 {
		records = append(records, &slurm.Record{Scope: schema.SlurmCgroup, Settings: cluster.CgroupParameters})
	}
	return records
}

// listParameters returns the global parameters of a cluster. One with several lines, such as Prolog, is a list.
func listParameters(cluster *slurm.Cluster) policy.Settings {
	parameters := slices.Clone(cluster.Parameters)
	for _, record := range slices.Backward(cluster.OtherRecords) {
		if record.Scope == schema.SlurmConf {
			later := parameters.Find(record.Settings[0].Name)
			values, isList := later.Value.(policy.List)
			if !isList {
				values = policy.List{later.Value.String()}
			}
			later.Value = append(policy.List{record.Settings[0].Value.String()}, values...)
		}
	}
	return parameters
}

// liftParameters sets the cluster block from the stated release, and from ClusterName and a single SlurmctldHost if they are
// valid names in the language; the name is otherwise "imported". It also selects the Slurm target with slurm_mapping = direct,
// and puts the other parameters in the top-level slurm block.
func (l *lifter) liftParameters() {
	site := &l.intent.Site
	site.Name = "imported"
	site.Targets = newNames([]string{policy.SlurmTarget}, diag.Range{})
	site.SlurmMapping = policy.NewOptional[policy.Text](policy.DirectMapping, diag.Range{})
	if releases := l.cluster.Releases; releases.IsStated {
		site.SlurmVersion = policy.NewOptional(policy.Text(releases.Newest.String()), diag.Range{})
	}
	parameters := listParameters(l.cluster)
	keys := &setting.Slurm
	if !keys.ClusterName.IsSet(parameters) {
		parameters.Set(policy.Setting{Name: keys.ClusterName.Name})
	} else if name, isTaken := takeSetting(&parameters, keys.ClusterName, func(name policy.Text) bool { return naming.Block.IsValid(string(name)) }); isTaken {
		site.Name = string(name.Value)
		site.Range = name.Range
	}
	if hosts, isTaken := takeSetting(&parameters, keys.SlurmctldHost, func(hosts policy.List) bool { return len(hosts) == 1 && naming.Host.IsValid(hosts[0]) }); isTaken {
		site.Server = policy.NewOptional(policy.Text(hosts.Value[0]), hosts.Range)
	}
	l.intent.Raw.Slurm = toRawSettings(schema.SlurmConf, parameters)
}

// takeSetting removes the setting of key from settings and returns it, if it is set and isAcceptable holds for its value.
func takeSetting[T policy.Value](settings *policy.Settings, key setting.Key[T], isAcceptable func(T) bool) (policy.Optional[T], bool) {
	value, isSet := key.Lookup(*settings)
	if !isSet || !isAcceptable(value) {
		return policy.Optional[T]{}, false
	}
	taken := policy.NewOptional(value, key.GetRange(*settings))
	settings.Unset(key.Name)
	return taken, true
}

// takeMemory is takeSetting for a positive number of MiB that is at most maximum, if that is set. The result is unset
// if it takes nothing.
func takeMemory(settings *policy.Settings, key setting.Key[policy.Int], maximum policy.Optional[policy.Size]) (size policy.Optional[policy.Size]) {
	mebibytes, isTaken := takeSetting(settings, key, func(count policy.Int) bool {
		_, isValid := directmap.ToSize(int64(count))
		return isValid && (!maximum.IsSet || int64(count) <= maximum.Value.MB())
	})
	if isTaken {
		value, _ := directmap.ToSize(int64(mebibytes.Value))
		size = policy.NewOptional(value, mebibytes.Range)
	}
	return size
}

// toRawSettings returns the slurm block that holds settings, with the list items that the reader omitted restored. Outside the
// database scopes, it sets Override on a setting whose text slurmvalue.Parse rejects.
func toRawSettings(scope schema.Scope, settings policy.Settings) []policy.RawSetting {
	block := make([]policy.RawSetting, len(settings))
	for i, item := range settings {
		item.Value = restoreIgnoredItems(item)
		var texts []string
		switch value := item.Value.(type) {
		case policy.Text:
			texts = []string{string(value)}
		case policy.List:
			texts = value
			if len(value) == 0 {
				texts = []string{""}
				item.Value = policy.Text("")
			}
		}
		block[i] = policy.RawSetting{Setting: item, Override: !scope.IsSlurmDatabase() && slices.ContainsFunc(texts, func(text string) bool {
			_, problem := slurmvalue.Parse(schema.Lookup(scope, item.Name), text)
			return problem != nil
		})}
	}
	return block
}

// restoreIgnoredItems returns the value of a setting or, if the reader has omitted unknown items of a list, the list as the
// file has it: Slurm may know more options than the catalogue does. It does not restore a list whose source text has white
// space, a backslash, "[" or "(".
func restoreIgnoredItems(item policy.Setting) policy.Value {
	list, isList := item.Value.(policy.List)
	text := item.Range.Text()
	if written := strings.FieldsFunc(text, func(r rune) bool { return r == ',' }); isList && len(written) > len(list) && !strings.ContainsAny(text, " \t\\[(") {
		return policy.List(written)
	}
	return item.Value
}

// newNames returns names as a list of the policy, with location as the range of each.
func newNames(names []string, location diag.Range) policy.Names {
	list := make([]policy.Optional[policy.Text], len(names))
	for i, name := range names {
		list[i] = policy.NewOptional(policy.Text(name), location)
	}
	return policy.NewOptional(list, location)
}

// isNameList reports whether a key of the language can hold names: there are some, each is valid, and none is repeated.
func isNameList(names []string, isValid func(string) bool) bool {
	return len(names) > 0 && len(policy.Deduplicate(names)) == len(names) && !slices.ContainsFunc(names, func(name string) bool { return !isValid(name) })
}

// allowName lists name in odd_names if it violates rule.
func (l *lifter) allowName(rule naming.Rule, name string) {
	if !rule.ForSlurm().IsValid(name) {
		l.addIrregularName(name)
	}
}

// addIrregularName lists name in the cluster block's odd_names, once.
func (l *lifter) addIrregularName(name string) {
	if !l.isIrregular[name] {
		l.isIrregular[name] = true
		appendName(&l.intent.Site.IrregularNames, name, diag.Range{})
	}
}
