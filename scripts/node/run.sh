#!/bin/bash
# Runs one of the scripts beside it: alone, for a bounded time, and to its end even if SSH is cut.
# Usage: run.sh SCRIPT [ARGUMENT...] <JSON
set -euo pipefail
script=$1
shift
log=/var/log/kubeadm-aws/$script.log
kubeadm_pid=/run/kubeadm-aws.kubeadm
input=$(cat)

install -d -m 700 "${log%/*}" /var/lib/kubeadm-aws
lock=/run/kubeadm-aws.lock
# A person may ask for a backup or the status while `up` works here. Those change nothing here, and must end no join.
[[ ! $script =~ ^(backup|probe|patches|aws-query)$ ]] || lock=/run/kubeadm-aws.$script kubeadm_pid=/run/kubeadm-aws.$script.none
exec 9>"$lock"
# An init or join that an earlier `up` left behind may be waiting for a token that is gone. The steps mend half of one.
flock --nonblock 9 || kill "$(cat "$kubeadm_pid" 2>/dev/null)" 2>/dev/null || true
flock --timeout 1900 9 || {
  echo "Another script has held $lock for half an hour. Reboot the machine." >&2
  exit 1
}

# Nothing is written to the connection until the script has ended.
status=0
result=$(
  [[ $script != init && $script != join ]] || echo "$BASHPID" >"$kubeadm_pid"
  exec timeout --kill-after 30 1800 bash "${0%/*}/$script.sh" "$@" <<<"$input" 2>"$log" 9>&-
) || status=$?
rm -f "$kubeadm_pid"
if ((status == 0)); then
  echo "$result"
else
  tail -n 40 "$log" | cut -c -400 >&2
  echo "(status $status; the whole log is $log on the machine)" >&2
fi
exit "$status"
