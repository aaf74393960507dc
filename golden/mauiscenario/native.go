// Package mauiscenario generates seeded random sites and workloads, on which to compare the scheduler
// with Maui's simulator.
package mauiscenario

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"
)

// option is the alternative templates for one part of maui.cfg, of which a scenario takes at most one.
// In a template, "{a|b}" expands to a or b, and ";" to a newline.
type option struct {
	percent   int // the probability that it is set
	templates []string
}

var commonOptions = []option{
	{35, []string{"BACKFILLPOLICY {BESTFIT|NONE|FIRSTFIT}", "BACKFILLPOLICY BESTFIT;BACKFILLMETRIC {PROCS|SECONDS|PROCSECONDS}"}},
	{15, []string{"BACKFILLDEPTH {1|2|5}"}},
	{30, []string{"RESERVATIONPOLICY {HIGHEST|HIGHEST|NEVER}"}},
	{45, []string{"RESERVATIONDEPTH {0|2|2|3|5}"}},
	{80, []string{
		"NODEALLOCATIONPOLICY {MINRESOURCE|FIRSTAVAILABLE}", "NODEALLOCATIONPOLICY {MINRESOURCE|CPULOAD}",
		"NODEALLOCATIONPOLICY PRIORITY;NODECFG[DEFAULT] PRIORITYF='{APROCS|-APROCS|JOBCOUNT - 0.5 * CPROCS|-LOAD|-JOBCOUNT|CPROCS}'",
	}},
	{30, []string{"NODEACCESSPOLICY {SINGLEJOB|SINGLEUSER}"}},
	{25, []string{"JOBNODEMATCHPOLICY EXACTNODE"}},
	{30, []string{"XFACTORWEIGHT {5|100}{|;XFMINWCLIMIT 00:30:00}{|;XFACTORCAP 3}", "QUEUETIMEWEIGHT {0|3|10}{|;QUEUETIMECAP 30}"}},
	{25, []string{"PROCWEIGHT {1|5|-1}{|;PROCCAP 12}{|;RESWEIGHT 3}", "NODEWEIGHT {5|20}{|;PROCWEIGHT 1}{|;RESCAP 40}"}},
	{30, []string{
		"USERWEIGHT {1|3};USERCFG[ana] PRIORITY=50;USERCFG[DEFAULT] PRIORITY=10{|;CREDWEIGHT 2}{|;USERCAP 30}",
		"GROUPWEIGHT 1;ACCOUNTWEIGHT 2;GROUPCFG[bio] PRIORITY={40|-20};ACCOUNTCFG[grant] PRIORITY=30{|;CREDCAP 70}",
		"CLASSWEIGHT {1|4};CLASSCFG[short] PRIORITY=45",
	}},
	{30, []string{
		"FSPOLICY DEDICATEDPS;FSINTERVAL {01|02|12}:00:00;FSDEPTH {2|4|8};FSDECAY {0.5|0.8|1};FSWEIGHT {1|5};FSUSERWEIGHT {1|3};FSGROUPWEIGHT {0|2}" +
			";USERCFG[DEFAULT] FSTARGET=20;USERCFG[cho] FSTARGET=30{|+|-};GROUPCFG[bio] FSTARGET=35{|+|-}" +
			"{|;FSCLASSWEIGHT 1;CLASSCFG[short] FSTARGET=40}{|;FSACCOUNTWEIGHT 2;ACCOUNTCFG[grant] FSTARGET=50}",
	}},
	{30, []string{"{USERCFG[DEFAULT]|USERCFG[ana]|GROUPCFG[bio]|CLASSCFG[batch]|ACCOUNTCFG[grant]} {MAXJOB=3|MAXJOB=2,4|MAXPROC=32|MAXPROC=20,40}"}},
	{15, []string{"{USERCFG[DEFAULT]|GROUPCFG[DEFAULT]} MAXIJOB={2|1,3|4}"}},
	{10, []string{"CLASSCFG[{batch|short}] {MAXJOBPERUSER=2|MAXJOBPERUSER=1,3|MAXPROCPERUSER=24}"}},
	{35, []string{
		qosLevels + "{|;QOSCFG[high] OMAXJOB=6 OMAXPROC=64}{|;QOSCFG[low] MAXJOB=3}{|;QOSCFG[low] QFLAGS=NOBF}",
		qosLevels + ";PREEMPTPOLICY REQUEUE;QOSCFG[high] QFLAGS=PREEMPTOR;QOSCFG[low] QFLAGS=PREEMPTEE",
	}},
	// Reservations end a second early, because the simulator mishandles an end that falls on an iteration.
	{20, []string{"SRCFG[own] PERIOD=INFINITY {HOSTLIST=node02,node05|HOSTLIST=node03|TASKCOUNT=2} " + accessLists}},
	{20, []string{
		"SRCFG[day] PERIOD=DAY {|DAYS=MON,TUE,FRI }STARTTIME={07|09|10}:00:00 ENDTIME={11|13}:59:59 HOSTLIST=node01,node04{|,node06} " + accessLists,
		"SRCFG[week] PERIOD=WEEK WSTARTTIME=1:10:00:00 WENDTIME=1:12:29:59 HOSTLIST=node01,node04,node06 " + accessLists,
	}},
	{15, []string{"NODECFG[node01] PARTITION=west;NODECFG[node04] PARTITION=west;NODECFG[node06] PARTITION=west" +
		"{|;USERCFG[ana] PDEF=west}{|;GROUPCFG[bio] PLIST=west:DEFAULT PDEF=west}{||;CLASSCFG[short] PDEF=west}"}},
	{15, []string{"NODESETPOLICY ONEOF;NODESETATTRIBUTE FEATURE;NODESETLIST {red blue|blue red}{|;NODESETPRIORITYTYPE BESTFIT|;NODESETPRIORITYTYPE WORSTFIT|;NODESETPRIORITYTYPE BESTRESOURCE}"}},
	{15, []string{"DEFERTIME 00:{10|30}:00{|;DEFERCOUNT 3}"}},
	{20, []string{"{CLASSCFG[short]|CLASSCFG[batch]|USERCFG[ana]|GROUPCFG[phys]|ACCOUNTCFG[grant]} JOBFLAGS=DEDICATEDNODE", "USERCFG[dev] QDEF=alone QLIST=low,high;QOSCFG[alone] QFLAGS=DEDICATED"}},
}

