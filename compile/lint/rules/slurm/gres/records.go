package gres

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

var stopsSlurmd = &lint.Rule{
	Name:     "slurm-gres-stops-slurmd",
	Severity: diag.Error,
	Summary: "The GRES of one node contradict each other: a device is listed twice, Count differs from File, " +
		"only some records have a File or a type, or there are shards without a GPU.",
	Effect:      "slurmd exits at startup, or slurmctld drains the node.",
	Fix:         "List each device once. Give every record of a GRES a File and a type, or none of them.",
	Bad:         lint.Example{Slurm: exampleSite, Gres: "Name=gpu File=/dev/nvidia0\nName=gpu File=/dev/nvidia0"},
	Good:        lint.Example{Slurm: exampleSite, Gres: "Name=gpu File=/dev/nvidia0\nName=gpu File=/dev/nvidia1"},
	StopsDaemon: true,
	Run: func(p *lint.Pass) {
		var group conf.Group
		isReported := map[diag.Range]bool{}
		addFaults := func(names []string, faults []diag.Finding) {
			for _, fault := range faults {
				if !isReported[fault.Range] {
					isReported[fault.Range] = true
					group.Add(func() diag.Finding {
						fault.Message = fmt.Sprintf("no job runs on %s: %s", conf.FormatNodes(names), fault.Message)
						return fault
					})
				}
			}
		}
		for index, record := range p.Slurm.Nodes {
			if len(record.Gres) > 0 && (index == 0 || !haveEqualGres(p.Slurm.Nodes[index-1], record)) {
				addFaults(record.Names, listNodeFaults(listDeclaredGres(p, record)))
			}
		}
		for _, listing := range listings.Get(p) {
			addFaults(listing.Names, listGresConfFaults(p, listing))
		}
		group.Report(p)
	},
}

// listNodeFaults returns a finding for each contradiction among items, the Gres of one node line: typed beside untyped items of
// one name, or mps or shard without a gpu.
func listNodeFaults(items []slurm.Gres) (faults []diag.Finding) {
	for _, gres := range items {
		isTyped := func(other slurm.Gres) bool { return other.Name == gres.Name && other.Type != "" }
		switch {
		case gres.Count == 0:
		case gres.Type == "" && slices.ContainsFunc(items, isTyped):
			faults = append(faults, diag.Finding{
				Range:   gres.Range,
				Message: fmt.Sprintf("some of its %s have a type and others do not", gres.Name),
				Help:    "give each a type",
			})
		case isSharedGres(gres.Name) && !slices.ContainsFunc(items, func(other slurm.Gres) bool { return other.Name == "gpu" }):
			faults = append(faults, diag.Finding{
				Range:   gres.Range,
				Message: fmt.Sprintf("it has %s, but no gpu to share", gres.Name),
				Help:    "add the GPUs to Gres",
			})
		}
	}
	return faults
}

// listGresConfFaults returns a finding for each contradiction that stops slurmd among the lines of gres.conf in listing, which
// are those that apply to one group of nodes. It skips a GRES that those nodes do not have.
func listGresConfFaults(p *lint.Pass, listing config.GresListing) (faults []diag.Finding) {
	firstLines := map[string]*slurm.GresRecord{}
	linesByDevice := map[[2]string]*slurm.GresRecord{}
	for _, line := range listing.Lines {
		name := getGresName(line)
		statedCount := countStatedGres(p, listing, name)
		if statedCount == 0 {
			continue
		}
		addFault := func(other *slurm.GresRecord, help, format string, args ...any) {
			finding := diag.Finding{Range: line.Range, Message: "slurmd exits, as " + fmt.Sprintf(format, args...), Help: help}
			faults = append(faults, lint.AddRelated(finding, other.Range, "the other line"))
		}
		if count, isSet := keys.Count.Lookup(line.Settings); isSet && len(line.Files) > 0 && int(count) != len(line.Files) && !isSharedGres(name) {
			addFault(line, "remove Count", "Count=%d differs from the %s of File", count, diag.FormatCount(len(line.Files), "device"))
		}
		if keys.File.IsSet(line.Settings) && keys.MultipleFiles.IsSet(line.Settings) {
			addFault(line, "keep one of them", "the line has both File and MultipleFiles")
		}
		switch first := firstLines[name]; {
		case first == nil:
			firstLines[name] = line
		case hasDeviceFiles(line) != hasDeviceFiles(first):
			addFault(first, "give every line a File", "only some lines for %s have a File", name)
		case (getGresType(line) == "") != (getGresType(first) == ""):
			addFault(first, "give every line a Type", "only some lines for %s have a Type", name)
		case !hasDeviceFiles(line) && getGresType(line) == "":
			addFault(first, "write one line with File or Count", "%s has two lines with neither File nor Type", name)
		}
		for _, file := range line.Files {
			device := [2]string{name, file}
			if other := linesByDevice[device]; other != nil && !isSharedGres(name) && statedCount >= countDevices(listing, name) { // slurmd drops a surplus first
				addFault(other, "list each device once", "%s is listed twice", file)
				break
			}
			linesByDevice[device] = line
		}
	}
	return faults
}

