package nodes

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var featureSpelling = &lint.Rule{
	Name:     "slurm-name-variants",
	Severity: diag.Warning,
	Summary:  "Nodes have two names for a feature or a GRES type that differ in letter case, punctuation or one missing letter.",
	Effect:   "Slurm compares these names exactly, so a job that asks for one spelling never gets the nodes with the other.",
	Fix:      "Use one spelling.",
	Bad:      lint.Example{Slurm: exampleFeature + "NodeName=b CPUs=8 RealMemory=30000 Features=AVX512\n" + exampleAllNodes},
	Good:     lint.Example{Slurm: exampleFeature + "NodeName=b CPUs=8 RealMemory=30000 Features=avx512\n" + exampleAllNodes},
	Run: func(p *lint.Pass) {
		var features, gresTypes nameIndex
		for _, record := range p.Slurm.Nodes {
			for _, name := range record.Features {
				features.addName(name, keys.Features.GetRange(record.Settings), record.Features)
			}
			for _, gres := range record.Gres {
				gresTypes.addName(gres.Type, gres.Range, nil)
			}
		}
		features.reportVariants(p, "feature")
		gresTypes.reportVariants(p, "GRES type")
	},
}

const exampleFeature = "NodeName=a CPUs=8 RealMemory=30000 Features=avx512\n"

// nameUse is the first use of a name.
type nameUse struct {
	name     string
	source   diag.Range
	siblings []string // the other names of the same node, which are therefore distinct on purpose
}

// nameIndex has the distinct names of one kind, in the order of their first use.
type nameIndex struct {
	uses   []nameUse
	isSeen map[string]bool
}

// addName records the first use of name, and ignores later uses and "". siblings are the other names of the same node.
func (index *nameIndex) addName(name string, source diag.Range, siblings []string) {
	if name == "" || index.isSeen[name] {
		return
	}
	if index.isSeen == nil {
		index.isSeen = map[string]bool{}
	}
	index.isSeen[name] = true
	index.uses = append(index.uses, nameUse{name: name, source: source, siblings: siblings})
}

// Only a name of this many letters is compared with its forms that lack one letter.
const (
	minTypoLength = 8
	maxTypoLength = 32
)

// normalizeName returns name in lower case, without its "-" and "_". One of those that follows a digit is kept, as "_".
func normalizeName(name string) string {
	var normalized strings.Builder
	var previous rune
	for _, character := range name {
		if character != '-' && character != '_' || unicode.IsDigit(previous) {
			normalized.WriteRune(unicode.ToLower(character))
		}
		previous = character
	}
	return strings.ReplaceAll(normalized.String(), "-", "_")
}

// reportVariants reports the pairs of names that differ only in letter case, punctuation or one missing letter, unless
// one node has both. kind is the noun for the names in the message.
func (index *nameIndex) reportVariants(p *lint.Pass, kind string) {
	var group conf.Group
	addPair := func(variant, original nameUse) {
		if slices.Contains(variant.siblings, original.name) || slices.Contains(original.siblings, variant.name) {
			return
		}
		group.Add(func() diag.Finding {
			finding := diag.Finding{
				Range:   variant.source,
				Message: fmt.Sprintf("%s %q does not match %q of other nodes", kind, variant.name, original.name),
				Help:    "use one spelling",
			}
			return lint.AddRelated(finding, original.source, fmt.Sprintf("%q is here", original.name))
		})
	}
	usesByKey := map[string]nameUse{}
	for _, use := range index.uses {
		if original, isVariant := usesByKey[normalizeName(use.name)]; isVariant {
			addPair(use, original)
		} else {
			usesByKey[normalizeName(use.name)] = use
		}
	}
	for _, use := range index.uses {
		key := normalizeName(use.name)
		if len(key) < minTypoLength || len(key) > maxTypoLength || strings.ContainsAny(key, "0123456789") {
			continue
		}
		for position := 1; position < len(key)-1; position++ {
			if variant, isUsed := usesByKey[key[:position]+key[position+1:]]; isUsed {
				addPair(variant, use)
				break
			}
		}
	}
	group.Report(p)
}

var nodeSetEmpty = &lint.Rule{
	Name:     "slurm-node-set-empty",
	Severity: diag.Warning,
	Summary:  "A NodeSet selects a feature that no node has.",
	Effect:   "A partition that lists the set lacks those nodes, and nothing is logged.",
	Fix:      "Correct the feature name, or give it to the nodes.",
	Bad:      lint.Example{Slurm: exampleFeature + "NodeSet=fast Feature=avx521\n" + exampleAllNodes},
	Good:     lint.Example{Slurm: exampleFeature + "NodeSet=fast Feature=avx512\n" + exampleAllNodes},
	Run:      checkNodeSets,
}

// checkNodeSets reports each NodeSet whose Feature no node has, unless features can be added at run time. It skips a Feature
// with an operator, and reports nothing if some input was not read.
func checkNodeSets(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	// Dynamic nodes and node_features plugins add features at run time.
	if len(p.Slurm.NodeSets) == 0 || !conf.IsComplete(p.Slurm) || setting.Slurm.MaxNodeCount.IsSet(parameters) ||
		setting.Slurm.NodeFeaturesPlugins.IsSet(parameters) {
		return
	}
	isFeature := map[string]bool{}
	for _, record := range p.Slurm.Nodes {
		for _, name := range record.Features {
			isFeature[name] = true
		}
	}
	var group conf.Group
	for _, set := range p.Slurm.NodeSets {
		if feature := string(setting.SlurmNodeSet.Feature.Get(set.Settings)); feature != "" && !isFeature[feature] && !strings.ContainsAny(feature, ",&|") {
			group.Add(func() diag.Finding {
				return conf.NewFinding(fmt.Sprintf("NodeSet %q selects feature %q, which no node has", set.Name, feature),
					diag.FormatSuggestion(feature, slices.Sorted(maps.Keys(isFeature))), setting.SlurmNodeSet.Feature.Find(set.Settings))
			})
		}
	}
	group.Report(p)
}
