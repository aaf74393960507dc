package lint

import (
	"cmp"
	"maps"
	"slices"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Linter runs a set of rules.
type Linter struct {
	Rules []*Rule
	// OtherRuleNames are the rule ids, beyond those of Rules, that comments and overrides may name.
	OtherRuleNames []string
	// CheckTarget, if set, returns the findings that prevent a build for the site's target scheduler.
	// No comment or override hides them.
	CheckTarget func(*compile.Site) diag.Findings
	// ListTorqueLimitations and ListSlurmLimitations, if set, return Result.Limitations for a site with that scheduler.
	ListTorqueLimitations, ListSlurmLimitations func(*Pass) []diag.Related
	// Severities take precedence over the site's own severity comments.
	Severities Severities
}

// Result is the outcome of Linter.Check.
type Result struct {
	Site              *compile.Site
	Findings          diag.Findings
	MissingComponents policy.ComponentSet // loading these would let more rules run
	MissingSlurmFiles slurm.FileSet       // loading these would let more of Slurm's rules run
	Limitations       []diag.Related      // the inputs because of which the proofs are incomplete
	IgnoredCount      int                 // findings that ignore comments hide
	BaselinedCount    int                 // findings that a baseline hides
	ResolvedCount     int                 // baseline entries that match no finding any more

	files            []*diag.File // every file that was read
	skippedRules     map[string]bool
	hasCompileErrors bool
}

// Fails reports whether any finding has at least the severity threshold.
func (r Result) Fails(threshold diag.Severity) bool {
	return slices.ContainsFunc(r.Findings, func(finding diag.Finding) bool { return finding.Severity >= threshold })
}

// Check runs the rules on site, applies the site's qpolicy comments and l.Severities, and adds the findings of l.CheckTarget.
// For a policy that does not compile it returns only the compiler's findings, which nothing hides.
func (l Linter) Check(site *compile.Site) Result {
	result := l.RunRules(site)
	if !result.hasCompileErrors {
		directives := l.parseDirectives(result.files)
		result.applySuppressions(directives.suppressions)
		result.Findings = append(result.Findings, directives.findings...)
		maps.Copy(directives.severities, l.Severities)
		result.Findings = directives.severities.applyTo(result.Findings)
		if l.CheckTarget != nil {
			result.Findings = append(result.Findings, l.CheckTarget(site)...)
		}
	}
	result.Findings.Sort()
	return result
}

// RunRules returns the findings of the compiler and of the rules, before any suppression or severity
// override. The rules' findings are ordered by severity and rule id, whatever the order of l.Rules. No rule runs if the site has compile
// errors, and a rule is skipped if its scheduler or its inputs are absent.
func (l Linter) RunRules(site *compile.Site) Result {
	result := Result{
		Site:             site,
		Findings:         append(diag.Findings{}, site.Findings...),
		files:            listFilesRead(site),
		skippedRules:     map[string]bool{},
		hasCompileErrors: site.Findings.Count(diag.Error) > 0,
	}
	if result.hasCompileErrors {
		return result
	}
	loggedFindings := groupLoggedFindings(site.StatementLog)
	schedulers := detectSchedulers(site)
	analysisResults := map[any]any{}
	for _, rule := range l.Rules {
		if !rule.AppliesTo(schedulers) {
			result.skippedRules[rule.Name] = true
			continue
		}
		pass := &Pass{Site: site, rule: rule, findings: &result.Findings, results: analysisResults}
		pass.isForSlurmPolicy = rule.Schedulers&schedulers == SlurmPolicy
		for _, finding := range loggedFindings[rule.Name] {
			pass.Report(finding)
		}
		if missing := rule.Needs &^ site.Cluster.LoadedComponents; missing != 0 {
			result.MissingComponents |= missing
			result.skippedRules[rule.Name] = true
		} else if rule.NeedsSlurm != 0 && !site.Slurm.LoadedFiles.Has(rule.NeedsSlurm) {
			result.MissingSlurmFiles |= rule.NeedsSlurm & listUsedSlurmFiles(site.Slurm) &^ site.Slurm.LoadedFiles
			result.skippedRules[rule.Name] = true
		} else if rule.Run != nil {
			rule.Run(pass)
		}
	}
	pass := &Pass{Site: site, results: analysisResults}
	if l.ListTorqueLimitations != nil && schedulers&Torque != 0 {
		result.Limitations = l.ListTorqueLimitations(pass)
	}
	if l.ListSlurmLimitations != nil && schedulers&Slurm != 0 {
		result.Limitations = append(result.Limitations, l.ListSlurmLimitations(pass)...)
	}
	slices.SortStableFunc(result.Findings[len(site.Findings):], func(a, b diag.Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(a.Rule, b.Rule))
	})
	return result
}

// listUsedSlurmFiles returns the files that the site must have according to its slurm.conf, such as gres.conf if GresTypes is
// set. Only those can count as missing.
func listUsedSlurmFiles(cluster *slurm.Cluster) slurm.FileSet {
	files := slurm.SlurmConf
	if setting.Slurm.GresTypes.IsSet(cluster.Parameters) {
		files |= slurm.GresConf
	}
	if slices.Contains(setting.Slurm.TaskPlugin.Get(cluster.Parameters), "task/cgroup") {
		files |= slurm.CgroupConf
	}
	if plugin, _ := setting.Slurm.TopologyPlugin.Lookup(cluster.Parameters); plugin == "topology/tree" && cluster.ReadsTopologyConf() {
		files |= slurm.TopologyConf
	}
	if storage, _ := setting.Slurm.AccountingStorageType.Lookup(cluster.Parameters); storage == "accounting_storage/slurmdbd" {
		files |= slurm.DatabaseDump
	}
	return files
}

// groupLoggedFindings returns the findings of the statement log, by rule id.
func groupLoggedFindings(log policy.StatementLog) map[string]diag.Findings {
	findings := map[string]diag.Findings{}
	for _, entry := range log {
		if entry.Rule != "" {
			findings[entry.Rule] = append(findings[entry.Rule], entry.Finding)
		}
	}
	return findings
}

// listFilesRead returns site.Files and the files that they include, which only the statement log records.
func listFilesRead(site *compile.Site) []*diag.File {
	files := slices.Clone(site.Files)
	isListed := map[string]bool{}
	for _, file := range files {
		isListed[file.Name] = true
	}
	for _, entry := range site.StatementLog {
		if file := entry.Range.File; file != nil && !isListed[file.Name] {
			files = append(files, file)
			isListed[file.Name] = true
		}
	}
	return files
}
