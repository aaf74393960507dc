// Names that Maui 3.3.1 skips without a message, keyed "scope NAME", or "scope NAME VALUE" for a value.
// That a name is Moab's comes from its manuals and public site files, not from a running Moab.
package schema

foreign: {
	"parameter ADMINCFG": {moab: true, instead: "ADMIN1/ADMIN2/ADMIN3"}
	"parameter PARCFG": {moab: true}
	"parameter JOBCFG": {moab: true}
	"parameter JOBMATCHCFG": {moab: true}
	"parameter FSTREE": {moab: true}
	"parameter GRESCFG": {moab: true}
	"parameter GMETRICCFG": {moab: true}
	"parameter GEVENTCFG": {moab: true}
	"parameter IDCFG": {moab: true}
	"parameter RSVPROFILE": {moab: true}
	"parameter VCPROFILE": {moab: true}
	"parameter IMAGECFG": {moab: true}
	"parameter ACCOUNTINGINTERFACEURL": {moab: true}
	"parameter AGGREGATENODEACTIONS": {moab: true}
	"parameter ALLOWMULTIREQNODEUSE": {moab: true}
	"parameter ALLOWROOTJOBS": {moab: true}
	"parameter ALWAYSEVALUATEALLJOBS": {moab: true}
	"parameter ARRAYJOBPARLOCK": {moab: true}
	"parameter BFMINVIRTUALWALLTIME": {moab: true}
	"parameter BFVIRTUALWALLTIMESCALINGFACTOR": {moab: true}
	"parameter BFVIRTUALWALLTIMECONFLICTPOLICY": {moab: true}
	"parameter CHECKPOINTDIR": {moab: true}
	"parameter CLIENTMAXCONNECTIONS": {moab: true}
	"parameter CLIENTUIPORT": {moab: true}
	"parameter CREDDISCOVERY": {moab: true}
	"parameter DEADLINEPOLICY": {moab: true}
	"parameter DEADLINEWEIGHT": {moab: true}
	"parameter DEFAULTSUBMITLANGUAGE": {moab: true}
	"parameter DISABLEREGEXCACHING": {moab: true}
	"parameter DISABLESAMECREDPREEMPTION": {moab: true}
	"parameter DISABLESAMEQOSPREEMPTION": {moab: true}
	"parameter DISABLESCHEDULING": {moab: true}
	"parameter DISABLETHRESHOLDTRIGGERS": {moab: true}
	"parameter DONTCANCELINTERACTIVEHJOBS": {moab: true}
	"parameter ENABLEFSVIOLATIONPREEMPTION": {moab: true}
	"parameter ENABLEHIGHTHROUGHPUT": {moab: true}
	"parameter ENABLEJOBARRAYS": {moab: true}
	"parameter ENABLEPOSUSERPRIORITY": {moab: true}
	"parameter ENABLESPVIOLATIONPREEMPTION": {moab: true}
	"parameter ENFORCEACCOUNTACCESS": {moab: true}
	"parameter ENFORCEGRESACCESS": {moab: true}
	"parameter EVENTLOGWSURL": {moab: true}
	"parameter FILTERCMDFILE": {moab: true}
	"parameter FORCERSVSUBTYPE": {moab: true}
	"parameter FSJPUWEIGHT": {moab: true}
	"parameter FSPPUWEIGHT": {moab: true}
	"parameter FSPSPUWEIGHT": {moab: true}
	"parameter FSTARGETISABSOLUTE": {moab: true}
	"parameter FSTREEISREQUIRED": {moab: true}
	"parameter FSTREEUSERISREQUIRED": {moab: true}
	"parameter GUARANTEEDPREEMPTION": {moab: true}
	"parameter IGNORECLASSES": {moab: true}
	"parameter IGNOREJOBS": {moab: true}
	"parameter IGNORENODES": {moab: true}
	"parameter IGNOREUSERS": {moab: true}
	"parameter JOBACTIONONNODEFAILURE": {moab: true}
	"parameter JOBCPURGETIME": {moab: true}
	"parameter JOBFAILRETRYCOUNT": {moab: true}
	"parameter JOBMAXHOLDTIME": {moab: true}
	"parameter JOBMAXNODECOUNT": {moab: true}
	"parameter JOBMAXPREEMPTPERITERATION": {moab: true}
	"parameter JOBMAXTASKCOUNT": {moab: true}
	"parameter JOBMIGRATEPOLICY": {moab: true}
	"parameter JOBPREEMPTMINACTIVETIME": {moab: true}
	"parameter JOBPRIOEXCEPTIONS": {moab: true}
	"parameter JOBREJECTPOLICY": {moab: true}
	"parameter JOBRETRYTIME": {moab: true}
	"parameter LIMITEDJOBCP": {moab: true}
	"parameter LIMITEDNODECP": {moab: true}
	"parameter LOGPERMISSIONS": {moab: true}
	"parameter LOGROLLACTION": {moab: true}
	"parameter MAXGRES": {moab: true}
	"parameter MAXJOB": {moab: true}
	"parameter MAXNODE": {moab: true}
	"parameter MAXRSVPERNODE": {moab: true, instead: "RESDEPTH"}
	"parameter MONGOSERVER": {moab: true}
	"parameter NOLOCALUSERENV": {moab: true}
	"parameter NODEBUSYSTATEDELAYTIME": {moab: true}
	"parameter NODEDRAINSTATEDELAYTIME": {moab: true}
	"parameter NODEFAILURERESERVETIME": {moab: true}
	"parameter NODEIDFORMAT": {moab: true}
	"parameter NODEIDLEPOWERTHRESHOLD": {moab: true}
	"parameter NODEIDLEPURGETIME": {moab: true}
	"parameter NODESETISOPTIONAL": {moab: true, instead: "NODESETDELAY"}
	"parameter NODESETPLUS": {moab: true}
	"parameter NODETOJOBATTRMAP": {moab: true}
	"parameter PARALLOCATIONPOLICY": {moab: true}
	"parameter PERPARTITIONSCHEDULING": {moab: true}
	"parameter PREEMPTPRIOJOBSELECTWEIGHT": {moab: true}
	"parameter PREEMPTRTIMEWEIGHT": {moab: true}
	"parameter PREEMPTSEARCHDEPTH": {moab: true}
	"parameter QOSDEFAULTORDER": {moab: true}
	"parameter QOSISOPTIONAL": {moab: true}
	"parameter QOSREJECTPOLICY": {moab: true}
	"parameter RECORDEVENTLIST": {moab: true}
	"parameter REMAPCLASS": {moab: true}
	"parameter REMAPCLASSLIST": {moab: true}
	"parameter RESOURCELIMITMULTIPLIER": {moab: true}
	"parameter RESTARTINTERVAL": {moab: true}
	"parameter RMMSGIGNORE": {moab: true}
	"parameter RSVCTLPOLICY": {moab: true, instead: "RESCTLPOLICY"}
	"parameter RSVLIMITPOLICY": {moab: true}
	"parameter RSVNODEALLOCATIONPOLICY": {moab: true}
	"parameter RSVSEARCHALGO": {moab: true}
	"parameter SERVERSUBMITFILTER": {moab: true}
	"parameter SPOOLDIR": {moab: true}
	"parameter STARTCOUNTWEIGHT": {moab: true}
	"parameter STOREJOBSUBMISSION": {moab: true}
	"parameter SUBMITFILTER": {moab: true}
	"parameter SUBMITHOSTS": {moab: true}
	"parameter THREADPOOLSIZE": {moab: true}
	"parameter UIMANAGEMENTPOLICY": {moab: true}
	"parameter USEANYPARTITIONPRIO": {moab: true}
	"parameter USEDATABASE": {moab: true}
	"parameter USEMOABCTIME": {moab: true}
	"parameter USEMOABJOBID": {moab: true}
	"parameter USERPRIOWEIGHT": {moab: true}
	"parameter WCACCURACYWEIGHT": {moab: true}
	"USERCFG CDEF": {moab: true}
	"GROUPCFG CDEF": {moab: true}
	"ACCOUNTCFG CDEF": {moab: true}
	"USERCFG CLIST": {moab: true}
	"GROUPCFG CLIST": {moab: true}
	"ACCOUNTCFG CLIST": {moab: true}
	"USERCFG CHARGERATE": {moab: true}
	"GROUPCFG CHARGERATE": {moab: true}
	"ACCOUNTCFG CHARGERATE": {moab: true}
	"USERCFG COMMENT": {moab: true}
	"GROUPCFG COMMENT": {moab: true}
	"ACCOUNTCFG COMMENT": {moab: true}
	"USERCFG EMAILADDRESS": {moab: true}
	"GROUPCFG EMAILADDRESS": {moab: true}
	"ACCOUNTCFG EMAILADDRESS": {moab: true}
	"USERCFG ENABLEPROFILING": {moab: true}
	"GROUPCFG ENABLEPROFILING": {moab: true}
	"ACCOUNTCFG ENABLEPROFILING": {moab: true}
	"USERCFG FSCAP": {moab: true}
	"GROUPCFG FSCAP": {moab: true}
	"ACCOUNTCFG FSCAP": {moab: true}
	"USERCFG FSWEIGHT": {moab: true}
	"GROUPCFG FSWEIGHT": {moab: true}
	"ACCOUNTCFG FSWEIGHT": {moab: true}
	"USERCFG MANAGERS": {moab: true}
	"GROUPCFG MANAGERS": {moab: true}
	"ACCOUNTCFG MANAGERS": {moab: true}
	"USERCFG MAXARRAYJOB": {moab: true}
	"GROUPCFG MAXARRAYJOB": {moab: true}
	"ACCOUNTCFG MAXARRAYJOB": {moab: true}
	"USERCFG MAXGRES": {moab: true}
	"GROUPCFG MAXGRES": {moab: true}
	"ACCOUNTCFG MAXGRES": {moab: true}
	"USERCFG MAXSUBMITJOBS": {moab: true}
	"GROUPCFG MAXSUBMITJOBS": {moab: true}
	"ACCOUNTCFG MAXSUBMITJOBS": {moab: true}
	"USERCFG MEMBERULIST": {moab: true}
	"GROUPCFG MEMBERULIST": {moab: true}
	"ACCOUNTCFG MEMBERULIST": {moab: true}
	"USERCFG NOEMAIL": {moab: true}
	"GROUPCFG NOEMAIL": {moab: true}
	"ACCOUNTCFG NOEMAIL": {moab: true}
	"USERCFG PRIVILEGES": {moab: true}
	"GROUPCFG PRIVILEGES": {moab: true}
	"ACCOUNTCFG PRIVILEGES": {moab: true}
	"CLASSCFG DEFAULT.ATTR": {moab: true}
	"CLASSCFG DEFAULT.DISK": {moab: true}
	"CLASSCFG DEFAULT.GRES": {moab: true}
	"CLASSCFG DEFAULT.MEM": {moab: true}
	"CLASSCFG DEFAULT.NODE": {moab: true}
	"CLASSCFG DEFAULT.NODESET": {moab: true}
	"CLASSCFG DEFAULT.OS": {moab: true}
	"CLASSCFG DEFAULT.PROC": {moab: true}
	"CLASSCFG DEFAULT.TPN": {moab: true}
	"CLASSCFG EXCL.FEATURES": {moab: true}
	"CLASSCFG EXCLUDEUSERLIST": {moab: true}
	"CLASSCFG FORCENODEACCESSPOLICY": {moab: true}
	"CLASSCFG JOBEPILOG": {moab: true}
	"CLASSCFG JOBPROLOG": {moab: true}
	"CLASSCFG MAX.CPUTIME": {moab: true}
	"CLASSCFG MAX.NODE": {moab: true}
	"CLASSCFG MAX.PROC": {moab: true, instead: "MAXPROCPERJOB"}
	"CLASSCFG MAX.PS": {moab: true}
	"CLASSCFG MAX.TPN": {moab: true}
	"CLASSCFG MIN.NODE": {moab: true}
	"CLASSCFG MIN.PROC": {moab: true}
	"CLASSCFG MIN.TPN": {moab: true}
	"CLASSCFG MIN.WCLIMIT": {moab: true}
	"CLASSCFG PARTITION": {moab: true, instead: "PLIST"}
	"CLASSCFG PRIORITYF": {moab: true}
	"CLASSCFG REQUIREDACCOUNTLIST": {moab: true}
	"CLASSCFG REQUIREDQOSLIST": {moab: true}
	"CLASSCFG REQUIREDUSERLIST": {moab: true}
	"CLASSCFG REQ.FEATURES": {moab: true, instead: "DEFAULT.FEATURES"}
	"CLASSCFG RESFAILPOLICY": {moab: true}
	"CLASSCFG SYSPRIO": {moab: true}
	"QOSCFG ACLQTTHRESHOLD": {moab: true}
	"QOSCFG ENABLEPROFILING": {moab: true}
	"QOSCFG MEMBERULIST": {moab: true}
	"QOSCFG PREEMPTEES": {moab: true}
	"QOSCFG PREEMPTMAXTIME": {moab: true}
	"QOSCFG PREEMPTMINTIME": {moab: true}
	"QOSCFG PREEMPTQTTHRESHOLD": {moab: true}
	"QOSCFG REQRID": {moab: true}
	"QOSCFG RSVQTTHRESHOLD": {moab: true}
	"QOSCFG TRIGGER": {moab: true}
	"NODECFG CHARGERATE": {moab: true}
	"NODECFG COMMENT": {moab: true}
	"NODECFG ENABLEPROFILING": {moab: true}
	"NODECFG FLAGS": {moab: true}
	"NODECFG OSLIST": {moab: true}
	"NODECFG POWERPOLICY": {moab: true}
	"NODECFG PREEMPTMAXCPULOAD": {moab: true}
	"NODECFG PROVRM": {moab: true}
	"NODECFG RACK": {moab: true, instead: "FRAME"}
	"NODECFG TRIGGER": {moab: true}
	"NODECFG VARIABLE": {moab: true}
	"SRCFG CLUSTERLIST": {moab: true}
	"SRCFG COMMENT": {moab: true}
	"SRCFG DISABLE": {moab: true}
	"SRCFG REQUIREDTPN": {moab: true}
	"SRCFG ROLLBACKOFFSET": {moab: true}
	"SRCFG RSVACCESSLIST": {moab: true}
	"SRCFG RSVGROUP": {moab: true}
	"SRCFG TRIGGER": {moab: true}
	"RMCFG CLUSTERQUERYURL": {moab: true}
	"RMCFG FLAGS": {moab: true}
	"RMCFG JOBRSVRECREATE": {moab: true}
	"RMCFG JOBSTARTURL": {moab: true}
	"RMCFG NODEPOWERURL": {moab: true}
	"RMCFG PROVDURATION": {moab: true}
	"RMCFG RESOURCETYPE": {moab: true}
	"RMCFG SERVER": {moab: true, instead: "HOST"}
	"RMCFG SUBMITCMD": {moab: true}
	"RMCFG SUBMITPOLICY": {moab: true}
	"RMCFG WORKLOADQUERYURL": {moab: true}
	"SCHEDCFG FLAGS": {moab: true}
	"SCHEDCFG HTTPSERVERPORT": {moab: true}
	"SCHEDCFG MAXJOBID": {moab: true}
	"SCHEDCFG MINJOBID": {moab: true}
	"SCHEDCFG RECOVERYACTION": {moab: true}
	"SCHEDCFG TRIGGER": {moab: true}
	"AMCFG CREATECRED": {moab: true}
	"AMCFG FLAGS": {moab: true}
	"AMCFG STARTFAILUREACTION": {moab: true}
	"AMCFG VALIDATEJOBSUBMISSION": {moab: true}
	"parameter SERVERMODE MONITOR": {moab: true, instead: "TEST"}
	"parameter SERVERMODE INTERACTIVE": {moab: true}
	"parameter SERVERMODE SLAVE": {moab: true}
	"RMCFG TYPE TORQUE": {moab: true, instead: "PBS"}
	"RMCFG TYPE MOAB": {moab: true}
	"RMCFG TYPE SLURM": {moab: true, instead: "WIKI"}
	"parameter PREEMPTPOLICY CANCEL": {moab: true}
	"parameter NODEACCESSPOLICY SHAREDONLY": {moab: true}
	"parameter NODEACCESSPOLICY SINGLEGROUP": {moab: true}
	"parameter NODEACCESSPOLICY SINGLEACCOUNT": {moab: true}
	"parameter NODEACCESSPOLICY SINGLECLASS": {moab: true}
	"parameter NODEACCESSPOLICY UNIQUEUSER": {moab: true}
	"parameter NODEALLOCATIONPOLICY PLUGIN": {moab: true}
	"parameter NODEALLOCATIONPOLICY INREPORTEDORDER": {moab: true}
	"parameter JOBPRIOACCRUALPOLICY ACCRUE": {moab: true}
	"parameter JOBPRIOACCRUALPOLICY RESET": {moab: true}
	"parameter JOBNODEMATCHPOLICY AUTO": {moab: true}
	"parameter RESOURCELIMITPOLICY WALLTIME": {moab: true}
	"parameter RESOURCELIMITPOLICY JOBMEM": {moab: true}
	"parameter RESOURCELIMITPOLICY CPUTIME": {moab: true}
	"parameter RESOURCELIMITPOLICY NOTIFY": {moab: true}
	"parameter RESOURCELIMITPOLICY SIGNAL": {moab: true}
	"QOSCFG QFLAGS DEADLINE": {moab: true}
	"QOSCFG QFLAGS ENABLEUSERRSV": {moab: true}
	"QOSCFG QFLAGS PREEMPTFSV": {moab: true}
	"QOSCFG QFLAGS TRIGGER": {moab: true}
	"SRCFG FLAGS IGNSTATE": {moab: true}
	"SRCFG FLAGS IGNRSV": {moab: true}
	"SRCFG FLAGS IGNJOBRSV": {moab: true}
	"SRCFG FLAGS ACLOVERLAP": {moab: true}
	"parameter ADMINHOST": {instead: "ADMINHOSTS"}
	"parameter ALLOCATIONPOLICY": {instead: "NODEALLOCATIONPOLICY"}
	"parameter APIFAILURETHRESHOLD": {instead: "APIFAILURETHRESHHOLD"}
	"parameter BANKCHARGEMODE": {}
	"parameter ENFORCERESOURCELIMITS": {instead: "RESOURCELIMITPOLICY"}
	"parameter FAIRSHAREWEIGHT": {instead: "FSWEIGHT"}
	"parameter NOTIFYSCRIPT": {instead: "NOTIFICATIONPROGRAM"}
	"parameter PREEMPTIONPOLICY": {instead: "PREEMPTPOLICY"}
	"parameter RESOURCEWEIGHT": {instead: "RESWEIGHT"}
	"parameter RESOURCECAP": {instead: "RESCAP"}
	"parameter SERVWEIGHT": {instead: "SERVICEWEIGHT"}
	"parameter SERVICECAP": {instead: "SERVICEWCAP"}
	"parameter TARGWEIGHT": {instead: "TARGETWEIGHT"}
	"parameter XFACTOR": {instead: "XFACTORWEIGHT"}
	"parameter XFWEIGHT": {instead: "XFACTORWEIGHT"}
	"QOSCFG FLAGS": {instead: "QFLAGS"}
	"CLASSCFG FLAGS": {instead: "JOBFLAGS"}
	"CLASSCFG QFLAGS": {instead: "JOBFLAGS"}
	"USERCFG MAXJOBQUEUED": {instead: "MAXIJOB"}
	"GROUPCFG MAXJOBQUEUED": {instead: "MAXIJOB"}
	"ACCOUNTCFG MAXJOBQUEUED": {instead: "MAXIJOB"}
	"USERCFG MAXJOBS": {instead: "MAXJOB"}
	"GROUPCFG MAXJOBS": {instead: "MAXJOB"}
	"ACCOUNTCFG MAXJOBS": {instead: "MAXJOB"}
	"USERCFG MAXPROCS": {instead: "MAXPROC"}
	"GROUPCFG MAXPROCS": {instead: "MAXPROC"}
	"ACCOUNTCFG MAXPROCS": {instead: "MAXPROC"}
	"USERCFG MAXNODES": {}
	"GROUPCFG MAXNODES": {}
	"ACCOUNTCFG MAXNODES": {}
	"parameter FSPOLICY PSDEDICATED": {instead: "DEDICATEDPS"}
	"parameter NODEACCESSPOLICY DEDICATED": {instead: "SINGLEJOB"}
	"QOSCFG QFLAGS IGNMAXJOB": {instead: "IGNJOBPERUSER"}
}
