#!/bin/bash
# Prints what a script that run.sh started is doing. It takes no lock. Usage: progress.sh SCRIPT AGE_IN_SECONDS
log=/var/log/kubeadm-aws/$1.log

if (($(stat -c %Y "$log" 2>/dev/null || echo 0) < EPOCHSECONDS - $2 - 1)); then
  echo "waiting for an earlier script to end"
  exit
fi
[[ -s $log || $1 != prepare ]] || log=/var/log/cloud-init-output.log
tail -n 20 "$log" | tr '\r' '\n' | grep . | tail -n 1 | cut -c -160
