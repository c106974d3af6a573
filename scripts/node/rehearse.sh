#!/bin/bash
# Runs etcd on restored data until it takes writes again, and fails if it does not. A snapshot brings back the alarm of
# a full etcd, and the old revisions that filled it.
# Usage: unshare --net rehearse.sh ETCD_TOOLS DATA_FOLDER NAME. Without a network, nothing else can reach this etcd.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
tools=$1 data=$2 name=$3
etcdctl() { "$tools/etcdctl" --command-timeout 10m "$@"; }
revision() { etcdctl endpoint status --write-out fields | sed -n 's/^"Revision" : //p'; }
serves() { etcdctl alarm list --command-timeout 2s 2>/dev/null; }

ip link set lo up
# 100 MiB under etcd's own quota, which leaves room for the writes of a cluster that starts.
"$tools/etcd" --name "$name" --data-dir "$data" --log-level error --quota-backend-bytes $((1948 * 2 ** 20)) &
etcd=$!
trap 'kill "$etcd" && wait "$etcd" || true' EXIT
await 300 "etcd to start from the snapshot" serves

# It began to compact when it started. This waits for the end of that, and then says "has been compacted".
etcdctl compaction --physical "$(revision)" 2>/dev/null || true
etcdctl defrag
etcdctl alarm disarm
etcdctl put /kubeadm-aws/rehearsal "" ||
  fail "Even without its history, the snapshot's data leaves etcd no room. Choose an earlier one."
etcdctl del /kubeadm-aws/rehearsal