// rareTemplates are less common settings. Each seed from firstRareSeed on takes the next one.
var rareTemplates = []string{
	"FSPOLICY DEDICATEDPES;" + userShares, "FSPOLICY UTILIZEDPS;" + userShares, "FSPOLICY DEDICATEDPS%;FSWEIGHT 30;FSUSERCAP 1;" + userShares,
	"MEMWEIGHT 1;MEMCAP 9000;PEWEIGHT {2|7};PECAP 20", "PSWEIGHT 1;PSCAP 20000", "WALLTIMEWEIGHT {1|-2};WALLTIMECAP 4000;ENABLENEGJOBPRIORITY TRUE",
	"BYPASSWEIGHT 100", ownQOS + "QTWEIGHT=4 XFWEIGHT=20", "TARGETQUEUETIMEWEIGHT 1;TARGETQUEUETIMECAP 50;" + ownQOS + "QTTARGET=3600",
	"TARGETXFACTORWEIGHT 20;TARGETCAP 500;" + ownQOS + "XFTARGET=2.5",
	"USERCFG[DEFAULT] MAXPS={200000|100000,300000}", "GROUPCFG[bio] MAXPE={32|20,40}", "USERCFG[DEFAULT] MAXWC={20000|12000,30000}",
	"USERCFG[DEFAULT] MAXIPROC=40", "SYSTEMMAXPROCPERJOB 16",
}

