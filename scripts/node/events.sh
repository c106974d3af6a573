#!/bin/bash
# Removes this machine's Events etcd with its data, then starts a new one if the input has `eventsPod`.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
# shellcheck source=scripts/node/static-pods.sh
. "${0%/*}/static-pods.sh"

rm -f "$manifests/etcd-events.yaml"
await 90 "the Events etcd to stop" port_closed "$(field .peerPort)"
rm -rf /var/lib/etcd-events
put_events_manifest
