package slurmverdicts

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Generator draws one site, and then requests for it. Equal seeds give equal results.
type Generator struct {
	random  *rand.Rand
	release slurm.Release

	isLinear, hasDatabase, hasGPUs bool
	nodeNames, partitionNames      []string
	features, gpuTypes             []string
	slurmConf, gresConf, dump      strings.Builder
}

// NewGenerator draws a site for a release.
func NewGenerator(seed uint64, release slurm.Release) *Generator {
	g := &Generator{random: rand.New(rand.NewPCG(seed, 0)), release: release}
	g.isLinear = g.drawChance(12)
	g.hasDatabase = g.drawChance(55)
	g.hasGPUs = g.drawChance(45)
	g.writeParameters()
	for index := range 1 + g.random.IntN(3) {
		g.writeNodes(string(rune('a' + index)))
	}
	for index := range 2 + g.random.IntN(3) {
		g.writePartition(index)
	}
	if g.hasDatabase {
		g.writeDatabase()
	}
	return g
}

// GetFiles returns the files of the site by name.
func (g *Generator) GetFiles() map[string]string {
	files := map[string]string{"slurm.conf": g.slurmConf.String()}
	if g.gresConf.Len() > 0 {
		files["gres.conf"] = g.gresConf.String()
	}
	if g.hasDatabase {
		files["sacctmgr.dump"] = g.dump.String()
	}
	return files
}

// ListNodeNames returns the nodes of the site.
func (g *Generator) ListNodeNames() []string { return g.nodeNames }

func (g *Generator) drawChance(percent int) bool { return g.random.IntN(100) < percent }

func (g *Generator) draw[T any](choices ...T) T { return choices[g.random.IntN(len(choices))] }

// drawOption returns prefix and one of choices with a probability of percent, and otherwise "".
func (g *Generator) drawOption(percent int, prefix string, choices ...string) string {
	if len(choices) == 0 || !g.drawChance(percent) {
		return ""
	}
	return prefix + g.draw(choices...)
}

// drawSubset returns a comma-separated list of at least one of names.
func (g *Generator) drawSubset(names ...string) string {
	first := g.draw(names...)
	return strings.Join(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name != first && g.drawChance(50) }), ",")
}