// rarestTemplates are the remaining supported settings. Each seed from firstRarestSeed on takes the next one.
var rarestTemplates = []string{
	"USERCFG[DEFAULT] {MAXIPS=150000|MAXIPS=90000,200000}", "USERCFG[DEFAULT] MAXIPE={24|12,40}", "GROUPCFG[bio] MAXIWC={12000|8000,20000}",
	"USERCFG[DEFAULT] MAXIJOB=1;" + ownQOS + "OMAXIJOB=4", "USERCFG[DEFAULT] MAXIPROC=32;" + ownQOS + "OMAXIPROC={16|64}",
	"USERCFG[DEFAULT] MAXIPS=150000 MAXIPE=32 MAXIWC=20000;" + ownQOS + "{OMAXIPS=60000|OMAXIPE=12|OMAXIWC=11000}",
	"USERCFG[DEFAULT] MAXPS=300000 MAXPE=40 MAXWC=25000;" + ownQOS + "{OMAXPS=100000|OMAXPE=16|OMAXWC=11000}",
	ownQOS + "{OMAXJOB=1|OMAXPROC=16|OMAXJOB=1,2}", "SYSTEMMAXPROCSECONDPERJOB 90000;" + ownQOS + "{PRIORITY=1|OMAXJPS=200000}",
	"SYSTEMMAXPROCPERJOB 16;SYSTEMMAXJOBWALLTIME 2:00:00;" + ownQOS + "{OMAXJPROC=32|OMAXJWC=10800|OMAXJPE=8}",
	allLimits + ownQOS + "QFLAGS={IGNALL|IGNUSER|IGNSYSTEM}", allLimits + ownQOS + "QFLAGS={IGNJOBPERUSER|IGNPROCPERUSER|IGNPSPERUSER|IGNNODEPERUSER}",
	allLimits + ownQOS + "QFLAGS={IGNJOBQUEUEDPERUSER|IGNSYSMAXPROC|IGNSYSMAXPS|IGNSYSMAXTIME}", ownQOS + "QFLAGS={NORESERVATION|NTR|RUNNOW|IGNSRMAXTIME}",
	"USERCFG[ana] MAXJOB=-1;USERCFG[DEFAULT] MAXJOB=2", ownQOS + "PRIORITY=1;RESERVATIONQOSLIST[1] own;RESERVATIONDEPTH[1] {1|3}{|;RESERVATIONQOSLIST[0] DEFAULT,low}",
	"ACCOUNTWEIGHT 1;ACCOUNTCFG[spare] PRIORITY=90 MAXJOB=2;{USERCFG[cho]|GROUPCFG[bio]|USERCFG[DEFAULT]|GROUPCFG[DEFAULT]} ADEF=spare",
	"ACCOUNTWEIGHT 2;GROUPWEIGHT 2;CLASSWEIGHT 2;QOSWEIGHT 2;ACCOUNTCFG[core] PRIORITY=80;GROUPCFG[phys] PRIORITY=70;CLASSCFG[short] PRIORITY=60;" +
		ownQOS + "PRIORITY=90;{ACCOUNTCAP|GROUPCAP|CLASSCAP|QOSCAP} 10",
	"FSPOLICY DEDICATEDPS;" + userShares + ";FSQOSWEIGHT 3;FSGROUPWEIGHT 3;GROUPCFG[phys] FSTARGET=60;" + ownQOS + "FSTARGET=50;{FSCAP 30|FSQOSCAP 5|FSGROUPCAP 5}",
	"SERVICEWEIGHT {2|5};SERVICEWCAP 40;PROCWEIGHT 4", "NODEWEIGHT 30;NODECAP 2", "BYPASSWEIGHT 100;BYPASSCAP 2", "BACKFILLPOLICY {BESTTIMEFIT|LAZY}",
	"TARGETWEIGHT 3;TARGETXFACTORWEIGHT 20;TARGETXFACTORCAP 5;" + ownQOS + "XFTARGET=2.5", "TASKDISTRIBUTIONPOLICY {PACK|ROUNDROBIN|ARBGEO}",
	"CLASSCFG[short] DEFAULT.FEATURES={red|fast}", "NODECFG[node02] FEATURES=fast;NODECFG[node06] FEATURES=red",
	"NODEALLOCATIONPOLICY PRIORITY;NODECFG[DEFAULT] PRIORITYF='PRIORITY{| + APROCS| - SPEED}';NODECFG[node03] PRIORITY=9;NODECFG[node05] PRIORITY=4",
	"SRCFG[x] PERIOD=INFINITY HOSTLIST=node03,node06 {PROCLIMIT<=4|TASKLIMIT=4 USERLIST=ana|TIMELIMIT=00:30:00|PROCLIMIT=4}",
	"SRCFG[x] PERIOD=INFINITY HOSTLIST=node03,node06 {USERLIST=!ana GROUPLIST=bio,phys|GROUPLIST=!chem CLASSLIST=batch|USERLIST=!ben MAXTIME=01:00:00*}",
	"SRCFG[x] PERIOD=INFINITY HOSTLIST=node03,node06 {GROUPLIST=bio CLASSLIST=short*|USERLIST=ana,eli MAXTIME=01:00:00*}",
	ownQOS + "QFLAGS=PREEMPTEE;SRCFG[x] PERIOD=INFINITY HOSTLIST=node03,node06 {QOSLIST=own|JOBATTRLIST=PREEMPTEE}",
	"SRCFG[x] {PERIOD=INFINITY|STARTTIME=09:00:00 ENDTIME=12:59:59} TASKCOUNT={1|2} NODEFEATURES={red|fast} " + accessLists,
	"SRCFG[x] PERIOD=INFINITY HOSTLIST=node03,node05,node06 {TASKCOUNT=1|NODEFEATURES=red} " + accessLists,
	westPartition + "SRCFG[x] PERIOD=INFINITY {TASKCOUNT=1 PARTITION=west|TASKCOUNT=2|HOSTLIST=node02,node03,node05|HOSTLIST=node02,node03 PARTITION=ALL} " + accessLists,
	westPartition + "SYSCFG PLIST=DEFAULT;{USERCFG[ana]|GROUPCFG[phys]|CLASSCFG[short]|ACCOUNTCFG[core]} PLIST=west{|&|^}",
	westPartition + "{SYSCFG PDEF=west|" + ownQOS + "PLIST=west& PDEF=west|ACCOUNTCFG[core] PDEF=west}",
	"QOSWEIGHT 1;QOSCFG[own] PRIORITY=200 MAXJOB=2;{CLASSCFG[short] QDEF=own QLIST=own,low,high&|GROUPCFG[bio] QDEF=own|ACCOUNTCFG[core] QDEF=own|SYSCFG QDEF=own QLIST=own,low,high}",
}

