// The attributes of the XCFG statements of maui.cfg, as Maui 3.3.1 reads them.
package schema

// Attributes that every credential statement takes. An entry under the statement's own name replaces the one here.
credential: {
	PRIORITY: {type: "integer", support: "modelled", affects: ["order"], note: "needs USERWEIGHT; 0 falls back to DEFAULT"}
	MAXJOB: {type: "limit", support: "modelled", affects: ["order"], note: "0 means unset, -1 unlimited"}
	MAXNODE: {type: "limit", effect: "not-with-torque", note: "never enforced for Torque jobs, whose node count stays 0"}
	MAXPE: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "0 means unset, -1 unlimited"}
	MAXPROC: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "0 means unset, -1 unlimited"}
	MINPROC: {type: "limit", effect: "no", note: "stored but never checked"}
	MAXPS: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "plain seconds; 0 means unset, -1 unlimited"}
	MAXWC: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "plain seconds; 0 means unset, -1 unlimited"}
	MAXMEM: {type: "limit", effect: "no", note: "stored but never checked"}
	MAXIJOB: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "eligible idle jobs; 0 means unset, -1 unlimited"}
	MAXINODE: {type: "limit", effect: "not-with-torque", note: "never enforced for Torque jobs, whose node count stays 0"}
	MAXIPE: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "eligible idle jobs; 0 means unset, -1 unlimited"}
	MAXIPROC: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "eligible idle jobs; 0 means unset, -1 unlimited"}
	MAXIPS: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "eligible idle jobs; plain seconds; 0 means unset, -1 unlimited"}
	MAXIWC: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "eligible idle jobs; plain seconds; 0 means unset, -1 unlimited"}
	MAXIMEM: {type: "limit", effect: "no", note: "stored but never checked"}
	OMAXJOB: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXNODE: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXPE: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXPROC: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXPS: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXWC: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXMEM: {type: "limit", effect: "no", note: "stored but never checked"}
	OMAXIJOB: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXINODE: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXIPE: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXIPROC: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXIPS: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXIWC: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXIMEM: {type: "limit", effect: "no", note: "stored but never checked"}
	OMAXJNODE: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXJPE: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXJPROC: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXJPS: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXJWC: {type: "limit", effect: "no", note: "works only on QOSCFG"}
	OMAXJMEM: {type: "limit", effect: "no", note: "stored but never checked"}
	FSTARGET: {type: "fairshare-target", support: "modelled", affects: ["order"], restricts_only: true, syntax: "<float>[+|-|%|^]", note: "needs FSPOLICY and FSUSERWEIGHT; + floor, - ceiling, % blocking relative cap, ^ blocking absolute cap"}
	QLIST: {type: "name-list", support: "modelled", affects: ["verdict", "order"], syntax: "names split on , or : with optional trailing & or ^", note: "unknown names are created; a repeat replaces"}
	QDEF: {type: "name", support: "modelled", affects: ["verdict", "order"], note: "unknown names are created; is added to QLIST; clears an earlier & or ^"}
	PLIST: {type: "name-list", support: "modelled", affects: ["verdict", "order"], syntax: "names split on , or : with optional trailing & or ^", note: "not inherited from DEFAULT; adds to the system list unless it ends in & or ^"}
	PDEF: {type: "name", support: "modelled", affects: ["verdict", "order"], note: "not inherited from DEFAULT; clears an earlier & or ^"}
	ALIST: {type: "name-list", effect: "no", note: "discarded"}
	ADEF: {type: "name", support: "modelled", affects: ["verdict", "order"]}
	JOBFLAGS: {type: "flag-list", support: "modelled", affects: ["verdict", "order"], modelled_values: ["PREEMPTOR", "PREEMPTEE", "RESTARTABLE", "DEDICATEDNODE"], values_not_modelled_in_run: ["PREEMPTOR"], values: ["BENCHMARK", "BACKFILL", "SPAN", "ADVRES", "NOQUEUE", "HOSTLIST", "RESMAP", "SHAREDRESOURCES", "BYNAME", "BESTEFFORT", "RESTARTABLE", "PREEMPTEE", "PREEMPTOR", "DEDICATEDNODE", "PRESTART", "REMOTE", "NASINGLETASK", "SPVIOLATION", "IGNNODEPOLICIES", "NORMSTART", "GLOBALQUEUE"], note: "substring search; repeats accumulate; not inherited from DEFAULT"}
	MAXJOBPERUSER: {type: "limit", effect: "no", note: "works only on CLASSCFG"}
	MAXNODEPERUSER: {type: "limit", effect: "no", note: "works only on CLASSCFG"}
	MAXPROCPERUSER: {type: "limit", effect: "no", note: "works only on CLASSCFG"}
	MAXPROCPERNODEPERQUEUE: {type: "integer", effect: "no", note: "no handler"}
	OVERRUN: {type: "time", effect: "no", note: "works only on CLASSCFG"}
	ID: {type: "string", effect: "no", note: "no handler"}
	"DEFAULT.WCLIMIT": {type: "time", effect: "no", note: "works only on CLASSCFG, QOSCFG"}
	"MAX.WCLIMIT": {type: "time", support: "modelled", affects: ["verdict"], not_modelled_in: ["run"], restricts_only: true, note: "violators get a batch hold; not inherited from DEFAULT"}
	MAXPROCPERNODE: {type: "integer", effect: "no", note: "no handler"}
	MAXNODEPERJOB: {type: "integer", effect: "no", note: "works only on CLASSCFG"}
	MAXPROCPERJOB: {type: "integer", effect: "no", note: "works only on CLASSCFG"}
}

