package accounting

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const (
	exampleGPUs     = "GresTypes=gpu\nNodeName=gpu1 CPUs=8 RealMemory=30000 Gres=gpu:a100:2\nPartitionName=gpu Nodes=gpu1 DefaultTime=60 MaxTime=600\n"
	exampleGPULimit = "QOS - 'normal':Flags='DenyOnLimit':MaxTRESPerUser=gres/gpu=1"
)

var tresNotTracked = &lint.Rule{
	Name:     "slurm-tres-not-tracked",
	Severity: diag.Warning,
	Summary:  "A weight or a limit names a TRES that AccountingStorageTRES does not list, or that list has a TRES that cannot be tracked.",
	Effect: "slurmctld exits at startup, or sacctmgr rejects the limit, unless the database knows the TRES from an earlier configuration. " +
		"Without a database the finding is an error.",
	Fix:         "Add the TRES to AccountingStorageTRES, as gres/gpu or license/NAME, and run slurmdbd.",
	Bad:         lint.Example{Slurm: exampleGPUs, Dump: exampleGPULimit},
	Good:        lint.Example{Slurm: exampleGPUs + "AccountingStorageTRES=gres/gpu", Dump: exampleGPULimit},
	StopsDaemon: true,
	Run: func(p *lint.Pass) {
		checkTRESList(p)
		checkWeightNames(p)
		checkLimitNames(p)
	},
}

// isTrackedTRES reports whether the database tracks the TRES name: it is built in, listed in AccountingStorageTRES, or
// implied by gres/gpu.
func isTrackedTRES(p *lint.Pass, name string) bool {
	tracked := p.SlurmConfig().TrackedTRES
	isImplied := conf.HasOption([]string{"gres/gpumem", "gres/gpuutil"}, name) && conf.HasOption(tracked, "gres/gpu")
	return isImplied || conf.HasOption(tracked, name) || conf.HasOption(slurm.BuiltInTRES, name)
}

// checkTRESList reports the items of AccountingStorageTRES that stop slurmctld and, as a note, those that no node has.
func checkTRESList(p *lint.Pass) {
	list := keys.AccountingStorageTRES.Find(p.Slurm.Parameters)
	var fatal, absent conf.Group
	for index, name := range keys.AccountingStorageTRES.Get(p.Slurm.Parameters) {
		addItem := func(group *conf.Group, format, help string) {
			group.Add(func() diag.Finding {
				return diag.Finding{Range: list.GetItemRange(index), Message: fmt.Sprintf(format, name), Help: help}
			})
		}
		switch kind, resource, _ := strings.Cut(name, "/"); {
		case conf.HasOption(slurm.BuiltInTRES, name):
		case resource == "" || !conf.HasOption([]string{"bb", "gres", "license", "fs", "ic"}, kind):
			addItem(&fatal, "slurmctld does not start: %q is not a TRES", "write gres/NAME or license/NAME")
		case !p.SlurmConfig().Enforcement.HasDatabase:
			addItem(&fatal, "slurmctld does not start: tracking %s requires slurmdbd", "remove it, or set AccountingStorageType=accounting_storage/slurmdbd")
		case strings.EqualFold(kind, "gres") && conf.IsComplete(p.Slurm) && !hasGres(p, resource):
			addItem(&absent, "no node has %s, so its limits and weights apply to no job", "use the name and type of the nodes' Gres")
		}
	}
	fatal.ReportAs(p, diag.Error)
	absent.ReportAs(p, diag.Note)
}

// hasGres reports whether a node has resource, a GRES written NAME or NAME:TYPE. It is always true for gpumem and gpuutil,
// which Slurm derives from the GPUs.
func hasGres(p *lint.Pass, resource string) bool {
	name, gresType, _ := strings.Cut(resource, ":")
	return name == "gpumem" || name == "gpuutil" || slices.ContainsFunc(p.SlurmConfig().Shapes, func(shape *config.Shape) bool {
		return slices.ContainsFunc(shape.Gres, func(gres slurm.Gres) bool {
			return strings.EqualFold(gres.Name, name) && (gresType == "" || strings.EqualFold(gres.Type, gresType))
		})
	})
}

// checkWeightNames reports the items of PriorityWeightTRES and TRESBillingWeights that are not tracked TRES. It checks
// PriorityWeightTRES only under priority/multifactor.
func checkWeightNames(p *lint.Pass) {
	var group conf.Group
	isChecked := map[diag.Range]bool{}
	checkList := func(key setting.Key[policy.List], settings policy.Settings) {
		list := key.Find(settings)
		if list == nil || isChecked[list.Range] {
			return
		}
		isChecked[list.Range] = true
		for index, item := range key.Get(settings) {
			if name, _, _ := strings.Cut(item, "="); !isTrackedTRES(p, name) {
				group.Add(func() diag.Finding {
					finding := diag.Finding{
						Range:   list.GetItemRange(index),
						Message: fmt.Sprintf("slurmctld does not start: %s names %s, which is not a tracked TRES", key.Name, name),
						Help:    "add it to AccountingStorageTRES",
					}
					if p.SlurmConfig().Enforcement.HasDatabase {
						finding.Label = "unless the database already has it"
					}
					return conf.AddSettings(finding, keys.AccountingStorageTRES.Find(p.Slurm.Parameters))
				})
			}
		}
	}
	if conf.GetPlugin(p.Slurm, keys.PriorityType) == "priority/multifactor" {
		checkList(keys.PriorityWeightTRES, p.Slurm.Parameters)
	}
	for _, partition := range p.Slurm.Partitions {
		checkList(partitionKeys.TRESBillingWeights, partition.Settings)
	}
	if p.SlurmConfig().Enforcement.HasDatabase {
		group.Report(p)
	} else {
		group.ReportAs(p, diag.Error)
	}
}