// longReservations are for scenarios that last days. None is active on a Monday morning, because Maui's
// simulator omits an instance that began before it started.
var longReservations = []string{
	"SRCFG[night] PERIOD=DAY DAYS=MON,TUE,WED,THU,FRI STARTTIME=20:00:00 ENDTIME=29:59:59 DEPTH={2|3|6} " + longHosts + accessLists,
	"SRCFG[day] PERIOD=DAY STARTTIME=09:00:00 ENDTIME=16:59:59 DEPTH={1|2|6} " + longHosts + accessLists,
	"SRCFG[week] PERIOD=WEEK {WSTARTTIME=2:08:00:00 WENDTIME=3:17:59:59|WSTARTTIME=5:18:00:00 WENDTIME=7:17:59:59} DEPTH={1|2|3} " + longHosts + accessLists,
}

const (
	partReservation = "SRCFG[part] {PERIOD=INFINITY|PERIOD=DAY STARTTIME=09:00:00 ENDTIME=12:59:59} TASKCOUNT=1 RESOURCES=PROCS:{1|2|3} {|HOSTLIST=node01,node04 }" + accessLists
	longHosts       = "{HOSTLIST=node01,node04|HOSTLIST=node01,node04|HOSTLIST=node01,node04 TASKCOUNT=2} "

	firstRareSeed    = 100_000
	firstPartSeed    = 150_000 // from here on a reservation holds a part of some nodes
	firstRarestSeed  = 300_000
	firstPolicySeed  = 400_000
	firstSettingSeed = 500_000
	firstLongSeed    = 200_000 // from here on jobs run for days, past the reservations that exist when they start

	allLimits     = "USERCFG[DEFAULT] MAXJOB=2 MAXPROC=24 MAXPS=150000 MAXIJOB=2;SYSTEMMAXPROCPERJOB 16;SYSTEMMAXPROCSECONDPERJOB 100000;SYSTEMMAXJOBWALLTIME 2:00:00;"
	westPartition = "NODECFG[node03] PARTITION=west;NODECFG[node05] PARTITION=west;"
	userShares    = "FSINTERVAL 01:00:00;FSUSERWEIGHT 4;USERCFG[DEFAULT] FSTARGET=20"
	ownQOS        = "USERCFG[ana] QDEF=own QLIST=low,high;QOSCFG[own] "
	qosLevels     = "QOSWEIGHT 1;QOSCFG[high] PRIORITY={60|1000};QOSCFG[low] PRIORITY=1;USERCFG[DEFAULT] QDEF=low QLIST=low,high"
	accessLists   = "{USERLIST=ana,ben|GROUPLIST=bio|GROUPLIST=bio-|CLASSLIST=short=|ACCOUNTLIST=grant CLASSLIST=short-|MAXTIME=00:30:00|GROUPLIST=phys MAXTIME=01:00:00}"
)

