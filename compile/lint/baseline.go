package lint

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
)

const baselineVersion = 1

// Baseline lists the findings that a site has accepted. A finding that occurs twice is listed twice.
type Baseline struct {
	Version  int        `json:"qpolicy_baseline"`
	Findings []Identity `json:"findings"`
}

// ReadBaseline parses a baseline file. It redacts any secret in the entries, so that they match those of MergeResult.
func ReadBaseline(file *diag.File) (Baseline, error) {
	var baseline Baseline
	err := json.Unmarshal([]byte(file.Text), &baseline) // sets Version even if another field has the wrong type
	if syntaxError, ok := errors.AsType[*json.SyntaxError](err); ok {
		position := file.FullRange().From(max(int(syntaxError.Offset)-1, 0))
		return baseline, fmt.Errorf("%s: not a qpolicy baseline: %w", position, err)
	}
	switch {
	case baseline.Version > baselineVersion:
		return baseline, fmt.Errorf("%s: this baseline has version %d, and this qpolicy reads up to %d: upgrade qpolicy",
			file.Name, baseline.Version, baselineVersion)
	case baseline.Version < 1 || err != nil:
		return baseline, fmt.Errorf("%s: not a qpolicy baseline", file.Name)
	}
	for i, identity := range baseline.Findings {
		baseline.Findings[i] = redactIdentity(identity)
	}
	return baseline, nil
}

// Format returns the content of the baseline file: JSON, with one finding on each line.
func (b Baseline) Format() string {
	lines := make([]string, len(b.Findings))
	for i, identity := range b.Findings {
		line, _ := json.Marshal(identity) // a struct of strings always encodes
		lines[i] = "\n    " + string(line)
	}
	return fmt.Sprintf("{\n  \"qpolicy_baseline\": %d,\n  \"findings\": [%s\n  ]\n}\n", baselineVersion, strings.Join(lines, ","))
}

// PathMapper converts the name of a site's file to the path that a baseline stores for it.
type PathMapper func(name string) string

// identifyFindings returns the Identity of each of findings as a baseline stores it: without secrets, and with the file name
// converted by toStoredPath.
func (toStoredPath PathMapper) identifyFindings(findings diag.Findings) []Identity {
	identities := make([]Identity, len(findings))
	for i, finding := range secret.RedactFindings(findings) {
		identities[i] = Identify(finding)
		if identities[i].File != "" {
			identities[i].File = toStoredPath(identities[i].File)
		}
	}
	return identities
}

// redactIdentity returns identity with secret.Placeholder for each password or key in its source text.
func redactIdentity(identity Identity) Identity {
	identity.In = secret.Redact(identity.In)
	identity.Text = secret.Redact(identity.Text)
	return identity
}

// makeCoveragePredicate returns a function that reports whether the run read an entry's file and ran its
// rule. Only then does the absence of a finding show that it is resolved.
func (r Result) makeCoveragePredicate(toStoredPath PathMapper) func(Identity) bool {
	wasRead := map[string]bool{"": true}
	for _, file := range r.files {
		wasRead[toStoredPath(file.Name)] = true
	}
	return func(identity Identity) bool { return wasRead[identity.File] && !r.skippedRules[identity.Rule] }
}

// FilterResult returns result without the findings that the baseline lists, and sets its BaselinedCount and ResolvedCount. If
// the policy does not compile, it returns result unchanged.
func (b Baseline) FilterResult(result Result, toStoredPath PathMapper) Result {
	if result.hasCompileErrors {
		return result
	}
	unmatchedCounts := map[Identity]int{}
	for _, identity := range b.Findings {
		unmatchedCounts[identity]++
	}
	remaining := diag.Findings{}
	for i, identity := range toStoredPath.identifyFindings(result.Findings) {
		if unmatchedCounts[identity] > 0 {
			unmatchedCounts[identity]--
			result.BaselinedCount++
		} else {
			remaining = append(remaining, result.Findings[i])
		}
	}
	result.Findings = remaining
	isCovered := result.makeCoveragePredicate(toStoredPath)
	for identity, count := range unmatchedCounts {
		if isCovered(identity) {
			result.ResolvedCount += count
		}
	}
	return result
}

// MergeResult returns a baseline with the findings of result, and with the entries of b whose file or
// rule the run did not cover. It returns an error if the policy does not compile.
func (b Baseline) MergeResult(result Result, toStoredPath PathMapper) (Baseline, error) {
	if result.hasCompileErrors {
		return b, errors.New("the policy does not compile, so the baseline is left as it is")
	}
	identities := toStoredPath.identifyFindings(result.Findings)
	isFound := map[Identity]bool{}
	for _, identity := range identities {
		isFound[identity] = true
	}
	isCovered := result.makeCoveragePredicate(toStoredPath)
	for _, identity := range b.Findings {
		if !isCovered(identity) && !isFound[identity] {
			identities = append(identities, identity)
		}
	}
	slices.SortFunc(identities, compareIdentities)
	return Baseline{Version: baselineVersion, Findings: identities}, nil
}
