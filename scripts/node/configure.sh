#!/bin/bash
# Brings a control plane's certificates and static pods in line with its kubeadm documents. What is right already is
# not touched, and settings that a program cannot run with are taken back.
# shellcheck source=scripts/node/serving.sh
. "${0%/*}/serving.sh"
# shellcheck source=scripts/node/trial.sh
. "${0%/*}/trial.sh"
# shellcheck source=scripts/node/credentials.sh
. "${0%/*}/credentials.sh"
scratch=$(mktemp -d /run/kubeadm-aws/scratch.XXXXXX)
trap 'rm -rf "$scratch" && undo_trial' EXIT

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
  # renew.sh last, since it needs the others.
  for file in {static-pods,lib,certificates,serving,trial,credentials,kubeconfig,renew}.sh; do
    put "$renewal/$file" <"${0%/*}/$file"
  done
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
  for file in {static-pods,lib,aws,snapshots,backup}.sh; do put "$state/backup/$file" <"${0%/*}/$file"; done
  field '{backups, reason: "scheduled"}' | put "$state/backup/input.json"
  # So that the next snapshot, which shows that these work and keeps a new alarm quiet, comes within a minute.
  rm -f "$state/backup/last"
  for file in service timer; do put "$units.$file" 644 <"${0%/*}/backup.$file"; done
  systemctl enable --quiet --now kubeadm-aws-backup.timer
}

install_upkeep() {
  local file units=/etc/systemd/system/kubeadm-aws
  for file in {lib,aws,snapshots,certificates,approve,upkeep}.sh; do put "$state/upkeep/$file" <"${0%/*}/$file"; done
  for file in approve.service upkeep.{service,timer}; do put "$units-$file" 644 <"${0%/*}/$file"; done
  systemctl enable --quiet kubeadm-aws-approve.service kubeadm-aws-upkeep.timer
  systemctl restart kubeadm-aws-approve.service kubeadm-aws-upkeep.timer
}

write_manifest() {
  kubeadm init phase control-plane "$1" --config "$config" >&2
  sync "$manifests"/*.yaml
}

# Usage: prove PROGRAM. Even if its manifest is the same, since a join that failed on it may have written it.
prove() {
  if ! on_trial "$manifests/$1.yaml"; then
    await 300 "$1 to be ready" serves "$1" "$(flags_of "$1")"
    return
  fi
  await_new "$1" && return
  undo_trial
  await_api_server
  await 300 "$1 to run as before" serves "$1" "$(flags_of "$1")"
  fail "$1 does not work with the new settings, so this node has the old ones back. Mend them, or revert the edit."
}

# The ledger's digest of the keys catches this earlier, but may have been lost.
while read -r file; do
  # shellcheck disable=SC2016 # jq's variable
  [[ ! -s $file ]] || cmp -s "$file" <(field -j --arg file "$file" '.files[$file]') ||
    fail "$file is not the stack's, so nothing has changed here. See \"A key was replaced\" in docs/troubleshooting.md."
done < <(field '.files | keys[] | select(test("/(pki|encryption)/"))')
begin_trial "$config" "$manifests"/kube-*.yaml
field -j .config | put "$config"
put_files files
# A machine of release 0.1.0 lacks it, and once a rotation has begun it is not among the files.
[[ -s $pki/signing-ca.crt ]] || openssl x509 -in "$pki/ca.crt" | put "$pki/signing-ca.crt"
kubeadm config validate --config "$config" >&2
install_renewal
if leaves_due; then renew_leaves; fi
issue_certificate
follow_cas
if [[ -e $addresses ]]; then edit_sans with_addresses; fi
write_manifest apiserver
systemctl enable --quiet --now kubelet
credential_kubelet
prove kube-apiserver
# In turn, because these two also end while the API server is away.
for program in controller-manager scheduler; do
  write_manifest "$program"
  prove "kube-$program"
done
end_trial
# Only now, because a second signal would end an API server that the kubelet is stopping gently.
restart_programs true
await_api_server
share_kubeconfig
install_backups
install_upkeep
sync -f /etc/kubernetes
