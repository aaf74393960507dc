// Package gres holds the rules about generic resources: GresTypes, the Gres of node lines, and gres.conf.
package gres

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// keys are the keys of a line of gres.conf.
var keys = &setting.SlurmGres

var rules = conf.DeclareRules(typeUndeclared, stopsSlurmd, drainsNode, coresInvalid, devicesUnused, gpuNotConsumed)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule { return slices.Clone(rules) }

const (
	exampleNode = "NodeName=gpu1 CPUs=8 Sockets=2 CoresPerSocket=4 RealMemory=30000 Gres=gpu:2\nPartitionName=gpu Nodes=gpu1 DefaultTime=60 MaxTime=600\n"
	exampleSite = "GresTypes=gpu\n" + exampleNode
	exampleGPUs = "NodeName=gpu1 Name=gpu File=/dev/nvidia[0-1]"
)

// listings has the engine's listings, with each run of equal nodes merged into its first.
var listings = &lint.Analysis[[]config.GresListing]{Compute: func(p *lint.Pass) (merged []config.GresListing) {
	for _, listing := range p.SlurmConfig().GresListings {
		if last := len(merged) - 1; last >= 0 && slices.Equal(merged[last].Lines, listing.Lines) && haveEqualGres(merged[last].Record, listing.Record) {
			merged[last].Names = append(merged[last].Names, listing.Names...)
			continue
		}
		listing.Names = slices.Clip(listing.Names)
		merged = append(merged, listing)
	}
	return merged
}}

// haveEqualGres reports whether two node lines have the same Gres on the same CPU layout.
func haveEqualGres(a, b *slurm.NodeRecord) bool {
	return a.Layout == b.Layout && slices.EqualFunc(a.Gres, b.Gres, func(x, y slurm.Gres) bool {
		return x.Name == y.Name && x.Type == y.Type && x.Count == y.Count
	})
}

// getGresName returns the Name of a line of gres.conf, such as "gpu", or "".
func getGresName(line *slurm.GresRecord) string { return string(keys.Name.Get(line.Settings)) }

// getGresType returns the Type of a line of gres.conf, such as "a100", or "".
func getGresType(line *slurm.GresRecord) string { return string(keys.Type.Get(line.Settings)) }

// hasDeviceFiles reports whether a line of gres.conf has File or MultipleFiles.
func hasDeviceFiles(line *slurm.GresRecord) bool {
	return len(line.Files) > 0 || keys.MultipleFiles.IsSet(line.Settings)
}

// isSharedGres reports whether the GRES called name is a share of a GPU: mps or shard.
func isSharedGres(name string) bool { return name == "mps" || name == "shard" }

// listLines returns the lines of listing whose Name is name.
func listLines(listing config.GresListing, name string) []*slurm.GresRecord {
	return slices.DeleteFunc(slices.Clone(listing.Lines), func(line *slurm.GresRecord) bool { return getGresName(line) != name })
}

// countDevices returns the number of device files that the lines of listing give for the GRES called name. A line with
// MultipleFiles counts as one.
func countDevices(listing config.GresListing, name string) (count int64) {
	for _, line := range listing.Lines {
		if getGresName(line) == name && hasDeviceFiles(line) {
			count += int64(max(len(line.Files), 1))
		}
	}
	return count
}

// countStatedGres returns the count of the GRES called name that slurm.conf gives each node of listing, or 0 if GresTypes does
// not list it.
func countStatedGres(p *lint.Pass, listing config.GresListing, name string) int64 {
	if !p.SlurmConfig().HasGresType(name) {
		return 0
	}
	return (&config.Shape{Gres: listing.Record.Gres}).CountGres(name, "")
}

// listDeclaredGres returns the items of a node's Gres that GresTypes lists.
func listDeclaredGres(p *lint.Pass, record *slurm.NodeRecord) []slurm.Gres {
	return slices.DeleteFunc(slices.Clone(record.Gres), func(gres slurm.Gres) bool { return !p.SlurmConfig().HasGresType(gres.Name) })
}

