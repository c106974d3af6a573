#!/bin/bash
# Prints what a control plane holds. Once it has run, nothing that an earlier `up` left behind is still running.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"

holds() { if "$@"; then echo true; else echo false; fi; }

jq -n \
  --argjson initializing "$(holds test -e "$state/initializing")" \
  --argjson etcdData "$(holds test -d /var/lib/etcd/member)" \
  --argjson usesEventsEtcd "$(holds grep -qs etcd-servers-overrides "$manifests/kube-apiserver.yaml")" \
  --argjson restoring "$(holds test -e "$state/restoring")" \
  --argjson upgrading "$(holds test -d "$before_upgrade")" \
  --arg restoreMarkers "$(compgen -G "$state/restores/*/done")" \
  '$ARGS.named | .restoreMarkers |= split("\n")'
