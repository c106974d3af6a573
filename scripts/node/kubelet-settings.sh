#!/bin/bash
# Restarts the kubelet with its own settings, and goes back if it does not work with them. Input: {name, kubeletFiles}.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
# shellcheck source=scripts/node/trial.sh
. "${0%/*}/trial.sh"
# shellcheck source=scripts/node/kubelet-files.sh
. "${0%/*}/kubelet-files.sh"
files=("$own_settings"/{environment,conf.d/50-kubeadm-aws.conf})

get() { kubectl --kubeconfig /etc/kubernetes/kubelet.conf --request-timeout 5s get "$@"; }
heartbeat() { get lease "$(field .name)" --namespace kube-node-lease --output 'jsonpath={.spec.renewTime}'; }
ready() { [[ $(get node "$(field .name)" --output 'jsonpath={.status.conditions[?(@.type=="Ready")].status}') == True ]]; }
process() { systemctl show --property MainPID --value kubelet; }

# Usage: beats SINCE
beats() {
  local now
  [[ $(process) == "$started" ]] || fail "The kubelet has ended."
  now=$(heartbeat) && [[ $now != "$1" ]]
}

# The second heartbeat comes ten seconds after the first, by when the kubelet has reported on the Node.
works() {
  await 60 "the kubelet to report" beats "$(heartbeat)"
  await 60 "the kubelet to report again" beats "$(heartbeat)"
  [[ ! $was_ready ]] || await 60 "the Node to be Ready" ready
  # Without one it refuses every connection, such as that of `kubectl logs`.
  if grep -qx 'serverTLSBootstrap: true' "${files[1]}"; then
    await 90 "a control plane to approve its serving certificate" test -s /var/lib/kubelet/pki/kubelet-server-current.pem
  fi
}

prepare_own_settings
begin_trial "${files[@]}"
trap undo_trial EXIT
put_files kubeletFiles
if on_trial "${files[0]}" || on_trial "${files[1]}"; then
  was_ready=$(! ready || echo yes)
  since=$EPOCHSECONDS
  systemctl restart kubelet
  started=$(process)
  (works) || {
    journalctl --unit kubelet --since "@$since" --output cat | grep '^E[0-9]\|rror' | tail -n 3 >&2 || true
    undo_trial
    fail "The kubelet does not work with its new settings, so it has the old ones back. Mend them, or revert the edit."
  }
fi
end_trial