USERCFG: {
}

GROUPCFG: {
	PRIORITY: {type: "integer", support: "modelled", affects: ["order"], note: "needs GROUPWEIGHT; 0 falls back to DEFAULT"}
	FSTARGET: {type: "fairshare-target", support: "modelled", affects: ["order"], restricts_only: true, syntax: "<float>[+|-|%|^]", note: "needs FSPOLICY and FSGROUPWEIGHT; + floor, - ceiling, % blocking relative cap, ^ blocking absolute cap"}
	CLASSWEIGHT: {type: "integer", effect: "no", note: "always reads as 0"}
}

ACCOUNTCFG: {
	PRIORITY: {type: "integer", support: "modelled", affects: ["order"], note: "needs ACCOUNTWEIGHT; 0 falls back to DEFAULT"}
	FSTARGET: {type: "fairshare-target", support: "modelled", affects: ["order"], restricts_only: true, syntax: "<float>[+|-|%|^]", note: "needs FSPOLICY and FSACCOUNTWEIGHT; + floor, - ceiling, % blocking relative cap, ^ blocking absolute cap"}
	ADEF: {type: "name", effect: "no", note: "works only on USERCFG, GROUPCFG, QOSCFG"}
	"MAX.WCLIMIT": {type: "time", effect: "no", note: "works only on USERCFG, GROUPCFG, CLASSCFG"}
}

