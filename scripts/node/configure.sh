#!/bin/bash
# Brings a control plane's certificates and static pods in line with its kubeadm documents. What is right already is
# not touched. Input: {config, files, advertiseIp, user, readyPath, lifetimeSeconds, renewalTurns}.
# shellcheck source=scripts/node/control-plane.sh
. "${0%/*}/control-plane.sh"
scratch=$(mktemp -d /run/kubeadm-aws/scratch.XXXXXX)
trap 'rm -rf "$scratch"' EXIT

# kubeadm keeps any certificate that exists, whatever its SANs, so the new one is issued into an empty folder.
issue_certificate() {
  cp "$pki"/ca.{crt,key} "$scratch"
  { cat "$config" && echo "certificatesDir: $scratch"; } >"$scratch/kubeadm.yaml"
  kubeadm init phase certs apiserver --config "$scratch/kubeadm.yaml" >&2
  if [[ $(sans <"$scratch/apiserver.crt") != "$(sans <"$pki/apiserver.crt")" ]]; then
    # With the old key, one rename swaps the pair. The API server loads it without a restart.
    openssl req -new -key "$pki/apiserver.key" -subj /CN=kube-apiserver |
      openssl x509 -req -days "$(field '.lifetimeSeconds / 86400 | ceil')" -CA "$pki/ca.crt" -CAkey "$pki/ca.key" \
        -extfile <(extensions) -out "$scratch/reissued.crt"
    put "$pki/apiserver.crt" <"$scratch/reissued.crt"
  fi
}

extensions() {
  echo 'basicConstraints = critical, CA:FALSE'
  echo 'keyUsage = critical, digitalSignature, keyEncipherment'
  echo 'extendedKeyUsage = serverAuth'
  echo "subjectAltName = $(openssl x509 -in "$scratch/apiserver.crt" -noout -ext subjectAltName |
    sed -n '2s/IP Address:/IP:/g;2p')"
}

# The machine renews by itself: when its turn comes, and at boot if it was off for too long.
install_renewal() {
  local file units=/etc/systemd/system/kubeadm-aws-renew
  for file in {lib,control-plane,kubeconfig,renew}.sh; do put "$renewal/$file" <"${0%/*}/$file"; done
  field '{advertiseIp, user, readyPath, lifetimeSeconds}' | put "$renewal/input.json"
  put "$units@.service" <"${0%/*}/renew.service"
  sed "s|TURNS|$(field .renewalTurns)|" "${0%/*}/renew.timer" | put "$units.timer"
  chmod 644 "$units@.service" "$units.timer"
  enable_renewal
}

field -j .config | put "$config"
put_files
kubeadm config validate --config "$config" >&2
install_renewal
if leaves_due; then renew_leaves; fi
issue_certificate
kubeadm init phase control-plane all --config "$config" >&2
sync "$manifests"/*.yaml
systemctl enable --quiet --now kubelet
credential_kubelet
await_api_server
# Only now, because a second signal would end an API server that the kubelet is stopping gently.
restart_programs true
await_api_server
share_kubeconfig
sync -f /etc/kubernetes
