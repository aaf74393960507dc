package slurmlog

// The ids of the lint rules that report the readers' findings.
const (
	RuleSyntax         = "slurm-syntax"
	RuleUnknownKey     = "slurm-unknown-parameter"
	RuleNotInRelease   = "slurm-not-in-release"
	RuleDefunctKey     = "slurm-defunct-parameter"
	RuleMissingKey     = "slurm-missing-parameter"
	RuleRepeatedKey    = "slurm-repeated-parameter"
	RuleBadValue       = "slurm-bad-value"
	RuleIgnoredValue   = "slurm-ignored-value"
	RuleMisreadValue   = "slurm-misread-value"
	RuleDuplicate      = "slurm-duplicate-definition"
	RuleUndefinedName  = "slurm-undefined-name"
	RuleNodeReset      = "slurm-node-value-reset"
	RuleUnusedDefaults = "slurm-unused-defaults"
	RuleInclude        = "slurm-include"
)