QOSCFG: {
	PRIORITY: {type: "integer", support: "modelled", affects: ["order"], note: "needs QOSWEIGHT"}
	OMAXJOB: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the matching limit of every credential; -1 lifts it"}
	OMAXNODE: {type: "limit", effect: "not-with-torque", note: "never enforced for Torque jobs, whose node count stays 0"}
	OMAXPE: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the matching limit of every credential; -1 lifts it"}
	OMAXPROC: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the matching limit of every credential; -1 lifts it"}
	OMAXPS: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the matching limit of every credential; -1 lifts it"}
	OMAXWC: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the matching limit of every credential; -1 lifts it"}
	OMAXIJOB: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the matching limit of every credential; -1 lifts it"}
	OMAXINODE: {type: "limit", effect: "not-with-torque", note: "never enforced for Torque jobs, whose node count stays 0"}
	OMAXIPE: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the matching limit of every credential; -1 lifts it"}
	OMAXIPROC: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the matching limit of every credential; -1 lifts it"}
	OMAXIPS: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the matching limit of every credential; -1 lifts it"}
	OMAXIWC: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the matching limit of every credential; -1 lifts it"}
	OMAXJNODE: {type: "limit", effect: "not-with-torque", note: "never enforced for Torque jobs, whose node count stays 0"}
	OMAXJPE: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the system per-job limit"}
	OMAXJPROC: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the system per-job limit"}
	OMAXJPS: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the system per-job limit"}
	OMAXJWC: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "replaces the system per-job limit"}
	FSTARGET: {type: "fairshare-target", support: "modelled", affects: ["order"], restricts_only: true, syntax: "<float>[+|-|%|^]", note: "needs FSPOLICY and FSQOSWEIGHT; + floor, - ceiling, % blocking relative cap, ^ blocking absolute cap"}
	QLIST: {type: "name-list", syntax: "names split on , or : with optional trailing & or ^", effect: "no"}
	QDEF: {type: "name", effect: "no"}
	JOBFLAGS: {type: "flag-list", values: ["BENCHMARK", "BACKFILL", "SPAN", "ADVRES", "NOQUEUE", "HOSTLIST", "RESMAP", "SHAREDRESOURCES", "BYNAME", "BESTEFFORT", "RESTARTABLE", "PREEMPTEE", "PREEMPTOR", "DEDICATEDNODE", "PRESTART", "REMOTE", "NASINGLETASK", "SPVIOLATION", "IGNNODEPOLICIES", "NORMSTART", "GLOBALQUEUE"], effect: "no", note: "works only on USERCFG, GROUPCFG, ACCOUNTCFG, CLASSCFG"}
	"DEFAULT.WCLIMIT": {type: "time", support: "modelled", affects: ["verdict", "order"], not_modelled_in: ["simulation", "run"], restricts_only: true}
	"MAX.WCLIMIT": {type: "time", effect: "no", note: "works only on USERCFG, GROUPCFG, CLASSCFG"}
	XFWEIGHT: {type: "integer", support: "modelled", affects: ["order"], note: "added to the global sub-weight"}
	QTWEIGHT: {type: "integer", support: "modelled", affects: ["order"], note: "added to the global sub-weight"}
	XFTARGET: {type: "float", support: "modelled", affects: ["order"], note: "needs TARGETXFACTORWEIGHT"}
	QTTARGET: {type: "integer", support: "modelled", affects: ["order"], effect: "partly", note: "plain seconds, and with TARGETQUEUETIMEWEIGHT it gives the maximum boost at once"}
	QFLAGS: {type: "flag-list", support: "modelled", affects: ["verdict", "order"], modelled_values: ["PREEMPTOR", "PREEMPTEE", "RESERVEALWAYS", "DEDICATED", "NOBF", "IGNALL", "IGNUSER", "IGNSYSTEM", "IGNJOBPERUSER", "IGNPROCPERUSER", "IGNNODEPERUSER", "IGNPSPERUSER", "IGNJOBQUEUEDPERUSER", "IGNSYSMAXPROC", "IGNSYSMAXPS", "IGNSYSMAXTIME", "IGNSRMAXTIME", "NORESERVATION", "RESTARTPREEMPT", "NTR", "RUNNOW"], values_not_modelled_in_run: ["PREEMPTOR"], values: ["IGNJOBPERUSER", "IGNPROCPERUSER", "IGNNODEPERUSER", "IGNPSPERUSER", "IGNJOBQUEUEDPERUSER", "IGNSYSMAXPROC", "IGNSYSMAXTIME", "IGNSYSMAXPS", "IGNSRMAXTIME", "IGNUSER", "IGNSYSTEM", "IGNALL", "PREEMPTOR", "PREEMPTEE", "DEDICATED", "RESERVEALWAYS", "USERESERVED", "NOBF", "NORESERVATION", "RESTARTPREEMPT", "NTR", "RUNNOW", "PREEMPTSPV", "IGNHOSTLIST"], note: "substring search, a repeat replaces. No effect: IGNSYSMAXTIME IGNSRMAXTIME NORESERVATION RESTARTPREEMPT NTR RUNNOW. The name after USERESERVED: is lost"}
}

