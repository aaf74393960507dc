# check_qos_ownership NAME... exits if one of these exists without this cluster's mark in its
# description. All the clusters of a database share its QOS.
check_qos_ownership() {
	existing_qos=$(sacctmgr -nP show qos format=name,preempt,description)
	for name; do
		case $(find_qos "$name") in
		"" | *"|qpolicy:$cluster") continue ;;
		esac
		printf 'QOS %s exists, and this script did not create it for cluster %s, so nothing was changed.\n' "$name" "$cluster" >&2
		printf '  Rename it in the policy, or, if no other cluster uses it: sacctmgr modify qos %s set Description=qpolicy:%s\n' "$name" "$cluster" >&2
		status=1
	done
	[ "$status" = 0 ] || exit 1
}