// formatGres returns NAME or NAME:TYPE, without the count.
func formatGres(gres slurm.Gres) string { return strings.TrimSuffix(gres.Name+":"+gres.Type, ":") }

var typeUndeclared = &lint.Rule{
	Name:     "slurm-gres-type-undeclared",
	Severity: diag.Error,
	Summary:  "A node has a GRES that GresTypes does not list.",
	Effect:   "slurmctld ignores the resource, and rejects every job that asks for it.",
	Fix:      "Add the name to GresTypes, in the same letter case.",
	Bad:      lint.Example{Slurm: exampleNode},
	Good:     lint.Example{Slurm: exampleSite},
	Run: func(p *lint.Pass) {
		isReported := map[string]bool{}
		for _, record := range p.Slurm.Nodes {
			for _, gres := range record.Gres {
				if isReported[gres.Name] || gres.Count == 0 || p.SlurmConfig().HasGresType(gres.Name) {
					continue
				}
				isReported[gres.Name] = true
				finding := diag.Finding{
					Range:   gres.Range,
					Message: fmt.Sprintf("every request for %s is rejected, as GresTypes does not list it", gres.Name),
					Help:    fmt.Sprintf("add %s to GresTypes", gres.Name),
				}
				types := setting.Slurm.GresTypes.Find(p.Slurm.Parameters)
				if types != nil {
					finding.Fix = p.MakeReplacementEdit(types.Range, types.Value.String(), types.Value.String()+","+gres.Name)
				}
				conf.Report(p, conf.AddSettings(finding, types))
			}
		}
	},
}

var drainsNode = &lint.Rule{
	Name:       "slurm-gres-drains-node",
	Severity:   diag.Error,
	Summary:    "gres.conf gives a node fewer devices than its Gres states, or devices of another type.",
	Effect:     "slurmctld sets the node to INVAL, and it runs no job. slurmd discards a GPU that has no File, unless AutoDetect finds it.",
	Fix:        "List each device with File and the same Type as in slurm.conf, or use AutoDetect.",
	Bad:        lint.Example{Slurm: exampleSite, Gres: "NodeName=gpu1 Name=gpu Count=2"},
	Good:       lint.Example{Slurm: exampleSite, Gres: exampleGPUs},
	NeedsSlurm: slurm.GresConf,
	Run:        checkReportedCounts,
}

// checkReportedCounts reports the nodes for which gres.conf provides fewer devices than their Gres states, or has a Type in
// another letter case. It skips the nodes that have a GresConf, and those whose lines of gres.conf contradict each other.
func checkReportedCounts(p *lint.Pass) {
	var shortages, unlisted, misspelled conf.Group
	for _, listing := range listings.Get(p) {
		if setting.SlurmNode.GresConf.IsSet(listing.Record.Settings) || len(listGresConfFaults(p, listing)) > 0 {
			continue
		}
		items := listDeclaredGres(p, listing.Record)
		gres, count, expectedCount := listing.FindShortage(items)
		if gres == nil {
			checkTypeCase(p, listing, items, &misspelled)
			continue
		}
		lines := listLines(listing, gres.Name)
		group := &shortages
		if len(lines) == 0 {
			group = &unlisted
		}
		group.Add(func() diag.Finding {
			finding := diag.Finding{
				Range: gres.Range,
				Message: fmt.Sprintf("no job runs on %s: slurm.conf states %d %s, but gres.conf provides %d",
					conf.FormatNodes(listing.Names), expectedCount, formatGres(*gres), count),
				Help: "make Gres and gres.conf agree",
			}
			if len(lines) == 0 {
				finding.Label = "no line of gres.conf lists this GRES for the nodes"
			}
			for _, line := range lines[:min(len(lines), maxRelatedLines)] {
				finding = lint.AddRelated(finding, line.Range, describeLine(line, *gres))
			}
			return finding
		})
	}
	shortages.Report(p)
	// Each node can have a gres.conf of its own, so a file without NodeName may be that of other nodes.
	unlisted.ReportAs(p, diag.Warning)
	misspelled.Report(p)
}