CLASSCFG: {
	PRIORITY: {type: "integer", support: "modelled", affects: ["order"], note: "needs CLASSWEIGHT"}
	MAXJOB: {type: "limit", support: "modelled", affects: ["order"], note: "0 means unset, -1 unlimited; MAXJOB[USER] works; queue max_running overwrites it"}
	FSTARGET: {type: "fairshare-target", support: "modelled", affects: ["order"], restricts_only: true, syntax: "<float>[+|-|%|^]", note: "needs FSPOLICY and FSCLASSWEIGHT; + floor, - ceiling, % blocking relative cap, ^ blocking absolute cap"}
	ADEF: {type: "name", effect: "no", note: "works only on USERCFG, GROUPCFG, QOSCFG"}
	MAXJOBPERUSER: {type: "limit", support: "modelled", affects: ["verdict", "order"], note: "queue max_user_run overwrites it"}
	MAXNODEPERUSER: {type: "limit", effect: "not-with-torque", note: "never enforced for Torque jobs, whose node count stays 0"}
	MAXPROCPERUSER: {type: "limit", support: "modelled", affects: ["verdict", "order"]}
	OVERRUN: {type: "time", support: "no-effect", affects: ["operation"]}
	"DEFAULT.WCLIMIT": {type: "time", support: "modelled", affects: ["verdict", "order"], not_modelled_in: ["simulation", "run"], restricts_only: true}
	MAXNODEPERJOB: {type: "integer", effect: "not-with-torque", note: "never enforced for Torque jobs, whose node count stays 0"}
	MAXPROCPERJOB: {type: "integer", support: "modelled", affects: ["verdict", "order"], not_modelled_in: ["explain", "proof", "run"], restricts_only: true, effect: "partly", note: "misses jobs that start in the iteration that loads them; queue resources_max.ncpus overwrites it"}
	"DEFAULT.FEATURES": {type: "name-list", support: "modelled", affects: ["verdict", "order"], syntax: "names split on :", note: "required of every node, on top of the job's own features"}
	OCNODE: {type: "name", support: "no-effect", affects: ["operation"]}
	WCOVERRUN: {type: "time", support: "no-effect", affects: ["operation"], note: "per-class JOBMAXOVERRUN"}
	NODEACCESSPOLICY: {type: "enum", values: ["SHARED", "SINGLEJOB", "SINGLETASK", "SINGLEUSER"], effect: "no", note: "overwritten by the global policy, use JOBFLAGS=DEDICATEDNODE"}
	HOSTLIST: {type: "string", effect: "no", note: "no handler"}
	NAME: {type: "string", effect: "no", note: "no handler"}
	OCDPROCFACTOR: {type: "string", effect: "no", note: "no handler"}
	STATE: {type: "string", effect: "no", note: "no handler"}
}

SYSCFG: {
	PRIORITY: {type: "integer", effect: "no"}
	MAXJOB: {type: "limit", effect: "no", note: "system-wide usage limits are not checked"}
	MAXNODE: {type: "limit", effect: "no", note: "system-wide usage limits are not checked"}
	MAXPE: {type: "limit", effect: "no", note: "system-wide usage limits are not checked"}
	MAXPROC: {type: "limit", effect: "no", note: "system-wide usage limits are not checked"}
	MAXPS: {type: "limit", effect: "no", note: "system-wide usage limits are not checked"}
	MAXWC: {type: "limit", effect: "no", note: "system-wide usage limits are not checked"}
	MAXIJOB: {type: "limit", effect: "no", note: "system-wide usage limits are not checked"}
	MAXINODE: {type: "limit", effect: "no", note: "system-wide usage limits are not checked"}
	MAXIPE: {type: "limit", effect: "no", note: "system-wide usage limits are not checked"}
	MAXIPROC: {type: "limit", effect: "no", note: "system-wide usage limits are not checked"}
	MAXIPS: {type: "limit", effect: "no", note: "system-wide usage limits are not checked"}
	MAXIWC: {type: "limit", effect: "no", note: "system-wide usage limits are not checked"}
	FSTARGET: {type: "fairshare-target", syntax: "<float>[+|-|%|^]", effect: "no"}
	PLIST: {type: "name-list", support: "modelled", affects: ["verdict", "order"], syntax: "names split on , or : with optional trailing & or ^", note: "defaults to all partitions"}
	PDEF: {type: "name", support: "modelled", affects: ["verdict", "order"]}
	ADEF: {type: "name", effect: "no", note: "works only on USERCFG, GROUPCFG, QOSCFG"}
	JOBFLAGS: {type: "flag-list", values: ["BENCHMARK", "BACKFILL", "SPAN", "ADVRES", "NOQUEUE", "HOSTLIST", "RESMAP", "SHAREDRESOURCES", "BYNAME", "BESTEFFORT", "RESTARTABLE", "PREEMPTEE", "PREEMPTOR", "DEDICATEDNODE", "PRESTART", "REMOTE", "NASINGLETASK", "SPVIOLATION", "IGNNODEPOLICIES", "NORMSTART", "GLOBALQUEUE"], effect: "no", note: "works only on USERCFG, GROUPCFG, ACCOUNTCFG, CLASSCFG"}
	"MAX.WCLIMIT": {type: "time", effect: "no", note: "works only on USERCFG, GROUPCFG, CLASSCFG"}
}

