#!/bin/bash
# Stops a leaving control plane. Input: {stop: "api"} while it is an etcd member, then {stop: "all"} once it is not.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
# shellcheck source=scripts/node/static-pods.sh
. "${0%/*}/static-pods.sh"

rm -rf "$before_upgrade" "$trial"
case $(field .stop) in
api)
  # The two that hold leases go first, while they can still hand them over.
  rm -f "$manifests"/kube-{controller-manager,scheduler}.yaml
  # It fails /readyz, and goes on serving until the load balancers have noticed.
  rm -f "$manifests/kube-apiserver.yaml"
  await $(($(api_server_grace) + 30)) "the API server to stop" port_closed 6443
  ;;
all)
  # So that neither a reboot nor a restart brings its Node back.
  rm -f "$manifests"/*.yaml
  systemctl disable --quiet --now kubelet
  ;;
esac
