#!/bin/bash
# Moves the kubelet, and a control plane's programs, to the machine's other address. Input: {from, to, lifetimeSeconds}.
# Both addresses work throughout, so a power cut leaves a machine that runs, whichever files have been changed.
# shellcheck source=scripts/node/certificates.sh
. "${0%/*}/certificates.sh"
# shellcheck source=scripts/node/static-pods.sh
. "${0%/*}/static-pods.sh"
from=$(field .from) to=$(field .to)
marker=$state/moving

# They are edited because kubeadm keeps a kubeconfig that exists, and would write an etcd that founds a new cluster.
mapfile -t files < <(grep -lswF "$from" /var/lib/kubelet/kubeadm-flags.env "$config" \
  /etc/kubernetes/{kubelet,controller-manager,scheduler}.conf "$manifests"/{etcd,etcd-events,kube-apiserver}.yaml)
[[ ${#files[@]} -gt 0 || -e $marker ]] || exit 0
[[ $(ip -oneline address show to "$to") ]] || fail "This machine does not have the address $to."

# A control plane that has joined but was never configured has only one address in most of them.
edit_sans with_addresses
put "$marker" </dev/null
trap 'systemctl start kubelet' EXIT
# It would restart etcd under an API server that is still in service.
stop_kubelet
for file in "${files[@]}"; do
  text=$(sed "s/\b${from//./\\.}\b/$to/g" "$file")
  put "$file" <<<"$text"
done
sync -f /etc/kubernetes
if [[ -e $manifests/etcd.yaml ]]; then stop_control_plane; fi
rm "$marker"