NODECFG: {
	ACCESS: {type: "enum", values: ["SHARED", "SINGLEJOB", "SINGLETASK", "SINGLEUSER"], effect: "no", note: "discarded"}
	GRES: {type: "gres", support: "unsupported", affects: ["verdict", "order"], syntax: "<name>[:<count>]", note: "one per attribute, 3 names in all, count defaults to 9999"}
	RESOURCES: {type: "gres-list", support: "unsupported", affects: ["verdict", "order"], syntax: "<name>[:<count>],...", note: "comma list of generic resources"}
	AVLMEMWEIGHT: {type: "float", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, note: "needs NODEALLOCATIONPOLICY PRIORITY"}
	AVLPROCWEIGHT: {type: "float", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, note: "needs NODEALLOCATIONPOLICY PRIORITY"}
	CFGMEMWEIGHT: {type: "float", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, note: "needs NODEALLOCATIONPOLICY PRIORITY"}
	CFGPROCWEIGHT: {type: "float", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, note: "needs NODEALLOCATIONPOLICY PRIORITY"}
	LOADWEIGHT: {type: "float", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, note: "needs NODEALLOCATIONPOLICY PRIORITY"}
	PRIOWEIGHT: {type: "float", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, note: "needs NODEALLOCATIONPOLICY PRIORITY"}
	SPEEDWEIGHT: {type: "float", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, note: "needs NODEALLOCATIONPOLICY PRIORITY"}
	USAGEWEIGHT: {type: "float", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, note: "needs NODEALLOCATIONPOLICY PRIORITY"}
	CFGDISK: {type: "integer", support: "unsupported", affects: ["verdict", "order"], effect: "partly", note: "megabytes without a unit, and the resource manager may overwrite it"}
	CFGMEM: {type: "integer", support: "unsupported", affects: ["verdict", "order"], effect: "partly", note: "megabytes without a unit, and the resource manager may overwrite it"}
	CFGSWAP: {type: "integer", support: "unsupported", affects: ["verdict", "order"], effect: "partly", note: "megabytes without a unit, and the resource manager may overwrite it"}
	RADISK: {type: "size", support: "unsupported", affects: ["verdict", "order"], effect: "partly", note: "the resource manager may overwrite it"}
	FEATURES: {type: "name-list", support: "modelled", affects: ["verdict", "order"], syntax: "first separator : and later ones ,", note: "not inherited from DEFAULT, at most 31 characters each"}
	FRAME: {type: "name", support: "no-effect", affects: ["operation"], note: "a number must be below 48"}
	SLOT: {type: "integer", support: "no-effect", affects: ["operation"], note: "at most 32"}
	SIZE: {type: "integer", support: "no-effect", affects: ["operation"], note: "display only"}
	MAXJOB: {type: "integer", support: "modelled", affects: ["verdict", "order"], restricts_only: true, note: "inherited from DEFAULT, subscripted forms are discarded"}
	MAXJOBPERUSER: {type: "integer", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, effect: "partly", note: "off by one: N allows N-1 jobs, inherited from DEFAULT"}
	MAXPROC: {type: "integer", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, note: "inherited from DEFAULT, MAXPROC[CLASS:name] is also read"}
	MAXPROCPERUSER: {type: "integer", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, note: "inherited from DEFAULT"}
	MAXLOAD: {type: "float", support: "modelled", affects: ["verdict", "order"], not_modelled_in: ["explain", "proof"], restricts_only: true, note: "inherited from DEFAULT"}
	MAXPEPERJOB: {type: "float", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, syntax: "<number>[%]", note: "inherited from DEFAULT"}
	NETWORK: {type: "name-list", support: "no-effect", affects: ["operation"], syntax: "names split on , or :"}
	NODETYPE: {type: "name", support: "no-effect", affects: ["operation"], note: "used for allocation manager charging"}
	PARTITION: {type: "name", support: "modelled", affects: ["verdict", "order"], note: "2 named partitions at most, not inherited from DEFAULT, must not start with a digit"}
	PRIORITY: {type: "integer", support: "modelled", affects: ["order"], note: "needs NODEALLOCATIONPOLICY PRIORITY"}
	PRIORITYF: {type: "expression", support: "modelled", affects: ["order"], modelled_values: ["PRIORITY", "CPROCS", "APROCS", "CMEM", "AMEM", "JOBCOUNT", "LOAD", "SPEED"], restricts_only: true, syntax: "sum of [<number>*]<ADISK|AMEM|APROCS|ASWAP|CDISK|CMEM|CPROCS|CSWAP|JOBCOUNT|LOAD|PREF|PRIORITY|RESAFFINITY|SPEED|USAGE>", note: "at most 63 characters, blanks only inside single quotes in the first attribute of the line, other operators hang the daemon"}
	PROCSPEED: {type: "integer", support: "modelled", affects: ["order"]}
	SPEED: {type: "float", support: "modelled", affects: ["verdict", "order"], modelled_values: ["1"], restricts_only: true, note: "cut to 100, not inherited from DEFAULT"}
	ARCH: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	AVLCLASS: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	CFGCLASS: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	EXTLOAD: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	LOAD: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	MAXPROCPERCLASS: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	NODEID: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	NODESTATE: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	OS: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	RAMEM: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	RAPROC: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	RASWAP: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	RCDISK: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	RCMEM: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	RCPROC: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	RCSWAP: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	STATACTIVETIME: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	STATTOTALTIME: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	STATUPTIME: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	TASKCOUNT: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
}

