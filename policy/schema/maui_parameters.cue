// The top-level parameters of maui.cfg, as Maui 3.3.1 reads them.
package schema

parameter: {
	ACCOUNTCAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	ACCOUNTWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	ADMIN1: {type: "word-list", support: "no-effect", default: "loadl", note: "blank-separated, at most 64; the daemon runs as the first"}
	ADMIN2: {type: "word-list", support: "no-effect", note: "blank-separated, at most 64"}
	ADMIN3: {type: "word-list", support: "no-effect", note: "blank-separated, at most 64"}
	ADMIN4: {type: "word-list", support: "no-effect", note: "grants nothing; ALL as the first word switches off request checksum verification"}
	ADMINHOSTS: {type: "word-list", support: "no-effect", default: "ALL"}
	ADMINS: {type: "word-list", default: "loadl", alias_of: "ADMIN1"}
	AFSWEIGHT: {type: "integer", index: "partition", default: "0", alias_of: "FSACCOUNTWEIGHT", note: "only the unindexed value is used for scheduling"}
	ALLOCLOCALITYPOLICY: {type: "enum", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, values: ["BESTEFFORT", "FORCED", "RMSPECIFIC"]}
	APIFAILURETHRESHHOLD: {type: "integer", support: "no-effect", affects: ["operation"], default: "6"}
	ATTRATTRCAP: {type: "integer", index: "partition", default: "0", default_note: "no cap", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	ATTRATTRWEIGHT: {type: "integer", index: "partition", default: "0", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	ATTRCAP: {type: "integer", index: "partition", default: "0", default_note: "no cap", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	ATTRSTATECAP: {type: "integer", index: "partition", default: "0", default_note: "no cap", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	ATTRSTATEWEIGHT: {type: "integer", index: "partition", default: "0", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	ATTRWEIGHT: {type: "integer", index: "partition", default: "1", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	BACKFILLDEPTH: {type: "integer", support: "modelled", affects: ["order"], index: "partition", default: "0"}
	BACKFILLMAXSCHEDULES: {type: "integer", support: "no-effect", affects: ["operation"], index: "partition", default: "10000"}
	BACKFILLMETRIC: {type: "enum", support: "modelled", affects: ["order"], index: "partition", values: ["PROCS", "NODES", "PROCSECONDS", "SECONDS"], default: "PROCS"}
	BACKFILLPOLICY: {type: "enum", support: "modelled", affects: ["order"], verdict_values: ["NONE", "GREEDY"], modelled_values: ["FIRSTFIT", "BESTFIT", "NONE", "BESTTIMEFIT", "LAZY", "GREEDY"], restricts_only: true, index: "partition", values: ["FIRSTFIT", "BESTFIT", "GREEDY", "PREEMPT", "NONE", "BESTTIMEFIT", "LAZY"], default: "FIRSTFIT", note: "false spellings also mean NONE; BESTTIMEFIT and LAZY fall back to FIRSTFIT; unknown keeps the previous value"}
	BACKFILLPROCFACTOR: {type: "integer", index: "partition", default: "0", effect: "no", note: "stored but never used"}
	BACKFILLTYPE: {type: "enum", index: "partition", values: ["FIRSTFIT", "BESTFIT", "GREEDY", "PREEMPT", "NONE", "BESTTIMEFIT", "LAZY"], default: "FIRSTFIT", alias_of: "BACKFILLPOLICY"}
	BANKAPPENDMACHINENAME: {type: "boolean", default: "FALSE", alias_of: "AMCFG APPENDMACHINENAME", note: "only the first BANK parameter in table order is applied"}
	BANKCHARGEPOLICY: {type: "enum", values: ["DEBITALLWC", "DEBITALLCPU", "DEBITALLPE", "DEBITSUCCESSFULWC", "DEBITSUCCESSFULCPU", "DEBITSUCCESSFULPE"], alias_of: "AMCFG CHARGEPOLICY", note: "only the first BANK parameter in table order is applied"}
	BANKDEFERONJOBFAILURE: {type: "boolean", support: "no-effect", affects: ["operation"], default: "FALSE", note: "only the first BANK parameter in table order is applied"}
	BANKFALLBACKACCOUNT: {type: "string", alias_of: "AMCFG FALLBACKACCOUNT", note: "only the first BANK parameter in table order is applied"}
	BANKFLUSHINTERVAL: {type: "time", default: "3600", alias_of: "AMCFG FLUSHINTERVAL", note: "only the first BANK parameter in table order is applied"}
	BANKHOST: {type: "string", alias_of: "AMCFG HOST", note: "only the first BANK parameter in table order is applied"}
	BANKPORT: {type: "integer", default: "40560", alias_of: "AMCFG PORT", note: "only the first BANK parameter in table order is applied"}
	BANKPROTOCOL: {type: "enum", values: ["XML", "KVP"], alias_of: "AMCFG WIREPROTOCOL", note: "only the first BANK parameter in table order is applied"}
	BANKSERVER: {type: "string", alias_of: "BANKHOST", note: "only the first BANK parameter in table order is applied"}
	BANKTIMEOUT: {type: "time", default: "9", alias_of: "AMCFG TIMEOUT", note: "only the first BANK parameter in table order is applied"}
	BANKTYPE: {type: "enum", values: ["QBANK", "RESD", "FILE", "GOLD"], alias_of: "AMCFG TYPE", note: "only the first BANK parameter in table order is applied"}
	BFCHUNKDURATION: {type: "time", support: "modelled", affects: ["order"], index: "partition", default: "00:00:00"}
	BFCHUNKSIZE: {type: "integer", support: "modelled", affects: ["order"], not_modelled_in: ["run"], restricts_only: true, index: "partition", default: "0"}
	BFPRIORITYPOLICY: {type: "enum", support: "no-effect", affects: ["operation"], index: "partition", values: ["RANDOM", "DURATION", "HWDURATION"]}
	BYPASSCAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	BYPASSWEIGHT: {type: "integer", support: "modelled", affects: ["verdict", "order"], not_modelled_in: ["run"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	CHECKPOINTEXPIRATIONTIME: {type: "time", support: "no-effect", default: "3:11:20:00", note: "-1, NONE, UNLIMITED and INFINITY mean never"}
	CHECKPOINTFILE: {type: "string", support: "no-effect", default: "<home>/maui.ck"}
	CHECKPOINTINTERVAL: {type: "time", support: "no-effect", default: "00:05:00"}
	CLASSCAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	CLASSWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	CLIENTCFG: {type: "string", effect: "no", note: "belongs in maui-private.cfg; in maui.cfg it only logs \"unexpected parameter\""}
	CLIENTTIMEOUT: {type: "time", support: "no-effect", affects: ["operation"], note: "cut to 1000"}
	COMINTERFRAMECOST: {type: "float", support: "no-effect", affects: ["operation"], default: "0.30"}
	COMINTRAFRAMECOST: {type: "float", support: "no-effect", affects: ["operation"], default: "0.30"}
	COMPUTEHOSTS: {type: "word-list", effect: "no", note: "stored but never used"}
	CONSUMEDCAP: {type: "integer", index: "partition", default: "0", default_note: "no cap", effect: "no", note: "caps a start-priority term that is always 0"}
	CONSUMEDWEIGHT: {type: "integer", index: "partition", default: "0", effect: "no", note: "left out of both start and run priority"}
	CREDCAP: {type: "integer", support: "modelled", affects: ["order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	CREDWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "1", note: "only the unindexed value is used for scheduling"}
	DEFAULTACCOUNT: {type: "string", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	DEFAULTCLASSLIST: {type: "word-list", support: "no-effect", affects: ["operation"], default: "[DEFAULT:1]"}
	DEFAULTDOMAIN: {type: "string", support: "no-effect", affects: ["operation"]}
	DEFAULTQMHOST: {type: "string", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	DEFERCOUNT: {type: "integer", support: "modelled", affects: ["order"], default: "24"}
	DEFERSTARTCOUNT: {type: "integer", support: "no-effect", affects: ["operation"], default: "1"}
	DEFERTIME: {type: "time", support: "modelled", affects: ["order"], default: "1:00:00"}
	DIRECTORYSERVER: {type: "string", support: "no-effect", affects: ["operation"]}
	DIRECTSPECWEIGHT: {type: "integer", index: "partition", default: "1", alias_of: "CREDWEIGHT", note: "only the unindexed value is used for scheduling"}
	DISKCAP: {type: "integer", support: "no-effect", affects: ["operation"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	DISKWEIGHT: {type: "integer", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	DISPLAYFLAGS: {type: "flag-list", support: "no-effect", values: ["NODECENTRIC"]}
	ENABLEMULTINODEJOBS: {type: "boolean", support: "unsupported", affects: ["verdict", "order"], index: "partition", default: "TRUE"}
	ENABLEMULTIREQJOBS: {type: "boolean", support: "modelled", affects: ["verdict", "order"], not_modelled_in: ["proof"], index: "partition", default: "FALSE", note: "when false, requests with a plus sign are held"}
	ENABLENEGJOBPRIORITY: {type: "boolean", support: "modelled", affects: ["order"], index: "partition", default: "FALSE"}
	EVENTSERVER: {type: "string", support: "no-effect", affects: ["operation"]}
	FEATURENODETYPEHEADER: {type: "string", support: "no-effect", affects: ["operation"]}
	FEATUREPARTITIONHEADER: {type: "string", support: "unsupported", affects: ["verdict", "order"]}
	FEATUREPROCSPEEDHEADER: {type: "string", support: "unsupported", affects: ["verdict", "order"]}
	FEEDBACKPROGRAM: {type: "string", support: "no-effect", affects: ["operation"], not_modelled_in: ["run"]}
	FSACCOUNTCAP: {type: "integer", support: "modelled", affects: ["order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	FSACCOUNTWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	FSCAP: {type: "integer", support: "modelled", affects: ["order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	FSCLASSCAP: {type: "integer", support: "modelled", affects: ["order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	FSCLASSWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	FSCONFIGFILE: {type: "string", index: "partition", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	FSDECAY: {type: "float", support: "modelled", affects: ["order"], index: "partition", default: "1.00", note: "only the unindexed value is used for scheduling; not range-checked; meant to be 0 to 1"}
	FSDEPTH: {type: "integer", support: "modelled", affects: ["order"], index: "partition", default: "8", note: "only the unindexed value is used for scheduling; cut to 24"}
	FSENFORCEMENT: {type: "string", index: "partition", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	FSGROUPCAP: {type: "integer", support: "modelled", affects: ["order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	FSGROUPWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	FSINTERVAL: {type: "time", support: "modelled", affects: ["order"], index: "partition", default: "12:00:00", note: "only the unindexed value is used for scheduling; 0 crashes the daemon when fairshare is on"}
	FSPOLICY: {type: "enum", support: "modelled", affects: ["order"], index: "partition", values: ["DEDICATEDPS", "DEDICATEDPES", "UTILIZEDPS"], note: "only the unindexed value is used for scheduling; optional % suffix selects ratio mode; true spellings mean DEDICATEDPS; unknown keeps the previous value"}
	FSQOSCAP: {type: "integer", support: "modelled", affects: ["order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	FSQOSWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	FSSECONDARYGROUPS: {type: "boolean", support: "unsupported", affects: ["order"], index: "partition", default: "FALSE", note: "anything but a false spelling is true"}
	FSUSERCAP: {type: "integer", support: "modelled", affects: ["order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	FSUSERWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	FSWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "1", note: "only the unindexed value is used for scheduling"}
	GFSWEIGHT: {type: "integer", index: "partition", default: "0", alias_of: "FSGROUPWEIGHT", note: "only the unindexed value is used for scheduling"}
	GROUPCAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	GROUPWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	IGNPBSGROUPLIST: {type: "boolean", support: "unsupported", affects: ["verdict", "order"], index: "partition", default: "FALSE"}
	JOBAGGREGATIONTIME: {type: "time", support: "no-effect", affects: ["operation"], default: "00:00:00"}
	JOBMAXOVERRUN: {type: "time", support: "no-effect", affects: ["operation"], default: "00:10:00", note: "-1 disables cancelling"}
	JOBMAXSTARTTIME: {type: "time", support: "no-effect", affects: ["operation"], index: "partition", default: "INFINITY"}
	JOBNODEMATCHPOLICY: {type: "flag-list", support: "modelled", affects: ["verdict", "order"], modelled_values: ["EXACTNODE", "EXACTPROC"], index: "partition", values: ["EXACTNODE", "EXACTPROC"]}
	JOBPRIOACCRUALPOLICY: {type: "enum", support: "modelled", affects: ["order"], values_not_modelled_in_run: ["FULLPOLICY"], restricts_only: true, index: "partition", values: ["ALWAYS", "QUEUEPOLICY", "FULLPOLICY"], default: "QUEUEPOLICY"}
	JOBPRIOF: {type: "string", index: "partition", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	JOBPURGETIME: {type: "time", support: "no-effect", affects: ["operation"], default: "0"}
	JOBSIZEPOLICY: {type: "enum", index: "partition", values: ["MINPROC", "MAXPROC", "NDMAXPROC"], default: "MINPROC", effect: "no", note: "stored but never used"}
	JOBSYNCTIME: {type: "time", default: "600", effect: "no", note: "stored but never used"}
	LOCKFILE: {type: "string", support: "no-effect", affects: ["operation"], default: "<home>/maui.pid"}
	LOGDIR: {type: "string", support: "no-effect", default: "<home>/log/"}
	LOGFACILITY: {type: "flag-list", support: "no-effect", values: ["fCORE", "fSCHED", "fSOCK", "fUI", "fLL", "fSDR", "fCONFIG", "fSTAT", "fSIM", "fSTRUCT", "fFS", "fCKPT", "fAM", "fRM", "fPBS", "fWIKI", "fSGE", "fSSS", "fLSF", "fNAT", "fALL"], default: "fALL"}
	LOGFILE: {type: "string", support: "no-effect"}
	LOGFILEMAXSIZE: {type: "integer", support: "no-effect", default: "1000000"}
	LOGFILEROLLDEPTH: {type: "integer", support: "no-effect", default: "1"}
	LOGLEVEL: {type: "integer", support: "no-effect", default: "0"}
	MACHINECONFIGFILE: {type: "string", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	MAILPROGRAM: {type: "string", effect: "no", note: "value is discarded"}
	MAXJOBPERACCOUNTCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "ACCOUNTCFG[DEFAULT] MAXJOB", note: "hard limit"}
	MAXJOBPERACCOUNTPOLICY: {type: "boolean", alias_of: "ACCOUNTCFG[DEFAULT] MAXJOB", note: "only a false value does anything, and a later COUNT overrides it"}
	MAXJOBPERGROUPCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "GROUPCFG[DEFAULT] MAXJOB", note: "hard limit"}
	MAXJOBPERGROUPPOLICY: {type: "boolean", alias_of: "GROUPCFG[DEFAULT] MAXJOB", note: "only a false value does anything, and a later COUNT overrides it"}
	MAXJOBPERITERATION: {type: "integer", effect: "no", note: "stored but never used"}
	MAXJOBPERUSERCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "USERCFG[DEFAULT] MAXJOB", note: "hard limit"}
	MAXJOBPERUSERPOLICY: {type: "boolean", alias_of: "USERCFG[DEFAULT] MAXJOB", note: "only a false value does anything, and a later COUNT overrides it"}
	MAXJOBQUEUEDPERACCOUNTCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "ACCOUNTCFG[DEFAULT] MAXIJOB", note: "hard limit"}
	MAXJOBQUEUEDPERACCOUNTPOLICY: {type: "boolean", alias_of: "ACCOUNTCFG[DEFAULT] MAXIJOB", note: "only a false value does anything, and a later COUNT overrides it"}
	MAXJOBQUEUEDPERGROUPCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "GROUPCFG[DEFAULT] MAXIJOB", note: "hard limit"}
	MAXJOBQUEUEDPERGROUPPOLICY: {type: "boolean", alias_of: "GROUPCFG[DEFAULT] MAXIJOB", note: "only a false value does anything, and a later COUNT overrides it"}
	MAXJOBQUEUEDPERUSERCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "USERCFG[DEFAULT] MAXIJOB", note: "hard limit"}
	MAXJOBQUEUEDPERUSERPOLICY: {type: "boolean", alias_of: "USERCFG[DEFAULT] MAXIJOB", note: "only a false value does anything, and a later COUNT overrides it"}
	MAXNODEPERUSERCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "USERCFG[DEFAULT] MAXNODE", note: "hard limit; node limits are not enforced for Torque jobs"}
	MAXNODEPERUSERPOLICY: {type: "boolean", alias_of: "USERCFG[DEFAULT] MAXNODE", note: "only a false value does anything, and a later COUNT overrides it; node limits are not enforced for Torque jobs"}
	MAXPEPERUSERCOUNT: {type: "integer", default: "0", default_note: "no limit", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	MAXPEPERUSERPOLICY: {type: "boolean", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	MAXPROCPERACCOUNTCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "ACCOUNTCFG[DEFAULT] MAXNODE", note: "hard limit; node limits are not enforced for Torque jobs"}
	MAXPROCPERACCOUNTPOLICY: {type: "boolean", alias_of: "ACCOUNTCFG[DEFAULT] MAXNODE", note: "only a false value does anything, and a later COUNT overrides it; node limits are not enforced for Torque jobs"}
	MAXPROCPERGROUPCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "GROUPCFG[DEFAULT] MAXNODE", note: "hard limit; node limits are not enforced for Torque jobs"}
	MAXPROCPERGROUPPOLICY: {type: "boolean", alias_of: "GROUPCFG[DEFAULT] MAXNODE", note: "only a false value does anything, and a later COUNT overrides it; node limits are not enforced for Torque jobs"}
	MAXPROCPERUSERCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "USERCFG[DEFAULT] MAXPROC", note: "hard limit"}
	MAXPROCPERUSERPOLICY: {type: "boolean", alias_of: "USERCFG[DEFAULT] MAXPROC", note: "only a false value does anything, and a later COUNT overrides it"}
	MAXPROCSECONDPERACCOUNTCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "ACCOUNTCFG[DEFAULT] MAXPS", note: "hard limit"}
	MAXPROCSECONDPERACCOUNTPOLICY: {type: "boolean", alias_of: "ACCOUNTCFG[DEFAULT] MAXPS", note: "only a false value does anything, and a later COUNT overrides it"}
	MAXPROCSECONDPERGROUPCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "GROUPCFG[DEFAULT] MAXPS", note: "hard limit"}
	MAXPROCSECONDPERGROUPPOLICY: {type: "boolean", alias_of: "GROUPCFG[DEFAULT] MAXPS", note: "only a false value does anything, and a later COUNT overrides it"}
	MAXPROCSECONDPERUSERCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "USERCFG[DEFAULT] MAXPS", note: "hard limit"}
	MAXPROCSECONDPERUSERPOLICY: {type: "boolean", alias_of: "USERCFG[DEFAULT] MAXPS", note: "only a false value does anything, and a later COUNT overrides it"}
	MAXSLEEPITERATION: {type: "integer", support: "no-effect", affects: ["operation"], default: "1", note: "0 crashes the daemon"}
	MCSOCKETPROTOCOL: {type: "enum", support: "no-effect", affects: ["operation"], values: ["SUTCP", "SSS-HALF", "HTTPCLIENT", "HTTP", "SSS-CHALLENGE"]}
	MEMCAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	MEMWEIGHT: {type: "integer", support: "modelled", affects: ["verdict", "order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	METAMAXTASKS: {type: "integer", default: "0", effect: "no", note: "value is dropped before it is stored"}
	MINADMINSTIME: {type: "time", default: "00:00:00", effect: "no", note: "value is dropped before it is stored"}
	MINDISPATCHTIME: {type: "time", effect: "no", note: "stored but never used"}
	NODEACCESSPOLICY: {type: "enum", support: "modelled", affects: ["order"], verdict_values: ["SINGLETASK"], modelled_values: ["SHARED", "SINGLEJOB", "SINGLEUSER", "SINGLETASK"], restricts_only: true, values: ["SHARED", "SINGLEJOB", "SINGLETASK", "SINGLEUSER"], default: "SHARED", note: "unknown means SHARED"}
	NODEALLOCATIONPOLICY: {type: "enum", support: "modelled", affects: ["verdict", "order"], modelled_values: ["FIRSTAVAILABLE", "LASTAVAILABLE", "MINRESOURCE", "PRIORITY", "CPULOAD", "FASTEST", "MAXBALANCE"], restricts_only: true, index: "partition", values: ["FIRSTAVAILABLE", "LASTAVAILABLE", "MINLOCAL", "MINGLOBAL", "MINRESOURCE", "PRIORITY", "CPULOAD", "FIRSTSET", "LOCAL", "CONTIGUOUS", "MAXBALANCE", "FASTEST"], default: "LASTAVAILABLE", note: "FIRSTSET is not implemented and stops all jobs; unknown keeps the previous value"}
	NODEALLOCMAXPS: {type: "boolean", support: "unsupported", affects: ["verdict", "order"], default: "FALSE"}
	NODEAVAILABILITYPOLICY: {type: "word-list", support: "modelled", affects: ["verdict", "order"], modelled_values: ["DEDICATED", "DEDICATED:PROC", "DEDICATED:PROCS", "DEDICATED:MEM", "DEDICATED:SWAP", "DEDICATED:DISK", "COMBINED", "COMBINED:PROC"], restricts_only: true, index: "partition", syntax: "<COMBINED|DEDICATED|UTILIZED>[:<NODE|PROC|MEM|SWAP|DISK>]", default: "COMBINED:[DEFAULT]"}
	NODECAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	NODECPUOVERCOMMITFACTOR: {type: "float", support: "unsupported", affects: ["verdict", "order"], default: "0", default_note: "off"}
	NODEDOWNSTATEDELAYTIME: {type: "time", default: "3600", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	NODELOADPOLICY: {type: "enum", support: "modelled", affects: ["order"], modelled_values: ["ADJUSTSTATE"], index: "partition", values: ["ADJUSTSTATE", "ADJUSTPROCS"], default: "ADJUSTSTATE"}
	NODEMAXLOAD: {type: "float", support: "modelled", affects: ["verdict", "order"], not_modelled_in: ["explain", "proof"], restricts_only: true, default: "0.0"}
	NODEMEMOVERCOMMITFACTOR: {type: "float", support: "unsupported", affects: ["verdict", "order"], default: "0", default_note: "off"}
	NODEPOLLFREQUENCY: {type: "integer", support: "no-effect", affects: ["operation"], default: "0"}
	NODEPURGETIME: {type: "time", support: "no-effect", affects: ["operation"], default: "2140000000"}
	NODESETATTRIBUTE: {type: "enum", support: "modelled", affects: ["verdict", "order"], modelled_values: ["FEATURE"], restricts_only: true, index: "partition", values: ["FEATURE", "MEMORY", "PROCSPEED"]}
	NODESETDELAY: {type: "time", support: "modelled", affects: ["verdict", "order"], not_modelled_in: ["explain", "proof"], restricts_only: true, index: "partition", default: "00:00:00"}
	NODESETLIST: {type: "word-list", support: "modelled", affects: ["verdict", "order"], index: "partition"}
	NODESETPOLICY: {type: "enum", support: "modelled", affects: ["verdict", "order"], modelled_values: ["ONEOF", "FIRSTOF", "ANYOF"], restricts_only: true, index: "partition", values: ["ONEOF", "ANYOF", "FIRSTOF"]}
	NODESETPRIORITYTYPE: {type: "enum", support: "modelled", affects: ["verdict", "order"], index: "partition", values: ["BESTFIT", "WORSTFIT", "BESTRESOURCE", "MINLOSS"], default: "MINLOSS"}
	NODESETTOLERANCE: {type: "float", support: "no-effect", affects: ["operation"], index: "partition", default: "0.00"}
	NODESYNCTIME: {type: "time", support: "no-effect", affects: ["operation"], default: "600"}
	NODEUNTRACKEDLOADFACTOR: {type: "float", support: "no-effect", affects: ["operation"], default: "1.2"}
	NODEWEIGHT: {type: "integer", support: "modelled", affects: ["verdict", "order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	NOTIFICATIONINTERVAL: {type: "time", support: "no-effect", affects: ["operation"], default: "600"}
	NOTIFICATIONPROGRAM: {type: "string", support: "no-effect", affects: ["operation"], not_modelled_in: ["run"]}
	PARIGNQUEUELIST: {type: "word-list", effect: "no", note: "stored but never used"}
	PECAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	PERCENTCAP: {type: "integer", index: "partition", default: "0", default_note: "no cap", effect: "no", note: "caps a start-priority term that is always 0"}
	PERCENTWEIGHT: {type: "integer", index: "partition", default: "0", effect: "no", note: "left out of both start and run priority"}
	PEWEIGHT: {type: "integer", support: "modelled", affects: ["verdict", "order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	PLOTMAXPROC: {type: "integer", support: "no-effect", default: "512"}
	PLOTMAXTIME: {type: "time", support: "no-effect", default: "245760"}
	PLOTMINPROC: {type: "integer", support: "no-effect", default: "1"}
	PLOTMINTIME: {type: "time", support: "no-effect", default: "120"}
	PLOTPROCSCALE: {type: "integer", support: "no-effect", default: "9"}
	PLOTTIMESCALE: {type: "integer", support: "no-effect", default: "11"}
	PREEMPTPOLICY: {type: "enum", support: "modelled", affects: ["order"], modelled_values: ["REQUEUE"], restricts_only: true, values: ["REQUEUE", "SUSPEND", "CHECKPOINT", "OVERCOMMIT"], default: "REQUEUE", note: "unknown clears the policy"}
	PROCCAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	PROCWEIGHT: {type: "integer", support: "modelled", affects: ["verdict", "order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	PSCAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	PSWEIGHT: {type: "integer", support: "modelled", affects: ["verdict", "order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	QOSCAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	QOSFLAGS: {type: "flag-list", index: "name", values: ["IGNJOBPERUSER", "IGNPROCPERUSER", "IGNNODEPERUSER", "IGNPSPERUSER", "IGNJOBQUEUEDPERUSER", "IGNSYSMAXPROC", "IGNSYSMAXTIME", "IGNSYSMAXPS", "IGNSRMAXTIME", "IGNUSER", "IGNSYSTEM", "IGNALL", "PREEMPTOR", "PREEMPTEE", "DEDICATED", "RESERVEALWAYS", "USERESERVED", "NOBF", "NORESERVATION", "RESTARTPREEMPT", "NTR", "RUNNOW", "PREEMPTSPV", "IGNHOSTLIST"], alias_of: "QOSCFG QFLAGS", note: "ignored without an index"}
	QOSNAME: {type: "string", index: "name", effect: "no", note: "value is discarded"}
	QOSPRIORITY: {type: "integer", index: "name", default: "0", alias_of: "QOSCFG PRIORITY", note: "ignored without an index"}
	QOSQTWEIGHT: {type: "integer", index: "name", default: "0", alias_of: "QOSCFG QTWEIGHT", note: "ignored without an index"}
	QOSTARGETQT: {type: "integer", index: "name", default: "00:00:00", effect: "no", note: "always stores 0; use QOSCFG QTTARGET"}
	QOSTARGETXF: {type: "float", index: "name", default: "0.00", alias_of: "QOSCFG XFTARGET", note: "ignored without an index"}
	QOSWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	QOSXFWEIGHT: {type: "integer", index: "name", default: "0", alias_of: "QOSCFG XFWEIGHT", note: "ignored without an index"}
	QUEUETIMECAP: {type: "integer", support: "modelled", affects: ["order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	QUEUETIMETARGETWEIGHT: {type: "integer", index: "partition", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	QUEUETIMEWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "1", note: "only the unindexed value is used for scheduling; per minute queued"}
	REJECTNEGPRIOJOBS: {type: "boolean", support: "modelled", affects: ["verdict", "order"], not_modelled_in: ["explain", "proof"], restricts_only: true, index: "partition", default: "FALSE"}
	REMAININGCAP: {type: "integer", index: "partition", default: "0", default_note: "no cap", effect: "no", note: "caps a start-priority term that is always 0"}
	REMAININGWEIGHT: {type: "integer", index: "partition", default: "0", effect: "no", note: "left out of both start and run priority"}
	REMOTESTARTCOMMAND: {type: "string", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	RESCAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	RESCTLPOLICY: {type: "enum", support: "no-effect", affects: ["operation"], values: ["ADMINONLY", "ANY"], default_note: "unset, acts as ADMINONLY"}
	RESDEPTH: {type: "integer", support: "modelled", affects: ["order"], default: "24", note: "reservations per node; cut to 512"}
	RESERVATIONDEPTH: {type: "integer", support: "modelled", affects: ["order"], modelled_with_index: true, index: "name", default: "1", note: "the index is a bucket number from 0 to 127, default 0; priority reservations; showconfig prints it as RESDEPTH[0]"}
	RESERVATIONPOLICY: {type: "enum", support: "modelled", affects: ["order"], values_not_modelled_in_run: ["HIGHEST"], index: "partition", values: ["HIGHEST", "CURRENTHIGHEST", "NEVER"], default: "CURRENTHIGHEST"}
	RESERVATIONQOSLIST: {type: "word-list", support: "modelled", affects: ["order"], modelled_with_index: true, index: "name", default: "[ALL]", note: "the index is a bucket number from 0 to 127, default 0"}
	RESERVATIONRETRYTIME: {type: "time", support: "no-effect", affects: ["operation"], index: "partition", default: "00:00:00"}
	RESERVATIONTHRESHOLDTYPE: {type: "enum", support: "modelled", affects: ["order"], values_not_modelled_in_run: ["BYPASS"], restricts_only: true, index: "partition", values: ["BYPASS", "QUEUETIME", "XFACTOR"], default: "NONE"}
	RESERVATIONTHRESHOLDVALUE: {type: "integer", support: "modelled", affects: ["order"], index: "partition", default: "0"}
	RESLIMITPOLICY: {type: "string", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	RESOURCECOLLECTIONPOLICY: {type: "string", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	RESOURCEDAEMON: {type: "string", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	RESOURCEDATAFILE: {type: "string", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	RESOURCELIMITPOLICY: {type: "word-list", support: "no-effect", affects: ["operation"], not_modelled_in: ["run"], index: "partition", syntax: "<PROC|MEM|SWAP|DISK>[:<ALWAYS|EXTENDEDVIOLATION|BLOCKEDWORKLOADONLY>[:<CANCEL|REQUEUE|SUSPEND>[:<time>]]]"}
	RESOURCELOCKFILE: {type: "string", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	RESOURCEPORT: {type: "integer", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	RESOURCEREPORTWAIT: {type: "integer", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	RESOURCESAMPLEINTERVAL: {type: "integer", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	RESWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "1", note: "only the unindexed value is used for scheduling"}
	RMAUTHTYPE: {type: "enum", index: "name", values: ["NONE", "CHECKSUM", "PKI", "SECUREPORT"], default: "CHECKSUM", alias_of: "RMCFG AUTHTYPE"}
	RMCONFIGFILE: {type: "string", index: "name", alias_of: "RMCFG CONFIGFILE"}
	RMEPORT: {type: "integer", index: "name", alias_of: "RMCFG EPORT", note: "the working form: RMCFG EPORT is broken"}
	RMHOST: {type: "string", index: "name", alias_of: "RMCFG HOST"}
	RMLOCALDISKFS: {type: "string", index: "name", alias_of: "RMCFG LOCALDISKFS"}
	RMNAME: {type: "string", index: "name", effect: "no", note: "value is discarded"}
	RMNMPORT: {type: "integer", index: "name", alias_of: "RMCFG NMPORT"}
	RMPOLLINTERVAL: {type: "time", support: "modelled", affects: ["order"], default: "00:01:00"}
	RMPORT: {type: "integer", index: "name", alias_of: "RMCFG PORT"}
	RMSERVER: {type: "string", index: "name", alias_of: "RMHOST"}
	RMTIMEOUT: {type: "time", index: "name", default: "9", alias_of: "RMCFG TIMEOUT", note: "cut to 1000"}
	RMTYPE: {type: "enum", index: "name", values: ["LL", "OTHER", "PBS", "SGE", "SSS", "WIKI", "RMS", "LSF", "NATIVE"], default: "PBS", alias_of: "RMCFG TYPE"}
	SERVERCONFIGFILE: {type: "string", default: "<home>/maui.cfg", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	SERVERHOMEDIR: {type: "string", default: "<home>/", effect: "no", note: "value is dropped before it is stored"}
	SERVERHOST: {type: "string", support: "no-effect", affects: ["operation"], default_note: "required", note: "must be a prefix of the local host name unless it starts with a non-zero number"}
	SERVERMODE: {type: "enum", support: "modelled", affects: ["verdict", "order"], modelled_values: ["NORMAL"], values: ["NORMAL", "PROFILE", "SIMULATION", "SINGLESTEP", "TEST"], default: "NORMAL", note: "unknown keeps NORMAL; overrides SCHEDCFG MODE"}
	SERVERNAME: {type: "string", support: "no-effect", affects: ["operation"]}
	SERVERPORT: {type: "integer", support: "no-effect", affects: ["operation"], default: "40559"}
	SERVICETARGETWEIGHT: {type: "integer", index: "partition", default: "1", alias_of: "SERVICEWEIGHT", note: "only the unindexed value is used for scheduling"}
	SERVICEWCAP: {type: "integer", support: "modelled", affects: ["order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	SERVICEWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "1", note: "only the unindexed value is used for scheduling"}
	SIMAUTOSHUTDOWN: {type: "boolean", support: "no-effect", affects: ["operation"], default: "TRUE", note: "anything but a false spelling is true"}
	SIMCHECKPOINTINTERVAL: {type: "time", effect: "no", note: "value is discarded"}
	SIMCOMRATE: {type: "float", support: "no-effect", affects: ["operation"], default: "0.10"}
	SIMCOMTYPE: {type: "enum", values: ["ROUNDROBIN", "BROADCAST", "TREE", "MASTERSLAVE"], default: "ROUNDROBIN", effect: "no", note: "value is discarded"}
	SIMDEFAULTJOBFLAGS: {type: "flag-list", support: "no-effect", affects: ["operation"], values: ["BENCHMARK", "BACKFILL", "SPAN", "ADVRES", "NOQUEUE", "HOSTLIST", "RESMAP", "SHAREDRESOURCES", "BYNAME", "BESTEFFORT", "RESTARTABLE", "PREEMPTEE", "PREEMPTOR", "DEDICATEDNODE", "PRESTART", "REMOTE", "NASINGLETASK", "SPVIOLATION", "IGNNODEPOLICIES", "NORMSTART", "GLOBALQUEUE"]}
	SIMEXITITERATION: {type: "integer", support: "no-effect", affects: ["operation"], default: "-1"}
	SIMFLAGS: {type: "flag-list", support: "no-effect", affects: ["operation"], values: ["IGNHOSTLIST", "IGNCLASS", "IGNQOS", "IGNMODE", "IGNFEATURES", "IGNFRAME", "IGNALL"]}
	SIMIGNOREJOBFLAGS: {type: "flag-list", support: "no-effect", affects: ["operation"], values: ["BENCHMARK", "BACKFILL", "SPAN", "ADVRES", "NOQUEUE", "HOSTLIST", "RESMAP", "SHAREDRESOURCES", "BYNAME", "BESTEFFORT", "RESTARTABLE", "PREEMPTEE", "PREEMPTOR", "DEDICATEDNODE", "PRESTART", "REMOTE", "NASINGLETASK", "SPVIOLATION", "IGNNODEPOLICIES", "NORMSTART", "GLOBALQUEUE"]}
	SIMINITIALQUEUEDEPTH: {type: "integer", support: "no-effect", affects: ["operation"], default: "16"}
	SIMJOBSUBMISSIONPOLICY: {type: "enum", support: "no-effect", affects: ["operation"], values: ["NORMAL", "CONSTANTJOBDEPTH", "CONSTANTPSDEPTH"], default: "CONSTANTJOBDEPTH"}
	SIMNODECONFIGURATION: {type: "enum", support: "no-effect", affects: ["operation"], values: ["NORMAL", "UNIFORM", "PARTITIONED"], default: "NORMAL"}
	SIMNODECOUNT: {type: "integer", support: "no-effect", affects: ["operation"], default: "0"}
	SIMRANDOMIZEJOBSIZE: {type: "boolean", support: "no-effect", affects: ["operation"], default: "FALSE"}
	SIMRESOURCETRACEFILE: {type: "string", support: "no-effect", affects: ["operation"], default: "resource"}
	SIMSCALEJOBRUNTIME: {type: "boolean", support: "no-effect", affects: ["operation"], default: "FALSE"}
	SIMSTARTTIME: {type: "time", support: "no-effect", affects: ["operation"], default: "0"}
	SIMSTOPITERATION: {type: "integer", support: "no-effect", affects: ["operation"], default: "-1"}
	SIMTIMEPOLICY: {type: "enum", values: ["REAL"], effect: "no", note: "value is discarded"}
	SIMWCACCURACY: {type: "float", support: "no-effect", affects: ["operation"], default: "0.00"}
	SIMWCACCURACYCHANGE: {type: "float", support: "no-effect", affects: ["operation"], default: "0.00"}
	SIMWCSCALINGPERCENT: {type: "integer", support: "no-effect", affects: ["operation"], default: "100"}
	SIMWORKLOADTRACEFILE: {type: "string", support: "no-effect", affects: ["operation"], default: "workload"}
	SMAXJOBPERACCOUNTCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "ACCOUNTCFG[DEFAULT] MAXJOB", note: "soft limit"}
	SMAXJOBPERGROUPCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "GROUPCFG[DEFAULT] MAXJOB", note: "soft limit"}
	SMAXJOBPERUSERCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "USERCFG[DEFAULT] MAXJOB", note: "soft limit"}
	SMAXJOBQUEUEDPERACCOUNTCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "ACCOUNTCFG[DEFAULT] MAXIJOB", note: "soft limit"}
	SMAXJOBQUEUEDPERGROUPCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "GROUPCFG[DEFAULT] MAXIJOB", note: "soft limit"}
	SMAXJOBQUEUEDPERUSERCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "USERCFG[DEFAULT] MAXIJOB", note: "soft limit"}
	SMAXNODEPERUSERCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "USERCFG[DEFAULT] MAXNODE", note: "soft limit; node limits are not enforced for Torque jobs"}
	SMAXPEPERUSERCOUNT: {type: "integer", default: "0", default_note: "no limit", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	SMAXPROCPERACCOUNTCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "ACCOUNTCFG[DEFAULT] MAXNODE", note: "soft limit; node limits are not enforced for Torque jobs"}
	SMAXPROCPERGROUPCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "GROUPCFG[DEFAULT] MAXNODE", note: "soft limit; node limits are not enforced for Torque jobs"}
	SMAXPROCPERUSERCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "USERCFG[DEFAULT] MAXPROC", note: "soft limit"}
	SMAXPROCSECONDPERACCOUNTCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "ACCOUNTCFG[DEFAULT] MAXPS", note: "soft limit"}
	SMAXPROCSECONDPERGROUPCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "GROUPCFG[DEFAULT] MAXPS", note: "soft limit"}
	SMAXPROCSECONDPERUSERCOUNT: {type: "integer", default: "0", default_note: "no limit", alias_of: "USERCFG[DEFAULT] MAXPS", note: "soft limit"}
	SPVIOLATIONCAP: {type: "integer", support: "no-effect", affects: ["operation"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	SPVIOLATIONWEIGHT: {type: "integer", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	SRACCESS: {type: "enum", index: "name", values: ["SHARED", "DEDICATED"], default: "SHARED", effect: "no", note: "only SHARED, the default, is handled; use SRCFG ACCESS"}
	SRACCOUNTLIST: {type: "word-list", index: "name", alias_of: "SRCFG ACCOUNTLIST", note: "ignored without an index"}
	SRCHARGEACCOUNT: {type: "string", index: "name", alias_of: "SRCFG CHARGEACCOUNT", note: "ignored without an index"}
	SRCLASSLIST: {type: "word-list", index: "name", alias_of: "SRCFG CLASSLIST", note: "ignored without an index"}
	SRDAYS: {type: "flag-list", index: "name", values: ["ALL", "SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT", "Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"], default: "ALL", alias_of: "SRCFG DAYS", note: "ignored without an index"}
	SRDEPTH: {type: "integer", index: "name", default: "2", alias_of: "SRCFG DEPTH", note: "ignored without an index"}
	SRENDTIME: {type: "time", index: "name", default: "0", default_note: "end of period", alias_of: "SRCFG ENDTIME", note: "ignored without an index"}
	SRFEATURES: {type: "word-list", index: "name", alias_of: "SRCFG NODEFEATURES", note: "ignored without an index"}
	SRFLAGS: {type: "flag-list", index: "name", values: ["STANDINGRES", "SINGLEUSE", "BYNAME", "META", "PREEMPTEE", "TIMEFLEX", "SPACEFLEX", "DEDICATEDNODE", "DEDICATEDRESOURCE", "ADVRES", "FORCE", "OWNERPREEMPT"], effect: "no", note: "value is discarded; use SRCFG FLAGS"}
	SRGROUPLIST: {type: "word-list", index: "name", alias_of: "SRCFG GROUPLIST", note: "ignored without an index"}
	SRHOSTLIST: {type: "word-list", index: "name", alias_of: "SRCFG HOSTLIST", note: "ignored without an index"}
	SRIDLETIME: {type: "time", index: "name", effect: "no", note: "stored but never used"}
	SRMAXTASKS: {type: "integer", index: "name", effect: "no", note: "value is discarded"}
	SRMAXTIME: {type: "time", index: "name", alias_of: "SRCFG MAXTIME", note: "ignored without an index; mandatory, like SRCFG MAXTIME with a trailing star"}
	SRMINLOAD: {type: "string", index: "name", effect: "no", note: "value is discarded"}
	SRMINTASKS: {type: "integer", index: "name", effect: "no", note: "value is discarded"}
	SRNAME: {type: "string", index: "name", effect: "no", note: "value is discarded"}
	SRPARTITION: {type: "string", index: "name", alias_of: "SRCFG PARTITION", note: "ignored without an index"}
	SRPERIOD: {type: "enum", index: "name", values: ["DAY", "WEEK", "INFINITY"], default: "DAY", alias_of: "SRCFG PERIOD", note: "ignored without an index"}
	SRPRIORITY: {type: "integer", index: "name", default: "0", alias_of: "SRCFG PRIORITY", note: "ignored without an index"}
	SRQOSLIST: {type: "word-list", index: "name", alias_of: "SRCFG QOSLIST", note: "ignored without an index"}
	SRRESOURCES: {type: "string", index: "name", default: "whole node", effect: "no", note: "value is ignored and the task size is zeroed, which cancels the reservation; use SRCFG RESOURCES"}
	SRSTARTTIME: {type: "time", index: "name", default: "0", alias_of: "SRCFG STARTTIME", note: "ignored without an index"}
	SRTASKCOUNT: {type: "integer", index: "name", default: "0", alias_of: "SRCFG TASKCOUNT", note: "ignored without an index"}
	SRTIMELOGIC: {type: "enum", index: "name", values: ["OR", "AND"], effect: "no", note: "value is discarded"}
	SRTPN: {type: "integer", index: "name", default: "0", alias_of: "SRCFG TPN", note: "ignored without an index"}
	SRUSERLIST: {type: "word-list", index: "name", alias_of: "SRCFG USERLIST", note: "ignored without an index"}
	SRWENDTIME: {type: "time", index: "name", default: "0", default_note: "end of period", alias_of: "SRCFG WENDTIME", note: "ignored without an index"}
	SRWSTARTTIME: {type: "time", index: "name", default: "0", alias_of: "SRCFG WSTARTTIME", note: "ignored without an index"}
	STATDIR: {type: "string", support: "no-effect", default: "<home>/stats/"}
	STEPCOUNT: {type: "integer", support: "no-effect", affects: ["operation"], default: "60"}
	SWAPCAP: {type: "integer", support: "no-effect", affects: ["operation"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	SWAPWEIGHT: {type: "integer", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	SYSTEMMAXJOBWALLTIME: {type: "time", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no limit"}
	SYSTEMMAXPROCPERJOB: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no limit"}
	SYSTEMMAXPROCSECONDPERJOB: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no limit"}
	TARGETCAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	TARGETQUEUETIMECAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	TARGETQUEUETIMEWEIGHT: {type: "integer", support: "modelled", affects: ["verdict", "order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling; any QOS with a QTTARGET gets a constant 100000000 times this weight"}
	TARGETWEIGHT: {type: "integer", support: "modelled", affects: ["verdict", "order"], restricts_only: true, index: "partition", default: "1", note: "only the unindexed value is used for scheduling"}
	TARGETXFACTORCAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	TARGETXFACTORWEIGHT: {type: "integer", support: "modelled", affects: ["verdict", "order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	TASKDISTRIBUTIONPOLICY: {type: "enum", support: "modelled", affects: ["verdict", "order"], modelled_values: ["DEFAULT", "ARBGEO", "PACK", "ROUNDROBIN"], index: "partition", values: ["DEFAULT", "LOCAL", "ARBGEO", "PACK", "ROUNDROBIN"], default: "DEFAULT", note: "only DEFAULT and LOCAL have their own implementation"}
	TOOLSDIR: {type: "string", support: "no-effect", affects: ["operation"], default: "<home>/tools/"}
	TRAPFUNCTION: {type: "string", support: "no-effect"}
	TRAPJOB: {type: "string", support: "no-effect"}
	TRAPNODE: {type: "string", support: "no-effect"}
	TRAPRES: {type: "string", support: "no-effect"}
	UFSWEIGHT: {type: "integer", index: "partition", default: "0", alias_of: "FSUSERWEIGHT", note: "only the unindexed value is used for scheduling"}
	UJOBWEIGHT: {type: "integer", index: "partition", default: "0", effect: "no", note: "left out of the priority sum"}
	UPROCWEIGHT: {type: "integer", index: "partition", default: "0", effect: "no", note: "left out of the priority sum"}
	USAGECAP: {type: "integer", index: "partition", default: "0", default_note: "no cap", effect: "no", note: "caps a start-priority term that is always 0"}
	USAGEEXECUTIONTIMECAP: {type: "integer", index: "partition", default: "0", default_note: "no cap", effect: "no", note: "caps a start-priority term that is always 0"}
	USAGEEXECUTIONTIMEWEIGHT: {type: "integer", support: "unsupported", affects: ["verdict", "order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling; affects running jobs only (choice of preemption victims)"}
	USAGEWEIGHT: {type: "integer", support: "no-effect", affects: ["operation"], index: "partition", default: "1", note: "only the unindexed value is used for scheduling; affects running jobs only"}
	USECPUTIME: {type: "boolean", index: "partition", default: "FALSE", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	USEJOBREGEX: {type: "boolean", support: "no-effect", affects: ["operation"], default: "FALSE"}
	USELOCALMACHINEPRIORITY: {type: "boolean", default: "FALSE", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	USEMACHINESPEED: {type: "boolean", default: "FALSE", effect: "no", note: "value is dropped before it is stored"}
	USEMACHINESPEEDFORFS: {type: "boolean", default: "FALSE", effect: "no", note: "value is dropped before it is stored"}
	USERCAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	USERWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	USESYSLOG: {type: "boolean", support: "no-effect", default: "FALSE", note: "a :facility suffix is not honoured"}
	USESYSTEMQUEUETIME: {type: "boolean", support: "modelled", affects: ["order"], not_modelled_in: ["run"], restricts_only: true, index: "partition", default: "TRUE"}
	WALLTIMECAP: {type: "integer", support: "modelled", affects: ["verdict", "order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	WALLTIMEWEIGHT: {type: "integer", support: "modelled", affects: ["verdict", "order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	WCVIOLATIONACTION: {type: "enum", values: ["CANCEL", "PREEMPT"], default: "CANCEL", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	XFACTORCAP: {type: "integer", support: "modelled", affects: ["order"], index: "partition", default: "0", default_note: "no cap", note: "only the unindexed value is used for scheduling"}
	XFACTORTARGETWEIGHT: {type: "integer", index: "partition", effect: "no", note: "no handler; logs \"unexpected parameter\""}
	XFACTORWEIGHT: {type: "integer", support: "modelled", affects: ["order"], restricts_only: true, index: "partition", default: "0", note: "only the unindexed value is used for scheduling"}
	XFMINWCLIMIT: {type: "time", support: "modelled", affects: ["order"], index: "partition", default: "00:02:00", note: "only the unindexed value is used for scheduling"}
	ACCOUNTCFG: {type: "attribute-list", support: "modelled", affects: ["verdict", "order"], index: "name", note: "ignored without an index"}
	AMCFG: {type: "attribute-list", support: "no-effect", affects: ["operation"], index: "name", note: "ignored without an index"}
	CLASSCFG: {type: "attribute-list", support: "modelled", affects: ["verdict", "order"], index: "name", note: "ignored without an index"}
	GROUPCFG: {type: "attribute-list", support: "modelled", affects: ["verdict", "order"], index: "name", note: "ignored without an index"}
	NODECFG: {type: "attribute-list", support: "modelled", affects: ["verdict", "order"], index: "name", note: "ignored without an index"}
	QOSCFG: {type: "attribute-list", support: "modelled", affects: ["verdict", "order"], index: "name", note: "ignored without an index"}
	RMCFG: {type: "attribute-list", support: "no-effect", affects: ["operation"], index: "name", note: "ignored without an index"}
	SCHEDCFG: {type: "attribute-list", support: "no-effect", affects: ["operation"], index: "name", note: "the index is optional and names the scheduler"}
	SRCFG: {type: "attribute-list", support: "modelled", affects: ["verdict", "order"], index: "name", note: "ignored without an index"}
	SYSCFG: {type: "attribute-list", support: "modelled", affects: ["verdict", "order"], note: "an index is accepted and ignored"}
	USERCFG: {type: "attribute-list", support: "modelled", affects: ["verdict", "order"], index: "name", note: "ignored without an index"}
}
