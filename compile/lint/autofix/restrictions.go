package autofix

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// The comparison proves what happens to one job on an empty cluster. It passes a limit such as MAXJOB=1,
// under which every job still runs in the end, so restrictions are recognised by the setting's name.
var (
	// upperLimitPattern matches the settings that are upper bounds, such as MAXPROC and max_running.
	upperLimitPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(O?MAX|SYSTEMMAX|NODEMAX|max_|resources_max\.|resources_available\.)`)
	})
	// restrictionPattern matches the other settings that confine, limit or preempt jobs.
	restrictionPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(acl_|resources_min\.|resources_default\.|features_required$|DEFAULT\.|` +
			`[PQ](DEF|LIST)$|PARTITION$|(JOB|Q)FLAGS$|NODEACCESSPOLICY|RESOURCELIMITPOLICY)`)
	})
)

// findRestrictions returns a hazard for each setting that is new or changed in edited, and that may restrict jobs more than in
// original. It skips the settings of a queue that original lacks.
func findRestrictions(original, edited *policy.Cluster) []hazard {
	var hazards []hazard
	grownReservations := sync.OnceValue(func() map[string]bool { return collectGrownReservations(original, edited) })
	for _, difference := range clusterdiff.Compare(original, edited) {
		if difference.New == nil {
			continue
		}
		var isRestriction bool
		switch name := difference.New.Name; {
		case difference.Scope == schema.Queue && original.Queues.Get(difference.Object) == nil:
			// No job could use the queue before.
		case difference.Scope == schema.SRCfg:
			isRestriction = name != setting.SRCfg.HostList.Name || grownReservations()[difference.Object]
		case name == setting.Maui.FSPolicy.Name, name == setting.Credential.FSTarget.Name:
			isRestriction = slices.ContainsFunc(edited.Maui.Sections.All(), hasFairshareCap)
		case name == setting.Maui.MaxSleepIteration.Name: // not a limit on jobs
		case upperLimitPattern().MatchString(name):
			isRestriction = !isRelaxed(difference.Old, difference.New)
		default:
			isRestriction = restrictionPattern().MatchString(name)
		}
		if isRestriction {
			hazards = append(hazards, hazard{
				reason:  fmt.Sprintf("it puts %s into effect, which restricts jobs", formatSetting(difference)),
				sources: []diag.Range{difference.New.Range},
			})
		}
	}
	return hazards
}

// isRelaxed reports whether before, which may be nil, is an upper limit that was in effect, and after raises it. For a limit
// with a soft and a hard value, it suffices that neither is lowered.
func isRelaxed(before, after *policy.Setting) bool {
	if before == nil {
		return false
	}
	if oldLimit, isLimit := before.Value.(policy.Limit); isLimit {
		newLimit, _ := after.Value.(policy.Limit)
		return oldLimit.Soft > 0 && oldLimit.Hard > 0 && newLimit.Soft >= oldLimit.Soft && newLimit.Hard >= oldLimit.Hard
	}
	isOff := before.Value == policy.Int(0) || before.Value == policy.Duration(0)
	return !isOff && policy.Exceeds(after.Value, before.Value)
}

// hasFairshareCap reports whether the FSTARGET of section is a cap, which blocks jobs, and not a target for their priority.
func hasFairshareCap(section *policy.Section) bool {
	kind := setting.Credential.FSTarget.Get(section.Settings).Kind
	return kind == policy.RelativeCap || kind == policy.AbsoluteCap
}

// collectGrownReservations returns the standing reservations that may hold a node in edited that they do not
// hold in original.
func collectGrownReservations(original, edited *policy.Cluster) map[string]bool {
	originalReservations := map[string]*maui.Reservation{}
	for _, reservation := range maui.New(original).Reservations {
		originalReservations[reservation.Name] = reservation
	}
	isComparable := edited.Nodes.Len() > 0 && slices.Equal(original.Nodes.Names(), edited.Nodes.Names())
	isGrown := map[string]bool{}
	for _, reservation := range maui.New(edited).Reservations {
		before := originalReservations[reservation.Name]
		isGrown[reservation.Name] = !isComparable || before == nil || len(reservation.PartialCores) > 0 || !before.Nodes.IsSuperSet(reservation.Nodes)
	}
	return isGrown
}

// formatSetting returns the new setting of a difference with its owner, such as "USERCFG[DEFAULT] MAXPROC=1".
func formatSetting(difference clusterdiff.Difference) string {
	assignment := fmt.Sprintf("%s=%s", difference.New.Name, difference.New.Value)
	switch {
	case difference.Scope == schema.Parameter:
		return assignment
	case difference.Scope.IsTorque(), difference.Object == "":
		return strings.TrimSpace(string(difference.Scope)+" "+difference.Object) + " " + assignment
	}
	return fmt.Sprintf("%s[%s] %s", difference.Scope, difference.Object, assignment)
}
