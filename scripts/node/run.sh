#!/bin/bash
# Runs one of the scripts beside it: alone, for a bounded time, and to its end even if SSH is cut.
# Usage: run.sh SCRIPT [ARGUMENT...] <JSON
set -euo pipefail
script=$1
shift
log=/var/log/kubeadm-aws/$script.log
input=$(cat)

install -d -m 700 "${log%/*}" /var/lib/kubeadm-aws
exec 9>/run/kubeadm-aws.lock
flock --timeout 1900 9 || {
  echo "Another script has held /run/kubeadm-aws.lock for half an hour. Reboot the machine." >&2
  exit 1
}

# Nothing is written to the connection until the script has ended.
status=0
result=$(timeout --kill-after 30 1800 bash "${0%/*}/$script.sh" "$@" <<<"$input" 2>"$log" 9>&-) || status=$?
if ((status == 0)); then
  echo "$result"
else
  tail -n 40 "$log" | cut -c -400 >&2
  echo "(status $status; the whole log is $log on the machine)" >&2
fi
exit "$status"
