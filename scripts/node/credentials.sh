# shellcheck shell=bash disable=SC2154 # the variables are from lib.sh and certificates.sh
# Keeps a control plane's certificates and kubeconfigs valid. Needs the input's user and lifetimeSeconds.
# shellcheck source=scripts/node/static-pods.sh
. "${0%/*}/static-pods.sh"
renewal=$state/renewal
# The files of a rotation, until all of them are in place.
new_keys=$renewal/keys.json

# The files that hold the certificates which kubeadm renews.
leaves() {
  ls "$pki"/{apiserver{,-kubelet-client,-etcd-client},front-proxy-client,etcd/{server,peer,healthcheck-client}}.crt
  ls /etc/kubernetes/{admin,controller-manager,scheduler}.conf
  find /etc/kubernetes -maxdepth 1 -name super-admin.conf
}

leaves_last() {
  local file
  for file in $(leaves); do
    case $file in
    *.conf) sed -n 's/^ *client-certificate-data: //p' "$file" | base64 -d ;;
    *) cat "$file" ;;
    esac | lasts "$1" || return 1
  done
}

# After a third of their life, or when the lifetime has been shortened.
leaves_due() {
  local life
  life=$(field .lifetimeSeconds)
  [[ -e $renewal/before.tar ]] || ! leaves_last $((life * 2 / 3)) || leaves_last $((life + 600))
}

follow_cas() {
  add_chains
  trust_cas /etc/kubernetes/{admin,super-admin,controller-manager,scheduler,kubelet}.conf
}

renew_leaves() {
  # kubeadm writes in place and flushes nothing, so after a power cut the old files are the way back.
  if [[ -e $renewal/before.tar ]]; then tar -xPf "$renewal/before.tar"; fi
  leaves | sed -n 'p;s/crt$/key/p' | tar -cPf - --files-from - | put "$renewal/before.tar"
  kubeadm certs renew all --config "$config" >&2
  follow_cas
  sync -f /etc/kubernetes
  put "$renewal/restart" </dev/null
  rm "$renewal/before.tar"
}

# With the control plane stopped. If the power is cut, renew.sh does it again.
take_new_keys() {
  # shellcheck disable=SC2034 # put_files reads it.
  (input=$(<"$new_keys") && put_files files)
  renew_leaves
  rm "$renewal/restart" "$new_keys"
  sync -f "$state"
}

enable_renewal() {
  systemctl enable --quiet kubeadm-aws-renew@expired.service kubeadm-aws-renew.timer
  systemctl restart kubeadm-aws-renew.timer
}

# Usage: stop_stale PATTERN [GRACE]. Stops the programs that have run since before the renewal.
stop_stale() {
  local age=$((EPOCHSECONDS - $(stat -c %Y "$renewal/restart") - 1))
  stop_programs "$1" $((age > 0 ? age : 0)) "${2-}"
}

# etcd and the API server load new files by themselves, but the API server also has a certificate in memory, which only
# a restart renews. It leaves the load balancers before it ends. If COMMAND fails, its restart stays owed.
# Usage: restart_programs COMMAND...
restart_programs() {
  [[ -e $renewal/restart ]] || return 0
  stop_stale 'kube-(contr|sched).*'
  "$@" || return 0
  stop_stale kube-apiserver "$(api_server_grace)"
  rm "$renewal/restart"
}

# Its certificate can have expired, and a join that was cut off can leave a working etcd member whose kubelet has none.
credential_kubelet() {
  local conf=/etc/kubernetes/kubelet.conf
  if [[ ! -s $conf ]] || ! lasts 0 <"$kubelet_certificate"; then
    systemctl stop kubelet
    rm -f "$conf" /etc/kubernetes/bootstrap-kubelet.conf "$kubelet_certificate"
    kubeadm init phase kubeconfig kubelet --config "$config" >&2
    systemctl start kubelet
  fi
  # That certificate is in the file, where the kubelet cannot renew it.
  if grep -q client-certificate-data "$conf"; then
    await 300 "the kubelet's own certificate" test -s "$kubelet_certificate"
    kubeadm init phase kubelet-finalize all --config "$config" >&2
  fi
}

# As the user, so that nothing in their home can send root's write elsewhere.
share_kubeconfig() {
  kubectl config view --kubeconfig /etc/kubernetes/admin.conf --raw --output json |
    runuser -u "$(field .user)" -- bash -c "$(cat "${0%/*}/kubeconfig.sh")" ||
    echo "The login user's ~/.kube/config was not updated." >&2
}
