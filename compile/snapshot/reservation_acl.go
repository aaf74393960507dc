package snapshot

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/outputline"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// readDiagnoseReservations adds the reservations of diagnose -r to the snapshot, or completes them. It sets a reservation's
// HasACL at its "Task Resources" line, which follows its flags and its ACL, if the model represents all three.
func (r *stateReader) readDiagnoseReservations(file *diag.File) {
	var reservation *policy.LiveReservation
	isACLSupported := false
	areFlagsSupported := false
	for line, words := range r.iterateRows(file) {
		switch {
		case outputline.IsDiagnoseReservationRow(words):
			reservation = r.getOrCreateReservation(policy.LiveReservation{
				Name: words[0], Range: line, IsJobReservation: words[1] == "Job",
				Start: parseDuration(words[3]), End: parseDuration(words[4]), Nodes: parseCount(words[6]),
			})
			reservation.Running = reservation.Running || reservation.IsJobReservation && reservation.Start < 0
			isACLSupported = false
			areFlagsSupported = true
		case reservation == nil || reservation.IsJobReservation:
		case words[0] == "Flags:":
			areFlagsSupported = !slices.ContainsFunc(words[1:], func(flag string) bool { return flag != "PREEMPTEE" && flag != "STANDINGRES" })
		case words[0] == "ACL:":
			reservation.ACL, isACLSupported = parseReportedACL(words[1:], line)
		case words[0] == "Task" && len(words) > 1:
			cores := findWordAfter(words, "PROCS:")
			reservation.TaskCores = max(parseCount(cores), 0)
			isTaskSupported := cores == "[ALL]" || reservation.TaskCores > 0 && len(words) == 4
			reservation.HasACL = isACLSupported && areFlagsSupported && isTaskSupported
			reservation = nil // if the next row is unreadable, its ACL must not replace this one
		}
	}
}

// aclAttributeByKind maps a credential type in the ACL line of diagnose -r to the SRCFG attribute that lists it.
var aclAttributeByKind = map[string]string{
	"USER":  setting.SRCfg.UserList.Name,
	"GROUP": setting.SRCfg.GroupList.Name,
	"ACCT":  setting.SRCfg.AccountList.Name,
	"CLASS": setting.SRCfg.ClassList.Name,
	"QOS":   setting.SRCfg.QOSList.Name,
}

// parseReportedACL parses words such as "USER==ana+:==bo-!". isSupported is false if an entry is not the name
// of a credential, with an affinity and an optional denial.
func parseReportedACL(words []string, line diag.Range) (lists policy.Settings, isSupported bool) {
	affinityBySuffix := map[string]policy.Affinity{"+": policy.Positive, "=": policy.Neutral, "-": policy.Negative}
	for _, word := range words {
		kind, items, _ := strings.Cut(word, "==")
		if kind == "RES" { // the reservation's own name
			continue
		}
		var entries policy.ACL
		for item := range strings.SplitSeq(items, ":==") {
			item, isDenial := strings.CutSuffix(item, "!")
			nameLength := max(len(item)-1, 0)
			affinity, hasAffinity := affinityBySuffix[item[nameLength:]]
			if aclAttributeByKind[kind] == "" || !hasAffinity || nameLength == 0 || strings.ContainsAny(item[:nameLength], "+=*![") {
				return nil, false
			}
			entries = append(entries, policy.ACLEntry{Name: item[:nameLength], Deny: isDenial, Affinity: affinity})
		}
		lists = append(lists, policy.Setting{Name: aclAttributeByKind[kind], Value: entries, Range: line})
	}
	return lists, true
}
