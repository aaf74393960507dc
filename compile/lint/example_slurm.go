package lint

import (
	"slices"
	"strings"
)

const (
	slurmConfName = "slurm.conf"
	dumpName      = "sacctmgr.dump"
)

// The base site of a Slurm example. It states no release, and has accounting only if the example has a dump.
const (
	baseSlurmConf = `ClusterName=site
SlurmctldHost=head
SlurmUser=slurm
StateSaveLocation=/var/spool/slurmctld
ReturnToService=2
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=3500
EnforcePartLimits=ALL
NodeName=node[1-4] CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=30000
PartitionName=batch Nodes=node[1-4] Default=YES DefaultTime=01:00:00 MaxTime=1-00:00:00
`
	baseAccounting = `AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=associations,limits,qos
`
	baseDump = `QOS - 'normal':Description='default'
Cluster - 'site':Fairshare=1:QOS='normal'
Parent - 'root'
User - 'root':DefaultAccount='root':AdminLevel='Administrator'
Account - 'physics':Description='physics'
Parent - 'physics'
User - 'alice':DefaultAccount='physics'
`
)

// mergeSlurmText adds the lines of text to base, which is a slurm.conf or a dump. The first line with the key of a base line
// replaces it, except a Parent line. A new QOS line goes before the Cluster line, and any other line at the end.
func mergeSlurmText(base, text string) string {
	lines := slices.Collect(strings.Lines(base))
	indexByKey := map[string]int{}
	for index, line := range lines {
		indexByKey[getLineKey(line)] = index
	}
	clusterIndex := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "Cluster - ") })
	var qosLines []string
	for line := range strings.Lines(text) {
		key := getLineKey(line)
		index, isInBase := indexByKey[key]
		switch {
		case isInBase && !strings.HasPrefix(line, "Parent - "):
			lines[index] = line
			delete(indexByKey, key)
		case clusterIndex >= 0 && strings.HasPrefix(line, "QOS - "):
			qosLines = append(qosLines, line)
		default:
			lines = append(lines, line)
		}
	}
	return strings.Join(slices.Insert(lines, max(clusterIndex, 0), qosLines...), "")
}

// getLineKey returns what a line defines, such as "SelectType", "PartitionName=batch" or "User - 'alice'".
func getLineKey(line string) string {
	separator := "="
	if strings.HasPrefix(line, "NodeName=") || strings.HasPrefix(line, "PartitionName=") {
		separator = " "
	} else if strings.Contains(line, " - '") {
		separator = ":"
	}
	key, _, _ := strings.Cut(strings.TrimSpace(line), separator)
	return key
}
