// Package daemon holds the rules about the global parameters of Slurm's daemons: combinations that stop them or
// have no effect, timeouts, cgroups and power saving.
package daemon

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// keys are the global parameters of slurm.conf.
var keys = &setting.Slurm

var rules = conf.DeclareRules(
	selectConflict, settingsConflict, fileMissing, databaseMismatch, settingWithoutEffect, cgroupWithoutEffect,
	powerSavingDisabled, controllerPoweredDown, unknownReference, timeoutMismatch, tableTooSmall, stateNotDurable, nodeStaysDown,
)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule { return slices.Clone(rules) }