// isPolicySeed reports whether the scenario of seed is built from a random policy, and not from random native files.
func isPolicySeed(seed uint64) bool { return seed >= firstPolicySeed && seed < firstSettingSeed }

var bracePattern = regexp.MustCompile(`\{[^{}]*\}`)

// generator draws a scenario. Each option has its own random stream, so that changing one does not affect the others.
type generator struct {
	*rand.Rand
	seed      uint64
	timeScale int // multiplies all durations
}

// selectStream restarts the random numbers at the sequence that the seed and part determine, so that each part of a scenario
// is independent of the others.
func (g *generator) selectStream(part int) { g.Rand = rand.New(rand.NewPCG(g.seed, uint64(part))) }

// drawChance returns true with a probability of percent in 100.
func (g *generator) drawChance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) drawItem[T any](candidates ...T) T { return candidates[g.IntN(len(candidates))] }

// expandTemplate replaces each "{a|b}" of template with a random alternative and each ";" with a newline, and appends a
// newline.
func (g *generator) expandTemplate(template string) string {
	return g.expandAlternatives(bracePattern, template)
}

// expandAlternatives returns template with each match of pattern, such as "{a|b}", replaced by a random one of its
// alternatives, innermost first. It also replaces each ";" with a newline, and appends one.
func (g *generator) expandAlternatives(pattern *regexp.Regexp, template string) string {
	for pattern.MatchString(template) {
		template = pattern.ReplaceAllStringFunc(template, func(choice string) string {
			return g.drawItem(strings.Split(choice[1:len(choice)-1], "|")...)
		})
	}
	return strings.ReplaceAll(template, ";", "\n") + "\n"
}

// Generate returns the native files and "jobs.csv" of a small, busy site with a random mix of settings. The range of seed, from
// firstRareSeed on, selects an additional kind of setting. It returns nil if seed selects a random policy that has an error.
func Generate(seed uint64) map[string]string {
	if isPolicySeed(seed) {
		return generateFromPolicy(seed)
	}
	g := &generator{seed: seed, timeScale: 1}
	pollIntervals := "00:0{2|3|5}:00"
	long := seed >= firstLongSeed && seed < firstRarestSeed
	if long {
		g.timeScale = 30
		pollIntervals = "00:{15|20|30}:00"
	}
	g.selectStream(0)
	config := g.expandTemplate("RMPOLLINTERVAL " + pollIntervals)
	for i, option := range commonOptions {
		g.selectStream(10 + i)
		if g.drawChance(option.percent) && (seed < firstRarestSeed || g.drawChance(40)) {
			config += g.expandTemplate(g.drawItem(option.templates...))
		}
	}
	switch hasReservation := strings.Contains(config, "SRCFG"); {
	case seed >= firstSettingSeed:
		g.selectStream(7)
		config = addSetting(config, g.expandTemplate(settingTemplates[seed%uint64(len(settingTemplates))]))
	case seed >= firstRarestSeed:
		g.selectStream(6)
		config += g.expandTemplate(rarestTemplates[seed%uint64(len(rarestTemplates))])
	case long && !hasReservation:
		g.selectStream(4)
		config += g.expandTemplate(g.drawItem(longReservations...))
	case !long && seed >= firstPartSeed && !hasReservation:
		g.selectStream(5)
		config += g.expandTemplate(partReservation)
	case seed >= firstRareSeed && seed < firstPartSeed:
		g.selectStream(3)
		config += g.expandTemplate(rareTemplates[seed%uint64(len(rareTemplates))])
	}
	files := map[string]string{"maui.cfg": config}
	// The simulator loses track of memory on shared nodes.
	g.selectStream(1)
	memory := strings.Contains(config, "SINGLEJOB") && g.drawChance(60)
	cores := g.addNodes(files, memory)
	g.addQueues(files)
	g.addJobs(files, cores, memory)
	return files
}

