set -euf
export LC_ALL=C
status=0
unknown_tres=
known_tres=$(sacctmgr -nP show tres format=type,name | sed 's/|$//; s,|,/,' | tr '\n' ' ')

# resolve_tres KEY=TRES=COUNT,... sets argument to the items whose TRES the database has, and adds
# any other with a limit to unknown_tres. The last item may be others=-1, which clears the rest.
resolve_tres() {
	argument=${1%%=*}=
	items=${1#*=},
	while [ -n "$items" ]; do
		item=${items%%,*}
		items=${items#*,}
		case "$item: $known_tres" in
		others=-1:*)
			for tres in $known_tres; do
				case $argument in *[=,]"$tres="*) ;; *) argument=$argument$tres=-1, ;; esac
			done
			;;
		*" ${item%=*} "*) argument=$argument$item, ;;
		*) [ "${item##*=}" = -1 ] || unknown_tres=${item%=*} ;;
		esac
	done
	argument=${argument%,}
}

# sacctmgr fails when there is nothing to do, and succeeds when it rolls a change back.
run_sacctmgr() {
	for argument; do
		shift
		case ${argument%%=*} in GrpTRES* | MaxTRES* | MinTRES*) resolve_tres "$argument" ;; esac
		set -- "$@" "$argument"
	done
	output=$(sacctmgr --immediate "$@" 2>&1 </dev/null) && failed= || failed=yes
	case $output in
	*"rror:"* | *"Error "* | *"don't have access"*) ;;
	*"Nothing new added"* | *"Nothing modified"* | *"already exists"*) return 0 ;;
	*) [ -n "$failed" ] || return 0 ;;
	esac
	printf 'sacctmgr %s\n%s\n' "$*" "$output" >&2
	status=1
}

# find_qos NAME prints "NAME|PREEMPT|DESCRIPTION", or nothing.
find_qos() { printf '%s\n' "$existing_qos" | awk -F'|' -v name="$1" '$1 == name ""'; }

# create_qos NAME VICTIMS [SETTING] creates a QOS if needed, and removes any other victims from its
# Preempt list: Slurm rejects even a temporary cycle. slurmdbd reports false cycles after an empty
# Preempt=, and after the last victim is removed only once.
create_qos() {
	record=$(find_qos "$1")
	[ -n "$record" ] || run_sacctmgr add qos "$1" ${3:+"$3"}
	for victim in $(printf '%s\n' "$record" | cut -d'|' -f2 | tr , ' '); do
		case ,$2, in
		*,"$victim",*) ;;
		*) for _ in 1 2; do run_sacctmgr modify qos where "names=$1" set "Preempt-=$victim"; done ;;
		esac
	done
}

# exit_with_status exits with 1 after a failure, or else with 3 if a limit could not be set yet.
exit_with_status() {
	[ -n "$unknown_tres" ] || exit "$status"
	printf 'The limits on %s are not set: slurmctld adds it to the database, if AccountingStorageTRES lists it. Start slurmctld, and run this again.\n' "$unknown_tres" >&2
	exit $((status ? 1 : 3))
}
