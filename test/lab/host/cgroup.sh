#!/bin/bash
# The lab's own cgroup subtree, on version 1 or 2. Nothing outside it is written.
#   cgroup.sh create BYTES PROCESSES   makes it, with these limits
#   cgroup.sh join NAME PID            moves a process into a group of it
#   cgroup.sh folders NAME             prints that group's folder in each hierarchy
#   cgroup.sh remove [NAME]            waits for a group, or the subtree, to empty and removes it
set -euo pipefail
root=/sys/fs/cgroup
subtree=kubeadm-aws-lab

if [[ -e $root/cgroup.controllers ]]; then
  hierarchies=("$root")
else
  mapfile -t hierarchies < <(findmnt --list --noheadings --types cgroup,cgroup2 --output TARGET | grep "^$root/[^/]*$")
fi

make_group() {
  mkdir -p "$1"
  # A version 1 cpuset takes no process until it has processors and memory.
  if [[ -e $1/cpuset.mem_exclusive ]]; then
    cat "$1/../cpuset.cpus" >"$1/cpuset.cpus"
    cat "$1/../cpuset.mems" >"$1/cpuset.mems"
  fi
}

set_if_present() { [[ ! -e $1 ]] || echo "$2" >"$1"; }

create() {
  local group controller
  for group in "${hierarchies[@]/%//$subtree}"; do
    make_group "$group"
    set_if_present "$group/memory.limit_in_bytes" "$1"
    set_if_present "$group/memory.max" "$1"
    set_if_present "$group/pids.max" "$2"
    [[ -e $group/cgroup.controllers ]] || continue
    for controller in $(<"$group/cgroup.controllers"); do echo "+$controller" >"$group/cgroup.subtree_control"; done
  done
}

folders() { printf '%s\n' "${hierarchies[@]/%//$subtree/$1}"; }

join() {
  local group
  for group in $(folders "$1"); do
    make_group "$group"
    echo "$2" >"$group/cgroup.procs"
  done
}

remove() {
  local group left deadline=$((SECONDS + 60))
  while :; do
    left=
    for group in $(folders "${1-}"); do
      [[ -d $group ]] || continue
      # A frozen process does not die until it is thawed.
      find "$group" -name freezer.state -exec sh -c 'for file; do echo THAWED >"$file"; done' sh {} + \
        2>/dev/null || true
      find "$group" -depth -type d -exec rmdir {} + 2>/dev/null || left=$group
    done
    [[ -n $left ]] || return 0
    ((SECONDS < deadline)) || { echo "Processes are still running in $left." >&2; return 1; }
    sleep 0.2
  done
}

case $1 in
  create | join | folders | remove) "$@" ;;
  *) exit 2 ;;
esac