// addNodes adds a nodes file of 6 to 20 random nodes to files and, if memory is set, a pbsnodes.txt with memory sizes. Nodes
// alternate between the features red and blue, and every third has fast. It returns the total core count.
func (g *generator) addNodes(files map[string]string, memory bool) (total int) {
	sizes := g.drawItem([]int{8}, []int{4, 8}, []int{4, 8, 8, 16})
	for i := range 6 + g.IntN(1+g.IntN(15)) {
		name := fmt.Sprintf("node%02d", i+1)
		cores := g.drawItem(sizes...)
		features := []string{"red", "blue"}[i%2]
		if i%3 == 0 {
			features += " fast"
		}
		total += cores
		files["nodes"] += fmt.Sprintf("%s np=%d %s\n", name, cores, features)
		if memory {
			files["pbsnodes.txt"] += fmt.Sprintf("%s\n     state = free\n     np = %d\n     properties = %s\n     status = physmem=%dkb\n\n",
				name, cores, strings.ReplaceAll(features, " ", ","), g.drawItem(4, 16, 16, 64)<<20)
		}
	}
	return total
}

// addQueues adds to files a server.qmgr with the queues batch and short, and sometimes one random setting for short.
func (g *generator) addQueues(files map[string]string) {
	for _, queue := range []string{"batch", "short"} {
		files["server.qmgr"] += strings.ReplaceAll(g.expandTemplate("create queue Q;set queue Q queue_type = Execution;set queue Q enabled = True;set queue Q started = True"), "Q", queue)
	}
	if g.drawChance(30) {
		files["server.qmgr"] += g.expandTemplate("set queue short {resources_default.neednodes = red|acl_hosts = node01+node02+node03+node05|max_running = 3|Priority = 30}")
	}
}

// addJobs adds to files a jobs.csv of 40 to 80 random jobs, whose arrival rate is proportional to cores. They request memory
// only if memory is set, and a QOS only if maui.cfg, which files must already have, has a QLIST and does not come from a
// policy. It restarts the random numbers at stream 2.
func (g *generator) addJobs(files map[string]string, cores int, memory bool) {
	g.selectStream(2)
	users := []string{"ana,bio,grant", "ben,phys,grant", "cho,bio,", "dev,chem,core", "eli,phys,core"}
	levels := []string{""}
	if strings.Contains(files["maui.cfg"], "QLIST") && !isPolicySeed(g.seed) {
		levels = []string{"", "", "low", "high"}
	}
	var rows strings.Builder
	rows.WriteString("id,submit,user,group,account,queue,qos,nodes,ppn,features,pmem_mb,walltime,runtime\n")
	submit := time.Date(2024, 3, 4, 8, 0, 0, 0, time.UTC).Unix()
	gap := g.drawItem(4000., 8000, 12000) * float64(g.timeScale) / float64(cores)
	for i := range 40 + g.IntN(41) {
		if g.drawChance(80) {
			submit += int64(gap * g.ExpFloat64())
		}
		nodes := g.drawItem(1, 1, 1, 1, 2, 2, 3, 4)
		ppn := g.drawItem(1, 1, 2, 4, 4, 4, 8)
		pmem := 0
		if ppn == 1 && g.drawChance(30) && !strings.Contains(files["maui.cfg"], "EXACTNODE") {
			nodes = 5 + g.IntN(12)
		}
		if megabytes := g.drawItem(0, 500, 1000, 3000); memory {
			pmem = megabytes
		}
		walltime := g.timeScale * g.drawItem(600, 1000, 1800, 3600, 3600, 7200, 10800)
		fmt.Fprintf(&rows, "%d,%d,%s,%s,%s,%d,%d,%s,%d,%d,%d\n", i+1, submit, g.drawItem(users...), g.drawItem("batch", "batch", "short"),
			levels[g.IntN(4)%len(levels)], nodes, ppn, g.drawItem("", "", "", "", "", "", "", "", "fast", "red"), pmem, walltime, min(walltime, 1+g.IntN(walltime*5/4)))
	}
	files["jobs.csv"] = rows.String()
}