SRCFG: {
	ACCESS: {type: "enum", support: "modelled", affects: ["verdict", "order"], modelled_values: ["SHARED"], values: ["SHARED", "DEDICATED"], note: "default SHARED, erased by a later FLAGS"}
	ACCOUNTLIST: {type: "acl", support: "modelled", affects: ["verdict", "order"], syntax: "names split on , : or |, prefix ! ^ or *, suffix + - = ! ^ or *", note: "lists are alternatives and accumulate, 32 entries over all lists. + - = are affinity, * required, ! deny"}
	CLASSLIST: {type: "acl", support: "modelled", affects: ["verdict", "order"], syntax: "names split on , : or |, prefix ! ^ or *, suffix + - = ! ^ or *", note: "lists are alternatives and accumulate, 32 entries over all lists. + - = are affinity, * required, ! deny"}
	GROUPLIST: {type: "acl", support: "modelled", affects: ["verdict", "order"], syntax: "names split on , : or |, prefix ! ^ or *, suffix + - = ! ^ or *", note: "lists are alternatives and accumulate, 32 entries over all lists. + - = are affinity, * required, ! deny"}
	QOSLIST: {type: "acl", support: "modelled", affects: ["verdict", "order"], syntax: "names split on , : or |, prefix ! ^ or *, suffix + - = ! ^ or *", note: "lists are alternatives and accumulate, 32 entries over all lists. + - = are affinity, * required, ! deny"}
	USERLIST: {type: "acl", support: "modelled", affects: ["verdict", "order"], syntax: "names split on , : or |, prefix ! ^ or *, suffix + - = ! ^ or *", note: "lists are alternatives and accumulate, 32 entries over all lists. + - = are affinity, * required, ! deny"}
	JOBATTRLIST: {type: "acl", support: "modelled", affects: ["verdict", "order"], modelled_values: ["PREEMPTEE"], syntax: "names split on , : or |, prefix ! ^ or *, suffix + - = ! ^ or *", note: "lists are alternatives and accumulate, 32 entries over all lists. + - = are affinity, * required, ! deny"}
	CHARGEACCOUNT: {type: "name", support: "no-effect", affects: ["operation"], note: "needs an allocation manager"}
	DAYS: {type: "flag-list", support: "modelled", affects: ["verdict", "order"], values: ["ALL", "SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT", "Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"], note: "substring search, no ranges, PERIOD=DAY only, default ALL"}
	DEPTH: {type: "integer", support: "modelled", affects: ["verdict", "order"], syntax: "1 to 64", note: "calendar periods ahead, default 2"}
	STARTTIME: {type: "time", support: "modelled", affects: ["verdict", "order"], note: "PERIOD=DAY only, ENDTIME must be the later and may exceed 24 hours"}
	ENDTIME: {type: "time", support: "modelled", affects: ["verdict", "order"], note: "PERIOD=DAY only, ENDTIME must be the later and may exceed 24 hours"}
	WSTARTTIME: {type: "time", support: "modelled", affects: ["verdict", "order"], syntax: "<day 0-6>:HH:MM:SS", note: "for PERIOD=WEEK, day 0 is Sunday"}
	WENDTIME: {type: "time", support: "modelled", affects: ["verdict", "order"], syntax: "<day 0-6>:HH:MM:SS", note: "for PERIOD=WEEK, day 0 is Sunday"}
	FLAGS: {type: "flag-list", support: "modelled", affects: ["verdict", "order"], modelled_values: ["STANDINGRES"], values: ["STANDINGRES", "SINGLEUSE", "BYNAME", "META", "PREEMPTEE", "TIMEFLEX", "SPACEFLEX", "DEDICATEDNODE", "DEDICATEDRESOURCE", "ADVRES", "FORCE", "OWNERPREEMPT"], note: "split on commas only, a repeat replaces"}
	HOSTLIST: {type: "regex-list", support: "modelled", affects: ["verdict", "order"], syntax: "extended regular expressions split on , or the word ALL", note: "unanchored, ignores case, a repeat replaces"}
	IDLETIME: {type: "time", effect: "no", note: "stored but never used"}
	MAXTIME: {type: "time", support: "modelled", affects: ["verdict", "order"], syntax: "<time>[*]", note: "an alternative way in unless it ends in *"}
	TIMELIMIT: {type: "acl", support: "modelled", affects: ["verdict", "order"], syntax: "<time> with ACL suffixes", note: "admits jobs up to this walltime"}
	PROCLIMIT: {type: "acl", support: "modelled", affects: ["verdict", "order"], syntax: "<integer> with ACL suffixes", note: "admits jobs up to this size"}
	TASKLIMIT: {type: "acl", syntax: "<integer> with ACL suffixes", effect: "no", note: "matches no job; use PROCLIMIT"}
	NODEFEATURES: {type: "name-list", support: "modelled", affects: ["verdict", "order"], syntax: "one name, or [a][b]", note: "commas and colons do not separate"}
	OWNER: {type: "credential", support: "no-effect", affects: ["operation"], syntax: "<USER|GROUP|ACCT|CLASS|QOS>:<name>", note: "ACCOUNT: is not understood"}
	PARTITION: {type: "name", support: "modelled", affects: ["verdict", "order"], syntax: "a partition or ALL"}
	PERIOD: {type: "enum", support: "modelled", affects: ["verdict", "order"], values: ["DAY", "WEEK", "INFINITY"], note: "default and unknown are DAY"}
	PRIORITY: {type: "integer", support: "no-effect", affects: ["operation"]}
	TPN: {type: "integer", support: "modelled", affects: ["verdict", "order"]}
	RESOURCES: {type: "resource-list", support: "modelled", affects: ["verdict", "order"], syntax: "PROCS:<n>,MEM:<size>,DISK:<size>,SWAP:<size>", note: "default is the whole node, no reservation without PROCS"}
	TASKCOUNT: {type: "integer", support: "modelled", affects: ["verdict", "order"], note: "this or HOSTLIST is required"}
	NAME: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	STIDLETIME: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	STTOTALTIME: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
}

