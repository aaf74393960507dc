package fromslurm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// hardwareKeys are the settings that all nodes of a class share. Nodes that differ in others become host blocks.
var hardwareKeys = []string{"CPUs", "Boards", "Sockets", "SocketsPerBoard", "CoresPerSocket", "ThreadsPerCore", "RealMemory", "Gres", "Features"}

// isAddress reports whether a setting may have one item for each node of its line.
func isAddress(item policy.Setting) bool {
	return slices.ContainsFunc(slurm.AddressKeys, func(key setting.Key[policy.Text]) bool { return key.Name == item.Name })
}

// listNodeSettings returns the settings of a record in a canonical form: with CPUs, and without State=UNKNOWN.
func listNodeSettings(record *slurm.NodeRecord) policy.Settings {
	keys := &setting.SlurmNode
	settings := slices.Clone(record.Settings)
	takeSetting(&settings, keys.State, func(state policy.Text) bool { return state == keys.State.Default })
	if keys.CPUs.Get(settings) == 0 {
		settings.Set(keys.CPUs.NewSetting(policy.Int(record.Layout.CPUs), record.Range))
	}
	return settings
}

// formatValue returns the quoted value of item, or "unset" if item is nil.
func formatValue(item *policy.Setting) string {
	if item == nil {
		return "unset"
	}
	return strconv.Quote(item.Value.String())
}

// liftNodes adds a node class to the intent for each set of NodeName lines with the same hardware.
func (l *lifter) liftNodes() {
	var groups [][]*slurm.NodeRecord
	indexByHardware := map[string]int{}
	for _, record := range l.cluster.Nodes {
		settings := listNodeSettings(record)
		var hardware strings.Builder
		for _, name := range hardwareKeys {
			hardware.WriteString(formatValue(settings.Find(name)))
		}
		index, exists := indexByHardware[hardware.String()]
		if !exists {
			index = len(groups)
			indexByHardware[hardware.String()] = index
			groups = append(groups, nil)
		}
		groups[index] = append(groups[index], record)
	}
	for _, records := range groups {
		l.liftClass(records)
	}
}

// liftClass adds a node class with the settings that all records share, and a host block for each distinct set of further
// settings. It fills l.classByRecord, and lists invalid or repeated host names in odd_names. records must not be empty.
func (l *lifter) liftClass(records []*slurm.NodeRecord) {
	class := &policy.NodeClass{Range: records[0].Range, ClassFeature: policy.NewOptional[policy.Bool](false, diag.Range{})}
	common := listNodeSettings(records[0])
	var hosts policy.List
	for _, record := range records {
		l.classByRecord[record] = class
		hosts = append(hosts, record.Names...)
		common = slices.DeleteFunc(common, func(item policy.Setting) bool {
			return len(records) > 1 && isAddress(item) ||
				!slices.Contains(hardwareKeys, item.Name) && formatValue(record.Settings.Find(item.Name)) != formatValue(&item)
		})
	}
	for _, host := range hosts {
		l.allowName(naming.Host, host)
		if l.isHostDefined[strings.ToLower(host)] { // the language ignores the letter case of other host names
			l.addIrregularName(host)
		}
		l.isHostDefined[strings.ToLower(host)] = true
	}
	class.Hosts = policy.NewOptional(hosts, class.Range)
	class.Name = l.chooseClassName(hosts)
	class.Hardware = liftHardware(slices.Clone(common))
	l.intent.Classes.Put(class.Name, class)

	exceptionsBySettings := map[string]*policy.HostException{}
	for _, record := range records {
		settings := listNodeSettings(record)
		if len(settings) == len(common) {
			continue
		}
		var description strings.Builder
		for _, item := range settings {
			description.WriteString(item.Name + formatValue(&item))
			if isAddress(item) {
				description.WriteString(record.Names[0])
			}
		}
		exception := exceptionsBySettings[description.String()]
		if exception == nil {
			exception = &policy.HostException{Hosts: policy.NewOptional[policy.List](nil, record.Range), Hardware: liftHardware(settings)}
			exceptionsBySettings[description.String()] = exception
			l.intent.Hosts = append(l.intent.Hosts, exception)
		}
		exception.Hosts.Value = append(exception.Hosts.Value, record.Names...)
	}
}

// chooseClassName returns an unused name for a node class, and marks it as used. The name is the common prefix of hosts without
// trailing digits, or "compute" if that is invalid, with a suffix such as "_2" if needed. hosts must not be empty.
func (l *lifter) chooseClassName(hosts []string) string {
	prefix := hostlist.TrimDomain(hosts[0])
	for _, host := range hosts {
		for !strings.HasPrefix(host, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	prefix = strings.TrimRight(prefix[:min(len(prefix), naming.NodeClass.MaxLength)], scan.Digits+"-_")
	if !naming.NodeClass.IsValid(prefix) {
		prefix = "compute"
	}
	l.classCounts[prefix]++
	if count := l.classCounts[prefix]; count > 1 { // no prefix ends in a digit
		return prefix + "_" + strconv.Itoa(count)
	}
	return prefix
}

// liftHardware converts a node's CPUs, memory, features and GPUs to keys of the language where those can hold the values, and
// puts the remaining settings in the slurm block. It modifies settings.
func liftHardware(settings policy.Settings) (hardware policy.Hardware) {
	const maxGPUCount = 1 << 10
	keys := &setting.SlurmNode
	hardware.Cores, _ = takeSetting(&settings, keys.CPUs, func(policy.Int) bool { return true })
	hardware.Memory = takeMemory(&settings, keys.RealMemory, policy.Optional[policy.Size]{})
	if features, isTaken := takeSetting(&settings, keys.Features, func(names policy.List) bool { return isNameList(names, naming.Feature.ForSlurm().IsValid) }); isTaken {
		hardware.Features = newNames(features.Value, features.Range)
	}
	if gres := keys.Gres.Get(settings); len(gres) == 1 {
		name, rest, _ := strings.Cut(gres[0], ":")
		gpuType, countText, hasType := strings.Cut(rest, ":")
		if !hasType {
			gpuType, countText = "", rest
		}
		if count, _ := strconv.Atoi(countText); name == "gpu" && 0 < count && count <= maxGPUCount && strconv.Itoa(count) == countText && (!hasType || naming.Block.IsValid(gpuType)) {
			location := keys.Gres.GetRange(settings)
			hardware.GPUs = policy.NewOptional(policy.Int(count), location)
			hardware.GPUType = policy.Optional[policy.Text]{Value: policy.Text(gpuType), Range: location, IsSet: hasType}
			settings.Unset(keys.Gres.Name)
		}
	}
	hardware.Raw.Slurm = toRawSettings(schema.SlurmNode, settings)
	return hardware
}
