#!/bin/bash
# Brings a control plane's certificate and static pods in line with its kubeadm documents. What is right already is
# not touched. Input: {config, files, advertiseIp, user, readyPath}.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
pki=/etc/kubernetes/pki
address=$(field .advertiseIp)
scratch=$(mktemp -d /run/kubeadm-aws/scratch.XXXXXX)
trap 'rm -rf "$scratch"' EXIT

sans() { openssl x509 -noout -ext subjectAltName | tr -d ' ' | tr , '\n' | sort; }

# kubeadm keeps any certificate that exists, whatever its SANs, so the new one is issued into an empty folder.
issue_certificate() {
  cp "$pki"/ca.{crt,key} "$scratch"
  { cat "$config" && echo "certificatesDir: $scratch"; } >"$scratch/kubeadm.yaml"
  kubeadm init phase certs apiserver --config "$scratch/kubeadm.yaml" >&2
  if [[ $(sans <"$scratch/apiserver.crt") != "$(sans <"$pki/apiserver.crt")" ]]; then
    # With the old key, one rename swaps the pair. The API server loads it without a restart.
    openssl req -new -key "$pki/apiserver.key" -subj /CN=kube-apiserver |
      openssl x509 -req -days 365 -CA "$pki/ca.crt" -CAkey "$pki/ca.key" -extfile <(extensions) \
        -out "$scratch/reissued.crt"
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

# A join that was cut off can leave a working etcd member whose kubelet never got its certificate.
credential_kubelet() {
  local conf=/etc/kubernetes/kubelet.conf own=/var/lib/kubelet/pki/kubelet-client-current.pem
  # The kubelet writes that file before it has the certificate that the file names.
  if [[ ! -s $conf || ! -s $own ]]; then
    systemctl stop kubelet
    rm -f "$conf" /etc/kubernetes/bootstrap-kubelet.conf
    kubeadm init phase kubeconfig kubelet --config "$config" >&2
    systemctl start kubelet
  fi
  # That certificate is in the file, where the kubelet cannot renew it.
  if grep -q client-certificate-data "$conf"; then
    await 300 "the kubelet's own certificate" test -s "$own"
    kubeadm init phase kubelet-finalize all --config "$config" >&2
  fi
}

runs_manifest() {
  local process
  for process in $(grep -lsx kube-apiserver /proc/[0-9]*/comm || true); do
    [[ $(tr '\0' '\n' <"${process%/*}/cmdline" | grep '^--') != "$flags" ]] || return 0
  done
  return 1
}

serving() {
  runs_manifest &&
    curl -fs -o /dev/null --max-time 5 --cacert "$pki/ca.crt" "https://$address:6443$(field .readyPath)" &&
    [[ $(timeout 5 openssl s_client -connect "$address:6443" </dev/null 2>/dev/null | sans) == \
      "$(sans <"$pki/apiserver.crt")" ]]
}

# As the user, so that nothing in their home can send root's write elsewhere.
share_kubeconfig() {
  # shellcheck disable=SC2016 # expanded by the user's shell
  runuser -u "$(field .user)" -- sh -c 'umask 077 && mkdir -p ~/.kube && cat >~/.kube/config' \
    </etc/kubernetes/admin.conf
}

field -j .config | put "$config"
put_files
kubeadm config validate --config "$config" >&2
issue_certificate
kubeadm init phase control-plane all --config "$config" >&2
sync "$manifests"/*.yaml
systemctl enable --quiet --now kubelet
credential_kubelet
flags=$(kubectl patch --local -f "$manifests/kube-apiserver.yaml" --type merge -p '{}' -o json |
  jq -r '.spec.containers[0].command[1:][]')
await 300 "the API server to be ready with its new settings" serving
share_kubeconfig
sync -f /etc/kubernetes