const maxRelatedLines = 4

// describeLine returns the label of a line of gres.conf in a finding about gres, an item of a node's Gres: why the line does
// not count towards it, or else how many devices it lists.
func describeLine(line *slurm.GresRecord, gres slurm.Gres) string {
	switch {
	case gres.Type != "" && !strings.EqualFold(getGresType(line), gres.Type):
		return fmt.Sprintf("its Type is %q, not %q", getGresType(line), gres.Type)
	case !hasDeviceFiles(line):
		return "slurmd discards a GPU without File"
	}
	return "this line lists " + diag.FormatCount(max(len(line.Files), 1), "device")
}

// checkTypeCase adds to group the first Type that matches one of items only if letter case is ignored. It does so only for a
// site on the newest release; 22.05 ignores the case. It skips a listing with AutoDetect.
func checkTypeCase(p *lint.Pass, listing config.GresListing, items []slurm.Gres, group *conf.Group) {
	if p.Slurm.Releases.Oldest < slurm.NewestRelease || listing.IsDetected() {
		return
	}
	for _, gres := range items {
		for _, line := range listing.Lines {
			if gresType := getGresType(line); getGresName(line) == gres.Name && gresType != gres.Type && strings.EqualFold(gresType, gres.Type) {
				group.Add(func() diag.Finding {
					finding := conf.NewFinding(fmt.Sprintf("slurmctld drains %s: Type=%s differs in letter case from %q",
						conf.FormatNodes(listing.Names), gresType, gres.Type),
						"use one spelling", keys.Type.Find(line.Settings))
					return lint.AddRelated(finding, gres.Range, "the type in slurm.conf")
				})
				return
			}
		}
	}
}

var devicesUnused = &lint.Rule{
	Name:       "slurm-gres-unused",
	Severity:   diag.Warning,
	Summary:    "gres.conf lists devices, types or nodes that slurm.conf does not have.",
	Effect:     "slurmd ignores them, so no job can be allocated those devices or ask for that type.",
	Fix:        "State every device, with its type, in the Gres of the node line.",
	Bad:        lint.Example{Slurm: exampleSite, Gres: "NodeName=gpu1 Name=gpu File=/dev/nvidia[0-3]"},
	Good:       lint.Example{Slurm: exampleSite, Gres: exampleGPUs},
	NeedsSlurm: slurm.GresConf,
	Run: func(p *lint.Pass) {
		checkSurplus(p)
		checkUnmatchedLines(p)
	},
}

// checkSurplus reports the nodes for which gres.conf lists more devices than their Gres states, or a Type that Gres omits. It
// skips the nodes with a shortage of any GRES, and mps and shard.
func checkSurplus(p *lint.Pass) {
	var surplus, untyped conf.Group
	for _, listing := range listings.Get(p) {
		record := listing.Record
		shape := config.Shape{Gres: record.Gres}
		if gres, _, _ := listing.FindShortage(record.Gres); gres != nil {
			continue
		}
		isChecked := map[string]bool{}
		for _, line := range listing.Lines {
			name := getGresName(line)
			stated := shape.CountGres(name, "")
			// A line without NodeName also reaches the nodes that lack the GRES.
			isForOtherNodes := line.NodeNames == nil && stated == 0
			isUndeclared := stated > 0 && !p.SlurmConfig().HasGresType(name) // slurm-gres-type-undeclared reports it
			if !hasDeviceFiles(line) || isSharedGres(name) || isChecked[name] || isUndeclared || isForOtherNodes {
				continue
			}
			isChecked[name] = true
			newFinding := func(message, help string) diag.Finding {
				finding := diag.Finding{
					Range:   setting.SlurmNode.Gres.GetRange(record.Settings).Or(record.Range),
					Message: conf.FormatNodes(listing.Names) + ": " + message,
					Help:    help,
				}
				return lint.AddRelated(finding, line.Range, "the devices are listed here")
			}
			listed := countDevices(listing, name)
			isUntyped := slices.ContainsFunc(record.Gres, func(gres slurm.Gres) bool { return gres.Name == name && gres.Type == "" })
			if stated < listed {
				surplus.Add(func() diag.Finding {
					return newFinding(fmt.Sprintf("jobs can use only %d of the %d %s devices that gres.conf lists", stated, listed, name),
						"state them all in the node's Gres")
				})
			} else if isUntyped && getGresType(line) != "" {
				untyped.Add(func() diag.Finding {
					return newFinding(fmt.Sprintf("a request for %s:%s is rejected, as Gres states no type", name, getGresType(line)),
						fmt.Sprintf("write Gres=%s:%s:COUNT", name, getGresType(line)))
				})
			}
		}
	}
	surplus.Report(p)
	untyped.Report(p)
}

