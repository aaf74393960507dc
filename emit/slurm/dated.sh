
# dated NAME FROM UNTIL FLAGS SETTING... Slurm takes no start in the past, and one that has ended is skipped.
dated() {
  name=$1 from=$2 until=$3 flags=$4
  shift 4
  now=$(date +%s)
  [ "$(date -d "$until" +%s)" -gt $((now + 10)) ] || return 0
  [ "$(date -d "$from" +%s)" -gt $((now + 10)) ] || from=now
  create "$name" "$flags" "StartTime=$from" "EndTime=$until" "$@"
}
