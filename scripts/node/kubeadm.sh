# shellcheck shell=bash
# What init.sh, join.sh and restore.sh share.
# shellcheck source=scripts/node/certificates.sh
. "${0%/*}/certificates.sh"
# shellcheck source=scripts/node/kubelet-files.sh
. "${0%/*}/kubelet-files.sh"
# shellcheck source=scripts/node/static-pods.sh
. "${0%/*}/static-pods.sh"

# Takes the machine back to before kubeadm. The caller has made sure that etcd does not count on it.
reset_node() {
  [[ -e $config ]] || return 0
  systemctl stop kubelet
  # With these, kubeadm would wait for a cluster that may not answer.
  rm -f /etc/kubernetes/{admin,super-admin,kubelet}.conf
  if [[ -d /var/lib/etcd/member ]]; then
    rm -rf "$state/etcd-before-reset"
    mv /var/lib/etcd/member "$state/etcd-before-reset"
  fi
  kubeadm reset --force --skip-phases remove-etcd-member --cri-socket unix:///run/containerd/containerd.sock >&2
  # The next Node gets another pod range, which the old devices would refuse.
  ip link delete cni0 2>/dev/null || true
  ip link delete flannel.1 2>/dev/null || true
  rm -rf /var/lib/etcd/member /var/lib/etcd-events /var/lib/cni/networks /run/flannel/subnet.env
  rm -rf "$config" "$state/renewal" "$before_upgrade" "$trial"
}

# kubeadm would name only the advertised address, but a member that has not moved is dialled from the other one.
issue_peer_certificate() {
  local name
  name=$(field .name)
  openssl genpkey -quiet -algorithm RSA | put "$pki/etcd/peer.key"
  issue etcd/peer "$name" "$(printf '%s\n' "DNS:$name" DNS:localhost IP:127.0.0.1 IP:::1 | with_addresses)"
}

# Wipes the machine, and gives it what `kubeadm init` or `kubeadm join` needs.
set_up_node() {
  reset_node
  bash "${0%/*}/disks.sh" <<<"$input"
  # It may have held another version.
  install_software software
  bash "${0%/*}/limits.sh" <<<"$input"
  bash "${0%/*}/interface.sh" <<<"$input"
  field -j .config | put "$config"
  put_files files
  prepare_own_settings
  put_files kubeletFiles
  kubeadm config validate --config "$config" >&2
  if [[ -e $addresses && -e $pki/etcd/ca.key ]]; then issue_peer_certificate; fi
  put_events_manifest
  systemctl enable --quiet kubelet
}

run_kubeadm() {
  keep_flushing
  kubeadm "$@" --config "$config" >&2 || {
    journalctl --unit kubelet --priority info --lines 8 --no-pager --output cat >&2
    fail "kubeadm $1 failed: $(grep -E '^(error|\s+\[ERROR)' "/var/log/kubeadm-aws/$(basename "$0" .sh).log" | tail -n 5)"
  }
  sync -f /etc/kubernetes
}
