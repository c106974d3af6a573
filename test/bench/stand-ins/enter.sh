#!/bin/bash
# usage: enter.sh COMMAND...
# The first process of a private network with no route out. When it ends, the kernel ends the others and drops the mounts.
set -euo pipefail
(($$ == 1)) || { echo 'Use "npm run bench".' >&2; exit 2; }

images=("${LAB_CACHE:-/var/cache/kubeadm-aws-lab}"/debian/*.done)
[[ -e ${images[0]} ]] || { echo "sshd comes from the lab's image. Build it: npm run lab -- run -- true" >&2; exit 1; }

# The private and public addresses that the mocks of test/unit give out.
ip link set lo up
ip address add 10.0.0.0/8 dev lo
ip address add 240.0.0.0/7 dev lo

# The machines share one disk: the lab's Debian, with every change kept in memory.
export BENCH_DISK=/run/disk
mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/changes /run/work "$BENCH_DISK"
mount -t overlay -o "lowerdir=${images[0]%.done}/rootfs,upperdir=/run/changes,workdir=/run/work" overlay "$BENCH_DISK"
mount -t tmpfs -o mode=755 tmpfs "$BENCH_DISK/dev"
mknod -m 666 "$BENCH_DISK/dev/null" c 1 3
install -m 755 "$(dirname "$0")/sudo.sh" "$BENCH_DISK/usr/bin/sudo"
install -d "$BENCH_DISK/run/sshd"
install -d -m 777 "$BENCH_DISK/joins"

# Not exec: this shell stays to collect orphaned processes.
"$@"
exit
