package mauiscenario

import "strings"

const (
	runningLimits = "USERCFG[DEFAULT] {MAXPROC=16,32|MAXJOB=2,3|MAXIJOB=2};GROUPCFG[phys] MAXPROC=40;"
	colorSets     = "NODESETATTRIBUTE FEATURE;NODESETLIST {red blue|blue red|fast blue};NODESETPRIORITYTYPE {BESTFIT|WORSTFIT|MINLOSS};"
	fairshareCaps = "FSPOLICY DEDICATEDPS;FSDEPTH 4;FSDECAY 0.7;" + userShares + ";"
)

// settingTemplates each exercise one setting that has its own code in the scheduler. Each seed from
// firstSettingSeed on takes the next one.
var settingTemplates = []string{
	"NODEACCESSPOLICY SINGLETASK",
	runningLimits + "JOBPRIOACCRUALPOLICY ALWAYS",
	runningLimits + "JOBPRIOACCRUALPOLICY FULLPOLICY",
	runningLimits + "USESYSTEMQUEUETIME FALSE",
	"BFCHUNKSIZE {4|8};BFCHUNKDURATION 00:{10|30}:00",
	"BACKFILLPOLICY GREEDY",
	"CLASSCFG[batch] {MAX.WCLIMIT=01:00:00|MAXPROCPERJOB=8|MAXPROCPERJOB=16}",
	fairshareCaps + "{USERCFG[ana]|GROUPCFG[phys]|USERCFG[DEFAULT]} FSTARGET={200000|400000}^",
	fairshareCaps + "{USERCFG[ana]|GROUPCFG[phys]|USERCFG[DEFAULT]} FSTARGET={30|60}%",
	"JOBNODEMATCHPOLICY EXACTPROC",
	"NODECFG[{DEFAULT|DEFAULT|node06}] MAXJOB={1|2|2|3}",
	"{NODECFG[DEFAULT] MAXLOAD=|NODEMAXLOAD }{2.0|3.0|6.5}",
	colorSets + "NODESETPOLICY {ANYOF|FIRSTOF}",
	colorSets + "NODESETPOLICY {ONEOF|ONEOF|FIRSTOF|ANYOF};NODESETDELAY 01:00:00",
	"REJECTNEGPRIOJOBS TRUE;USERWEIGHT 1;USERCFG[DEFAULT] PRIORITY=-30;USERCFG[cho] PRIORITY=40{|;ENABLENEGJOBPRIORITY TRUE}",
	"RESERVATIONDEPTH {1|4};RESERVATIONTHRESHOLDTYPE {QUEUETIME;RESERVATIONTHRESHOLDVALUE 1800|XFACTOR;RESERVATIONTHRESHOLDVALUE 1|BYPASS;RESERVATIONTHRESHOLDVALUE 2}",
	"SRCFG[part] PERIOD=INFINITY TASKCOUNT={2|3|3|5} RESOURCES=PROCS:{1|2|2} {MAXTIME=00:30:00|" + accessLists + "}",
	partReservation,
	"NODEALLOCATIONPOLICY {FASTEST|MAXBALANCE}",
	ownQOS + "QFLAGS=RESERVEALWAYS",
}

// addSetting appends lines to config, and removes the earlier NODEALLOCATIONPOLICY if they have one. Maui's
// backfill would keep the first of the two.
func addSetting(config, lines string) string {
	const parameter = "NODEALLOCATIONPOLICY"
	var result strings.Builder
	for line := range strings.Lines(config) {
		if !strings.HasPrefix(line, parameter) || !strings.Contains(lines, parameter) {
			result.WriteString(line)
		}
	}
	return result.String() + lines
}
