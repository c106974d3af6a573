#!/bin/bash
# Stops a leaving control plane. Input: {stop: "api"} while it is an etcd member, then {stop: "all"} once it is not.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
# shellcheck source=scripts/node/static-pods.sh
. "${0%/*}/static-pods.sh"

rm -rf "$before_upgrade" "$trial"
case $(field .stop) in
api)
  # Not left to the kubelet: one that has never reached the API, as after half a join, ends no pod.
  trap 'systemctl start kubelet' EXIT
  stop_kubelet
  rm -f "$manifests"/kube-{apiserver,controller-manager,scheduler}.yaml
  stop_kubernetes
  ;;
all)
  # So that neither a reboot nor a restart brings its Node back.
  rm -f "$manifests"/*.yaml
  systemctl disable --quiet --now kubelet
  ;;
esac
