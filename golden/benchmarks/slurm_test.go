//go:build linux

package benchmarks

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// The size of the site of BenchmarkCheckSlurm.
const (
	slurmNodeCount      = 10_000
	slurmPartitionCount = 100
	slurmPartitionSize  = slurmNodeCount / slurmPartitionCount
	slurmNodeKindCount  = 8
	slurmGPUNodeKind    = slurmNodeKindCount - 1
	slurmAccountCount   = 250
	slurmUserCount      = 4_750 // each has one association, as each account does

	// maxSlurmCheckRatio is the most processor time that check may take, as a multiple of that of version.
	maxSlurmCheckRatio = 40
)

// BenchmarkCheckSlurm runs check on a large Slurm site, interleaved with version, and reports the ratio of their processor
// times. -artifacts keeps the sites. It fails if the ratio exceeds maxSlurmCheckRatio, or if a proof is incomplete.
func BenchmarkCheckSlurm(b *testing.B) {
	toolDirectory := buildTools(b)
	for _, variant := range []struct {
		name         string
		nodesPerLine int
		isEnforced   bool
	}{
		{name: "host-lists", nodesPerLine: slurmPartitionSize, isEnforced: true},
		{name: "one-line-each", nodesPerLine: 1, isEnforced: true},
		{name: "unenforced", nodesPerLine: 1},
	} {
		site := benchmarkSite{toolDirectory: toolDirectory, directory: filepath.Join(b.ArtifactDir(), variant.name)}
		site.writeText(b, "slurm.conf", formatSlurmConf(variant.nodesPerLine, variant.isEnforced))
		site.writeText(b, "gres.conf", formatGresConf())
		site.writeText(b, "sacctmgr.dump", formatSlurmDump(variant.isEnforced))
		b.Run(variant.name, func(b *testing.B) {
			var versionMilliseconds, checkMilliseconds []float64
			for b.Loop() {
				versionMilliseconds = append(versionMilliseconds, site.runCommand(b, 0, "qpolicy", "version").cpuMilliseconds)
				checkMilliseconds = append(checkMilliseconds, site.runCommand(b, 0, "qpolicy", "check", ".").cpuMilliseconds)
			}
			ratio := computeMedian(checkMilliseconds) / computeMedian(versionMilliseconds)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(computeMedian(checkMilliseconds), "cpu-ms")
			b.ReportMetric(ratio, "x-version")
			if ratio > maxSlurmCheckRatio {
				b.Errorf("check takes %.1f times the processor time of version, expected at most %d", ratio, maxSlurmCheckRatio)
			}
			// A proof that gave up would make the ratio meaningless.
			site.runCommand(b, 0, "/bin/sh", "-c", `qpolicy check . --format json | grep -q '"complete": true'`)
		})
	}
}

// formatSlurmConf returns a slurm.conf with several kinds of node, nodesPerLine on each NodeName line, and with
// EnforcePartLimits=ALL if isEnforced is set. One partition has all nodes, and every third of the others is for a few
// accounts.
func formatSlurmConf(nodesPerLine int, isEnforced bool) string {
	var text strings.Builder
	text.WriteString(`# qpolicy: slurm 26.11
ClusterName=large
SlurmctldHost=head
SlurmUser=slurm
StateSaveLocation=/var/spool/slurmctld
ReturnToService=2
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=2000
GresTypes=gpu
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=associations,limits,qos
AccountingStorageTRES=gres/gpu
`)
	if isEnforced {
		text.WriteString("EnforcePartLimits=ALL\n")
	}
	for first := 0; first < slurmNodeCount; first += nodesPerLine {
		kind := first / slurmPartitionSize % slurmNodeKindCount
		names := fmt.Sprintf("n%05d", first)
		if nodesPerLine > 1 {
			names = fmt.Sprintf("n[%05d-%05d]", first, first+nodesPerLine-1)
		}
		coreCount := 16 + 8*(kind%4)
		fmt.Fprintf(&text, "NodeName=%s CPUs=%d Sockets=2 CoresPerSocket=%d ThreadsPerCore=1 RealMemory=%d Features=kind%d", names, 2*coreCount, coreCount, 8000*coreCount, kind)
		if kind == slurmGPUNodeKind {
			text.WriteString(" Gres=gpu:4")
		}
		text.WriteString("\n")
	}
	text.WriteString("PartitionName=all Nodes=ALL Default=YES DefaultTime=01:00:00 MaxTime=7-00:00:00\n")
	for index := 1; index < slurmPartitionCount; index++ {
		fmt.Fprintf(&text, "PartitionName=p%d Nodes=n[%05d-%05d] DefaultTime=01:00:00 MaxTime=%d:00:00 MaxNodes=%d",
			index, index*slurmPartitionSize, (index+1)*slurmPartitionSize-1, 4+index, 8+index%64)
		if index%3 == 0 {
			fmt.Fprintf(&text, " AllowAccounts=a%d,a%d", index, index+slurmPartitionCount)
		}
		text.WriteString("\n")
	}
	return text.String()
}

// formatGresConf returns the gres.conf for the GPU nodes of formatSlurmConf.
func formatGresConf() string {
	var text strings.Builder
	for index := slurmGPUNodeKind; index < slurmPartitionCount; index += slurmNodeKindCount {
		fmt.Fprintf(&text, "NodeName=n[%05d-%05d] Name=gpu File=/dev/nvidia[0-3]\n", index*slurmPartitionSize, (index+1)*slurmPartitionSize-1)
	}
	return text.String()
}

// formatSlurmDump returns the output of "sacctmgr dump" for a database in which no two associations have the same
// limits. If isEnforced is set, each QOS has DenyOnLimit.
func formatSlurmDump(isEnforced bool) string {
	var text strings.Builder
	flags := ""
	if isEnforced {
		flags = ":Flags='DenyOnLimit'"
	}
	fmt.Fprintf(&text, `QOS - 'normal':Description='default'%[1]s
QOS - 'debug':MaxWallDurationPerJob=60:MaxJobsPerUser=2%[1]s
QOS - 'wide':MinTRESPerJob=cpu=256%[1]s
Cluster - 'large':Fairshare=1:QOS='normal,debug,wide':DefaultQOS='normal'
Parent - 'root'
User - 'root':DefaultAccount='root':AdminLevel='Administrator'
`, flags)
	for account := range slurmAccountCount {
		fmt.Fprintf(&text, "Account - 'a%d':GrpTRES=cpu=%d,gres/gpu=%d\n", account, 8000+16*account, 16+account%32)
	}
	const accountSize = slurmUserCount / slurmAccountCount
	for user := range slurmUserCount {
		if user%accountSize == 0 {
			fmt.Fprintf(&text, "Parent - 'a%d'\n", user/accountSize)
		}
		fmt.Fprintf(&text, "User - 'u%d':DefaultAccount='a%d':MaxJobs=%d:MaxWallDurationPerJob=%d:MaxTRESPerJob=cpu=%d\n",
			user, user/accountSize, 10+user%90, 120+user, 512+user)
	}
	return text.String()
}
