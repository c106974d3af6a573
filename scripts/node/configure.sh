#!/bin/bash
# Brings a control plane's certificates and static pods in line with its kubeadm documents. What is right already is
# not touched. Input: {config, files, advertiseIp, user, readyPath, lifetimeSeconds, renewalTurns, backups?}.
# shellcheck source=scripts/node/control-plane.sh
. "${0%/*}/control-plane.sh"
scratch=$(mktemp -d /run/kubeadm-aws/scratch.XXXXXX)
trap 'rm -rf "$scratch"' EXIT

# kubeadm keeps any certificate that exists, whatever its SANs, so the new one is issued into an empty folder.
issue_certificate() {
  cp "$pki"/ca.{crt,key} "$scratch"
  { cat "$config" && echo "certificatesDir: $scratch"; } >"$scratch/kubeadm.yaml"
  kubeadm init phase certs apiserver --config "$scratch/kubeadm.yaml" >&2
  set_sans apiserver "$(sans <"$scratch/apiserver.crt" | with_addresses)"
}

# The machine renews by itself: when its turn comes, and at boot if it was off for too long.
install_renewal() {
  local file units=/etc/systemd/system/kubeadm-aws-renew
  for file in {lib,certificates,control-plane,kubeconfig,renew}.sh; do put "$renewal/$file" <"${0%/*}/$file"; done
  field '{advertiseIp, user, readyPath, lifetimeSeconds}' | put "$renewal/input.json"
  put "$units@.service" 644 <"${0%/*}/renew.service"
  sed "s|TURNS|$(field .renewalTurns)|" "${0%/*}/renew.timer" | put "$units.timer" 644
  enable_renewal
}

install_backups() {
  local file units=/etc/systemd/system/kubeadm-aws-backup
  if [[ $(field 'has("backups")') == false ]]; then
    rm -f "$state/backup/input.json"
    return
  fi
  for file in {lib,snapshots,backup}.sh; do put "$state/backup/$file" <"${0%/*}/$file"; done
  field '{backups, reason: "scheduled"}' | put "$state/backup/input.json"
  for file in service timer; do put "$units.$file" 644 <"${0%/*}/backup.$file"; done
  systemctl enable --quiet --now kubeadm-aws-backup.timer
}

field -j .config | put "$config"
put_files
kubeadm config validate --config "$config" >&2
install_renewal
if leaves_due; then renew_leaves; fi
issue_certificate
if [[ -e $addresses ]]; then edit_sans with_addresses; fi
kubeadm init phase control-plane all --config "$config" >&2
sync "$manifests"/*.yaml
systemctl enable --quiet --now kubelet
credential_kubelet
await_api_server
# Only now, because a second signal would end an API server that the kubelet is stopping gently.
restart_programs true
await_api_server
share_kubeconfig
install_backups
sync -f /etc/kubernetes
