newline='
'

# check_other_clusters [--shared] exits if the database has another cluster, unless --shared is given.
check_other_clusters() {
	clusters=$(sacctmgr -nP show cluster format=cluster)
	other=$(printf '%s\n' "$clusters" | grep -vxF -- "$cluster" | head -n 1)
	[ -n "$other" ] && [ "${1-}" != --shared ] || return 0
	printf 'The database has cluster %s too, so nothing was changed: QOS, admin levels and the descriptions of accounts apply to every cluster.\n' "$other" >&2
	printf '  To set them for all of its clusters: sh %s --shared\n' "$0" >&2
	exit 1
}

# read_database sets existing_qos, and existing to a line "USER|ACCOUNT|PARTITION|PARENT" for each association.
read_database() {
	existing_qos=$(sacctmgr -nP show qos format=name,preempt,description)
	existing=$(sacctmgr -nP show association where "cluster=$cluster" format=user,account,partition,parentname)
	existing=$newline$existing$newline
}

# clear_default_qos clears each default QOS that print_associations lacks. slurmctld 22.05 logs an error
# for each association on which it is cleared, so this leaves alone those that have none.
clear_default_qos() {
	defaults=$(sacctmgr -nP show association where "cluster=$cluster" format=user,account,partition,defaultqos)
	obsolete=$({ print_associations; printf -- '-\n%s\n' "$defaults"; } | awk -F'|' '
		/^-$/ { is_existing = 1; next }
		!is_existing { if ($4 == "") has_none[tolower($1), $2, $3]; next }
		(tolower($1), $2, $3) in has_none && $4 != "" { print $2, $1, $3 }')
	while read -r account user partition; do
		if [ -n "$user" ]; then
			run_sacctmgr modify user where "names=$user" "cluster=$cluster" "account=$account" "partition=${partition:-\"\"}" set DefaultQOS=-1
		elif [ -n "$account" ]; then
			run_sacctmgr modify account where "names=$account" "cluster=$cluster" set DefaultQOS=-1
		fi
	done <<END
${obsolete}
END
}

# clear_newer_limit QOS,... LIMIT clears a limit on TRES that older releases lack, and fail on.
clear_newer_limit() { (run_sacctmgr modify qos where "names=$1" set "$2=others=-1") 2>/dev/null; }

# create_account NAME PARENT creates an account if needed, or moves it.
create_account() {
	case $existing in
	*"$newline|$1||$2$newline"*) ;;
	*"$newline|$1||"*) run_sacctmgr modify account where "names=$1" "cluster=$cluster" set "Parent=$2" ;;
	*) run_sacctmgr add account "$1" "cluster=$cluster" "Parent=$2" ;;
	esac
}

# create_members ACCOUNT PARTITION USER... creates those of the associations that are missing.
create_members() {
	account=$1 partition=$2 missing=
	shift 2
	for user; do
		case $existing in *"$newline$user|$account|$partition|"*) ;; *) missing=$missing,$user ;; esac
	done
	[ -z "$missing" ] || run_sacctmgr add user "names=${missing#,}" "cluster=$cluster" "account=$account" ${partition:+"partition=$partition"}
}

# remove_other_members deletes the associations of users that print_associations lacks, in the accounts
# that it has. It leaves other accounts as they are, and names them.
remove_other_members() {
	obsolete=$({ print_associations; printf -- '-\n%s' "$existing"; } | awk -F'|' '
		/^-$/ { is_existing = 1; next }
		!is_existing { desired[tolower($1), $2, $3]; next }
		NF == 0 || (tolower($1), $2, $3) in desired { next }
		("", $2, "") in desired { print $2, $1, $3 }
		/^\|/ { print $2 }')
	while read -r account user partition; do
		if [ -n "$user" ]; then
			run_sacctmgr delete user where "names=$user" "cluster=$cluster" "account=$account" "partition=${partition:-\"\"}"
		elif [ -n "$account" ]; then
			printf 'warning: account %s is not in the policy, and is left as it is with its members.\n' "$account" >&2
		fi
	done <<END
${obsolete}
END
}