// checkUnmatchedLines reports the lines of gres.conf that name undefined nodes or a GRES that no node has, and AutoDetect on a
// site without Gres. It reports nothing if some input was not read, or if nodes can register dynamically.
func checkUnmatchedLines(p *lint.Pass) {
	if !conf.IsComplete(p.Slurm) || setting.Slurm.MaxNodeCount.IsSet(p.Slurm.Parameters) {
		return
	}
	isStated := map[string]bool{}
	for _, record := range p.Slurm.Nodes {
		for _, gres := range record.Gres {
			isStated[gres.Name] = true
		}
	}
	var unknownNodes, unstated conf.Group
	for _, line := range p.Slurm.GresRecords {
		if name := getGresName(line); name != "" && line.NodeNames == nil && !isStated[name] {
			unstated.Add(func() diag.Finding {
				return diag.Finding{
					Range:   line.Range,
					Message: fmt.Sprintf("no node line has %s in its Gres, so no job can use it", name),
					Help:    "add Gres to the node lines",
				}
			})
		}
		if names := conf.ListUnknownNodes(p, line.NodeNames); len(names) > 0 {
			unknownNodes.Add(func() diag.Finding {
				return diag.Finding{
					Range:   line.Range,
					Message: "gres.conf names nodes that are not defined: " + conf.FormatNodes(names),
					Help:    "use the names of slurm.conf",
				}
			})
		}
	}
	if index := slices.IndexFunc(p.Slurm.GresRecords, func(line *slurm.GresRecord) bool { return getGresName(line) == "" }); index >= 0 && len(isStated) == 0 &&
		(config.GresListing{Lines: p.Slurm.GresRecords}).IsDetected() && len(p.Slurm.Nodes) > 0 {
		unstated.Add(func() diag.Finding {
			finding := diag.Finding{
				Range:   p.Slurm.GresRecords[index].Range,
				Message: "AutoDetect adds no GPU to a node, and no node line has Gres",
				Help:    "add Gres to the node lines",
			}
			return lint.AddRelated(finding, p.Slurm.Nodes[0].Range, "the first node line")
		})
	}
	unstated.Report(p)
	unknownNodes.ReportAs(p, diag.Note)
}

var gpuNotConsumed = &lint.Rule{
	Name:     "slurm-gpu-not-consumed",
	Severity: diag.Warning,
	Summary:  "The GPUs of a node have the flag no_consume.",
	Effect:   "An allocation does not reduce their count, so any number of jobs get the same GPUs.",
	Fix:      "Remove no_consume. To share a GPU among a bounded number of jobs, use shard.",
	Bad:      lint.Example{Slurm: strings.Replace(exampleSite, "gpu:2", "gpu:no_consume:2", 1)},
	Good:     lint.Example{Slurm: exampleSite},
	Run: func(p *lint.Pass) {
		var group conf.Group
		for _, record := range p.Slurm.Nodes {
			for _, gres := range record.Gres {
				if gres.Name == "gpu" && gres.NoConsume {
					group.Add(func() diag.Finding {
						return diag.Finding{Range: gres.Range, Message: "any number of jobs share the GPUs of " + conf.FormatNodes(record.Names), Help: "remove no_consume"}
					})
				}
			}
		}
		group.Report(p)
	},
}
