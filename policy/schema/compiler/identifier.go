package main

import (
	"fmt"
	"slices"
	"strings"
)

// initialisms are the parts of Torque's names that Go writes in upper case.
var initialisms = strings.Fields("acl cpu gpu id mom np numa pbs qos tcp ttl")

// mauiWords are the words that Maui's names are concatenated from, in the letter case of a Go identifier.
var mauiWords = strings.Fields(`A Access Auth Config Version Account Accrual Accuracy Admin Aggregation Alloc Allocation API Append Async Attr Attribute
	Auto Availability Avl Backfill Bank BF Bypass Cap Cfg Change Charge Checkpoint Chunk Class Client Com Configuration Cost Count CPU
	Cred Ctl Days Decay Def Default Defer Delay Depth Directory Dir Disk Display Distribution Domain Duration E Enable End Event
	Execution Exit Expiration Facility Factor Failure Fallback FB Feature Features Feedback File Flags Flush Frame Frequency FS
	Function GRES Group Groups Header Host Hosts I Ign Initial Inter Interval Intra Iteration J JF Action Job Jobs Level Limit List Load
	Local Locality Lock Log Machine Match Max MC Mem Metric Min Mode Multi Name Neg Network NM Node Notification O OC On Overcommit
	Overrun Owner P Partition PBS PE Per Percent Period Plot Policy Poll Port Preempt Prio Priority F Proc Program Protocol PS Purge Q
	QOS QT Queue RA Randomize Rate Regex Reject Req Res Reservation Resource Resources Retry RM Roll Scale Scaling Schedules Second
	Secondary Server Service Set Shutdown Sig Sim Size Sleep Slot Socket SP Speed Start Stat Step Stop Submission Suspend Swap Sync
	Syslog System Target Task Threshhold Threshold Time Timeout Tolerance Tools TPN Trace Trap Type Untracked Usage Use User Value
	Violation W Walltime WC Weight Wire Workload Run Ignore XF XFactor 1 2 3 4`)

// makeIdentifier converts a setting's name to an exported Go identifier: acl_hosts to ACLHosts, RESDEPTH to ResDepth. It fails
// for an upper-case name that cannot be split into mauiWords.
func makeIdentifier(name string) (string, error) {
	var identifier strings.Builder
	isMauiName := name == strings.ToUpper(name)
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune("_.$", r) }) {
		switch {
		case slices.Contains(initialisms, strings.ToLower(part)):
			identifier.WriteString(strings.ToUpper(part))
		case isMauiName:
			words := splitMauiName(part)
			if words == nil {
				return "", fmt.Errorf("%s cannot be split into words: add its words to mauiWords", name)
			}
			identifier.WriteString(strings.Join(words, ""))
		default:
			identifier.WriteString(strings.ToUpper(part[:1]) + part[1:])
		}
	}
	return identifier.String(), nil
}

// splitMauiName returns the shortest sequence of mauiWords that forms name, or nil if there is none.
func splitMauiName(name string) []string {
	if name == "" {
		return []string{}
	}
	var shortest []string
	for _, word := range mauiWords {
		suffix, found := strings.CutPrefix(name, strings.ToUpper(word))
		if !found {
			continue
		}
		remainder := splitMauiName(suffix)
		if remainder != nil && (shortest == nil || len(remainder)+1 < len(shortest)) {
			shortest = append([]string{word}, remainder...)
		}
	}
	return shortest
}