func removeEmpty(items ...string) []string {
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// writeItems writes the non-empty items, joined by separator, and a newline.
func writeItems(text *strings.Builder, separator string, items ...string) {
	text.WriteString(strings.Join(removeEmpty(items...), separator) + "\n")
}

// writeParameters appends random global parameters to slurm.conf.
func (g *Generator) writeParameters() {
	selection := "SelectType=select/cons_tres\nSelectTypeParameters=" +
		g.draw("CR_Core_Memory", "CR_Core_Memory", "CR_Core_Memory", "CR_CPU_Memory", "CR_CPU_Memory", "CR_Core", "CR_CPU", "CR_Socket_Memory") +
		g.drawOption(8, ",", "CR_ONE_TASK_PER_CORE")
	if strings.Contains(selection, "CR_CPU") { // slurmctld rejects the combination
		selection = strings.TrimSuffix(selection, ",CR_ONE_TASK_PER_CORE")
	}
	if g.isLinear {
		selection = "SelectType=select/linear" + g.drawOption(50, "\nSelectTypeParameters=", "CR_Memory")
	}
	writeItems(&g.slurmConf, "\n",
		"# qpolicy: slurm "+g.release.String(), "ClusterName=site", "SlurmctldHost=head", "ReturnToService=2",
		"SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1,bf_window=10080,bf_resolution=300",
		selection,
		g.drawOption(60, "", "DefMemPerCPU=500", "DefMemPerCPU=1000", "DefMemPerCPU=2000", "DefMemPerNode=4000"),
		g.drawOption(15, "", "MaxMemPerCPU=2000", "MaxMemPerCPU=4000", "MaxMemPerNode=12000"),
		g.drawOption(55, "EnforcePartLimits=", "ALL", "ANY"),
		g.drawOption(20, "MaxArraySize=", "5", "11"),
		g.drawOption(20, "Licenses=", "solver:2"))
	if g.hasGPUs {
		writeItems(&g.slurmConf, "\n", "GresTypes=gpu,scratch")
	}
	if g.hasDatabase {
		writeItems(&g.slurmConf, "\n", "AccountingStorageType=accounting_storage/slurmdbd",
			g.drawOption(90, "AccountingStorageEnforce=", "associations", "limits", "limits,qos", "limits,qos", "safe,qos", "safe,qos", "qos"))
	}
	if g.hasGPUs && g.hasDatabase {
		writeItems(&g.slurmConf, "\n", "AccountingStorageTRES=gres/gpu,gres/gpu:a100")
	}
}

// writeNodes appends a random NodeName line whose names start with prefix to slurm.conf, and its lines to gres.conf. It
// records the names and features for later draws.
func (g *Generator) writeNodes(prefix string) {
	nodeCount := g.draw(1, 2, 2, 3)
	for index := range nodeCount {
		g.nodeNames = append(g.nodeNames, fmt.Sprint(prefix, index+1))
	}
	names := fmt.Sprintf("NodeName=%s[1-%d]", prefix, nodeCount)
	sockets, cores, threads := g.draw(1, 2, 2), g.draw(2, 4, 4, 6), g.draw(1, 1, 2)
	cpuCount := sockets * cores * g.draw(threads, threads, threads, 1)
	var features string
	if g.drawChance(70) {
		features = g.drawSubset("intel", "ib", "ssd")
		g.features = append(g.features, strings.Split(features, ",")...)
		features = "Features=" + features
	}
	layout := fmt.Sprintf("CPUs=%d Sockets=%d CoresPerSocket=%d ThreadsPerCore=%d", cpuCount, sockets, cores, threads)
	if !g.hasGPUs && g.drawChance(15) {
		layout = fmt.Sprint("CPUs=", cpuCount)
	}
	writeItems(&g.slurmConf, " ", names, layout,
		"RealMemory="+g.draw("8000", "16000", "32000"), features, g.drawGres(names, sockets, cores),
		g.drawOption(30, "Weight=", "5", "10"),
		g.drawOption(8, "", "CoreSpecCount=1", "CpuSpecList=0"),
		g.drawOption(8, "MemSpecLimit=", "1000"),
		g.drawOption(15, "TmpDisk=", "100"),
		g.drawOption(6, "Reason=repair State=", "DRAIN"))
}

// drawGres writes the gres.conf lines of some nodes, records the GPU type for later draws, and returns their Gres setting. It
// returns "" if they get none. names is the NodeName assignment that begins each line.
func (g *Generator) drawGres(names string, sockets, cores int) string {
	if !g.hasGPUs || len(g.gpuTypes) > 0 && g.drawChance(40) {
		return ""
	}
	gpuType, gpuCount := g.draw("a100", "v100"), g.draw(1, 2, 4)
	g.gpuTypes = append(g.gpuTypes, gpuType)
	prefix, gres := names+" Name=gpu Type="+gpuType, fmt.Sprintf("Gres=gpu:%s:%d", gpuType, gpuCount)
	if g.drawChance(20) {
		prefix, gres = names+" Name=gpu", fmt.Sprint("Gres=gpu:", gpuCount)
	}
	if gpuCount >= sockets && g.drawChance(30) {
		for index := range gpuCount {
			firstCore := index * sockets / gpuCount * cores
			fmt.Fprintf(&g.gresConf, "%s File=/dev/nvidia%d Cores=%d-%d\n", prefix, index, firstCore, firstCore+cores-1)
		}
	} else {
		fmt.Fprintf(&g.gresConf, "%s File=/dev/nvidia[0-%d]\n", prefix, gpuCount-1)
	}
	if strings.Contains(gres, gpuType) && g.drawChance(10) {
		fmt.Fprintf(&g.gresConf, "%s Name=gpu Type=t4 File=/dev/nvidia7\n", names)
		gres += ",gpu:t4:1"
	}
	if g.drawChance(25) {
		fmt.Fprintf(&g.gresConf, "%s Name=scratch Count=100 Flags=CountOnly\n", names)
		gres += ",scratch:100"
	}
	return gres
}

var (
	qosNames     = []string{"normal", "short", "high"}
	accountNames = []string{"science", "physics", "biology", "trial"}
)

// writePartition appends a random partition, named p1 for index 0, to slurm.conf, and records its name for later draws. Only p1
// can be the default.
func (g *Generator) writePartition(index int) {
	name := fmt.Sprint("p", index+1)
	g.partitionNames = append(g.partitionNames, name)
	settings := []string{
		"PartitionName=" + name, "Nodes=" + g.draw("ALL", g.drawSubset(g.nodeNames...)),
		g.drawOption(70, "MaxTime=", "30", "4:00:00", "1-00:00:00", "1-00:00:00"),
		g.drawOption(40, "DefaultTime=", "20", "60", "8:00:00"),
		g.drawOption(20, "MaxNodes=", "2", "3"),
		g.drawOption(8, "MinNodes=", "2"),
		g.drawOption(10, "MaxCPUsPerNode=", "4", "6"),
		g.drawOption(20, "", "DefMemPerCPU=1500", "DefMemPerCPU=3000", "DefMemPerNode=6000"),
		g.drawOption(15, "", "MaxMemPerCPU=3000", "MaxMemPerNode=10000"),
		g.drawOption(18, "OverSubscribe=", "EXCLUSIVE", "EXCLUSIVE", "YES:2", "FORCE:2"),
		g.drawOption(15, "PriorityTier=", "2", "3"),
		g.drawOption(10, "AllowGroups=", g.drawSubset("group01", "group02", "group03")),
		g.drawOption(6, "State=", "DOWN", "DRAIN", "INACTIVE", "DRAIN Alternate=p1"),
		g.drawOption(2, "", "RootOnly=YES", "ReqResv=YES"),
	}
	if index == 0 {
		settings = append(settings, g.drawOption(97, "Default=", "YES"))
	}
	if g.release > slurm.OldestRelease {
		settings = append(settings, g.drawOption(4, "MaxCPUsPerSocket=", "2", "4"))
	}
	if !g.isLinear {
		settings = append(settings, g.drawOption(4, "SelectTypeParameters=", "CR_Core", "CR_Socket_Memory"))
	}
	if g.hasGPUs {
		settings = append(settings, g.drawOption(15, "DefCpuPerGPU=", "2", "3"), g.drawOption(10, "DefMemPerGPU=", "3000", "6000"))
	}
	if g.hasDatabase {
		settings = append(settings,
			g.drawOption(25, "QOS=", "partition"),
			g.drawOption(15, g.draw("AllowQos=", "DenyQos="), g.drawSubset(qosNames...)),
			g.drawOption(15, g.draw("AllowAccounts=", "DenyAccounts="), g.drawSubset(accountNames...)))
	}
	writeItems(&g.slurmConf, " ", settings...)
}

// drawTRESLimit returns the limit name with a random TRES list, with a probability of percent, and otherwise "".
func (g *Generator) drawTRESLimit(percent int, name string) string {
	choices := []string{"cpu=4", "cpu=6", "cpu=12", "node=1", "node=2", "mem=10000", "mem=24000", "cpu=8,node=2"}
	if g.hasGPUs {
		choices = append(choices, "gres/gpu=1", "gres/gpu=2", "'gres/gpu:a100=1'")
	}
	return g.drawOption(percent, name+"=", choices...)
}

// drawSharedLimits returns random limits of the kinds that both a QOS and an association have, joined by colons.
// percent scales the probability of each.
func (g *Generator) drawSharedLimits(percent int) string {
	return strings.Join(removeEmpty(
		g.drawTRESLimit(2*percent, "MaxTRESPerJob"),
		g.drawTRESLimit(percent, "GrpTRES"),
		g.drawOption(percent/2, "MaxTRESPerNode=", "cpu=4", "mem=8000"),
		g.drawOption(2*percent, "MaxWallDurationPerJob=", "30", "120", "2880"),
		g.drawOption(percent/2, g.draw("GrpTRESMins=", "GrpTRESRunMins=", "MaxTRESMinsPerJob="), "cpu=500", "cpu=5000"),
		g.drawOption(percent/3, "", "GrpJobs=0", "GrpJobs=2", "GrpSubmitJobs=3", "GrpWall=600")), ":")
}

// writeDatabase writes the dump: fixed QOS, accounts and users, with random limits.
func (g *Generator) writeDatabase() {
	for _, name := range append(slices.Clone(qosNames), "partition") {
		flags := removeEmpty(g.drawOption(45, "", "DenyOnLimit"), g.drawOption(20, "", "OverPartQOS"),
			g.drawOption(20, "", "PartitionTimeLimit", "PartitionMaxNodes", "PartitionMinNodes"))
		if len(flags) > 0 {
			flags = []string{"Flags='" + strings.Join(flags, ",") + "'"}
		}
		writeItems(&g.dump, ":", "QOS - '"+name+"'", "Description='"+name+"'", strings.Join(flags, ""), g.drawSharedLimits(12),
			g.drawTRESLimit(15, "MaxTRESPerUser"), g.drawTRESLimit(6, "MaxTRESPerAccount"),
			g.drawOption(6, "MinTRESPerJob=", "cpu=2", "cpu=4"),
			g.drawOption(10, "", "MaxJobsPerUser=0", "MaxJobsPerUser=2", "MaxSubmitJobsPerUser=3"))
	}
	writeItems(&g.dump, "\n", "Cluster - 'site':Fairshare=1:QOS='"+g.draw("normal", "normal,short", "normal,short,high")+"'",
		"Parent - 'root'", "User - 'root':DefaultAccount='root':AdminLevel='Administrator':Fairshare=1")
	g.writeAssociations("root", "Account - 'science'", "Account - 'trial'")
	g.writeAssociations("science", "Account - 'physics'", "Account - 'biology'")
	g.writeAssociations("physics", "User - 'user01':DefaultAccount='physics'", "User - 'user02':DefaultAccount='physics'")
	g.writeAssociations("biology", "User - 'user03':DefaultAccount='biology'", "User - 'user01':DefaultAccount='physics'",
		"User - 'user04':"+g.drawOption(40, "", "Partition='p1':")+"DefaultAccount='biology'")
	g.writeAssociations("trial", "User - 'user05':DefaultAccount='trial'")
}

// writeAssociations writes a Parent line to the dump, and then each of heads, the start of an Account or User line,
// with random limits.
func (g *Generator) writeAssociations(parent string, heads ...string) {
	writeItems(&g.dump, "", "Parent - '"+parent+"'")
	for _, head := range heads {
		writeItems(&g.dump, ":", head, "Fairshare=1", g.drawSharedLimits(6),
			g.drawOption(4, "", "MaxJobs=0", "MaxSubmitJobs=3"),
			g.drawOption(15, "", "QOS='+high'", "QOS='short'", "QOS='high,normal':DefaultQOS='high'"))
	}
}
