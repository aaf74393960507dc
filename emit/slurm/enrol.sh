# Writes the passwd and group entries of all known users. Some name services do not enumerate, so it
# also looks up the arguments, the policy's users, the members of groups, and the users that Slurm has.
read_name_service() {
	groups=$(awk '$1 == "group" && $2 != "*" { print $2 }' "$work/members")
	{ [ -z "$groups" ] || getent group -- $groups || :; getent group; } >"$work/group"
	{
		printf '%s\n' "$@"
		awk '($1 == "user" || $1 == "level") && $2 != "*" { print $2 }' "$work/members"
		awk '$1 == "only" { for (i = 3; i <= NF; i++) print $i }' "$work/members"
	} >"$work/named"
	{
		cat "$work/named"
		cut -d: -f4 "$work/group" | tr , '\n'
		cut -d'|' -f1 "$work/associations"
	} >"$work/names"
	getent passwd >"$work/passwd"
	awk -F: 'FILENAME == ARGV[1] { seen[$1]; next } $0 != "" && !($0 in seen) { seen[$0]; print }' "$work/passwd" "$work/names" |
		while read -r name; do getent passwd -- "$name" || :; done >"$work/unlisted"
	cat "$work/unlisted" >>"$work/passwd"
}

# Prints the sacctmgr commands that give every user the associations that the policy requires, and no
# others in the accounts of this script. Users with the same settings share a command.
#
# AdminLevel belongs to a user, not to a cluster. So it is granted only if the database has no other
# cluster, and revoked only from a user for whom an unused QOS, CLUSTER-admin-USER, records the grant.
print_plan() {
	awk -v cluster="$cluster" -v preserves_case="$preserves_case" -v min_uid="${min_uid:-1000}" '
	function value_or(value, fallback) { return value != "-" && value != "" ? value : fallback }
	function find_row(kind, name) { return (kind " " name) in account ? kind " " name : kind " *" }
	function add_to_batch(step, verb, rest, user,   key) {
		key = step SUBSEP verb SUBSEP rest
		if (!(key in open_batch) || batch_size[open_batch[key]] == 200) {
			open_batch[key] = ++batch_count
			batch_step[batch_count] = step
			batch_prefix[batch_count] = verb " names=" user
			batch_suffix[batch_count] = rest
		} else batch_prefix[open_batch[key]] = batch_prefix[open_batch[key]] "," user
		batch_size[open_batch[key]]++
	}
	function add_association(user, name, user_row, group_row, project_row,   all, count, i, seen, list, where, default_name) {
		count = split(qos[user_row] "," qos[group_row] "," qos[project_row] "," qos["all *"], all, ",")
		for (i = 1; i <= count; i++) if (all[i] != "-" && !(all[i] in seen)) { seen[all[i]]; list = list (list == "" ? "" : ",") all[i] }
		where = "cluster=" cluster " account=" name
		desired[tolower(user), name]
		if (!((tolower(user), name) in existing)) add_to_batch(1, "add user", where, user)
		default_name = value_or(default_qos[user_row], value_or(default_qos[group_row], value_or(default_qos[project_row], default_qos["all *"])))
		add_to_batch(2, "modify user where", where " set QOS=" list " DefaultQOS=" default_name \
			" Priority=" sprintf("%d", priority[user_row] + priority[group_row] + priority[project_row]) settings[user_row], user)
	}
	function create_account(name, row) {
		if (name in created) return
		created[name]
		managed[name]
		if (!(("", name) in existing)) print "add account", name, "cluster=" cluster, "Organization=qpolicy", "Parent=" value_or(parent[name], "root")
		else if (existing["", name] != value_or(parent[name], "root") && (parent[name] != "" || existing["", name] in managed))
			print "modify account where names=" name, "cluster=" cluster, "set Parent=" value_or(parent[name], "root")
		print "modify account where names=" name, "cluster=" cluster, "set" settings[row]
	}
	function is_system_account(uid, shell) { return uid + 0 < min_uid + 0 || uid + 0 == 65534 || shell ~ /(nologin|false)$/ }
	function grant_admin_level(user,   key, current) {
		key = tolower(user)
		current = value_or(existing_level[key], "None")
		if (current == level[user]) return
		if (has_other_cluster || current != "None" && !(key in granted)) { print "skip-level", user, level[user]; return }
		if (!(key in granted)) print "add qos", cluster "-admin-" key, "Description=qpolicy:" cluster ":admin"
		add_to_batch(3, "modify user where", "set AdminLevel=" level[user], user)
	}
	part == "clusters" && $1 != cluster { has_other_cluster = 1 }
	part == "qos" && $3 == "qpolicy:" cluster ":admin" { granted[substr($1, length(cluster "-admin-") + 1)] }
	part == "users" { existing_level[tolower($1)] = $2; stored_name[tolower($1)] = $1 }
	part == "accounts" && $2 == "qpolicy" { managed[$1] }
	part == "associations" { existing[tolower($1), $2] = $3; if ($2 in managed) named[tolower($1)] }
	part == "named" { named[tolower($1)] }
	part == "members" && $1 == "level" { level[$2] = $3; has_level[tolower($2)]; next }
	part == "members" && $1 == "parent" { parent[$2] = $3; next }
	part == "members" && $1 == "only" { restricted[$2]; for (i = 3; i <= NF; i++) member[$2, $i]; next }
	part == "members" {
		row = $1 " " $2
		account[row] = $3; project[row] = $4; priority[row] = $5; qos[row] = $6; default_qos[row] = $7
		for (i = 8; i <= NF; i++) settings[row] = settings[row] " " $i
		if ($1 == "project" && $2 != "*") projects[++project_count] = row
		if ($3 != "-") create_account($3, row)
	}
	part == "group" && !($3 in group_name) { group_name[$3] = $1 }
	part == "passwd" && !(tolower($1) in enrolled) {
		user = $1
		if (user == "root" || is_system_account($3, $7) && !(tolower(user) in named)) next
		if (user !~ /^[A-Za-z0-9_][A-Za-z0-9_.@$-]*$/ || user != tolower(user) && !preserves_case) { print "skip-user", user; next }
		enrolled[tolower(user)] = user
		user_row = find_row("user", user)
		group_row = find_row("group", group_name[$4])
		group_account = account[group_row]
		if (group_account == "-") {
			group_account = group_name[$4] ~ /^[a-z0-9_.-]+$/ ? "GROUP_PREFIX" group_name[$4] : "NUMBER_PREFIX" $4
			create_account(group_account, group_row)
		}
		add_association(user, group_account, user_row, group_row, "project *")
		for (i = 1; i <= project_count; i++) {
			project_account = account[projects[i]]
			if (!(project_account in restricted) || (project_account, user) in member) add_association(user, project_account, user_row, group_row, projects[i])
		}
		default_account = value_or(project[user_row], value_or(project[group_row], value_or(project["user *"], group_account)))
		add_to_batch(3, "modify user where", "cluster=" cluster " set DefaultAccount=" default_account, user)
		if (user in level) grant_admin_level(user)
	}
	END {
		for (pair in existing) {
			split(pair, names, SUBSEP)
			if (names[1] in enrolled && names[2] in managed && !(pair in desired))
				add_to_batch(4, "delete user where", "cluster=" cluster " account=" names[2], enrolled[names[1]])
		}
		for (step = 1; step <= 4; step++) for (i = 1; i <= batch_count; i++) if (batch_step[i] == step) print batch_prefix[i], batch_suffix[i]
		for (key in granted) if (!(key in has_level)) print "revoke-level", value_or(stored_name[key], key), cluster "-admin-" key
	}' FS='|' part=clusters "$work/clusters" part=qos "$work/qos" part=users "$work/users" part=accounts "$work/accounts" \
		part=associations "$work/associations" part=named "$work/named" \
		FS=' ' part=members "$work/members" FS=: part=group "$work/group" part=passwd "$work/passwd"
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
print_members >"$work/members"
printf '%s\n' "$existing_qos" >"$work/qos"
sacctmgr -nP show cluster format=cluster >"$work/clusters"
sacctmgr -nP show user format=user,adminlevel >"$work/users"
sacctmgr -nP show account format=account,organization >"$work/accounts"
sacctmgr -nP show association where "cluster=$cluster" format=user,account,parentname >"$work/associations"
preserves_case=$(sacctmgr show configuration | grep -ci PreserveCaseUser || :)
min_uid=$(awk '$1 == "UID_MIN" { print $2 }' /etc/login.defs 2>/dev/null || :)
read_name_service "$@"
print_plan >"$work/plan"
while read -r verb rest; do
	set -- $rest
	case $verb in
	skip-user)
		printf '%s is not enrolled, and cannot submit: Slurm cannot store the name. Capitals need Parameters=PreserveCaseUser in slurmdbd.conf.\n' "$rest" >&2
		status=1
		;;
	skip-level)
		printf 'warning: the AdminLevel of %s is unchanged: it was set by hand, or applies to another cluster too. To set it: sacctmgr modify user %s set AdminLevel=%s\n' "$1" "$1" "$2" >&2
		;;
	revoke-level)
		earlier_status=$status
		status=0
		run_sacctmgr modify user where "names=$1" set AdminLevel=None
		[ "$status" != 0 ] || run_sacctmgr delete qos where "names=$2"
		status=$((status | earlier_status))
		;;
	*) run_sacctmgr "$verb" "$@" ;;
	esac
done <"$work/plan"
exit_with_status
