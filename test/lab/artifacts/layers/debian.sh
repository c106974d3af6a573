#!/bin/bash
# usage: debian.sh OUT
# Unpacks the Debian packages that layers take programs from. Nothing runs here, so nothing needs configuring.
set -euo pipefail

packages=base-files,libc-bin,bash,busybox,coreutils,netbase,ca-certificates,tini,curl,jq,git,openssh-client
packages+=,etcd-server,etcd-client,iptables,ipset,iproute2,conntrack,redis-server,haproxy,mount,util-linux,e2fsprogs,libstdc++6
mmdebstrap --quiet --mode=root --variant=extract --include="$packages" trixie "$1"
