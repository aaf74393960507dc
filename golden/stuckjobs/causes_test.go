package stuckjobs

// stuckCause is one way to make a job stuck. In its strings, $NODE and $QUEUE belong to this job alone, $JOB
// is the job's ID, $USER is its owner, $OTHER is another user, and $N is a random number from 2 to 9.
type stuckCause struct {
	name     string
	usesNode bool // $NODE is one of the round's few nodes; otherwise it is a shared, idle node

	maui      string // lines of maui.cfg
	before    string // shell lines that run before qsub
	arguments string // of qsub, after a request for two processors of $NODE in $QUEUE
	after     string // shell lines that run after qsub

	expected string // a pattern for doctor's "CAUSE: MESSAGE" that names the cause
}

// jobCauses each stop one job, so that many share a cluster.
var jobCauses = []stuckCause{
	{name: "user hold", arguments: "-h", expected: `^held: .*user hold`},
	{name: "operator hold", arguments: "-h", after: "qhold -h o $JOB; qrls -h u $JOB", expected: `^held: .*operator hold`},
	{name: "system hold", arguments: "-h", after: "qhold -h s $JOB; qrls -h u $JOB", expected: `^held: Torque holds`},
	{name: "Maui batch hold", arguments: "-h", after: "wait_until checkjob $JOB; sethold -b $JOB; qrls -h u $JOB", expected: `^held: .*BatchHold`},
	{name: "Maui system hold", arguments: "-h", after: "wait_until checkjob $JOB; sethold -s $JOB; qrls -h u $JOB", expected: `^held: .*SystemHold`},
	{
		name: "deleted dependency", before: "target=$(submit_job $USER -h)", arguments: "-W depend=afterok:$target", after: "qdel $target",
		expected: `^unsatisfiable-dependency: `,
	},
	{name: "stopped queue", before: "qstop $QUEUE", expected: `^stopped-queue: `},
	{
		name: "stopped routing queue", arguments: "-q r$QUEUE", expected: `^stopped-queue: routing queue`,
		before: "qmgr -c 'create queue r$QUEUE queue_type=route,route_destinations=$QUEUE,enabled=true'",
	},
	{name: "offline node", usesNode: true, before: "pbsnodes -o $NODE; wait_until has_maui_state $NODE Drained", expected: `^nodes-down: `},
	{
		name: "loaded node", usesNode: true, maui: "NODECFG[$NODE] MAXLOAD=1.5", expected: `^nodes-busy: .*load`,
		before: "echo '$N.00 $N.00 $N.00 1/100 100' >/tmp/fake/$NODE/loadavg; wait_until has_maui_state $NODE Busy",
	},
	{name: "active setres", usesNode: true, before: "setres -n s$QUEUE -d $N:00:00 $NODE", expected: `^administrative-reservation: `},
	{name: "future setres", usesNode: true, before: "setres -n s$QUEUE -s +0:$N:00 -d $N:00:00 $NODE", expected: `^administrative-reservation: `},
	{name: "endless setres", usesNode: true, before: "setres -n s$QUEUE $NODE", expected: `^administrative-reservation: `},
	{name: "setres for another user", usesNode: true, before: "setres -u $OTHER -d $N:00:00 $NODE", expected: `^administrative-reservation: `},
	{name: "setres of one processor", usesNode: true, before: "setres -n s$QUEUE -r PROCS=1 -d $N:00:00 $NODE", expected: `^administrative-reservation: `},
	{name: "permanent SRCFG", usesNode: true, maui: "SRCFG[s$QUEUE] PERIOD=INFINITY HOSTLIST=$NODE USERLIST=$OTHER", expected: `^reserved: `},
	{name: "missing ADVRES", arguments: "-W x=ADVRES:course$N", expected: `^no-reservation: `},
	{name: "arch", arguments: "-l arch=sparc$N", expected: `^no-platform: `},
	{name: "opsys", arguments: "-l opsys=aix$N", expected: `^no-platform: `},
	{name: "software", arguments: "-l software=matlab$N", expected: `^no-software: `},
	{name: "file", arguments: "-l file=$Ngb", expected: `^too-little-disk: `},
	{name: "vmem", arguments: "-l vmem=$N00gb", expected: `^too-little-swap: |virtual memory`},
	{name: "pvmem", arguments: "-l pvmem=$N00gb", expected: `^too-little-swap: |virtual memory`},
	{name: "mem", arguments: "-l mem=$N00gb", expected: `^too-little-memory: `},
	{name: "pmem", arguments: "-l pmem=$N00gb", expected: `^too-little-memory: `},
	{name: "multi-part request", arguments: "-l nodes=1:ppn=2+1:ppn=1", expected: `^multi-part-request: `},
	{name: "queue feature", maui: "CLASSCFG[$QUEUE] DEFAULT.FEATURES=rack$N", expected: `^no-(queue-)?feature: `},
	{name: "MAXPROC", maui: "CLASSCFG[$QUEUE] MAXPROC=1", expected: `^above-hard-limit: .*MAXPROC`},
	{name: "MAXPS", maui: "ACCOUNTCFG[a$QUEUE] MAXPS=$N0", arguments: "-A a$QUEUE", expected: `^above-hard-limit: .*MAXPS`},
	{name: "MAX.WCLIMIT", maui: "CLASSCFG[$QUEUE] MAX.WCLIMIT=0:$N:00", expected: `^above-walltime-limit: `},
	{name: "forbidden QOS", maui: "QOSCFG[g$QUEUE] PRIORITY=$N", arguments: "-W x=QOS:g$QUEUE", expected: `^qos-forbidden: `},
	{name: "limit from changeparam", before: "changeparam 'CLASSCFG[$QUEUE]' MAXPROC=1", expected: `^above-hard-limit: .*MAXPROC`},
	{
		name: "guest is not rerunnable", usesNode: true, expected: `^preemption-fails: `,
		maui:   "QOSCFG[o$QUEUE] QFLAGS=PREEMPTOR PRIORITY=100000\nCLASSCFG[$QUEUE] QDEF=o$QUEUE",
		before: "wait_until is_running $(submit_job $OTHER -q guest -r n -l nodes=1:ppn=2:$NODEf)",
	},
}

// clusterCauses stop every job, so each has a round of its own.
var clusterCauses = []stuckCause{
	{name: "paused Maui", before: "schedctl -s", expected: `^scheduler-paused: `},
	{
		name: "Maui paused before a job ends", expected: `^scheduler-paused: `,
		before: "first=$(submit_job $OTHER -l nodes=1:ppn=2:$NODEf); wait_until is_running $first",
		after:  "wait_until checkjob $JOB; schedctl -s; qdel $first",
	},
	{name: "stopped Maui", before: "schedctl -k; wait_until lacks_maui", expected: `^daemon-not-answering: `},
	{name: "SERVERMODE TEST", maui: "SERVERMODE TEST", expected: `^not-scheduling: `},
	{
		name: "wrong RMCFG type", expected: `^scheduler-sees-no-nodes: `,
		before: "schedctl -k; wait_until lacks_maui; sed -i s/TYPE=PBS/TYPE=WIKI/ /var/spool/maui/maui.cfg; maui; wait_until showq",
	},
}