RMCFG: {
	TYPE: {type: "enum", support: "modelled", affects: ["verdict", "order"], modelled_values: ["PBS", "NONE"], values: ["LL", "OTHER", "PBS", "SGE", "SSS", "WIKI", "RMS", "LSF", "NATIVE"], note: "default PBS, optional :RMS suffix, unknown leaves no resource manager. A Torque build has PBS SSS WIKI NATIVE"}
	AUTHTYPE: {type: "enum", values: ["NONE", "CHECKSUM", "PKI", "SECUREPORT"], effect: "not-with-torque", note: "WIKI only"}
	ASYNCJOBSTART: {type: "boolean", support: "no-effect", affects: ["operation"]}
	CONFIGFILE: {type: "string", effect: "not-with-torque", note: "LoadLeveler only"}
	CSALGO: {type: "string", effect: "no", note: "belongs in CLIENTCFG in maui-private.cfg"}
	CSKEY: {type: "string", effect: "no", note: "belongs in CLIENTCFG in maui-private.cfg"}
	EPORT: {type: "integer", effect: "no", note: "always reads as 0, use RMEPORT"}
	HOST: {type: "string", support: "no-effect", affects: ["operation"], note: "the index name is not the host"}
	PORT: {type: "integer", support: "no-effect", affects: ["operation"]}
	NMPORT: {type: "integer", support: "no-effect", affects: ["operation"], effect: "partly", note: "only when Maui queries MOMs directly"}
	LOCALDISKFS: {type: "string", support: "no-effect", affects: ["operation"], effect: "partly", note: "only when Maui queries MOMs directly"}
	NMSERVER: {type: "string", effect: "not-with-torque", note: "SSS only"}
	VERSION: {type: "string", effect: "not-with-torque", note: "SSS only"}
	MINETIME: {type: "time", support: "no-effect", affects: ["operation"]}
	SOCKETPROTOCOL: {type: "enum", values: ["SUTCP", "SSS-HALF", "HTTPCLIENT", "HTTP", "SSS-CHALLENGE"], effect: "not-with-torque"}
	WIREPROTOCOL: {type: "enum", values: ["AVP", "XML", "HTML", "SSS2"], effect: "not-with-torque"}
	SUSPENDSIG: {type: "string", support: "no-effect", affects: ["operation"]}
	TIMEOUT: {type: "time", support: "no-effect", affects: ["operation"], note: "default 9, cut to 1000"}
	NAME: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
}

