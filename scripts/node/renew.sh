#!/bin/bash
# Renews a control plane's certificates, and prints "renewed", "due" or nothing. systemd runs a copy of it too.
# Input: {when: "due" | "expired"}. The rest is what configure.sh was last given.
# shellcheck source=scripts/node/serving.sh
. "${0%/*}/serving.sh"
# shellcheck source=scripts/node/trial.sh
. "${0%/*}/trial.sh"
# shellcheck source=scripts/node/credentials.sh
. "${0%/*}/credentials.sh"
when=$(field .when)

# A power cut while kubeadm swaps a manifest leaves none. This runs at boot, and before a step needs the API.
for file in "$before_upgrade"/{etcd,kube-*}.yaml; do
  [[ ! -e $file || -s $manifests/${file##*/} ]] || put "$manifests/${file##*/}" <"$file"
done
undo_trial
[[ ! -e $new_keys ]] || restart_etcd take_new_keys

# It has not joined, or it is leaving.
[[ -e $renewal/input.json && -e $manifests/kube-apiserver.yaml ]] || exit 0
input=$(cat "$renewal/input.json")

# A fault that shows only when an API server starts must not spread to the others, one turn after another.
api_server_can_restart() {
  local events servers nodes get=(kubectl --kubeconfig /etc/kubernetes/admin.conf --request-timeout 10s get)
  [[ ! $expired ]] || return 0
  if events=$(grep -os 'http://[0-9.]*:[0-9]*' "$manifests/etcd-events.yaml"); then
    curl -fsS --max-time 10 -o /dev/null "$events/health" || return 1
  fi
  servers=$("${get[@]}" endpointslice kubernetes --output json | jq '.endpoints | length') &&
    nodes=$("${get[@]}" nodes --selector node-role.kubernetes.io/control-plane --output name | wc -l) &&
    ((servers >= nodes))
}

expired=
# A renewal that was cut off may have left a key that does not fit.
[[ ! -e $renewal/before.tar ]] && leaves_last 0 && lasts 0 <"$kubelet_certificate" || expired=yes
[[ $expired || -e $renewal/unfinished || -e $renewal/restart ]] || leaves_due || exit 0
if [[ ! $expired && $when == expired ]]; then
  echo due
  exit
fi

put "$renewal/unfinished" </dev/null
if leaves_due; then renew_leaves; fi
share_kubeconfig
restart_programs api_server_can_restart
if [[ $expired ]]; then
  enable_renewal
  # It would wait up to five minutes before it starts a program that has been crashing.
  systemctl restart kubelet
fi
credential_kubelet
await_api_server
rm "$renewal/unfinished"
echo renewed
