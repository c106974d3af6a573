#!/bin/bash
# Gives a control plane the keys that it is to trust and sign with, and restarts its programs if any has changed.
# shellcheck source=scripts/node/serving.sh
. "${0%/*}/serving.sh"
# shellcheck source=scripts/node/credentials.sh
. "${0%/*}/credentials.sh"
encryption=/etc/kubernetes/encryption/config.yaml

# shellcheck disable=SC2016 # jq's variables
file_of() { field -j --arg choice "$1" --arg path "$2" '.choices[$choice][$path]'; }

# Usage: has CHOICE PATTERN. Whether those of its files are on this machine.
has() {
  local path
  # shellcheck disable=SC2016 # jq's variable
  for path in $(field --arg choice "$1" '.choices[$choice] | keys[]' | grep "$2"); do
    cmp -s <(cat "$path" 2>/dev/null) <(file_of "$1" "$path") || return
  done
}

trap 'systemctl start kubelet' EXIT
[[ ! -e $new_keys ]] || restart_etcd take_new_keys
own=$(for choice in $(field '.choices | keys[]'); do ! has "$choice" '[.]key$' || echo "$choice"; done)
wanted=$(field '.signer // ""') wanted=${wanted:-$own}
if [[ ! $own ]] || grep -o 'secret: .*' "$encryption" | grep -qvFf <(file_of "$wanted" "$encryption" | grep -o 'secret: .*'); then
  fail "It has keys that the stack does not trust, so nothing has changed here. Set keys.generation back, or see \"A key was replaced\" in docs/troubleshooting.md."
fi

if ! has "$wanted" .; then
  stop_kubelet
  # shellcheck disable=SC2016 # jq's variable
  field --arg choice "$wanted" '{files: .choices[$choice]}' | put "$new_keys"
  stop_control_plane
  take_new_keys
  systemctl start kubelet
fi
# One that is leaving may have no API server any more.
if [[ -e $manifests/kube-apiserver.yaml ]]; then await_api_server; else await 240 etcd etcd_answers; fi
share_kubeconfig
