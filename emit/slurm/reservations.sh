#
# Makes Slurm's reservations match the policy. Run it as root, in the controller's time zone, as often as you like.
# A name ends in a checksum of its settings: one that exists is left alone, and any other that begins with "qp." is deleted.
set -uf
status=0
listing=$(scontrol --oneliner show reservations) || exit
existing=$(printf '%s\n' "$listing" | sed -n 's/^ReservationName=\(qp\.[^ ]*\) .*/\1/p')

report_failure() {
  echo "$0: $1" >&2
  status=1
}

exists() { printf '%s\n' "$existing" | grep -qxF "$1"; }

# keep_only NAME...
keep_only() {
  for name in $existing; do
    case " $* " in
      *" ${name%.first} "*) ;;
      *) scontrol delete "ReservationName=$name" || report_failure "$name is out of date, but could not be deleted: run this again when its jobs have ended" ;;
    esac
  done
}

# create NAME FLAGS SETTING...
create() {
  label=$1 all_flags=$2,IGNORE_JOBS
  shift 2
  exists "$label" || scontrol create reservation "ReservationName=$label" "Flags=$all_flags" "$@" || report_failure "$label could not be created"
}

# permanent NAME FLAGS SETTING... To Slurm, Duration=UNLIMITED is one year.
permanent() { create "$@" StartTime=now EndTime=2100-01-01; }

# recurring NAME REPEAT DAYS START MINUTES FLAGS SETTING..., where Sunday is day 0.
# Slurm takes no start in the past, so the rest of an occurrence that is under way is NAME.first.
recurring() {
  name=$1 repeat=$2 days=$3 clock=$4 minutes=$5 flags=$6
  shift 6
  exists "$name" && return
  now=$(date +%s) today=$(date +%F)
  for offset in $(seq -7 14); do
    day=$(date -u -d "$today $offset days" +%F)
    case $days in *"$(date -u -d "$day" +%w)"*) ;; *) continue ;; esac
    start=$(date -d "$day $clock" +%s 2>/dev/null) || continue # summer time skips that hour
    end=$((start + minutes * 60))
    if [ "$start" -gt "$now" ]; then
      create "$name" "$flags,$repeat" "StartTime=${day}T$clock" "Duration=$minutes" "$@"
      return
    elif [ "$end" -gt $((now + 10)) ]; then
      create "$name.first" "$flags" StartTime=now "EndTime=$(date -d "@$end" +%FT%T)" "$@"
    fi
  done
  report_failure "$name has no start in the coming week"
}
