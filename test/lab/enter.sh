#!/bin/bash
# usage: enter.sh COMMAND...
# The first process of the lab's namespaces: when it ends, the kernel ends all the others.
set -euo pipefail
(($$ == 1)) || { echo 'Use "npm run lab".' >&2; exit 2; }
"$(dirname "$0")/host/cgroup.sh" join supervisor $$

# A /run of its own holds the lab's namespaces, and hides the sockets of the host's resolver and other services.
resolv_conf=$(realpath --canonicalize-missing /etc/resolv.conf)
mount -t tmpfs -o mode=755 tmpfs /run
mkdir -p /run/lab
touch /run/lab/resolv.conf
[[ $resolv_conf != /run/* ]] || install -D /dev/null "$resolv_conf"
mount --bind /run/lab/resolv.conf "$resolv_conf"

# ssh ignores HOME, and would use root's real keys and known hosts.
[[ ! -d ~root/.ssh ]] || mount -t tmpfs -o mode=700 tmpfs ~root/.ssh

# Not exec: this shell stays to collect orphaned processes.
"$@"
exit
