# shellcheck shell=bash
# What configure.sh, renew.sh and upgrade.sh share. Needs the input's advertiseIp, user, readyPath and lifetimeSeconds.
# shellcheck source=scripts/node/certificates.sh
. "${0%/*}/certificates.sh"
# shellcheck source=scripts/node/trial.sh
. "${0%/*}/trial.sh"
renewal=$state/renewal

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

renew_leaves() {
  # kubeadm writes in place and flushes nothing, so after a power cut the old files are the way back.
  if [[ -e $renewal/before.tar ]]; then tar -xPf "$renewal/before.tar"; fi
  leaves | sed -n 'p;s/crt$/key/p' | tar -cPf - --files-from - | put "$renewal/before.tar"
  kubeadm certs renew all --config "$config" >&2
  sync -f /etc/kubernetes
  put "$renewal/restart" </dev/null
  rm "$renewal/before.tar"
}

enable_renewal() {
  systemctl enable --quiet kubeadm-aws-renew@expired.service kubeadm-aws-renew.timer
  systemctl restart kubeadm-aws-renew.timer
}

# Usage: stop_stale PATTERN. Stops the programs that have run since before the renewal.
stop_stale() {
  local age=$((EPOCHSECONDS - $(stat -c %Y "$renewal/restart") - 1))
  stop_programs "$1" $((age > 0 ? age : 0))
}

# etcd and the API server load new files by themselves, but the API server also has a certificate in memory, which only
# a restart renews. It leaves the load balancers before it ends. If COMMAND fails, its restart stays owed.
# Usage: restart_programs COMMAND...
restart_programs() {
  [[ -e $renewal/restart ]] || return 0
  stop_stale 'kube-(contr|sched).*'
  "$@" || return 0
  stop_stale kube-apiserver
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

# Usage: flags_of PROGRAM, as its manifest has them.
flags_of() {
  kubectl patch --local -f "$manifests/$1.yaml" --type merge -p '{}' -o json |
    jq -r '.spec.containers[0].command[1:][] | gsub("[$][$]"; "$")'
}

# Usage: runs_with PROGRAM FLAGS
runs_with() {
  local process
  for process in $(grep -lsx "${1:0:15}" /proc/[0-9]*/comm || true); do
    [[ $(tr '\0' '\n' <"${process%/*}/cmdline" | grep '^--') != "$2" ]] || return 0
  done
  return 1
}

# Usage: serves PROGRAM FLAGS
serves() {
  local address ask=(curl -fs -o /dev/null --max-time 5)
  address=$(field .advertiseIp)
  runs_with "$@" && case $1 in
  # These two make their own certificates.
  kube-controller-manager) "${ask[@]}" --insecure https://127.0.0.1:10257/healthz ;;
  kube-scheduler) "${ask[@]}" --insecure https://127.0.0.1:10259/healthz ;;
  *)
    "${ask[@]}" --cacert "$pki/ca.crt" "https://$address:6443$(field .readyPath)" &&
      [[ $(timeout 5 openssl s_client -connect "$address:6443" </dev/null 2>/dev/null | sans) == \
        "$(sans <"$pki/apiserver.crt")" ]]
    ;;
  esac
}

await_api_server() {
  await 300 "the API server to be ready with its new settings" serves kube-apiserver "$(flags_of kube-apiserver)"
}

# As the user, so that nothing in their home can send root's write elsewhere.
share_kubeconfig() {
  kubectl config view --kubeconfig /etc/kubernetes/admin.conf --raw --output json |
    runuser -u "$(field .user)" -- bash -c "$(cat "${0%/*}/kubeconfig.sh")" ||
    echo "The login user's ~/.kube/config was not updated." >&2
}
