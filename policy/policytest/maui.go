// Package policytest generates random clusters for property tests, and large policies for benchmarks.
package policytest

import (
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// NewMauiGenerator generates a cluster that has only maui.cfg: any catalogued setting that has an effect and
// is not an alias, with a value that Maui accepts.
func NewMauiGenerator() *rapid.Generator[*policy.Cluster] {
	return rapid.Custom(func(t *rapid.T) *policy.Cluster {
		c := &policy.Cluster{LoadedComponents: policy.MauiComponent}
		drawMauiSettings(t, schema.Parameter, &c.Maui.Parameters)
		scopes := slices.DeleteFunc(slices.Clone(schema.Scopes), func(s schema.Scope) bool { return !strings.HasSuffix(string(s), "CFG") })
		for _, scope := range rapid.SliceOfN(rapid.SampledFrom(scopes), 0, 8).Draw(t, "scopes") {
			name := ""
			if scope != schema.SysCfg {
				name = rapid.SampledFrom([]string{policy.Default, "alice", "hi", "node01.example.org", "long-jobs"}).Draw(t, "name")
			}
			drawMauiSettings(t, scope, &c.Maui.GetOrCreateSection(scope, name, diag.Range{}).Settings)
		}
		return c
	})
}

// drawMauiSettings adds up to 10 random settings of scope to settings. It omits aliases and settings without effect. A
// parameter that takes a partition index may get one.
func drawMauiSettings(t *rapid.T, scope schema.Scope, settings *policy.Settings) {
	entries := slices.DeleteFunc(slices.Clone(schema.ListSettings(scope)), func(e schema.Setting) bool {
		return e.HasNoEffect() || e.AliasOf != "" || e.Type == schema.AttributeList
	})
	for _, entry := range slices.Clone(entries) { // the attributes whose order matters are drawn more often
		if slices.Contains([]string{"QLIST", "QDEF", "PLIST", "PDEF", "FLAGS", "ACCESS", "PARTITION"}, entry.Name) {
			entries = append(entries, entry, entry, entry)
		}
	}
	for _, entry := range rapid.SliceOfN(rapid.SampledFrom(entries), 0, 10).Draw(t, "settings") {
		name := entry.Name
		if entry.Index == "partition" && !strings.HasPrefix(entry.Note, "only the unindexed") {
			name += rapid.SampledFrom([]string{"", "[east]", "[west]", "[DEFAULT]"}).Draw(t, "index")
		}
		settings.Set(policy.Setting{Name: name, Value: drawMauiValue(t, &entry)})
	}
}

// drawMauiValue returns a random value that Maui accepts for entry.
func drawMauiValue(t *rapid.T, entry *schema.Setting) policy.Value {
	drawNumber := func(minimum, maximum int64) int64 { return rapid.Int64Range(minimum, maximum).Draw(t, entry.Name) }
	drawSubset := func(maximum int, words ...string) policy.List {
		return rapid.SliceOfNDistinct(rapid.SampledFrom(words), 1, min(maximum, len(words)), rapid.ID).Draw(t, entry.Name)
	}
	names := []string{"east", "west", "north", "a-rather-long-name-of-a-feature", "another_long_name_of_30_chars"}
	switch entry.Name {
	case "RESOURCELIMITPOLICY":
		return drawSubset(2, "MEM:ALWAYS:CANCEL", "PROC:EXTENDEDVIOLATION:REQUEUE:00:10:00")
	case "NODEAVAILABILITYPOLICY":
		return drawSubset(2, "DEDICATED:PROC", "COMBINED:MEM")
	case "QLIST", "PLIST":
		modes := rapid.SampledFrom([]policy.AllowListMode{policy.Adds, policy.Restricts, policy.Replaces})
		return policy.AllowList{Names: drawSubset(3, names[:3]...), Mode: modes.Draw(t, "mode")}
	case "QFLAGS":
		return drawSubset(4, "PREEMPTOR", "PREEMPTEE", "NOBF", "IGNJOBPERUSER", "DEDICATED")
	case "DAYS":
		return drawSubset(7, entry.Values[1:8]...)
	case "MAXTIME":
		return policy.ACL{{Bound: drawNumber(1, 1e6), Required: drawNumber(0, 1) == 1}}
	}
	switch entry.Type {
	case schema.Integer:
		return policy.Int(drawNumber(8, 24))
	case schema.Float:
		return policy.Float(drawNumber(0, 100)) / 100
	case schema.Boolean:
		return policy.Bool(drawNumber(0, 1) == 1)
	case schema.Time:
		if strings.HasSuffix(entry.Name, "TIMEOUT") {
			return policy.Duration(drawNumber(1, 1000))
		}
		return min(policy.Duration(drawNumber(1, 1<<32)), policy.Forever)
	case schema.Size:
		return policy.Size{Count: uint64(drawNumber(1, 4096)), Unit: policy.GiB}
	case schema.Enum:
		return policy.Text(drawSubset(1, entry.Values...)[0])
	case schema.FlagList:
		return drawSubset(8, entry.Values...)
	case schema.Limit:
		return policy.Limit{Soft: drawNumber(1, 4), Hard: rapid.SampledFrom([]int64{policy.Unlimited, 4, 1 << 30}).Draw(t, "hard")}
	case schema.FairshareTarget:
		return policy.FairshareTarget{Amount: float64(drawNumber(0, 400)) / 4, Kind: policy.FairshareTargetKind(drawSubset(1, "", "+", "-", "%", "^")[0])}
	case schema.WordList, schema.NameList, schema.GRESList:
		return drawSubset(5, names...)
	case schema.RegexList:
		return drawSubset(3, "^node0[1-4]$", "^gpu(1|2)$", "ALL")
	case schema.ResourceList:
		return drawSubset(2, "PROCS:1", "MEM:100")
	case schema.Expression:
		var formula policy.Formula
		for _, variable := range drawSubset(7, "LOAD", "APROCS", "CMEM", "JOBCOUNT", "PRIORITY", "RESAFFINITY", "SPEED") {
			formula = append(formula, policy.Term{Weight: rapid.SampledFrom([]float64{-1, 1, 0.001, -2500}).Draw(t, "weight"), Variable: variable})
		}
		return formula
	case schema.ACL:
		var acl policy.ACL
		for _, name := range drawSubset(3, append(names, "ends-")...) {
			a := policy.ACLEntry{Name: name, Deny: drawNumber(0, 1) == 1, Required: drawNumber(0, 1) == 1, Affinity: policy.Affinity(drawSubset(1, "", "=", "-")[0])}
			if strings.HasSuffix(entry.Name, "LIMIT") {
				a.Name = ""
				a.Bound = drawNumber(1, 1e6)
			}
			acl = append(acl, a)
		}
		return acl
	}
	return policy.Text(drawSubset(1, names[:3]...)[0])
}
