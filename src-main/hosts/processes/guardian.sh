# Ends one launch's processes when Holdfast dies, which closes this script's stdin.
# Each line on stdin replaces the list of recorded processes, each written as PID@BIRTH.
# Arguments: the name of the marker variable, this launch's marker prefix, and the path of /proc.
variable=$1 prefix=$2 proc=$3
export LC_ALL=C TZ=UTC
# Once Holdfast is gone, a write to its pipes would end this shell.
exec >/dev/null 2>&1

recorded=
while read -r line; do recorded=$line; done

# from_proc and from_ps print one line per running process: pid, parent, process session, start time,
# and 1 if the process has the marker.
from_proc() {
  read -r boot <sys/kernel/random/boot_id
  { grep -lsz "^$variable=$prefix" [0-9]*/environ; grep -sa '' [0-9]*/stat /dev/null; } |
    awk -v boot="$boot" '
      { pid = $0 + 0 }
      /^[0-9]+\/environ$/ { marked[pid] = 1; next }
      # The process name is in parentheses, and may contain parentheses and line breaks.
      { sub(/.*\) /, ""); row[pid] = $1 ~ /^[ZX]/ ? "" : $2 " " $4 " " boot "/" $20 }
      END { for (pid in row) if (row[pid]) print pid, row[pid], marked[pid] + 0 }'
}

# With -E the environment follows the arguments. The plain listing shows where the arguments end.
from_ps() {
  for flag in '' -E; do ps -A -ww $flag -o pid= -o ppid= -o pgid= -o state= -o lstart= -o command=; done |
    awk -v variable="$variable" -v prefix="$prefix" '
      { $1 = $1 }
      !($1 in plain) { plain[$1] = length($0); next }
      $4 !~ /^Z/ {
        marked = index(substr($0, plain[$1]), " " variable "=" prefix) > 0
        print $1, $2, $3, $5 "_" $6 "_" $7 "_" $8 "_" $9, marked
      }'
}

# Prints the marked and recorded processes, their descendants, and the rest of their process sessions.
find_ours() {
  if cd "$proc" && [ -r self/stat ]; then from_proc; else from_ps; fi |
    awk -v recorded=" $recorded " '
      $1 > 1 {
        parent[$1] = $2; session[$1] = $3; identity[$1] = $1 "@" $4
        if ($5 || index(recorded, " " identity[$1] " ")) ours[$1] = 1
      }
      END {
        do {
          grew = 0
          for (pid in ours) if (session[pid] > 1) sessions[session[pid]] = 1
          for (pid in identity) {
            if (pid in ours || !(parent[pid] in ours || session[pid] in sessions)) continue
            ours[pid] = grew = 1
          }
        } while (grew)
        for (pid in ours) printf "%s ", identity[pid]
      }'
}

# List the processes again before each signal, because a dying process may start others.
signal=TERM pause=0.5
for round in 1 2 3 4 5 6 7 8 9 10; do
  recorded=$(find_ours)
  [ -n "$recorded" ] || exit 0
  for process in $recorded; do kill -s $signal "${process%@*}"; done
  sleep $pause
  signal=KILL pause=0.05
done
