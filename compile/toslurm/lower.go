// Package toslurm translates a policy to the slurm.Deployment that build writes, and logs for every setting
// whether it is carried over, approximated or lost. It builds slurm.conf itself, and calls its subpackages for the
// database, the reservations and job_submit.lua.
package toslurm

import (
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/accounting"
	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/compile/toslurm/reservations"
	"github.com/qpolicy/qpolicy/compile/toslurm/submitrules"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Migration is the Slurm configuration of a policy, with a record of the differences from Torque and Maui.
type Migration struct {
	slurm.Deployment
	Log          []*migrationlog.Entry
	Findings     diag.Findings // the errors that stop a build, and warnings
	hiddenLimits diag.Findings // warnings of a lint rule, which an ignore comment can suppress
	Remarks      []string      // differences in behaviour that no single setting causes
}

// lowering builds slurm.conf: its general parameters, its nodes and its partitions.
type lowering struct {
	*translation.State
	hasCredentialPartitions bool // a user, group, account or QOS has a PLIST or PDEF
	groupByHost             map[string]*slurm.NodeGroup
	declarations            map[*slurm.NodeGroup]hostDeclaration
}

// Lower translates an intent that has no error to Slurm. It runs every step even if one reports an error in Findings; the
// result may then omit what that error concerns, such as a node whose name Slurm cannot hold.
func Lower(intent *policy.Intent) *Migration {
	state := translation.NewState(intent)
	l := &lowering{State: state, hasCredentialPartitions: hasCredentialPartitions(state.Native)}
	l.lowerCluster()
	l.lowerNodes()
	l.lowerPartitions()
	l.lowerAccess()
	if !state.IsDirect {
		l.lowerAllocation()
	}
	database := accounting.Lower(state)
	reservations.Lower(state, database.QOSNames)
	submitrules.Lower(state)
	l.buildConfigLines()
	state.Findings = append(state.Findings, state.Finalize()...)
	if state.IsDirect {
		l.reportLostKeys()
	}
	state.Findings.Sort()
	return &Migration{
		Deployment:   *state.Output,
		Log:          state.Entries,
		Findings:     state.Findings,
		hiddenLimits: database.HiddenLimits,
		Remarks:      state.Remarks,
	}
}

// reportLostKeys reports an error for each key that the log has as lost, unless a finding points at it already. It is
// for slurm_mapping = direct, under which every key must become a Slurm setting.
func (l *lowering) reportLostKeys() {
	isReported := map[diag.Range]bool{}
	for _, finding := range l.Findings {
		isReported[finding.Range] = true
	}
	for _, entry := range l.Entries {
		if entry.Status == migrationlog.Lost && !isReported[entry.Range] {
			isReported[entry.Range] = true
			l.ReportError(translation.RuleConflict, entry.Range, "write Slurm's own setting in a slurm block",
				"with slurm_mapping = direct, %s has no effect on Slurm", strings.TrimSpace(entry.Subject+" "+entry.Key))
		}
	}
}
