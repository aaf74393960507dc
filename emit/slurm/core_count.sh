
# format_core_count COUNT,... prints a value of CoreCnt. Up to 23.02 it needs a count for each node; later releases
# take only the sum, and fill the nodes in order.
format_core_count() {
  case $(scontrol --version) in
    *" 22.05."* | *" 23.02."*) echo "$1" ;;
    *) echo $(($(echo "$1" | tr , +))) ;;
  esac
}