// checkLimitNames reports the first limit on each TRES that is not tracked, or that is a GRES of no node.
func checkLimitNames(p *lint.Pass) {
	var untracked, absent conf.Group
	isChecked := map[string]bool{"": true}
	for item := range iterateLimits(p) {
		if isChecked[item.tres] {
			continue
		}
		isChecked[item.tres] = true
		addLimit := func(group *conf.Group, predicate, help string) {
			group.Add(func() diag.Finding {
				finding := diag.Finding{Range: item.source, Message: fmt.Sprintf("%s %s", item, predicate), Help: help}
				return conf.AddSettings(finding, keys.AccountingStorageTRES.Find(p.Slurm.Parameters))
			})
		}
		if resource, isGres := strings.CutPrefix(item.tres, "gres/"); !isTrackedTRES(p, item.tres) {
			addLimit(&untracked, "is on a TRES that AccountingStorageTRES does not list, so sacctmgr can reject it",
				fmt.Sprintf("add %s to AccountingStorageTRES", item.tres))
		} else if isGres && conf.IsComplete(p.Slurm) && !hasGres(p, resource) {
			addLimit(&absent, "applies to no job, as no node has that GRES", "use the name and type of the nodes' Gres")
		}
	}
	untracked.Report(p)
	absent.Report(p)
}

var typedLimitBypassed = &lint.Rule{
	Name:       "slurm-typed-gres-limit-bypassed",
	Severity:   diag.Warning,
	Summary:    "A limit is on one type of a GRES, such as gres/gpu:a100, and none is on the GRES as a whole.",
	Effect:     "A job that asks for --gres=gpu:2, without the type, can be allocated those GPUs beyond the limit.",
	Fix:        "Limit gres/gpu as well, or require the type in job_submit.lua.",
	Bad:        lint.Example{Slurm: exampleGPUs + "AccountingStorageTRES=gres/gpu,gres/gpu:a100", Dump: exampleAlice + ":GrpTRES=gres/gpu:a100=1"},
	Good:       lint.Example{Slurm: exampleGPUs + "AccountingStorageTRES=gres/gpu,gres/gpu:a100", Dump: exampleAlice + ":GrpTRES=gres/gpu=1"},
	NeedsSlurm: slurm.DatabaseDump,
	Run: func(p *lint.Pass) {
		if !areLimitsEnforced(p) || conf.HasSubmitPlugin(p.Slurm) {
			return
		}
		var group conf.Group
		for item, siblings := range iterateLimits(p) {
			untypedName, _, isTyped := strings.Cut(item.tres, ":")
			kind := item.limitKind
			kind.tres = untypedName
			if isTyped && strings.HasPrefix(kind.tres, "gres/") && item.quantity != "MinTRES" && siblings.findKind(kind) == nil {
				group.Add(func() diag.Finding {
					return diag.Finding{
						Range:   item.source,
						Message: fmt.Sprintf("%s does not stop a job that asks for %s without a type", item, kind.tres),
						Help:    fmt.Sprintf("limit %s as well", kind.tres),
					}
				})
			}
		}
		group.Report(p)
	},
}

var billingPerMegabyte = &lint.Rule{
	Name:     "slurm-billing-weight-per-megabyte",
	Severity: diag.Warning,
	Summary:  "The memory weight of TRESBillingWeights has no unit, and outweighs the CPUs.",
	Effect:   "The weight applies to each MiB, so memory dominates fairshare usage and billing limits.",
	Fix:      "Add the suffix G to weight each GiB.",
	Bad:      lint.Example{Slurm: exampleProject + `TRESBillingWeights="CPU=1.0,Mem=0.25"`},
	Good:     lint.Example{Slurm: exampleProject + `TRESBillingWeights="CPU=1.0,Mem=0.25G"`},
	Run:      checkMemoryWeights,
}

// maxMemoryWeightRatio is the greatest plausible cost of 1 GiB, as a multiple of the cost of one CPU.
const maxMemoryWeightRatio = 20

// findWeight returns the index of the item "tres=WEIGHT" in items, in any letter case, and its weight. The weight is 0 if it
// has a unit; the index is -1 if there is no such item.
func findWeight(items []string, tres string) (index int, weight float64) {
	for index, item := range items {
		if name, text, _ := strings.Cut(item, "="); strings.EqualFold(name, tres) {
			weight, _ = strconv.ParseFloat(text, 64) // 0 if it has a unit
			return index, weight
		}
	}
	return -1, 0
}

// checkMemoryWeights reports a mem item of TRESBillingWeights that has no unit and bills 1 GiB as more than
// maxMemoryWeightRatio CPUs.
func checkMemoryWeights(p *lint.Pass) {
	var group conf.Group
	key := partitionKeys.TRESBillingWeights
	for _, partition := range p.Slurm.Partitions {
		items := key.Get(partition.Settings)
		index, memoryWeight := findWeight(items, "mem")
		_, cpuWeight := findWeight(items, "cpu")
		cpuWeight = cmp.Or(cpuWeight, 1) // the cost of a CPU without TRESBillingWeights
		if memoryWeight*1024 > maxMemoryWeightRatio*cpuWeight {
			group.Add(func() diag.Finding {
				return diag.Finding{
					Range: key.Find(partition.Settings).GetItemRange(index),
					Message: fmt.Sprintf("in partition %q, 1 GiB is billed as %.0f CPUs, as a weight without a unit applies to each MiB",
						partition.Name, memoryWeight*1024/cpuWeight),
					Help: fmt.Sprintf("write %sG", items[index]),
				}
			})
		}
	}
	group.Report(p)
}