SCHEDCFG: {
	MODE: {type: "enum", support: "modelled", affects: ["verdict", "order"], modelled_values: ["NORMAL"], values: ["NORMAL", "PROFILE", "SIMULATION", "SINGLESTEP", "TEST"], note: "SERVERMODE overrides it"}
	SERVER: {type: "host-port", support: "no-effect", affects: ["operation"], syntax: "<host>[:<port>]", note: "SERVERHOST and SERVERPORT override it"}
	FBSERVER: {type: "host-port", support: "no-effect", affects: ["operation"], syntax: "<host>[:<port>]", note: "fallback server"}
	CPVERSION: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	HOMEDIR: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
	NAME: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
}

AMCFG: {
	TYPE: {type: "enum", support: "modelled", affects: ["verdict", "order"], modelled_values: ["PBS", "NONE"], values: ["NONE", "QBANK", "RESD", "FILE", "GOLD"], note: "unknown means none"}
	APPENDMACHINENAME: {type: "boolean", support: "no-effect", affects: ["operation"]}
	CHARGEPOLICY: {type: "enum", support: "no-effect", affects: ["operation"], values: ["DEBITALLWC", "DEBITALLCPU", "DEBITALLPE", "DEBITSUCCESSFULWC", "DEBITSUCCESSFULCPU", "DEBITSUCCESSFULPE"], note: "unknown means DEBITSUCCESSFULWC"}
	CSALGO: {type: "string", effect: "no", note: "belongs in CLIENTCFG in maui-private.cfg"}
	CSKEY: {type: "string", effect: "no", note: "belongs in CLIENTCFG in maui-private.cfg"}
	DEFERJOBONFAILURE: {type: "boolean", effect: "no", note: "no handler, use JFACTION"}
	JFACTION: {type: "enum", support: "no-effect", affects: ["operation"], values: ["CANCEL", "DEFER"], note: "matched as a prefix of the value"}
	FALLBACKACCOUNT: {type: "string", support: "no-effect", affects: ["operation"]}
	HOST: {type: "string", support: "no-effect", affects: ["operation"]}
	FLUSHINTERVAL: {type: "time", support: "no-effect", affects: ["operation"], note: "default 3600, at most one day"}
	PORT: {type: "integer", support: "no-effect", affects: ["operation"], note: "default 40560"}
	SERVER: {type: "url", support: "unsupported", affects: ["verdict", "order"], syntax: "<type>://<host>:<port> or ANY", note: "the scheme sets TYPE"}
	SOCKETPROTOCOL: {type: "enum", support: "no-effect", affects: ["operation"], values: ["SUTCP", "SSS-HALF", "HTTPCLIENT", "HTTP", "SSS-CHALLENGE"]}
	WIREPROTOCOL: {type: "enum", support: "no-effect", affects: ["operation"], values: ["AVP", "XML", "HTML", "SSS2"]}
	TIMEOUT: {type: "time", support: "no-effect", affects: ["operation"], note: "default 9, values above 1000 are divided by 1000"}
	CONFIGFILE: {type: "string", effect: "no", note: "name is known but has no handler in maui.cfg"}
}
