#!/bin/bash
# Removes this machine's Events etcd with its data, then starts a new one if the input has `eventsPod`.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
# shellcheck source=scripts/node/static-pods.sh
. "${0%/*}/static-pods.sh"

rm -f "$manifests/etcd-events.yaml"
if ! (await 45 "the Events etcd to stop" port_closed "$(field .peerPort)"); then
  # A kubelet that has never reached the API ends no pod, and restarts those that it has known.
  systemctl stop kubelet
  pkill -KILL --ns 1 --nslist net -f 'etcd .*--data-dir=/var/lib/etcd-events' || true
  systemctl start kubelet
  await 45 "the Events etcd to end" port_closed "$(field .peerPort)"
fi
rm -rf /var/lib/etcd-events
put_events_manifest
