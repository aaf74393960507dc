#
# Makes Maui's dated reservations match the policy. Run it as a Maui ADMIN1, in the server's time zone, as often as
# you like, and after Maui was killed: it loses the reservations that it had not yet written to its checkpoint file.
# A name ends in a checksum of its definition. Any other reservation whose name starts with "qp." is released.
set -uf
status=0
current=' '
listing=$(showres) || exit
existing=$(printf '%s\n' "$listing" | awk '$1 ~ /^qp\./ && $2 == "User" { print $1 }')

# reserve END NAME SETRES_ARGUMENT... creates the reservation, unless it exists or END has passed.
reserve() {
  end=$1 name=$2
  shift 2
  current="$current$name "
  [ "$end" -gt "$(date +%Y%m%d%H%M%S)" ] || return 0
  for id in $existing; do
    [ "${id%.*}" = "$name" ] && return
  done
  setres "$@" >/dev/null || status=1
}

# release_others runs last, and only if every reservation was created, so that no node is left unprotected.
release_others() {
  [ $status = 0 ] || return
  for id in $existing; do
    case $current in
      *" ${id%.*} "*) ;;
      *) releaseres "$id" >/dev/null || status=1 ;;
    esac
  done
}
