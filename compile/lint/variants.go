package lint

import (
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// variantFindingKey identifies one finding across the variants of a policy.
type variantFindingKey struct {
	rule, message, fileName string
	start, end              int
}

func newVariantFindingKey(finding diag.Finding) variantFindingKey {
	key := variantFindingKey{rule: finding.Rule, message: finding.Message, start: finding.Range.Start, end: finding.Range.End}
	if finding.Range.IsValid() {
		key.fileName = finding.Range.File.Name
	}
	return key
}

// CheckVariants is Check for the variants of one policy. It reports each finding once, and names the variants of one that is
// not common to all. An ignore comment is unused only if it is so in every variant. The Site of the result is the first of
// sites, which must not be empty.
func (l Linter) CheckVariants(sites []*compile.Site) Result {
	merged := l.Check(sites[0])
	if len(sites) == 1 {
		return merged
	}
	var findings diag.Findings
	variantsByKey := map[variantFindingKey][]string{}
	for i, site := range sites {
		result := merged
		if i > 0 {
			result = l.Check(site)
			merged.addVariantScope(result)
		}
		for _, finding := range result.Findings {
			key := newVariantFindingKey(finding)
			if variantsByKey[key] == nil {
				findings = append(findings, finding)
			}
			variantsByKey[key] = slices.Compact(append(variantsByKey[key], site.Variant))
		}
	}
	merged.Findings = diag.Findings{}
	for _, finding := range findings {
		if variants := variantsByKey[newVariantFindingKey(finding)]; len(variants) < len(sites) {
			if finding.Rule == unusedSuppression.Name { // another variant uses the comment
				continue
			}
			finding.Message += " (in variant " + strings.Join(variants, ", ") + ")"
		}
		merged.Findings = append(merged.Findings, finding)
	}
	merged.Findings.Sort()
	return merged
}

// addVariantScope merges into r what the check of another variant of the policy did and did not cover: the files that it read,
// its missing inputs, skipped rules and limitations, and whether it has compile errors. IgnoredCount becomes the greater of the
// two.
func (r *Result) addVariantScope(other Result) {
	r.MissingComponents |= other.MissingComponents
	r.MissingSlurmFiles |= other.MissingSlurmFiles
	r.IgnoredCount = max(r.IgnoredCount, other.IgnoredCount)
	r.hasCompileErrors = r.hasCompileErrors || other.hasCompileErrors
	maps.Copy(r.skippedRules, other.skippedRules)
	isListed := map[variantFindingKey]bool{}
	limitations := slices.Concat(r.Limitations, other.Limitations)
	r.Limitations = nil
	for _, limitation := range limitations {
		if key := newVariantFindingKey(diag.Finding{Range: limitation.Range, Message: limitation.Message}); !isListed[key] {
			isListed[key] = true
			r.Limitations = append(r.Limitations, limitation)
		}
	}
	for _, file := range other.files {
		if !slices.ContainsFunc(r.files, func(known *diag.File) bool { return known.Name == file.Name }) {
			r.files = append(r.files, file)
		}
	}
}