var coresInvalid = &lint.Rule{
	Name:     "slurm-gres-cores-invalid",
	Severity: diag.Warning,
	Summary:  "Cores in gres.conf names a core that the node lacks, is not one whole socket, or is on only some lines.",
	Effect: "Slurm 26.11 drains the node in the first two cases, and the finding is then an error. " +
		"Otherwise Slurm logs an error, or binds the device to other cores than those listed.",
	Fix:        "Count cores, not hardware threads, from 0 across the sockets, and list the whole socket of each device.",
	Bad:        lint.Example{Slurm: exampleSite, Gres: exampleGPUs + " Cores=0-3,8-11"},
	Good:       lint.Example{Slurm: exampleSite, Gres: exampleGPUs + " Cores=0-3"},
	NeedsSlurm: slurm.GresConf,
	Run:        checkCores,
}

// socketBoundariesChecked is the first release known to reject a Cores list that is not one socket.
const socketBoundariesChecked = slurm.NewestRelease

// getCoresKey returns the key that has the line's core list: Cores if it is set, or else CPUs. isSet is false if the
// line has neither.
func getCoresKey(line *slurm.GresRecord) (key setting.Key[policy.Text], isSet bool) {
	if keys.Cores.IsSet(line.Settings) {
		return keys.Cores, true
	}
	return keys.CPUs, keys.CPUs.IsSet(line.Settings)
}

// checkCores reports the Cores lists of gres.conf that do not fit the node's layout, and the lines that lack Cores
// although another line of their GRES has it.
func checkCores(p *lint.Pass) {
	var invalid, partial conf.Group
	isReported := map[*slurm.GresRecord]bool{}
	releases := p.Slurm.Releases
	for _, listing := range listings.Get(p) {
		for _, line := range listing.Lines {
			if isReported[line] || !hasDeviceFiles(line) || countStatedGres(p, listing, getGresName(line)) == 0 {
				continue
			}
			key, isSet := getCoresKey(line)
			if !isSet {
				isReported[line] = checkPartialCores(listing, line, &partial)
				continue
			}
			fault := findCoresFault(string(key.Get(line.Settings)), listing.Record.Layout, releases.Newest >= socketBoundariesChecked)
			if fault == "" {
				continue
			}
			isReported[line] = true
			invalid.Add(func() diag.Finding {
				finding := conf.NewFinding(fmt.Sprintf("%s: %s %s", conf.FormatNodes(listing.Names), key.Name, fault),
					"list the cores of one socket", key.Find(line.Settings))
				if releases.Newest >= socketBoundariesChecked {
					finding.Label = fmt.Sprintf("Slurm %s drains the nodes", socketBoundariesChecked)
				}
				return lint.AddRelated(finding, listing.Record.Range, "the node's layout")
			})
		}
	}
	if releases.Oldest >= socketBoundariesChecked {
		invalid.ReportAs(p, diag.Error)
	} else {
		invalid.Report(p)
	}
	partial.Report(p)
}

// checkPartialCores adds a line without Cores to group if another line of its GRES has Cores, and reports whether it did.
func checkPartialCores(listing config.GresListing, line *slurm.GresRecord, group *conf.Group) (isAdded bool) {
	for _, other := range listing.Lines {
		if _, isSet := getCoresKey(other); isSet && getGresName(other) == getGresName(line) {
			group.Add(func() diag.Finding {
				finding := diag.Finding{
					Range:   line.Range,
					Message: fmt.Sprintf("only some lines for %s have Cores, and slurmctld logs an error", getGresName(line)),
					Help:    "give every line Cores, or none",
				}
				return lint.AddRelated(finding, other.Range, "this line has Cores")
			})
			return true
		}
	}
	return false
}

// findCoresFault returns what is wrong with a list such as "0-3,8" on a node, or "". With needsWholeSocket, a list must cover
// exactly one socket, or all cores. Items that are not numbers or ranges are ignored, and so is needsWholeSocket on a layout
// with one core per socket.
func findCoresFault(list string, layout slurm.CPULayout, needsWholeSocket bool) string {
	coreCount := layout.Sockets * layout.CoresPerSocket
	lowest, highest, count := coreCount, 0, 0
	for item := range strings.SplitSeq(strings.Trim(list, "[]"), ",") {
		firstText, lastText, _ := strings.Cut(item, "-")
		first, firstErr := strconv.Atoi(firstText)
		last, lastErr := strconv.Atoi(cmp.Or(lastText, firstText))
		if firstErr != nil || lastErr != nil {
			continue
		}
		lowest = min(lowest, first)
		highest = max(highest, last)
		count += last - first + 1
	}
	isOneSocket := count == layout.CoresPerSocket && lowest%layout.CoresPerSocket == 0 && highest-lowest+1 == count
	switch {
	case highest >= coreCount:
		return fmt.Sprintf("lists core %d, but the cores are 0-%d", highest, coreCount-1)
	// Without CoresPerSocket, each CPU counts as a socket until slurmd reports the real layout.
	case needsWholeSocket && count > 0 && count < coreCount && layout.CoresPerSocket > 1 && !isOneSocket:
		return fmt.Sprintf("is not one whole socket of %d cores", layout.CoresPerSocket)
	}
	return ""
}
