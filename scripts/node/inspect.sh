#!/bin/bash
# Prints what a control plane holds. Running it also waits for any script that an earlier `up` left behind.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"

holds() { if "$@"; then echo true; else echo false; fi; }

jq -n \
  --argjson initializing "$(holds test -e "$state/initializing")" \
  --argjson etcdData "$(holds test -d /var/lib/etcd/member)" \
  --argjson usesEventsEtcd "$(holds grep -qs etcd-servers-overrides "$manifests/kube-apiserver.yaml")" \
  '$ARGS.named'
